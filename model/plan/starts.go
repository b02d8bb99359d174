package plan

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/internal/spell"
	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
	"github.com/hastings/hastings/model/program"
	"github.com/hastings/hastings/sampler"
)

// starts finds valid, dispersed states for chains to start from. It draws each
// unknown from the typical part of its prior, given its parents. If the data rule
// that state out, it repairs it.
type starts struct {
	p *planner
	// given holds each set of the caller's values, by unknown. settable lists the unknowns in any set.
	given    []map[int]float64
	settable []int

	// typical draws the free unknowns. Its inputs are the width and then, for each
	// settable unknown, whether it is given and its value.
	typical  *program.Program
	unknowns []int
	// judge returns one chain's function for the log density of a state.
	judge  func(program.Meter) func(state []float64) float64
	faults *faults
}

func (p *planner) readStarts() (*starts, error) {
	s := &starts{p: p}
	skipped := map[string]bool{}
	for _, set := range p.req.Starts {
		given := map[int]float64{}
		for _, name := range slices.Sorted(maps.Keys(set)) {
			note, err := p.readStart(name, set[name], given)
			if err != nil {
				return nil, err
			}
			if note != "" {
				skipped[note] = true
			}
		}
		s.given, s.settable = append(s.given, given), slices.AppendSeq(s.settable, maps.Keys(given))
	}
	slices.Sort(s.settable)
	s.settable, p.plan.Warnings = slices.Compact(s.settable), append(p.plan.Warnings, slices.Sorted(maps.Keys(skipped))...)
	return s, nil
}

// readStart adds one variable's start values to a set, and says which it skipped.
func (p *planner) readStart(name string, values sampler.Array, given map[int]float64) (note string, err error) {
	v := p.variableNamed(name)
	if v == nil {
		return fmt.Sprintf("The start value of %s is skipped, as the model has no such variable%s.", name, spell.Hint(name, p.variableNames())), nil
	}
	wide := func(dims []int) []int {
		return slices.DeleteFunc(slices.Clone(dims), func(n int) bool { return n == 1 })
	}
	if !slices.Equal(wide(values.Dims), wide(v.Dims)) || len(values.Values) != v.Size() {
		return "", sampler.Refuse("starts", "%s is %s in the model, but its start is %s", name, bugs.Describe(v.Dims), bugs.Describe(values.Dims))
	}
	for offset, x := range values.Values {
		e, _ := v.Element(offset)
		k, isUnknown := p.Unknown(e)
		switch bounds := p.Range(e); {
		case math.IsNaN(x):
		case !isUnknown || !v.IsRandom(offset):
			if note == "" && !e.Is(x) {
				note = fmt.Sprintf("The start value of %s is skipped, as it is not sampled.", v.ElementName(offset))
			}
		case x < bounds.Lower || x > bounds.Upper || math.IsInf(x, 0):
			return "", sampler.Refuse("starts", "%s is %s, outside its range from %s to %s",
				v.ElementName(offset), bugs.Number(x), bugs.Number(bounds.Lower), bugs.Number(bounds.Upper))
		case p.IsInteger(e) && x != math.Floor(x):
			return "", sampler.Refuse("starts", "%s is %s, but must be a whole number", v.ElementName(offset), bugs.Number(x))
		default:
			given[k] = x
		}
	}
	return note, p.checkStartShapes(v, given)
}

// checkStartShapes refuses proportions that are given in part, and makes those given whole add up to 1.
func (p *planner) checkStartShapes(v *graph.Variable, given map[int]float64) error {
	for _, k := range slices.Sorted(maps.Keys(given)) {
		r := p.Unknowns[k].Random
		if r.Variable() != v || r.Shape != bugs.Proportions && r.Shape != bugs.Precision {
			continue
		}
		total := 0.0
		for _, other := range unknownsOf(r) {
			x, ok := given[other]
			if total += x; !ok {
				return sampler.Refuse("starts", "%s needs a start for all its elements or for none", r.Name())
			}
		}
		if r.Shape == bugs.Precision {
			continue
		}
		if math.Abs(total-1) > 0.01 {
			return sampler.Refuse("starts", "the proportions %s add up to %s, not 1", r.Name(), bugs.Number(total))
		}
		for _, other := range unknownsOf(r) {
			given[other] /= total
		}
	}
	return nil
}

