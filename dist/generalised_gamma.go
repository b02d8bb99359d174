package dist

import (
	"math"
	"math/rand/v2"
)

func init() {
	register(&Family{
		Name: "generalised_gamma",
		Doc:  "A positive value for which (rate·x)^power is gamma, with the given shape and rate 1.",
		Params: []Param{
			{Name: "shape", Domain: Positive}, {Name: "rate", Domain: Positive}, {Name: "power", Domain: Positive},
		},
		create: func() Parametric { return new(generalisedGamma) },
	})
}

// generalisedGamma has the density power z^shape exp(-z) / (x Γ(shape)), for
// x > 0, where z = (rate x)^power.
type generalisedGamma struct {
	halfLine
	unitGamma
	rate, power       float64
	logRate, logPower memo
}

func (d *generalisedGamma) Set(params []float64) bool {
	return setPositive(params, &d.shape, &d.rate, &d.power)
}

func (d *generalisedGamma) z(logX float64) (z, logZ float64) {
	logZ = d.power * (d.logRate.of(log, d.rate) + logX)
	return math.Exp(logZ), logZ
}

func (d *generalisedGamma) LogDensity(x float64) float64 {
	if !(x > 0) {
		return edgeDensity(x, d.shape*d.power, log(d.rate)-logGamma(d.shape+1))
	}
	logX := log(x)
	return d.logKernel(d.z(logX)) + d.logPower.of(log, d.power) - logX
}

func (d *generalisedGamma) Slope(x float64) float64 {
	z, _ := d.z(log(x))
	return over(d.power*(d.shape-z)-1, x)
}

func (d *generalisedGamma) Score(x float64, dst []float64) {
	z, logZ := d.z(log(x))
	dst[0], dst[1], dst[2] = d.shapeScore(logZ), d.power*(d.shape-z)/d.rate, (1+(d.shape-z)*logZ)/d.power
}

func (d *generalisedGamma) Rand(rng *rand.Rand) float64 {
	return positiveExp(LogGammaRand(rng, d.shape)/d.power - d.logRate.of(log, d.rate))
}

func (d *generalisedGamma) tails(x float64) tails { return d.unitGamma.tails(d.z(log(max(x, 0)))) }

func (d *generalisedGamma) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *generalisedGamma) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *generalisedGamma) Quantile(p float64) float64    { return quantile(d, p) }
func (d *generalisedGamma) Clone() Univariate             { return copyOf(d) }
