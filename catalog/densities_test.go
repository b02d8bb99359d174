package catalog

import (
	"math"
	"testing"

	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/sampler"
)

func TestGradientsMatchDifferences(t *testing.T) {
	rng := stattest.Rand(1)
	for _, entry := range densities() {
		parameters := map[string]float64{}
		for _, p := range entry.Parameters {
			if parameters[p.Name] = 0.8 * p.Default; p.Name == "dimension" {
				parameters[p.Name] = 4
			}
		}
		target, err := entry.Target(t.Context(), Args{Parameters: parameters})
		if err != nil {
			t.Fatal(err)
		}
		space, density, err := target.Joint(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		x, grad := make([]float64, space.Dim()), make([]float64, space.Dim())
		for range 20 {
			for i := range x {
				if x[i] = 2 * rng.NormFloat64(); space.Lower[i] == 0 {
					x[i] = math.Exp(x[i] / 2)
				}
			}
			if got, want := density.(sampler.Smooth).Gradient(x, grad), density.LogDensity(x); got != want {
				t.Fatalf("%s at %v: the log density is %v with the gradient, and %v without", entry.Name, x, got, want)
			}
			for i, at := range x {
				const h = 1e-6
				x[i] = at + h
				above := density.LogDensity(x)
				x[i] = at - h
				want := (above - density.LogDensity(x)) / (2 * h)
				if x[i] = at; !(math.Abs(grad[i]-want) < 1e-5*(1+math.Abs(want))) {
					t.Fatalf("%s at %v: derivative %d is %v, want %v", entry.Name, x, i, grad[i], want)
				}
			}
		}
	}
}
