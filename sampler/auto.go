package sampler

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/vec"
)

const (
	// maxTailoredDim is the most coordinates in which a tailored proposal may beat a gradient.
	maxTailoredDim = 6
	maxJumps       = 16
	// localBudget is the share of the work that local moves get beside a tailored proposal.
	localBudget = 0.1
	// winningMargin allows for the weights judging a proposal only where it goes.
	winningMargin = 1.3
	// briefWarmup is enough for a local move that only backs up an excellent proposal.
	briefWarmup = 30
	// guidedWarmup is less still, as a guide is kept only where the curvature at the mode is a good metric.
	guidedWarmup = 10
	// settlingSteps are taken with the final mixture of moves before warm-up ends.
	settlingSteps = 20
)

// localMove is a reversible kernel that explores the neighbourhood of the chain.
type localMove interface {
	Adaptive
	fmt.Stringer
	// price estimates the cost of an effective draw, and of one step, in evaluations.
	price() (effective, step float64)
}

// autoKernel mixes local moves with jumps, which are candidates from a guided or a
// tailored proposal. It warms up a local move around each peak in turn, and then
// divides the work by what each earns.
type autoKernel struct {
	env    *Env
	target Density
	space  Space
	method Method

	peaks      []*peak // none if the target could not be climbed
	unfinished bool    // the search for modes was cut short
	locals     []localMove
	modes      tMixture // Laplace's approximation at each peak, if all have one

	proposal    *tailoredProposal // nil in too many dimensions
	guide       *guidedProposal   // if not nil, it makes the jumps instead
	jump        *MH
	quality     fitQuality
	jumps       int     // in each step
	localChance float64 // of a local move in a step

	warming  int  // the local move being warmed up
	placed   bool // the chain has been put at that move's peak
	decided  bool
	settling int

	inner                 Transition
	last, shares, scratch []float64
}

// homeMove is the local move around the peak that the chain starts from.
func (k *autoKernel) homeMove() localMove { return k.locals[len(k.locals)-1] }

func (k *autoKernel) Step(rng *rand.Rand, s *State, t *Transition) error {
	if k.jumps == 0 {
		return k.homeMove().Step(rng, s, t)
	}
	repeatMH(rng, k.jump, k.jumps, s, t)
	if k.localChance == 0 || rng.Float64() >= k.localChance {
		return nil
	}
	local := &k.inner
	*local = Transition{}
	err := k.moveLocally(rng, s, local)
	s.Stale = true // for the proposal
	t.absorb(local)
	if k.localChance == 1 {
		t.Acceptance, t.Candidate = local.Acceptance, nil
	}
	return err
}

// moveLocally takes the local move of a mode chosen by its share of the density at
// the chain's place. That choice is part of the proposal, so the ratio of the mode's
// shares after and before is a Hastings ratio.
func (k *autoKernel) moveLocally(rng *rand.Rand, s *State, t *Transition) error {
	if s.Stale = true; len(k.locals) == 1 {
		return k.locals[0].Step(rng, s, t)
	}
	logDensity := s.LogDensity
	copy(k.last, s.X)
	i := max(dist.RandIndex(rng, k.modeShares(s.X)), 0) // the shares are NaN if a distance overflows
	before := k.shares[i]
	err := k.locals[i].Step(rng, s, t)
	if !(rng.Float64()*before < k.modeShares(s.X)[i]) {
		copy(s.X, k.last)
		s.LogDensity, t.Accepted = logDensity, false
	}
	return err
}

func (k *autoKernel) modeShares(x []float64) []float64 {
	for i := range k.modes {
		k.modes[i].logDensities(k.shares[i:i+1], x, k.scratch)
	}
	vec.Affine(k.shares, k.shares, 1, -logMeanExp(k.shares))
	vec.Exp(k.shares, k.shares)
	return k.shares
}

