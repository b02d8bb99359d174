package sampler

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/hastings/hastings/internal/vec"
)

const (
	// A trajectory that gains more energy than this has met a place where its steps are too long.
	retryEnergy = 3
	// A second try divides each step into this many.
	retrySplit = 4
)

// travel follows a trajectory of a set number of steps, and offers its end as a
// Metropolis candidate. No step is wasted on looking for a turn.
//
// If it fails badly it is tried again in shorter steps, so that the chain can enter
// and leave sharply curved places. That is delayed rejection (Tierney and Mira, 1999):
// the Hastings ratio is the chance that a first try from the far end would have led
// to a second, over that chance from this end.
func (h *hamiltonian) travel(rng *rand.Rand, step float64, steps int, t *Transition) {
	h.launch(rng, h.here)
	gain := h.follow(h.here, h.candidate, step, steps, t)
	t.TreeDepth, t.Acceptance = bits.Len(uint(steps)), AcceptanceProbability(-gain)
	t.Accepted = rng.Float64() < t.Acceptance
	if chance := retryChance(gain); !t.Accepted && chance > 0 {
		gain = h.follow(h.here, h.candidate, step/retrySplit, steps*retrySplit, t)
		// A divergence stands unless the shorter steps have got through.
		if t.Divergent = t.Divergent && !(gain <= retryEnergy); !math.IsInf(gain, 1) {
			back := retryChance(h.follow(h.candidate, h.ends[0], -step, steps, &Transition{}))
			t.Accepted = rng.Float64() < AcceptanceProbability(math.Log(back/chance)-gain)
		}
	}
	if t.Accepted {
		h.here, h.candidate = h.candidate, h.here
	}
}

// retryChance is the probability that a trajectory is rejected and tried again.
func retryChance(gain float64) float64 {
	if gain <= retryEnergy {
		return 0
	}
	return -math.Expm1(-gain)
}

// follow takes steps from one point to another, and returns the gain in energy. That
// is infinite if it had to stop on the way.
func (h *hamiltonian) follow(from, to *phasePoint, step float64, steps int, t *Transition) (gain float64) {
	h.setStep(step)
	to.set(from)
	initial, ok := from.energy(), true
	for i := 0; ok && i < steps; i++ {
		gain, ok = h.leapfrog(to, 1, initial, t)
	}
	return gain
}

// scout counts the steps that a trajectory takes to turn back, up to a limit. The
// chain stays where it is.
func (h *hamiltonian) scout(rng *rand.Rand, limit int) float64 {
	initial, p := h.launch(rng, h.here), h.candidate
	p.set(h.here)
	vec.Affine(h.sum, p.momentum, 0.5, 0)
	before := 0.0
	for h.steps < limit {
		if _, ok := h.leapfrog(p, 1, initial, &Transition{}); !ok {
			break
		}
		// The sum, by the trapezium rule, is the distance travelled.
		outward := vec.Dot(h.sum, p.momentum) + vec.Dot(p.momentum, p.momentum)/2
		if outward <= 0 {
			return float64(h.steps-1) + before/(before-outward+math.SmallestNonzeroFloat64)
		}
		before = outward
		vec.Add(h.sum, h.sum, p.momentum)
	}
	return float64(h.steps)
}
