package dist

import "math/rand/v2"

func init() {
	register(&Family{
		Name:      "multivariate_normal",
		Doc:       "The multivariate normal distribution, by its mean vector and covariance matrix.",
		Params:    []Param{{Name: "mean", Rank: 1}, {Name: "covariance", Rank: 2}},
		build:     newMultivariateNormal,
		symmetric: true,
	})
}

// multivariateNormal has the density exp(-q/2) / √det(2π covariance), where
// q = (x - mean)' covariance⁻¹ (x - mean).
type multivariateNormal struct {
	ellipse
	logPeak     float64
	conditional normal
}

func newMultivariateNormal(s spec) (Distribution, error) {
	e, err := newEllipse(s, s.args[0], s.args[1])
	if err != nil {
		return nil, err
	}
	return &multivariateNormal{ellipse: e, logPeak: -float64(e.Dim())*logSqrt2Pi - e.logVolume}, nil
}

func (d *multivariateNormal) LogDensity(x []float64) float64 {
	return orImpossible(d.logPeak - d.distance(x)/2)
}

func (d *multivariateNormal) Gradient(x, grad []float64) float64 {
	logDensity := d.LogDensity(x)
	d.pull(1, grad)
	return logDensity
}

func (d *multivariateNormal) Conditional(x []float64, i int) Univariate {
	d.conditional.location, d.conditional.scale = d.along(x, i)
	return &d.conditional
}

func (d *multivariateNormal) Rand(rng *rand.Rand, dst []float64) { d.rand(rng, 1, dst) }

func (d *multivariateNormal) Clone() Distribution {
	return &multivariateNormal{ellipse: d.clone(), logPeak: d.logPeak}
}
