package diag

import (
	"fmt"
	"testing"
)

// BenchmarkSummary is what bench/arviz_diagnostics.py times, and the moments
// and quantiles besides. Run it with GOMAXPROCS=1 to compare.
func BenchmarkSummary(b *testing.B) {
	for _, c := range []struct {
		draws, values int
		phi, repeats  float64
	}{{10_000, 100, 0, 0}, {10_000, 100, 0.5, 0}, {10_000, 100, 0.95, 0}, {10_000, 100, 0, 0.4}, {1000, 5, 0.5, 0}} {
		b.Run(fmt.Sprintf("4x%dx%d/phi=%v/repeats=%v", c.draws, c.values, c.phi, c.repeats), func(b *testing.B) {
			rng := seeded(1)
			last := 0.0
			reject := func(v float64) float64 {
				if rng.Float64() >= c.repeats {
					last = v
				}
				return last
			}
			rows := asRows(c.values, func(int) [][]float64 { return mapped(autoregressive(rng, 4, c.draws, c.phi), reject) })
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
