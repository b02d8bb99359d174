package dist

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// maxPopulation bounds the time to sum the hypergeometric's masses, which grows as its square root.
const maxPopulation = 1e10

func init() {
	register(&Family{
		Name: "hypergeometric",
		Doc:  "How many of m1 items, taken from groups of n1 and n2, come from the first. An odds ratio other than 1 gives Fisher's noncentral form.",
		Params: []Param{
			{Name: "n1", Domain: Count}, {Name: "n2", Domain: Count}, {Name: "m1", Domain: Count}, {Name: "odds", Domain: Positive},
		},
		create: func() Parametric { return new(hypergeometric) },
		conflict: func(p []float64) (string, string) {
			if p[2] > p[0]+p[1] {
				return "m1", fmt.Sprintf("m1 must be at most n1 + n2, which is %v, not %v", p[0]+p[1], p[2])
			}
			return "n1", fmt.Sprintf("n1 + n2 must be at most %v, not %v", maxPopulation, p[0]+p[1])
		},
	})
}

// hypergeometric has a mass in proportion to C(n1, x) C(n2, m1-x) odds^x. It is
// the first of two binomial counts with that odds ratio, given that their sum is m1.
type hypergeometric struct {
	discrete
	params           [4]float64
	n1, n2, m1, odds float64

	// The rest is worked out when first needed.
	ready                        bool
	p1, p2                       proportion
	mode, mean, atMode, logTotal float64
}

func (d *hypergeometric) Set(params []float64) bool {
	if len(params) != 4 {
		return false
	}
	if d.params != [4]float64(params) {
		d.params, d.ready = [4]float64(params), false
		d.n1, d.n2, d.m1, d.odds = params[0], params[1], params[2], params[3]
	}
	return d.valid()
}

func (d *hypergeometric) valid() bool {
	return isCount(d.n1) && isCount(d.n2) && isCount(d.m1) && isPositive(d.odds) &&
		d.m1 <= d.n1+d.n2 && d.n1+d.n2 <= maxPopulation
}

func (d *hypergeometric) Support() (lower, upper float64) { return max(0, d.m1-d.n2), min(d.n1, d.m1) }

// ratio is P(x+1)/P(x), which falls as x grows.
func (d *hypergeometric) ratio(x float64) float64 {
	return (d.n1 - x) * (d.m1 - x) / ((x + 1) * (d.n2 - d.m1 + x + 1)) * d.odds
}

// beyond sums P(k)/P(x) and (k-x) P(k)/P(x) over the k on one side of x. That
// side, +1 or -1, must lead away from the mode.
func (d *hypergeometric) beyond(x, side float64) (mass, moment float64) {
	lower, upper := d.Support()
	for k, term := x+side, 1.0; k >= lower && k <= upper && term > 1e-18; k += side {
		if side > 0 {
			term *= d.ratio(k - 1)
		} else {
			term /= d.ratio(k)
		}
		mass, moment = mass+term, moment+(k-x)*term
	}
	return mass, moment
}

// prepare reports whether the parameters are valid.
func (d *hypergeometric) prepare() bool {
	if d.ready || !d.valid() {
		return d.ready
	}
	lower, upper := d.Support()
	for lower < upper {
		if middle := math.Floor((lower + upper) / 2); d.ratio(middle) > 1 {
			lower = middle + 1
		} else {
			upper = middle
		}
	}
	d.mode = lower
	// Any two chances with the right odds ratio would do. Those that fit the mode lose the fewest digits.
	logit := math.Log((d.m1 - d.mode + 0.5) / (d.n2 - d.m1 + d.mode + 0.5))
	if d.n1 > d.n2 {
		logit = math.Log((d.mode+0.5)/(d.n1-d.mode+0.5)) - log(d.odds)
	}
	d.p1, d.p2 = proportionFromLogit(logit+log(d.odds)), proportionFromLogit(logit)
	below, momentBelow := d.beyond(d.mode, -1)
	above, momentAbove := d.beyond(d.mode, 1)
	d.mean = d.mode + (momentBelow+momentAbove)/(1+below+above)
	d.atMode, d.logTotal, d.ready = d.logWeight(d.mode), math.Log1p(below+above), true
	return true
}

func (d *hypergeometric) logWeight(x float64) float64 {
	return logBinomial(x, d.n1, d.p1) + logBinomial(d.m1-x, d.n2, d.p2)
}

func (d *hypergeometric) LogDensity(x float64) float64 {
	if lower, upper := d.Support(); !isWhole(x) || x < lower || x > upper || !d.prepare() {
		return -inf
	}
	return d.logWeight(x) - d.atMode - d.logTotal
}

func (d *hypergeometric) Score(x float64, dst []float64) {
	d.prepare()
	dst[0], dst[1], dst[2], dst[3] = 0, 0, 0, (x-d.mean)/d.odds
}

// Rand uses Devroye's (1987) bound for a log-concave mass: at k steps from the
// mode it is at most peak·min(1, exp(1 - peak·k)).
func (d *hypergeometric) Rand(rng *rand.Rand) float64 {
	if !d.prepare() {
		return math.NaN()
	}
	peak := math.Exp(-d.logTotal)
	flat := 1 + peak/2
	for {
		y, drop := rng.Float64()*(flat+1), 0.0
		if y > flat {
			drop = rng.ExpFloat64()
			y = flat + drop
		}
		x := d.mode + math.Copysign(math.Round(y/peak), openUniform(rng)-0.5)
		if -rng.ExpFloat64()-drop <= d.LogDensity(x)+d.logTotal {
			return x
		}
	}
}

func (d *hypergeometric) tails(x float64) tails {
	lower, upper := d.Support()
	if t, ok := outside(x, lower, upper); ok || !d.prepare() {
		return t
	}
	k := math.Floor(x)
	if k < d.mode {
		rest, _ := d.beyond(k, -1)
		return tailsBelow(d.LogDensity(k) + math.Log1p(rest))
	}
	rest, _ := d.beyond(k+1, 1)
	return tailsAbove(d.LogDensity(k+1) + math.Log1p(rest))
}

func (d *hypergeometric) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *hypergeometric) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *hypergeometric) Quantile(p float64) float64    { return quantile(d, p) }
func (d *hypergeometric) Clone() Univariate             { return copyOf(d) }
