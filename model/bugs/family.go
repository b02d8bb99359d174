package bugs

import (
	"math"
	"math/rand/v2"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/model/expr"
)

// use is something that a model asks of a univariate family.
type use struct {
	name   string
	bounds expr.Range
	random bool
	cost   int
	// value computes it from the arguments that come before the parameters.
	value func(rng *rand.Rand, d dist.Univariate, args []float64) float64
}

var (
	densityUse = &use{name: "density", bounds: expr.Reals, cost: 50, value: func(_ *rand.Rand, d dist.Univariate, x []float64) float64 {
		return d.LogDensity(x[0])
	}}
	massUse = &use{name: "mass", bounds: expr.NonPositive, cost: 300, value: func(_ *rand.Rand, d dist.Univariate, ends []float64) float64 {
		return dist.LogMass(d, ends[0], ends[1])
	}}
	quantileUse = &use{name: "quantile", bounds: expr.Reals, cost: 2000, value: func(_ *rand.Rand, d dist.Univariate, p []float64) float64 {
		return d.Quantile(p[0])
	}}
	drawUse = &use{name: "draw", bounds: expr.Reals, random: true, cost: 30, value: func(rng *rand.Rand, d dist.Univariate, _ []float64) float64 {
		return d.Rand(rng)
	}}
	drawBetweenUse = &use{name: "draw between", bounds: expr.Reals, random: true, cost: 200, value: func(rng *rand.Rand, d dist.Univariate, ends []float64) float64 {
		return drawBetween(rng, d, ends[0], ends[1])
	}}
	typicalUse = &use{name: "typical", bounds: expr.Reals, random: true, cost: 3000, value: drawTypical}
)

func drawBetween(rng *rand.Rand, d dist.Univariate, lower, upper float64) float64 {
	// Most bounds cut off little, and then this needs no distribution function.
	for range 2 {
		if x := d.Rand(rng); lower <= x && x <= upper {
			return x
		}
	}
	return dist.RandBetween(rng, d, lower, upper)
}

// drawTypical draws a start. A vague prior is no guide to where the posterior lies,
// and its draws overflow. So the draw is kept near the median or, for a scale, to
// values of order 1. The third argument is the width of that window. A narrow one
// closes on the median, where JAGS starts, and where its users' models are valid.
func drawTypical(rng *rand.Rand, d dist.Univariate, args []float64) float64 {
	lower, upper := d.Support()
	lower, upper, width := max(lower, args[0]), min(upper, args[1]), args[2]
	if d.Discrete() {
		return drawBetween(rng, d, lower, upper)
	}
	median := min(max(d.Quantile(0.5), lower), upper)
	from, to := median-width, median+width
	switch gap, wide := min(median-lower, upper-median), max(width, 1); {
	case width < 0.05 && gap > 1e-3:
		from, to = median-width*min(gap, 1), median+width*min(gap, 1)
	case upper-lower <= 2*wide:
		margin := (upper - lower) / (4 * wide)
		from, to = lower+margin, upper-margin
	case lower > -wide:
		from, to = lower+0.5/wide, lower+2*wide
	case upper < wide:
		from, to = upper-2*wide, upper-0.5/wide
	}
	// A window that the prior all but rules out is no better than the prior.
	if min(dist.LogMass(d, lower, to), dist.LogMass(d, from, upper))-dist.LogMass(d, lower, upper) < math.Log(1e-5) {
		from, to = lower, upper
	}
	return drawBetween(rng, d, max(from, lower), min(to, upper))
}

// onFamily applies a use to the law's family, ignoring the law's own bounds.
func (l Law) onFamily(b *Builder, u *use, args ...expr.Expr) expr.Expr {
	own, params := len(args), l.Native(b)
	f := b.function(functionKey{u.name, l.family, len(params)}, func() expr.Function {
		family := l.Family()
		return expr.Function{
			Results: 1, Range: u.bounds, Random: u.random, Cost: u.cost + len(params),
			Integer: l.IsDiscrete() && (u.random || u == quantileUse),
			New:     func() expr.Routine { return &familyRoutine{u, family.New(), own} },
		}
	})
	return b.Call(f, append(args, params...)...)[0]
}

// Family returns the family in package dist, for a distribution that HasFamily.
func (d *Distribution) Family() *dist.Family {
	family, _ := dist.Lookup(d.family)
	return family
}

// Native returns the parameters as the law's family takes them.
func (l Law) Native(b *Builder) []expr.Expr {
	if l.native == nil {
		return l.Params
	}
	return l.native(b, l.Params)
}

type familyRoutine struct {
	use *use
	d   dist.Parametric
	own int // the number of arguments before the parameters
}

func (r *familyRoutine) value(rng *rand.Rand, args []float64) float64 {
	for _, x := range args[:r.own] {
		if math.IsNaN(x) {
			return x
		}
	}
	if !r.d.Set(args[r.own:]) {
		return math.NaN()
	}
	return r.use.value(rng, r.d, args)
}

func (r *familyRoutine) Forward(rng *rand.Rand, args, results []float64) {
	results[0] = r.value(rng, args)
}

func (r *familyRoutine) Backward(args, results, weights, slopes []float64) {
	switch {
	case !r.d.Set(args[r.own:]):
		clear(slopes)
	case r.use == densityUse:
		slopes[0] = r.d.Slope(args[0])
		r.d.Score(args[0], slopes[1:])
	default:
		for i := range args {
			slopes[i] = r.difference(args, i, results[0])
		}
	}
	for i := range slopes {
		slopes[i] *= weights[0]
	}
}

// difference is a numerical derivative. Distribution functions have no closed
// ones in their shapes, and an inexact gradient slows NUTS but never biases it.
func (r *familyRoutine) difference(args []float64, i int, centre float64) float64 {
	x := args[i]
	h := 1e-6 * math.Abs(x)
	if h == 0 {
		h = 1e-9
	}
	args[i] = x + h
	above := r.value(nil, args)
	args[i] = x - h
	below := r.value(nil, args)
	args[i] = x
	for _, slope := range [...]float64{(above - below) / (2 * h), (above - centre) / h, (centre - below) / h} {
		if slope-slope == 0 {
			return slope
		}
	}
	return 0
}
