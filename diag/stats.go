// Package diag summarises Markov chains and judges their convergence.
//
// The statistics are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner
// (2021, Bayesian Analysis 16), as R's posterior package computes them.
// [Describe] gives them for draws held in memory, a [Tracker] follows a run of
// any length and decides when it may stop, and an [Estimator] follows a single
// expectation.
package diag

import (
	"math"
	"slices"
	"sync"

	"github.com/hastings/hastings/internal/vec"
)

// Stats describes the draws of one value. A statistic that is undefined is NaN:
// all of them if a draw is not finite, and the errors, R-hat and ESS if the
// draws are constant or too few.
type Stats struct {
	Name     string
	Mean, SD float64
	// MeanError and SDError are Monte Carlo standard errors.
	MeanError, SDError float64
	// Quantiles are of R's type 7, one for each probability asked for.
	Quantiles []float64
	// RHat is the larger of the split R-hats of the ranks and of the folded ranks.
	RHat float64
	// BulkESS is the effective sample size of the ranks, and TailESS the smaller
	// of those of the 5% and 95% quantiles.
	BulkESS, TailESS float64
}

// Describe gives the statistics of one value, over the draws that all its chains
// have. The probabilities of the quantiles must lie in [0, 1].
func Describe(chains [][]float64, probabilities []float64) Stats {
	draws := 0
	if len(chains) > 0 {
		draws = len(slices.MinFunc(chains, func(a, b []float64) int { return len(a) - len(b) }))
	}
	a := analysers.Get().(*analyser)
	defer analysers.Put(a)
	a.reset(len(chains), draws)
	for k, chain := range chains {
		a.load(k, chain, 1)
	}
	return a.examine(newScores(a.split()), probabilities).Stats
}

// finding is the statistics of a value, and what else a verdict on it needs.
type finding struct {
	Stats
	// rHat is RHat, or the R-hat of the ranks where folding leaves a constant.
	rHat      float64
	median    float64
	nonFinite bool
	// stuck means that some chain never moves.
	stuck bool
	// resting means that all the chains nearly always have one and the same value.
	resting bool
}

func undefined(quantiles int) finding {
	nan := math.NaN()
	return finding{rHat: nan, median: nan, Stats: Stats{
		Mean: nan, SD: nan, MeanError: nan, SDError: nan, RHat: nan, BulkESS: nan, TailESS: nan,
		Quantiles: slices.Repeat([]float64{nan}, quantiles),
	}}
}

// analyser holds the draws of one value, and scratch space for their statistics.
type analyser struct {
	chains, draws int
	// half is the length of a chain after splitting.
	half int
	// x holds the half chains one after another. The middle draws of chains of
	// odd length, which belong to neither half, come last.
	x []float64

	// The low 32 bits of order[i] give the place in x of sorted[i].
	sorted       []float64
	order, spare []uint64
	counts       []uint32

	y, z  []float64
	means []float64
	bits  []uint64
	fft   transformer
}

var analysers = sync.Pool{New: func() any { return new(analyser) }}

// scratchColumns is the size of an analyser, in columns of draws.
const scratchColumns = 8

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (a *analyser) reset(chains, draws int) {
	a.chains, a.draws, a.half = chains, draws, draws/2
	n := chains * draws
	a.x, a.y, a.z, a.sorted = resize(a.x, n), resize(a.y, n), resize(a.z, n), resize(a.sorted, n)
	a.order, a.spare = resize(a.order, n), resize(a.spare, n)
	a.means = resize(a.means, 2*chains)
}

// split is the number of draws in the half chains.
func (a *analyser) split() int { return 2 * a.chains * a.half }

// halves returns the part of x that holds both halves of chain k.
func (a *analyser) halves(k int) []float64 { return a.x[2*k*a.half : 2*(k+1)*a.half] }

// load takes the draws of chain k from every step-th element of src.
func (a *analyser) load(k int, src []float64, step int) {
	dst := a.halves(k)
	if a.half > 0 {
		copyEvery(dst[:a.half], src, step)
		copyEvery(dst[a.half:], src[(a.draws-a.half)*step:], step)
	}
	if a.draws%2 == 1 {
		a.x[a.split()+k] = src[a.half*step]
	}
}

