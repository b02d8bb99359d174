package plan

import (
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
)

// removeLeaves takes out of the chain the nodes that nothing in it depends on.
// With forward, a normalised one integrates to 1 and is simulated from its law.
// With censored, a censored one leaves the probability of its interval behind.
func (p *posterior) removeLeaves(forward, censored bool) (simulated, integrated []int) {
	needed := p.NewAncestry()
	for i, f := range slices.Backward(p.factors) {
		r := f.random
		if !r.IsObserved() && !r.Constrained && !slices.ContainsFunc(r.Value, func(e expr.Expr) bool { return needed.Has(e.Node) }) {
			draw := func() []expr.Expr { return p.drawFromPrior(r) }
			switch unknowns := unknownsOf(r); {
			case forward && r.IsNormalised():
				p.remove(unknowns, draw)
				simulated, p.factors[i] = append(simulated, unknowns...), factor{}
				continue
			case censored && !r.IsNormalised() && r.Distribution != bugs.Flat:
				var mass expr.Sum
				p.Site = r.Site()
				r.AddLogCensoredMass(p.Builder, &mass)
				p.remove(unknowns, draw)
				integrated, p.factors[i].rewritten = append(integrated, unknowns...), new(p.Close(&mass))
			}
		}
		f.eachUse(needed.Add)
	}
	p.factors = slices.DeleteFunc(p.factors, func(f factor) bool { return f.random == nil })
	return simulated, integrated
}
