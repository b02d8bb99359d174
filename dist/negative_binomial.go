package dist

import (
	"math"
	"math/rand/v2"

	"github.com/hastings/hastings/internal/special"
)

func init() {
	register(&Family{
		Name:     "negative_binomial",
		Doc:      "The number of failures before size successes, in trials that succeed with probability p.",
		Params:   []Param{{Name: "size", Domain: NonNegative}, {Name: "p", Domain: Probability}},
		create:   func() Parametric { return new(negativeBinomial) },
		conflict: func([]float64) (string, string) { return "p", "p must be above 0, as no trial succeeds when it is 0" },
	})
}

// negativeBinomial has the mass Γ(size+x) p^size (1-p)^x / (Γ(size) x!), for x = 0, 1, ...
type negativeBinomial struct {
	trial
	size    float64
	digamma memo
}

func (d *negativeBinomial) Set(params []float64) bool {
	if len(params) != 2 {
		return false
	}
	d.size, d.p = params[0], params[1]
	return isNonNegative(d.size) && isProbability(d.p) && d.p > 0
}

func (d *negativeBinomial) alwaysZero() bool { return d.size == 0 || d.p == 1 }

func (d *negativeBinomial) Support() (lower, upper float64) {
	if d.alwaysZero() {
		return 0, 0
	}
	return 0, inf
}

func (d *negativeBinomial) LogDensity(x float64) float64 {
	switch {
	case x == 0:
		return d.size * d.logP()
	case !isWhole(x) || d.alwaysZero():
		return -inf
	}
	counts := unitBeta{a: d.size, b: x}
	return counts.logKernel(d.proportion()) - math.Log(x)
}

func (d *negativeBinomial) Score(x float64, dst []float64) {
	dst[0], dst[1] = d.logP(), d.score(d.size, x)
	if x > 0 {
		dst[0] += special.Digamma(d.size+x) - d.digamma.of(special.Digamma, d.size)
	}
}

// Rand draws a Poisson count whose mean is gamma.
func (d *negativeBinomial) Rand(rng *rand.Rand) float64 {
	if d.alwaysZero() {
		return 0
	}
	count := poisson{mean: min(GammaRand(rng, d.size)*(1-d.p)/d.p, math.MaxFloat64)}
	return count.Rand(rng)
}

func (d *negativeBinomial) tails(x float64) tails {
	_, upper := d.Support()
	if t, ok := outside(x, 0, upper); ok {
		return t
	}
	counts := unitBeta{a: d.size, b: math.Floor(x) + 1}
	return counts.tails(d.proportion())
}

func (d *negativeBinomial) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *negativeBinomial) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *negativeBinomial) Quantile(p float64) float64    { return quantile(d, p) }
func (d *negativeBinomial) Clone() Univariate             { return copyOf(d) }
