package sampler

import (
	"iter"
	"math"
	"slices"

	"github.com/hastings/hastings/internal/special"
)

const (
	// nearest is the least distance from an edge that is told apart from the edge.
	nearest = 0x1p-1000
	// largestInteger keeps sums of integers exact.
	largestInteger = 1 << 52
	// maxKnots bounds a survey of a density that is too rough to resolve.
	maxKnots = 40_000
)

// ladder yields distances from least to most: every power of two at ordinary
// scales, and every eighth beyond them.
func ladder(least, most float64) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for d := least; d <= most && yield(d); {
			if d >= 0x1p-56 && d < 0x1p56 {
				d *= 2
			} else {
				d *= 256
			}
		}
	}
}

// A survey cuts the support of a univariate density into strips, on each of which
// the density is monotone and varies little. Envelopes and quadrature both rest on
// it. It can miss only a peak that leaves no trace at any point that it tries.
//
// A strip of integers holds its left end and not its right.
type survey struct {
	logDensity func(x float64) float64
	integer    bool

	// Shares of the whole area: the most that one strip may hold, and the most by
	// which its upper and lower bounds may differ.
	maxShare, maxGap float64
	// flatness is how close to a turning point's log density its neighbours must come.
	flatness float64
	// logMass, if it is known, exposes a peak that lies between two knots.
	logMass func(left, right float64) float64

	knots []knot
	// The area under each strip's upper bound, and their total, in units of exp(logUnit).
	areas          []float64
	total, logUnit float64
}

type knot struct{ x, log float64 }

// seed sets the first knots: the ends, and those of the points that lie between.
func (s *survey) seed(lower, upper float64, points []float64) {
	points = append(points, lower, upper, math.Nextafter(lower, upper), math.Nextafter(upper, lower))
	for i, x := range points {
		if s.integer {
			points[i] = math.Round(x)
		} else if x != 0 && math.Abs(x) < nearest {
			points[i] = math.Copysign(nearest, x)
		}
	}
	points = slices.DeleteFunc(points, func(x float64) bool { return !(x >= lower && x <= upper) })
	slices.Sort(points)
	s.knots = s.knots[:0]
	for _, x := range slices.Compact(points) {
		s.knots = append(s.knots, s.at(x))
	}
	if s.integer {
		s.knots = append(s.knots, knot{upper + 1, math.Inf(-1)})
	}
}

// at evaluates the density. A pole is a single point, and so holds no mass.
func (s *survey) at(x float64) knot { return knot{x, orNoMass(s.logDensity(x))} }

// bounds gives the least and greatest log density on strip i.
func (s *survey) bounds(i int) (low, high float64) {
	a, b := s.knots[i], s.knots[i+1]
	if s.integer && b.x-a.x == 1 {
		return a.log, a.log
	}
	return min(a.log, b.log), max(a.log, b.log)
}

func (s *survey) width(i int) float64 { return s.knots[i+1].x - s.knots[i].x }

func (s *survey) measure() {
	s.areas, s.logUnit, s.total = s.areas[:0], math.Inf(-1), 0
	for i := range len(s.knots) - 1 {
		_, high := s.bounds(i)
		s.areas = append(s.areas, high+math.Log(s.width(i)))
		s.logUnit = max(s.logUnit, s.areas[i])
	}
	for i, logArea := range s.areas {
		s.areas[i] = math.Exp(logArea - s.logUnit)
		s.total += s.areas[i]
	}
}

// refine halves strips until none needs it, and reports whether that came about.
func (s *survey) refine() (resolved bool) {
	var next []knot
	for s.measure(); len(s.knots) < maxKnots; s.measure() {
		next = next[:0]
		for i := range s.areas {
			next = append(next, s.knots[i])
			if !s.coarse(i) {
				continue
			}
			if x, ok := s.midpoint(i); ok {
				next = append(next, s.at(x))
			}
		}
		if len(next) == len(s.areas) {
			return true
		}
		next = append(next, s.knots[len(s.areas)])
		s.knots, next = next, s.knots
	}
	return false
}

func (s *survey) coarse(i int) bool {
	// A peak is always climbed: however low it looks, it may be the foot of a far mode.
	if s.turns(i, 1) || s.turns(i+1, 1) {
		return true
	}
	share := s.areas[i] / s.total
	if share > 1e-16 && (s.turns(i, -1) || s.turns(i+1, -1)) {
		return true
	}
	if share > 1e-8 {
		low, high := s.bounds(i)
		if share > s.maxShare || high-low > 1 || share*(high-low) > s.maxGap {
			return true
		}
	}
	return s.logMass != nil &&
		math.Exp(s.logMass(s.knots[i].x, s.knots[i+1].x)) > 1.001*s.areas[i]*math.Exp(s.logUnit)+1e-12
}

// turns reports whether knot j is a peak (sign 1) or a trough (sign −1) that is yet to be resolved.
func (s *survey) turns(j int, sign float64) bool {
	if j == 0 || j == len(s.knots)-1 {
		return false
	}
	log := s.knots[j].log
	left, right := sign*(log-s.knots[j-1].log), sign*(log-s.knots[j+1].log)
	return left >= 0 && right >= 0 && special.IsFinite(log) && max(left, right) > s.flatness+roundingSlack(log, 0)
}

// midpoint halves a strip, on the log scale if it spans orders of magnitude.
func (s *survey) midpoint(i int) (x float64, ok bool) {
	a, b := s.knots[i].x, s.knots[i+1].x
	least := nearest
	if s.integer {
		least = 1
	}
	near, far := max(min(math.Abs(a), math.Abs(b)), least), max(math.Abs(a), math.Abs(b))
	switch {
	case a < 0 && b > 0:
		x = 0
	case far > 4*near:
		x = math.Copysign(math.Sqrt(near)*math.Sqrt(far), a+b)
	case far > least:
		x = a + (b-a)/2
	}
	if s.integer {
		x = math.Floor(x)
	}
	return x, a < x && x < b
}

// fault says what keeps the survey from accounting for all the mass, if anything.
func (s *survey) fault() (problem string, x float64) {
	const negligible = 1e-6
	if math.IsInf(s.logUnit, -1) {
		return "has no mass at any point tried, such as", s.knots[len(s.knots)/2].x
	}
	first, last := s.knots[0], s.knots[len(s.knots)-1]
	if s.integer {
		last = s.knots[len(s.knots)-2]
	}
	for _, end := range []knot{first, last} {
		distance := math.Abs(end.x)
		if distance >= searchReach(s.integer) && end.log+math.Log(distance) > s.logUnit+math.Log(negligible*s.total) {
			return "is improper, or has tails too heavy for floating point: it still has mass at", end.x
		}
	}
	for i, area := range s.areas {
		low, high := s.bounds(i)
		if _, ok := s.midpoint(i); !ok && area*min(1, high-low) > negligible*s.total {
			return "has too much of its mass within rounding error of", s.knots[i].x
		}
	}
	return "", 0
}

// searchReach is how far out a search may go.
func searchReach(integer bool) float64 {
	if integer {
		return largestInteger
	}
	return farthest
}
