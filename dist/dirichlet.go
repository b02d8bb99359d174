package dist

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	dirichletName = "dirichlet"
	// simplexSlack is how far from 1 rounding may take a sum of proportions.
	simplexSlack = 1e-9
)

func init() {
	register(&Family{
		Name:   dirichletName,
		Doc:    "Proportions that sum to 1, with means in proportion to alpha.",
		Params: []Param{{Name: "alpha", Domain: Positive, Rank: 1}},
		build:  newDirichlet,
	})
}

// dirichlet has the density Γ(Σ alpha) Π x_i^(alpha_i - 1) / Γ(alpha_i), for
// positive x that sum to 1. It is worked out as that of independent gamma
// variables with rate Σ alpha, given that they sum to 1,
// so that large shapes lose no digits.
type dirichlet struct {
	spec
	alpha           []float64
	gammas          []gamma
	logDensityOfSum float64
}

func newDirichlet(s spec) (Distribution, error) {
	d := &dirichlet{spec: s, alpha: s.args[0].Values}
	if len(d.alpha) < 2 {
		return nil, paramErrorf(s.name, "alpha", "alpha must have at least 2 elements, not %d", len(d.alpha))
	}
	var ofSum gamma
	total := sum(d.alpha)
	if !ofSum.Set([]float64{total, total}) {
		return nil, paramErrorf(s.name, "alpha", "alpha must have a finite sum, not %v", total)
	}
	d.logDensityOfSum, d.gammas = ofSum.LogDensity(1), make([]gamma, len(d.alpha))
	for i, a := range d.alpha {
		d.gammas[i].Set([]float64{a, total})
	}
	return d, nil
}

// DirichletAlpha returns a copy of alpha, if d is a Dirichlet distribution.
func DirichletAlpha(d Distribution) ([]float64, bool) {
	if d, ok := d.(*dirichlet); ok {
		return slices.Clone(d.alpha), true
	}
	return nil, false
}

func (d *dirichlet) LogDensity(x []float64) float64 {
	if !(math.Abs(sum(x)-1) <= simplexSlack) {
		return -inf
	}
	total := -d.logDensityOfSum
	for i := range d.gammas {
		total += d.gammas[i].LogDensity(x[i])
	}
	return total
}

func (d *dirichlet) Gradient(x, grad []float64) float64 {
	for i, a := range d.alpha {
		grad[i] = over(a-1, x[i])
	}
	return d.LogDensity(x)
}

func (d *dirichlet) Dim() int                                        { return len(d.alpha) }
func (d *dirichlet) Bounds(int) (lower, upper float64, integer bool) { return 0, 1, false }
func (d *dirichlet) Rand(rng *rand.Rand, dst []float64)              { RandDirichlet(rng, d.alpha, dst) }

func (d *dirichlet) Clone() Distribution {
	return &dirichlet{d.spec, d.alpha, slices.Clone(d.gammas), d.logDensityOfSum}
}
