package diag

import (
	"math"
	"math/bits"
	"sort"
)

// The sort is a radix sort on a short key that keeps the order of the draws, but
// may merge close ones. The few runs that share a key are sorted afterwards. An
// item holds its key in the high 32 bits, and its place in x in the low.

const (
	shortRun     = 24
	widestDigit  = 12
	spareKeyBits = 8 // keys outnumber items by two to this power, so that few collide
)

// sort fills in order and sorted. It reports whether all the draws are finite,
// and does nothing useful if they are not.
func (a *analyser) sort() bool {
	x, items := a.x, a.order[:len(a.x)]
	low, high, poison := x[0], x[0], 0.0
	for _, v := range x {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
		poison += v - v
	}
	if poison != 0 {
		return false
	}
	digit := digitWidth(len(x))
	scale := float64(int(1)<<(2*digit)-1) / (high - low)
	if scale == 0 || math.IsInf(scale, 0) {
		low, scale = 0, 0
	}
	for i, v := range x {
		items[i] = uint64(int64((v-low)*scale))<<32 | uint64(i)
	}
	a.sortKeyed(items, a.sorted, digit)
	return true
}

func digitWidth(items int) int { return min((bits.Len(uint(items))+spareKeyBits)/2, widestDigit) }

// sortKeyed sorts items whose keys have two digits of the given width, and
// writes their draws to sorted.
func (a *analyser) sortKeyed(items []uint64, sorted []float64, digit int) {
	const room = 1 << widestDigit
	a.counts = resize(a.counts, 2*room)
	lows, highs := (*[room]uint32)(a.counts), (*[room]uint32)(a.counts[room:])
	mask, shift := uint64(1)<<digit-1, uint(32+digit)&63
	clear(lows[:mask+1])
	clear(highs[:mask+1])
	for _, item := range items {
		lows[item>>32&mask%room]++
		highs[item>>shift%room]++
	}
	var lowTotal, highTotal uint32
	for i := range mask + 1 {
		lows[i], lowTotal = lowTotal, lowTotal+lows[i]
		highs[i], highTotal = highTotal, highTotal+highs[i]
	}
	spare := a.spare[:len(items)]
	for _, item := range items {
		next := &lows[item>>32&mask%room]
		spare[*next] = item
		*next++
	}
	for _, item := range spare {
		next := &highs[item>>shift%room]
		items[*next] = item
		*next++
	}

	a.sortCollisions(items, sorted)
}

// sortCollisions takes items in the order of their keys. It writes their draws to
// sorted, and sorts each run of one key that is out of order. A run of ties never is.
func (a *analyser) sortCollisions(items []uint64, sorted []float64) {
	x := a.x
	sorted = sorted[:len(items)]
	for i, item := range items {
		sorted[i] = x[uint32(item)]
	}
	for i := 1; i < len(items); i++ {
		if sorted[i] >= sorted[i-1] {
			continue
		}
		key, start := items[i]>>32, i
		for start > 0 && items[start-1]>>32 == key {
			start--
		}
		for i < len(items) && items[i]>>32 == key {
			i++
		}
		a.sortRun(items[start:i], sorted[start:i])
	}
}

// sortRun sorts items that share a key, and their draws. New keys come from the
// bits of the draws, which bounds the recursion however heavy the tails.
func (a *analyser) sortRun(items []uint64, draws []float64) {
	if len(items) <= shortRun {
		for i := 1; i < len(items); i++ {
			item, v, j := items[i], draws[i], i
			for ; j > 0 && draws[j-1] > v; j-- {
				items[j], draws[j] = items[j-1], draws[j-1]
			}
			items[j], draws[j] = item, v
		}
		return
	}
	low, high := uint64(math.MaxUint64), uint64(0)
	for _, v := range draws {
		b := orderedBits(v)
		low, high = min(low, b), max(high, b)
	}
	digit := digitWidth(len(items))
	drop := max(bits.Len64(high-low)-2*digit, 0)
	for i, item := range items {
		items[i] = (orderedBits(draws[i])-low)>>drop<<32 | uint64(uint32(item))
	}
	a.sortKeyed(items, draws, digit)
}

// orderedBits maps numbers to integers in the same order.
func orderedBits(v float64) uint64 {
	b := math.Float64bits(v)
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

// countUpTo counts the sorted values that do not exceed v.
func countUpTo(sorted []float64, v float64) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i] > v })
}
