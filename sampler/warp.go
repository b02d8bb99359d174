package sampler

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/internal/vec"
)

// warp writes one coordinate as x = centre + scale·bent(v), so that v is less skewed.
// The log of a scale that may be near 0, and the logit of a probability that may be
// near 1, have one long tail, which a chain is slow to cross, and one steep one.
type warp struct {
	coordinate    int
	centre, scale float64
	bends         [2]float64 // below the centre, and above
}

// bent grows as v² on a side whose bend is positive, and as √v on one whose bend is
// negative. The opposite bends undo it. The rate is the derivative of the log of the slope.
func bent(v float64, bends [2]float64) (x, slope, rate float64) {
	bend := bends[0]
	if v > 0 {
		bend = bends[1]
	}
	if bend >= 0 {
		slope = 1 + bend*math.Abs(v)
		return v * (1 + slope) / 2, slope, math.Copysign(bend, v) / slope
	}
	slope = 1 / math.Sqrt(1-2*bend*math.Abs(v))
	return 2 * v * slope / (1 + slope), slope, -math.Copysign(bend, v) * slope * slope
}

// warpedDensity is a target in warped coordinates.
type warpedDensity struct {
	target Smooth
	warps  []warp
	// x is scratch. The rest is what bent gave for each warp in the last call of place.
	x, slopes, rates []float64
}

// place takes v to the target's own coordinates.
func (d *warpedDensity) place(x, v []float64) {
	copy(x, v)
	for i, w := range d.warps {
		var standard float64
		standard, d.slopes[i], d.rates[i] = bent(v[w.coordinate], w.bends)
		x[w.coordinate] = w.centre + w.scale*standard
	}
}

// locate undoes place.
func (d *warpedDensity) locate(v, x []float64) {
	copy(v, x)
	for _, w := range d.warps {
		v[w.coordinate], _, _ = bent((x[w.coordinate]-w.centre)/w.scale, [2]float64{-w.bends[0], -w.bends[1]})
	}
}

func (d *warpedDensity) LogDensity(v []float64) float64 {
	d.place(d.x, v)
	return d.withJacobian(d.target.LogDensity(d.x))
}

func (d *warpedDensity) Gradient(v, gradient []float64) float64 {
	d.place(d.x, v)
	logDensity := d.target.Gradient(d.x, gradient)
	for i, w := range d.warps {
		gradient[w.coordinate] = gradient[w.coordinate]*w.scale*d.slopes[i] + d.rates[i]
	}
	return d.withJacobian(logDensity)
}

func (d *warpedDensity) withJacobian(logDensity float64) float64 {
	return orNoMass(logDensity + vec.SumLog(d.slopes))
}

// warpedKernel moves a chain by a kernel that works in warped coordinates.
type warpedKernel struct {
	*autoKernel
	density   *warpedDensity
	warped    State
	candidate []float64
}

func (k *warpedKernel) Step(rng *rand.Rand, s *State, t *Transition) error {
	k.enter(s)
	defer k.leave(s, t)
	return k.autoKernel.Step(rng, &k.warped, t)
}

func (k *warpedKernel) Warm(rng *rand.Rand, s *State, t *Transition) (bool, error) {
	k.enter(s)
	defer k.leave(s, t)
	return k.autoKernel.Warm(rng, &k.warped, t)
}

func (k *warpedKernel) enter(s *State) {
	if !s.Stale {
		return
	}
	// A restored place is kept if it still holds, as finding it again would change its last digits.
	if k.density.place(k.candidate, k.warped.X); !slices.Equal(k.candidate, s.X) {
		k.density.locate(k.warped.X, s.X)
	}
	k.warped.Stale = true
}

func (k *warpedKernel) leave(s *State, t *Transition) {
	k.density.place(s.X, k.warped.X)
	s.LogDensity, s.Stale = math.NaN(), false
	if t.Candidate != nil {
		k.density.place(k.candidate, t.Candidate)
		t.Candidate = k.candidate
	}
}

func (k *warpedKernel) Persist(a *Archive) {
	a.Floats(k.warped.X)
	k.autoKernel.Persist(a)
}
