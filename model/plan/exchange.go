package plan

import (
	"slices"

	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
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
	// An unknown in a set has two uses: its own prior, and the sort.
	var uses expr.Table[int32]
	var sorts []expr.ID
	priors := map[*graph.Random]bool{}
	for _, f := range p.factors {
		if f.rewritten == nil && !f.random.IsObserved() {
			priors[f.random] = true
		}
		f.eachUse(func(all ...expr.Expr) {
			for _, e := range all {
				*uses.At(e.Node)++
			}
		})
	}
	for id := range p.ancestry().All() {
		for _, arg := range p.Args(id) {
			*uses.At(arg)++
		}
		if p.Op(id) == expr.Call && p.Function(id).Permutes {
			sorts = append(sorts, id)
		}
	}
	for _, sort := range sorts {
		var set []int
		for _, arg := range p.Args(sort) {
			k, ok := p.Unknown(expr.Of(arg))
			if ok && uses.Get(arg) == 2 && priors[p.Unknowns[k].Random] && (len(set) == 0 || p.haveOnePrior(k, set[0])) {
				set = append(set, k)
			}
		}
		if len(set) == len(p.Args(sort)) {
			sets = append(sets, set)
		}
	}
	return sets
}

func (p *posterior) haveOnePrior(j, k int) bool {
	a, b := p.Unknowns[j].Random, p.Unknowns[k].Random
	return a.IsScalar() && a.Distribution == b.Distribution && slices.Equal(a.Parents(), b.Parents())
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

// sortSets sorts the values of x within each set of places.
func sortSets(x []float64, sets [][]int) {
	for _, set := range sets {
		values := make([]float64, len(set))
		for i, at := range set {
			values[i] = x[at]
		}
		slices.Sort(values)
		for i, at := range set {
			x[at] = values[i]
		}
	}
}

// exchangeableIn returns the places of the sets whose coordinates in a block are exchangeable too.
// Those of effects are not, as each is standardised in its own way.
func (p *posterior) exchangeableIn(b *block) (sets [][]int) {
	for _, set := range p.exchangeable {
		if p.isEffect(p.Unknowns[set[0]].Random) {
			continue
		}
		places := make([]int, len(set))
		for i, k := range set {
			places[i] = b.place[k]
		}
		sets = append(sets, places)
	}
	return sets
}
