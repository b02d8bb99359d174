package sampler

import (
	"math"
	"slices"

	"github.com/hastings/hastings/internal/special"
)

// A chart maps a kernel's coordinates z to some coordinates of a point x.
//
//	one bound:  x = bound ± exp(z)
//	two bounds: x = lower + (upper − lower)·logistic(z)
//	simplex:    x = total·softmax(z, 0), which has one coordinate fewer
//
// Integer and unbounded coordinates stay as they are.
type chart struct {
	coords []int
	// The bounds that are transformed away. They are infinite where x = z.
	lower, upper []float64
	simplex      bool
	total        float64 // what the simplex's other coordinates leave to these
}

// newChart returns the chart for some of the target's coordinates, and the space of z.
func (t *densityTarget) newChart(coords []int, unconstrained bool) (chart, Space) {
	whole := t.space
	if unconstrained {
		whole = t.felt
	}
	c := chart{coords: coords, simplex: unconstrained && whole.simplex(), total: 1}
	free := whole.subspace(coords)
	free.Lower, free.Upper = slices.Clone(free.Lower), slices.Clone(free.Upper)
	for j := range coords {
		lower, upper := math.Inf(-1), math.Inf(1)
		if unconstrained && !free.Integer[j] {
			lower, free.Lower[j] = free.Lower[j], lower
			upper, free.Upper[j] = free.Upper[j], upper
		}
		c.lower, c.upper = append(c.lower, lower), append(c.upper, upper)
	}
	if c.transforms() {
		free.family = nil
	}
	if n := len(coords) - 1; c.simplex {
		free.Names, free.Lower, free.Upper, free.Integer = free.Names[:n], free.Lower[:n], free.Upper[:n], free.Integer[:n]
	}
	return c, free
}

func (c *chart) transforms() bool {
	return slices.ContainsFunc(c.lower, special.IsFinite) || slices.ContainsFunc(c.upper, special.IsFinite)
}

// hold fixes the share of a simplex that the chart's coordinates have in x.
func (c *chart) hold(x []float64) {
	if c.simplex && len(c.coords) < len(x) {
		c.total = 0
		for _, i := range c.coords {
			c.total += x[i]
		}
	}
}

// toOriginal writes the chart's coordinates of x, and returns the log of the Jacobian.
func (c *chart) toOriginal(z, x []float64) (logJacobian float64) {
	if c.simplex {
		return c.toSimplex(z, x)
	}
	for j, i := range c.coords {
		lower, upper := c.lower[j], c.upper[j]
		switch hasLower, hasUpper := special.IsFinite(lower), special.IsFinite(upper); {
		case hasLower && hasUpper:
			// Measuring from the nearer bound keeps the digits there.
			odds := math.Exp(-math.Abs(z[j]))
			gap := (upper - lower) * odds / (1 + odds)
			if x[i] = lower + gap; z[j] > 0 {
				x[i] = upper - gap
			}
			logJacobian += math.Log(gap / (1 + odds))
		case hasLower:
			x[i], logJacobian = lower+math.Exp(z[j]), logJacobian+z[j]
		case hasUpper:
			x[i], logJacobian = upper-math.Exp(z[j]), logJacobian+z[j]
		default:
			x[i] = z[j]
		}
	}
	return logJacobian
}

func (c *chart) toSimplex(z, x []float64) (logJacobian float64) {
	largest, sum := max(0, slices.Max(z)), 0.0
	for j, i := range c.coords {
		log := -largest
		if j < len(z) {
			log += z[j]
		}
		x[i] = math.Exp(log)
		sum, logJacobian = sum+x[i], logJacobian+log
	}
	for _, i := range c.coords {
		x[i] *= c.total / sum
	}
	return logJacobian - float64(len(c.coords))*math.Log(sum)
}

// toFree inverts toOriginal. A point on a bound gives an infinite z.
func (c *chart) toFree(x, z []float64) {
	for j := range z {
		value, lower, upper := x[c.coords[j]], c.lower[j], c.upper[j]
		switch hasLower, hasUpper := special.IsFinite(lower), special.IsFinite(upper); {
		case c.simplex:
			z[j] = math.Log(value) - math.Log(x[c.coords[len(z)]])
		case hasLower && hasUpper:
			z[j] = math.Log(value-lower) - math.Log(upper-value)
		case hasLower:
			z[j] = math.Log(value - lower)
		case hasUpper:
			z[j] = math.Log(upper - value)
		default:
			z[j] = value
		}
	}
}

// pullBack turns the gradient in x into the gradient in z, the Jacobian's included.
func (c *chart) pullBack(z, x, gradX, gradZ []float64) {
	along := 0.0 // for a simplex, the slope when all its coordinates grow in proportion
	if c.simplex {
		for _, i := range c.coords {
			along += x[i]*gradX[i] + 1
		}
	}
	for j := range z {
		i, lower, upper := c.coords[j], c.lower[j], c.upper[j]
		switch hasLower, hasUpper := special.IsFinite(lower), special.IsFinite(upper); {
		case c.simplex:
			gradZ[j] = x[i]*gradX[i] + 1 - along*x[i]/c.total
		case hasLower && hasUpper:
			odds := math.Exp(-math.Abs(z[j]))
			gradZ[j] = gradX[i]*(upper-lower)*odds/((1+odds)*(1+odds)) - math.Copysign((1-odds)/(1+odds), z[j])
		case hasLower:
			gradZ[j] = gradX[i]*math.Exp(z[j]) + 1
		case hasUpper:
			gradZ[j] = -gradX[i]*math.Exp(z[j]) + 1
		default:
			gradZ[j] = gradX[i]
		}
	}
}
