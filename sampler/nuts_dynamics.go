package sampler

import (
	"math"
	"math/rand/v2"

	"github.com/hastings/hastings/internal/vec"
)

// divergentEnergy is the error in energy at which a trajectory has diverged.
const divergentEnergy = 1000

// phasePoint is a position and a momentum. The momentum and the force, which is
// the gradient, are in the metric's standard coordinates.
type phasePoint struct {
	x, gradient, force, momentum []float64
	all                          []float64 // the four together
	logDensity                   float64
}

func newPhasePoint(dim int) *phasePoint {
	p := &phasePoint{}
	p.all = carve(dim, &p.x, &p.gradient, &p.force, &p.momentum)
	return p
}

func (p *phasePoint) set(from *phasePoint) {
	copy(p.all, from.all)
	p.logDensity = from.logDensity
}

func (p *phasePoint) energy() float64 { return vec.Dot(p.momentum, p.momentum)/2 - p.logDensity }

// dynamics follows Hamilton's equations for a density.
type dynamics struct {
	env    *Env
	target Smooth
	metric *metric
	// harmonic makes leapfrog steps exact for the normal that the metric describes.
	harmonic bool

	drift, kick float64
	steps       int // leapfrog steps in this trajectory
	walled      bool
}

// setStep fixes the length of a leapfrog step.
func (d *dynamics) setStep(step float64) {
	if d.drift, d.kick = step, step/2; d.harmonic {
		d.drift, d.kick = harmonicStep(step)
	}
}

// harmonicStep gives the drift and the half kick of a leapfrog step of length ε.
//
// The usual ε and ε/2 make an error even on a standard normal, which forces ε down as
// the dimension grows. With sin ε and tan(ε/2) in their place a step is an exact
// rotation there, and only departures from normality cost anything. Any drift and
// kick give a reversible map that preserves volume, so either is valid.
func harmonicStep(step float64) (drift, kick float64) {
	sin, cos := math.Sincos(step)
	return sin, sin / (1 + cos)
}

// jitter is a factor for the length of a trajectory. One that varies cannot keep time with an orbit.
func jitter(rng *rand.Rand) float64 { return 1 + 0.2*(2*rng.Float64()-1) }

// launch draws a momentum at p to begin a trajectory, and returns its energy.
func (d *dynamics) launch(rng *rand.Rand, p *phasePoint) float64 {
	d.steps, d.walled = 0, false
	fillNormal(rng, p.momentum)
	return p.energy()
}

// leapfrog moves p one step, forwards if direction is 1 and backwards if it is −1.
// It returns the gain in energy over the initial one, and whether the trajectory can
// go on. One that meets a place with no mass ends there without having diverged.
func (d *dynamics) leapfrog(p *phasePoint, direction, initial float64, t *Transition) (gain float64, ok bool) {
	d.steps++
	d.env.Spend(d.metric.work())
	vec.AddScaled(p.momentum, direction*d.kick, p.force)
	d.metric.addColoured(p.x, direction*d.drift, p.momentum)
	if p.logDensity = d.target.Gradient(p.x, p.gradient); math.IsInf(p.logDensity, 0) {
		d.walled = true
		return math.Inf(1), false
	}
	d.metric.pull(p.force, p.gradient)
	vec.AddScaled(p.momentum, direction*d.kick, p.force)
	if gain = p.energy() - initial; gain < divergentEnergy {
		return gain, true
	}
	t.Divergent = true
	return math.Inf(1), false
}
