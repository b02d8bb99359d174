// Package stattest checks samplers against known answers, with tolerances that
// come from the Monte Carlo error of the draws themselves.
package stattest

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/diag"
)

// MaxZ is how many standard errors an estimate may be off. A right sampler exceeds
// it in about one check of 150,000.
const MaxZ = 4.5

// leastESS keeps a chain that hardly moves from passing on the width of its errors.
const leastESS = 100

// T is the part of testing.TB that the checks use.
type T interface {
	Helper()
	Errorf(format string, args ...any)
}

// Rand returns a seeded generator.
func Rand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15)) }

func estimate(draws []float64, h func(float64) float64) diag.Estimate {
	var e diag.Estimator
	for _, x := range draws {
		e.Add(0, h(x))
	}
	return e.Estimate()
}

func identity(x float64) float64 { return x }

func compare(t T, name string, got diag.Estimate, want, wantError float64) {
	t.Helper()
	if z := (got.Mean - want) / math.Hypot(got.Error, wantError); !(math.Abs(z) <= MaxZ) {
		t.Errorf("%s is %.6g, want %.6g: %.1f standard errors off", name, got.Mean, want, z)
	} else if got.ESS < leastESS {
		t.Errorf("%s rests on only %.0f effective draws", name, got.ESS)
	}
}

// Mean checks the mean of one chain's draws, which may be autocorrelated.
func Mean(t T, name string, draws []float64, want float64) {
	t.Helper()
	compare(t, "the mean of "+name, estimate(draws, identity), want, 0)
}

// Moments checks the mean and the standard deviation of one chain's draws.
func Moments(t T, name string, draws []float64, mean, sd float64) {
	t.Helper()
	Mean(t, name, draws, mean)
	square := func(x float64) float64 { z := (x - mean) / sd; return z * z }
	compare(t, "the variance of "+name+" over the true one", estimate(draws, square), 1, 0)
}

// CDF checks one chain's draws against a distribution function, in the body and
// in both tails. It suits discrete and heavy-tailed distributions too.
func CDF(t T, name string, draws []float64, cdf func(x float64) float64) {
	t.Helper()
	sorted, n := slices.Sorted(slices.Values(draws)), float64(len(draws))
	for _, p := range []float64{0.001, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 0.999} {
		x := sorted[int(p*n)]
		want := cdf(x)
		got := estimate(draws, func(v float64) float64 {
			if v <= x {
				return 1
			}
			return 0
		})
		if got.Mean == 1 {
			got.ESS = n
		}
		if p == 0.5 && got.ESS < leastESS {
			t.Errorf("the median of %s rests on only %.0f effective draws", name, got.ESS)
		}
		// The normal approximation needs some tens of effective draws in the tail.
		spread := math.Sqrt(max(want*(1-want), 30/got.ESS) / got.ESS)
		if z := (got.Mean - want) / spread; !(math.Abs(z) <= MaxZ) {
			t.Errorf("P(%s ≤ %.6g) is %.5f, want %.5f: %.1f standard errors off", name, x, got.Mean, want, z)
		}
	}
}
