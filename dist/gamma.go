package dist

import "math/rand/v2"

func init() {
	register(&Family{
		Name:   "gamma",
		Doc:    "The gamma distribution, with mean shape/rate.",
		Params: []Param{{Name: "shape", Domain: Positive}, {Name: "rate", Domain: Positive}},
		create: func() Parametric { return new(gamma) },
	})
}

// gamma has the density rate^shape x^(shape-1) exp(-rate x) / Γ(shape), for x > 0.
type gamma struct {
	halfLine
	unitGamma
	rate    float64
	logRate memo
}

func (d *gamma) Set(params []float64) bool { return setPositive(params, &d.shape, &d.rate) }

func (d *gamma) LogDensity(x float64) float64 {
	if !(x > 0) {
		return edgeDensity(x, d.shape, log(d.rate))
	}
	logX := log(x)
	return d.logKernel(d.rate*x, d.logRate.of(log, d.rate)+logX) - logX
}

func (d *gamma) Slope(x float64) float64 { return over(d.shape-1, x) - d.rate }

func (d *gamma) Score(x float64, dst []float64) {
	dst[0], dst[1] = d.shapeScore(d.logRate.of(log, d.rate)+log(x)), d.shape/d.rate-x
}

func (d *gamma) Rand(rng *rand.Rand) float64 {
	if d.shape < 1 {
		return positiveExp(LogGammaRand(rng, d.shape) - d.logRate.of(log, d.rate))
	}
	return inner(GammaRand(rng, d.shape)/d.rate, 0, inf)
}

func (d *gamma) tails(x float64) tails {
	return d.unitGamma.tails(d.rate*x, d.logRate.of(log, d.rate)+log(max(x, 0)))
}

func (d *gamma) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *gamma) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *gamma) Quantile(p float64) float64    { return quantile(d, p) }
func (d *gamma) Clone() Univariate             { return copyOf(d) }
