package dist

import (
	"math"
	"math/rand/v2"
)

func init() {
	register(&Family{
		Name:      "multivariate_t",
		Doc:       "The multivariate t distribution. Its covariance is scale·df/(df - 2), when df is above 2.",
		Params:    []Param{{Name: "df", Domain: Positive}, {Name: "location", Rank: 1}, {Name: "scale", Rank: 2}},
		build:     newMultivariateT,
		symmetric: true,
	})
}

// multivariateT in n dimensions has the density
// Γ((df+n)/2) (1 + q/df)^(-(df+n)/2) / (Γ(df/2) √det(df π scale)), where
// q = (x - location)' scale⁻¹ (x - location).
type multivariateT struct {
	ellipse
	df, logPeak float64
	conditional studentT
}

func newMultivariateT(s spec) (Distribution, error) {
	e, err := newEllipse(s, s.args[1], s.args[2])
	if err != nil {
		return nil, err
	}
	df, half := s.args[0].Values[0], float64(e.Dim())/2
	logPeak := logRising(halve(df), half) - half*(log(df)+math.Log(math.Pi)) - e.logVolume
	return &multivariateT{ellipse: e, df: df, logPeak: logPeak}, nil
}

func (d *multivariateT) exponent() float64 { return d.df + float64(d.Dim()) }

func (d *multivariateT) logDensityAt(q float64) float64 {
	logStretch := math.Log1p(q / d.df)
	if logStretch == inf {
		logStretch = logRatio(q, d.df)
	}
	return orImpossible(d.logPeak - d.exponent()/2*logStretch)
}

func (d *multivariateT) LogDensity(x []float64) float64 { return d.logDensityAt(d.distance(x)) }

func (d *multivariateT) Gradient(x, grad []float64) float64 {
	q := d.distance(x)
	d.pull(d.exponent()/(d.df+q), grad)
	return d.logDensityAt(q)
}

// Conditional is a t with n - 1 more degrees of freedom, whose scale grows with
// the other coordinates' distance. That is the least q along coordinate i.
func (d *multivariateT) Conditional(x []float64, i int) Univariate {
	mean, sd := d.along(x, i)
	copy(d.offset, x)
	d.offset[i] = mean
	df := d.df + float64(d.Dim()-1)
	d.conditional.Set([]float64{df, mean, sd * math.Sqrt((d.df+d.distance(d.offset))/df)})
	return &d.conditional
}

// Rand caps the spread where q would overflow, which a df far below 1 can reach.
func (d *multivariateT) Rand(rng *rand.Rand, dst []float64) {
	d.rand(rng, min(studentSpread(rng, d.df), 1e150), dst)
}

func (d *multivariateT) Clone() Distribution {
	return &multivariateT{ellipse: d.clone(), df: d.df, logPeak: d.logPeak}
}
