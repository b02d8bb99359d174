package dist

import (
	"cmp"
	"math"
	"math/rand/v2"
)

func init() {
	register(&Family{
		Name:      "laplace",
		Doc:       "The Laplace or double exponential distribution.",
		Params:    locationScaleParams,
		create:    func() Parametric { return new(laplace) },
		symmetric: true,
	})
}

// laplace has the density exp(-|z|) / (2 scale), where z = (x - location)/scale.
type laplace struct{ locationScale }

func (d *laplace) LogDensity(x float64) float64 {
	return d.rescale(-math.Abs(d.standardise(x)) - math.Ln2)
}

func (d *laplace) Slope(x float64) float64        { return float64(cmp.Compare(d.location, x)) / d.scale }
func (d *laplace) Score(x float64, dst []float64) { d.score(x, d.Slope(x), dst) }
func (d *laplace) Rand(rng *rand.Rand) float64    { return d.place(rng.ExpFloat64() - rng.ExpFloat64()) }

func (d *laplace) tails(x float64) tails {
	z := d.standardise(x)
	return symmetricTails(z, -math.Abs(z)-math.Ln2)
}

func (d *laplace) invert(goal tails) float64 {
	return d.placeSymmetric(goal, func(logP float64) float64 { return logP + math.Ln2 })
}

func (d *laplace) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *laplace) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *laplace) Quantile(p float64) float64    { return quantile(d, p) }
func (d *laplace) Clone() Univariate             { return copyOf(d) }
