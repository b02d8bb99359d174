package sampler_test

import (
	"math"
	"testing"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/sampler"
)

func checkNormaliser(t *testing.T, r *sampler.RejectionReport, want float64) {
	t.Helper()
	got, se := r.LogNormaliser()
	// With few rejections the error is itself uncertain, by some counts.
	if math.Abs(got-want) > stattest.MaxZ*math.Hypot(se, 2/float64(r.Accepted)) {
		t.Errorf("the log normalising constant is %.6f ± %.2g, want %v", got, se, want)
	}
}

func TestBuiltEnvelopes(t *testing.T) {
	t.Parallel()
	for text, basis := range map[string]sampler.Basis{
		"beta(2, 5)": sampler.Proved, "gamma(3, 2)": sampler.Proved, "student_t(3, 0, 1)": sampler.Proved,
		"student_t(0.3, 0, 1)": sampler.Proved, "gamma(0.1, 1)": sampler.Proved, "beta(0.5, 0.5)": sampler.Proved,
		"normal(0.75, 1e-3)": sampler.Proved, "normal(3e-12, 1e-12)": sampler.Proved, "laplace(-7e12, 1e9)": sampler.Proved,
		"normal(0, 1, lower=38)": sampler.Proved, "uniform(-1, 3)": sampler.Proved, "pareto(1, 2)": sampler.Proved,
		"poisson(3)": sampler.Proved, "poisson(1e8)": sampler.Proved, "negative_binomial(0.2, 0.001)": sampler.Proved,
		"bernoulli(0.3)": sampler.Proved, "categorical([1, 0, 3, 0, 0, 2])": sampler.Proved,

		"mixture(weights=[1, 2], normal(0, 1), normal(1000, 2))":      sampler.Searched,
		"mixture(weights=[1, 1], uniform(-1, 1.3), cauchy(5.5, 0.1))": sampler.Searched,
		"mixture(weights=[1, 1], poisson(2), poisson(700))":           sampler.Searched,
	} {
		t.Run(text, func(t *testing.T) {
			for target, logIntegral := range map[*sampler.Target]float64{new(family(text)): 0, new(sampler.Target(disguised(text))): 7} {
				chain := coldChain(t, *target, sampler.Request{Move: by(sampler.Rejection, "")}, 1)
				stattest.CDF(t, "x", chain.draws(40_000)[0], cdfOf(text))
				r := chain.report().Rejection
				checkNormaliser(t, r, logIntegral)
				if logIntegral == 0 && r.Basis != basis || r.AcceptanceRate() < 0.97 {
					t.Errorf("c was %v, with an acceptance rate of %.3f", r.Basis, r.AcceptanceRate())
				}
			}
		})
	}
}

// The strips hold about a thousandth each, so a fault in their caps shows only in bins finer than they are.
func TestBuiltEnvelopeIsRightWithinItsStrips(t *testing.T) {
	t.Parallel()
	const draws, bins = 3_000_000, 3000
	values, counts := make([]float64, draws), make([]float64, bins)
	report, err := sampler.Fill(t.Context(), family("exponential(1)"), by(sampler.Rejection, ""), 1, values)
	if err != nil {
		t.Fatal(err)
	}
	for _, x := range values {
		counts[int(bins*math.Exp(-x))]++
	}
	chiSquare := 0.0
	for _, n := range counts {
		chiSquare += (n - draws/bins) * (n - draws/bins) / (draws / bins)
	}
	if z := (chiSquare - (bins - 1)) / math.Sqrt(2*(bins-1)); math.Abs(z) > stattest.MaxZ {
		t.Errorf("chi-square is %.0f on %d bins", chiSquare, bins)
	}
	checkNormaliser(t, report.Rejection, 0)
}

func TestBuiltEnvelopeFindsASpikeInAMixture(t *testing.T) {
	const text = "mixture(weights=[999, 1], normal(0, 1), normal(0.123456, 1e-9))"
	draws := coldChain(t, family(text), sampler.Request{Move: by(sampler.Rejection, "")}, 1).draws(200_000)[0]
	for i, x := range draws {
		if draws[i] = 0; math.Abs(x-0.123456) < 1e-8 {
			draws[i] = 1
		}
	}
	stattest.Mean(t, "the spike's indicator", draws, 0.001)
}

