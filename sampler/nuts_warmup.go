package sampler

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/internal/vec"
)

const (
	defaultTreeDepth = 10
	// longestStep is about a sixth of a turn. Two such steps carry a normal target
	// past independence, and three make a U-turn.
	longestStep = 1.1
	// longTrajectory is the number of steps from which a costlier metric pays.
	longTrajectory = 24
	// alwaysDenseDim is the most coordinates for which a dense metric is always tried.
	alwaysDenseDim = 64

	maxLearning = 2000 // iterations spent on the metric
	tuningSteps = 30   // iterations that fix the step size
	trialSteps  = 120  // iterations watched for divergences
	maxRepeats  = 4
)

// raisedTargets are the acceptance rates that are tried in turn while divergences persist.
var raisedTargets = []float64{0.9, 0.95, 0.99}

// The stages of a Hamiltonian warm-up. A failed trial leads back to tuning.
const (
	learningMetric = iota
	tuningStep
	onTrial
)

// tunedNUTS is Hamiltonian Monte Carlo with its warm-up.
type tunedNUTS struct {
	*hamiltonian
	move        Move
	length      int // of warm-up
	leastLength int

	step float64
	// reach is the mean number of steps in a trajectory of set length, or 0 if all are NUTS.
	reach   float64
	repeats int // trajectories for each draw

	tuner                          stepTuner
	draws, gradients, logDensities recentRows
	stage, iteration               int
	stageStart, stageEnd           int // in learningMetric, of the present window
	leapfrogs, divergences, walls  int // tallies for the stage
	turns                          float64
	cost                           float64 // leapfrog steps an iteration, in the last stage
	correlation                    float64 // the greatest at lag 1, in the last window
	smooth                         bool    // no sign of persistent divergences
}

