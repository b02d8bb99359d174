package sampler

import (
	"math"
	"slices"
	"testing"
)

func TestKeptStatesAreEvenlySpacedAndBounded(t *testing.T) {
	k := keptStates{stride: 1}
	for i := range 100_000 {
		k.add([]float64{float64(i)}, []float64{0, -float64(i)}, []int{1})
	}
	if n := len(k.rows); n > MarginalStates || n < MarginalStates/2 || n*k.stride < 100_000 {
		t.Fatalf("%d states, %d apart", n, k.stride)
	}
	for i, row := range k.rows {
		if at := float64(i * k.stride); !slices.Equal(row, []float64{-at, at}) {
			t.Fatalf("state %d is %v", i, row)
		}
	}
}

func TestRunEstimatesMarginals(t *testing.T) {
	// a is standard normal and b is normal about it, so b has variance 2.
	target := Custom{Variables: []Parameter{{Name: "a"}, {Name: "b"}}, LogDensity: func(x []float64) float64 {
		return -(x[0]*x[0] + (x[1]-x[0])*(x[1]-x[0])) / 2
	}}
	plan, err := target.Plan(t.Context(), Request{Marginals: []string{"b", "a"}})
	if err != nil {
		t.Fatal(err)
	}
	grid := []float64{-2, 0, 1}
	marginals := logRun(t, plan, Options{Draws: 3000, MarginalGrid: grid}).summary.Marginals
	for i, variance := range []float64{2, 1} {
		m := marginals[i]
		for j, x := range grid {
			want := math.Exp(-x*x/2/variance) / math.Sqrt(2*math.Pi*variance)
			if m.Name != "ba"[i:i+1] || !(math.Abs(m.Density[j]-want) < 4*m.MCSE[j]) {
				t.Errorf("%s at %v has density %v ± %v, want %v", m.Name, x, m.Density[j], m.MCSE[j], want)
			}
		}
	}
}
