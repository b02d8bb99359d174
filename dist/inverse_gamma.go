package dist

import "math/rand/v2"

func init() {
	register(&Family{
		Name:   "inverse_gamma",
		Doc:    "The reciprocal of a gamma variable whose rate is scale.",
		Params: []Param{{Name: "shape", Domain: Positive}, {Name: "scale", Domain: Positive}},
		create: func() Parametric { return new(inverseGamma) },
	})
}

// inverseGamma has the density scale^shape x^(-shape-1) exp(-scale/x) / Γ(shape), for x > 0.
type inverseGamma struct {
	halfLine
	unitGamma
	scale    float64
	logScale memo
}

func (d *inverseGamma) Set(params []float64) bool { return setPositive(params, &d.shape, &d.scale) }

func (d *inverseGamma) LogDensity(x float64) float64 {
	if !(x > 0) {
		return -inf
	}
	logX := log(x)
	return d.logKernel(d.scale/x, d.logScale.of(log, d.scale)-logX) - logX
}

func (d *inverseGamma) Slope(x float64) float64 { return (d.scale/x - d.shape - 1) / x }

func (d *inverseGamma) Score(x float64, dst []float64) {
	dst[0], dst[1] = d.shapeScore(logRatio(d.scale, x)), d.shape/d.scale-1/x
}

func (d *inverseGamma) Rand(rng *rand.Rand) float64 {
	if d.shape < 1 {
		return positiveExp(d.logScale.of(log, d.scale) - LogGammaRand(rng, d.shape))
	}
	return inner(d.scale/GammaRand(rng, d.shape), 0, inf)
}

func (d *inverseGamma) tails(x float64) tails {
	return d.unitGamma.tails(d.scale/x, logRatio(d.scale, max(x, 0))).swapped()
}

func (d *inverseGamma) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *inverseGamma) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *inverseGamma) Quantile(p float64) float64    { return quantile(d, p) }
func (d *inverseGamma) Clone() Univariate             { return copyOf(d) }
