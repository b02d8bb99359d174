package sampler

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"

	"github.com/hastings/hastings/internal/special"
)

// maxCandidates is how many rejections in a row show an envelope to be hopeless.
const maxCandidates = 10_000_000

func errNoCandidate() error {
	return Refuse("proposal", "the envelope is hopeless: %d candidates in a row were rejected; "+
		"choose one closer to the target, or a smaller constant", maxCandidates)
}

// scaledEnvelope is a target f under c times a normalised density h.
type scaledEnvelope struct {
	f    Density
	h    Source
	logC float64
}

// try draws y from h, and keeps it with probability min(1, f(y) / c·h(y)).
func (e *scaledEnvelope) try(rng *rand.Rand, y []float64) (logF, logCH float64, kept bool) {
	e.h.Rand(rng, y)
	logF, logCH = e.f.LogDensity(y), e.logC+e.h.LogDensity(y)
	// h is 0 at its own draw only if rounding has put that on an edge.
	return logF, logCH, special.IsFinite(logCH) && logF-logCH > -rng.ExpFloat64()
}

// roundingSlack is how far the difference of two log densities may be off.
func roundingSlack(a, b float64) float64 { return 1e-10 + 1e-13*(math.Abs(a)+math.Abs(b)) }

// candidateTally counts what accept-reject keeps.
type candidateTally struct {
	accepted, rejected int
	logC               float64
	basis              Basis
	// silent is set for one block of several, whose normalising constant keeps changing.
	silent bool
}

func (c *candidateTally) Persist(a *Archive) {
	a.Count(&c.accepted, math.MaxInt)
	a.Count(&c.rejected, math.MaxInt)
}

func (c *candidateTally) Report(r *Report) {
	if !c.silent {
		r.Rejection = &RejectionReport{
			Candidates: c.accepted + c.rejected, Accepted: c.accepted, LogConstant: c.logC, Basis: c.basis,
		}
	}
}

// rejection is accept-reject sampling under a caller's envelope: each step is an
// independent draw.
type rejection struct {
	candidateTally
	envelope  scaledEnvelope
	space     Space
	candidate []float64
}

func (k *rejection) Step(rng *rand.Rand, s *State, t *Transition) error {
	for range maxCandidates {
		logF, logCH, kept := k.envelope.try(rng, k.candidate)
		if !kept {
			k.rejected++
			continue
		}
		if logF-logCH > roundingSlack(logF, logCH) {
			return errBelowTarget(k.space, k.candidate, k.logC, logF-logCH)
		}
		k.accepted++
		copy(s.X, k.candidate)
		s.LogDensity, s.Stale = logF, false
		t.Acceptance, t.Accepted = 1, true
		return nil
	}
	return errNoCandidate()
}

func errBelowTarget(space Space, x []float64, logC, logExcess float64) error {
	return Refuse("envelope_constant", "the envelope is below the target at %s, so its draws would be wrong: "+
		"the constant is %s, and that point needs %s", space.describePoint(x), formatExp(logC), formatExp(logC+logExcess))
}

func prepareRejection(move Move, space Space) (*Recipe, error) {
	if space.Conditional && move.LogConstant == nil {
		return nil, Refuse("envelope_constant", "the conditional of %s changes at every sweep, "+
			"so rejection needs an envelope and a constant that hold for them all", space.describe())
	}
	if move.Proposal == nil {
		return prepareBuiltEnvelope(space)
	}
	if err := checkDimension(move.Proposal, space); err != nil {
		return nil, err
	}
	if err := checkCoverage("envelope", move.Proposal, space); err != nil {
		return nil, err
	}
	setUp := sharedSetUp(func(f Density) (candidateTally, error) {
		if space.Conditional {
			return candidateTally{logC: *move.LogConstant, silent: true}, nil
		}
		logC, basis, err := settleConstant(move, space, f)
		return candidateTally{logC: logC, basis: basis}, err
	})
	return &Recipe{
		Name: fmt.Sprintf("accept-reject under the envelope %v", move.Proposal),
		New: func(_ *Env, f Density, _ []float64) (Kernel, error) {
			tally, err := setUp(f)
			if err != nil {
				return nil, err
			}
			envelope := scaledEnvelope{f: f, h: newSource(move.Proposal, space.Dim()), logC: tally.logC}
			return &rejection{candidateTally: tally, envelope: envelope, space: space, candidate: make([]float64, space.Dim())}, nil
		},
	}, nil
}

// sharedSetUp keeps the result of work for all later chains, so a plan that builds
// one kernel in advance pays for it once. It holds no lock meanwhile: a chain that
// gave up its core with one held could wait for ever on those that need it.
func sharedSetUp[T any](work func(Density) (T, error)) func(Density) (T, error) {
	var done atomic.Pointer[T]
	return func(f Density) (T, error) {
		if result := done.Load(); result != nil {
			return *result, nil
		}
		result, err := work(f)
		if err == nil {
			done.Store(&result)
		}
		return result, err
	}
}