func TestConstantIsFound(t *testing.T) {
	const plane = "multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]])"
	for _, c := range []struct {
		target, envelope string
		least            float64
		basis            sampler.Basis
	}{
		{"beta(2, 5)", "uniform(0, 1)", 30 * 0.2 * math.Pow(0.8, 4), sampler.Searched},
		{"normal(0, 1)", "cauchy(0, 1)", math.Sqrt(2 * math.Pi / math.E), sampler.Searched},
		{"normal(0, 1, lower=0)", "exponential(1)", math.Sqrt(2 * math.E / math.Pi), sampler.Searched},
		{"logistic(0, 1)", "laplace(0, 1)", 2, sampler.Searched}, // reached only in the limit
		{"gamma(0.5, 2)", "gamma(0.5, 1)", math.Sqrt2, sampler.Searched},
		{"poisson(2)", "negative_binomial(1, 0.5)", 64.0 / 3 * math.Exp(-2), sampler.Searched},
		{"binomial(4, 0.5)", "discrete_uniform(0, 4)", 5 * 6.0 / 16, sampler.Proved},
		{plane, "normal(0, 2)", 4 / math.Sqrt(1-0.81), sampler.Searched},
		{"dirichlet([2, 2, 2])", "dirichlet([1, 1, 1])", 60.0 / 27, sampler.Searched},
	} {
		t.Run(c.target, func(t *testing.T) {
			chain := coldChain(t, family(c.target), sampler.Request{Move: by(sampler.Rejection, c.envelope)}, 1)
			draws := chain.draws(20_000)
			if _, ok := dist.AsUnivariate(parsed(c.target)); ok {
				stattest.CDF(t, "x", draws[0], cdfOf(c.target))
			}
			r := chain.report().Rejection
			checkNormaliser(t, r, 0)
			if excess := r.LogConstant - math.Log(c.least); excess < 0 || excess > 0.01 || r.Basis != c.basis {
				t.Errorf("c = %v was %v; the least is %v", math.Exp(r.LogConstant), r.Basis, c.least)
			}
		})
	}
}

func TestGivenConstantIsUsedAndReportsPool(t *testing.T) {
	req := sampler.Request{Move: withConstant(by(sampler.Rejection, "uniform(0, 1)"), 4*math.Exp(7))}
	var reports []sampler.Report
	for seed := range uint64(3) {
		chain := coldChain(t, disguised("beta(2, 5)"), req, seed)
		chain.draws(5000)
		reports = append(reports, chain.report())
	}
	r := sampler.PoolReports(reports).Rejection
	checkNormaliser(t, r, 7)
	if r.Accepted != 15_000 || r.Basis != sampler.Given || r.LogConstant != *req.Move.LogConstant {
		t.Errorf("got %+v", r)
	}
}

