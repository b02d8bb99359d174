package plan

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/gaussian"
	"github.com/hastings/hastings/model/program"
)

// Normal effects with an unknown precision form a funnel with it. They are
// replaced by their standardised values under an approximate full conditional:
// the true prior times a normal stand-in for the likelihood. Where the data say
// little this is the non-centred form, where they say much it is the centred one,
// and in between it beats both. Any stand-in gives an exact change of variables.

// effects is the hierarchical normal unknowns of a block, in its coordinates.
type effects struct {
	nodes  []expr.ID
	places []int    // of each node among the block's coordinates
	sites  []uint32 // of each node's statement
	prior  []expr.Row
	// likelihood is the block's log density without the effects' prior.
	likelihood expr.Expr
}

// standardise changes a block's coordinates, if it has effects. The state is any valid one.
func (p *posterior) standardise(b *block, factors []factor, state func() []float64) {
	e := p.findEffects(b, factors)
	if e == nil {
		return
	}
	g, budget := p.Graph.Graph, 2000+300*len(e.prior)
	system, ok := gaussian.Complete(g, e.nodes, e.prior, budget)
	start := state()
	if !ok || start == nil {
		return
	}
	rows := append(e.standIn(p, b, p.pilot(b, e.recast(p, b, system), start), start), e.prior...)
	p.Site = expr.Subsite(e.sites[0], len(rows))
	if system, ok = gaussian.Complete(g, e.nodes, rows, budget); ok {
		*b = *e.recast(p, b, system)
	}
}

func (p *posterior) findEffects(b *block, factors []factor) *effects {
	e, g := &effects{}, p.Graph.Graph
	place := map[expr.ID]int{}
	for i, id := range b.nodes {
		place[id] = i
	}
	// The log of a log-normal unknown is its coordinate.
	nodeOf := func(f factor, x expr.Expr) expr.ID {
		if x = b.rewrite(x); f.random.Distribution == bugs.LogNormal {
			x = p.Log(x)
		}
		if _, ok := place[x.Node]; !ok || !x.IsBare() {
			return 0
		}
		return x.Node
	}
	var priors []factor
	var means []expr.Expr
	banned := p.NewAncestry()
	for _, f := range factors {
		r := f.random
		if !f.isNormal() || !isHierarchical(r) || r.IsObserved() || r.Constrained || nodeOf(f, r.Value[0]) == 0 {
			continue
		}
		priors = append(priors, f)
		for i, param := range r.Params {
			if i < len(r.Value) {
				means, e.nodes = append(means, b.rewrite(param)), append(e.nodes, nodeOf(f, r.Value[i]))
			} else {
				banned.Add(b.rewrite(param))
			}
		}
	}
	linear := linearAmong(g, slices.DeleteFunc(e.nodes, func(id expr.ID) bool { return id == 0 }), means, banned, true)
	priors = slices.DeleteFunc(priors, func(f factor) bool {
		return slices.ContainsFunc(f.random.Value, func(x expr.Expr) bool { return !linear.Depends(nodeOf(f, x)) })
	})
	if len(priors) == 0 {
		return nil
	}
	e.nodes = nil
	for _, f := range priors {
		for _, x := range f.random.Value {
			e.nodes, e.places, e.sites = append(e.nodes, nodeOf(f, x)), append(e.places, place[nodeOf(f, x)]), append(e.sites, f.random.Site())
		}
		b.standardised = append(b.standardised, unknownsOf(f.random)...)
	}
	var rest expr.Sum
	rest.Add(b.logDensity)
	for _, row := range p.rowsOf(priors, &expr.Sum{}) {
		row = expr.Row{Weight: b.rewrite(row.Weight), Residual: b.rewrite(row.Residual)}
		e.prior = append(e.prior, row)
		rest.Add(p.Mul(row.Weight, p.Square(row.Residual)).Times(0.5))
	}
	e.likelihood = p.Close(&rest)
	return e
}

