package dist

import (
	"math"

	"github.com/hastings/hastings/internal/special"
)

const (
	logSqrt2Pi = special.LogSqrt2Pi
	// smallestNormal is where floats begin to lose digits.
	smallestNormal = 0x1p-1022
)

var inf = math.Inf(1)

// memo keeps a costly function's last value, so that a constant is computed
// when first needed and again only after its parameter changes.
type memo struct {
	x, y, value float64
	known       bool
}

func (m *memo) of(f func(float64) float64, x float64) float64 {
	if m.x != x || !m.known {
		m.fill(f, x)
	}
	return m.value
}

// fill stands apart so that the compiler can inline the rest of [memo.of].
//
//go:noinline
func (m *memo) fill(f func(float64) float64, x float64) { m.x, m.value, m.known = x, f(x), true }

func (m *memo) ofPair(f func(x, y float64) float64, x, y float64) float64 {
	if m.x != x || m.y != y || !m.known {
		*m = memo{x, y, f(x, y), true}
	}
	return m.value
}

// log is right for subnormal numbers, among which half of gamma(0.001) lies.
func log(x float64) float64 { return special.Log(x) }

// logComplement is log(1 - p).
func logComplement(p float64) float64 { return math.Log1p(-p) }

// log1mExp is log(1 - exp(x)), where an x above 0 is rounding error.
func log1mExp(x float64) float64 { return special.Log1mExp(min(x, 0)) }

// logRatio is log(a/b), also where a/b would overflow or underflow.
func logRatio(a, b float64) float64 {
	if r := a / b; r >= smallestNormal && r < inf {
		return math.Log(r)
	}
	return log(a) - log(b)
}

// times is a·b, where a zero a wins over an infinite b.
func times(a, b float64) float64 {
	if a == 0 {
		return 0
	}
	return a * b
}

// over is a/b, where a zero a wins over a zero b.
func over(a, b float64) float64 {
	if a == 0 {
		return 0
	}
	return a / b
}

// orImpossible turns the log density of a NaN into minus infinity.
func orImpossible(logDensity float64) float64 {
	if math.IsNaN(logDensity) {
		return -inf
	}
	return logDensity
}

// tails holds log P(X ≤ x) and log P(X > x). Either can round to 0 while the
// other still has all its digits.
type tails struct{ below, above float64 }

var (
	beforeSupport = tails{-inf, 0}
	afterSupport  = tails{0, -inf}
	undefined     = tails{math.NaN(), math.NaN()}
)

func tailsBelow(logP float64) tails { return tails{min(logP, 0), log1mExp(logP)} }
func tailsAbove(logP float64) tails { return tailsBelow(logP).swapped() }
func (t tails) swapped() tails      { return tails{t.above, t.below} }

// tailsOfShares gives tails that are in proportion to below and above.
func tailsOfShares(below, above float64) tails {
	if below < above {
		return tailsBelow(logRatio(below, below+above))
	}
	return tailsAbove(logRatio(above, below+above))
}

// outside gives the tails at an x that is not in [lower, upper).
func outside(x, lower, upper float64) (t tails, ok bool) {
	switch {
	case x < lower:
		return beforeSupport, true
	case x >= upper:
		return afterSupport, true
	}
	return undefined, math.IsNaN(x)
}

// proportion is a number x from 0 to 1 and its complement y, with their logs,
// so that no digits are lost at either end.
type proportion struct{ x, y, logX, logY float64 }

func proportionOf(x float64) proportion { return proportion{x, 1 - x, log(x), logComplement(x)} }

func proportionFromLogit(t float64) proportion {
	logX, logY := -special.Softplus(-t), -special.Softplus(t)
	return proportion{math.Exp(logX), math.Exp(logY), logX, logY}
}

func (p proportion) swapped() proportion { return proportion{p.y, p.x, p.logY, p.logX} }