func newTunedNUTS(env *Env, target Smooth, space Space, move Move, length int) *tunedNUTS {
	dim := space.Dim()
	move.MaxTreeDepth = cmp.Or(move.MaxTreeDepth, defaultTreeDepth)
	window := min(max(1<<21/dim, 24), 256+min(dim, maxDenseDim))
	k := &tunedNUTS{
		hamiltonian: newHamiltonian(env, target, dim, move.MaxTreeDepth),
		move:        move, length: length, leastLength: 70, step: 0.25, repeats: 1, stageEnd: 3,
		tuner: newStepTuner(cmp.Or(move.TargetAcceptance, 0.8), 1e-100, longestStep),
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
	copy(k.metric.scale, p.scale)
	if dim := len(p.scale); p.regular && (k.move.Metric == MetricBySize || k.move.Metric == DenseMetric) {
		k.metric.full, k.harmonic = slices.Clone(p.normal.root), true
		k.stageEnd = 30 + 2*dim
		k.leastLength = min(k.leastLength, k.stageEnd)
	}
}

func (k *tunedNUTS) Step(rng *rand.Rand, s *State, t *Transition) error {
	k.enter(s)
	acceptance := 0.0
	for range k.repeats {
		var one Transition
		// NUTS keeps a share of the moves, to get out of places where the set length is wrong.
		if k.reach == 0 || rng.Float64() < 0.06 {
			k.setStep(k.step)
			k.noUTurn(rng, k.move.MaxTreeDepth, &one)
		} else {
			steps := k.reach * (1 + 0.2*(2*rng.Float64()-1))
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

func (k *tunedNUTS) Warm(rng *rand.Rand, s *State, t *Transition) (bool, error) {
	if k.stage == onTrial {
		_ = k.Step(rng, s, t)
	} else {
		k.explore(rng, s, t)
	}
	k.iteration++
	k.leapfrogs += k.steps
	if t.Divergent {
		k.divergences++
	}
	if k.walled {
		k.walls++
	}
	if k.stage == tuningStep && k.move.Method == Auto && k.iteration%2 == 0 {
		k.turns += k.step * k.scout(rng, 1<<k.move.MaxTreeDepth)
	}
	if k.iteration >= k.stageEnd || k.stage == learningMetric && k.iteration == k.learningEnd() {
		k.endStage(rng)
	}
	if k.length != openEnded {
		return k.iteration >= k.length, nil
	}
	return k.stage == onTrial && k.smooth, nil
}

// explore takes a NUTS step, and learns from it.
func (k *tunedNUTS) explore(rng *rand.Rand, s *State, t *Transition) {
	k.enter(s)
	if k.iteration == 0 {
		k.guessStep(rng)
	}
	k.setStep(k.step)
	k.noUTurn(rng, min(k.move.MaxTreeDepth, k.depthWhileLearning()), t)
	k.leave(s, t)
	k.step = k.tuner.update(k.accuracy(t))
	if k.stage == learningMetric {
		k.draws.add(k.here.x...)
		k.gradients.add(k.here.gradient...)
		k.logDensities.add(k.here.logDensity)
	}
}

// depthWhileLearning keeps early trees small: gradients teach the metric even if the chain moves little.
func (k *tunedNUTS) depthWhileLearning() int {
	if k.stage != learningMetric {
		return k.move.MaxTreeDepth
	}
	return 5 + k.iteration/40
}

// accuracy is what the step size is tuned by. A shorter step would meet a wall just
// the same, so that counts only a little, and only if it came at once.
func (k *tunedNUTS) accuracy(t *Transition) float64 {
	switch {
	case !k.walled:
		return t.Acceptance
	case k.steps == 1:
		return k.tuner.target - 0.2
	}
	return k.sumAcceptance / float64(k.steps-1)
}

// guessStep restarts tuning from a step size at which one leapfrog step does well.
func (k *tunedNUTS) guessStep(rng *rand.Rand) {
	k.launch(rng, k.here)
	for k.step = longestStep; k.step > 1e-100; k.step /= 2 {
		if k.follow(k.here, k.candidate, k.step, 1, &Transition{}) < 0.3 {
			break
		}
	}
	k.tuner.restart(k.step)
}

// learningEnd is the iteration by which the metric must be final.
func (k *tunedNUTS) learningEnd() int {
	if k.length == openEnded {
		return maxLearning
	}
	return k.length * 7 / 10
}

func (k *tunedNUTS) endStage(rng *rand.Rand) {
	iterations := max(k.iteration-k.stageStart, 1)
	lastCost := k.cost
	k.cost = float64(k.leapfrogs) / float64(iterations)
	next, duration := onTrial, max(trialSteps, k.iteration/2)
	switch k.stage {
	case learningMetric:
		next, duration = learningMetric, max(3, k.iteration/2)
		if learnt := k.refit(rng, lastCost); learnt && k.length == openEnded || k.iteration >= k.learningEnd() {
			next, duration = tuningStep, max(tuningSteps, k.iteration/4)
			k.smooth = k.divergences == 0
		}
	case tuningStep:
		k.step = k.tuner.best()
		k.smooth = k.smooth && k.divergences == 0
		k.chooseTrajectories(iterations)
	case onTrial:
		higher := slices.IndexFunc(raisedTargets, func(target float64) bool { return target > k.tuner.target })
		if k.smooth = k.divergences < max(2, iterations/200) || higher < 0 || k.move.TargetAcceptance != 0; !k.smooth {
			k.tuner.target = raisedTargets[higher]
			k.tuner.restart(0.7 * k.step)
			k.step, k.reach = k.tuner.best(), 0
			next, duration = tuningStep, 2*tuningSteps
		}
	}
	k.stage, k.stageStart, k.stageEnd = next, k.iteration, k.iteration+duration
	k.leapfrogs, k.divergences, k.walls, k.turns = 0, 0, 0, 0
}

// refit fits the metric to the later draws so far. It reports whether they show a
// chain that has arrived and mixes, with a metric that has stopped improving.
func (k *tunedNUTS) refit(rng *rand.Rand, lastCost float64) (learnt bool) {
	dim, n := len(k.sum), max(3, k.iteration*2/3)
	if k.stageStart == 0 && k.harmonic {
		n = k.iteration
	}
	sample := fisherSample{dim: dim, draws: k.draws.centred(n), gradients: k.gradients.centred(n), env: k.env}
	if n = sample.size(); n < 3 || k.iteration < k.stageEnd && k.stageStart == 0 {
		return false
	}
	logDensities := k.logDensities.centred(n)
	k.correlation = max(greatestCorrelation(sample.draws, dim), greatestCorrelation(logDensities, 1))
	// Far from the target, plain steps lose energy and so speed the descent.
	arrived := slices.Max(logDensities)-slices.Min(logDensities) < 20+10*math.Sqrt(float64(dim))
	rank, richest := k.rank(n)

	old := k.metric
	k.metric, k.harmonic = sample.fit(old.scale, rank), arrived
	k.metric.pull(k.here.force, k.here.gradient)
	vec.Div(k.sum, k.metric.scale, old.scale)
	steady := slices.Max(k.sum) < 3 && slices.Min(k.sum) > 1.0/3
	if steady && arrived && k.iteration > 30 {
		k.step = k.tuner.best()
		k.tuner.restart(k.step)
	} else {
		k.guessStep(rng)
	}
	mixing := float64(n)*(1-k.correlation)/(1+k.correlation) >= 20
	cheapest := k.cost < longTrajectory/2 || richest && k.cost > 0.75*lastCost && k.iteration >= 2*k.leastLength
	return k.iteration >= k.leastLength && arrived && steady && mixing && cheapest
}

// rank is how many directions to correct from n draws, and whether more draws would allow no more.
func (k *tunedNUTS) rank(n int) (rank int, richest bool) {
	dim, long := len(k.sum), k.cost > longTrajectory
	dense := dim <= alwaysDenseDim || long && dim <= maxDenseDim
	most := maxRank / 4
	switch {
	case k.move.Metric == DiagonalMetric || dim == 1:
		return 0, true
	case k.move.Metric == DenseMetric || k.move.Metric == MetricBySize && dense:
		if 2*n >= 3*dim+10 {
			return dim, true
		}
		return min(n/4, maxRank, dim-1), false
	case long:
		most = maxRank
	}
	most = min(most, dim, k.draws.capacity()/4)
	return min(most, n/4), n/4 >= most
}

// greatestCorrelation is the greatest autocorrelation at lag 1 among centred columns.
func greatestCorrelation(rows []float64, dim int) float64 {
	greatest, squares := 0.0, laggedProducts(rows, dim, 0)
	for i, products := range laggedProducts(rows, dim, 1) {
		if products > greatest*squares[i] {
			greatest = products / squares[i]
		}
	}
	return greatest
}

// chooseTrajectories lets auto replace most NUTS trajectories, half of whose steps
// only serve to find the turn, by ones that stop at two thirds of its usual time.
func (k *tunedNUTS) chooseTrajectories(iterations int) {
	if k.move.Method != Auto {
		return
	}
	if k.walls == 0 {
		turn := max(k.turns/float64(max(iterations/2, 1)), math.Pi)
		k.reach = min(0.65*turn/k.step, k.longestReach())
	}
	if k.cost < longTrajectory {
		k.repeats = min(max(int(k.autocorrelationTime()/4), 1), maxRepeats)
	}
}

func (k *tunedNUTS) longestReach() float64 { return math.Ldexp(0.75, k.move.MaxTreeDepth) }

func (k *tunedNUTS) autocorrelationTime() float64 { return (1 + k.correlation) / (1 - k.correlation) }

// price estimates the cost of an effective draw, and of one step, in evaluations of
// the density. A gradient counts as two.
func (k *tunedNUTS) price() (effective, step float64) {
	each := 2 * cmp.Or(k.reach, k.cost)
	if k.reach > 0 {
		effective = each * k.autocorrelationTime() * 0.6
	} else {
		effective = each * k.autocorrelationTime()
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
	a.Bool(&k.smooth)
	if k.stage == learningMetric {
		k.draws.persist(a)
		k.gradients.persist(a)
		k.logDensities.persist(a)
	}
	aligned := k.draws.added == k.gradients.added && k.draws.added == k.logDensities.added
	if !(k.reach >= 0 && k.reach <= k.longestReach() && k.step > 0 && k.repeats > 0 && aligned) {
		a.damaged = true
	}
}

func (k *tunedNUTS) String() string {
	text := "NUTS"
	if k.reach > 0 {
		text = fmt.Sprintf("Hamiltonian trajectories of about %.0f steps, with now and then a NUTS one,", max(k.reach, 1))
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
