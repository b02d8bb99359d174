package dist

import (
	"math"

	"github.com/hastings/hastings/internal/special"
)

// logIntegral is the log of the integral of exp(f) over [a, b], by adaptive
// Simpson's rule. f must have no peak far above its ends and its middle.
func logIntegral(f func(float64) float64, a, b float64) float64 {
	fa, fm, fb := f(a), f(a+(b-a)/2), f(b)
	top := max(fa, fm, fb)
	if top == -inf {
		return -inf
	}
	s := simpson{f: f, top: top, budget: 1 << 14}
	// f is only as exact as its size allows, so ask for no more than that.
	s.tolerance = 1e-11 + 1e-15*math.Abs(top)
	return top + log(b-a) + log(s.mean(a, b, math.Exp(fa-top), math.Exp(fm-top), math.Exp(fb-top), 1))
}

type simpson struct {
	f              func(float64) float64
	top, tolerance float64
	budget         int
}

// mean is the mean of exp(f - top) over [a, b], which is the given share of the whole range.
func (s *simpson) mean(a, b, ya, ym, yb, share float64) float64 {
	m := a + (b-a)/2
	yl, yr := math.Exp(s.f(a+(m-a)/2)-s.top), math.Exp(s.f(m+(b-m)/2)-s.top)
	coarse, fine := (ya+4*ym+yb)/6, (ya+4*yl+2*ym+4*yr+yb)/12
	if s.budget--; s.budget < 0 || !(share*math.Abs(fine-coarse) > s.tolerance) {
		return fine + (fine-coarse)/15
	}
	return (s.mean(a, m, ya, yl, ym, share/2) + s.mean(m, b, ym, yr, yb, share/2)) / 2
}

// logIntegralOfPeak is the log of the integral of exp(f) over the whole line. f
// must be concave, with its peak within 800 of 0 and no narrower than width.
func logIntegralOfPeak(f func(float64) float64, width float64) float64 {
	low, high := -800.0, 800.0
	width = max(width, 1e-11)
	for high-low > width {
		if third := (high - low) / 3; f(low+third) < f(high-third) {
			low += third
		} else {
			high -= third
		}
	}
	total, top := -inf, f(low)
	if top < -1e14 {
		return top // The log of the peak's width is lost in rounding.
	}
	for _, side := range [...]float64{-1, 1} {
		for from, length := low, width; f(from) > top-40 && length < 1e4; length *= 2 {
			to := from + side*length
			total, from = special.LogAddExp(total, logIntegral(f, min(from, to), max(from, to))), to
		}
	}
	return total
}

// logMassBySum is the log of the sum of exp(f) over the whole numbers from first to last.
func logMassBySum(f func(float64) float64, first, last float64) float64 {
	total := -inf
	for i := range int(last-first) + 1 {
		total = special.LogAddExp(total, f(first+float64(i)))
	}
	return total
}
