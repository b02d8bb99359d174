package sampler

import (
	"math"
	"slices"

	"github.com/hastings/hastings/internal/special"
	"github.com/hastings/hastings/internal/vec"
)

// climber seeks a mode by L-BFGS. A library's optimiser would not do: this one
// runs on the chain's goroutine, where a cancellation can unwind it.
type climber struct {
	target Density
	climb
}

// climb is the course of a climber so far.
type climb struct {
	x      []float64
	height float64
	// scale is each coordinate's standard deviation given the rest, as last probed.
	scale []float64
	// ledges are the places where it has probed, in order.
	ledges []ledge
}

// ledge is a place on a climb, with the scales there.
type ledge struct {
	x, scale []float64
	// bulk is the log of the density times the volume that the scales span. Unlike the
	// density, it is not high at the tip of a funnel.
	bulk float64
}

// rest records the present place as a ledge.
func (c *climber) rest() {
	c.ledges = append(c.ledges, ledge{slices.Clone(c.x), slices.Clone(c.scale), c.height + vec.SumLog(c.scale)})
}

func newClimber(target Density, start []float64) *climber {
	c := &climber{target, climb{x: slices.Clone(start), scale: slices.Repeat([]float64{1}, len(start))}}
	c.height = target.LogDensity(c.x)
	return c
}

// beside is the log density with coordinate i of x moved by h.
func (c *climber) beside(x []float64, i int, h float64) float64 {
	old := x[i]
	x[i] += h
	height := c.target.LogDensity(x)
	x[i] = old
	return height
}

// probe finds each coordinate's scale, as the distance over which the log density
// bends by about 1, or by enough to show above its rounding error.
func (c *climber) probe() {
	unit := max(1, 1e-9*math.Abs(c.height))
	for i := range c.x {
		guess := c.scale[i]
		if i > 0 && len(c.ledges) == 0 {
			guess = min(c.scale[i-1], 1) // neighbours are often alike
		}
		h, short, long := max(guess*math.Sqrt(unit), 1e-14*math.Abs(c.x[i])), 0.0, math.Inf(1)
		for range 14 {
			bend := (2*c.height - c.beside(c.x, i, h) - c.beside(c.x, i, -h)) / unit
			if bend > 0.02 && bend < 20 {
				c.scale[i] = h / math.Sqrt(bend*unit)
				break
			}
			if bend <= 0.02 {
				short = h
			} else if long = h; bend < math.Inf(1) {
				// This stands if the search fails, as it does at the tip of a funnel, where the scale is below rounding.
				c.scale[i] = h / math.Sqrt(bend*unit)
			}
			// A level stretch that ends in a cliff is as wide as it is level.
			if short > 1e-10*math.Abs(c.x[i]) {
				c.scale[i] = max(c.scale[i], short)
			}
			if h *= min(max(1/math.Sqrt(max(bend, 0)), 1e-3), 1e2); !(h > short && h < long) {
				h = math.Sqrt(short * long)
			}
		}
	}
	c.rest()
}

// difference is the share of a scale over which derivatives are approximated.
const difference = 1e-3

// gradient returns the log density and writes its gradient, by central differences if need be.
func (c *climber) gradient(x, gradient []float64) float64 {
	if smooth, ok := c.target.(Smooth); ok {
		return smooth.Gradient(x, gradient)
	}
	height := c.target.LogDensity(x)
	for i := range x {
		h := max(difference*c.scale[i], 1e-9*math.Abs(x[i]))
		gradient[i] = (c.beside(x, i, h) - c.beside(x, i, -h)) / (2 * h)
	}
	return height
}

// secant is a step, and the fall in the gradient over it.
type secant struct {
	step, fall      []float64
	product, weight float64
}

// ascend climbs in the coordinates of a metric until little is left to gain, or
// only until the climb first slows.
func (c *climber) ascend(m *metric, iterations int, untilSlow bool) {
	const memory = 8
	if symmetric, ok := c.target.(Symmetric); ok {
		defer symmetric.Fold(c.x)
	}
	dim := len(c.x)
	var gradient, force, direction, next []float64
	carve(dim, &gradient, &force, &direction, &next)
	var secants []secant
	c.height = c.gradient(c.x, gradient)
	m.pull(force, gradient)
	heights := []float64{c.height}
	for range iterations {
		searchDirection(direction, force, secants)
		slope := vec.Dot(direction, force)
		if !(slope > 2e-3) {
			return
		}
		length, ok := c.advance(m, direction, slope, next, gradient)
		if !ok {
			return
		}
		s := secant{}
		if len(secants) == memory {
			s, secants = secants[0], secants[1:]
		} else {
			carve(dim, &s.step, &s.fall)
		}
		vec.Affine(s.step, direction, length, 0)
		copy(s.fall, force)
		m.pull(force, gradient)
		vec.Sub(s.fall, s.fall, force)
		if s.product = vec.Dot(s.step, s.fall); s.product > 0 {
			secants = append(secants, s)
		}
		heights = append(heights, c.height)
		if n := len(heights); untilSlow && n > 3 && c.height-heights[n-4] < float64(dim)/2 {
			return
		}
	}
}

// searchDirection multiplies a gradient by the inverse curvature that the secants imply.
func searchDirection(direction, gradient []float64, secants []secant) {
	copy(direction, gradient)
	if len(secants) == 0 {
		return
	}
	for i := len(secants) - 1; i >= 0; i-- {
		s := &secants[i]
		s.weight = vec.Dot(s.step, direction) / s.product
		vec.AddScaled(direction, -s.weight, s.fall)
	}
	last := secants[len(secants)-1]
	vec.Affine(direction, direction, last.product/vec.Dot(last.fall, last.fall), 0)
	for _, s := range secants {
		vec.AddScaled(direction, s.weight-vec.Dot(s.fall, direction)/s.product, s.step)
	}
}

// advance moves along a direction to a higher point at which the slope has eased
// (the Wolfe conditions), and leaves the gradient there.
func (c *climber) advance(m *metric, direction []float64, slope float64, next, gradient []float64) (length float64, ok bool) {
	const tries = 30
	length, short, long := 1.0, 0.0, math.Inf(1)
	force := make([]float64, len(next))
	eased := 0.9
	if slope > 1e4 { // far out, a Newton step may only divide the log density by e
		eased = 0.1
	}
	for try := range tries {
		copy(next, c.x)
		m.addColoured(next, length, direction)
		height := c.gradient(next, gradient)
		m.pull(force, gradient)
		along := vec.Dot(force, direction)
		switch {
		case !(height >= c.height+1e-4*length*slope) || !special.IsFinite(height+vec.Sum(force)):
			long = length
			length = short + (long-short)/5
		case along > eased*slope && math.IsInf(long, 1) && try < tries-1:
			short = length
			length *= 4
		default:
			copy(c.x, next)
			c.height = height
			return length, true
		}
	}
	return 0, false
}
