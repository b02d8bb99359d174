package model_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/sampler"
)

// The spellings of one logistic regression, which should all cost the same to evaluate.
var spellings = map[string]string{
	"inprod":      `for (i in 1:N) { logit(p[i]) <- a + inprod(X[i, ], b); y[i] ~ dbern(p[i]) }`,
	"matrix":      `eta <- a + X %*% b; for (i in 1:N) { y[i] ~ dbern(ilogit(eta[i])) }`,
	"written out": `for (i in 1:N) { y[i] ~ dbin(1 / (1 + exp(-a - b[1] * X[i, 1] - b[2] * X[i, 2] - b[3] * X[i, 3])), 1) }`,
	"named nodes": `for (i in 1:N) { e[i] <- sum(b * X[i, ]); odds[i] <- exp(a + e[i]); y[i] ~ dbern(odds[i] / (1 + odds[i])) }`,
}

func regression(spelling string, rows int) (string, map[string]sampler.Array) {
	rng, x, y := rand.New(rand.NewPCG(1, 1)), make([]float64, 3*rows), make([]float64, rows)
	for i := range x {
		x[i], y[i/3] = rng.NormFloat64(), float64(rng.IntN(2))
	}
	return spellings[spelling] + `; a ~ dnorm(0, 1); for (k in 1:3) { b[k] ~ dnorm(0, 1) }`, map[string]sampler.Array{
		"N": {Values: []float64{float64(rows)}}, "X": {Dims: []int{rows, 3}, Values: x}, "y": {Dims: []int{rows}, Values: y},
	}
}

func BenchmarkGradient(b *testing.B) {
	for spelling := range spellings {
		b.Run(spelling, func(b *testing.B) {
			text, data := regression(spelling, 3000)
			_, density, err := must(model.Compile(b.Context(), "m.bug", text, data, model.Limits{}))(b).Joint(b.Context())
			must(0, err)(b)
			x, grad := []float64{0.1, 0.2, 0.3, 0.4}, make([]float64, 4)
			for b.Loop() {
				density.(sampler.Smooth).Gradient(x, grad)
			}
		})
	}
}

func BenchmarkCompileAndPlan(b *testing.B) {
	for _, rows := range []int{1000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			text, data := regression("inprod", rows)
			b.ReportAllocs()
			for b.Loop() {
				must(must(model.Compile(b.Context(), "m.bug", text, data, model.Limits{}))(b).Plan(b.Context(), sampler.Request{}))(b)
			}
		})
	}
}
