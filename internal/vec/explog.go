package vec

import "math"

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
		dst[i] = logarithm(a[i])
	}
}

// logarithm is math.Log, which on amd64 is wrong for subnormal numbers.
func logarithm(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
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
		dst[i] = logAddExp(a[i], 0)
	}
}

// LogAddExp sets dst to log(exp(a) + exp(b)), without overflow.
func LogAddExp(dst, a, b []float64) {
	if a, b = a[:len(dst)], b[:len(dst)]; useAVX2 {
		logAddExpAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = logAddExp(a[i], b[i])
	}
}

func logAddExp(a, b float64) float64 {
	if a == b { // also two infinities, whose difference is NaN
		return a + math.Ln2
	}
	return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b)))
}

// LogGamma sets dst to the logarithm of the absolute value of the gamma function.
func LogGamma(dst, a []float64) {
	for i, v := range a[:len(dst)] {
		dst[i], _ = math.Lgamma(v)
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
func SumSoftplusSlope(slope, a []float64) (sum float64) {
	for len(a) > 0 {
		n := min(len(a), factorsPerLog)
		var part []float64
		if slope != nil {
			part, slope = slope[:n], slope[n:]
		}
		positive, excess := splitSoftplus(part, a[:n])
		sum += positive + math.Log1p(excess)
		a = a[n:]
	}
	return sum
}

// splitSoftplus gives the sum of max(a, 0), and the product of 1 + exp(-|a|) less 1.
func splitSoftplus(slope, a []float64) (positive, excess float64) {
	switch {
	case useAVX2 && slope == nil:
		return splitSoftplusAVX2(a)
	case useAVX2:
		return splitSoftplusSlopeAVX2(slope, a)
	}
	for i, v := range a {
		tail := math.Exp(-math.Abs(v))
		positive += max(v, 0)
		excess = excess*(1+tail) + tail
		if slope != nil {
			slope[i] = logistic(v, tail)
		}
	}
	return positive, excess
}
