package model_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hastings/hastings/sampler"
)

// A short chain of states is summed from one end, and a long one in rounds.
func TestHiddenStatesMatchTheForwardAlgorithm(t *testing.T) {
	const text = `model {
		z[1] ~ dcat(P[1, ])
		for (t in 2:N) { z[t] ~ dcat(P[z[t - 1], ]) }
		for (t in 1:N) { y[t] ~ dnorm(gap * z[t], 1) }
		gap ~ dunif(0, 3)
	}`
	moves := [3][3]float64{{0.7, 0.3, 0}, {0.1, 0.6, 0.3}, {0.4, 0.1, 0.5}}
	for _, n := range []int{12, 77} {
		rng, y := rand.New(rand.NewPCG(1, 1)), make([]float64, n)
		for i := range y {
			y[i] = 1.5*float64(1+i/3%3) + rng.NormFloat64()
		}
		// mass is the likelihood, with the state at one time weighted by its number to a power.
		mass := func(gap float64, at int, power float64) float64 {
			forward := [3]float64{1}
			for i, reading := range y {
				var next [3]float64
				for to := range next {
					for from, weight := range forward {
						next[to] += weight * moves[from][to] * math.Exp(-math.Pow(reading-gap*float64(to+1), 2)/2)
					}
					if i+1 == at {
						next[to] *= math.Pow(float64(to+1), power)
					}
				}
				forward = next
			}
			return forward[0] + forward[1] + forward[2]
		}
		exact := func(weighted func(gap, power float64) float64) moments {
			var sums [3]float64
			for gap := 0.005; gap < 3; gap += 0.01 {
				for power := range sums {
					sums[power] += weighted(gap, float64(power))
				}
			}
			mean := sums[1] / sums[0]
			return moments{mean, math.Sqrt(sums[2]/sums[0] - mean*mean)}
		}
		data := must(json.Marshal(map[string]any{"N": n, "y": y, "P": moves}))(t)
		f := sample(t, compile(t, text, string(data)), sampler.Request{Monitors: []string{"gap", "z"}}, sampler.Options{Draws: 2000, Seed: 1})
		f.mustSay(t, "Sum the discrete z out")
		f.mustMatch(t, "gap", exact(func(gap, power float64) float64 { return math.Pow(gap, power) * mass(gap, 0, 0) }))
		for _, at := range []int{2, n / 2, n/2 + 1, n} {
			f.mustMatch(t, fmt.Sprintf("z[%d]", at), exact(func(gap, power float64) float64 { return mass(gap, at, power) }))
		}
	}
}
