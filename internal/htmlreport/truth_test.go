package htmlreport

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hastings/hastings/dist"
)

func TestTruthIsNormalised(t *testing.T) {
	for _, text := range []string{
		"normal(mean=1e6, sd=0.01)", "cauchy(location=3, scale=2)", "uniform(lower=-1, upper=4)", "beta(alpha=0.25, beta=0.25)",
		"gamma(shape=0.1, rate=1)", "log_normal(meanlog=0, sdlog=4)", "exponential(rate=2, lower=5)",
		"mixture(weights=[1, 3], normal(mean=0, sd=1), normal(mean=5000, sd=0.1))",
		"bernoulli(p=0.2)", "poisson(mean=4)", "negative_binomial(size=2, p=0.002)",
	} {
		t.Run(text, func(t *testing.T) {
			parsed, err := dist.Parse(text)
			check(t, err)
			d, _ := dist.AsUnivariate(parsed)
			cdf := func(x float64) float64 { return math.Exp(d.LogCDF(x)) }
			f := independent(1000, d.Rand)
			f.fixed = d.Discrete()
			run := f.run(t)
			run.Truth = pointwise(func(x float64) float64 { return d.LogDensity(x) - 5000 })
			v := run.Record.value(0, run.Summary.Values[0])
			found, err := newTruth(v, run.Truth)
			check(t, err)
			for _, p := range []float64{0.02, 0.3, 0.5, 0.9} {
				x := v.sorted[int(p*float64(len(v.sorted)))]
				near(t, "the distribution function", found.cdf(x), cdf(x), 0.002)
			}

			p := newPage(run)
			if p.Verdict.Level != "good" {
				t.Errorf("the warnings are %v", p.Verdict.Warnings)
			}
			plot := p.Values[0].Plots[1]
			curve := find(t, plot, line, "truth")
			x, y := curve.x[2], curve.y[2]
			if f.fixed {
				near(t, "the second step", y, (cdf(curve.x[3])-cdf(x))/(curve.x[3]-x), 0.01*y)
				return
			}
			x, y = curve.x[300], curve.y[300]
			if plot.X.scale == (logScale{}) {
				y /= x * math.Ln10
			}
			near(t, "the curve", y, math.Exp(d.LogDensity(x)), 0.005*y+1e-12)
		})
	}
}

func TestMissedModeIsDrawnAndCondemned(t *testing.T) {
	for _, far := range []float64{30, -5000} {
		run := independent(1000, (*rand.Rand).NormFloat64).run(t)
		run.Truth = pointwise(func(x float64) float64 { return max(-x*x/2, -(x-far)*(x-far)/2) })
		p := newPage(run)
		if run.Summary.Trustworthy || p.Verdict.Level != "bad" {
			t.Fatalf("a mode at %v goes unremarked", far)
		}
		wantText(t, p.Verdict.Warnings[0].Message, "do not follow the true density", "where 50% should")
		if curve := find(t, p.Values[0].Plots[1], line, "truth"); far < curve.x[0] || far > slices.Max(curve.x) {
			t.Errorf("the plot leaves out the mode at %v", far)
		}
	}
}

func TestPageDoesWithoutAnUnknowableTruth(t *testing.T) {
	const far = 1e15 // where numbers are an eighth apart
	for want, logDensity := range map[string]LogDensity{
		"may be improper": pointwise(func(x float64) float64 { return -math.Log1p(math.Abs(x-far) / 1e9) }),
		"too concentrated": pointwise(func(x float64) float64 {
			return -(x - far) * (x - far) / 2
		}),
		"no answer": func([]float64) ([]float64, error) { return nil, errors.New("no answer") },
	} {
		run := independent(1000, func(rng *rand.Rand) float64 { return far + rng.NormFloat64() }).run(t)
		run.Truth = logDensity
		if got := strings.Join(newPage(run).Omissions, " "); !strings.Contains(got, want) || !run.Summary.Trustworthy {
			t.Errorf("the page says %q, want %q", got, want)
		}
	}
}
