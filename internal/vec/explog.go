package vec

import (
	"math"

	"github.com/hastings/hastings/internal/special"
)

// Exp sets dst to the exponential of a, within 2 ulp.
func Exp(dst, a []float64) {
	if a = a[:len(dst)]; useAVX2 {
		expAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = math.Exp(a[i])
	}
}

// Log sets dst to the natural logarithm of a, within 2 ulp.
func Log(dst, a []float64) {
	if a = a[:len(dst)]; useAVX2 {
		logAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = special.Log(a[i])
	}
}

// Logistic sets dst to 1/(1 + exp(-a)), within 4 ulp in both tails.
func Logistic(dst, a []float64) {
	if a = a[:len(dst)]; useAVX2 {
		logisticAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = logistic(a[i], math.Exp(-math.Abs(a[i])))
	}
}

// logistic is 1/(1 + exp(-x)), given tail = exp(-|x|).
func logistic(x, tail float64) float64 {
	if x < 0 {
		return tail / (1 + tail)
	}
	return 1 / (1 + tail)
}

// Softplus sets dst to log(1 + exp(a)), within 4 ulp in both tails.
func Softplus(dst, a []float64) {
	if a = a[:len(dst)]; useAVX2 {
		softplusAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = special.LogAddExp(a[i], 0)
	}
}

// LogAddExp sets dst to log(exp(a) + exp(b)), without overflow.
func LogAddExp(dst, a, b []float64) {
	if a, b = a[:len(dst)], b[:len(dst)]; useAVX2 {
		logAddExpAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = special.LogAddExp(a[i], b[i])
	}
}

// factorsPerLog is how many factors from 1 to 2 can be multiplied without overflow.
const factorsPerLog = 1008

// SumLog adds up log(a), with an absolute error of about 1e-16 a term. It is NaN
// if any element is negative, and otherwise minus infinity if any is 0.
func SumLog(a []float64) (sum float64) {
	for len(a) > 0 {
		n := min(len(a), factorsPerLog)
		fraction, exponent := splitProduct(a[:n])
		sum += math.Log(fraction) + exponent*math.Ln2
		a = a[n:]
	}
	return sum
}

// splitProduct gives the product of a as fraction * 2^exponent.
func splitProduct(a []float64) (fraction, exponent float64) {
	if useAVX2 {
		// The assembly gives NaN unless every element is positive, finite and normal.
		if fraction, exponent = splitProductAVX2(a); !math.IsNaN(fraction) {
			return fraction, exponent
		}
	}
	fraction, exponent = 1, 0
	for _, v := range a {
		if v < 0 {
			return math.NaN(), 0
		}
		f, e := math.Frexp(v)
		fraction *= 2 * f
		exponent += float64(e - 1)
	}
	f, e := math.Frexp(fraction)
	return 2 * f, exponent + float64(e-1)
}

// SumSoftplus adds up log(1 + exp(a)), and keeps its relative accuracy however
// small the terms are.
func SumSoftplus(a []float64) float64 { return SumSoftplusSlope(nil, a) }

// SumSoftplusSlope is SumSoftplus, and also writes the derivative of each term,
// logistic(a), unless slope is nil.
func SumSoftplusSlope(slope, a []float64) float64 { return SumLogAddExp(slope, a, nil) }

// SumLogAddExp adds up log(exp(a) + exp(b)). Unless share is nil, it writes there the
// derivative of each term in a. It is NaN if a pair are both the same infinity.
// A nil b stands for zeros.
func SumLogAddExp(share, a, b []float64) (sum float64) {
	for len(a) > 0 {
		n := min(len(a), factorsPerLog)
		larger, excess := splitLogAddExp(behead(&share, n), behead(&a, n), behead(&b, n))
		sum += larger + math.Log1p(excess)
	}
	return sum
}

// behead takes the first n elements off a slice that is not nil.
func behead(s *[]float64, n int) (head []float64) {
	if *s != nil {
		head, *s = (*s)[:n], (*s)[n:]
	}
	return head
}

// splitLogAddExp gives the sum of max(a, b), and the product of 1 + exp(-|a - b|) less 1.
func splitLogAddExp(share, a, b []float64) (larger, excess float64) {
	switch {
	case !useAVX2:
	case b == nil && share == nil:
		return splitSoftplusAVX2(a)
	case b == nil:
		return splitSoftplusSlopeAVX2(share, a)
	case share == nil:
		return splitLogAddExpAVX2(a, b)
	default:
		return splitLogAddExpSlopeAVX2(share, a, b)
	}
	for i, x := range a {
		y := 0.0
		if b != nil {
			y = b[i]
		}
		tail := math.Exp(-math.Abs(x - y))
		larger += max(x, y)
		excess = excess*(1+tail) + tail
		if share != nil {
			share[i] = logistic(x-y, tail)
		}
	}
	return larger, excess
}
