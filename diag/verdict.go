package diag

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Warning says in plain words what is wrong with a run, and what to try.
type Warning struct {
	Kind    Kind
	Message string
	// Grave means that the draws are not to be trusted.
	Grave bool
}

// Kind names a problem, for programs that act on warnings.
type Kind string

// The kinds of warning.
const (
	FewDraws       Kind = "few-draws"
	NonFinite      Kind = "non-finite"
	Stuck          Kind = "stuck"
	HighRHat       Kind = "high-rhat"
	LowESS         Kind = "low-ess"
	ShortOfESS     Kind = "short-of-ess"
	Divergences    Kind = "divergences"
	TreeDepth      Kind = "tree-depth"
	LowEBFMI       Kind = "low-ebfmi"
	UnreliableWAIC Kind = "unreliable-waic"
	Arithmetic     Kind = "arithmetic" // the run was resumed where numbers round differently
	FromSampler    Kind = "sampler"    // raised by a kernel about itself
)

// OtherArithmetic is the message of an [Arithmetic] warning.
const OtherArithmetic = "The run was shared between servers whose arithmetic differs (another build or kind of processor). " +
	"Its draws are valid, but its seed will not repeat them exactly."

const (
	// drawsToJudge is the shortest chain for which ESS is defined.
	drawsToJudge = 6
	// graveESS is too small to estimate even itself.
	graveESS = 20
	// namedValues is the number of values that a warning names.
	namedValues = 3
)

// graveRHat is the R-hat that good draws do not reach by chance. The largest of
// many R-hats is larger than one alone, and that of short chains is noisy.
func graveRHat(values, chains, draws int) float64 {
	noise := max(1, leastDraws/float64(draws), GoodESS/float64(chains*draws))
	return 1 + (0.05+0.01*math.Log10(float64(values)))*noise
}

// judge returns the warnings that a complete survey calls for.
func (t *Tracker) judge(s *survey) []Warning {
	if s.draws == 0 {
		return []Warning{{Kind: FewDraws, Grave: true,
			Message: "The run ended before every chain had a draw, so there is nothing to summarise. Allow it more time."}}
	}
	var judged, ruled suspects
	for j, f := range s.findings {
		if t.config.Columns[t.summarised[j]].Role == Judged && !f.resting {
			judged = append(judged, f)
		}
	}
	for _, j := range slices.Sorted(slices.Values(t.rule.values)) {
		ruled = append(ruled, s.findings[j])
	}
	warnings := slices.Concat(judged.nonFinite(), judged.stuck(s.held()), t.rule.warnings(ruled, s.draws))
	if s.held() < drawsToJudge {
		return append(warnings, Warning{Kind: FewDraws, Message: fmt.Sprintf(
			"Convergence cannot be judged from chains of length %d. Ask for more draws.", s.draws)})
	}
	if len(judged) == 0 && slices.ContainsFunc(s.findings, func(f *finding) bool { return f.resting }) {
		warnings = append(warnings, Warning{Kind: Stuck, Message: "No monitored value varied. " +
			"Unless the model and the data fix them all, the chains are stuck."})
	}
	return slices.Concat(warnings,
		judged.highRHat(graveRHat(max(len(judged), 1), len(t.chains), s.held())),
		judged.lowESS(len(t.chains)*s.held(), t.rule.ess))
}

// suspects is a list of values that a warning may be about.
type suspects []*finding

// worst returns those whose badness is positive, the worst first.
func (all suspects) worst(badness func(*finding) float64) suspects {
	bad := slices.DeleteFunc(slices.Clone(all), func(f *finding) bool { return !(badness(f) > 0) })
	slices.SortStableFunc(bad, func(a, b *finding) int { return cmp.Compare(badness(b), badness(a)) })
	return bad
}

func (all suspects) where(keep func(*finding) bool) suspects {
	return slices.DeleteFunc(slices.Clone(all), func(f *finding) bool { return !keep(f) })
}

