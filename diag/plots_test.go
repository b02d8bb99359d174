package diag

import (
	"math"
	"slices"
	"testing"
)

func closeTo(a, b float64) bool { return math.Abs(a-b) < 1e-12 }

func TestAutocorrelation(t *testing.T) {
	// The deviations are -2, 0, -1, 2 and 1, whose squares sum to 10.
	want := []float64{1, 0, 0.1, -0.4, -0.2}
	for _, unit := range []float64{1, 1e-300, 1e300} {
		if got := Autocorrelation([]float64{unit, 3 * unit, 2 * unit, 5 * unit, 4 * unit}, 9); !slices.EqualFunc(got, want, closeTo) {
			t.Errorf("in units of %v: got %v, want %v", unit, got, want)
		}
	}
	for _, chain := range [][]float64{nil, {2, 2}, {1, math.NaN()}, {1, math.Inf(1)}} {
		if got := Autocorrelation(chain, 1); got != nil {
			t.Errorf("%v gives %v", chain, got)
		}
	}
}

func TestRankHistogramSpreadsTies(t *testing.T) {
	// The zeros share the lowest six of eight ranks, which are three bins.
	got := RankHistogram([]float64{0, 0, 0, 7}, []float64{0, 0, 0, 0, 0, 0, 5, 7}, 4)
	if want := []float64{0.25, 0.25, 0.25, 0.25}; !slices.EqualFunc(got, want, closeTo) {
		t.Errorf("got %v, want %v", got, want)
	}
}
