package sampler

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// densityPlan is what the chains of a density target share.
type densityPlan struct {
	*densityTarget
	Plan
	method Method
	// usesDensity is false if every update is an exact draw.
	usesDensity bool
	// chart maps the chain's state to the original scale, and free describes that state.
	chart chart
	free  Space
	// newKernel builds a chain's kernel on its view of the whole target.
	newKernel func(env *Env, whole *view, start []float64) (Kernel, error)
	// candidates, if not nil, is the independence proposal from which chains start.
	candidates func() Source
	starts     [][]float64 // NaN where the caller gave no value
	recorded   []int       // the coordinate of each column
}

func (t *densityTarget) Plan(ctx context.Context, req Request) (*Plan, error) {
	if err := checkDensityRequest(req); err != nil {
		return nil, err
	}
	p := &densityPlan{densityTarget: t, Plan: Plan{Variables: t.variables}, method: t.chooseMethod(req)}
	p.NewChain = p.newChain
	for _, step := range []func(Request) error{p.planColumns, p.planKernel, p.planStarts} {
		if err := step(req); err != nil {
			return nil, err
		}
	}
	if p.method == Rejection {
		if err := Guard(func() error { return p.setUpEnvelope(ctx) }); err != nil {
			return nil, err
		}
	}
	return &p.Plan, nil
}

func checkDensityRequest(req Request) error {
	const needsModel = "this target is a plain density, with no observations; that needs a model with data"
	switch {
	case req.LogLikelihood:
		return Refuse("log_likelihood", needsModel)
	case req.Criteria:
		return Refuse("criteria", needsModel)
	case req.Predictive != NoPredictive:
		return Refuse("predictive", needsModel)
	case len(req.Without) > 0:
		return Refuse("without", "this target is a plain density, so there is no rewrite %q to turn off", req.Without[0])
	}
	return req.CheckSampler()
}

// chooseMethod settles Auto where the kind of target does. Otherwise Prepare does.
func (t *densityTarget) chooseMethod(req Request) Method {
	switch {
	case req.Move.Method != Auto:
		return req.Move.Method
	case len(req.Blocks) > 0 || req.RandomScan:
		return Gibbs
	case req.Move.Proposal != nil || req.Move.Form != FormByMethod:
		return Auto
	case t.space.family != nil:
		return Direct
	case len(t.conditionals) > 0 || slices.Contains(t.space.Integer, true):
		return Gibbs
	}
	return Auto
}

func (p *densityPlan) planKernel(req Request) error {
	move, all := req.Move, allCoordinates(p.space.Dim())
	p.chart, p.free = p.newChart(all, p.method != Gibbs && p.method != Direct && move.Unconstrained())
	if p.method == Direct && p.space.family != nil {
		p.Steps = []string{fmt.Sprintf("Independent draws from %s's own generator, with no warm-up.", familyName(p.space.family))}
		p.newKernel = func(*Env, *view, []float64) (Kernel, error) { return direct{p.space.family.Clone()}, nil }
		move.Method = Direct
		return move.Check()
	}
	if p.method == Gibbs {
		return p.planGibbs(req)
	}
	recipe, err := p.prepare(move, p.free, req.Warmup)
	if err != nil {
		return err
	}
	p.BurnIn, p.Steps = recipe.BurnIn, []string{fmt.Sprintf("Sample %s by %s.", p.space.describe(), recipe.Name)}
	transformed := p.chart.transforms()
	if transformed {
		p.Steps = append(p.Steps, "Bounded values move on a log or logit scale, with the Jacobian.")
	}
	if p.space.family == nil {
		p.candidates = recipe.Candidates
	}
	p.newKernel = func(env *Env, whole *view, start []float64) (Kernel, error) {
		if transformed {
			return recipe.New(env, offer(whole, p.free), start)
		}
		return recipe.New(env, offer(whole.density, p.free), start)
	}
	return nil
}

// prepare is Prepare, for a target on which a kernel that uses its density can work.
func (p *densityPlan) prepare(move Move, space Space, warmup *int) (*Recipe, error) {
	if !p.hasDensity {
		return nil, errNoDensity(fmt.Sprintf("sampling %s by %v", space.describe(), move.Method))
	}
	if !p.usesDensity {
		if err := checkSampleable(p.space, move.Method); err != nil {
			return nil, err
		}
		p.usesDensity = true
	}
	return Prepare(move, space, warmup)
}

