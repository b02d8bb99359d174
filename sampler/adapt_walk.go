package sampler

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/special"
	"github.com/hastings/hastings/internal/vec"
)

const (
	// maxDenseWalk is the most coordinates for which a random walk learns correlations.
	maxDenseWalk = 100
	// A round of sweeps is judged as a whole.
	sweepsPerRound = 20
	maxSweeps      = 1000
	maxWalkWindows = 9
	// A warm-up of fixed length may have more.
	maxFixedWindows = 32
	maxWalkWindow   = 100_000
)

// The stages of a random walk's warm-up.
const (
	findingScales = iota
	findingShape
	findingSize
)

// tunedWalk is random-walk Metropolis with normal increments, which are rounded in
// integer coordinates. Warm-up first moves one coordinate at a time, which finds
// scales however unlike they are and brings the chain in. It then estimates the
// covariance in windows of doubling length, and last tunes the size of the steps.
type tunedWalk struct {
	*MH
	env      *Env
	space    Space
	integers []int
	length   int // of warm-up
	repeats  int // steps for each draw

	metric *metric
	size   float64
	z      []float64
	only   int // the one coordinate to move, or -1 for all

	tuner            stepTuner
	stage, iteration int
	elapsed, windows int // steps of this round or window, and windows so far
	accepted, seen   int
	level            float64   // the log density when the round or window began
	before           []float64 // the scales then
	mean, squares    []float64 // of the window; squares is a matrix or its diagonal
}

func newTunedWalk(env *Env, target Density, space Space, targetAcceptance float64, length int) *tunedWalk {
	dim := space.Dim()
	k := &tunedWalk{env: env, space: space, integers: integerCoordinates(space), length: length, repeats: 1, metric: newMetric(dim), only: -1}
	k.MH, k.size = NewMH(target, k, dim), 2.38/math.Sqrt(float64(dim))
	k.tuner = newStepTuner(cmp.Or(targetAcceptance, bestWalkAcceptance(dim)), 1e-30, 1e30)
	k.tuner.restart(k.size)
	carve(dim, &k.z, &k.before, &k.mean, &k.squares)
	if dim <= maxDenseWalk {
		k.squares = make([]float64, dim*dim)
	}
	return k
}

// startFrom takes its first shape from a peak that the chain will start near.
func (k *tunedWalk) startFrom(p *peak) {
	if copy(k.metric.scale, p.footing().scale); p.regular && len(p.x) > 1 {
		copy(k.metric.scale, p.scale)
		k.metric.full, k.stage, k.level = slices.Clone(p.normal.root), findingShape, p.height
	}
}

// Propose adds a symmetric increment.
func (k *tunedWalk) Propose(rng *rand.Rand, x, y []float64) float64 {
	copy(y, x)
	if k.only >= 0 {
		y[k.only] += 2.38 * k.metric.scale[k.only] * rng.NormFloat64()
	} else {
		fillNormal(rng, k.z)
		k.metric.addColoured(y, k.size, k.z)
	}
	for _, i := range k.integers {
		y[i] = x[i] + math.Round(y[i]-x[i])
		// An integer that stayed put in warm-up must still be able to move.
		if k.only < 0 && y[i] == x[i] && rng.IntN(2*len(k.integers)) == 0 {
			y[i] += float64(2*rng.IntN(2) - 1)
		}
	}
	return 0
}

func (k *tunedWalk) Step(rng *rand.Rand, s *State, t *Transition) error {
	if k.repeats == 1 {
		return k.MH.Step(rng, s, t)
	}
	repeatMH(rng, k.MH, k.repeats, s, t)
	return nil
}

// repeatMH takes n steps, and records them as one.
func repeatMH(rng *rand.Rand, k *MH, n int, s *State, t *Transition) {
	acceptance, moved := 0.0, false
	for range n {
		_ = k.Step(rng, s, t) // it cannot fail
		acceptance, moved = acceptance+t.Acceptance, moved || t.Accepted
	}
	t.Acceptance, t.Accepted = acceptance/float64(n), moved
}

func (k *tunedWalk) Warm(rng *rand.Rand, s *State, t *Transition) (bool, error) {
	k.iteration++
	if k.stage == findingScales {
		k.sweep(rng, s, t)
	} else {
		for range k.repeats {
			k.learn(rng, s, t)
		}
	}
	if k.length != openEnded {
		return k.iteration >= k.length, nil
	}
	return k.stage == findingSize && k.elapsed >= 300, nil
}

// past reports whether a share of a warm-up of fixed length has gone.
func (k *tunedWalk) past(share float64) bool {
	return k.length != openEnded && float64(k.iteration) >= share*float64(k.length)
}

// sweep moves each coordinate in turn, and corrects its scale.
func (k *tunedWalk) sweep(rng *rand.Rand, s *State, t *Transition) {
	scale := k.metric.scale
	for k.only = range scale {
		_ = k.MH.Step(rng, s, t)
		// Far out, half of all small steps are accepted, so a sure move counts for more.
		change := t.Acceptance - 0.44
		if t.Acceptance > 0.99 {
			change = 0.9
		}
		scale[k.only] = min(max(scale[k.only]*math.Exp(change), 1e-100), 1e100)
	}
	k.only = -1
	if k.elapsed++; k.elapsed < sweepsPerRound && !k.past(0.5) {
		return
	}
	steady := k.iteration > sweepsPerRound && k.compare(scale, 20) && k.stoppedClimbing(s)
	copy(k.before, scale)
	k.elapsed, k.level = 0, s.LogDensity
	if steady || k.iteration >= maxSweeps || k.past(0.5) {
		k.stage = findingShape
	}
}

