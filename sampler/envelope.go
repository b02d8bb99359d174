package sampler

import (
	"math"
	"slices"
	"strings"

	"github.com/hastings/hastings/dist"
)

// singleTurn lists the families whose density has at most one turning point. Once
// a survey has found it, the density is sure to be monotone on every strip.
var singleTurn = strings.Fields(`normal log_normal student_t cauchy laplace logistic uniform exponential
	gamma inverse_gamma chi_square scaled_inverse_chi_square beta weibull pareto f generalised_gamma
	bernoulli binomial poisson negative_binomial beta_binomial discrete_uniform hypergeometric`)

func prepareBuiltEnvelope(space Space) (*Recipe, error) {
	if space.Dim() != 1 {
		return nil, Refuse("proposal", "an envelope is built only in one dimension, and %s has %d: give one as the proposal",
			space.describe(), space.Dim())
	}
	setUp := sharedSetUp(func(f Density) (*stepEnvelope, error) { return buildEnvelope(f, space) })
	return &Recipe{
		Name: "accept-reject under a step envelope with a squeeze, built for the target",
		New: func(_ *Env, f Density, _ []float64) (Kernel, error) {
			e, err := setUp(f)
			if err != nil {
				return nil, err
			}
			tally := candidateTally{logC: e.logArea, basis: e.basis}
			return &squeezedRejection{candidateTally: tally, stepEnvelope: *e, f: f, space: space}, nil
		},
	}, nil
}

// buildEnvelope surveys a univariate density, and bounds it above and below by steps.
func buildEnvelope(f Density, space Space) (*stepEnvelope, error) {
	integer, point := space.Integer[0], make([]float64, 1)
	lower, upper := max(space.Lower[0], -searchReach(integer)), min(space.Upper[0], searchReach(integer))
	if lower > upper {
		return nil, Refuse("sampler", "no envelope can be built: the target lies beyond ±%g", searchReach(integer))
	}
	s := &survey{
		logDensity: func(x float64) float64 { point[0] = x; return f.LogDensity(point) },
		integer:    integer, maxShare: 1.0 / 256, maxGap: 1e-5, flatness: 1e-7,
	}
	shapeKnown := false
	if space.family != nil {
		if shapeKnown = slices.Contains(singleTurn, familyName(space.family)); !shapeKnown {
			s.logMass = stripMass(space.family.Clone())
		}
	}

	basis := Searched
	if integer && !shapeKnown && upper-lower < maxEnumerated {
		s.seed(lower, upper, evenPoints(lower, upper, int(upper-lower)+1))
		s.measure()
		basis = Proved
	} else {
		s.seed(lower, upper, scatteredPoints(f, lower, upper))
		if s.refine() && shapeKnown {
			basis = Proved
		}
	}
	if problem, x := s.fault(); problem != "" {
		return nil, Refuse("sampler", "no envelope can be built: the target %s %s", problem, space.describePoint([]float64{x}))
	}
	return newStepEnvelope(s, basis), nil
}

func stripMass(family dist.Distribution) func(left, right float64) float64 {
	u, ok := dist.AsUnivariate(family)
	if !ok {
		return nil
	}
	return func(left, right float64) float64 {
		if u.Discrete() {
			right--
		}
		return dist.LogMass(u, left, right)
	}
}

// scatteredPoints are where a survey first looks for a density that may be anywhere, at any scale.
func scatteredPoints(f Density, lower, upper float64) []float64 {
	points := append(evenPoints(lower, upper, 257), 0)
	for distance := range ladder(nearest, farthest) {
		points = append(points, -distance, distance, lower+distance, upper-distance)
	}
	if disperser, ok := f.(Disperser); ok {
		rng, x := setUpRand(), make([]float64, 1)
		for range 128 {
			disperser.Disperse(rng, x)
			points = append(points, x[0])
		}
	}
	return points
}

// evenPoints spaces n points from lower to upper.
func evenPoints(lower, upper float64, n int) []float64 {
	points := make([]float64, n)
	for i := range points {
		points[i] = lower + (upper-lower)*float64(i)/float64(max(1, n-1))
	}
	points[n-1] = upper
	return points
}

// newStepEnvelope puts a hat over each strip of a survey, and a squeeze under it.
func newStepEnvelope(s *survey, basis Basis) *stepEnvelope {
	// A shape that is not known gets room to spare, and has more of its candidates checked.
	margin := 0.005
	if basis == Proved {
		margin = 1e-4
	}
	e := &stepEnvelope{integer: s.integer, basis: basis}
	var boxes []squeezeBox
	squeezed, capped := 0.0, 0.0
	for i, area := range s.areas {
		if area == 0 {
			continue
		}
		low, high := s.bounds(i)
		if !s.integer || s.width(i) > 1 {
			low, high, area = low-margin, high+margin, area*math.Exp(margin)
		}
		c := stripCap{left: s.knots[i].x, width: s.width(i), logHat: high, squeeze: math.Exp(low - high)}
		// A sliver of squeeze is not worth its place in the table.
		if area*c.squeeze < 1e-6*s.total || c.width < 1e-280 {
			c.squeeze = 0
		} else {
			boxes = append(boxes, squeezeBox{left: c.left, width: c.width, area: area * c.squeeze})
			squeezed += area * c.squeeze
		}
		if c.squeeze < 1 {
			capped += area * (1 - c.squeeze)
			e.caps, e.capAreas = append(e.caps, c), append(e.capAreas, capped)
		}
	}
	if capped > 0 {
		boxes = append(boxes, squeezeBox{width: underCaps, area: capped})
	}
	e.slots = newAliasSlots(boxes, squeezed+capped)
	e.logArea = s.logUnit + math.Log(squeezed+capped)
	return e
}
