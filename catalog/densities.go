package catalog

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/hastings/hastings/sampler"
)

const mostDimensions = 10_000

func densities() []Entry {
	return []Entry{
		density("banana", "A curved ridge: x[1] is normal, and x[2] is normal with sd 1 about curvature * (sd^2 - x[1]^2). Both have mean 0.", banana,
			Parameter{Name: "curvature", Description: "how sharply the ridge bends", Default: 0.1},
			Parameter{"sd", "the sd of x[1]", 2, Above(0)}),
		density("funnel", "Neal's funnel: v is normal about 0, and each x[i] is normal about 0 with variance exp(v). Its narrow neck defeats most samplers.", funnel,
			Parameter{"dimension", "the number of unknowns, v included", 10, Whole(2, mostDimensions)},
			Parameter{"sd", "the sd of v", 3, Above(0)}),
		density("ring", "A ring in the plane, with density proportional to exp(-(|x| - radius)^2 / (2 width^2)).", ring,
			Parameter{"radius", "the distance of the ridge from the origin", 3, Above(0)},
			Parameter{"width", "the sd across the ridge", 0.5, Above(0)}),
		density("correlated_normal", "Standard normals, of which x[i] and x[j] have correlation^|i - j| as their correlation.", correlatedNormal,
			Parameter{"dimension", "the number of unknowns", 2, Whole(2, mostDimensions)},
			Parameter{"correlation", "that of neighbours", 0.9, Between(-1, 1)}),
		density("two_modes", "A mixture of two normals with unit covariance, at x[1] = -separation/2 and separation/2.", twoModes,
			Parameter{"dimension", "the number of unknowns", 2, Whole(2, mostDimensions)},
			Parameter{"separation", "the distance between the two centres", 6, Above(0)},
			Parameter{"weight", "the mass of the upper normal", 0.5, Between(0, 1)}),
		density("textbook", "The posterior of a normal variance, with density proportional to theta^(-n/2) exp(-a / (2 theta)) on (0, upper).", textbook,
			Parameter{"n", "the number of observations", 5, Above(2)},
			Parameter{"a", "their sum of squares", 4, Above(0)},
			Parameter{"upper", "the bound on theta", 100, Domain{"above 0, or inf", func(v float64) bool { return v > 0 }}}),
	}
}

// density makes an entry of a target whose Gradient also takes a nil grad, and
// then gives only the log density.
func density(name, description string, build func(p map[string]float64) sampler.Custom, parameters ...Parameter) Entry {
	return Entry{Name: name, Description: description, Parameters: parameters,
		Build: func(_ context.Context, args Args) (sampler.Target, error) {
			target := build(args.Parameters)
			target.LogDensity = func(x []float64) float64 { return target.Gradient(x, nil) }
			return target, nil
		}}
}

func vector(length float64) []sampler.Parameter {
	return []sampler.Parameter{{Name: "x", Dims: []int{int(length)}}}
}

func banana(p map[string]float64) sampler.Custom {
	curvature, variance := p["curvature"], p["sd"]*p["sd"]
	return sampler.Custom{Variables: vector(2), Gradient: func(x, grad []float64) float64 {
		offRidge := x[1] - curvature*(variance-x[0]*x[0])
		if grad != nil {
			grad[0], grad[1] = -x[0]/variance-2*curvature*x[0]*offRidge, -offRidge
		}
		return -(x[0]*x[0]/variance + offRidge*offRidge) / 2
	}}
}

func funnel(p map[string]float64) sampler.Custom {
	n, variance := p["dimension"]-1, p["sd"]*p["sd"]
	return sampler.Custom{Variables: append([]sampler.Parameter{{Name: "v"}}, vector(n)...), Gradient: func(x, grad []float64) float64 {
		v, precision, squares := x[0], math.Exp(-x[0]), 0.0
		for i := 1; i < len(x); i++ {
			squares += x[i] * x[i]
			if grad != nil {
				grad[i] = -precision * x[i]
			}
		}
		if grad != nil {
			grad[0] = -v/variance + (precision*squares-n)/2
		}
		return -(v*v/variance + n*v + precision*squares) / 2
	}}
}

func ring(p map[string]float64) sampler.Custom {
	radius, variance := p["radius"], p["width"]*p["width"]
	return sampler.Custom{
		Variables: vector(2),
		Gradient: func(x, grad []float64) float64 {
			r := math.Hypot(x[0], x[1])
			if grad != nil {
				grad[0], grad[1] = 0, 0 // at the origin, which is a cusp
				if pull := (radius - r) / variance; r > 0 {
					grad[0], grad[1] = pull*x[0]/r, pull*x[1]/r
				}
			}
			return -(r - radius) * (r - radius) / variance / 2
		},
		Start: func(rng *rand.Rand, x []float64) { x[0], x[1] = radius*rng.NormFloat64(), radius*rng.NormFloat64() },
	}
}

// correlatedNormal is a stationary autoregression of order 1, so an evaluation
// costs no more than its length.
func correlatedNormal(p map[string]float64) sampler.Custom {
	rho := p["correlation"]
	variance := (1 - rho) * (1 + rho) // of each step
	return sampler.Custom{Variables: vector(p["dimension"]), Gradient: func(x, grad []float64) float64 {
		squares := x[0] * x[0]
		if grad != nil {
			grad[0] = -x[0]
		}
		for i := 1; i < len(x); i++ {
			step := x[i] - rho*x[i-1]
			squares += step * step / variance
			if grad != nil {
				grad[i-1] += rho * step / variance
				grad[i] = -step / variance
			}
		}
		return -squares / 2
	}}
}

func twoModes(p map[string]float64) sampler.Custom {
	centre, logUpper, logLower := p["separation"]/2, math.Log(p["weight"]), math.Log1p(-p["weight"])
	return sampler.Custom{
		Variables: vector(p["dimension"]),
		Gradient: func(x, grad []float64) float64 {
			upper, lower := logUpper-(x[0]-centre)*(x[0]-centre)/2, logLower-(x[0]+centre)*(x[0]+centre)/2
			logDensity := max(upper, lower) + math.Log1p(math.Exp(-math.Abs(upper-lower)))
			if grad != nil {
				grad[0] = centre*math.Tanh((upper-lower)/2) - x[0]
			}
			for i := 1; i < len(x); i++ {
				logDensity -= x[i] * x[i] / 2
				if grad != nil {
					grad[i] = -x[i]
				}
			}
			return logDensity
		},
		Start: func(rng *rand.Rand, x []float64) {
			for i := range x {
				x[i] = 2 * rng.NormFloat64()
			}
			x[0] += centre * rng.NormFloat64()
		},
	}
}

func textbook(p map[string]float64) sampler.Custom {
	n, a := p["n"], p["a"]
	return sampler.Custom{
		Variables: []sampler.Parameter{{Name: "theta", Lower: sampler.Bound(0), Upper: sampler.Bound(p["upper"])}},
		Gradient: func(x, grad []float64) float64 {
			theta := x[0]
			if grad != nil {
				grad[0] = (a/theta - n) / (2 * theta)
			}
			return -(n*math.Log(theta) + a/theta) / 2
		},
	}
}
