package plan

import (
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
)

// Gamma and beta effects with conjugate children are integrated out, which leaves
// a negative binomial, a beta-binomial or a t in their place, and no funnel.

func isMixingEffect(u graph.Unknown) bool {
	r := u.Random
	return (r.Distribution == bugs.Gamma || r.Distribution == bugs.Beta) && !r.Constrained && r.Variable().Size() > 1 &&
		slices.ContainsFunc(r.Params, func(e expr.Expr) bool { return !e.IsConst() })
}

// integrateMixing takes such effects out of the chain, a statement at a time, and returns them.
func (p *posterior) integrateMixing() (integrated []int) {
	for _, unknowns := range slices.Backward(p.byStatement(p.freeWhere(isMixingEffect))) {
		scopes := p.scopesOver(unknowns, 1)
		if slices.ContainsFunc(p.factors, func(f factor) bool { return len(scopes.ofFactor(f)) > 1 }) {
			continue
		}
		plate := make([]*graph.Random, len(unknowns))
		for i, k := range unknowns {
			plate[i] = p.Unknowns[k].Random
		}
		dependence := p.DependenceOn(p.nodesOf(unknowns))
		joint := p.logDensity(slices.DeleteFunc(slices.Clone(p.factors), func(f factor) bool { return !f.dependsOn(dependence) }))
		laws, _, ok := p.conjugate(plate, joint)
		if !ok || laws[0].Distribution == bugs.Normal {
			continue
		}
		// The marginal is the joint over the conditional. The statistics cancel between them, so any value will do.
		var conditional expr.Sum
		vanish := p.NewSubstitution(0)
		for i, r := range plate {
			laws[i].AddLogDensityIfValid(p.Builder, &conditional, r.Value)
			for _, statistic := range p.statistics(laws[i].Distribution)(r.Value) {
				vanish.Set(statistic.Node, expr.Const(0))
			}
		}
		p.take(dependence)
		p.factors = append(p.factors, factor{plate[0], new(vanish.Apply(p.Sub(joint, p.Close(&conditional))))})
		p.remove(unknowns, func() (draws []expr.Expr) {
			for _, law := range laws {
				p.Site = plate[0].Site()
				draws = append(draws, law.Draw(p.Builder)...)
			}
			return draws
		})
		integrated = append(integrated, unknowns...)
	}
	return integrated
}

// byStatement divides some unknowns by the statement that defines them.
func (p *posterior) byStatement(unknowns []int) (groups [][]int) {
	places := map[uint32]int{}
	for _, k := range unknowns {
		site := p.Unknowns[k].Random.Site()
		if _, seen := places[site]; !seen {
			places[site], groups = len(groups), append(groups, nil)
		}
		groups[places[site]] = append(groups[places[site]], k)
	}
	return groups
}
