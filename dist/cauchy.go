package dist

import (
	"math"
	"math/rand/v2"
)

func init() {
	register(&Family{
		Name:      "cauchy",
		Doc:       "The Cauchy distribution, by its median and half its interquartile range.",
		Params:    locationScaleParams,
		create:    func() Parametric { return new(cauchy) },
		symmetric: true,
	})
}

// cauchy has the density 1 / (π scale (1 + z²)), where z = (x - location)/scale.
// It is Student's t with one degree of freedom, whose tails have a closed form.
type cauchy struct{ studentT }

func (d *cauchy) Set(params []float64) bool {
	return len(params) == 2 && d.studentT.Set([]float64{1, params[0], params[1]})
}

func (d *cauchy) Score(x float64, dst []float64) { d.score(x, d.Slope(x), dst) }

func (d *cauchy) Rand(rng *rand.Rand) float64 {
	return d.place(math.Tan(math.Pi * (openUniform(rng) - 0.5)))
}

func (d *cauchy) tails(x float64) tails {
	z := d.standardise(x)
	if math.Abs(z) > 1e300 {
		return d.studentT.tails(x)
	}
	return symmetricTails(z, math.Log(math.Atan2(1, math.Abs(z))/math.Pi))
}

func (d *cauchy) invert(goal tails) float64 {
	return d.placeSymmetric(goal, func(logP float64) float64 {
		p := math.Exp(logP)
		if p > 0.25 {
			return math.Tan(math.Pi * (p - 0.5))
		}
		return -1 / math.Tan(math.Pi*p)
	})
}

func (d *cauchy) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *cauchy) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *cauchy) Quantile(p float64) float64    { return quantile(d, p) }
func (d *cauchy) Clone() Univariate             { return copyOf(d) }
