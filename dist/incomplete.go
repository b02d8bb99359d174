package dist

import (
	"math"

	"github.com/hastings/hastings/internal/special"
)

// The regularised incomplete gamma and beta functions, as logs of both tails.
// Each is a kernel over a continued fraction for the smaller tail, with two
// exceptions. At a tiny shape the tail that the fraction gives is nearly 1, so
// a power series finds how far it falls short. At the centre of a huge shape the
// fraction is slow, and a saddlepoint formula is already right to 12 digits.
const (
	tinyShape = 0.01
	hugeShape = 1e7
	// centre bounds the deviance, z²/2, within which the saddlepoint formula is used.
	centre = 12.5
)

// unitGamma is the gamma distribution with rate 1. Its methods take z with its
// log, which still has meaning when z has underflowed.
type unitGamma struct {
	shape             float64
	logGamma, digamma memo
}

// logKernel is the log of z^shape exp(-z) / Γ(shape), the density of log Z.
func (g *unitGamma) logKernel(z, logZ float64) float64 {
	a := g.shape
	switch {
	case z == inf:
		return -inf
	case a < largeShape:
		return a*logZ - z - g.logGamma.of(logGamma, a)
	}
	return 0.5*math.Log(a) - logSqrt2Pi - stirlingError(a) - deviance(a, z-a, logZ)
}

// shapeScore is the derivative of logKernel with respect to the shape.
func (g *unitGamma) shapeScore(logZ float64) float64 {
	return logZ - g.digamma.of(special.Digamma, g.shape)
}

func (g *unitGamma) tails(z, logZ float64) tails {
	a := g.shape
	if t, ok := outside(logZ, -math.MaxFloat64, inf); ok {
		return t
	}
	if z == inf {
		return afterSupport
	}
	if a > hugeShape {
		if dev := deviance(a, z-a, logZ); dev < centre {
			return saddlepoint(dev, (z-a)/math.Sqrt(a), 2/math.Sqrt(a))
		}
	}
	if z-a >= 1 {
		fraction := continuedFraction(z-a+1, func(m float64) (float64, float64) {
			return m * (a - m), z - a + 1 + 2*m
		})
		return tailsAbove(g.logKernel(z, logZ) - math.Log(fraction))
	}
	if a < tinyShape {
		return tailsBelow(a*logZ - logRising(1, a) + logPowerSeries(a, z, 0))
	}
	return tailsBelow(g.logKernel(z, logZ) - logLowerFraction(a, z, 0, a-z))
}

// unitBeta is the beta distribution with shapes a and b.
type unitBeta struct {
	a, b                         float64
	logBeta                      memo
	digammaA, digammaB, digammaN memo
}

// logKernel is the log of x^a y^b / B(a, b), the density of logit X.
func (d *unitBeta) logKernel(p proportion) float64 {
	a, b := d.a, d.b
	if min(a, b) < largeShape {
		return a*p.logX + b*p.logY - d.logBeta.ofPair(logBeta, a, b)
	}
	n := a + b
	peak := -0.5*log(1/a+1/b) - logSqrt2Pi + stirlingError(n) - stirlingError(a) - stirlingError(b)
	return orImpossible(peak - d.deviance(p))
}

// shortfall is a - (a+b)x, which is positive below the mean.
// It works from the smaller of x and y, as the larger may have been rounded.
func (d *unitBeta) shortfall(p proportion) float64 {
	a, b := d.a/2, d.b/2 // Halved, their sum cannot overflow.
	if p.x < p.y {
		return 2 * math.FMA(-(a+b), p.x, a)
	}
	return 2 * math.FMA(a+b, p.y, -b)
}

func (d *unitBeta) deviance(p proportion) float64 {
	gap, logN := d.shortfall(p), math.Log(d.a/2+d.b/2)+math.Ln2
	return deviance(d.a, -gap, logN+p.logX) + deviance(d.b, gap, logN+p.logY)
}

// shapeScores gives the derivatives of logKernel with respect to a and b.
func (d *unitBeta) shapeScores(logX, logY float64) (da, db float64) {
	both := d.digammaN.of(special.Digamma, d.a+d.b)
	return logX + both - d.digammaA.of(special.Digamma, d.a), logY + both - d.digammaB.of(special.Digamma, d.b)
}

func (d *unitBeta) tails(p proportion) tails {
	if t, ok := outside(p.logX-p.logY, -math.MaxFloat64, inf); ok {
		return t
	}
	a, b, gap := d.a, d.b, d.shortfall(p)
	if min(a, b) > hugeShape {
		if dev := d.deviance(p); dev < centre {
			sd := math.Sqrt(a / (a + b) * b)
			return saddlepoint(dev, -gap/sd, 2*(b-a)/(a+b)/sd)
		}
	}
	if gap+p.y-p.x >= 0 {
		return tailsBelow(logNearTail(a, b, p, gap, d.logKernel(p)))
	}
	return tailsAbove(logNearTail(b, a, p.swapped(), -gap, d.logKernel(p)))
}

// logNearTail is log I_x(a, b), for x ≤ (a+1)/(a+b+2).
func logNearTail(a, b float64, p proportion, gap, logKernel float64) float64 {
	if a < tinyShape {
		return a*p.logX - logRising(1, a) + logRising(b, a) + logPowerSeries(a, b*p.x, p.x)
	}
	if logKernel == -inf {
		return -inf
	}
	return logKernel - logLowerFraction(a, b*p.x, p.x, gap)
}

// logLowerFraction is the log of the kernel over the lower tail of the beta
// distribution at x, where z = bx and gap = a - (a+b)x. With x = 0 it is the
// limit as b grows, which is the gamma distribution at z.
func logLowerFraction(a, z, x, gap float64) float64 {
	return math.Log(continuedFraction(a/(a+1)*(gap+1), func(m float64) (float64, float64) {
		odd := a + 2*m - 1
		r := m * ((z - m*x) / odd)
		return r * ((a + m - 1) / odd) * ((a+m-1)*x + z), m + r + (a+m)/(odd+2)*(gap+1+m*(2-x))
	}))
}

// logPowerSeries is the log of 1 + a Σ (1-b)ₙ xⁿ / (n! (a+n)), with z = bx. As
// in logLowerFraction, x = 0 gives the gamma distribution's series.
func logPowerSeries(a, z, x float64) float64 {
	sum, term := 0.0, 1.0
	for n := 1.0; math.Abs(term) > 1e-17*math.Abs(sum); n++ {
		term *= x - z/n
		sum += term / (a + n)
	}
	return math.Log1p(a * sum)
}

// saddlepoint is Lugannani and Rice's formula, Φ(w) + φ(w)(1/w - 1/u), where
// w²/2 is the deviance and u is the distance from the mean in standard deviations.
func saddlepoint(deviance, u, skewness float64) tails {
	w := math.Copysign(math.Sqrt(2*deviance), u)
	correction := skewness / 6
	if math.Abs(w) > 1e-3 {
		correction = 1/w - 1/u
	}
	correction *= math.Exp(-deviance - logSqrt2Pi)
	if w < 0 {
		return tailsBelow(math.Log(0.5*math.Erfc(-w/math.Sqrt2) + correction))
	}
	return tailsAbove(math.Log(0.5*math.Erfc(w/math.Sqrt2) - correction))
}
