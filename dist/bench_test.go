package dist

import (
	"fmt"
	"slices"
	"testing"
)

var benchmarked = []string{
	"normal(0, 1)", "student_t(4, 0, 1)", "gamma(3, 2)", "gamma(0.1, 2)", "beta(2, 5)", "binomial(16, 0.3)", "binomial(1e9, 0.3)",
	"poisson(3)", "poisson(1000)", "negative_binomial(4, 0.3)", "categorical([1, 2, 3, 4])",
}

// The last parameter changes at every call, as it does in a model.
func BenchmarkUnivariate(b *testing.B) {
	for _, text := range benchmarked {
		f, params := parametric(b, text)
		d, rng, other := f.New(), seeded(), slices.Clone(params)
		other[len(other)-1] *= 1.01
		d.Set(params)
		x := d.Quantile(0.4)
		run := func(name string, f func()) {
			b.Run(text+"/"+name, func(b *testing.B) {
				for b.Loop() {
					f()
				}
			})
		}
		run("LogDensity", func() { d.LogDensity(x) })
		run("Set+LogDensity", func() { params, other = other, params; d.Set(params); d.LogDensity(x) })
		run("Set+Rand", func() { params, other = other, params; d.Set(params); d.Rand(rng) })
	}
}

func BenchmarkTruncatedRand(b *testing.B) {
	for _, text := range []string{"normal(0, 1, lower=38)", "weibull(2, 1, lower=5)", "gamma(3, 1, lower=30)", "poisson(2, lower=20)"} {
		d, rng := mustUnivariate(b, text), seeded()
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				d.Rand(rng)
			}
		})
	}
}

func BenchmarkMultivariateNormal(b *testing.B) {
	const n = 10
	for _, correlation := range []float64{0, 0.5} {
		covariance, x := slices.Repeat([]float64{correlation}, n*n), make([]float64, n)
		for i := range n {
			covariance[i*n+i] = 1
		}
		d, err := Make("multivariate_normal", []Arg{{Dims: []int{n}, Values: x}, {Dims: []int{n, n}, Values: covariance}})
		if err != nil {
			b.Fatal(err)
		}
		rng := seeded()
		b.Run(fmt.Sprint("Rand/correlation=", correlation), func(b *testing.B) {
			for b.Loop() {
				d.Rand(rng, x)
			}
		})
		b.Run(fmt.Sprint("LogDensity/correlation=", correlation), func(b *testing.B) {
			for b.Loop() {
				d.LogDensity(x)
			}
		})
	}
}
