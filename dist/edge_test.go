package dist

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hastings/hastings/internal/special"
)

func TestDegenerateParametersGiveOneValue(t *testing.T) {
	for text, value := range map[string]float64{
		"binomial(0, 0.3)": 0, "binomial(5, 0)": 0, "binomial(5, 1)": 5, "binomial(1e9, 1)": 1e9, "binomial(0, 1)": 0,
		"bernoulli(0)": 0, "bernoulli(1)": 1, "poisson(0)": 0, "negative_binomial(3, 1)": 0, "negative_binomial(0, 0.4)": 0,
		"beta_binomial(0, 2, 3)": 0, "categorical([0, 4, 0])": 2, "discrete_uniform(-2, -2)": -2,
		"hypergeometric(4, 3, 7, 2)": 4, "hypergeometric(0, 0, 0, 1)": 0, "poisson(3, lower=1.5, upper=2.5)": 2,
	} {
		d := mustUnivariate(t, text)
		lower, upper := d.Support()
		if got := []float64{lower, upper, d.Quantile(0.3), d.Rand(seeded())}; slices.Min(got) != value || slices.Max(got) != value {
			t.Errorf("%s: support, quantile and draw are %v, want %v", text, got, value)
		}
		for _, certain := range []float64{d.LogDensity(value), d.LogCDF(value), d.LogSurvival(value - 1), LogMass(d, value, value)} {
			checkNear(t, text+": a certain event", certain, 0, 1e-14)
		}
		for _, impossible := range []float64{d.LogDensity(value - 1), d.LogDensity(value + 1), d.LogCDF(value - 1), d.LogSurvival(value)} {
			checkNear(t, text+": an impossible event", impossible, -inf, 0)
		}
	}
}

func TestScoreAtDegenerateParameters(t *testing.T) {
	for _, c := range []struct {
		text string
		x    float64
		want []float64
	}{
		{"binomial(5, 0)", 0, []float64{0, -5}}, {"binomial(5, 1)", 5, []float64{0, 5}}, {"poisson(0)", 0, []float64{-1}},
		{"bernoulli(1)", 1, []float64{1}}, {"negative_binomial(3, 1)", 0, []float64{0, 3}}, {"categorical([0, 4])", 2, []float64{-0.25, 0}},
	} {
		f, params := parametric(t, c.text)
		d, got := f.New(), make([]float64, len(params))
		d.Set(params)
		if d.Score(c.x, got); !slices.Equal(got, c.want) {
			t.Errorf("%s: Score(%v) = %v, want %v", c.text, c.x, got, c.want)
		}
	}
}

func TestDensityAtTheEdgeOfTheSupport(t *testing.T) {
	for text, want := range map[string]float64{
		"gamma(1, 3)": 3, "gamma(2, 3)": 0, "gamma(0.5, 3)": 0, "exponential(3)": 3, "chi_square(2)": 0.5, "beta(1, 4)": 4,
		"weibull(1, 4)": 0.25, "f(2, 7)": 1, "generalised_gamma(0.5, 1, 2)": 2 / math.SqrtPi, "log_normal(0, 1)": 0, "uniform(0, 2)": 0.5,
	} {
		checkNear(t, text+" at 0", math.Exp(mustUnivariate(t, text).LogDensity(0)), want, 1e-15)
	}
}

func TestFractionsHaveNoMass(t *testing.T) {
	for _, ref := range readReferences(t, "scipy") {
		d := mustUnivariate(t, ref.text)
		if k := d.Quantile(0.4); d.Discrete() && (d.LogDensity(k+0.5) != -inf || d.LogCDF(k+0.5) != d.LogCDF(k)) {
			t.Errorf("%s has mass at %v", ref.text, k+0.5)
		}
	}
}

var awkward = []float64{
	math.NaN(), -inf, -math.MaxFloat64, -3, -1e-300, 0, 5e-324, 1e-300, 1e-12, 0.001, 0.5, 1 - 0x1p-53, 1, 2, 300, 1e9, maxInteger, 1e300,
	math.MaxFloat64, inf,
}

// Any parameters are either refused with a reason, or give a distribution that hangs together.
func TestAwkwardParameters(t *testing.T) {
	rng := seeded()
	for _, f := range Families() {
		if !f.Univariate() {
			continue
		}
		d, params, tried := f.New(), make([]float64, len(f.Params)), map[string]bool{}
		if f.Params[0].Rank == 1 {
			params = make([]float64, 3)
		}
		if d.Set(nil) || f.Explain(nil) == nil {
			t.Errorf("%s takes no parameters at all", f.Name)
		}
		for range 1000 {
			for i := range params {
				params[i] = awkward[rng.IntN(len(awkward))]
			}
			what := fmt.Sprint(f.Name, params)
			if tried[what] {
				continue
			}
			tried[what] = true
			valid, err := d.Set(params), f.Explain(params)
			fault, _ := errors.AsType[*ParamError](err)
			switch {
			case valid != (err == nil) || valid && slices.ContainsFunc(params, math.IsNaN):
				t.Errorf("%s: Set gives %v and Explain gives %v", what, valid, err)
			case !valid && !strings.Contains(fault.Message, fault.Param):
				t.Errorf("%s: %q does not name %s", what, err, fault.Param)
			case valid:
				if problem := incoherence(d, params); problem != "" {
					t.Errorf("%s: %s", what, problem)
				}
			}
		}
	}
}

