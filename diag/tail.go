package diag

import (
	"math"
	"math/bits"
)

// tailESS is the smaller effective size of the indicators of the two 5% tails.
func (a *analyser) tailESS() float64 {
	lower := countUpTo(a.sorted, Quantile(a.sorted, 0.05))
	upper := countUpTo(a.sorted, Quantile(a.sorted, 0.95))
	return math.Min(a.indicatorESS(a.order[:lower]), a.indicatorESS(a.order[upper:]))
}

// indicatorESS gives the effective size of a series that is 1 at the places of
// the items and 0 elsewhere. It keeps a bit for each draw.
func (a *analyser) indicatorESS(items []uint64) float64 {
	n, words := a.half, a.half/64+2 // a spare word lets shifts read past the end
	a.bits = resize(a.bits, len(a.means)*words)
	clear(a.bits)
	for _, item := range items {
		if k, i := uint32(item)/uint32(n), uint32(item)%uint32(n); int(k) < len(a.means) {
			a.bits[int(k)*words+int(i/64)] |= 1 << (i % 64)
		}
	}
	chain := func(k int) bitSeries { return a.bits[k*words : (k+1)*words] }
	within := 0.0
	for k := range a.means {
		a.means[k] = float64(chain(k).count(0, n)) / float64(n)
		within += a.means[k] * (1 - a.means[k]) / float64(len(a.means))
	}
	ess, done := a.spreadWithin(within).ess(func(lag int) (sum float64) {
		for k, mean := range a.means {
			ends := chain(k).count(0, lag) + chain(k).count(n-lag, n)
			sum += float64(chain(k).coincidences(lag)) + mean*float64(ends) - mean*mean*float64(n+lag)
		}
		return sum / float64(a.split())
	}, bitLags)
	if done {
		return ess
	}
	clear(a.z)
	for _, item := range items {
		a.z[uint32(item)] = 1
	}
	return a.ess(a.z)
}

// bitSeries is a series of zeros and ones, followed by a word of zeros.
type bitSeries []uint64

// count adds up the elements from start to just before end.
func (b bitSeries) count(start, end int) int {
	n := bits.OnesCount64(b[end/64]&(1<<(end%64)-1)) - bits.OnesCount64(b[start/64]&(1<<(start%64)-1))
	for _, word := range b[start/64 : end/64] {
		n += bits.OnesCount64(word)
	}
	return n
}

// coincidences adds up the products of elements that lie lag apart.
func (b bitSeries) coincidences(lag int) (n int) {
	later, shift := b[lag/64:], uint(lag)%64
	for i := range len(later) - 1 {
		n += bits.OnesCount64(b[i] & (later[i]>>shift | later[i+1]<<1<<(63-shift)))
	}
	return n
}
