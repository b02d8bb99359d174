package sampler

import (
	"math"
	"math/rand/v2"
)

// Proposal suggests where a chain might go next.
type Proposal interface {
	// Propose draws a candidate y from q(·|x) and returns the log of the Hastings
	// ratio q(x|y)/q(y|x), which is 0 if q is symmetric.
	Propose(rng *rand.Rand, x, y []float64) (logRatio float64)
}

// Follower is a proposal that remembers something about the current point, such
// as its own density there.
type Follower interface {
	Proposal
	// Reset says that the chain stands at x, and that nothing remembered holds.
	Reset(x []float64)
	// Accept says that the chain has moved to the last candidate.
	Accept()
}

// MH is the Metropolis-Hastings kernel. From x it draws a candidate y from
// q(·|x), and moves there with probability
//
//	α(x, y) = min(1, f(y)·q(x|y) / (f(x)·q(y|x))).
//
// Otherwise it stays at x, which counts as a draw (Hastings, 1970).
type MH struct {
	target    Density
	proposal  Proposal
	follower  Follower // the proposal, if it is one
	candidate []float64
}

// NewMH returns the Metropolis-Hastings kernel for a density in dim dimensions.
func NewMH(target Density, proposal Proposal, dim int) *MH {
	follower, _ := proposal.(Follower)
	return &MH{target: target, proposal: proposal, follower: follower, candidate: make([]float64, dim)}
}

// Step proposes one candidate, and accepts or rejects it.
func (k *MH) Step(rng *rand.Rand, s *State, t *Transition) error {
	if s.Stale {
		k.refresh(s)
	}
	y := k.candidate
	logHastings := k.proposal.Propose(rng, s.X, y)
	logDensity := k.target.LogDensity(y)

	t.Candidate = y
	t.Acceptance = AcceptanceProbability(logDensity - s.LogDensity + logHastings)
	t.Accepted = rng.Float64() < t.Acceptance
	if t.Accepted {
		copy(s.X, y)
		s.LogDensity = logDensity
		if k.follower != nil {
			k.follower.Accept()
		}
	}
	return nil
}

// AcceptanceProbability is min(1, ratio), given the ratio's log. An undefined
// ratio, such as 0/0, gives 0.
func AcceptanceProbability(logRatio float64) float64 {
	switch {
	case logRatio >= 0:
		return 1
	case logRatio < 0:
		return math.Exp(logRatio)
	default:
		return 0
	}
}

func (k *MH) refresh(s *State) {
	s.LogDensity, s.Stale = k.target.LogDensity(s.X), false
	if k.follower != nil {
		k.follower.Reset(s.X)
	}
}

// Persist visits nothing: the kernel that tunes a proposal saves it.
func (k *MH) Persist(*Archive) {}

// Source is a distribution of candidates. Its density need not be normalised.
type Source interface {
	Density
	Rand(rng *rand.Rand, dst []float64)
}

// independent draws candidates that ignore the current point: q(y|x) = q(y).
type independent struct {
	source             Source
	current, candidate float64 // log q at each
}

// NewIndependent returns the proposal whose candidates are draws from source.
// Whoever changes the source marks the state stale.
func NewIndependent(source Source) Follower { return &independent{source: source} }

func (p *independent) Propose(rng *rand.Rand, _, y []float64) float64 {
	p.source.Rand(rng, y)
	p.candidate = p.source.LogDensity(y)
	if math.IsInf(p.candidate, 0) {
		// Rounding has put the draw on an edge, from which there is no way back.
		return math.Inf(-1)
	}
	return p.current - p.candidate
}

func (p *independent) Reset(x []float64) { p.current = p.source.LogDensity(x) }
func (p *independent) Accept()           { p.current = p.candidate }