// list names the first few, as in "a (1.20), b (1.10) and 5 more". Detail may be nil.
func (all suspects) list(detail func(*finding) string) string {
	var names []string
	for _, f := range all[:min(len(all), namedValues)] {
		name := f.Name
		if detail != nil {
			name += " (" + detail(f) + ")"
		}
		names = append(names, name)
	}
	if len(all) > namedValues {
		names = append(names, fmt.Sprintf("%d more", len(all)-namedValues))
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

func (all suspects) nonFinite() []Warning {
	bad := all.where(func(f *finding) bool { return f.nonFinite })
	if len(bad) == 0 {
		return nil
	}
	return []Warning{{Kind: NonFinite, Grave: true, Message: fmt.Sprintf(
		"Some draws of %s are infinite or not a number, so they have no summary. "+
			"Look for an overflow, a division by zero or a very vague prior.", bad.list(nil))}}
}

func (all suspects) stuck(draws int) []Warning {
	// In a short run, a value with no ESS is one that no chain has changed.
	bad := all.where(func(f *finding) bool {
		return f.stuck || draws >= drawsToJudge && !f.nonFinite && math.IsNaN(f.BulkESS)
	})
	if len(bad) == 0 {
		return nil
	}
	return []Warning{{Kind: Stuck, Grave: true, Message: fmt.Sprintf(
		"A chain is stuck: it never changed %s. Try other start values, a smaller proposal or another sampler.", bad.list(nil))}}
}

func (all suspects) highRHat(grave float64) []Warning {
	// The advised limit is widened for noise as the grave one is.
	bad := all.worst(func(f *finding) float64 { return f.rHat - max(GoodRHat, 1+(grave-1)/5) })
	if len(bad) == 0 {
		return nil
	}
	names := bad.list(func(f *finding) string { return fmt.Sprintf("%.3f", f.rHat) })
	if bad[0].rHat > grave {
		return []Warning{{Kind: HighRHat, Grave: true, Message: fmt.Sprintf(
			"The chains have not converged: R-hat is high for %s. Run longer, with a longer warm-up. "+
				"If it stays high, look for separate modes, or for parameters that the data do not identify.", names)}}
	}
	return []Warning{{Kind: HighRHat, Message: fmt.Sprintf(
		"The chains do not quite agree: R-hat is above %g for %s. More draws should bring it down.", GoodRHat, names)}}
}

// leastESS is the smaller of the bulk and the tail ESS, where defined.
func (f *finding) leastESS() float64 {
	if f.TailESS < f.BulkESS {
		return f.TailESS
	}
	return f.BulkESS
}

func (all suspects) lowESS(draws int, asked float64) []Warning {
	enough := float64(GoodESS)
	if asked > 0 {
		enough = min(enough, asked)
	}
	bad := all.worst(func(f *finding) float64 { return enough - f.leastESS() })
	if len(bad) == 0 {
		return nil
	}
	grave := draws >= GoodESS && slices.ContainsFunc(bad, func(f *finding) bool { return f.BulkESS < graveESS })
	return []Warning{{Kind: LowESS, Grave: grave, Message: fmt.Sprintf(
		"The effective sample size is below %.0f for %s, so the estimates are rough. Ask for more draws, or run to an ESS.",
		enough, bad.list(func(f *finding) string { return fmt.Sprintf("%.0f", math.Floor(f.leastESS())) }))}}
}

func (r *stopRule) warnings(ruled suspects, draws int) []Warning {
	bad := ruled.worst(func(f *finding) float64 {
		if f.nonFinite {
			return math.Inf(1)
		}
		return r.shortfall(f) - 1
	})
	if len(bad) == 0 {
		return nil
	}
	advice := "More draws alone are unlikely to be enough: try another sampler or parameterisation."
	if need := float64(draws) * r.shortfall(bad[0]); need <= r.despair && !bad[0].nonFinite {
		advice = fmt.Sprintf("At this rate it needs about %.0f draws a chain.", math.Ceil(need))
	}
	return []Warning{{Kind: ShortOfESS, Grave: true, Message: fmt.Sprintf(
		"After %d draws a chain, the run is short of a bulk ESS of %.0f, a tail ESS of %.0f and R-hat of %g for %s. %s",
		draws, r.ess, min(r.ess, GoodESS), GoodRHat, bad.list(describeMixing), advice)}}
}

func describeMixing(f *finding) string {
	if math.IsNaN(f.BulkESS) {
		return "ESS undefined"
	}
	tail := ""
	if !math.IsNaN(f.TailESS) {
		tail = fmt.Sprintf(", tail %.0f", math.Floor(f.TailESS))
	}
	return fmt.Sprintf("bulk %.0f%s, R-hat %.3f", math.Floor(f.BulkESS), tail, f.rHat)
}
