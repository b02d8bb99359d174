package dist

import (
	"math"

	"github.com/hastings/hastings/internal/special"
)

// inverter is a continuous family with a formula for the x that has given tails.
type inverter interface {
	invert(goal tails) float64
}

// quantile serves as the Quantile method of every family.
func quantile(d Univariate, p float64) float64 {
	whole := window(d, -inf, inf)
	return whole.Quantile(p)
}

func (t *truncated) Quantile(p float64) float64 {
	switch {
	case !isProbability(p):
		return math.NaN()
	case p == 0:
		return t.lower
	case p == 1:
		return t.upper
	}
	goal := tails{log(p), logComplement(p)}
	if family, ok := t.base.(inverter); ok {
		below, above := t.base.LogCDF(t.lower), t.base.LogSurvival(t.upper)
		if t.mass-min(below, above) > narrow {
			x := family.invert(tails{special.LogAddExp(below, goal.below+t.mass), special.LogAddExp(above, goal.above+t.mass)})
			return min(max(x, t.lower), t.upper)
		}
	}
	return t.search(goal)
}

// search finds the smallest x whose lower tail reaches the goal. It bisects the
// floats by their order, which takes 64 steps at most whatever the scale, and
// takes Newton's step instead whenever that is closing in faster.
func (t *truncated) search(goal tails) float64 {
	integer := t.Discrete()
	low, high := t.before(), t.upper
	x, lastStep := between(low, high, integer), inf
	for low < x && x < high {
		excess, logTail := t.excess(x, goal)
		// The slack makes the quantile of a computed P(X ≤ k) come back as k.
		if excess >= -1e-12*step(t.base) {
			high = x
		} else {
			low = x
		}
		if !integer {
			newton := excess * math.Exp(logTail-t.LogDensity(x))
			next := x - newton
			if math.Abs(excess) < 1e-9 && next >= low && next <= high {
				return next
			}
			if next > low && next < high && math.Abs(newton) < lastStep/4 {
				x, lastStep = next, math.Abs(newton)
				continue
			}
			lastStep = min(math.Abs(newton), high-low)
		}
		x = between(low, high, integer)
	}
	return high
}

// excess is how far x is past the goal, on the log scale of the goal's smaller tail.
func (t *truncated) excess(x float64, goal tails) (excess, logTail float64) {
	if goal.below <= goal.above {
		logTail = t.LogCDF(x)
		return logTail - goal.below, logTail
	}
	logTail = t.LogSurvival(x)
	return goal.above - logTail, logTail
}

// between returns the float that has as many floats between it and low as
// between it and high, or an integer near that one.
func between(low, high float64, integer bool) float64 {
	a, b := ordinal(low), ordinal(high)
	middle := a>>1 + b>>1 + a&b&1
	x := math.Copysign(math.Float64frombits(uint64(max(middle, -middle))), float64(middle))
	if integer {
		return max(math.Floor(x), low+1)
	}
	return x
}

// ordinal numbers the floats in order, from 0 at zero.
func ordinal(x float64) int64 {
	n := int64(math.Float64bits(math.Abs(x)))
	if x < 0 {
		return -n
	}
	return n
}
