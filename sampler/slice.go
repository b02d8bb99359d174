package sampler

import (
	"math"
	"math/rand/v2"
)

// Slice sampling (Neal, 2003) draws a level under the density at the current
// point, places an interval around that point at random, and shrinks the interval
// until a uniform draw from it lies above the level.
//
// The interval is not stepped out, which would cost at least two evaluations an
// update. Its width is tuned instead, and now and then stretched by a random
// factor that has no upper limit, which reaches into heavy tails and across to
// other modes at a cost in proportion to the factor's log. The width never depends
// on the current point, so the update is reversible. It stays so if shrinking is
// given up after a set count, since the way back has the same rejected points.
const (
	stretchChance  = 0.1
	meanLogStretch = 3
	maxShrinks     = 200
	maxLogWidth    = 300

	// Tuning aims at this many rejected points an update. It first aims at more, as
	// a width that follows the chain into a narrow corner would trap it there.
	idealShrinks  = 2
	searchShrinks = 4
	// The width moves freely for the first of these counts, and has settled by the second.
	sliceSearchSteps = 80
	sliceWarmSteps   = 150
)

// sliceLane is the slice sampler for one scalar. An integer k is treated as a real
// that is uniform on [k, k+1).
type sliceLane struct {
	lower, upper float64
	integer      bool
	width        float64
	streak       int // warm-up updates in a row that rejected nothing

	origin, level, left, right, point float64
	shrinks                           int
}

// open begins an update from x.
func (l *sliceLane) open(rng *rand.Rand, x, logDensity, stretch float64) {
	l.origin, l.level, l.shrinks = x, logDensity-rng.ExpFloat64(), 0
	if l.integer {
		l.origin += rng.Float64()
	}
	width, u := l.width*stretch, rng.Float64()
	l.left, l.right = max(l.origin-u*width, l.lower), min(l.origin+(1-u)*width, l.upper)
}

// propose draws the next point to try.
func (l *sliceLane) propose(rng *rand.Rand) float64 {
	l.point = l.left + rng.Float64()*(l.right-l.left)
	if l.integer {
		return math.Floor(l.point)
	}
	return l.point
}

// accepts reports whether that point is in the slice, and if not shrinks the interval to it.
func (l *sliceLane) accepts(logDensity float64) bool {
	if logDensity >= l.level && !math.IsInf(logDensity, 0) {
		return true
	}
	if l.point < l.origin {
		l.left = l.point
	} else {
		l.right = l.point
	}
	l.shrinks++
	return false
}

// tune corrects the width. Each shrink takes about a half from the interval's log,
// so too great a width is put right at once. Too small a one shows only as a
// streak without shrinks, during which it grows ever faster.
func (l *sliceLane) tune(gain, aim float64) {
	l.streak++
	if l.shrinks > 0 {
		l.streak = 0
	}
	change := gain * (aim - float64(l.shrinks)) / 2 * float64(max(1, l.streak-3))
	logWidth := min(max(math.Log(l.width)+change, -maxLogWidth), maxLogWidth)
	l.width = min(math.Exp(logWidth), 100*(l.upper-l.lower))
}

// slicer is what the two slice kernels share: their lanes and the course of warm-up.
type slicer struct {
	lanes  []sliceLane
	warmed int // steps of tuning taken; sliceWarmSteps once it is over
}

// newSlicer fixes the width if one is given, and otherwise tunes it.
func newSlicer(space Space, width float64) slicer {
	s := slicer{lanes: make([]sliceLane, space.Dim()), warmed: sliceWarmSteps}
	if width == 0 {
		width, s.warmed = 4, 0
	}
	for i := range s.lanes {
		s.lanes[i] = sliceLane{lower: space.Lower[i], upper: space.Upper[i], integer: space.Integer[i], width: width}
		if space.Integer[i] {
			s.lanes[i].upper++
		}
	}
	return s
}

func drawStretch(rng *rand.Rand) float64 {
	if rng.Float64() >= stretchChance {
		return 1
	}
	return math.Exp(meanLogStretch * rng.ExpFloat64())
}

// warm takes one step by update, and tunes the widths by it if it was not stretched.
func (s *slicer) warm(rng *rand.Rand, update func(stretch float64)) (settled bool) {
	stretch := drawStretch(rng)
	update(stretch)
	if s.warmed == sliceWarmSteps {
		return true
	}
	s.warmed++
	if stretch == 1 {
		gain, aim := 1.0, float64(searchShrinks)
		if settling := s.warmed - sliceSearchSteps; settling > 0 {
			gain, aim = 1/(3+float64(settling)/2), idealShrinks
		}
		for i := range s.lanes {
			s.lanes[i].tune(gain, aim)
		}
	}
	return s.warmed == sliceWarmSteps
}

