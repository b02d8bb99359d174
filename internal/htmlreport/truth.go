package htmlreport

import (
	"errors"
	"math"
	"slices"

	"github.com/hastings/hastings/internal/special"
)

// LogDensity gives a univariate target's log density, up to a constant, at some points.
type LogDensity func(points []float64) ([]float64, error)

// truth is a univariate target, normalised by quadrature. The draws only suggest
// where to look, so that mass which the chains missed still counts.
type truth struct {
	discrete bool
	// x is in ascending order. density and below are the normalised density at
	// each, and the mass up to it.
	x, density, below []float64
}

const (
	// The first points are spaced by outwardStep of their distance from the middle
	// of the draws, out to about a billion times their spread.
	outwardStep  = 0.025
	outwardSteps = 850
	// A cell is cut into pieces, for some rounds, while its error is above a share of the whole.
	pieces, rounds = 8, 8
	cellTolerance  = 5e-5
	mostPoints     = 20_000
	// totalTolerance is the most that the cells' errors may add up to. Each is
	// the gap between the trapezium and a rectangle, far above the usual error.
	totalTolerance = 0.05
)

var (
	errNoIntegral = errors.New("it could not be normalised, and may be improper")
	errTooNarrow  = errors.New("some of its mass is too concentrated for floating-point numbers")
)

func newTruth(v *value, logDensity LogDensity) (*truth, error) {
	t, logs := &truth{discrete: v.fixed}, map[float64]float64{}
	points, uncertain := startingPoints(v), 0.0
	for round := 0; round < rounds && len(points) > 0 && len(logs) < mostPoints; round++ {
		if t.discrete {
			for i := range points {
				points[i] = math.Round(points[i])
			}
		}
		slices.Sort(points)
		points = slices.DeleteFunc(slices.Compact(points), func(x float64) bool { _, known := logs[x]; return known || !special.IsFinite(x) })
		values, err := logDensity(points)
		if err != nil {
			return nil, err
		}
		for i, x := range points {
			logs[x] = values[i]
		}
		t.x = append(t.x, points...)
		t.integrate(logs)
		points, uncertain = t.refine(logs)
	}
	for i, x := range t.x {
		if !t.discrete && t.density[i]*(math.Nextafter(x, math.Inf(1))-x) > 2*cellTolerance {
			return nil, errTooNarrow
		}
	}
	// Mass in the outermost decade means a tail too heavy to integrate.
	last := len(t.x) - 1
	decade := min(int(math.Ceil(math.Ln10/outwardStep)), last/4)
	if tails := t.below[decade] + 1 - t.below[last-decade]; !(uncertain+tails < totalTolerance) {
		return nil, errNoIntegral
	}
	return t, nil
}

func startingPoints(v *value) []float64 {
	centre, unit := v.quantile(0.5), v.quantile(0.75)-v.quantile(0.25)
	if v.fixed {
		unit = max(unit, 1)
	} else if unit == 0 {
		unit = 1e-3 * max(math.Abs(centre), 1)
	}
	points := []float64{0}
	for i := -outwardSteps; i <= outwardSteps; i++ {
		points = append(points, centre+unit*math.Sinh(outwardStep*float64(i)))
	}
	for i := range 501 {
		points = append(points, v.quantile(float64(i)/500))
	}
	// Close in on the poles that there may be at 0, and by the extreme draws.
	for power := 1; power < 60; power++ {
		step := unit * math.Pow10(-power)
		points = append(points, v.least*math.Pow10(-power), v.least-step, v.least+step, v.most-step, v.most+step)
	}
	return points
}

// integrate applies the trapezium rule, which for consecutive integers is their sum.
func (t *truth) integrate(logs map[float64]float64) {
	slices.Sort(t.x)
	peak := math.Inf(-1)
	for _, log := range logs {
		peak = higher(peak, log)
	}
	t.density, t.below = make([]float64, len(t.x)), make([]float64, len(t.x))
	total := 0.0
	for i, x := range t.x {
		if log := logs[x]; special.IsFinite(log) {
			t.density[i] = math.Exp(log - peak)
		}
		if i > 0 {
			total += (t.density[i-1] + t.density[i]) / 2 * (x - t.x[i-1])
		}
		if t.below[i] = total; t.discrete {
			t.below[i] += t.density[i] / 2
		}
	}
	for i := range t.x {
		t.density[i], t.below[i] = t.density[i]/total, t.below[i]/total
	}
}

// refine gives the points to add, and the error of the cells as they stand.
func (t *truth) refine(logs map[float64]float64) (points []float64, uncertain float64) {
	// A mode that lies between points shows only as a sharp local peak, however low.
	sharpPeak := func(i int) bool {
		if i == 0 || i == len(t.x)-1 {
			return false
		}
		left, right := logs[t.x[i]]-logs[t.x[i-1]], logs[t.x[i]]-logs[t.x[i+1]]
		return left >= 0 && right >= 0 && special.IsFinite(left+right) && left+right > 1
	}
	for i := 1; i < len(t.x); i++ {
		a, b := t.x[i-1], t.x[i]
		if t.discrete && b-a <= 1 {
			continue
		}
		gap := math.Abs(t.density[i]-t.density[i-1]) / 2 * (b - a)
		if uncertain += gap; !(gap > cellTolerance) && !sharpPeak(i-1) && !sharpPeak(i) {
			continue
		}
		for k := 1.0; k < pieces; k++ {
			if ratio := b / a; special.IsFinite(ratio) && ratio > 0 && (ratio > 2 || ratio < 0.5) {
				points = append(points, a*math.Pow(ratio, k/pieces))
			} else {
				points = append(points, a+(b-a)*k/pieces)
			}
		}
	}
	return points, uncertain
}

// interpolate reads a table at x, which may lie beyond its ends.
func interpolate(from, to []float64, x float64) float64 {
	i, found := slices.BinarySearch(from, x)
	if found || i == 0 || i == len(from) {
		return to[min(i, len(to)-1)]
	}
	return to[i-1] + (to[i]-to[i-1])*((x-from[i-1])/(from[i]-from[i-1]))
}

func (t *truth) cdf(x float64) float64 { return interpolate(t.x, t.below, x) }

func (t *truth) quantile(p float64) float64 {
	i, _ := slices.BinarySearch(t.below, p)
	return t.x[min(i, len(t.x)-1)]
}

// curve is the density on a grid's scale.
func (t *truth) curve(g grid) layer {
	const points = 400
	curve := layer{Shape: line, Class: "truth"}
	for i := range points + 1 {
		x := g.point(float64(i) / points)
		y := interpolate(t.x, t.density, x)
		if g.scale == (logScale{}) {
			y *= x * math.Ln10
		}
		curve.x, curve.y = append(curve.x, x), append(curve.y, y)
	}
	return curve
}

// distance is the greatest gap between the true distribution function and that
// of the draws, and a point where it occurs.
func (t *truth) distance(v *value) (gap, at float64) {
	for i, x := range t.x {
		if here := math.Abs(t.below[i] - v.shareUpTo(x)); here > gap+1e-4 {
			gap, at = here, x
		}
	}
	return gap, at
}
