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
// positive x that sum to 1. It has no scratch space.
type dirichlet struct {
	spec
	alpha       []float64
	logConstant float64
}

func newDirichlet(s spec) (Distribution, error) {
	d := &dirichlet{spec: s, alpha: s.args[0].Values}
	if len(d.alpha) < 2 {
		return nil, paramErrorf(s.name, "alpha", "alpha must have at least 2 elements, not %d", len(d.alpha))
	}
	total := d.alpha[0]
	for _, a := range d.alpha[1:] {
		d.logConstant -= logBeta(total, a)
		total += a
	}
	if !isFinite(d.logConstant + total) {
		return nil, paramErrorf(s.name, "alpha", "alpha is too large: its sum is %v", total)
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
	total := d.logConstant
	for i, a := range d.alpha {
		if x[i] > 0 {
			total += (a - 1) * log(x[i])
		} else {
			total += edgeDensity(x[i], a, 1)
		}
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
func (d *dirichlet) Clone() Distribution                             { return copyOf(d) }
