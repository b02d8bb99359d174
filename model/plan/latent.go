package plan

import (
	"maps"
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
)

// An ordinal response is often written as a dinterval of a latent value, between unknown
// cutpoints. The latent values then pin each cutpoint between two of them, and it barely
// moves. Integrated out, each leaves the probability of its interval.

// latentOf returns the continuous unknown whose interval a factor observes.
func (p *posterior) latentOf(f factor) (unknown int, ok bool) {
	if f.rewritten != nil || f.random.Distribution != bugs.Interval {
		return 0, false
	}
	if unknown, ok = p.Unknown(f.random.Params[0]); !ok {
		return 0, false
	}
	r := p.Unknowns[unknown].Random
	return unknown, r.HasFamily() && !r.IsDiscrete()
}

// censoredBy returns a copy of a latent unknown's node that is censored to the observed interval.
func (p *posterior) censoredBy(interval *graph.Random, latent int) *graph.Random {
	node := *p.Unknowns[latent].Random
	lower, upper := bugs.IntervalEnds(int(interval.Value[0].Offset), interval.Params[1:])
	node.Law = node.Censored(p.Builder, bugs.Ends{Lower: lower, Upper: upper})
	return &node
}

// findLatent maps each unknown that nothing uses but one dinterval to that factor.
func (p *posterior) findLatent() map[int]factor {
	if !slices.ContainsFunc(p.factors, func(f factor) bool { _, ok := p.latentOf(f); return ok }) {
		return nil
	}
	intervals, used := map[int]factor{}, p.NewAncestry()
	for _, f := range p.factors {
		k, ok := p.latentOf(f)
		switch _, seen := intervals[k]; {
		case ok && !seen:
			intervals[k] = f
			used.Add(f.random.Params[1:]...)
		case f.rewritten == nil && !f.random.Constrained:
			used.Add(f.random.Parents()...)
		default:
			f.eachUse(used.Add)
		}
	}
	maps.DeleteFunc(intervals, func(k int, _ factor) bool { return used.Has(p.Unknowns[k].Node) })
	return intervals
}

// cutpointsCanMeet reports whether two neighbours have no observation between them, and are not bounded
// or computed so as to be in order. Their density then ends in a wall, which would stall Hamiltonian moves.
func (p *posterior) cutpointsCanMeet(intervals map[int]factor) bool {
	isLoose := func(cutpoint expr.Expr) bool {
		k, isUnknown := p.Unknown(cutpoint)
		return cutpoint.IsConst() || isUnknown && p.Unknowns[k].Random.Limits == nil
	}
	apart := map[[2]expr.Expr]bool{}
	for _, f := range intervals {
		cutpoints, observed := f.random.Params[1:], int(f.random.Value[0].Offset)
		for k := 1; k < len(cutpoints); k++ {
			pair := [2]expr.Expr(cutpoints[k-1:])
			apart[pair] = apart[pair] || k == observed || !isLoose(pair[0]) || !isLoose(pair[1]) || pair[0].IsConst() && pair[1].IsConst()
		}
	}
	return slices.Contains(slices.Collect(maps.Values(apart)), false)
}

// integrateLatent takes such unknowns out of the chain, and returns them.
func (p *posterior) integrateLatent() (integrated []int) {
	intervals := p.findLatent()
	if len(intervals) == 0 || p.cutpointsCanMeet(intervals) {
		return nil
	}
	for i, f := range p.factors {
		first, end := f.random.Unknowns()
		observed, ok := intervals[first]
		if !ok || first == end {
			continue
		}
		var mass expr.Sum
		p.Site = f.random.Site()
		law := p.censoredBy(observed.random, first).Law
		p.RequireSorted(&mass, observed.random.Params[1:])
		law.AddLogCensoredMass(p.Builder, &mass)
		p.remove([]int{first}, func() []expr.Expr {
			p.Site = f.random.Site()
			return law.Draw(p.Builder)
		})
		integrated, p.factors[i].rewritten = append(integrated, first), new(p.Close(&mass))
	}
	p.factors = slices.DeleteFunc(p.factors, func(f factor) bool { k, ok := p.latentOf(f); return ok && !p.free[k] })
	return integrated
}
