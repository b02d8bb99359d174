package plan

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/program"
	"github.com/hastings/hastings/model/syntax"
	"github.com/hastings/hastings/sampler"
)

// A start with no mass is repaired by local search: a latent count must reach its
// observed count, an animal seen later must be alive now. In each round, every
// factor with no mass changes one of its unknowns at random, and the change stays
// if it leaves that unknown's factors no worse. Later factors weigh more, so a
// fault is passed up to the ancestors until one of them can absorb it.

// faults computes, for each factor, its log density and by how much its constraints are missed.
type faults struct {
	*neighbours
	code  *program.Program
	space sampler.Space // of every unknown
	// weights grow with a factor's depth in the graph.
	weights []float64
}

func (s *starts) compileFaults() {
	if s.faults != nil {
		return
	}
	p := s.p
	f := &faults{neighbours: p.findNeighbours(), weights: make([]float64, len(p.factors))}
	outputs, depths := make([]expr.Expr, 0, 2*len(p.factors)), make([]float64, len(p.Unknowns))
	for i, factor := range p.factors {
		term := p.term(factor)
		outputs = append(outputs, term, p.shortfall(term))
		for _, k := range f.unknownsIn[i] {
			f.weights[i] = max(f.weights[i], depths[k]+1)
		}
		for _, k := range unknownsOf(factor.random) {
			depths[k] = f.weights[i]
		}
	}
	all := make([]expr.ID, len(p.Unknowns))
	for k, u := range p.Unknowns {
		all[k] = u.Node
	}
	f.space = p.spaceOf(all, nil)
	f.code, s.faults = p.compile(outputs, nil), f
}

// shortfall adds up the amounts by which the constraints in a term are missed.
func (p *posterior) shortfall(term expr.Expr) expr.Expr {
	if term.IsConst() {
		return expr.Const(0)
	}
	parts := []expr.ID{term.Node}
	if p.Op(term.Node) == expr.Linear {
		parts = p.Args(term.Node)
	}
	var sum expr.Sum
	for _, id := range parts {
		if p.Op(id) == expr.Require {
			sum.Add(p.Binary(expr.Max, p.Arg(id, 0).Neg(), expr.Const(0)))
		}
	}
	return p.Close(&sum)
}

// repair is one chain's search.
type repair struct {
	*faults
	starter *starter
	rng     *rand.Rand
	machine *program.Machine
	given   map[int]float64

	state                 []float64
	penalties, shortfalls []float64
	fewest                float64 // the least total penalty so far, and its state
	best                  []float64
}

func (f *faults) newRepair(rng *rand.Rand, meter program.Meter, starter *starter, given map[int]float64) *repair {
	n := len(f.weights)
	return &repair{
		faults: f, starter: starter, rng: rng, machine: f.code.NewMachine(meter), given: given,
		penalties: make([]float64, n), shortfalls: make([]float64, n), fewest: math.Inf(1),
	}
}

// measure writes each factor's penalty and shortfall at the state, and returns the total penalty.
func (r *repair) measure() (total float64) {
	r.machine.Fix(r.state)
	results := r.machine.Eval(nil)
	for i := range r.penalties {
		r.penalties[i], r.shortfalls[i] = 0, 0
		if logDensity, gap := results[2*i], results[2*i+1]; logDensity-logDensity != 0 {
			if gap-gap != 0 {
				gap = 1e300
			}
			r.penalties[i], r.shortfalls[i] = (1+r.weights[i])*(1+math.Log1p(gap)), gap
			total += r.penalties[i]
		}
	}
	return total
}

const (
	restarts = 6
	// patience is the rounds without progress after which a search starts afresh.
	patience = 300
)

// run returns a state that the judge accepts, or nil.
func (r *repair) run(judge func([]float64) float64) []float64 {
	for attempt := range restarts {
		r.state = r.starter.draw(r.rng, widths[attempt%2], r.given)
		lowest := math.Inf(1)
		for stalled := 0; stalled < patience; stalled++ {
			total := r.measure()
			if total < 0.999*lowest {
				lowest, stalled = total, 0
			}
			if total < r.fewest {
				r.fewest, r.best = total, slices.Clone(r.state)
			}
			if total == 0 && judge(r.state) > math.Inf(-1) {
				return r.state
			}
			if total == 0 || !r.round() {
				break
			}
		}
	}
	return nil
}

