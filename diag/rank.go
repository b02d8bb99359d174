package diag

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/mathext"
)

// scores holds the normal scores of the ranks among a number of draws. It is
// shared by all values, and filled in when first needed.
type scores struct {
	// whole()[i] is the score of rank i+1. between()[i] is that of rank i+1.5,
	// which only ties have.
	whole, between func() []float64
}

func newScores(draws int) *scores {
	table := func(firstRank float64, n int) func() []float64 {
		return sync.OnceValue(func() []float64 {
			z := make([]float64, n)
			for i := range n / 2 {
				z[i] = mathext.NormalQuantile((firstRank + float64(i) - 0.375) / (float64(draws) + 0.25))
				z[n-1-i] = -z[i]
			}
			return z
		})
	}
	return &scores{whole: table(1, draws), between: table(1.5, draws-1)}
}

// assign writes each draw's score to its place in z. Ties share their mean rank.
// It overwrites the high bits of order.
func (s *scores) assign(z, sorted []float64, order []uint64) {
	whole := s.whole()[:len(sorted)]
	order = order[:len(sorted)]
	i := 0
	for ; i < len(sorted) && (i+1 == len(sorted) || sorted[i] != sorted[i+1]); i++ {
		z[uint32(order[i])] = whole[i]
	}
	if i == len(sorted) {
		return
	}
	// Each rejected move makes a tie, too irregularly for a branch. So one pass
	// notes where each draw's tie starts, and another finds where it ends.
	first, start := i, i
	for last := sorted[i]; i < len(sorted); i++ {
		v := sorted[i]
		if v > last {
			start = i
		}
		order[i], last = uint64(start)<<32|uint64(uint32(order[i])), v
	}
	tables := [2][]float64{whole, s.between()}
	end, later := 0, len(sorted)
	for i--; i >= first; i-- {
		start := int(order[i] >> 32)
		end ^= (end ^ i) & ((start - later) >> 63) // end = i, if start < later
		z[uint32(order[i])], later = tables[(start+end)&1][(start+end)>>1], start
	}
}

// rankStatistics finds R-hat and the bulk ESS. It uses up sorted and order.
func (a *analyser) rankStatistics(f *finding, table *scores) {
	n := a.split()
	a.dropMiddleDraws()
	z := a.z[:n]
	table.assign(z, a.sorted[:n], a.order)
	v := a.centreHalves(z)
	f.rHat, f.BulkESS = v.rHat(), a.centredESS(z, v)

	fold(a.y[:n], a.spare[:n], a.sorted[:n], a.order[:n], f.median)
	table.assign(z, a.y[:n], a.spare)
	if f.RHat = math.Max(f.rHat, a.centreHalves(z).rHat()); !math.IsNaN(f.RHat) {
		f.rHat = f.RHat
	}
}

// dropMiddleDraws leaves only the draws of the half chains in sorted and order.
func (a *analyser) dropMiddleDraws() {
	n, kept := a.split(), 0
	if n == len(a.x) {
		return
	}
	for i, item := range a.order {
		if int(uint32(item)) < n {
			a.order[kept], a.sorted[kept] = item, a.sorted[i]
			kept++
		}
	}
}

// fold sorts the distances of sorted draws from their median, by merging the two
// sides from the outside in.
func fold(distances []float64, places []uint64, sorted []float64, order []uint64, median float64) {
	left, right := 0, len(sorted)-1
	for i := right; i >= 0; i-- {
		// Distances order as their bits do, and integers are chosen without a branch.
		const magnitude = 1<<63 - 1
		l := math.Float64bits(sorted[left]-median) & magnitude
		r := math.Float64bits(sorted[right]-median) & magnitude
		takeLeft := int((r - l) >> 63)
		distances[i] = math.Float64frombits(max(l, r))
		places[i] = order[right+(left-right)&-takeLeft]
		left += takeLeft
		right += takeLeft - 1
	}
}
