package dist

import (
	"fmt"
	"math"
	"math/rand/v2"
)

func init() {
	register(&Family{
		Name:   "discrete_uniform",
		Doc:    "Every whole number from lower to upper is equally likely.",
		Params: []Param{{Name: "lower", Domain: Integer}, {Name: "upper", Domain: Integer}},
		create: func() Parametric { return new(discreteUniform) },
		conflict: func(p []float64) (string, string) {
			return "upper", fmt.Sprintf("lower must be at most upper, but they are %v and %v", p[0], p[1])
		},
		symmetric: true,
	})
}

// discreteUniform has the mass 1 / (upper - lower + 1), for x = lower, ..., upper.
type discreteUniform struct {
	discrete
	lower, upper float64
	logCount     memo
}

func (d *discreteUniform) Set(params []float64) bool {
	if len(params) != 2 {
		return false
	}
	d.lower, d.upper = params[0], params[1]
	return Integer.Contains(d.lower) && Integer.Contains(d.upper) && d.lower <= d.upper
}

func (d *discreteUniform) LogDensity(x float64) float64 {
	if x < d.lower || x > d.upper || x != math.Floor(x) {
		return -inf
	}
	return -d.logCount.of(log, d.upper-d.lower+1)
}

func (d *discreteUniform) Rand(rng *rand.Rand) float64 {
	return float64(int64(d.lower) + rng.Int64N(max(int64(d.upper)-int64(d.lower)+1, 1)))
}

func (d *discreteUniform) logMass(lower, upper float64) float64 {
	t := window(d, lower, upper)
	return orImpossible(logRatio(t.upper-t.lower+1, d.upper-d.lower+1))
}

func (d *discreteUniform) tails(x float64) tails {
	if t, ok := outside(x, d.lower, d.upper); ok {
		return t
	}
	return tailsOfShares(math.Floor(x)-d.lower+1, d.upper-math.Floor(x))
}

func (d *discreteUniform) Support() (lower, upper float64) { return d.lower, d.upper }
func (d *discreteUniform) Score(_ float64, dst []float64)  { dst[0], dst[1] = 0, 0 }
func (d *discreteUniform) LogCDF(x float64) float64        { return d.tails(x).below }
func (d *discreteUniform) LogSurvival(x float64) float64   { return d.tails(x).above }
func (d *discreteUniform) Quantile(p float64) float64      { return quantile(d, p) }
func (d *discreteUniform) Clone() Univariate               { return copyOf(d) }