func (s *slicer) Freeze() { s.warmed = sliceWarmSteps }

func (s *slicer) Persist(a *Archive) {
	a.Count(&s.warmed, sliceWarmSteps)
	for i := range s.lanes {
		a.Count(&s.lanes[i].streak, sliceWarmSteps)
		persistScale(a, &s.lanes[i].width)
	}
}

// persistScale visits a number that must be finite and not negative.
func persistScale(a *Archive, scale *float64) {
	a.Float(scale)
	if !(*scale >= 0 && *scale <= math.MaxFloat64) {
		a.damaged = true
	}
}

// coordinateSlice slice-samples each coordinate of a density in turn.
type coordinateSlice struct {
	slicer
	target Density
}

func (k *coordinateSlice) Step(rng *rand.Rand, s *State, t *Transition) error {
	k.update(rng, s, t, drawStretch(rng))
	return nil
}

func (k *coordinateSlice) Warm(rng *rand.Rand, s *State, t *Transition) (bool, error) {
	return k.warm(rng, func(stretch float64) { k.update(rng, s, t, stretch) }), nil
}

func (k *coordinateSlice) update(rng *rand.Rand, s *State, t *Transition, stretch float64) {
	if s.Stale {
		s.LogDensity, s.Stale = k.target.LogDensity(s.X), false
	}
	for i := range k.lanes {
		lane, x := &k.lanes[i], s.X[i]
		lane.open(rng, x, s.LogDensity, stretch)
		for lane.shrinks < maxShrinks {
			s.X[i] = lane.propose(rng)
			logDensity := s.LogDensity
			if s.X[i] != x {
				logDensity = k.target.LogDensity(s.X)
			}
			if lane.accepts(logDensity) {
				x, s.LogDensity = s.X[i], logDensity
				break
			}
		}
		s.X[i] = x
	}
	t.Acceptance, t.Accepted = 1, true
}

// plateSlice slice-samples all the elements of a plate in lockstep.
type plateSlice struct {
	slicer
	plate        Plate
	points, logs []float64
	active       []int
}

// NewPlateSlice returns a kernel that slice-samples every element of a plate at
// once, so that each round of the search costs one evaluation for them all. The
// elements may be real or integer, and each has its own width, tuned in warm-up.
// One whose density has a pole mixes slowly unless it is put on a log or logit scale.
// The state is left stale, with a LogDensity of NaN.
func NewPlateSlice(plate Plate, space Space) Adaptive {
	n := space.Dim()
	return &plateSlice{
		slicer: newSlicer(space, 0), plate: plate,
		points: make([]float64, n), logs: make([]float64, n), active: make([]int, n),
	}
}

// Step does not wait for the slowest fifth of the elements, which stay where they
// are. That is exact: the reverse move has the same rejected points in every lane,
// and so stops at the same round. A stretched step waits for all, so none is starved.
func (k *plateSlice) Step(rng *rand.Rand, s *State, t *Transition) error {
	stretch, stragglers := drawStretch(rng), 0
	if stretch == 1 {
		stragglers = len(k.lanes) / 5
	}
	k.update(rng, s, t, stretch, stragglers)
	return nil
}

func (k *plateSlice) Warm(rng *rand.Rand, s *State, t *Transition) (bool, error) {
	if k.warmed == sliceWarmSteps {
		return true, k.Step(rng, s, t)
	}
	return k.warm(rng, func(stretch float64) { k.update(rng, s, t, stretch, 0) }), nil
}

func (k *plateSlice) update(rng *rand.Rand, s *State, t *Transition, stretch float64, stragglers int) {
	k.plate.LogDensities(s.X, k.logs)
	active := k.active
	for i := range k.lanes {
		k.lanes[i].open(rng, s.X[i], k.logs[i], stretch)
		active[i] = i
	}
	for round := 0; round < maxShrinks && len(active) > stragglers; round++ {
		for _, i := range active {
			k.points[i] = k.lanes[i].propose(rng)
		}
		k.plate.LogDensities(k.points, k.logs)
		waiting := active[:0]
		for _, i := range active {
			if k.lanes[i].accepts(k.logs[i]) {
				s.X[i] = k.points[i]
			} else {
				waiting = append(waiting, i)
			}
		}
		active = waiting
	}
	t.Acceptance, t.Accepted = 1, true
	s.forgetDensity()
}