// compile builds the program of typical draws. It comes after the rewrites, which settle what is free.
func (s *starts) compile() {
	if s.typical != nil {
		return
	}
	p := s.p
	s.unknowns = p.freeWhere(anyUnknown)
	needed := p.NewAncestry()
	needed.Add(p.valuesOf(s.unknowns)...)
	var drawn []*graph.Random
	for _, r := range slices.Backward(p.Randoms) {
		if !r.IsObserved() && slices.ContainsFunc(p.nodesOf(unknownsOf(r)), needed.Has) {
			drawn = append(drawn, r)
			needed.Add(r.Parents()...)
		}
	}
	inputs := []expr.ID{p.NewInput(expr.NonNegative, false).Node}
	for range s.settable {
		inputs = append(inputs, p.NewInput(expr.Unit, true).Node, p.NewInput(expr.Reals, false).Node)
	}
	substitution := p.NewSubstitution(0)
	for _, r := range slices.Backward(drawn) {
		p.Site = r.Site()
		values := p.ownPart(r, r.Rewritten(substitution).Typical(p.Builder, expr.Of(inputs[0])))
		for i, k := range unknownsOf(r) {
			if at, settable := slices.BinarySearch(s.settable, k); settable {
				values[i] = p.Select(expr.Of(inputs[1+2*at]), values[i], expr.Of(inputs[2+2*at]))
			}
			substitution.Set(p.Unknowns[k].Node, values[i])
		}
	}
	s.typical = p.compile(substitution.ApplyAll(p.valuesOf(s.unknowns)), inputs)
}

// judgeByFactors judges states by the posterior's own log density, unless there is a judge already.
func (s *starts) judgeByFactors() {
	if s.judge != nil {
		return
	}
	code := s.p.compile([]expr.Expr{s.p.logDensity(s.p.factors)}, nil)
	s.judge = func(meter program.Meter) func([]float64) float64 {
		m := code.NewMachine(meter)
		return func(state []float64) float64 {
			m.Fix(state)
			return m.LogDensity(nil)
		}
	}
}

// starter is one chain's source of typical states.
type starter struct {
	*starts
	machine *program.Machine
	inputs  []float64
}

func (s *starts) newStarter(meter program.Meter) *starter {
	return &starter{s, s.typical.NewMachine(meter), make([]float64, 1+2*len(s.settable))}
}

func (s *starter) draw(rng *rand.Rand, width float64, given map[int]float64) []float64 {
	s.inputs[0] = width
	for i, k := range s.settable {
		x, ok := given[k]
		if s.inputs[1+2*i], s.inputs[2+2*i] = 0, x; ok {
			s.inputs[1+2*i] = 1
		}
	}
	s.machine.Rand = rng
	s.machine.Fix(nil)
	state := make([]float64, len(s.p.Unknowns))
	for i, x := range s.machine.Eval(s.inputs) {
		state[s.unknowns[i]] = x
	}
	sortSets(state, s.p.exchangeable)
	return state
}

// find returns a valid state for a chain.
func (s *starts) find(env *sampler.Env) ([]float64, error) {
	var given map[int]float64
	switch {
	case len(s.given) == 1:
		given = s.given[0]
	case env.Chain < len(s.given):
		given = s.given[env.Chain]
	case len(s.given) > 1:
		return nil, sampler.Refuse("starts", "there are %d sets of start values, and none for chain %d; give one set, or one for each chain", len(s.given), env.Chain+1)
	}
	return s.search(rand.New(env.Stream("start")), env, given, s.p.withGraph)
}

// pilot returns a few valid states that do not depend on the seed: one with the caller's values, and wider ones.
func (s *starts) pilot() (states [][]float64) {
	s.compile()
	s.judgeByFactors()
	var given map[int]float64
	if len(s.given) > 0 {
		given = s.given[0]
	}
	rng := rand.New(rand.NewPCG(1, 1))
	state, err := s.search(rng, s.p.meter(), given, func(work func()) error { work(); return nil })
	if err != nil {
		return nil
	}
	states = append(states, state)
	starter, judge := s.newStarter(s.p.meter()), s.judge(s.p.meter())
	for _, width := range [...]float64{1, 3, 6, 6} {
		if state := starter.draw(rng, width, nil); judge(state) > math.Inf(-1) {
			states = append(states, state)
		}
	}
	return states
}

// widths narrow first, as wide coefficients of large predictors overflow, and then widen.
var widths = [...]float64{1, 0.1, 0.01, 1e-3, 1e-4, 1e-6, 1, 1, 3, 0.3, 10, 100, 1e4}

func (s *starts) search(rng *rand.Rand, meter program.Meter, given map[int]float64, withGraph func(func()) error) ([]float64, error) {
	starter, judge := s.newStarter(meter), s.judge(meter)
	var best []float64
	highest := math.Inf(-1)
	for _, width := range widths {
		state := starter.draw(rng, width, given)
		logDensity := judge(state)
		// A wider start is kept unless it is wildly worse than a narrower one.
		if best != nil && logDensity-highest < 100+0.8*math.Abs(highest) {
			break
		}
		if logDensity > highest {
			best, highest = state, logDensity
		}
	}
	if best != nil {
		return best, nil
	}
	if err := withGraph(s.compileFaults); err != nil {
		return nil, err
	}
	r := s.faults.newRepair(rng, meter, starter, given)
	if state := r.run(judge); state != nil {
		return state, nil
	}
	var reason error
	if err := withGraph(func() { reason = r.explain() }); err != nil {
		return nil, err
	}
	return nil, reason
}
