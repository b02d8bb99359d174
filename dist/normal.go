package dist

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"

	"github.com/hastings/hastings/internal/special"
)

func init() {
	register(&Family{
		Name:      "normal",
		Doc:       "The normal distribution, by its mean and standard deviation.",
		Params:    []Param{{Name: "mean"}, {Name: "sd", Domain: Positive}},
		create:    func() Parametric { return new(normal) },
		symmetric: true,
	})
}

// normal has the density exp(-z²/2) / (sd √(2π)), where z = (x - mean)/sd.
type normal struct{ locationScale }

func (d *normal) LogDensity(x float64) float64 {
	z := d.standardise(x)
	return d.rescale(-0.5*z*z - logSqrt2Pi)
}

func (d *normal) Slope(x float64) float64        { return -d.standardise(x) / d.scale }
func (d *normal) Score(x float64, dst []float64) { d.score(x, d.Slope(x), dst) }
func (d *normal) Rand(rng *rand.Rand) float64    { return d.place(rng.NormFloat64()) }
func (d *normal) LogCDF(x float64) float64       { return special.LogPhi(d.standardise(x)) }
func (d *normal) LogSurvival(x float64) float64  { return special.LogPhi(-d.standardise(x)) }
func (d *normal) invert(goal tails) float64      { return d.placeSymmetric(goal, inverseLogPhi) }
func (d *normal) Quantile(p float64) float64     { return quantile(d, p) }
func (d *normal) Clone() Univariate              { return copyOf(d) }

// Probit is the standard normal quantile. It is NaN unless p is from 0 to 1.
func Probit(p float64) float64 {
	switch {
	case !isProbability(p):
		return math.NaN()
	case p > 0 && p < smallestNormal:
		return inverseLogPhi(log(p))
	}
	return mathext.NormalQuantile(p)
}

// inverseLogPhi inverts special.LogPhi, for a probability of at most a half.
func inverseLogPhi(logP float64) float64 {
	if logP > -600 {
		return Probit(math.Exp(logP))
	}
	z := -math.Sqrt2 * math.Sqrt(-logP)
	for range 4 {
		z -= (special.LogPhi(z) - logP) * special.MillsRatio(-z)
	}
	return z
}

// randBetween draws from a range by rejection, keeping a third of its candidates or more.
func (d *normal) randBetween(rng *rand.Rand, lower, upper float64) float64 {
	a, b, width := d.standardise(lower), d.standardise(upper), (upper-lower)/d.scale
	var x float64
	switch {
	case a >= 0:
		x = lower + d.scale*normalOvershoot(rng, a, width)
	case b <= 0:
		x = upper - d.scale*normalOvershoot(rng, -b, width)
	case width < 2:
		for ok := false; !ok; {
			z := a + width*rng.Float64()
			x, ok = d.place(z), rng.ExpFloat64() >= z*z/2
		}
	default:
		for ok := false; !ok; {
			z := rng.NormFloat64()
			x, ok = d.place(z), !(z < a || z > b)
		}
	}
	return inner(min(max(x, lower), upper), -inf, inf)
}

// normalOvershoot draws Z - a given that a ≤ Z ≤ a + width, for a ≥ 0, from
// exponential candidates (Robert, 1995).
func normalOvershoot(rng *rand.Rand, a, width float64) float64 {
	lead := 2 / (a + math.Sqrt(a*a+4))
	rate := a + lead
	for {
		e := rng.ExpFloat64() / rate
		if e > width {
			// Replace a miss by inversion, which is slower but cannot miss.
			e = -math.Log1p(rng.Float64()*math.Expm1(-rate*width)) / rate
		}
		if !(rng.ExpFloat64() < (e-lead)*(e-lead)/2) {
			return e
		}
	}
}
