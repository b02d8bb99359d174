package dist

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sort"
)

func init() {
	register(&Family{
		Name:     "categorical",
		Doc:      "The values 1 to K, with probabilities in proportion to K weights.",
		Params:   []Param{weightsParam},
		create:   func() Parametric { return new(categorical) },
		conflict: weightsConflict,
	})
}

var weightsParam = Param{Name: "weights", Domain: NonNegative, Rank: 1}

func weightsConflict(weights []float64) (param, message string) {
	return "weights", fmt.Sprintf("weights must have a positive, finite sum, not %v", sum(weights))
}

// categorical has the mass weights[x] / Σ weights, for x = 1, ..., K. Set
// allocates only when K is larger than it has been before.
type categorical struct {
	discrete
	weights, cumulative []float64
	total               float64
}

func (d *categorical) Set(params []float64) bool {
	d.weights = append(d.weights[:0], params...)
	d.cumulative = append(d.cumulative[:0], params...)
	total, valid := 0.0, true
	for i, w := range params {
		total += w
		d.cumulative[i], valid = total, valid && w >= 0
	}
	d.total = total
	return valid && isPositive(total)
}

func (d *categorical) Support() (lower, upper float64) {
	first, last := 1, len(d.weights)
	for first < last && d.weights[first-1] == 0 {
		first++
	}
	for first < last && d.weights[last-1] == 0 {
		last--
	}
	return float64(first), float64(last)
}

func (d *categorical) has(x float64) bool {
	return x >= 1 && x <= float64(len(d.weights)) && isWhole(x)
}

func (d *categorical) LogDensity(x float64) float64 {
	if !d.has(x) {
		return -inf
	}
	return logRatio(d.weights[int(x)-1], d.total)
}

func (d *categorical) Score(x float64, dst []float64) {
	for i := range d.weights {
		dst[i] = -1 / d.total
	}
	if d.has(x) {
		dst[int(x)-1] += 1 / d.weights[int(x)-1]
	}
}

func (d *categorical) Rand(rng *rand.Rand) float64 {
	u := rng.Float64()
	return float64(1 + sort.Search(len(d.weights)-1, func(i int) bool { return d.cumulative[i]/d.total > u }))
}

func (d *categorical) logMass(lower, upper float64) float64 {
	lower, upper = max(math.Ceil(lower), 1), min(upper, float64(len(d.weights)))
	if !(lower <= upper) {
		return -inf
	}
	return logRatio(sum(d.weights[int(lower)-1:int(upper)]), d.total)
}

func (d *categorical) tails(x float64) tails {
	if t, ok := outside(x, 1, float64(len(d.weights))); ok {
		return t
	}
	return tailsOfShares(d.cumulative[int(x)-1], sum(d.weights[int(x):]))
}

func (d *categorical) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *categorical) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *categorical) Quantile(p float64) float64    { return quantile(d, p) }

func (d *categorical) Clone() Univariate {
	c := new(categorical)
	c.Set(d.weights)
	return c
}

func sum(values []float64) float64 {
	total := 0.0
	for _, v := range values {
		total += v
	}
	return total
}
