package dist

import "math/rand/v2"

func init() {
	register(&Family{
		Name:   "bernoulli",
		Doc:    "1 with probability p, and otherwise 0.",
		Params: []Param{{Name: "p", Domain: Probability}},
		create: func() Parametric { return new(bernoulli) },
	})
}

// bernoulli has the mass p at 1 and 1 - p at 0: it is binomial with one trial.
type bernoulli struct{ binomial }

func (d *bernoulli) Set(params []float64) bool {
	if len(params) != 1 {
		return false
	}
	d.n, d.p = 1, params[0]
	return isProbability(d.p)
}

func (d *bernoulli) LogDensity(x float64) float64 {
	switch x {
	case 0:
		return d.logQ()
	case 1:
		return d.logP()
	}
	return -inf
}

func (d *bernoulli) Rand(rng *rand.Rand) float64 {
	if rng.Float64() < d.p {
		return 1
	}
	return 0
}

func (d *bernoulli) Score(x float64, dst []float64) { dst[0] = d.score(x, 1-x) }
func (d *bernoulli) Clone() Univariate              { return copyOf(d) }
