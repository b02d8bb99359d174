package sampler

import (
	"cmp"
	"math"
	"slices"
)

// normaliser turns full conditionals into densities. It keeps its scratch space.
type normaliser struct {
	survey survey
	points []float64
	// landmarks are some of the draws, in order. They show modes that lie beyond a deep valley.
	landmarks []float64
}

// densities writes the normalised density of a conditional at each point of a grid.
func (n *normaliser) densities(c Conditional, grid, dst []float64) error {
	if c.Exact != nil {
		for i, x := range grid {
			dst[i] = math.Exp(orNoMass(c.Exact.LogDensity(x)))
		}
		return nil
	}
	logIntegral, err := n.logIntegral(c, grid)
	if err != nil {
		return err
	}
	knots := n.survey.knots
	for i, x := range grid {
		// Each point of the grid that is in the support has become a knot.
		j, found := slices.BinarySearchFunc(knots, x, func(k knot, x float64) int { return cmp.Compare(k.x, x) })
		if dst[i] = 0; found {
			dst[i] = math.Exp(knots[j].log - logIntegral)
		}
	}
	return nil
}

// logIntegral integrates or sums a conditional over all its support.
func (n *normaliser) logIntegral(c Conditional, grid []float64) (float64, error) {
	s := &n.survey
	s.logDensity, s.integer = c.LogDensity, c.Integer
	s.maxShare, s.maxGap, s.flatness = 1.0/4, 1.0/20, 0.1
	lower, upper := max(c.Lower, -searchReach(c.Integer)), min(c.Upper, searchReach(c.Integer))
	n.points = append(append(n.points[:0], c.Current), grid...)
	if c.Integer && upper-lower < integerGridPoints {
		n.points = append(n.points, evenPoints(lower, upper, int(upper-lower)+1)...)
	} else {
		lowest, highest, floor := c.Current, c.Current, s.at(c.Current).log-negligible
		for _, x := range slices.Concat(n.landmarks, grid) {
			if x >= lower && x <= upper && s.at(x).log > floor {
				lowest, highest = min(lowest, x), max(highest, x)
			}
		}
		n.points = append(n.points, n.landmarks...)
		// The walks from the current value find the scale of its own mode.
		lower = min(n.walkOut(c, c.Current, lower), n.walkOut(c, lowest, lower))
		upper = max(n.walkOut(c, c.Current, upper), n.walkOut(c, highest, upper))
		for _, x := range grid {
			if x >= c.Lower && x <= c.Upper {
				lower, upper = min(lower, x), max(upper, x)
			}
		}
		if c.Integer {
			lower, upper = math.Ceil(lower), math.Floor(upper)
		}
	}
	s.seed(lower, upper, n.points)
	s.refine()
	if problem, x := s.fault(); problem != "" {
		return 0, Refuse("marginals", "a full conditional cannot be normalised: it %s %g", problem, x)
	}
	sum := 0.0
	for i, area := range s.areas {
		if _, high := s.bounds(i); area > 1e-12*s.total {
			sum += area * s.meanHeight(i, high)
		}
	}
	return s.logUnit + math.Log(sum), nil
}

// negligible is a fall in mass, on the log scale.
const negligible = 25

// walkOut goes from a value towards a limit in growing strides, and
// returns where the mass that is left has become negligible. Density times
// distance measures that mass for any tail, however heavy, that has an integral.
func (n *normaliser) walkOut(c Conditional, from, limit float64) float64 {
	distance := 1e-3 * max(math.Abs(from), nearest)
	if c.Integer {
		distance = 1
	} else if from == 0 {
		distance = 1e-12
	}
	most := math.Inf(-1)
	for ; distance < math.Abs(limit-from); distance *= 4 {
		x := from + math.Copysign(distance, limit-from)
		n.points = append(n.points, x)
		mass := n.survey.at(x).log + math.Log(distance)
		if mass < most-negligible {
			return x
		}
		most = max(most, mass)
	}
	return limit
}

// meanHeight is the density's mean over strip i, in units of exp(logUnit), by
// three-point Gauss-Legendre quadrature. A short run of integers is summed instead.
func (s *survey) meanHeight(i int, logUnit float64) float64 {
	left, width := s.knots[i].x, s.width(i)
	height := func(x float64) float64 { return math.Exp(s.at(x).log - logUnit) }
	if s.integer && width <= 32 {
		sum := math.Exp(s.knots[i].log - logUnit)
		for j := 1.0; j < width; j++ {
			sum += height(left + j)
		}
		return sum / width
	}
	mean, offset := 0.0, math.Sqrt(0.15)
	for _, node := range [...]struct{ at, weight float64 }{{0.5 - offset, 5. / 18}, {0.5, 8. / 18}, {0.5 + offset, 5. / 18}} {
		x := left + node.at*width
		if !s.integer {
			mean += node.weight * height(x)
			continue
		}
		// A sum is the integral, from half a step back, of the line through its terms.
		below := math.Floor(x - 0.5)
		share := x - 0.5 - below
		mean += node.weight * ((1-share)*height(below) + share*height(below+1))
	}
	return mean
}
