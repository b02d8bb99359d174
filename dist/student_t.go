package dist

import (
	"math"
	"math/rand/v2"

	"github.com/hastings/hastings/internal/special"
)

func init() {
	register(&Family{
		Name:      "student_t",
		Doc:       "Student's t distribution with df degrees of freedom, shifted and scaled.",
		Params:    append([]Param{{Name: "df", Domain: Positive}}, locationScaleParams...),
		create:    func() Parametric { return new(studentT) },
		symmetric: true,
	})
}

// studentT has the density (1 + z²/df)^(-(df+1)/2) / (scale √df B(df/2, 1/2)),
// where z = (x - location)/scale.
type studentT struct {
	locationScale
	df float64
	// share is the distribution of df/(df + Z²).
	share   unitBeta
	logPeak memo
}

func (d *studentT) Set(params []float64) bool {
	if len(params) != 3 {
		return false
	}
	d.df = params[0]
	d.share.a, d.share.b = halve(d.df), 0.5
	return isPositive(d.df) && d.locationScale.Set(params[1:])
}

func studentLogPeak(df float64) float64 { return -0.5*log(df) - logBeta(halve(df), 0.5) }

// logOdds is log(z²/df), which is finite even where z² is not.
func (d *studentT) logOdds(x float64) float64 {
	return 2*logRatio(math.Abs(x-d.location), d.scale) - log(d.df)
}

// logStretch is log(1 + z²/df).
func (d *studentT) logStretch(x float64) float64 {
	z := d.standardise(x)
	if odds := z * z / d.df; odds < inf {
		return math.Log1p(odds)
	}
	return special.Softplus(d.logOdds(x))
}

func (d *studentT) LogDensity(x float64) float64 {
	return d.rescale(d.logPeak.of(studentLogPeak, d.df) - (d.df+1)/2*d.logStretch(x))
}

func (d *studentT) Slope(x float64) float64 {
	z := d.standardise(x)
	return -(d.df + 1) / (d.df/z + z) / d.scale
}

func (d *studentT) Score(x float64, dst []float64) {
	slope := d.Slope(x)
	shapeScore, _ := d.share.shapeScores(-d.logStretch(x), 0)
	dst[0] = (shapeScore - (1+slope*(x-d.location))/d.df) / 2
	d.score(x, slope, dst[1:])
}

func (d *studentT) Rand(rng *rand.Rand) float64 {
	return d.place(times(rng.NormFloat64(), studentSpread(rng, d.df)))
}

// studentSpread draws √(df/χ²), the factor that turns a normal draw into a t draw.
func studentSpread(rng *rand.Rand, df float64) float64 {
	shape := halve(df)
	if shape >= 1 {
		return math.Sqrt(shape / GammaRand(rng, shape))
	}
	return math.Exp((log(shape) - LogGammaRand(rng, shape)) / 2)
}

func (d *studentT) tails(x float64) tails {
	bothSides := d.share.tails(proportionFromLogit(-d.logOdds(x))).below
	return symmetricTails(x-d.location, bothSides-math.Ln2)
}

func (d *studentT) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *studentT) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *studentT) Clone() Univariate             { return copyOf(d) }

func (d *studentT) Quantile(p float64) float64 {
	if p == 0.5 {
		return d.location
	}
	return quantile(d, p)
}
