package sampler

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/special"
)

// newSource gives one chain its own copy of a caller's proposal in dim dimensions.
func newSource(d dist.Distribution, dim int) Source {
	if u, ok := dist.AsUnivariate(d.Clone()); ok && dim > 1 {
		return eachCoordinate{u}
	}
	return d.Clone()
}

// eachCoordinate applies one univariate distribution to every coordinate.
type eachCoordinate struct{ one dist.Univariate }

func (e eachCoordinate) Rand(rng *rand.Rand, dst []float64) {
	for i := range dst {
		dst[i] = e.one.Rand(rng)
	}
}

func (e eachCoordinate) LogDensity(x []float64) float64 {
	sum := 0.0
	for _, v := range x {
		sum += e.one.LogDensity(v)
	}
	return sum
}

// prepareCandidates makes the chains whose candidates ignore the current point.
func prepareCandidates(move Move, space Space) (*Recipe, error) {
	if err := checkCoverage("proposal", move.Proposal, space); err != nil {
		return nil, err
	}
	name := fmt.Sprintf("independence Metropolis-Hastings with candidates from %v", move.Proposal)
	if move.Form == AcceptReject {
		if move.LogConstant == nil {
			return nil, Refuse("envelope_constant", "accept-reject candidates need the constant c that multiplies %v", move.Proposal)
		}
		name = fmt.Sprintf("Metropolis-Hastings with accept-reject candidates under %s times %v",
			formatExp(*move.LogConstant), move.Proposal)
	}
	return &Recipe{Name: name, New: func(_ *Env, density Density, start []float64) (Kernel, error) {
		source := newSource(move.Proposal, space.Dim())
		if !special.IsFinite(source.LogDensity(start)) {
			return nil, Refuse("starts", "the chain could never leave %s, which is not inside the support of the proposal %v",
				space.describePoint(start), move.Proposal)
		}
		if move.Form != AcceptReject {
			return NewMH(density, NewIndependent(source), space.Dim()), nil
		}
		screen := &screenedCandidates{scaledEnvelope: scaledEnvelope{f: density, h: source, logC: *move.LogConstant}}
		return &screenedMH{MH: NewMH(density, screen, space.Dim()), screen: screen}, nil
	}}, nil
}

// screenedCandidates proposes what accept-reject keeps under an envelope c·h that
// need not dominate f. That is an independence proposal with density in proportion
// to min(f, c·h), so the one Metropolis-Hastings rule gives all the cases of
// Tierney (1994) and Chib and Greenberg (1995).
type screenedCandidates struct {
	scaledEnvelope
	current, candidate float64 // log min(f, c·h) at each
	hopeless           bool
}

func (p *screenedCandidates) Propose(rng *rand.Rand, _, y []float64) float64 {
	for range maxCandidates {
		if logF, logCH, kept := p.try(rng, y); kept {
			p.candidate = min(logF, logCH)
			return p.current - p.candidate
		}
	}
	p.hopeless = true
	return math.Inf(-1)
}

func (p *screenedCandidates) Reset(x []float64) {
	p.current = min(p.f.LogDensity(x), p.logC+p.h.LogDensity(x))
}

func (p *screenedCandidates) Accept() { p.current = p.candidate }

// screenedMH ends the run when its proposal can find no candidate.
type screenedMH struct {
	*MH
	screen *screenedCandidates
}

func (k *screenedMH) Step(rng *rand.Rand, s *State, t *Transition) error {
	err := k.MH.Step(rng, s, t)
	if k.screen.hopeless {
		return errNoCandidate()
	}
	return err
}
