package sampler

import (
	"fmt"
	"math"
)

// Report says what warm-up chose, and warns of a search or a proposal that fell short.
func (k *autoKernel) Report(r *Report) {
	if len(k.peaks) > 1 {
		r.Notes = append(r.Notes, fmt.Sprintf(
			"A search from scattered starts found %d modes with real mass, and jumps between them are proposed.", len(k.peaks)))
	}
	r.Notes = append(r.Notes, choiceNote(k.env, k.space, k.describeMoves()))
	if k.unfinished {
		r.Warnings = append(r.Warnings, "The search for modes was still finding new ones when it stopped, so the chains "+
			"may miss some. If they differ only by a relabelling, order the components.")
	}
	if k.method == Independence && k.quality.paretoK > highParetoK {
		r.Warnings = append(r.Warnings, fmt.Sprintf("The tailored proposal fits the target's tails badly (the Pareto k of "+
			"target/proposal is above %g), so the chains stick there or miss them. Try the auto sampler.", highParetoK))
	}
}

func (k *autoKernel) describeMoves() string {
	if k.jumps == 0 && len(k.locals) > 0 {
		return k.homeMove().String()
	}
	text := "independent candidates from a fitted mixture of t distributions"
	if k.guide != nil {
		text = fmt.Sprintf("%v (acceptance about %.2f)", k.guide, k.quality.acceptance)
	} else if k.quality.price > 0 {
		text += fmt.Sprintf(" (acceptance about %.2f, Pareto k %.2f)", k.quality.acceptance, k.quality.paretoK)
	}
	if k.localChance == 0 {
		return text
	}
	return fmt.Sprintf("%s, %d a draw, and in %.3g%% of draws %v", text, k.jumps, math.Round(1000*k.localChance)/10, k.homeMove())
}

// choiceNote is the sentence that tells one chain's moves, for a whole target or a block.
func choiceNote(env *Env, space Space, moves string) string {
	block := ""
	if space.Conditional {
		block = " for the block with " + space.Names[0]
	}
	return fmt.Sprintf("Chain %d%s used %s.", env.Chain+1, block, moves)
}