// compare reports whether each scale is within a factor of what it was before.
func (k *tunedWalk) compare(scale []float64, factor float64) bool {
	vec.Div(k.z, scale, k.before)
	return slices.Max(k.z) < factor && slices.Min(k.z) > 1/factor
}

func (k *tunedWalk) stoppedClimbing(s *State) bool {
	return s.LogDensity-k.level < 5+3*math.Sqrt(float64(len(s.X)))
}

// learn takes one step of the walk, and tunes its size and shape.
func (k *tunedWalk) learn(rng *rand.Rand, s *State, t *Transition) {
	_ = k.MH.Step(rng, s, t)
	k.env.Spend(k.metric.work())
	k.size = k.tuner.update(t.Acceptance)
	if k.elapsed++; k.stage == findingSize {
		return
	}
	dim := len(s.X)
	if t.Accepted {
		k.accepted++
	}
	if k.elapsed%(1+dim/4) == 0 { // neighbouring points add little
		k.observe(s.X)
	}
	if k.elapsed < min((100+20*dim)<<k.windows, maxWalkWindow) && !k.past(0.85) {
		return
	}
	// Each effective draw takes about as many accepted moves as there are coordinates.
	effective := float64(k.accepted) / float64(dim)
	steady := k.reshape(effective) && k.stoppedClimbing(s) && effective >= float64(40+4*min(dim, maxDenseWalk))
	k.windows++
	k.elapsed, k.accepted, k.seen, k.level = 0, 0, 0, s.LogDensity
	if k.past(0.85) || k.length == openEnded && (steady || k.windows >= maxWalkWindows) || k.windows >= maxFixedWindows {
		k.stage = findingSize
	}
}

// observe adds a point to the window's moments, by Welford's method.
func (k *tunedWalk) observe(x []float64) {
	if k.seen++; k.seen == 1 {
		copy(k.mean, x)
		clear(k.squares)
	}
	n := float64(k.seen)
	vec.Sub(k.z, x, k.mean)
	vec.AddScaled(k.mean, 1/n, k.z)
	vec.Affine(k.z, k.z, math.Sqrt(1-1/n), 0)
	if len(k.squares) == len(x) {
		vec.AddProduct(k.squares, k.z, k.z)
		return
	}
	for i, v := range k.z {
		vec.AddScaled(rowOf(k.squares, i, len(x)), v, k.z)
	}
}

// reshape blends the window's covariance with the one that the walk's steps
// imply, which stands in for directions that a short window has not explored. It
// reports whether the scales changed little.
func (k *tunedWalk) reshape(effective float64) (steady bool) {
	if k.seen < 2 {
		return false
	}
	dim := len(k.mean)
	implied := k.tuner.best() * math.Sqrt(float64(dim)) / 2.38
	share := effective / (effective + float64(min(dim, maxDenseWalk)))
	fresh, kept := share/float64(k.seen), (1-share)*min(implied*implied, 1)
	next := newMetric(dim)
	if len(k.squares) == dim {
		for i, old := range k.metric.scale {
			next.scale[i] = math.Sqrt(fresh*k.squares[i] + kept*old*old)
		}
	} else {
		k.env.Spend(dim * dim * dim)
		next.full = k.metric.covariance()
		vec.Affine(next.full, next.full, kept, 0)
		vec.AddScaled(next.full, fresh, k.squares)
		for i := range dim {
			next.scale[i] = math.Sqrt(next.full[i*dim+i])
		}
		if !lowerRoot(next.full, dim) {
			return false
		}
	}
	copy(k.before, k.metric.scale)
	k.metric, k.size = next, 2.38/math.Sqrt(float64(dim))
	k.tuner.restart(k.size)
	return k.compare(next.scale, 1.5)
}

// ellipsoid is the target's location and shape, as far as the walk has learnt them.
func (k *tunedWalk) ellipsoid() *ellipsoid {
	if e := newEllipsoid(slices.Clone(k.mean), k.metric.covariance()); e != nil {
		return e
	}
	return &ellipsoid{centre: slices.Clone(k.mean), root: identityMatrix(len(k.mean))}
}

// lowerRoot overwrites a covariance with its Cholesky factor, and reports whether that is finite.
func lowerRoot(covariance []float64, dim int) bool {
	return dist.Cholesky(covariance, dim) && special.IsFinite(vec.Sum(covariance))
}

// price estimates the cost of an effective draw, and of one step, in evaluations.
func (k *tunedWalk) price() (effective, step float64) {
	return 4 * float64(len(k.mean)), float64(k.repeats)
}

func (k *tunedWalk) Freeze() { k.stage, k.size = findingSize, k.tuner.best() }

func (k *tunedWalk) Persist(a *Archive) {
	k.metric.persist(a)
	k.tuner.persist(a)
	persistFloats(a, &k.size, &k.level)
	persistCounts(a, &k.iteration, &k.elapsed, &k.accepted, &k.seen)
	a.Count(&k.stage, findingSize)
	a.Count(&k.windows, maxFixedWindows)
	a.Floats(k.before)
	a.Floats(k.mean)
	a.Floats(k.squares)
}

func (k *tunedWalk) String() string {
	shape := "scales"
	if len(k.metric.full) > 0 {
		shape = "covariance"
	}
	text := fmt.Sprintf("a random walk with the target's %s, sized for an acceptance rate of %.2g", shape, k.tuner.target)
	if k.repeats > 1 {
		text += fmt.Sprintf(", %d steps a draw", k.repeats)
	}
	return text
}

func (k *tunedWalk) Report(r *Report) {
	r.Notes = append(r.Notes, choiceNote(k.env, k.space, k.String()))
}
