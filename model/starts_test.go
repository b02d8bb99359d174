package model_test

import (
	"math"
	"testing"

	"github.com/hastings/hastings/sampler"
)

// A draw from these priors is almost never a possible state, or is absurd.
func TestStartsAreFoundUnaided(t *testing.T) {
	for name, c := range map[string][2]string{
		"latent counts": {`l ~ dgamma(0.001, 0.001); for (i in 1:4) { N[i] ~ dpois(l); y[i] ~ dbin(0.5, N[i]) }`, `{"y": [0, 40, 3000, 7]}`},
		"a population": {`N[1] ~ dpois(2); s ~ dunif(0, 1)
			for (t in 2:6) { S[t] ~ dbin(s, N[t - 1]); G[t] ~ dpois(1); N[t] <- S[t] + G[t]; kept[t] ~ dbin(0.5, S[t]); y[t] ~ dbin(0.5, N[t]) }`,
			`{"y": [null, 30, 10, 90, 20, 60], "kept": [null, 20, 5, 5, 70, 3]}`},
		"capture histories": {`s ~ dunif(0, 0.2); for (i in 1:3) { z[i, 1] <- 1
			for (t in 1:9) { z[i, t + 1] ~ dbern(s * z[i, t]); y[i, t] ~ dbern(0.5 * z[i, t + 1]) } }`,
			`{"y": [[0,0,0,0,0,0,0,0,1], [0,0,0,1,0,0,0,0,0], [0,0,0,0,0,0,0,1,0]]}`},
		"censored times": {`b ~ dnorm(0, 1e-6); for (i in 1:2) { t[i] ~ dweib(2, exp(b)); y[i] ~ dinterval(t[i], c[i]) }`, `{"y": [1, 1], "c": [900, 2000]}`},
		"ordered cutpoints": {`for (k in 1:5) { c[k] ~ dnorm(0, 1e-4); p[k] <- q[k + 1] - q[k]; q[k + 1] <- ilogit(c[k]) }
			q[1] <- 0; p[6] <- 1 - q[6]; for (i in 1:6) { y[i] ~ dcat(p) }`, `{"y": [1, 2, 3, 4, 5, 6]}`},
		"latent ordinal values": {`for (k in 1:2) { c[k] ~ dnorm(0, 1) }; for (i in 1:6) { t[i] ~ dnorm(0, 1); y[i] ~ dinterval(t[i], c) }`, `{"y": [0, 1, 2, 2, 1, 0]}`},
		"thresholds near their means": {`for (k in 1:6) { c[k] ~ dnorm(k, 0.25); p[k] <- max(0, q[k + 1] - q[k]); q[k + 1] <- phi(c[k] / 3) }
			q[1] <- 0; for (i in 1:6) { y[i] ~ dcat(p) }`, `{"y": [1, 2, 3, 4, 5, 6]}`},
		"large predictors": {`b ~ dnorm(0, 1e-6); for (i in 1:2) { y[i] ~ dpois(exp(b * x[i])) }`, `{"y": [3, 5], "x": [-30000, 90000]}`},
		"a bound far away": {`a ~ dunif(0, 1e4); y ~ dunif(0, a)`, `{"y": 9000}`},
	} {
		for _, req := range []sampler.Request{{}, using(sampler.Gibbs)} {
			plan := must(compile(t, c[0], c[1]).Plan(t.Context(), req))(t)
			for seed := range uint64(10) {
				chain, err := plan.NewChain(sampler.NewEnv(t.Context(), seed, 0))
				if err != nil {
					t.Errorf("%s, %v, seed %d: %v", name, req.Move.Method, seed, err)
				} else if got := chain.LogDensity(chain.State.X); math.IsInf(got, 0) {
					t.Errorf("%s, %v, seed %d: the start has log density %v", name, req.Move.Method, seed, got)
				}
			}
		}
	}
}

func TestGivenStartsAreKeptAndTheRestDispersed(t *testing.T) {
	req := using(sampler.RandomWalk)
	for k := range 2 {
		req.Starts = append(req.Starts, map[string]sampler.Array{"x": {Dims: []int{2}, Values: []float64{float64(k + 5), math.NaN()}}})
	}
	plan := must(compile(t, `for (i in 1:2) { x[i] ~ dgamma(2, 1) }`, "").Plan(t.Context(), req))(t)
	var rows [2][2]float64
	for k := range rows {
		chain := must(plan.NewChain(sampler.NewEnv(t.Context(), 1, k)))(t)
		if chain.Record(nil, chain.State.X, rows[k][:]); math.Abs(rows[k][0]-float64(k+5)) > 1e-12 {
			t.Errorf("chain %d starts at %v", k, rows[k])
		}
	}
	if rows[0][1] == rows[1][1] {
		t.Errorf("both chains start x[2] at %v", rows[0][1])
	}
	_, err := plan.NewChain(sampler.NewEnv(t.Context(), 1, 2))
	mustFail(t, err, "2 sets of start values, and none for chain 3")
}
