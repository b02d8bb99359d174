package dist

import (
	"math"
	"math/rand/v2"
)

func init() {
	register(&Family{
		Name:   "pareto",
		Doc:    "The Pareto distribution, with P(X > x) = (minimum/x)^shape.",
		Params: []Param{{Name: "shape", Domain: Positive}, {Name: "minimum", Domain: Positive}},
		create: func() Parametric { return new(pareto) },
	})
}

// pareto has the density shape minimum^shape / x^(shape+1), for x ≥ minimum.
type pareto struct {
	continuous
	shape, minimum float64
	logPeak        memo
}

func (d *pareto) Set(params []float64) bool { return setPositive(params, &d.shape, &d.minimum) }

// logExcess is log(x/minimum), or 0 below the minimum.
func (d *pareto) logExcess(x float64) float64 {
	if x < 2*d.minimum {
		return math.Log1p(max(x-d.minimum, 0) / d.minimum)
	}
	return logRatio(x, d.minimum)
}

func (d *pareto) fromHazard(h float64) float64 {
	if logExcess := h / d.shape; logExcess > 700 {
		return positiveExp(log(d.minimum) + logExcess)
	}
	return min(d.minimum*math.Exp(h/d.shape), math.MaxFloat64)
}

func (d *pareto) LogDensity(x float64) float64 {
	if x >= d.minimum {
		return d.logPeak.ofPair(logRatio, d.shape, d.minimum) - (d.shape+1)*d.logExcess(x)
	}
	return -inf
}

func (d *pareto) Support() (lower, upper float64) { return d.minimum, inf }
func (d *pareto) Slope(x float64) float64         { return -(d.shape + 1) / x }
func (d *pareto) Score(x float64, dst []float64) {
	dst[0], dst[1] = 1/d.shape-d.logExcess(x), d.shape/d.minimum
}
func (d *pareto) Rand(rng *rand.Rand) float64   { return d.fromHazard(rng.ExpFloat64()) }
func (d *pareto) tails(x float64) tails         { return tailsAbove(-d.shape * d.logExcess(x)) }
func (d *pareto) invert(goal tails) float64     { return d.fromHazard(math.Exp(logHazard(goal))) }
func (d *pareto) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *pareto) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *pareto) Quantile(p float64) float64    { return quantile(d, p) }
func (d *pareto) Clone() Univariate             { return copyOf(d) }
