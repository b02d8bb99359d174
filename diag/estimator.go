package diag

import (
	"maps"
	"math"
	"slices"
)

// Estimator estimates an expectation E[h(X)] from the values of h along one or
// more chains, in a few kilobytes a chain. Its zero value is ready for use. It is
// not safe for concurrent use.
type Estimator struct {
	chains map[int]*batches
}

// Estimate is a Monte Carlo estimate of an expectation.
type Estimate struct {
	// Mean and SD are those of all the values.
	Mean, SD float64
	// Error is the Monte Carlo standard error of Mean. It is NaN if the values
	// are constant, not finite or too few.
	Error float64
	// ESS is the number of independent draws that would have the same error.
	ESS float64
	// Draws counts the values, over all chains.
	Draws int
}

// Add takes the next values of a chain. Chains may have any numbers, and may
// come in any order.
func (e *Estimator) Add(chain int, values ...float64) {
	if len(values) == 0 {
		return
	}
	b := e.chains[chain]
	if b == nil {
		if e.chains == nil {
			e.chains = map[int]*batches{}
		}
		b = &batches{size: 1, most: mostBatches}
		e.chains[chain] = b
	}
	b.add(values, 1, []int{0})
}

// Estimate gives the estimate from the values so far. The error comes from the
// means of batches of values, and allows for the correlation between those.
func (e *Estimator) Estimate() Estimate {
	var chains []*batches
	draws := 0
	for _, k := range slices.Sorted(maps.Keys(e.chains)) {
		chains = append(chains, e.chains[k])
		draws += e.chains[k].draws
	}
	s := undefined(0).Stats
	if draws > 0 {
		a := analysers.Get().(*analyser)
		defer analysers.Put(a)
		a.batchMoments(&s, chains, 0, math.MaxInt)
	}
	return Estimate{Mean: s.Mean, SD: s.SD, Error: s.MeanError, ESS: s.essOfMean(), Draws: draws}
}

func (s Stats) essOfMean() float64 { return (s.SD / s.MeanError) * (s.SD / s.MeanError) }