// incoherence exercises d, and describes the first result that cannot be right.
func incoherence(d Parametric, params []float64) string {
	rng, score, previous := seeded(), make([]float64, len(params)), -inf
	lower, upper := d.Support()
	// At the very ends of the floats, sums of parameters overflow: there it is enough to return.
	strict := !slices.ContainsFunc(params, func(v float64) bool { return math.Abs(v) > 1e300 || v == 5e-324 })
	for _, x := range awkward {
		density, below, above := d.LogDensity(x), d.LogCDF(x), d.LogSurvival(x)
		d.Slope(x)
		d.Score(x, score)
		if !(density < inf) {
			return fmt.Sprintf("LogDensity(%v) = %v", x, density)
		}
		if math.IsNaN(x) || !strict {
			continue
		}
		if !near(special.LogAddExp(below, above), 0, 1e-9) || below < previous && !near(below, previous, 1e-9) {
			return fmt.Sprintf("at %v the tails are %v and %v, after %v", x, below, above, previous)
		}
		previous = below
	}
	median, draw := d.Quantile(0.5), d.Rand(rng)
	if strict && !(median >= lower && median <= upper && draw >= lower && draw <= upper && special.IsFinite(draw)) {
		return fmt.Sprintf("the median is %v and a draw is %v", median, draw)
	}
	if x := RandBetween(rng, d, 0.5, 2); x < 0.5 || x > 2 {
		return fmt.Sprintf("a draw between 0.5 and 2 is %v", x)
	}
	if !math.IsNaN(d.Quantile(-1)) || !math.IsNaN(d.Quantile(math.NaN())) || d.Quantile(0) != lower || d.Quantile(1) != upper {
		return "Quantile is wrong at or beyond 0 and 1"
	}
	return ""
}

func TestGeneratorsReturnOnAnyInput(t *testing.T) {
	rng, dst := seeded(), make([]float64, 2)
	for _, a := range awkward {
		if x := GammaRand(rng, a); isPositive(x) != isPositive(a) || special.IsFinite(LogGammaRand(rng, a)) != isPositive(a) {
			t.Errorf("GammaRand(%v) = %v", a, x)
		}
		for _, b := range awkward {
			RandDirichlet(rng, []float64{a, b}, dst)
			RandMultinomial(rng, a, []float64{b, 1}, dst)
			RandIndex(rng, []float64{a, b})
			x := RandBetween(rng, mustUnivariate(t, "normal(0, 1)"), a, b)
			if (a < b) != (x >= a && x <= b) {
				t.Errorf("a normal draw between %v and %v is %v", a, b, x)
			}
		}
	}
}

func TestHotPathAllocatesNothing(t *testing.T) {
	rng := seeded()
	check := func(what string, f func()) {
		if n := testing.AllocsPerRun(10, f); n > 0 {
			t.Errorf("%s allocates %v times", what, n)
		}
	}
	for _, ref := range readReferences(t, "scipy") {
		f, params := parametric(t, ref.text)
		if f == nil {
			continue
		}
		d, score := f.New(), make([]float64, len(params))
		check(ref.text, func() {
			d.Set(params)
			x := d.Rand(rng)
			d.LogDensity(x)
			d.Slope(x)
			d.Score(x, score)
			LogMass(d, x, x+1e-7)
			RandBetween(rng, d, d.Quantile(0.99), d.Quantile(0.999))
		})
	}
	for _, text := range append(compounds, "dirichlet([1, 2, 3])") {
		d := mustParse(t, text)
		x, grad := make([]float64, d.Dim()), make([]float64, d.Dim())
		conditionals, ok := AsConditionals(d)
		check(text, func() {
			d.Rand(rng, x)
			d.LogDensity(x)
			if d.Gradient(x, grad); ok {
				conditionals.Conditional(x, d.Dim()/2).Rand(rng)
			}
		})
	}
	check("the generators", func() {
		var a, dst, scratch = [4]float64{2, 1, 1, 2}, [4]float64{}, [4]float64{}
		RandMultinomial(rng, 100, a[:], dst[:])
		RandDirichlet(rng, a[:], dst[:])
		Cholesky(a[:], 2)
		RandWishart(rng, 3, a[:], 2, dst[:], scratch[:])
	})
}
