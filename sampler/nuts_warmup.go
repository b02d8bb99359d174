package sampler

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/internal/vec"
)

const (
	// longTrajectory is the number of steps from which a costlier metric pays.
	longTrajectory = 24
	// alwaysDenseDim is the most coordinates for which a dense metric is always tried.
	alwaysDenseDim = 64

	// leastEffective is the effective draws of each coordinate on which a metric must rest.
	leastEffective = 20

	maxLearning = 2000 // iterations spent on the metric
	tuningSteps = 30   // iterations that fix the step size
	trialSteps  = 120  // iterations watched for divergences
	glanceSteps = 16   // iterations that confirm a target to be nearly normal
)

// raisedTargets are the acceptance rates that are tried in turn while divergences persist.
var raisedTargets = []float64{0.93, 0.97, 0.99}

// The stages of a Hamiltonian warm-up. A failed trial leads back to tuning.
const (
	learningMetric = iota
	tuningStep
	onTrial
)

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
	if k.nearNormal && k.iteration == glanceSteps && k.tuner.best() > 0.9*longestStep && k.divergences+k.walls == 0 {
		k.stage, k.trusted, k.stageEnd = tuningStep, true, k.iteration
	}
	if k.iteration >= k.stageEnd || k.stage == learningMetric && k.iteration == k.learningEnd() {
		k.endStage(rng)
	}
	if k.length != openEnded {
		return k.iteration >= k.length, nil
	}
	return k.stage == onTrial && k.trusted, nil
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
	next, duration := onTrial, min(max(k.iteration/2, trialSteps), 5*trialSteps)
	switch k.stage {
	case learningMetric:
		next, duration = learningMetric, max(3, k.iteration/2)
		if learnt := k.refit(rng, lastCost); learnt && k.length == openEnded || k.iteration >= k.learningEnd() {
			next, duration = tuningStep, min(max(k.iteration/4, tuningSteps), 5*tuningSteps)
			k.trusted = k.divergences == 0
		}
	case tuningStep:
		k.step = k.tuner.best()
		k.trusted = k.trusted && k.divergences == 0
		k.chooseTrajectories(iterations)
	case onTrial:
		higher := slices.IndexFunc(raisedTargets, func(target float64) bool { return target > k.tuner.target })
		if k.trusted = k.divergences < max(2, iterations/200) || higher < 0 || k.move.TargetAcceptance != 0; !k.trusted {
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
	dim := len(k.sum)
	n, arrived := k.window()
	sample := fisherSample{dim: dim, draws: k.draws.centred(n), gradients: k.gradients.centred(n), env: k.env}
	if n = sample.size(); n < 3 || k.iteration < k.stageEnd && k.stageStart == 0 {
		return false
	}
	k.correlation = max(greatestCorrelation(sample.draws, dim), greatestCorrelation(k.logDensities.centred(n), 1))
	rank, richest := k.rank(n)

	old := k.metric
	// Far from the target, plain steps lose energy and so speed the descent.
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
	mixing := float64(n) >= leastEffective*k.autocorrelationTime()
	cheapest := k.cost < longTrajectory/2 || richest && k.cost > 0.75*lastCost && k.iteration >= 2*k.leastLength
	return k.iteration >= k.leastLength && arrived && steady && mixing && cheapest
}

// window is how many of the latest draws to learn from. It leaves out those made on
// the way in, and reports whether it could.
func (k *tunedNUTS) window() (n int, arrived bool) {
	n = max(3, k.iteration*2/3)
	if k.stageStart == 0 && k.harmonic { // the chain began at a mode
		n = k.iteration
	}
	for ; ; n = n * 3 / 4 {
		heights := k.logDensities.centred(n)
		arrived = len(heights) > 0 && slices.Max(heights)-slices.Min(heights) < 12+6*math.Sqrt(float64(len(k.sum)))
		if arrived || n < max(8, k.iteration/4) {
			return n, arrived
		}
	}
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
