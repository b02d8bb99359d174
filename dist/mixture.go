package dist

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/internal/special"
)

const mixtureName = "mixture"

// Mixture draws from one of its parts, chosen with probability in proportion to
// its weight. The parts must agree in dimension and in which coordinates are integers.
func Mixture(weights []float64, parts []Distribution) (Distribution, error) {
	return makeMixture([]Arg{{Dims: []int{len(weights)}, Values: weights}}, parts)
}

// makeMixture takes the weights, and for a univariate mixture lower and upper too.
func makeMixture(args []Arg, parts []Distribution) (Distribution, error) {
	if err := checkParts(mixtureName, parts); err != nil {
		return nil, err
	}
	if err := checkAlike(parts); err != nil {
		return nil, err
	}
	univariate := !slices.ContainsFunc(parts, func(d Distribution) bool { _, ok := AsUnivariate(d); return !ok })
	var optional []Param
	if univariate {
		optional = boundParams
	}
	args, err := bind(mixtureName, []Param{weightsParam}, optional, args)
	if err != nil {
		return nil, err
	}
	weights := args[0].Values
	if err := checkWeights(weights, len(parts)); err != nil {
		return nil, err
	}
	m := &mixture{spec: spec{mixtureName, args, cloneAll(parts)}, partGrad: make([]float64, parts[0].Dim())}
	total := sum(weights)
	for k, w := range weights {
		if w > 0 {
			m.components = append(m.components, m.parts[k])
			m.weights, m.logWeights = append(m.weights, w), append(m.logWeights, logRatio(w, total))
		}
	}
	if univariate {
		return newScalar(m.spec, newScalarMixture(m))
	}
	return m, nil
}

func checkWeights(weights []float64, parts int) error {
	if len(weights) != parts {
		return paramErrorf(mixtureName, "weights", "weights has length %d, but the number of parts is %d", len(weights), parts)
	}
	if err := weightsParam.check(mixtureName, weights); err != nil {
		return err
	}
	if !isPositive(sum(weights)) {
		param, message := weightsConflict(weights)
		return &ParamError{mixtureName, param, message}
	}
	return nil
}

// checkAlike refuses parts whose densities are in different units, and so cannot be added.
func checkAlike(parts []Distribution) error {
	first := parts[0]
	for k, part := range parts {
		if part.Dim() != first.Dim() {
			return fmt.Errorf("mixture: part %d has dimension %d, but part 1 has %d", k+1, part.Dim(), first.Dim())
		}
		if IsSimplex(part) != IsSimplex(first) {
			return fmt.Errorf("mixture: one of parts 1 and %d is a Dirichlet distribution, and the other is not", k+1)
		}
		for i := range first.Dim() {
			_, _, want := first.Bounds(i)
			if _, _, integer := part.Bounds(i); integer != want {
				return fmt.Errorf("mixture: one of parts 1 and %d is discrete in coordinate %d, and the other is continuous", k+1, i+1)
			}
		}
	}
	return nil
}

// mixture has the density Σ w_k f_k(x) / Σ w_k. Its components are the parts with some weight.
type mixture struct {
	spec
	components          []Distribution
	weights, logWeights []float64
	partGrad            []float64
}

func (m *mixture) Dim() int            { return len(m.partGrad) }
func (m *mixture) Clone() Distribution { return m.clone() }

func (m *mixture) clone() *mixture {
	return &mixture{m.spec, cloneAll(m.components), m.weights, m.logWeights, make([]float64, m.Dim())}
}

func (m *mixture) Bounds(i int) (lower, upper float64, integer bool) {
	lower, upper = inf, -inf
	for _, part := range m.components {
		var first, last float64
		first, last, integer = part.Bounds(i)
		lower, upper = min(lower, first), max(upper, last)
	}
	return lower, upper, integer
}

// logAverage is the log of the weighted mean of exp(term(k)) over the components.
func (m *mixture) logAverage(term func(k int) float64) float64 {
	total := -inf
	for k, logWeight := range m.logWeights {
		total = special.LogAddExp(total, logWeight+term(k))
	}
	return total
}

func (m *mixture) LogDensity(x []float64) float64 {
	return m.logAverage(func(k int) float64 { return m.components[k].LogDensity(x) })
}

// Gradient averages the components' gradients, each by its share of the density at x.
func (m *mixture) Gradient(x, grad []float64) float64 {
	total := -inf
	clear(grad)
	for k, part := range m.components {
		term := m.logWeights[k] + part.Gradient(x, m.partGrad)
		if term == -inf {
			continue
		}
		next := special.LogAddExp(total, term)
		old, share := math.Exp(total-next), math.Exp(term-next)
		for i, g := range m.partGrad {
			grad[i] = times(old, grad[i]) + times(share, g)
		}
		total = next
	}
	return total
}

func (m *mixture) Rand(rng *rand.Rand, dst []float64) {
	m.components[RandIndex(rng, m.weights)].Rand(rng, dst)
}

// scalarMixture is a mixture of univariate distributions, as a Univariate.
type scalarMixture struct {
	mixture      *mixture
	parts        []Univariate
	lower, upper float64
	integer      bool
	x, slope     [1]float64
}

func newScalarMixture(m *mixture) *scalarMixture {
	d := &scalarMixture{mixture: m, parts: make([]Univariate, len(m.components))}
	d.lower, d.upper, d.integer = m.Bounds(0)
	for k, part := range m.components {
		d.parts[k], _ = AsUnivariate(part)
	}
	return d
}

func (d *scalarMixture) LogDensity(x float64) float64 {
	return d.mixture.logAverage(func(k int) float64 { return d.parts[k].LogDensity(x) })
}

func (d *scalarMixture) Slope(x float64) float64 {
	d.x[0] = x
	d.mixture.Gradient(d.x[:], d.slope[:])
	return d.slope[0]
}

func (d *scalarMixture) LogCDF(x float64) float64 {
	return min(0, d.mixture.logAverage(func(k int) float64 { return d.parts[k].LogCDF(x) }))
}

func (d *scalarMixture) LogSurvival(x float64) float64 {
	return min(0, d.mixture.logAverage(func(k int) float64 { return d.parts[k].LogSurvival(x) }))
}

func (d *scalarMixture) logMass(lower, upper float64) float64 {
	return min(0, d.mixture.logAverage(func(k int) float64 { return LogMass(d.parts[k], lower, upper) }))
}

func (d *scalarMixture) Rand(rng *rand.Rand) float64 {
	return d.parts[RandIndex(rng, d.mixture.weights)].Rand(rng)
}

func (d *scalarMixture) Support() (lower, upper float64) { return d.lower, d.upper }
func (d *scalarMixture) Discrete() bool                  { return d.integer }
func (d *scalarMixture) Quantile(p float64) float64      { return quantile(d, p) }
func (d *scalarMixture) Clone() Univariate               { return newScalarMixture(d.mixture.clone()) }
