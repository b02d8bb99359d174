package model_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/sampler"
)

// The readings all but fix the states, so only their mean is standardised. It has a child of its own too.
func TestAnAutoregressionWithStrongDataMatchesTheKalmanFilter(t *testing.T) {
	const text = `model {
		x[1] ~ dnorm(mu, (1 - rho^2) / s^2)
		for (t in 2:N) { x[t] ~ dnorm(mu + rho * (x[t - 1] - mu), 1 / s^2) }
		for (t in 1:N) { y[t] ~ dnorm(x[t], 100) }
		w ~ dnorm(mu, 0.5)
		mu ~ dnorm(0, 0.25)
		rho ~ dunif(0, 0.95)
		s ~ dunif(0.5, 2)
	}`
	const w = 3
	rng, y, state := stattest.Rand(1), make([]float64, 30), 0.0
	for i := range y {
		state = 0.7*state + rng.NormFloat64()
		y[i] = 2 + state
	}
	// filter returns the posterior density, and the mean and variance of the last state.
	filter := func(mu, rho, s float64) (density, mean, variance float64) {
		logDensity := -mu*mu/8 - (w-mu)*(w-mu)/4
		mean, variance = mu, s*s/(1-rho*rho)
		for _, reading := range y {
			mean, variance = mu+rho*(mean-mu), rho*rho*variance+s*s
			surprise, total := reading-mean, variance+0.01
			logDensity -= (surprise*surprise/total + math.Log(total)) / 2
			mean, variance = mean+surprise*variance/total, 0.01*variance/total
		}
		return math.Exp(logDensity), mean, variance
	}
	var mass float64
	var sums, squares [4]float64
	for mu := -5.0; mu < 9; mu += 0.1 {
		for rho := 0.005; rho < 0.95; rho += 0.01 {
			for s := 0.525; s < 2; s += 0.05 {
				density, last, variance := filter(mu, rho, s)
				for k, value := range [...]float64{mu, rho, s, last} {
					sums[k], squares[k] = sums[k]+density*value, squares[k]+density*value*value
				}
				mass, squares[3] = mass+density, squares[3]+density*variance
			}
		}
	}
	m := compile(t, text, string(must(json.Marshal(map[string]any{"N": len(y), "y": y, "w": w}))(t)))
	inSweep := using(sampler.Gibbs)
	inSweep.Blocks = []sampler.Block{{Values: []string{"x", "mu", "rho"}, Move: sampler.Move{Method: sampler.NUTS}}}
	for _, req := range []sampler.Request{{Without: []string{"integrate"}}, inSweep} {
		req.Monitors = []string{"mu", "rho", "s", "x[30]"}
		f := sample(t, m, req, sampler.Options{Seed: 1, ESS: 4000})
		f.mustSay(t, "Non-centre mu,")
		for k, name := range req.Monitors {
			mean := sums[k] / mass
			f.mustMatch(t, name, moments{mean, math.Sqrt(squares[k]/mass - mean*mean)})
		}
	}
}

// Left in the chain, the states of such a model mix too slowly to be of use.
func TestALongSeasonalSeriesIsIntegratedOut(t *testing.T) {
	m := compile(t, `for (t in 1:N) { y[t] ~ dnorm(level[t] + season[t], tau[1]) }
		level[1] ~ dnorm(0, 0.01); for (t in 2:N) { level[t] ~ dnorm(level[t - 1], tau[2]) }
		for (t in 1:3) { season[t] ~ dnorm(0, 0.1); tau[t] ~ dgamma(1, 1) }
		for (t in 4:N) { season[t] ~ dnorm(-sum(season[(t - 3):(t - 1)]), tau[3]) }`,
		string(must(json.Marshal(map[string]any{"N": 200, "y": make([]float64, 200)}))(t)))
	(&fit{Plan: must(m.Plan(t.Context(), sampler.Request{}))(t)}).mustSay(t, "Sample tau by")
}
