package dist

import (
	"math"
	"math/rand/v2"
)

func init() {
	register(&Family{
		Name:   "exponential",
		Doc:    "The exponential distribution, with mean 1/rate.",
		Params: []Param{{Name: "rate", Domain: Positive}},
		create: func() Parametric { return new(exponential) },
	})
}

// exponential has the density rate exp(-rate x), for x ≥ 0.
type exponential struct {
	halfLine
	rate    float64
	logRate memo
}

func (d *exponential) Set(params []float64) bool {
	if len(params) != 1 {
		return false
	}
	d.rate = params[0]
	return isPositive(d.rate)
}

func (d *exponential) LogDensity(x float64) float64 {
	if x >= 0 {
		return d.logRate.of(log, d.rate) - d.rate*x
	}
	return -inf
}

func (d *exponential) Slope(float64) float64          { return -d.rate }
func (d *exponential) Score(x float64, dst []float64) { dst[0] = 1/d.rate - x }
func (d *exponential) Rand(rng *rand.Rand) float64    { return inner(rng.ExpFloat64()/d.rate, 0, inf) }
func (d *exponential) LogCDF(x float64) float64       { return logCDFOfHazard(log(d.rate) + log(max(x, 0))) }
func (d *exponential) LogSurvival(x float64) float64  { return -d.rate * max(x, 0) }
func (d *exponential) invert(goal tails) float64      { return positiveExp(logHazard(goal) - log(d.rate)) }
func (d *exponential) Quantile(p float64) float64     { return quantile(d, p) }
func (d *exponential) Clone() Univariate              { return copyOf(d) }

// logCDFOfHazard is log(1 - exp(-H)), from the log of the cumulative hazard H.
func logCDFOfHazard(logH float64) float64 {
	if logH < -40 {
		return logH
	}
	return log1mExp(-math.Exp(logH))
}

// logHazard is the log of the cumulative hazard at a point with the given tails.
func logHazard(t tails) float64 {
	switch {
	case t.below < -40:
		return t.below
	case t.below < t.above:
		return math.Log(-log1mExp(t.below))
	}
	return math.Log(-t.above)
}
