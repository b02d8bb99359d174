package sampler

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/vec"
)

// The most coordinates for which a mode is sought, with a gradient and without.
const (
	maxModeDim      = 64
	maxRoughModeDim = 20
)

// peak is where a climb ended. It is never changed, so chains can share it.
type peak struct {
	x, scale, foothill []float64
	height             float64
	// normal is Laplace's approximation, or nil if this is no mode or the
	// approximation is useless. The fields below need it.
	normal *ellipsoid
	// logMass estimates the log of the density's integral around the mode.
	logMass float64
	// regular means that the approximation is good enough to start a chain from.
	regular bool
}

// approach makes the first leg of a climb, which is enough to tell whether it
// leads to a mode that is already known.
func approach(target Density, start []float64) *peak {
	c := newClimber(target, start)
	m := newMetric(len(start))
	if len(start) > maxModeDim {
		c.ascend(m, 200, true)
	} else {
		c.probe()
		copy(m.scale, c.scale)
		c.ascend(m, 40+3*len(start), false)
	}
	p := c.peak()
	// A start that is not far below is better still, as it keeps the chains apart.
	if target.LogDensity(start) > target.LogDensity(p.foothill)-10-3*float64(len(start)) {
		p.foothill = slices.Clone(start)
	}
	return p
}

func (c *climber) peak() *peak {
	p := &peak{x: c.x, scale: c.scale, foothill: c.foothill, height: c.height}
	if p.foothill == nil {
		p.foothill = p.x
	}
	return p
}

// summit finishes a climb. Each leg works in the coordinates given by the curvature
// where the last one ended, so that bad scaling and correlation do not stall it.
func summit(env *Env, target Density, from *peak) *peak {
	dim := len(from.x)
	c := newClimber(target, from.x)
	copy(c.scale, from.scale)
	if !slices.Equal(from.foothill, from.x) {
		c.foothill = from.foothill
	}
	for range 5 {
		c.probe()
		env.Spend(dim * dim * dim)
		m := newMetric(dim)
		copy(m.scale, c.scale)
		normal, gradient := c.laplace()
		if normal != nil {
			m.full = normal.root
			force := make([]float64, dim)
			if m.pull(force, gradient); vec.Dot(force, force) < 0.05 {
				p := c.peak()
				p.weigh(rand.New(env.CommonStream("weighing modes")), target, normal)
				return p
			}
		}
		before := c.height
		if c.ascend(m, 40+3*dim, false); !(c.height > before+1e-3) {
			break
		}
	}
	return c.peak()
}

// laplace returns the normal with the target's curvature at the climber's place, if
// there is one, and the gradient there.
func (c *climber) laplace() (normal *ellipsoid, gradient []float64) {
	dim := len(c.x)
	gradient, precision, x := make([]float64, dim), make([]float64, dim*dim), slices.Clone(c.x)
	c.gradient(x, gradient)
	for i := range x {
		x[i] += difference * c.scale[i]
		row := rowOf(precision, i, dim)
		c.gradient(x, row)
		vec.Sub(row, gradient, row)
		vec.Affine(row, row, 1/(x[i]-c.x[i]), 0)
		x[i] = c.x[i]
		for j := range i {
			row[j] = (row[j] + precision[j*dim+i]) / 2
			precision[j*dim+i] = row[j]
		}
	}
	if !lowerRoot(precision, dim) {
		return nil, gradient
	}
	covariance := make([]float64, dim*dim)
	for i := range dim {
		row := rowOf(covariance, i, dim)
		row[i] = 1
		dist.SolveLower(precision, dim, row)
		dist.SolveLowerT(precision, dim, row)
	}
	return newEllipsoid(x, covariance), gradient
}

// weigh compares the target with its approximation at some draws from that. At the
// neck of a funnel in d dimensions their log ratio has a variance of about d/2.
func (p *peak) weigh(rng *rand.Rand, target Density, normal *ellipsoid) {
	const draws = 24
	dim := len(p.x)
	z, x, logRatios := make([]float64, dim), make([]float64, dim), make([]float64, draws)
	for i := range logRatios {
		fillNormal(rng, z)
		normal.place(x, z)
		logRatios[i] = target.LogDensity(x) + vec.Dot(z, z)/2 - p.height
	}
	slices.Sort(logRatios)
	spread := (logRatios[draws*3/4] - logRatios[draws/4]) / 1.35
	variance, allowed := spread*spread, max(1, float64(dim)/5)
	if variance < 100*allowed {
		p.normal, p.regular = normal, variance < allowed && math.Abs(logRatios[draws/2]) < allowed
		p.logMass = p.height + normal.logVolume() + logMeanExp(logRatios)
	}
}

// logMeanExp is the log of the mean of the exponentials.
func logMeanExp(logs []float64) float64 {
	top, sum := slices.Max(logs), 0.0
	for _, v := range logs {
		sum += math.Exp(v - top)
	}
	return top + math.Log(sum/float64(len(logs)))
}

// covers reports whether another climb ended on this mode's own slopes.
func (p *peak) covers(other *peak) bool {
	return p.normal != nil && other.height < p.height+1 && p.normal.squaredDistance(other.x) < 2
}

// origin is where a chain that belongs to this peak begins its warm-up. Around a
// regular mode, chains are spread more widely than the target is.
func (p *peak) origin(rng *rand.Rand, target Density) []float64 {
	if !p.regular {
		return p.foothill
	}
	z, x := make([]float64, len(p.x)), make([]float64, len(p.x))
	fillNormal(rng, z)
	for _, spread := range []float64{2, 1} {
		vec.Affine(x, z, spread, 0)
		if p.normal.place(x, slices.Clone(x)); target.LogDensity(x) > p.height-4*vec.Dot(z, z)-4 {
			return x
		}
	}
	return p.x
}
