package sampler

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/diag"
	"github.com/hastings/hastings/internal/special"
)

const (
	// MarginalStates is as many states of each chain as a marginal density needs.
	MarginalStates = 500
	// MaxGridPoints is the longest grid that a caller may give.
	MaxGridPoints = 4096
	// Many chains share this many states, though each keeps a few.
	pooledStates, leastStates = 4 * MarginalStates, 8

	realGridPoints    = 128
	integerGridPoints = 512
)

// MarginalChain is what one chain contributes to a marginal density.
type MarginalChain struct {
	Chain *Chain
	// States are copies of the chain's State.X, at evenly spaced draws.
	States [][]float64
	// Values holds the value of interest in each of those states.
	Values []float64
}

// Marginal is the marginal density of one value, on a grid.
type Marginal struct {
	Name string
	// Discrete means that the value is an integer, and that Density holds probabilities.
	Discrete bool
	// Exact means that every conditional had a closed form, so none was normalised numerically.
	Exact         bool
	Grid, Density []float64
	// MCSE is the Monte Carlo standard error at each point, and Lower and Upper
	// bound a pointwise 95% interval. They are NaN if there were too few states.
	MCSE, Lower, Upper []float64
}

// EstimateMarginal averages the full conditional density of the index-th of
// Plan.Marginals over the saved states (Gelfand and Smith, 1990). The estimate is
// unbiased, and has less variance than a histogram. If grid is nil, one is chosen
// from the draws. It evaluates densities, so call it under a [Guard].
func EstimateMarginal(rng *rand.Rand, chains []MarginalChain, index int, grid []float64) (Marginal, error) {
	if len(grid) > MaxGridPoints || !allFiniteNumbers(grid) {
		return Marginal{}, Refuse("marginals", "a grid must be at most %d finite numbers; this one has %d, from %g to %g",
			MaxGridPoints, len(grid), slices.Min(grid), slices.Max(grid))
	}
	chains = slices.DeleteFunc(slices.Clone(chains), func(c MarginalChain) bool { return len(c.States) == 0 })
	if len(chains) == 0 {
		return Marginal{}, nil
	}
	first := chains[0].Chain.Conditional(rng, chains[0].States[0], index)
	m := Marginal{Discrete: first.Integer || first.Exact != nil && first.Exact.Discrete(), Exact: true, Grid: grid}
	values := sortedValues(chains)
	if len(grid) == 0 {
		m.Grid = chooseGrid(values, m.Discrete)
	}

	states := max(leastStates, pooledStates/len(chains))
	for _, c := range chains {
		states = min(states, len(c.States))
	}
	// Each grid point's heights form a series for each chain.
	heights, row := make([]float64, len(m.Grid)*len(chains)*states), make([]float64, len(m.Grid))
	series := func(point, chain int) []float64 { return heights[(point*len(chains)+chain)*states:][:states] }
	normaliser := normaliser{landmarks: landmarks(values)}
	for k, c := range chains {
		for s := range states {
			conditional := c.Chain.Conditional(rng, c.States[s*len(c.States)/states], index)
			m.Exact = m.Exact && conditional.Exact != nil
			if err := normaliser.densities(conditional, m.Grid, row); err != nil {
				return Marginal{}, err
			}
			for point, height := range row {
				series(point, k)[s] = height
			}
		}
	}
	byChain := make([][]float64, len(chains))
	for point := range m.Grid {
		for k := range chains {
			byChain[k] = series(point, k)
		}
		m.addPoint(byChain)
	}
	if len(grid) == 0 {
		m.trim()
	}
	return m, nil
}

func (m *Marginal) addPoint(heights [][]float64) {
	var estimator diag.Estimator
	constant := true
	for k, series := range heights {
		estimator.Add(k, series...)
		constant = constant && slices.Min(series) == heights[0][0] && slices.Max(series) == heights[0][0]
	}
	e := estimator.Estimate()
	if constant {
		e.Mean, e.Error = heights[0][0], 0
	}
	const z95 = 1.959964
	m.Density, m.MCSE = append(m.Density, e.Mean), append(m.MCSE, e.Error)
	m.Lower, m.Upper = append(m.Lower, max(0, e.Mean-z95*e.Error)), append(m.Upper, e.Mean+z95*e.Error)
}

// trim drops the ends of the grid that have no mass.
func (m *Marginal) trim() {
	from, to := 0, len(m.Grid)
	for from < to && m.Density[from] == 0 {
		from++
	}
	for to > from && m.Density[to-1] == 0 {
		to--
	}
	for _, column := range []*[]float64{&m.Grid, &m.Density, &m.MCSE, &m.Lower, &m.Upper} {
		*column = (*column)[from:to]
	}
}

func sortedValues(chains []MarginalChain) (values []float64) {
	for _, c := range chains {
		values = append(values, c.Values...)
	}
	values = slices.DeleteFunc(values, func(v float64) bool { return !special.IsFinite(v) })
	slices.Sort(values)
	return values
}

// landmarks picks the extremes of some sorted values, and a few evenly between.
func landmarks(values []float64) (picked []float64) {
	const gaps = 10
	for i := 0; i <= gaps && len(values) > 0; i++ {
		picked = append(picked, values[i*(len(values)-1)/gaps])
	}
	return picked
}

// chooseGrid spans the sorted draws, less those so far out that they would leave the bulk few points.
func chooseGrid(values []float64, discrete bool) []float64 {
	if len(values) == 0 {
		return nil
	}
	n := len(values)
	low, high := values[n/10], values[n-1-n/10]
	fence := 2 * (high - low)
	if discrete {
		fence = max(fence, integerGridPoints/4)
	}
	low, high = max(values[0], low-fence), min(values[n-1], high+fence)
	if !discrete {
		return slices.Compact(evenPoints(low, high, realGridPoints))
	}
	// Rare values may lie just beyond those that were drawn.
	pad := 2 + math.Floor((high-low)/8)
	low, high = low-pad, high+pad
	grid := evenPoints(low, high, int(min(high-low+1, integerGridPoints)))
	for i, x := range grid {
		grid[i] = math.Round(x)
	}
	return grid
}
