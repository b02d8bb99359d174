package dist

import (
	"math"
	"math/rand/v2"
)

func init() {
	register(&Family{
		Name:   "weibull",
		Doc:    "The Weibull distribution, with P(X > x) = exp(-(x/scale)^shape).",
		Params: []Param{{Name: "shape", Domain: Positive}, {Name: "scale", Domain: Positive}},
		create: func() Parametric { return new(weibull) },
	})
}

// weibull has the density shape H exp(-H) / x, for x > 0, where H = (x/scale)^shape.
type weibull struct {
	halfLine
	shape, scale       float64
	logShape, logScale memo
}

func (d *weibull) Set(params []float64) bool { return setPositive(params, &d.shape, &d.scale) }

func (d *weibull) logH(x float64) float64 { return d.shape * logRatio(max(x, 0), d.scale) }

func (d *weibull) fromLogH(logH float64) float64 {
	return positiveExp(d.logScale.of(log, d.scale) + logH/d.shape)
}

func (d *weibull) LogDensity(x float64) float64 {
	if !(x > 0) {
		return edgeDensity(x, d.shape, -log(d.scale))
	}
	logH := d.logH(x)
	return orImpossible(d.logShape.of(log, d.shape) + logH - math.Exp(logH) - log(x))
}

func (d *weibull) Score(x float64, dst []float64) {
	logH := d.logH(x)
	shortfall := 1 - math.Exp(logH)
	dst[0], dst[1] = (1+shortfall*logH)/d.shape, -d.shape*shortfall/d.scale
}

func (d *weibull) Slope(x float64) float64 { return over(d.shape*(1-math.Exp(d.logH(x)))-1, x) }
func (d *weibull) Rand(rng *rand.Rand) float64 {
	return d.fromLogH(math.Log(-math.Log(openUniform(rng))))
}
func (d *weibull) LogCDF(x float64) float64      { return logCDFOfHazard(d.logH(x)) }
func (d *weibull) LogSurvival(x float64) float64 { return -math.Exp(d.logH(x)) }
func (d *weibull) invert(goal tails) float64     { return d.fromLogH(logHazard(goal)) }
func (d *weibull) Quantile(p float64) float64    { return quantile(d, p) }
func (d *weibull) Clone() Univariate             { return copyOf(d) }
