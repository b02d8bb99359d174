// Package sampler runs Markov chains and exact samplers.
//
// A [Target] turns a [Request] into a [Plan], and [Run] drives the plan's
// chains. Within a chain a [Kernel] moves a [State] over a [Density], one step
// at a time.
package sampler

import "math/rand/v2"

// Density is a log density, up to a constant. Each chain has its own, with its
// own scratch space. Where there is no mass it is minus infinity, never NaN.
type Density interface {
	LogDensity(x []float64) float64
}

// Smooth is a density with a gradient.
type Smooth interface {
	Density
	// Gradient returns LogDensity(x) and writes its gradient.
	Gradient(x, grad []float64) float64
}

// Disperser is a density that can suggest scattered points, from which a search
// for its modes may start. Some of them may have no mass.
type Disperser interface {
	Disperse(rng *rand.Rand, x []float64)
}

// Symmetric is a density made of equal copies, such as one for each order of some
// coordinates, of which a chain need explore only one.
type Symmetric interface {
	// Fold moves x to its counterpart in that copy.
	Fold(x []float64)
}

// Plate is a set of scalars that are independent given everything else, so that
// one evaluation serves them all.
type Plate interface {
	// LogDensities writes the log conditional density of each x[i] to dst[i].
	LogDensities(x, dst []float64)
}

// State is where a chain stands.
type State struct {
	X          []float64
	LogDensity float64
	// Stale means that X or the density has changed since the kernel last ran:
	// at the start, on resuming, and between the blocks of a Gibbs sweep. The
	// kernel then recomputes LogDensity and whatever else it caches.
	Stale bool
}

// Transition is what happened in one step. The caller clears it beforehand.
type Transition struct {
	// Acceptance is the probability with which the move was accepted: 1 for an
	// exact draw, and the mean over the trajectory for NUTS.
	Acceptance float64
	Accepted   bool
	// Candidate is the point that was proposed, valid until the next step.
	Candidate []float64

	// The rest is filled in by NUTS.
	TreeDepth int
	Saturated bool // the tree reached its greatest depth
	Divergent bool
	Energy    float64
}

// Kernel moves a state by one step that leaves its target invariant. A step
// allocates nothing. An error ends the run.
type Kernel interface {
	Step(rng *rand.Rand, s *State, t *Transition) error
	// Persist visits all that the kernel has learnt, to save or restore it.
	Persist(a *Archive)
}

// Adaptive is a kernel that is tuned in warm-up. It decides by counts, never by
// clocks, so that a chain's path does not depend on load.
type Adaptive interface {
	Kernel
	// Warm takes one warm-up step and reports whether tuning has settled. It may
	// be called again after that, and must settle within a bounded count.
	Warm(rng *rand.Rand, s *State, t *Transition) (settled bool, err error)
	// Freeze ends tuning. It may come at any point, even before the first Warm.
	Freeze()
}

// Reporter is a kernel with something to say when its chain ends.
type Reporter interface {
	Report(r *Report)
}

// Report is what the kernels of one chain found out.
type Report struct {
	// Notes say in words what warm-up chose.
	Notes []string
	// Warnings give reasons not to trust the draws, and what to try.
	Warnings []string
	// Rejection is set by accept-reject sampling of a whole target.
	Rejection *RejectionReport
}
