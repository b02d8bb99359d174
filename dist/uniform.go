package dist

import (
	"fmt"
	"math"
	"math/rand/v2"
)

func init() {
	register(&Family{
		Name:   "uniform",
		Doc:    "Every value from lower to upper is equally likely.",
		Params: []Param{{Name: "lower"}, {Name: "upper"}},
		create: func() Parametric { return new(uniform) },
		conflict: func(p []float64) (string, string) {
			return "upper", fmt.Sprintf("upper must exceed lower by a finite amount, but lower is %v and upper is %v", p[0], p[1])
		},
		symmetric: true,
	})
}

// uniform has the density 1 / (upper - lower), from lower to upper.
type uniform struct {
	continuous
	lower, upper float64
	logWidth     memo
}

func (d *uniform) Set(params []float64) bool {
	if len(params) != 2 {
		return false
	}
	d.lower, d.upper = params[0], params[1]
	return isPositive(d.width())
}

func (d *uniform) width() float64 { return d.upper - d.lower }

func (d *uniform) LogDensity(x float64) float64 {
	if x >= d.lower && x <= d.upper {
		return -d.logWidth.of(log, d.width())
	}
	return -inf
}

func (d *uniform) tails(x float64) tails {
	if t, ok := outside(x, d.lower, d.upper); ok {
		return t
	}
	return tailsOfShares(x-d.lower, d.upper-x)
}

func (d *uniform) Quantile(p float64) float64 {
	switch {
	case !isProbability(p):
		return math.NaN()
	case p > 0.5:
		return d.upper - (1-p)*d.width()
	}
	return d.lower + p*d.width()
}

func (d *uniform) Support() (lower, upper float64) { return d.lower, d.upper }
func (d *uniform) Slope(float64) float64           { return 0 }
func (d *uniform) Score(_ float64, dst []float64)  { dst[0], dst[1] = 1/d.width(), -1/d.width() }
func (d *uniform) Rand(rng *rand.Rand) float64 {
	if x := d.lower + openUniform(rng)*d.width(); x < d.upper {
		return x
	}
	return d.upper
}
func (d *uniform) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *uniform) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *uniform) Clone() Univariate             { return copyOf(d) }
