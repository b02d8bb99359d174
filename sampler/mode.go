package sampler

import (
	"cmp"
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
	climb
	// normal is Laplace's approximation, or nil if this is no mode or the
	// approximation is useless. The fields below need it.
	normal *ellipsoid
	// logMass estimates the log of the density's integral around the mode.
	logMass float64
	// regular means that the approximation is good enough to start a chain from.
	regular bool
	// close means that it can hardly be improved on.
	close bool
}

// tamed draws a wild start in towards 0, where a model's terms are usually moderate.
// From far up an exponential wall a climb is slow, and tends to end on a distant plateau.
func tamed(target Density, start []float64) []float64 {
	first := target.LogDensity(start)
	best, height := start, first
	for factor := 0.25; factor > 1e-3; factor /= 4 {
		x := make([]float64, len(start))
		vec.Affine(x, start, factor, 0)
		if h := target.LogDensity(x); h > height+50+3*float64(len(x)) {
			best, height = x, h
		}
	}
	// Taming undoes the scatter that finds modes, so there it is kept for the very worst starts.
	if len(start) <= maxModeDim && first > -1e3*math.Abs(height) {
		return start
	}
	return best
}

// approach climbs until the going slows. That often shows that it leads to a mode that is already known.
func approach(target Density, start []float64) *peak {
	c := newClimber(target, start)
	if len(start) <= maxModeDim {
		return c.leg(true)
	}
	c.rest()
	c.ascend(newMetric(len(start)), 200, true)
	c.rest()
	return &peak{climb: c.climb}
}

// onward takes an approach further, which is enough to tell where any other climb leads.
func (p *peak) onward(target Density) *peak { return p.resume(target).leg(false) }

// leg climbs in the scales of the place where it begins.
func (c *climber) leg(untilSlow bool) *peak {
	c.probe()
	m := newMetric(len(c.x))
	copy(m.scale, c.scale)
	c.ascend(m, 30+2*len(c.x), untilSlow)
	return &peak{climb: c.climb}
}

func (p *peak) resume(target Density) *climber {
	c := newClimber(target, p.x)
	copy(c.scale, p.scale)
	c.ledges = slices.Clone(p.ledges)
	return c
}

// footing is the first ledge of the climb with not much less bulk than the best. A
// chain can start there even if the mode is useless, and an early one keeps chains apart.
func (p *peak) footing() ledge {
	best := slices.MaxFunc(p.ledges, func(a, b ledge) int { return cmp.Compare(a.bulk, b.bulk) })
	for _, l := range p.ledges {
		if l.bulk >= best.bulk-bulkMargin(len(p.x)) {
			return l
		}
	}
	return best
}

// bulkMargin is a difference in bulk that warm-up soon makes up.
func bulkMargin(dim int) float64 { return 10 + 2*float64(dim) }

// summit finishes a climb. Each leg works in the coordinates given by the curvature
// where the last one ended, so that bad scaling and correlation do not stall it.
func summit(env *Env, target Density, from *peak) *peak {
	dim, c := len(from.x), from.resume(target)
	for range 6 {
		c.probe()
		env.Spend(dim * dim * dim)
		m := newMetric(dim)
		copy(m.scale, c.scale)
		normal, gradient := c.laplace()
		if normal != nil {
			m.full = normal.root
			force := make([]float64, dim)
			if m.pull(force, gradient); vec.Dot(force, force) < 0.05 {
				p := &peak{climb: c.climb}
				p.weigh(env, target, normal)
				return p
			}
		}
		before := c.height
		if c.ascend(m, 40+3*dim, false); !(c.height > before+1e-3) {
			break
		}
	}
	return &peak{climb: c.climb}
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
	dist.Invert(covariance, precision, dim, make([]float64, dim))
	return newEllipsoid(x, covariance), gradient
}

// weigh compares the target with its approximation at some draws from that. At the
// neck of a funnel in d dimensions their log ratio has a variance of about d/2.
func (p *peak) weigh(env *Env, target Density, normal *ellipsoid) {
	const draws = 24
	dim, rng := len(p.x), rand.New(env.CommonStream("weighing modes"))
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
		p.close = logRatios[draws-1]-logRatios[0] < 0.3*math.Sqrt(float64(dim))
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

// holds reports whether another climb ended in the body of this mode, and no higher than the mode
// accounts for. Distance alone will not do: in 20 dimensions, a second mode 4 sd away is in the body.
func (p *peak) holds(other *peak) bool {
	if !p.regular {
		return false
	}
	squared := p.normal.squaredDistance(other.x)
	return squared < float64(len(p.x)+2) && other.height < p.height-squared/2+0.3
}

// covers reports whether another climb ended on this mode's own slopes: close to it,
// or where the straight way to it is all uphill.
func (p *peak) covers(target Density, other *peak) bool {
	if other.height > p.height+1 {
		return false
	}
	if p.normal.squaredDistance(other.x) < 2 {
		return true
	}
	way, x, last := make([]float64, len(p.x)), make([]float64, len(p.x)), other.height
	vec.Sub(way, p.x, other.x)
	for _, share := range []float64{0.01, 0.05, 0.2, 0.4, 0.6, 0.8} {
		copy(x, other.x)
		vec.AddScaled(x, share, way)
		height := target.LogDensity(x)
		if height <= last || height > p.height {
			return false
		}
		last = height
	}
	return true
}

// origin is where a chain that belongs to this peak begins its warm-up. Around a
// regular mode, chains are spread more widely than the target is.
func (p *peak) origin(rng *rand.Rand, target Density) []float64 {
	if !p.regular {
		return p.footing().x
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
