package dist

import (
	"math"
	"math/rand/v2"
)

const (
	// minLogMass is the least that Truncate keeps. A truncated log density is a
	// difference of two numbers of this size, and so has about 6 digits left.
	minLogMass = -1e10
	// narrow is the log of the share of a tail below which a range's mass is
	// integrated, as a difference of tails would lose too many digits.
	narrow = -9
)

// LogMass is log P(lower ≤ X ≤ upper). It is minus infinity for an empty range.
func LogMass(d Univariate, lower, upper float64) float64 {
	if c, ok := d.(composite); ok {
		return c.logMass(lower, upper)
	}
	t := window(d, lower, upper)
	first, last := d.Support()
	switch {
	case !(t.lower <= t.upper):
		return -inf
	case t.lower == first && t.upper == last:
		return 0
	case t.lower == first:
		return d.LogCDF(t.upper)
	case t.upper == last:
		return d.LogSurvival(t.before())
	case d.Discrete() && t.upper-t.lower < 8:
		return logMassBySum(d.LogDensity, t.lower, t.upper)
	}
	unwanted, tail := d.LogCDF(t.before()), 0.0
	if unwanted < -math.Ln2 {
		tail = d.LogCDF(t.upper)
	} else {
		tail, unwanted = d.LogSurvival(t.before()), d.LogSurvival(t.upper)
	}
	share := orImpossible(log1mExp(unwanted - tail))
	if share < narrow && !d.Discrete() {
		return logIntegral(d.LogDensity, t.lower, t.upper)
	}
	return tail + share
}

// composite is a distribution that finds a range's mass from its parts.
type composite interface {
	logMass(lower, upper float64) float64
}

// RandBetween draws from d given that lower ≤ X ≤ upper. It returns NaN if the range has no mass.
func RandBetween(rng *rand.Rand, d Univariate, lower, upper float64) float64 {
	if x, ok := randByRejection(rng, d, lower, upper, 16); ok {
		return x
	}
	t := window(d, lower, upper)
	if t.mass = LogMass(d, lower, upper); !(t.mass > -inf) {
		return math.NaN()
	}
	return t.randByInversion(rng)
}

// randByRejection gives up after the given number of tries. A draw that lands
// in the range has the right distribution, however many missed before it.
func randByRejection(rng *rand.Rand, d Univariate, lower, upper float64, tries int) (x float64, ok bool) {
	if n, ok := d.(*normal); ok && lower < upper {
		return n.randBetween(rng, lower, upper), true
	}
	for range tries {
		if x := d.Rand(rng); x >= lower && x <= upper {
			return x, true
		}
	}
	return 0, false
}

// Truncate restricts d to lower ≤ X ≤ upper. The result uses d, whose parameters must not change.
func Truncate(d Univariate, lower, upper float64) (Univariate, error) {
	return truncate("truncation", d, lower, upper)
}

func truncate(name string, d Univariate, lower, upper float64) (Univariate, error) {
	t := window(d, lower, upper)
	first, last := d.Support()
	culprit := "lower"
	if math.IsNaN(upper) || lower <= first {
		culprit = "upper"
	}
	switch t.mass = LogMass(d, lower, upper); {
	case !(lower <= upper):
		return nil, paramErrorf(name, culprit, "lower must be at most upper, but they are %v and %v", lower, upper)
	case t.lower == first && t.upper == last:
		return d, nil
	case t.mass == -inf:
		return nil, paramErrorf(name, culprit,
			"there is no probability between lower=%v and upper=%v; the support is from %v to %v", lower, upper, first, last)
	case !(t.mass >= minLogMass):
		return nil, paramErrorf(name, culprit,
			"the range from lower=%v to upper=%v is too far into the tail: its log probability is %.3g, and the limit is %v",
			lower, upper, t.mass, minLogMass)
	}
	hull := t.spans()
	t.lower, t.upper = hull[0].lower, hull[len(hull)-1].upper
	return &t, nil
}

// truncated is base given that lower ≤ X ≤ upper, an event with log probability mass.
type truncated struct {
	base               Univariate
	lower, upper, mass float64
}

// window cuts a range down to d's support. The caller fills in its mass.
func window(d Univariate, lower, upper float64) truncated {
	if d.Discrete() {
		lower, upper = math.Ceil(lower), math.Floor(upper)
	}
	first, last := d.Support()
	return truncated{base: d, lower: max(lower, first), upper: min(upper, last)}
}

// step is the distance from a value to the next: 1 for integers and 0 for reals.
func step(d Univariate) float64 {
	if d.Discrete() {
		return 1
	}
	return 0
}

// before is the x for which P(X ≤ x) is the mass below the range.
func (t *truncated) before() float64 { return t.lower - step(t.base) }

func (t *truncated) Support() (lower, upper float64) { return t.lower, t.upper }
func (t *truncated) Discrete() bool                  { return t.base.Discrete() }
func (t *truncated) Slope(x float64) float64         { return t.base.Slope(x) }

func (t *truncated) LogDensity(x float64) float64 {
	if x < t.lower || x > t.upper {
		return -inf
	}
	return t.base.LogDensity(x) - t.mass
}

func (t *truncated) logMass(lower, upper float64) float64 {
	return min(0, LogMass(t.base, max(lower, t.lower), min(upper, t.upper))-t.mass)
}

func (t *truncated) LogCDF(x float64) float64 {
	if edge, ok := outside(x, t.lower, t.upper); ok {
		return edge.below
	}
	return t.logMass(t.lower, x)
}

func (t *truncated) LogSurvival(x float64) float64 {
	if edge, ok := outside(x, t.lower, t.upper); ok {
		return edge.above
	}
	if t.Discrete() {
		x = math.Floor(x) + 1
	}
	return t.logMass(x, t.upper)
}

func (t *truncated) Rand(rng *rand.Rand) float64 {
	// An inversion costs about as much as 50 plain draws.
	tries := 0
	if t.mass > -4 {
		tries = 200
	}
	if x, ok := randByRejection(rng, t.base, t.lower, t.upper, tries); ok {
		return x
	}
	return t.randByInversion(rng)
}

func (t *truncated) randByInversion(rng *rand.Rand) float64 {
	x := t.Quantile(openUniform(rng))
	if t.Discrete() {
		return min(x, math.MaxFloat64)
	}
	return inner(x, t.lower, t.upper)
}

func (t *truncated) Clone() Univariate {
	return &truncated{t.base.Clone(), t.lower, t.upper, t.mass}
}
