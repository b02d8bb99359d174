package sampler

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hastings/hastings/dist"
)

// A wrong gradient only slows NUTS down, so no test of its draws would find one.
func TestChartsAgreeWithFiniteDifferences(t *testing.T) {
	for _, c := range []struct {
		text   string
		coords []int
	}{
		{"product(normal(1, 2, lower=-1, upper=4), beta(9, 2), gamma(3, 2), normal(0, 1, upper=1), logistic(0, 1))", []int{0, 1, 2, 3, 4}},
		{"dirichlet([2, 3, 1, 4])", []int{0, 1, 2, 3}},
		{"dirichlet([2, 3, 1, 4])", []int{0, 2, 3}},
	} {
		d, err := dist.Parse(c.text)
		if err != nil {
			t.Fatal(err)
		}
		target, n := FromDistribution(d).(*densityTarget), d.Dim()
		chart, free := target.newChart(c.coords, true)
		v := &view{density: target.newDensity(NewEnv(t.Context(), 1, 0)), chart: chart, x: make([]float64, n), grad: make([]float64, n)}
		rng, m := setUpRand(), free.Dim()
		x, z, grad := make([]float64, n), make([]float64, m), make([]float64, m)
		var offsets []float64
		for range 20 {
			d.Rand(rng, x)
			v.Enter(x, z)
			if logDensity := v.Gradient(z, grad); logDensity != v.LogDensity(z) || !floats.EqualApprox(v.x, x, 1e-12) {
				t.Errorf("%s: %v comes back as %v, with a log density of %v", c.text, x, v.x, logDensity)
			}
			if want := fd.Gradient(nil, v.LogDensity, z, &fd.Settings{Formula: fd.Central}); !floats.EqualApprox(grad, want, 1e-6) {
				t.Errorf("%s: the gradient is %v, want %v", c.text, grad, want)
			}
			jacobian := mat.NewDense(m, m, nil)
			fd.Jacobian(jacobian, func(dst, z []float64) {
				v.chart.toOriginal(z, v.x)
				for j := range dst {
					dst[j] = v.x[c.coords[j]] / v.chart.total
				}
			}, z, &fd.JacobianSettings{Formula: fd.Central})
			offsets = append(offsets, v.chart.toOriginal(z, v.x)-math.Log(math.Abs(mat.Det(jacobian))))
		}
		if floats.Norm(offsets, math.Inf(1)) > 1e-6 {
			t.Errorf("%s: the log Jacobian is off by %v", c.text, offsets)
		}
	}
}