// copyEvery fills dst from every step-th element of src.
func copyEvery(dst, src []float64, step int) {
	if step == 1 {
		copy(dst, src)
		return
	}
	for i := range dst {
		dst[i] = src[i*step]
	}
}

// examine computes all the statistics of the draws that have been loaded.
func (a *analyser) examine(table *scores, probabilities []float64) finding {
	f := undefined(len(probabilities))
	if len(a.x) == 0 {
		return f
	}
	if !a.sort() {
		f.nonFinite = true
		return f
	}
	for i, p := range probabilities {
		f.Quantiles[i] = Quantile(a.sorted, p)
	}
	f.median = Quantile(a.sorted, 0.5)
	f.stuck, f.resting = a.stuck(), a.resting(f.median)
	low, high := a.sorted[0], a.sorted[len(a.sorted)-1]
	if low == high {
		f.Mean = low
		if len(a.x) > 1 {
			f.SD = 0
		}
		return f
	}
	if a.half > 1 {
		f.TailESS = a.tailESS()
		a.rankStatistics(&f, table)
	}
	a.moments(&f, max(high-f.median, f.median-low))
	return f
}

// Quantile interpolates between sorted draws, of which there must be some, as R's type 7 does.
func Quantile(sorted []float64, p float64) float64 {
	whole, fraction := math.Modf(1 + float64(len(sorted)-1)*p)
	below := sorted[int(whole)-1]
	if fraction == 0 || sorted[int(whole)] == below {
		return below
	}
	return (1-fraction)*below + fraction*sorted[int(whole)]
}

// moments finds the mean, the sd and their errors. It works about the median and
// in units of the reach from there, so that nothing cancels, overflows or underflows.
func (a *analyser) moments(f *finding, reach float64) {
	n := float64(len(a.x))
	_, exponent := math.Frexp(min(reach, math.MaxFloat64))
	unit := math.Ldexp(1, max(exponent-1, -1000)) // a power of two, which scales exactly
	deviations, squares := a.y, a.z
	vec.Affine(deviations, a.x, 1/unit, -f.median/unit)
	f.Mean = (f.median/unit + centre(deviations)) * unit
	vec.Mul(squares, deviations, deviations)
	variance := centre(squares)
	f.SD = math.Sqrt(variance*n/(n-1)) * unit
	if math.IsNaN(f.BulkESS) {
		return
	}
	f.MeanError = f.SD / math.Sqrt(a.ess(deviations))
	// The delta method takes the error of the variance to that of the sd.
	varianceOfSquares := vec.Dot(squares, squares) / n
	f.SDError = math.Sqrt(varianceOfSquares/a.ess(squares)/variance) / 2 * unit
}

// centre subtracts the mean of x from it, and returns that mean.
func centre(x []float64) float64 {
	mean := vec.Sum(x) / float64(len(x))
	vec.Affine(x, x, 1, -mean)
	return mean
}

// A chain of fewer draws than this may stay put by chance.
const drawsToSeeStuck = 50

func (a *analyser) stuck() bool {
	for k := 0; k < a.chains && a.draws >= drawsToSeeStuck; k++ {
		chain := a.halves(k)
		if !slices.ContainsFunc(chain, func(v float64) bool { return v != chain[0] }) {
			return true
		}
	}
	return false
}

// A value is resting if no more than these shares of its draws, over all chains
// and within each, differ from the median by more than rounding.
const (
	restingShare        = 0.01
	restingShareOfChain = 0.05
	rounding            = 0x1p-48
)

func (a *analyser) resting(median float64) bool {
	low, high := median-math.Abs(median)*rounding, median+math.Abs(median)*rounding
	below, _ := slices.BinarySearch(a.sorted, low)
	if away := below + len(a.sorted) - countUpTo(a.sorted, high); float64(away) > restingShare*float64(len(a.x)) {
		return false
	}
	for k := range a.chains {
		away := 0
		for _, v := range a.halves(k) {
			if v < low || v > high {
				away++
			}
		}
		if float64(away) > restingShareOfChain*float64(a.draws) {
			return false
		}
	}
	return true
}
