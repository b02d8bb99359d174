package dist

import (
	"math"
	"math/rand/v2"
)

func init() {
	register(&Family{
		Name:   "poisson",
		Doc:    "The Poisson distribution of counts, by its mean.",
		Params: []Param{{Name: "mean", Domain: NonNegative}},
		create: func() Parametric { return new(poisson) },
	})
}

// poisson has the mass mean^x exp(-mean) / x!, for x = 0, 1, ...
type poisson struct {
	discrete
	mean            float64
	logMean, atZero memo
}

func (d *poisson) Set(params []float64) bool {
	if len(params) != 1 {
		return false
	}
	d.mean = params[0]
	return isNonNegative(d.mean)
}

func (d *poisson) Support() (lower, upper float64) { return 0, times(d.mean, inf) }

func (d *poisson) LogDensity(x float64) float64 {
	if !isWhole(x) {
		return -inf
	}
	logMean := d.logMean.of(log, d.mean)
	if x < largeShape {
		return times(x, logMean) - d.mean - logFactorials[int(x)]
	}
	arrival := unitGamma{shape: x}
	return arrival.logKernel(d.mean, logMean) - math.Log(x)
}

func (d *poisson) tails(x float64) tails {
	if t, ok := outside(x, 0, inf); ok {
		return t
	}
	arrival := unitGamma{shape: math.Floor(x) + 1}
	return arrival.tails(d.mean, d.logMean.of(log, d.mean)).swapped()
}

func (d *poisson) Score(x float64, dst []float64) { dst[0] = over(x, d.mean) - 1 }
func (d *poisson) LogCDF(x float64) float64       { return d.tails(x).below }
func (d *poisson) LogSurvival(x float64) float64  { return d.tails(x).above }
func (d *poisson) Quantile(p float64) float64     { return quantile(d, p) }
func (d *poisson) Clone() Univariate              { return copyOf(d) }

func (d *poisson) Rand(rng *rand.Rand) float64 {
	switch {
	case !isNonNegative(d.mean):
		return math.NaN()
	case d.mean < 10:
		return walkUp(rng, d.atZero.of(math.Exp, -d.mean), d.mean, 0)
	}
	h := poissonHat(d.mean)
	return h.rand(rng, d.LogDensity)
}

// poissonHat is that of the method PTRS, for a mean of 10 or more. Its usual
// constants let the mass cross both hat and squeeze, by up to 0.6% at some
// means, so the hat is raised by 1% and the squeeze lowered to match.
func poissonHat(mean float64) hat {
	b := 0.931 + 2.53*math.Sqrt(mean)
	return hat{
		a: -0.059 + 0.02483*b, b: b, centre: mean + 0.43,
		scale: 1.01 * (1.1239 + 1.1328/(b-3.4)), squeeze: 0.98 * (0.9277 - 3.6224/(b-2)),
	}
}
