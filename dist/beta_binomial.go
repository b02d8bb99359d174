package dist

import (
	"math"
	"math/rand/v2"
)

// longestSum is the most masses that are added up for a tail. Beyond it, an integral is quicker.
const longestSum = 2000

func init() {
	register(&Family{
		Name:   "beta_binomial",
		Doc:    "The number of successes in n trials that share one probability, drawn from beta(alpha, beta).",
		Params: []Param{{Name: "n", Domain: Count}, {Name: "alpha", Domain: Positive}, {Name: "beta", Domain: Positive}},
		create: func() Parametric { return new(betaBinomial) },
	})
}

// betaBinomial has the mass C(n, x) B(alpha+x, beta+n-x) / B(alpha, beta), for x = 0, ..., n.
type betaBinomial struct {
	discrete
	n     float64
	prior unitBeta
}

func (d *betaBinomial) Set(params []float64) bool {
	if len(params) != 3 {
		return false
	}
	d.n = params[0]
	return isCount(d.n) && setPositive(params[1:], &d.prior.a, &d.prior.b)
}

func (d *betaBinomial) Support() (lower, upper float64) { return 0, d.n }

func (d *betaBinomial) posterior(x float64) unitBeta {
	return unitBeta{a: d.prior.a + x, b: d.prior.b + (d.n - x)}
}

// LogDensity uses Bayes's rule: the mass is likelihood times prior over
// posterior, at any chance p. At the posterior mean no large terms cancel.
func (d *betaBinomial) LogDensity(x float64) float64 {
	if !isWhole(x) || x > d.n {
		return -inf
	}
	posterior := d.posterior(x)
	p := proportionFromLogit(logRatio(posterior.a, posterior.b))
	return orImpossible(logBinomial(x, d.n, p) + d.prior.logKernel(p) - posterior.logKernel(p))
}

func (d *betaBinomial) Score(x float64, dst []float64) {
	posterior := d.posterior(x)
	da, db := posterior.shapeScores(0, 0)
	dst[0] = 0
	dst[1], dst[2] = d.prior.shapeScores(-da, -db)
}

func (d *betaBinomial) Rand(rng *rand.Rand) float64 {
	p, q := d.prior.rand(rng)
	if q < p {
		return d.n - binomialRand(rng, d.n, q)
	}
	return binomialRand(rng, d.n, p)
}

func (d *betaBinomial) tails(x float64) tails {
	if t, ok := outside(x, 0, d.n); ok {
		return t
	}
	k := math.Floor(x)
	if below := d.logAtMost(k); below < -math.Ln2 {
		return tailsBelow(below)
	}
	failures := betaBinomial{n: d.n, prior: unitBeta{a: d.prior.b, b: d.prior.a}}
	return tailsAbove(failures.logAtMost(d.n - k - 1))
}

// logAtMost is log P(X ≤ k). X ≤ k when the chance falls below the (k+1)th
// smallest of n uniform variables, so it is an integral over that one's logit.
func (d *betaBinomial) logAtMost(k float64) float64 {
	if k < longestSum {
		return logMassBySum(d.LogDensity, 0, k)
	}
	orderStatistic := unitBeta{a: k + 1, b: d.n - k}
	return logIntegralOfPeak(func(logit float64) float64 {
		p := proportionFromLogit(logit)
		return orderStatistic.logKernel(p) + d.prior.tails(p).below
	}, 1/math.Sqrt(d.n+min(d.prior.a, d.prior.b)))
}

func (d *betaBinomial) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *betaBinomial) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *betaBinomial) Quantile(p float64) float64    { return quantile(d, p) }
func (d *betaBinomial) Clone() Univariate             { return copyOf(d) }
