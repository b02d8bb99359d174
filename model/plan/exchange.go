package plan

import (
	"slices"

	"github.com/hastings/hastings/model/expr"
)

// Unknowns with one prior that are used only through sort(), as ordered cutpoints
// and component means often are, have a copy of the posterior for each of their
// orders. No chain crosses between these. So chains start in the sorted copy, and
// each draw is shuffled for output, which by symmetry is exact.

// findExchangeable lists the sets of such unknowns.
func (p *posterior) findExchangeable() (sets [][]int) {
	if !p.HasCalls() {
		return nil
	}
	for id := range p.ancestry().All() {
		if p.Op(id) != expr.Call || !p.Function(id).Permutes {
			continue
		}
		var set []int
		for i := range p.Args(id) {
			if k, ok := p.Unknown(p.Arg(id, i)); ok && p.free[k] && !slices.Contains(set, k) {
				set = append(set, k)
			}
		}
		if len(set) == len(p.Args(id)) && p.isSymmetric(set, id) {
			sets = append(sets, set)
		}
	}
	return sets
}

func (p *posterior) isSymmetric(set []int, sort expr.ID) bool {
	first := p.Unknowns[set[0]].Random
	var others []expr.Expr
	for _, f := range p.factors {
		r := f.random
		if k, _ := r.Unknowns(); f.rewritten != nil || r.IsObserved() || !slices.Contains(set, k) {
			f.eachUse(func(all ...expr.Expr) { others = append(others, all...) })
		} else if r.Distribution != first.Distribution || !r.IsScalar() || !slices.Equal(r.Parents(), first.Parents()) {
			return false
		}
	}
	nodes := p.nodesOf(set)
	return !slices.ContainsFunc(p.Reach(others, func(id expr.ID) bool { return id != sort }), func(id expr.ID) bool { return slices.Contains(nodes, id) })
}

// shuffled returns the outputs with each exchangeable set put in a random order.
func (p *posterior) shuffled(outputs []expr.Expr) []expr.Expr {
	if len(p.exchangeable) == 0 {
		return outputs
	}
	s := p.NewSubstitution(0)
	for _, set := range p.exchangeable {
		for i, value := range p.Shuffle(p.valuesOf(set)) {
			s.Set(p.Unknowns[set[i]].Node, value)
		}
	}
	return s.ApplyAll(outputs)
}

// sortExchangeable moves a state to the sorted copy.
func (p *posterior) sortExchangeable(state []float64) {
	for _, set := range p.exchangeable {
		values := make([]float64, len(set))
		for i, k := range set {
			values[i] = state[k]
		}
		slices.Sort(values)
		for i, k := range set {
			state[k] = values[i]
		}
	}
}