// setUpEnvelope builds one kernel in advance, so that a bad envelope is refused
// before the run, and the plan can state its constant.
func (p *densityPlan) setUpEnvelope(ctx context.Context) error {
	chain, err := p.newChain(NewEnv(ctx, 0, 0))
	if err != nil {
		return err
	}
	var report Report
	chain.Kernel.(Reporter).Report(&report)
	p.Steps = append(p.Steps, fmt.Sprintf("The envelope's constant, c = %s, was %v. The draws are independent, with no warm-up.",
		formatExp(report.Rejection.LogConstant), report.Rejection.Basis))
	return nil
}

func (p *densityPlan) planColumns(req Request) error {
	if len(req.Monitors) == 0 && len(req.Summaries) == 0 {
		for _, v := range p.variables {
			req.Monitors = append(req.Monitors, v.Name)
		}
	}
	place := map[int]int{}
	for _, list := range []struct {
		field    string
		patterns []string
	}{{"monitors", req.Monitors}, {"summaries", req.Summaries}, {"marginals", req.Marginals}, {"estimates", req.Extras}} {
		coords, err := p.selectCoordinates(list.field, list.patterns)
		if err != nil {
			return err
		}
		for _, i := range coords {
			if _, ok := place[i]; !ok {
				place[i], p.recorded = len(p.Columns), append(p.recorded, i)
				p.Columns = append(p.Columns, Column{Name: p.space.Names[i], Sent: list.field == "monitors", Fixed: p.space.Integer[i]})
				if list.field == "estimates" {
					p.Columns[place[i]].Role = Extra
				}
			}
			if list.field != "marginals" {
				continue
			}
			if !p.hasDensity && !p.hasClosedForm(i) {
				return errNoDensity("the marginal density of " + p.space.Names[i])
			}
			p.Marginals = append(p.Marginals, place[i])
		}
	}
	return nil
}

func (t *densityTarget) selectCoordinates(field string, patterns []string) ([]int, error) {
	elements, err := Select(field, t.variables, patterns)
	first := make([]int, len(t.variables)+1)
	for i, v := range t.variables {
		first[i+1] = first[i] + v.Size()
	}
	coords := make([]int, len(elements))
	for i, e := range elements {
		coords[i] = first[e.Variable] + e.Offset
	}
	return coords, err
}

func (p *densityPlan) newChain(env *Env) (*Chain, error) {
	n := p.space.Dim()
	whole := &view{density: p.newDensity(env), chart: p.chart, x: make([]float64, n), grad: make([]float64, n)}
	start, err := p.findStart(env, whole)
	if err != nil {
		return nil, err
	}
	kernel, err := p.newKernel(env, whole, start)
	if err != nil {
		return nil, err
	}
	point, transformed := make([]float64, n), p.chart.transforms()
	original := func(z []float64) []float64 {
		if !transformed {
			return z
		}
		p.chart.toOriginal(z, point)
		return point
	}
	var edges edgeWatch
	chain := &Chain{
		Kernel: kernel,
		State:  State{X: start, LogDensity: math.NaN(), Stale: true},
		Record: func(_ *rand.Rand, z, dst []float64) {
			x := original(z)
			if transformed && p.space.family == nil {
				edges.watch(env, p.space, x)
			}
			for column, i := range p.recorded {
				dst[column] = x[i]
			}
		},
		Conditional: func(_ *rand.Rand, z []float64, marginal int) Conditional {
			copy(point, original(z))
			return p.conditionalAt(whole.density, point, p.recorded[p.Marginals[marginal]])
		},
	}
	if !transformed && len(p.recorded) == n && slices.IsSorted(p.recorded) {
		chain.Record = recordVerbatim
	}
	if p.hasDensity {
		chain.LogDensity = func(z []float64) float64 { return whole.density.LogDensity(original(z)) }
	}
	return chain, nil
}

// conditionalAt gives the full conditional of coordinate i. It takes x over as scratch space.
func (t *densityTarget) conditionalAt(density *plainDensity, x []float64, i int) Conditional {
	if t.hasClosedForm(i) {
		// Where the parameters are invalid, the density has the last word.
		if u, err := density.closedForm(x, i); err == nil {
			return Conditional{Exact: withinBounds(u, t.space.Lower[i], t.space.Upper[i])}
		}
	}
	c := Conditional{Lower: t.space.Lower[i], Upper: t.space.Upper[i], Integer: t.space.Integer[i], Current: x[i]}
	partner := -1
	if t.space.simplex() {
		// The other coordinates would fix this one, so it trades with its neighbour.
		partner = (i + 1) % len(x)
		c.Upper = x[i] + x[partner]
	}
	c.LogDensity = func(value float64) float64 {
		if !t.hasDensity {
			return math.Inf(-1)
		}
		if x[i] = value; partner >= 0 {
			x[partner] = c.Upper - value
		}
		return density.LogDensity(x)
	}
	return c
}
