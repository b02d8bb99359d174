package dist

import (
	"math"

	"github.com/hastings/hastings/internal/special"
)

// largeShape is where differences of log gamma functions give way to Stirling's
// series, whose large terms can be cancelled on paper.
const largeShape = 256

var logFactorials = func() (table [largeShape]float64) {
	for k := range table {
		table[k] = logGamma(float64(k + 1))
	}
	return table
}()

func logGamma(x float64) float64 {
	if x < smallestNormal {
		return -log(x)
	}
	value, _ := math.Lgamma(x)
	return value
}

// stirlingError is log Γ(x) less (x - 1/2) log x - x + log √(2π), for x ≥ 30.
func stirlingError(x float64) float64 {
	r := 1 / (x * x)
	return (1.0/12 - r*(1.0/360-r*(1.0/1260-r/1680))) / x
}

// logRising is log Γ(x+n) - log Γ(x), without cancellation when n is small beside x.
func logRising(x, n float64) float64 {
	switch {
	case n < 1e-5*min(x, 30):
		return n * special.Digamma(x+n/2)
	case x < 30:
		return logGamma(x+n) - logGamma(x)
	}
	return (x-0.5)*math.Log1p(n/x) + n*(math.Log(x+n)-1) + stirlingError(x+n) - stirlingError(x)
}

// logBeta is the log of the beta function.
func logBeta(a, b float64) float64 {
	return logGamma(min(a, b)) - logRising(max(a, b), min(a, b))
}

// deviance is k log(k/m) + m - k, where m = k + gap and logM is its log.
func deviance(k, gap, logM float64) float64 {
	d := gap / k
	switch {
	case d < -0.5:
		return gap - k*(logM-math.Log(k))
	case !(math.Abs(d) < 0.1):
		return k * (d - math.Log1p(d))
	}
	// log(1+d) = 2 atanh(v), and the first term of that series cancels exactly.
	v := d / (2 + d)
	s := v * v
	return k * v * (d - 2*s*(1.0/3+s*(1.0/5+s*(1.0/7+s*(1.0/9+s*(1.0/11+s/13))))))
}

// continuedFraction evaluates first + a₁/(b₁ + a₂/(b₂ + ...)) by Lentz's method.
func continuedFraction(first float64, term func(m float64) (a, b float64)) float64 {
	value, c, d := first, first, 0.0
	for m := 1.0; m < 20000; m++ {
		a, b := term(m)
		c, d = b+a/c, 1/(b+a*d)
		value *= c * d
		if !(math.Abs(c*d-1) > 4e-16) {
			break
		}
	}
	return value
}
