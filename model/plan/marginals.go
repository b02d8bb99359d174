package plan

import (
	"math/rand/v2"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
	"github.com/hastings/hastings/model/program"
	"github.com/hastings/hastings/sampler"
)

// marginals gives the full conditionals, in the plain model, that marginal
// densities are averaged from. Whatever the chain leaves out is drawn back first.
type marginals struct {
	state stateProgram // of every unknown
	each  []marginal
}

type marginal struct {
	unknown int
	space   sampler.Space
	// code computes the family's parameters if the conditional has a family, and otherwise its log density.
	family *dist.Family
	code   *program.Program
}

func (p *planner) planMarginals() (*marginals, error) {
	if len(p.marginalsOf) == 0 {
		return nil, nil
	}
	plain := newPosterior(p.Graph, p.reduce)
	neighbours, m := plain.findNeighbours(), &marginals{}
	for _, e := range p.marginalsOf {
		name := p.Plan.Variables[e.Variable].ElementName(e.Offset)
		k, ok := p.unknownAt(e)
		if !ok {
			return nil, sampler.Refuse("marginals", "%s is not an unobserved random node, so it has no full conditional", name)
		}
		r := p.Unknowns[k].Random
		if r.Shape == bugs.Proportions {
			return nil, sampler.Refuse("marginals", "%s is fixed by the other proportions, so its full conditional has no density", name)
		}
		one := marginal{unknown: k, space: p.spaceOf(p.nodesOf([]int{k}), []string{name})}
		if laws, _, ok := plain.conjugate([]*graph.Random{r}, plain.logDensity(plain.factorsAt(neighbours.factors[k]))); ok && r.IsScalar() {
			one.family, one.code = laws[0].Family(), program.Compile(p.Graph.Graph, laws[0].Native(p.Builder), nil)
		} else {
			one.code = plain.conditionals(neighbours, []int{k})
		}
		m.each = append(m.each, one)
	}
	all := make([]expr.Expr, len(p.Unknowns))
	for _, k := range plain.freeWhere(anyUnknown) {
		all[k] = p.value(k)
	}
	m.state = p.compileOverState(p.complete(all))
	return m, nil
}

func (m *marginals) open(env *sampler.Env) func(*rand.Rand, []float64, int) sampler.Conditional {
	if m == nil {
		return nil
	}
	complete, machines := m.state.open(env), make([]*program.Machine, len(m.each))
	return func(rng *rand.Rand, x []float64, i int) sampler.Conditional {
		one, state := m.each[i], complete(rng, x)
		if machines[i] == nil {
			machines[i] = one.code.NewMachine(env)
		}
		machines[i].Fix(state)
		c := sampler.Conditional{Lower: one.space.Lower[0], Upper: one.space.Upper[0], Integer: one.space.Integer[0], Current: state[one.unknown]}
		if one.family != nil {
			c.Exact = truncated(one.family, machines[i].Eval(nil), c.Lower, c.Upper)
			return c
		}
		view, point, result := plate{space: one.space, machine: machines[i]}, []float64{0}, []float64{0}
		c.LogDensity = func(value float64) float64 {
			point[0] = value
			view.LogDensities(point, result)
			return result[0]
		}
		return c
	}
}

func truncated(family *dist.Family, params []float64, lower, upper float64) dist.Univariate {
	d := family.New()
	d.Set(params)
	if within, err := dist.Truncate(d, lower, upper); err == nil {
		return within
	}
	return d
}
