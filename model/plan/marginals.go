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
	plate *block
	// params computes the family's parameters, if the conditional has a family.
	family *dist.Family
	params *program.Program
}

func (p *planner) planMarginals() (*marginals, error) {
	if len(p.marginalsOf) == 0 {
		return nil, nil
	}
	plain := newPosterior(p.Graph, p.reduce)
	neighbours, m := plain.findNeighbours(), &marginals{}
	for _, e := range p.marginalsOf {
		name := p.plan.Variables[e.Variable].ElementName(e.Offset)
		k, ok := p.unknownAt(e)
		if !ok {
			return nil, sampler.Refuse("marginals", "%s is not an unobserved random node, so it has no full conditional", name)
		}
		r := p.Unknowns[k].Random
		if r.Shape == bugs.Proportions || r.Shape == bugs.Precision {
			return nil, sampler.Refuse("marginals", "%s is tied to the rest of its %s node, so it has no full conditional of its own", name, r.Distribution.Name)
		}
		one := marginal{plate: plain.newPlate(neighbours, []int{k}, false)}
		if laws, _, ok := plain.conjugate([]*graph.Random{r}, plain.logDensity(plain.factorsAt(neighbours.factorsOf[k]))); ok && r.IsScalar() {
			one.family, one.params = laws[0].Family(), p.compile(laws[0].Native(p.Builder), nil)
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
	complete, conditionals := m.state.open(env), make([]func([]float64) sampler.Conditional, len(m.each))
	for i, one := range m.each {
		conditionals[i] = one.open(env)
	}
	return func(rng *rand.Rand, x []float64, i int) sampler.Conditional { return conditionals[i](complete(rng, x)) }
}

func (m marginal) open(env *sampler.Env) func(state []float64) sampler.Conditional {
	density, space, point, result := m.plate.open(env), m.plate.space, []float64{0}, []float64{0}
	c := sampler.Conditional{Lower: space.Lower[0], Upper: space.Upper[0], Integer: space.Integer[0], LogDensity: func(value float64) float64 {
		point[0] = value
		density.LogDensities(point, result)
		return result[0]
	}}
	if m.family == nil {
		return func(state []float64) sampler.Conditional {
			density.Enter(state, point)
			c.Current = point[0]
			return c
		}
	}
	params := m.params.NewMachine(env)
	return func(state []float64) sampler.Conditional {
		params.Fix(state)
		c.Exact = truncated(m.family, params.Eval(nil), c.Lower, c.Upper)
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
