package dist

import (
	"math"
	"math/rand/v2"
)

func init() {
	register(&Family{
		Name:   "binomial",
		Doc:    "The number of successes in n trials, each with probability p.",
		Params: []Param{{Name: "n", Domain: Count}, {Name: "p", Domain: Probability}},
		create: func() Parametric { return new(binomial) },
	})
}

// trial is embedded in a family that counts trials with the success probability p.
type trial struct {
	discrete
	p                      float64
	logSuccess, logFailure memo
}

func (t *trial) logP() float64          { return t.logSuccess.of(log, t.p) }
func (t *trial) logQ() float64          { return t.logFailure.of(logComplement, t.p) }
func (t *trial) proportion() proportion { return proportion{t.p, 1 - t.p, t.logP(), t.logQ()} }

// score is the derivative with respect to p of the log probability of a sequence of trials.
func (t *trial) score(successes, failures float64) float64 {
	return over(successes, t.p) - over(failures, 1-t.p)
}

// binomial has the mass C(n, x) p^x (1-p)^(n-x), for x = 0, ..., n.
type binomial struct {
	trial
	n float64
}

func (d *binomial) Set(params []float64) bool {
	if len(params) != 2 {
		return false
	}
	d.n, d.p = params[0], params[1]
	return isCount(d.n) && isProbability(d.p)
}

func (d *binomial) Support() (lower, upper float64) {
	return d.n * math.Floor(d.p), d.n * math.Ceil(d.p)
}

func (d *binomial) LogDensity(x float64) float64 {
	if !isWhole(x) || x > d.n {
		return -inf
	}
	return logBinomial(x, d.n, d.proportion())
}

// logBinomial is the log mass of k successes in n trials, for whole numbers k ≤ n.
func logBinomial(k, n float64, p proportion) float64 {
	powers := times(k, p.logX) + times(n-k, p.logY)
	switch {
	case k == 0 || k == n || powers == -inf:
		return powers
	case n < largeShape:
		return logFactorials[int(n)] - logFactorials[int(k)] - logFactorials[int(n-k)] + powers
	}
	counts := unitBeta{a: k, b: n - k}
	return counts.logKernel(p) + math.Log(n/(k*(n-k)))
}

func (d *binomial) tails(x float64) tails {
	if t, ok := outside(x, 0, d.n); ok {
		return t
	}
	k := math.Floor(x)
	orderStatistic := unitBeta{a: k + 1, b: d.n - k}
	return orderStatistic.tails(d.proportion()).swapped()
}

func (d *binomial) Score(x float64, dst []float64) { dst[0], dst[1] = 0, d.score(x, d.n-x) }
func (d *binomial) Rand(rng *rand.Rand) float64    { return binomialRand(rng, d.n, d.p) }
func (d *binomial) LogCDF(x float64) float64       { return d.tails(x).below }
func (d *binomial) LogSurvival(x float64) float64  { return d.tails(x).above }
func (d *binomial) Quantile(p float64) float64     { return quantile(d, p) }
func (d *binomial) Clone() Univariate              { return copyOf(d) }

func binomialRand(rng *rand.Rand, n, p float64) float64 {
	switch {
	case !isCount(n) || !isProbability(p):
		return math.NaN()
	case n == 0 || p == 0:
		return 0
	case p > 0.5:
		return n - binomialRand(rng, n, 1-p)
	case n*p < 10:
		odds := p / (1 - p)
		return walkUp(rng, math.Exp(n*logComplement(p)), n*odds, odds)
	}
	h, d := binomialHat(n, p), binomial{trial{p: p}, n}
	return h.rand(rng, d.logMassOverPeak)
}

// binomialHat is that of the method BTRS, for p ≤ 1/2 and a mean of 10 or more.
// It covers the mass as a share of the mass at the mode.
func binomialHat(n, p float64) hat {
	sd := math.Sqrt(n * p * (1 - p))
	b := 1.15 + 2.53*sd
	return hat{a: -0.0873 + 0.0248*b + 0.01*p, b: b, centre: n*p + 0.5, scale: (2.83 + 5.1/b) * sd, squeeze: 0.92 - 4.2/b}
}

func (d *binomial) logMassOverPeak(k float64) float64 {
	return d.LogDensity(k) - d.LogDensity(math.Floor((d.n+1)*d.p))
}
