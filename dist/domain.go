package dist

import (
	"math"

	"github.com/hastings/hastings/internal/special"
)

// Domain is the set of values that a parameter may take. None holds NaN or an infinity.
type Domain int

// The domains. Whole numbers stop at 2^53, beyond which a float64 skips some.
const (
	Real Domain = iota
	Positive
	NonNegative
	Probability
	Integer
	Count
)

const maxInteger = 1 << 53

// Contains reports whether x is in the domain.
func (d Domain) Contains(x float64) bool {
	switch d {
	case Positive:
		return isPositive(x)
	case NonNegative:
		return isNonNegative(x)
	case Probability:
		return isProbability(x)
	case Integer:
		return isCount(math.Abs(x))
	case Count:
		return isCount(x)
	default:
		return special.IsFinite(x)
	}
}

// String completes the sentence "it must be ...".
func (d Domain) String() string {
	return [...]string{
		Real:        "a finite number",
		Positive:    "a positive, finite number",
		NonNegative: "a finite number, 0 or more",
		Probability: "a number from 0 to 1",
		Integer:     "a whole number from -2^53 to 2^53",
		Count:       "a whole number from 0 to 2^53",
	}[d]
}

func isPositive(x float64) bool    { return x > 0 && x <= math.MaxFloat64 }
func isNonNegative(x float64) bool { return x >= 0 && x <= math.MaxFloat64 }
func isProbability(x float64) bool { return x >= 0 && x <= 1 }
func isCount(x float64) bool       { return x <= maxInteger && isWhole(x) }
func isWhole(x float64) bool       { return isNonNegative(x) && x == math.Floor(x) }

// continuous is embedded in a family with a density.
type continuous struct{}

func (continuous) Discrete() bool { return false }

// halfLine is embedded in a continuous family of positive values.
type halfLine struct{ continuous }

func (halfLine) Support() (lower, upper float64) { return 0, inf }

// discrete is embedded in a family of integers.
type discrete struct{}

func (discrete) Discrete() bool        { return true }
func (discrete) Slope(float64) float64 { return 0 }

// inner moves a draw that rounded on to an end of its range to the nearest
// float inside, where the density is finite.
func inner(x, lower, upper float64) float64 {
	if x > lower && x < upper {
		return x
	}
	return nudge(x, lower, upper)
}

func nudge(x, lower, upper float64) float64 {
	return min(max(x, math.Nextafter(lower, upper)), math.Nextafter(upper, lower))
}

// edgeDensity is the log density at the edge x = 0 of a density that behaves
// there like exp(logC)·x^(exponent-1). A pole counts as outside the support, so that no
// log density is ever plus infinity.
func edgeDensity(x, exponent, logC float64) float64 {
	if x == 0 && exponent == 1 {
		return logC
	}
	return -inf
}

// copyOf returns a shallow copy.
func copyOf[T any](d *T) *T {
	c := *d
	return &c
}

// setPositive copies params to the fields, and reports whether all are positive.
func setPositive(params []float64, fields ...*float64) bool {
	valid := len(params) == len(fields)
	for i := 0; valid && i < len(params); i++ {
		*fields[i], valid = params[i], isPositive(params[i])
	}
	return valid
}

// halve turns degrees of freedom into a shape, which underflow must not make 0.
func halve(df float64) float64 { return df - df/2 }

// positiveExp is exp(x), kept positive and finite.
func positiveExp(x float64) float64 { return inner(math.Exp(x), 0, inf) }
