package plan

import (
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
)

// findRough lists the free unknowns that a gradient is no guide to: discrete ones,
// and those at which the density jumps or meets a wall that no transform removes.
func (p *posterior) findRough() []int {
	rough := p.NewAncestry()
	for id := range p.ancestry().All() {
		switch op := p.Op(id); {
		case op == expr.Select:
			rough.Add(p.Arg(id, 0))
		case op != expr.Require && p.isStep(id):
			rough.Add(expr.Of(id))
		}
	}
	isRough := func(r *graph.Random) bool {
		return r.IsDiscrete() || slices.ContainsFunc(r.Value, func(x expr.Expr) bool { return rough.Has(x.Node) })
	}
	discrete := p.DependenceOn(p.nodesOf(p.freeWhere(isDiscrete)))
	for _, f := range slices.Backward(p.factors) {
		switch r := f.random; {
		case f.rewritten != nil:
		case r.Distribution == bugs.Interval:
			rough.Add(r.Params...)
		default:
			ends := r.Support(p.Builder)
			if discrete.Any(ends.Lower, ends.Upper) || r.Constrained && ends != bugs.Unbounded {
				rough.Add(r.Value...)
			}
			if r.Constrained || isRough(r) {
				rough.Add(ends.Lower, ends.Upper)
			}
		}
	}
	return p.freeWhere(func(u graph.Unknown) bool { return isRough(u.Random) })
}

// isStep reports whether a node is a function that jumps.
func (p *posterior) isStep(id expr.ID) bool {
	op := p.Op(id)
	return op.IsUnary() && expr.Unaries[op].Slope == nil || op == expr.Mod || op == expr.Call && p.Function(id).Integer
}

// ancestry returns all that the factors are computed from.
func (p *posterior) ancestry() *expr.Ancestry {
	all := p.NewAncestry()
	for _, f := range p.factors {
		f.eachUse(all.Add)
	}
	return all
}
