package sampler_test

import (
	"context"
	"fmt"
	"math"

	"github.com/hastings/hastings/sampler"
)

func printMeans(target sampler.Target, req sampler.Request) error {
	ctx := context.Background()
	plan, err := target.Plan(ctx, req)
	if err != nil {
		return err
	}
	return sampler.Run(ctx, plan, sampler.Options{Seed: 1, Draws: 20_000}, func(e sampler.Event) error {
		if summary, ok := e.(*sampler.Summary); ok {
			for _, v := range summary.Values {
				fmt.Printf("%s: %.1f\n", v.Name, v.Mean)
			}
		}
		return nil
	})
}

// A log density and its bounds are all that a target needs.
func ExampleCustom() {
	target := sampler.Custom{
		Variables:  []sampler.Parameter{{Name: "rate", Lower: sampler.Bound(0)}},
		LogDensity: func(x []float64) float64 { return 2*math.Log(x[0]) - 2*x[0] },
	}
	if err := printMeans(target, sampler.Request{Move: sampler.Move{Method: sampler.Rejection}}); err != nil {
		fmt.Println(err)
	}
	// Output: rate: 1.5
}

// Gibbs sampling needs only the full conditionals. These are the beta-binomial
// example of Casella and George (1992), in which y has mean 1/3.
func ExampleCustom_conditionals() {
	target := sampler.Custom{
		Variables: []sampler.Parameter{
			{Name: "x", Lower: sampler.Bound(0), Upper: sampler.Bound(16), Integer: true},
			{Name: "y", Lower: sampler.Bound(0), Upper: sampler.Bound(1)},
		},
		Conditionals: []sampler.FullConditional{
			{Of: "x", Family: "binomial", Params: func(v, p []float64) []float64 { return append(p, 16, v[1]) }},
			{Of: "y", Family: "beta", Params: func(v, p []float64) []float64 { return append(p, v[0]+2, 16-v[0]+4) }},
		},
	}
	if err := printMeans(target, sampler.Request{Monitors: []string{"y"}}); err != nil {
		fmt.Println(err)
	}
	// Output: y: 0.3
}
