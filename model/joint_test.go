package model_test

import (
	"math/rand/v2"
	"testing"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/sampler"
)

// With no data, a Gibbs sweep takes turns to update the parameters given y and to
// draw y afresh. That is Geweke's successive-conditional simulator, and it must
// agree with forward simulation on the statistics s.
func TestEachUpdatePassesTheJointDistributionTest(t *testing.T) {
	block := func(method sampler.Method, values ...string) []sampler.Block {
		return []sampler.Block{{Values: values, Move: sampler.Move{Method: method}}}
	}
	const hierarchy = `s0 ~ dunif(0.5, 2); for (i in 1:3) { x[i] ~ dnorm(1, 1 / s0^2); y[i] ~ dpois(exp(x[i] / 3)) }
		s <- c(s0, x[1], x[2]^2, x[1] * y[1], s0 * y[2]^2)`
	for name, c := range map[string]struct {
		model, says string
		blocks      []sampler.Block
		randomScan  bool
	}{
		"normal": {says: "conjugate normal", model: `x ~ dnorm(1, 2); y ~ dnorm(2 * x - 1, 0.3); z ~ dlnorm(x / 2, 1)
			v ~ dt(0, 1, 9); k ~ dnorm(x * v, 1); s <- c(x, (x - 1)^2, x * y, x * log(z))`, blocks: block(sampler.Direct, "x")},
		"truncated normal": {says: "conjugate normal", model: `x ~ dunif(-1, 0.5); y ~ dnorm(x, 2); s <- c(x, x^2, x * y)`},
		"normal by label": {says: "conjugate normal", model: `for (k in 1:2) { x[k] ~ dnorm(k, 1) }
			for (i in 1:3) { z[i] ~ dcat(c(1, 2)); y[i] ~ dnorm(x[z[i]], z[i]) }; s <- c(x, x^2, x[1] * y[1], z[2] * y[2])`},
		"linear block": {says: "joint normal", model: `for (k in 1:3) { x[k] ~ dnorm(k, k) }; tau ~ dgamma(5, 5)
			for (i in 1:4) { y[i] ~ dnorm(x[1] + i * x[2] / 2 - (i - 2)^2 * x[3] / 2, tau) }; s <- c(x, x^2, x[1] * x[2], x[3] * y[4], tau)`,
			blocks: block(sampler.Direct, "x")},
		"gamma": {says: "conjugate gamma", model: `x ~ dgamma(5, 4); a ~ dpois(2 * x); b ~ dnorm(1, 3 * x); c ~ dgamma(2, x); d ~ dweib(2, x)
			e ~ ddexp(0, x); s <- c(x, x^2, x * a, x * abs(b - 1), x * c, x * d, x * abs(e))`},
		"truncated gamma": {says: "conjugate gamma", model: `x ~ dexp(1) T(0.5, 3); y ~ dpois(x); s <- c(x, x^2, x * y)`},
		"beta": {says: "conjugate beta", model: `x ~ dbeta(6, 3); a ~ dbin(x, 4); b ~ dnegbin(x, 2); z ~ dbern(0.6); c ~ dbern(z * x)
			d ~ dcat(c(1 - x, x)); s <- c(x, x^2, x * a, x * b, x * c, x * d, z * c)`},
		"Dirichlet": {says: "conjugate Dirichlet", model: `for (k in 1:2) { x[k, 1:3] ~ ddirch(c(k, 0.5, 2)) }; z ~ dcat(x[1, ])
			y ~ dcat(x[1 + (z > 1), ]); s <- c(x[1, ], x[2, ]^2, x[1, 1] * z, x[2, 3] * y)`},
		"Wishart": {says: "conjugate Wishart", model: `R[1, 1:2] <- c(2, 1); R[2, 1:2] <- c(1, 3); x ~ dwish(R, 7); m ~ dmnorm(c(0, 1), R)
			for (i in 1:2) { y[i, 1:2] ~ dmnorm(m, x) }; s <- c(x[1, ], x[2, 2]^2, x[1, 2] * y[1, 1] * y[1, 2], m, m[1] * y[2, 2])`},
		"enumeration": {says: "enumerating", model: `for (i in 1:3) { x[i] ~ dbin(0.4, i); y[i] ~ dnorm(x[i] + sum(x[1:i]) / 2, 1) }
			s <- c(x, x[1] * x[3], x[2] * y[3])`},
		"slice": {says: "slice", model: `x ~ dbeta(0.7, 2); n ~ dpois(3 + x); y ~ dbin(x^2, n); a ~ dunif(x, 2); z ~ dt(a, 1, 9)
			s <- c(x, x^2, n, x * y, n * y, a * x, a * z)`},
		"simplex and matrix blocks": {says: "slice", model: `p ~ ddirch(c(2, 1, 3)); R[1, 1:2] <- c(2, 1); R[2, 1:2] <- c(1, 3); x ~ dwish(R, 5)
			y ~ dnorm(p[1] - 2 * p[3] + x[1, 2] / 2, 1); s <- c(p, p^2, x[1, ], x[2, 2]^2, x[1, 2]^2, p[3] * y, x[1, 2] * y)`},
		"random scan":       {says: "at random", model: hierarchy, randomScan: true},
		"NUTS block":        {says: "Non-centre x", model: hierarchy, blocks: block(sampler.NUTS, "x", "s0")},
		"random-walk block": {says: "walk", model: hierarchy, blocks: block(sampler.RandomWalk, "x[1:2]", "s0")},
		"caller's proposal": {says: "uniform", model: hierarchy, blocks: []sampler.Block{{Values: []string{"s0"},
			Move: sampler.Move{Method: sampler.Metropolis, Proposal: must(dist.Parse("uniform(-1, 1)"))(t)}}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := compile(t, "model {"+c.model+"}", "")
			var row []float64
			stepper := func(req sampler.Request, says string) func(*rand.Rand) {
				req.Monitors = []string{"s"}
				plan := must(m.Plan(t.Context(), req))(t)
				(&fit{Plan: plan}).mustSay(t, says)
				chain, rng := must(plan.NewChain(sampler.NewEnv(t.Context(), 1, 0)))(t), stattest.Rand(2)
				kernel := chain.Kernel.(sampler.Adaptive)
				for range 500 {
					must(kernel.Warm(rng, &chain.State, &sampler.Transition{}))(t)
				}
				kernel.Freeze()
				return func(rng *rand.Rand) {
					must(0, kernel.Step(rng, &chain.State, &sampler.Transition{}))(t)
					row = make([]float64, len(plan.Columns))
					chain.Record(rng, chain.State.X, row)
				}
			}
			stattest.Joint{
				Prior: stepper(sampler.Request{}, "forward"), Data: func(*rand.Rand) {},
				Update:     stepper(sampler.Request{Move: sampler.Move{Method: sampler.Gibbs}, Blocks: c.blocks, RandomScan: c.randomScan}, c.says),
				Statistics: func() []float64 { return row },
			}.Check(t, stattest.Rand(1), 60_000)
		})
	}
}
