package dist

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// difference is a central difference of fourth order.
func difference(f func(float64) float64, x, h float64) float64 {
	return (8*(f(x+h)-f(x-h)) - f(x+2*h) + f(x-2*h)) / (12 * h)
}

// parametric gives the family and flattened parameters in a text, or nil if it is truncated.
func parametric(t testing.TB, text string) (*Family, []float64) {
	t.Helper()
	s := specOf(mustParse(t, text))
	f, _ := Lookup(s.name)
	if len(s.args) > len(f.Params) {
		return nil, nil
	}
	var params []float64
	for _, arg := range s.args {
		params = append(params, arg.Values...)
	}
	return f, params
}

func TestSlopeMatchesDifferences(t *testing.T) {
	for _, ref := range readReferences(t, "scipy") {
		d := mustUnivariate(t, ref.text)
		lower, upper := d.Support()
		for _, p := range []float64{0.05, 0.4, 0.9} {
			x, want := d.Quantile(p), 0.0
			if !d.Discrete() {
				want = difference(d.LogDensity, x, 1e-3*min(x-lower, upper-x, 1))
			}
			checkNear(t, fmt.Sprintf("%s: Slope(%v)", ref.text, x), d.Slope(x), want, 1e-6)
		}
	}
}

// One value serves for every evaluation, so a constant kept past its time also fails here.
func TestScoreMatchesDifferences(t *testing.T) {
	for _, ref := range readReferences(t, "scipy") {
		f, params := parametric(t, ref.text)
		if f == nil {
			continue
		}
		d, score := f.New(), make([]float64, len(params))
		for _, p := range []float64{0.05, 0.4, 0.9} {
			d.Set(params)
			x := d.Quantile(p)
			d.Score(x, score)
			for i, value := range params {
				want := 0.0
				if domain := f.Params[min(i, len(f.Params)-1)].Domain; domain != Count && domain != Integer {
					if value == 0 && domain != Real {
						continue
					}
					want = difference(func(v float64) float64 {
						moved := slices.Clone(params)
						moved[i] = v
						d.Set(moved)
						return d.LogDensity(x)
					}, value, 1e-4*max(math.Abs(value), 0.1))
				}
				checkNear(t, fmt.Sprintf("%s: Score(%v)[%d]", ref.text, x, i), score[i], want, 1e-6)
			}
		}
	}
}

var compounds = []string{
	"multivariate_normal([1, -2, 0], [[4, 1, -1], [1, 2, 0.5], [-1, 0.5, 3]])",
	"multivariate_normal([1, -2], [[4, 0], [0, 0.25]])",
	"multivariate_t(4.5, [1, -2, 0], [[4, 1, -1], [1, 2, 0.5], [-1, 0.5, 3]])",
	"multivariate_t(3, [1, -2], [[4, 0], [0, 0.25]])",
	"product(gamma(3, 2, upper=2), multivariate_t(5, [0, 1], [[1, 0.6], [0.6, 2]]), product(normal(0, 1), beta(4, 5)))",
	"mixture([1, 0, 3], normal(0, 1), cauchy(0, 1), gamma(4, 2), lower=-1)",
	"mixture([1, 2], multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]]), product(gamma(3, 2), logistic(1, 1)))",
}

func TestGradientMatchesDifferences(t *testing.T) {
	rng := seeded()
	for _, text := range compounds {
		d := mustParse(t, text).Clone()
		x, grad := make([]float64, d.Dim()), make([]float64, d.Dim())
		for range 10 {
			d.Rand(rng, x)
			if got, want := d.Gradient(x, grad), d.LogDensity(x); got != want {
				t.Errorf("%s: Gradient returns %v, but LogDensity %v", text, got, want)
			}
			for i := range x {
				checkNear(t, fmt.Sprintf("%s: gradient[%d] at %v", text, i, x), grad[i], difference(alongCoordinate(d, x, i), x[i], 1e-5), 1e-6)
			}
		}
	}
}

func alongCoordinate(d Distribution, x []float64, i int) func(float64) float64 {
	moved := slices.Clone(x)
	return func(v float64) float64 {
		moved[i] = v
		return d.LogDensity(moved)
	}
}

func TestDirichletGradientAlongTheSimplex(t *testing.T) {
	d, grad := mustParse(t, "dirichlet([0.5, 3, 7])"), make([]float64, 3)
	d.Gradient([]float64{0.2, 0.3, 0.5}, grad)
	first := difference(func(h float64) float64 { return d.LogDensity([]float64{0.2 + h, 0.3, 0.5 - h}) }, 0, 1e-4)
	second := difference(func(h float64) float64 { return d.LogDensity([]float64{0.2, 0.3 + h, 0.5 - h}) }, 0, 1e-4)
	checkNear(t, "first direction", grad[0]-grad[2], first, 1e-8)
	checkNear(t, "second direction", grad[1]-grad[2], second, 1e-8)
}
