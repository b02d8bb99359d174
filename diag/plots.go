package diag

import (
	"math"
	"slices"

	"github.com/hastings/hastings/internal/vec"
)

// Autocorrelation gives a chain's correlation with itself at lags 0 to maxLag,
// as R's acf does. It is nil if the chain is constant or has a draw that is not finite.
func Autocorrelation(chain []float64, maxLag int) []float64 {
	if len(chain) == 0 {
		return nil
	}
	low, high := slices.Min(chain), slices.Max(chain)
	reach := high/2 - low/2
	if !(reach > 0) || math.IsInf(reach, 0) {
		return nil
	}
	x := make([]float64, len(chain))
	for i, v := range chain {
		x[i] = (v/2 - low/2) / reach // so that no square overflows or underflows
	}
	centre(x)
	covariances := new(transformer).autocovariances(x, 1, len(x))[:min(maxLag+1, len(x))]
	vec.Affine(covariances, covariances, 1/covariances[0], 0)
	return covariances
}

// RankHistogram gives the share of a chain's draws that falls in each of some
// equal bins of the ranks among pooled, the sorted finite draws of all chains.
// A tied draw is spread evenly over the ranks of its tie, so chains that agree
// have flat histograms even if they are discrete.
func RankHistogram(chain, pooled []float64, bins int) []float64 {
	shares := make([]float64, bins)
	perRank := float64(bins) / float64(len(pooled))
	for _, v := range chain {
		below, found := slices.BinarySearch(pooled, v)
		if !found {
			continue
		}
		from, to := float64(below)*perRank, float64(countUpTo(pooled, v))*perRank
		for bin := int(from); bin < bins && float64(bin) < to; bin++ {
			shares[bin] += (min(to, float64(bin+1)) - max(from, float64(bin))) / (to - from) / float64(len(chain))
		}
	}
	return shares
}