// recast returns the block with the effects standardised by a system.
func (e *effects) recast(p *posterior, old *block, system *gaussian.System) *block {
	b, c := *old, *old.coordinates
	b.coordinates, c.nodes, c.inverse = &c, slices.Clone(c.nodes), slices.Clone(c.inverse)
	toUnknowns := p.NewSubstitution(1)
	for i, id := range old.nodes {
		toUnknowns.Set(id, old.inverse[i])
	}
	standard := toUnknowns.ApplyAll(system.Standardise())
	for i, at := range e.places {
		c.inverse[at], standard[i] = standard[i], p.NewInput(expr.Reals, false)
		c.nodes[at] = standard[i].Node
	}
	s := p.NewSubstitution(0)
	for i, value := range system.Solve(standard) {
		s.Set(e.nodes[i], value)
	}
	before := old.rewrite
	c.values, c.rewrite = s.ApplyAll(old.values), func(x expr.Expr) expr.Expr { return s.Apply(before(x)) }
	var sum expr.Sum
	sum.Add(s.Apply(old.logDensity))
	system.AddLogVolume(&sum)
	b.logDensity = p.Collect(&sum, false)
	return &b
}

// pilotSteps bounds the search for a point near the posterior, which need not be precise.
const pilotSteps = 60

// pilot climbs the fully non-centred density, which unlike the centred one has no
// spike at zero variance. It returns the point in the old block's coordinates.
func (p *posterior) pilot(old, nonCentred *block, state []float64) []float64 {
	g := p.Graph.Graph
	x := evaluate(p, nonCentred.inverse, state)
	m := program.Compile(g, []expr.Expr{p.Fuse(nonCentred.logDensity.Neg())}, nonCentred.nodes).NewMachine(program.Unmetered)
	m.Fix(state)
	best, lowest := slices.Clone(x), math.Inf(1)
	problem := optimize.Problem{
		Func: func(x []float64) float64 {
			cost := -program.Mass(-m.Eval(x)[0])
			if cost < lowest {
				lowest, best = cost, append(best[:0], x...)
			}
			return cost
		},
		Grad: func(grad, x []float64) { m.Gradient(x, grad) },
	}
	// A search that ends early, for whatever reason, has still found its best point.
	_, _ = optimize.Minimize(problem, x, &optimize.Settings{MajorIterations: pilotSteps, FuncEvaluations: 3 * pilotSteps}, &optimize.LBFGS{Linesearcher: &optimize.Backtracking{}})
	back := make([]expr.Expr, len(old.inverse))
	for i, inverse := range old.inverse {
		back[i] = nonCentred.rewrite(inverse)
	}
	m = program.Compile(g, back, nonCentred.nodes).NewMachine(program.Unmetered)
	m.Fix(state)
	return m.Eval(best)
}

// standIn returns a row for each effect that has the likelihood's slope and curvature at x.
func (e *effects) standIn(p *posterior, b *block, x, state []float64) (rows []expr.Row) {
	m := program.Compile(p.Graph.Graph, []expr.Expr{e.likelihood}, b.nodes).NewMachine(program.Unmetered)
	m.Fix(state)
	slope, moved := make([]float64, len(x)), make([]float64, len(x))
	m.Gradient(x, slope)
	// The effects of one statement seldom share an observation, so one gradient gives all their curvatures.
	groups := map[uint32][]int{}
	for i, site := range e.sites {
		groups[site] = append(groups[site], i)
	}
	curvatures := make([]float64, len(e.nodes))
	for _, group := range groups {
		nearby := slices.Clone(x)
		for _, i := range group {
			nearby[e.places[i]] += 1e-5
		}
		m.Gradient(nearby, moved)
		for _, i := range group {
			curvatures[i] = (slope[e.places[i]] - moved[e.places[i]]) / 1e-5
		}
	}
	for i, h := range curvatures {
		at := e.places[i]
		if peak := x[at] + slope[at]/h; h > 0 && h < math.Inf(1) && math.Abs(slope[at]) < 5*math.Sqrt(h)+5*h {
			rows = append(rows, expr.Row{Weight: expr.Const(h), Residual: expr.Of(e.nodes[i]).Plus(-peak)})
		}
	}
	return rows
}

// evaluate returns the values of some expressions at a state.
func evaluate(p *posterior, all []expr.Expr, state []float64) []float64 {
	m := program.Compile(p.Graph.Graph, all, nil).NewMachine(program.Unmetered)
	m.Fix(state)
	return m.Eval(nil)
}
