package dist

import (
	"math"
	"math/rand/v2"

	"github.com/hastings/hastings/internal/special"
)

func init() {
	register(&Family{
		Name:      "logistic",
		Doc:       "The logistic distribution, whose CDF is the inverse logit of (x - location)/scale.",
		Params:    locationScaleParams,
		create:    func() Parametric { return new(logistic) },
		symmetric: true,
	})
}

// logistic has the density exp(-z) / (scale (1 + exp(-z))²), where z = (x - location)/scale.
type logistic struct{ locationScale }

func (d *logistic) LogDensity(x float64) float64 {
	z := -math.Abs(d.standardise(x))
	return d.rescale(z - 2*special.Softplus(z))
}

func (d *logistic) Rand(rng *rand.Rand) float64 {
	u := openUniform(rng)
	return d.place(math.Log(u / (1 - u)))
}

func (d *logistic) Slope(x float64) float64        { return -math.Tanh(d.standardise(x)/2) / d.scale }
func (d *logistic) Score(x float64, dst []float64) { d.score(x, d.Slope(x), dst) }
func (d *logistic) LogCDF(x float64) float64       { return -special.Softplus(-d.standardise(x)) }
func (d *logistic) LogSurvival(x float64) float64  { return -special.Softplus(d.standardise(x)) }
func (d *logistic) invert(goal tails) float64      { return d.place(goal.below - goal.above) }
func (d *logistic) Quantile(p float64) float64     { return quantile(d, p) }
func (d *logistic) Clone() Univariate              { return copyOf(d) }
