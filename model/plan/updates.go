package plan

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/internal/special"
	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/program"
	"github.com/hastings/hastings/sampler"
)

// The kernels here each update a part of a chain's whole state, within a Gibbs sweep.

// exactDraw sets some unknowns to the outputs of a program that draws from their full conditional.
type exactDraw struct {
	unknowns []int
	machine  *program.Machine
}

func (k *exactDraw) Step(rng *rand.Rand, s *sampler.State, t *sampler.Transition) error {
	k.machine.Rand = rng
	k.machine.Fix(s.X)
	for i, x := range k.machine.Eval(nil) {
		// Parameters that have overflowed give no draw, which counts as a rejected move.
		if special.IsFinite(x) {
			s.X[k.unknowns[i]], t.Accepted = x, true
		}
	}
	t.Acceptance = 1
	return nil
}

func (*exactDraw) Persist(*sampler.Archive) {}

// enumeration draws each unknown of a plate exactly, from its density at all its values.
type enumeration struct {
	*blockDensity
	states             int
	x, one, logWeights []float64
}

func newEnumeration(p *blockDensity) sampler.Kernel {
	e := &enumeration{blockDensity: p, x: make([]float64, len(p.unknowns)), one: make([]float64, len(p.unknowns))}
	for i := range e.x {
		e.states = max(e.states, int(p.space.Upper[i]-p.space.Lower[i])+1)
	}
	e.logWeights = make([]float64, e.states*len(e.x))
	return e
}

func (e *enumeration) Step(rng *rand.Rand, s *sampler.State, t *sampler.Transition) error {
	e.target.Fix(s.X)
	for state := range e.states {
		for i := range e.x {
			e.x[i] = e.space.Lower[i] + float64(state)
		}
		e.LogDensities(e.x, e.one)
		for i, logWeight := range e.one {
			e.logWeights[i*e.states+state] = logWeight
		}
	}
	i := 0
	for logWeights := range slices.Chunk(e.logWeights, e.states) {
		if state := bugs.RandLogIndex(rng, logWeights); !math.IsNaN(state) {
			s.X[e.unknowns[i]], t.Accepted = e.space.Lower[i]+state, true
		}
		i++
	}
	t.Acceptance = 1
	return nil
}

func (*enumeration) Persist(*sampler.Archive) {}
