package sampler

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/hastings/hastings/dist"
)

func summaryOf(t *testing.T, target Target, req Request, opts Options) (summary *Summary, err error) {
	t.Helper()
	plan, err := target.Plan(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	opts.Seed, opts.Warmup = 1, req.Warmup
	err = Run(t.Context(), plan, opts, func(e Event) error {
		if s, ok := e.(*Summary); ok {
			summary = s
		}
		return nil
	})
	return summary, err
}

func parsedTarget(t *testing.T, text string) (Target, dist.Distribution) {
	t.Helper()
	d, err := dist.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return FromDistribution(d), d
}

func TestAChainIsNotMovedOffAHeavyPlateau(t *testing.T) {
	_, d := parsedTarget(t, "mixture(weights=[0.1, 0.9], normal(0, 1), uniform(1000, 1001))")
	target := Custom{Variables: []Parameter{{Name: "x"}}, LogDensity: func(x []float64) float64 { return d.Clone().LogDensity(x) }}
	summary, err := summaryOf(t, target, Request{Starts: []map[string]Array{{"x": {Values: []float64{1000.5}}}}}, Options{Draws: 200})
	if err != nil || summary.Values[0].Mean < 500 {
		t.Errorf("got %v and %v", summary.Values, err)
	}
}

func TestAMarginalIsNormalisedOverDistantModes(t *testing.T) {
	_, d := parsedTarget(t, "mixture(weights=[0.5, 0.5], normal(-10, 1), normal(10, 1))")
	target := Custom{Variables: []Parameter{{Name: "x"}}, LogDensity: func(x []float64) float64 { return d.Clone().LogDensity(x) }}
	req := Request{Marginals: []string{"x"}, Move: Move{Method: Independence, Proposal: d}}
	summary, err := summaryOf(t, target, req, Options{Draws: 100, MarginalGrid: []float64{6, 10, 14}})
	if want := 0.5 / math.Sqrt(2*math.Pi); err != nil || math.Abs(summary.Marginals[0].Density[1]-want) > 1e-3*want {
		t.Errorf("got %v and %v, want %v at 10", summary.Marginals, err, want)
	}
}

func TestMassLostOnABoundIsRefused(t *testing.T) {
	target := Custom{
		Variables:  []Parameter{{Name: "p", Lower: Bound(0), Upper: Bound(1)}},
		LogDensity: func(x []float64) float64 { return -0.95 * math.Log(x[0]*(1-x[0])) },
	}
	_, err := summaryOf(t, target, Request{}, Options{})
	if refusal := new(InputError); !errors.As(err, &refusal) || !strings.Contains(refusal.Message, "rounding error of p") {
		t.Errorf("got %v", err)
	}
}

func TestAShortMotionlessRunIsNotTrusted(t *testing.T) {
	target, _ := parsedTarget(t, "normal(0, 1e-9)")
	_, wide := parsedTarget(t, "normal(0, 1)")
	req := Request{Move: Move{Method: RandomWalk, Proposal: wide}, Warmup: new(0), Starts: []map[string]Array{{"x": {Values: []float64{0}}}}}
	if summary, err := summaryOf(t, target, req, Options{Draws: 20}); err != nil || summary.Trustworthy() {
		t.Errorf("got %v and %v", summary.Warnings, err)
	}
}
