package stattest

import (
	"fmt"
	"math/rand/v2"
)

// Joint is the joint-distribution test of Geweke (2004), "Getting it right". It
// draws parameters and data in two ways: independently, from the prior and then the
// likelihood; and as a chain that takes turns to update the parameters with the
// kernel and to redraw the data. The two agree only if the kernel leaves every
// posterior invariant. The functions share the parameters and data between them.
type Joint struct {
	// Prior draws the parameters from their prior.
	Prior func(rng *rand.Rand)
	// Data draws the data given the parameters.
	Data func(rng *rand.Rand)
	// Update moves the parameters by the kernel under test, given the data.
	Update func(rng *rand.Rand)
	// Statistics returns functions of the parameters and data, of finite variance.
	// Products of a parameter and a datum catch a kernel that ignores the data.
	Statistics func() []float64
}

// Check compares the means of the statistics over n draws of each kind.
func (j Joint) Check(t T, rng *rand.Rand, n int) {
	t.Helper()
	independent := j.collect(n, func() { j.Prior(rng); j.Data(rng) })
	chained := j.collect(n, func() { j.Data(rng); j.Update(rng) })
	for i := range independent {
		want := estimate(independent[i], identity)
		compare(t, fmt.Sprintf("the mean of statistic %d along the chain", i), estimate(chained[i], identity), want.Mean, want.Error)
	}
}

func (j Joint) collect(n int, draw func()) (series [][]float64) {
	for range n {
		draw()
		values := j.Statistics()
		if series == nil {
			series = make([][]float64, len(values))
		}
		for i, v := range values {
			series[i] = append(series[i], v)
		}
	}
	return series
}