func (k *autoKernel) Warm(rng *rand.Rand, s *State, t *Transition) (bool, error) {
	if !k.placed && len(k.peaks) > 0 {
		copy(s.X, k.peaks[min(k.warming, len(k.peaks)-1)].origin(rng, k.target))
		s.Stale = true
	}
	k.placed = true
	if k.warming == len(k.locals) {
		if k.jumps == 0 && k.decided { // another block is still warming up
			return k.homeMove().Warm(rng, s, t)
		}
		k.decide()
		k.settling = min(k.settling+1, settlingSteps)
		return k.settling == settlingSteps, k.Step(rng, s, t)
	}
	settled, err := k.locals[k.warming].Warm(rng, s, t)
	if !settled {
		return false, err
	}
	if k.warming++; k.warming < len(k.locals) {
		k.placed = false
		return false, err
	}
	k.decide()
	s.Stale = true
	return k.jumps == 0, err
}

func (k *autoKernel) Freeze() {
	k.decide()
	for _, local := range k.locals {
		local.Freeze()
	}
}

// tailor fits the proposal, starting from one part for each mode.
func (k *autoKernel) tailor(anchors tMixture) {
	t := tailor{
		env: k.env, rng: rand.New(k.env.Stream("tailoring")), target: k.target, proposal: k.proposal, dim: k.space.Dim(),
		tailDF: defensiveDF, close: k.modes != nil && !slices.ContainsFunc(k.peaks, func(p *peak) bool { return !p.close }),
	}
	if k.space.Conditional { // the target changes, so importance weights mean nothing
		k.proposal.mixture = t.defended(anchors, anchors, defensiveShare)
		return
	}
	if k.proposal.mixture, k.quality = t.fit(anchors); k.method == Independence {
		k.quality = t.try(k.proposal.mixture, 4000) // enough to base a warning on
	}
}

func (k *autoKernel) fitGuide(target Smooth) {
	if guide, acceptance := fitGuide(k.env, target, k.peaks[0].normal); guide != nil {
		k.guide, k.jump, k.quality = guide, NewMH(target, guide, k.space.Dim()), fitQuality{price: 1, acceptance: acceptance}
	}
}

// decide shares out the work between jumps and local moves.
func (k *autoKernel) decide() {
	if k.decided {
		return
	}
	if k.decided = true; k.proposal == nil {
		return
	}
	if k.modes == nil {
		if walk, ok := k.homeMove().(*tunedWalk); ok {
			k.tailor(tMixture{newTPart(walk.ellipsoid(), bodyDF(k.space.Dim()), 1)})
		}
	}
	if k.guide == nil && len(k.proposal.mixture) == 0 {
		return
	}
	if k.method == Independence {
		k.jumps = 1
		return
	}
	rival, localCost := k.homeMove().price()
	switch {
	case k.quality.excellent() || k.quality.paretoK <= highParetoK && k.quality.price*winningMargin < rival:
		// Several candidates a draw spare the cost of recording and judging repeated points.
		k.jumps = min(max(int(math.Round(k.quality.price*0.7)), 1), maxJumps)
		k.localChance = min(localBudget*float64(k.jumps)/localCost, 0.5)
	case len(k.modes) > 1 && k.quality.price > hopelessPrice:
		k.jumps, k.localChance = 1, 1
	case len(k.modes) > 1:
		k.jumps, k.localChance = min(max(int(localCost/2), 1), maxJumps), 1
	default:
		return
	}
	for _, local := range k.locals {
		local.Freeze()
	}
}

func (k *autoKernel) Persist(a *Archive) {
	for _, local := range k.locals {
		local.Persist(a)
	}
	a.Count(&k.warming, len(k.locals))
	a.Count(&k.settling, settlingSteps)
	a.Bool(&k.placed)
	a.Bool(&k.decided)
	if k.proposal == nil {
		return
	}
	k.proposal.persist(a)
	a.Count(&k.jumps, maxJumps)
	persistFloats(a, &k.localChance, &k.quality.price, &k.quality.acceptance, &k.quality.paretoK)
	jumpless := k.jumps == 0 && k.decided && k.method == Independence
	if jumpless || k.jumps > 0 && k.guide == nil && len(k.proposal.mixture) == 0 || k.localChance != 0 && len(k.locals) == 0 {
		a.damaged = true
	}
}