// round tries one change for each faulty factor, and reports whether any could be tried.
func (r *repair) round() bool {
	type change struct {
		unknown        int32
		value, penalty float64
	}
	around := func(k int32) (penalty float64) {
		for _, f := range r.factorsOf[k] {
			penalty += r.penalties[f]
		}
		return penalty
	}
	var changes []change
	var fresh []float64
	taken, movable := make([]bool, len(r.penalties)), false
	for _, f := range r.rng.Perm(len(r.penalties)) {
		if r.penalties[f] == 0 {
			continue
		}
		k, ok := r.pick(r.unknownsIn[f])
		if movable = movable || ok; !ok || slices.ContainsFunc(r.factorsOf[k], func(f int32) bool { return taken[f] }) {
			continue
		}
		for _, f := range r.factorsOf[k] {
			taken[f] = true
		}
		changes = append(changes, change{k, r.state[k], around(k)})
		if math.IsNaN(r.state[k]) || r.rng.IntN(20) == 0 {
			if fresh == nil {
				fresh = r.starter.draw(r.rng, widths[r.rng.IntN(len(widths))], r.given)
			}
			r.state[k] = fresh[k]
		} else {
			r.state[k] = r.propose(int(k), r.shortfalls[f])
		}
	}
	r.measure()
	for _, c := range changes {
		// Discrete values may wander over a plateau. Continuous ones would wander off to infinity.
		after, mayWander := around(c.unknown), r.starter.p.Unknowns[c.unknown].Random.IsDiscrete()
		if math.IsNaN(r.state[c.unknown]) || after > c.penalty || after == c.penalty && (!mayWander || math.Abs(r.state[c.unknown]-c.value) > 2) && !math.IsNaN(c.value) {
			r.state[c.unknown] = c.value
		}
	}
	return movable
}

// pick chooses one of a factor's unknowns to change, usually a discrete one if it has any.
func (r *repair) pick(scope []int32) (k int32, ok bool) {
	var scalars, discrete []int32
	for _, k := range scope {
		node := r.starter.p.Unknowns[k].Random
		if _, fixed := r.given[int(k)]; !fixed && node.Shape != bugs.Proportions && node.Shape != bugs.Precision {
			if scalars = append(scalars, k); node.IsDiscrete() {
				discrete = append(discrete, k)
			}
		}
	}
	if len(discrete) > 0 && r.rng.IntN(50) > 0 {
		scalars = discrete
	}
	if len(scalars) == 0 {
		return 0, false
	}
	return scalars[r.rng.IntN(len(scalars))], true
}

// propose returns a value near the current one, at about the distance that is missing or at a random one.
func (r *repair) propose(k int, shortfall float64) float64 {
	x, sign := r.state[k], float64(2*r.rng.IntN(2)-1)
	lower, upper := r.space.Lower[k], r.space.Upper[k]
	step := shortfall * (1 + r.rng.Float64()/2)
	if shortfall == 0 || shortfall > 1e100 || r.rng.IntN(2) == 0 {
		step = math.Exp(2*r.rng.NormFloat64()) * (1 + math.Abs(x)/4)
	}
	if r.space.Integer[k] {
		if upper-lower < maxEnumerated {
			return lower + math.Mod(x-lower+1+float64(r.rng.IntN(max(1, int(upper-lower)))), upper-lower+1)
		}
		return min(max(x+sign*math.Ceil(step), lower), upper)
	}
	switch y := x + sign*step; {
	case y <= lower:
		return lower + (x-lower)*r.rng.Float64()
	case y >= upper:
		return upper - (upper-x)*r.rng.Float64()
	default:
		return y
	}
}

// explain names the first factor with no mass in the best state that was found.
func (r *repair) explain() error {
	p := r.starter.p
	r.state = r.best
	r.measure()
	at := slices.IndexFunc(r.penalties, func(penalty float64) bool { return penalty > 0 })
	opening := "no valid start was found"
	if len(r.given) > 0 {
		opening = "no valid start fits the given start values"
	}
	if at < 0 {
		return sampler.Refuse("starts", "%s: the log density overflows at every point tried; rescale the data, or give start values", opening)
	}
	f := p.factors[at]
	node := f.random
	if f.rewritten != nil {
		return syntax.ErrorList{syntax.Errorf(node.Pos(), "%s: no value of %s is possible, given the data that depend on it", opening, node.Name())}
	}
	numbers := p.NewSubstitution(0)
	for _, k := range r.unknownsIn[at] {
		numbers.Set(p.Unknowns[k].Node, expr.Const(r.state[k]))
	}
	law, value := node.Rewritten(numbers), numbers.ApplyAll(node.Value)
	fault := law.ParamFault(p.Builder)
	if fault == "" {
		_, fault = law.ValueFault(p.Builder, value)
	}
	if fault == "" {
		fault = fmt.Sprintf("%s(%s) gives it no probability", law.Name, listNumbers(law.Params))
	}
	return syntax.ErrorList{syntax.Errorf(node.Pos(), "%s: %s is %s, but %s", opening, node.Name(), listNumbers(value), fault)}
}

func listNumbers(values []expr.Expr) string {
	const most = 8
	var words []string
	for _, e := range values[:min(len(values), most)] {
		words = append(words, bugs.Number(e.Offset))
	}
	if len(values) > most {
		words = append(words, "…")
	}
	return strings.Join(words, ", ")
}
