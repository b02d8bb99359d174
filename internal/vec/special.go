package vec

import (
	"math"

	"github.com/hastings/hastings/internal/special"
)

// These three are within about 1e-13 of their value, or of 1 if that is more.

// LogGamma sets dst to the logarithm of the gamma function of a. It is NaN below 0.
func LogGamma(dst, a []float64) {
	if a = a[:len(dst)]; useAVX2 {
		logGammaAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = special.LogGamma(a[i])
	}
}

// Digamma sets dst to the derivative of LogGamma. It is NaN unless a is positive.
func Digamma(dst, a []float64) {
	if a = a[:len(dst)]; useAVX2 {
		digammaAVX2(dst, a)
		return
	}
	for i, x := range a {
		if dst[i] = math.NaN(); x > 0 {
			dst[i] = special.Digamma(x)
		}
	}
}

// LogPhi sets dst to the log of the standard normal distribution function at a.
func LogPhi(dst, a []float64) {
	if a = a[:len(dst)]; useAVX2 {
		logPhiAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = special.LogPhi(a[i])
	}
}