func TestUnsoundEnvelopesAreRefused(t *testing.T) {
	under := func(envelope string) sampler.Move { return by(sampler.Rejection, envelope) }
	flat := sampler.Custom{LogDensity: func([]float64) float64 { return 0 }}
	nowhere := sampler.Custom{LogDensity: func([]float64) float64 { return math.NaN() }}
	for name, c := range map[string]struct {
		target      sampler.Target
		move        sampler.Move
		field, word string
	}{
		"light tails":       {family("student_t(3, 0, 1)"), under("normal(0, 1)"), "proposal", "x = "},
		"wide but light":    {family("student_t(30, 0, 1)"), under("normal(0, 50)"), "proposal", "lighter tails"},
		"barely light":      {family("normal(0, 1)"), under("normal(0, 0.999)"), "proposal", "lighter tails"},
		"shifted":           {family("normal(0, 1)"), under("normal(0.01, 1)"), "proposal", "lighter tails"},
		"polynomial excess": {family("gamma(2, 1)"), under("exponential(1)"), "proposal", "lighter tails"},
		"pole":              {disguised("beta(0.9, 2)"), under("uniform(0, 1)"), "proposal", "x = "},
		"light counts":      {family("negative_binomial(3, 0.5)"), under("poisson(5)"), "proposal", "lighter tails"},
		"light direction":   {family("multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]])"), under("normal(0, 1.3)"), "proposal", "x[2] = "},
		"short support":     {family("normal(0, 1)"), under("uniform(-9, 9)"), "proposal", "support"},
		"low constant":      {family("beta(2, 5)"), withConstant(under("uniform(0, 1)"), 2.45), "envelope_constant", "x = 0.2"},
		"huge constant":     {family("beta(2, 5)"), withConstant(under("uniform(0, 1)"), 1e9), "envelope_constant", "hopeless"},
		"far too wide":      {family("uniform(0, 1e-9)"), under("cauchy(0, 1)"), "proposal", "hopeless"},
		"two dimensions":    {family("dirichlet([1, 1])"), under(""), "proposal", "one dimension"},
		"improper":          {flat, under(""), "sampler", "improper"},
		"no mass":           {nowhere, under(""), "sampler", "no mass"},
		"mass at the edge":  {disguised("beta(2, 0.05)"), under(""), "sampler", "x = 1"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := c.target.Plan(t.Context(), sampler.Request{Move: c.move})
			wantRefusal(t, err, c.field, "envelope", c.word)
		})
	}
}

// The density changes once set-up is over, as one with a feature that the search missed would seem to.
func TestFaultFoundWhileRunningVoidsTheRun(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		move        sampler.Move
		change      float64
		field, word string
	}{
		"above a given envelope": {by(sampler.Rejection, "cauchy(0, 1)"), 0.5, "envelope_constant", "x = "},
		"above a built envelope": {by(sampler.Rejection, ""), 0.5, "sampler", "x = "},
		"below its squeeze":      {by(sampler.Rejection, ""), -0.5, "sampler", "x = "},
		"no candidate is kept":   {screened("uniform(0, 1)", 1), -100, "proposal", "hopeless"},
	} {
		t.Run(name, func(t *testing.T) {
			change := 0.0
			chain := coldChain(t, sampler.Custom{
				Variables:  []sampler.Parameter{{Name: "x", Lower: sampler.Bound(0), Upper: sampler.Bound(1)}},
				LogDensity: func(x []float64) float64 { return change - x[0] },
			}, sampler.Request{Move: c.move}, 1)
			change = c.change
			var err error
			for i := 0; i < 10_000 && err == nil; i++ {
				err = chain.Kernel.Step(chain.rng, &chain.State, &chain.last)
			}
			wantRefusal(t, err, c.field, "envelope", c.word)
		})
	}
}

func TestFill(t *testing.T) {
	draws := make([]float64, 50_000)
	for _, move := range []sampler.Move{by(sampler.Direct, ""), by(sampler.Rejection, ""), by(sampler.Rejection, "uniform(0, 1)")} {
		report, err := sampler.Fill(t.Context(), family("beta(2, 5)"), move, 1, draws)
		if err != nil || move.Method == sampler.Rejection && report.Rejection.Accepted != len(draws) {
			t.Fatalf("got %+v, %v", report.Rejection, err)
		}
		stattest.CDF(t, "x", draws, cdfOf("beta(2, 5)"))
	}
	_, err := sampler.Fill(t.Context(), family("beta(2, 5)"), by(sampler.Slice, ""), 1, draws)
	wantRefusal(t, err, "sampler", "independent")
	_, err = sampler.Fill(t.Context(), family("dirichlet([1, 1, 1])"), by(sampler.Direct, ""), 1, draws)
	wantRefusal(t, err, "draws", "each draw has 3")
}

// BenchmarkBuiltEnvelope times ten million draws into an array, set-up included,
// as bench/unuran.py does for UNU.RAN.
func BenchmarkBuiltEnvelope(b *testing.B) {
	const draws = 10_000_000
	for _, text := range []string{"beta(2,5)", "gamma(3,2)", "student_t(3,0,1)"} {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				if _, err := sampler.Fill(b.Context(), family(text), by(sampler.Rejection, ""), 1, make([]float64, draws)); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N)*draws/1e6/b.Elapsed().Seconds(), "Mdraws/s")
		})
	}
}
