// Package special holds the scalar functions that the families, the vector
// kernels and the model compiler all need.
package special

import "math"

// LogSqrt2Pi is the log of the normal density's constant.
const LogSqrt2Pi = 0.91893853320467274178032973640562

// IsFinite reports whether x is neither infinite nor NaN.
func IsFinite(x float64) bool { return x-x == 0 }

// Product multiplies as BUGS does: a zero factor wins over NaN and infinity.
func Product(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

// Log is math.Log, whose amd64 version takes every subnormal number for about 1e-308.
func Log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

// LogGamma is the log of the gamma function. It is NaN below 0.
func LogGamma(x float64) float64 {
	if x < 1e-300 {
		return -Log(x)
	}
	y, _ := math.Lgamma(x)
	return y
}

// Digamma is the derivative of log Γ(x). It is NaN at the poles 0, -1, -2, ...
func Digamma(x float64) float64 {
	if x <= 0 {
		if x == math.Floor(x) {
			return math.NaN()
		}
		return Digamma(1-x) - math.Pi/math.Tan(math.Pi*(x-math.Round(x)))
	}
	shift := 0.0
	for ; x < 10; x++ {
		shift += 1 / x
	}
	r := 1 / (x * x)
	series := r * (1.0/12 - r*(1.0/120-r*(1.0/252-r*(1.0/240-r*(1.0/132-r*(691.0/32760-r/12))))))
	return math.Log(x) - 0.5/x - series - shift
}

// LogPhi is the log of the standard normal CDF.
func LogPhi(z float64) float64 {
	switch {
	case z > 0:
		return math.Log1p(-0.5 * math.Erfc(z/math.Sqrt2))
	case z > -30:
		return math.Log(0.5 * math.Erfc(-z/math.Sqrt2))
	}
	return -0.5*z*z - LogSqrt2Pi + math.Log(MillsRatio(-z))
}

// MillsRatio is the tail beyond z over the density at z, for z ≥ 30.
func MillsRatio(z float64) float64 {
	r := 1 / (z * z)
	return (1 - r*(1-3*r*(1-5*r*(1-7*r*(1-9*r*(1-11*r)))))) / z
}

// Softplus is log(1 + exp(x)).
func Softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

// Log1mExp is log(1 - exp(x)). It is NaN above 0.
func Log1mExp(x float64) float64 {
	if x > -math.Ln2 {
		return Log(-math.Expm1(x))
	}
	return math.Log1p(-math.Exp(x))
}

// LogAddExp is log(exp(a) + exp(b)).
func LogAddExp(a, b float64) float64 {
	if a == b { // also two infinities, whose difference is NaN
		return a + math.Ln2
	}
	return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b)))
}
