package sampler

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	defaultTreeDepth, deepestTree = 10, 20
	// longestStep is about a sixth of a turn. Two such steps carry a normal target
	// past independence, and three make a U-turn.
	longestStep           = 1.1
	defaultNUTSAcceptance = 0.85
	// nutsShare of the moves stay NUTS ones, to get out of places where a set length is wrong.
	nutsShare  = 0.05
	maxRepeats = 4
	// A trajectory of set length goes this share of the way to a U-turn. Further would estimate means better but variances worse.
	turnShare = 0.68
)

// tunedNUTS is Hamiltonian Monte Carlo with its warm-up.
type tunedNUTS struct {
	*hamiltonian
	move        Move
	length      int // of warm-up
	leastLength int
	conditional bool
	nearNormal  bool // if the first steps bear that out, there is nothing to learn

	step float64
	// reach is the mean number of steps in a trajectory of set length, or 0 if all are NUTS.
	reach   float64
	repeats int // trajectories for each draw

	tuner                          stepTuner
	draws, gradients, logDensities recentRows
	stage, iteration               int
	stageStart, stageEnd           int     // in learningMetric, of the present window
	leapfrogs, divergences, walls  int     // tallies for the stage
	turns                          float64 // the sum of the scouts' times to turn
	cost                           float64 // leapfrog steps an iteration, in the last stage
	correlation                    float64 // the greatest at lag 1, in the last window
	trusted                        bool    // no sign of persistent divergences
}

func newTunedNUTS(env *Env, target Smooth, space Space, move Move, length int) *tunedNUTS {
	dim := space.Dim()
	move.MaxTreeDepth = cmp.Or(move.MaxTreeDepth, defaultTreeDepth)
	window := min(max(1<<21/dim, 24), 256+min(dim, maxDenseDim))
	k := &tunedNUTS{
		hamiltonian: newHamiltonian(env, target, dim, move.MaxTreeDepth),
		move:        move, length: length, conditional: space.Conditional, leastLength: 70, step: 0.25, repeats: 1, stageEnd: 3,
		tuner: newStepTuner(cmp.Or(move.TargetAcceptance, defaultNUTSAcceptance), 1e-100, longestStep),
		draws: newRecentRows(dim, window), gradients: newRecentRows(dim, window), logDensities: newRecentRows(1, window),
	}
	if space.Conditional {
		k.leastLength = 250 // the other blocks may be slower to arrive
	}
	k.tuner.restart(k.step)
	return k
}

// startFrom takes its first metric from a peak that the chain will start near.
func (k *tunedNUTS) startFrom(p *peak) {
	copy(k.metric.scale, p.footing().scale)
	if dim := len(p.scale); p.regular && (k.move.Metric == MetricBySize || k.move.Metric == DenseMetric) {
		copy(k.metric.scale, p.scale)
		k.metric.full, k.harmonic = slices.Clone(p.normal.root), true
		k.stageEnd = 30 + 2*dim
		k.leastLength = min(k.leastLength, k.stageEnd)
		k.nearNormal = p.close && k.length == openEnded
	}
}

func (k *tunedNUTS) Step(rng *rand.Rand, s *State, t *Transition) error {
	k.enter(s)
	acceptance := 0.0
	for range k.repeats {
		var one Transition
		if k.reach == 0 || rng.Float64() < nutsShare {
			k.setStep(k.step)
			k.noUTurn(rng, k.move.MaxTreeDepth, &one)
		} else {
			steps := k.reach * jitter(rng)
			whole := max(math.Ceil(steps-0.2), 1)
			k.travel(rng, k.step*steps/whole, int(whole), &one)
		}
		t.absorb(&one)
		acceptance += one.Acceptance
	}
	t.Acceptance = acceptance / float64(k.repeats)
	k.leave(s, t)
	return nil
}

// chooseTrajectories lets auto replace most NUTS trajectories, half of whose steps
// only serve to find the turn, by ones that stop somewhat short of its usual time.
func (k *tunedNUTS) chooseTrajectories(iterations int) {
	if k.move.Method != Auto {
		return
	}
	if k.walls == 0 {
		turn := max(k.turns/float64(max(iterations/2, 1)), math.Pi)
		k.reach = min(turnShare*turn/k.step, k.longestReach())
	}
	if k.cost < longTrajectory && !k.conditional {
		k.repeats = min(max(int(k.autocorrelationTime()/4), 1), maxRepeats)
	}
}

func (k *tunedNUTS) longestReach() float64 { return math.Ldexp(0.75, k.move.MaxTreeDepth) }

func (k *tunedNUTS) autocorrelationTime() float64 { return (1 + k.correlation) / (1 - k.correlation) }

// price estimates the cost of an effective draw, and of one step, in evaluations of
// the density. A gradient counts as two.
func (k *tunedNUTS) price() (effective, step float64) {
	each := 2 * cmp.Or(k.reach, k.cost)
	if effective = each * k.autocorrelationTime(); k.reach > 0 {
		effective *= 0.6 // the time was measured on NUTS, which moves less far
	}
	return effective, (each + 2) * float64(k.repeats)
}

func (k *tunedNUTS) Freeze() {
	if k.stage != onTrial {
		k.stage, k.step = onTrial, k.tuner.best()
	}
}

func (k *tunedNUTS) Persist(a *Archive) {
	k.metric.persist(a)
	k.tuner.persist(a)
	persistFloats(a, &k.step, &k.reach, &k.turns, &k.cost, &k.correlation)
	persistCounts(a, &k.iteration, &k.stageStart, &k.stageEnd, &k.leapfrogs, &k.divergences, &k.walls)
	a.Count(&k.stage, onTrial)
	a.Count(&k.repeats, maxRepeats)
	a.Bool(&k.harmonic)
	a.Bool(&k.trusted)
	if k.stage == learningMetric {
		k.draws.persist(a)
		k.gradients.persist(a)
		k.logDensities.persist(a)
	}
	aligned := k.draws.added == k.gradients.added && k.gradients.added == k.logDensities.added
	if !(k.reach >= 0 && k.reach <= k.longestReach() && k.step > 0 && k.repeats > 0 && aligned) {
		a.damaged = true
	}
}

func (k *tunedNUTS) String() string {
	text := "NUTS"
	if k.reach > 0 {
		text = fmt.Sprintf("Hamiltonian trajectories of about %.0f steps (now and then a NUTS one)", max(k.reach, 1))
	}
	text += fmt.Sprintf(" with %v and a step size of %.2g", k.metric, k.step)
	if k.move.TargetAcceptance == 0 && k.tuner.target >= raisedTargets[0] {
		text += fmt.Sprintf(" (divergences raised the target acceptance to %g)", k.tuner.target)
	}
	if k.repeats > 1 {
		text += fmt.Sprintf(", %d times a draw", k.repeats)
	}
	return text
}
