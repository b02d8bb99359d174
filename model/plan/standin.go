package plan

import (
	"math"
	"slices"

	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/program"
	"github.com/hastings/hastings/sampler"
)

// The normal stand-in for the likelihood of some effects has the true one's slope
// and curvature at a pilot point, as in a step of iteratively reweighted least squares.

// machineAt returns a machine for some outputs, with the other unknowns fixed at a state.
func (p *posterior) machineAt(state []float64, varying []expr.ID, outputs ...expr.Expr) *program.Machine {
	m := program.Compile(p.Graph.Graph, outputs, varying).NewMachine(p.meter())
	m.Fix(state)
	return m
}

// pilot climbs the fully non-centred density, which unlike the centred one has no
// spike at zero variance. It returns the highest point that it finds, in the block's
// own coordinates, and the state that it started from.
func (e *effects) pilot(nonCentred *block, states [][]float64) (x, state []float64) {
	enter, m := e.machineAt(states[0], nil, nonCentred.inverse...), e.machineAt(states[0], nonCentred.nodes, e.Fuse(nonCentred.logDensity))
	var best []float64
	var highest float64
	for _, start := range states {
		enter.Fix(start)
		m.Fix(start)
		x, height := sampler.Climb(m, enter.Eval(nil))
		confirms := best != nil && math.Abs(height-highest) < 3+float64(len(x))/20
		if best == nil || height > highest {
			best, highest, state = x, height, start
		}
		if confirms {
			break
		}
	}
	back := make([]expr.Expr, len(best))
	for i, id := range e.block.nodes {
		back[i] = nonCentred.moved(expr.Of(id))
	}
	return e.machineAt(state, nonCentred.nodes, back...).Eval(best), state
}

// standIns returns two stand-ins at the point x. The coupled one has a row for each
// linear predictor, and the separate one a row for each effect. The strength is the
// least, over statements, of the effects' median square in units of their standard errors.
func (e *effects) standIns(x, state []float64) (coupled, separate []expr.Row, strength float64) {
	var sum expr.Sum
	sum.Add(e.block.logDensity)
	for _, row := range e.prior {
		sum.Add(e.Mul(row.Weight, e.Square(row.Residual)).Times(0.5))
	}
	likelihood := e.Collect(&sum, false)

	at, slopes, curvatures := e.curvatures(likelihood, e.nodes, x, state)
	for i, h := range curvatures {
		// An effect that the data only push one way has no peak to stand in for.
		if h > 0 && h < math.Inf(1) && math.Abs(slopes[i]) < 5*math.Sqrt(h)+5*h {
			row := func(weight float64) expr.Row {
				return expr.Row{Weight: expr.Const(weight), Residual: expr.Of(e.nodes[i]).Plus(-at[i] - slopes[i]/weight)}
			}
			// In the coupled stand-in this row carries the slope, and next to no curvature.
			coupled, separate = append(coupled, row(h/100)), append(separate, row(h))
		}
	}
	strength = e.strength(curvatures, x, state)
	predictors := e.predictors(likelihood)
	at, _, curvatures = e.curvatures(likelihood, predictors, x, state)
	for i, h := range curvatures {
		if h > 0 && h < math.Inf(1) {
			coupled = append(coupled, expr.Row{Weight: expr.Const(h), Residual: expr.Of(predictors[i]).Plus(-at[i])})
		}
	}
	return coupled, separate, strength
}

func (e *effects) strength(curvatures, x, state []float64) float64 {
	residuals := make([]expr.Expr, len(e.prior))
	for i, row := range e.prior {
		residuals[i] = row.Residual
	}
	squares := map[uint32][]float64{}
	for i, r := range e.machineAt(state, e.block.nodes, residuals...).Eval(x) {
		if node := e.Unknowns[e.unknowns[i]].Random; e.isEffect(node) {
			squares[node.Site()] = append(squares[node.Site()], curvatures[i]*r*r)
		}
	}
	var medians []float64
	for _, own := range squares {
		// The first state of a series is no hierarchy of its own.
		if slices.Sort(own); len(own) > 2 {
			medians = append(medians, own[len(own)/2])
		}
	}
	if len(medians) == 0 {
		return 0
	}
	return slices.Min(medians)
}

// predictors lists the nodes that are linear in the effects, and go on into something that is not.
func (e *effects) predictors(likelihood expr.Expr) (found []expr.ID) {
	dependence := e.DependenceOn(e.nodes)
	var linear, used expr.Table[bool]
	isCurved := func(id expr.ID) bool { return dependence.Depends(id) && !linear.Get(id) }
	for _, id := range dependence.Between(likelihood) {
		if op := e.Op(id); op == expr.Input || op == expr.Linear && !slices.ContainsFunc(e.Args(id), isCurved) {
			*linear.At(id) = true
			continue
		}
		for _, arg := range e.Args(id) {
			if linear.Get(arg) && !used.Get(arg) && id != likelihood.Node {
				*used.At(arg), found = true, append(found, arg)
			}
		}
	}
	return found
}

// curvatures returns the value of each node at x, and the likelihood's slope and
// negative curvature in it. Nodes from one place in the model seldom share an
// observation, so one gradient serves all of them.
func (e *effects) curvatures(likelihood expr.Expr, nodes []expr.ID, x, state []float64) (values, slopes, curvatures []float64) {
	shift, inputs, plain := e.NewSubstitution(0), slices.Clone(e.block.nodes), make([]expr.Expr, len(nodes))
	groups := map[uint32][]int{}
	for i, id := range nodes {
		e.Site, plain[i] = e.SiteOf(id), expr.Of(id)
		nudge := e.NewInput(expr.Reals, false)
		shift.Set(id, e.Add(plain[i], nudge))
		inputs, groups[e.Site] = append(inputs, nudge.Node), append(groups[e.Site], i)
	}
	const step = 1e-5
	m := e.machineAt(state, inputs, shift.Apply(likelihood))
	point, here, nearby := append(slices.Clone(x), make([]float64, len(nodes))...), make([]float64, len(inputs)), make([]float64, len(inputs))
	m.Gradient(point, here)
	slopes, curvatures = here[len(x):], make([]float64, len(nodes))
	for _, group := range groups {
		clear(point[len(x):])
		for _, i := range group {
			point[len(x)+i] = step
		}
		m.Gradient(point, nearby)
		for _, i := range group {
			curvatures[i] = (slopes[i] - nearby[len(x)+i]) / step
		}
	}
	return e.machineAt(state, e.block.nodes, plain...).Eval(x), slopes, curvatures
}
