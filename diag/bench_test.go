package diag

import (
	"fmt"
	"testing"
)

// BenchmarkSummary is what bench/arviz_diagnostics.py times, and the moments
// and quantiles besides. Run it with -cpu 1 to compare.
func BenchmarkSummary(b *testing.B) {
	for _, c := range []struct {
		draws, values int
		phi           float64
	}{{10_000, 100, 0}, {10_000, 100, 0.5}, {10_000, 100, 0.95}, {1000, 5, 0.5}} {
		b.Run(fmt.Sprintf("4x%dx%d/phi=%v", c.draws, c.values, c.phi), func(b *testing.B) {
			rng := seeded(1)
			rows := asRows(c.values, func(int) [][]float64 { return autoregressive(rng, 4, c.draws, c.phi) })
			for b.Loop() {
				summarise(b, Config{Columns: judged(c.values), ExpectedDraws: c.draws}, rows)
			}
		})
	}
}

func BenchmarkEstimator(b *testing.B) {
	var e Estimator
	for i := 0; b.Loop(); i++ {
		e.Add(i>>10&3, float64(i&7))
	}
}
