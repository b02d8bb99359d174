package sampler

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/internal/special"
)

const (
	// The first attempts at a start stay near the origin of the unconstrained scale.
	nearAttempts  = 50
	startAttempts = 20_000
)

func (p *densityPlan) independentDraws() bool { return p.method == Direct || p.method == Rejection }

// planStarts checks the caller's start values, and lays each set out as a point.
func (p *densityPlan) planStarts(req Request) error {
	for _, set := range req.Starts {
		x := slices.Repeat([]float64{math.NaN()}, p.space.Dim())
		for _, name := range slices.Sorted(maps.Keys(set)) {
			if err := p.placeStart(name, set[name], x); err != nil {
				return err
			}
		}
		p.starts = append(p.starts, x)
	}
	if len(p.starts) > 0 && p.independentDraws() {
		p.Warnings = append(p.Warnings, "The start values are not used: "+p.method.String()+" gives independent draws.")
	}
	return nil
}

func (t *densityTarget) placeStart(name string, value Array, x []float64) error {
	coords, err := t.selectCoordinates("starts", []string{name})
	if err != nil {
		return err
	}
	if len(value.Values) != len(coords) {
		return Refuse("starts", "%s has %d elements, and its start has %d", name, len(coords), len(value.Values))
	}
	for _, v := range t.variables {
		if v.Name == name && len(value.Dims) > 1 && !slices.Equal(v.Dims, value.Dims) {
			return Refuse("starts", "%s has dimensions %v, and its start has %v", name, v.Dims, value.Dims)
		}
	}
	for j, i := range coords {
		if x[i] = value.Values[j]; !math.IsNaN(x[i]) && !t.space.holds(i, x[i]) {
			return Refuse("starts", "%s = %g is outside its support, the %s from %g to %g",
				t.space.Names[i], x[i], numberKind(t.space.Integer[i]), t.space.Lower[i], t.space.Upper[i])
		}
	}
	return nil
}

// findStart returns a point with mass, in the kernel's coordinates, that has the
// values which the caller gave.
func (p *densityPlan) findStart(env *Env, whole *view) ([]float64, error) {
	x, z := make([]float64, p.space.Dim()), make([]float64, p.free.Dim())
	if p.independentDraws() {
		return z, nil
	}
	var given []float64
	switch {
	case len(p.starts) == 1:
		given = p.starts[0]
	case env.Chain < len(p.starts):
		given = p.starts[env.Chain]
	case len(p.starts) > 0:
		return nil, Refuse("starts", "there are %d sets of start values, and none for chain %d; give one for all chains, or one for each",
			len(p.starts), env.Chain+1)
	}
	complete := given != nil && allFiniteNumbers(given)

	rng := rand.New(env.Stream("start"))
	for attempt := range startAttempts {
		if p.candidates != nil && attempt < startAttempts/2 {
			p.candidates().Rand(rng, z)
			p.chart.toOriginal(z, x)
		} else {
			whole.density.scatter(rng, x, attempt)
		}
		for i, value := range given {
			if !math.IsNaN(value) {
				x[i] = value
			}
		}
		p.chart.toFree(x, z)
		problem := p.startProblem(whole, x, z)
		if problem == "" {
			return z, nil
		}
		if complete {
			return nil, Refuse("starts", "the start %s %s", p.space.describePoint(x), problem)
		}
	}
	return nil, Refuse("starts", "none of %d scattered points has any mass, the last being %s; give start values, or bounds for the variables",
		startAttempts, p.space.describePoint(x))
}

func (p *densityPlan) startProblem(whole *view, x, z []float64) string {
	switch {
	case !p.hasDensity:
		if !whole.density.admits(x) {
			return "is outside the bounds"
		}
	case math.IsInf(whole.density.LogDensity(x), -1):
		return "has no mass under the target"
	case (p.method == Gibbs && p.usesDensity || p.chart.transforms()) && !p.space.interior(x) || math.IsInf(whole.LogDensity(z), -1):
		return "is on a bound, from which the chain cannot move"
	}
	return ""
}

// scatterWithin draws each coordinate uniformly from (−2, 2) on the unconstrained
// scale. Once that has failed for a while, it tries magnitudes from 1e-8 to 1e8.
func scatterWithin(space Space, rng *rand.Rand, x []float64, attempt int) {
	magnitude := 1.0
	if attempt >= nearAttempts {
		magnitude = math.Pow(10, (2*rng.Float64()-1)*min(8, float64(attempt)/nearAttempts))
	}
	for i := range x {
		lower, upper, z := space.Lower[i], space.Upper[i], 4*rng.Float64()-2
		switch hasLower, hasUpper := special.IsFinite(lower), special.IsFinite(upper); {
		case hasLower && hasUpper:
			x[i] = lower + (upper-lower)/(1+magnitude*math.Exp(z))
		case hasLower:
			x[i] = lower + magnitude*math.Exp(z)
		case hasUpper:
			x[i] = upper - magnitude*math.Exp(z)
		default:
			x[i] = magnitude * z
		}
		if space.Integer[i] {
			x[i] = math.Round(x[i])
		}
	}
}
