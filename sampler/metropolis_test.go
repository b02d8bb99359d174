package sampler_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/sampler"
)

// fixedCandidate is a symmetric proposal that has already made up its mind.
type fixedCandidate float64

func (c fixedCandidate) Propose(_ *rand.Rand, _, y []float64) float64 {
	y[0] = float64(c)
	return 0
}

func TestTextbookAcceptanceProbability(t *testing.T) {
	const n, a = 5, 4
	_, density, err := sampler.Custom{
		Variables:  []sampler.Parameter{{Name: "theta", Lower: sampler.Bound(0), Upper: sampler.Bound(100)}},
		LogDensity: func(x []float64) float64 { return -n/2.0*math.Log(x[0]) - a/(2*x[0]) },
	}.Joint(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var step sampler.Transition
	state := sampler.State{X: []float64{1}, Stale: true}
	if err := sampler.NewMH(density, fixedCandidate(39.82), 1).Step(stattest.Rand(1), &state, &step); err != nil {
		t.Fatal(err)
	}
	if math.Abs(step.Acceptance-0.000702) > 5e-7 || step.Candidate[0] != 39.82 || step.Accepted || state.X[0] != 1 {
		t.Errorf("the step was %+v and ended at %v", step, state.X)
	}
}

func TestUndefinedRatioIsRejected(t *testing.T) {
	if p := sampler.AcceptanceProbability(math.NaN()); p != 0 {
		t.Errorf("got %v", p)
	}
}

func TestChainsMatchTheirTargets(t *testing.T) {
	t.Parallel()
	const gapped = "mixture(weights=[1, 2], uniform(0, 1), uniform(2, 3))"
	for _, c := range []struct {
		target string
		move   sampler.Move
	}{
		{"inverse_gamma(shape=1.5, scale=2, upper=100)", by(sampler.Independence, "uniform(0, 100)")},
		{"beta(2, 12)", by(sampler.Independence, "beta(2, 2)")},
		{gapped, by(sampler.Independence, "mixture(weights=[3, 1], uniform(-1, 1), uniform(2, 3))")},
		{"uniform(0, 1)", by(sampler.Auto, "normal(0, 0.3)")},
		{"normal(0, 1)", by(sampler.RandomWalk, "normal(0.5, 1.5)")},
		{"normal(0, 1)", by(sampler.RandomWalk, "uniform(-2, 3)")},
		{"normal(0, 1e-9)", changed(by(sampler.RandomWalk, "normal(0, 1)"), tuned)},
		{"poisson(30)", by(sampler.RandomWalk, "logistic(2, 6)")},
		{"beta(0.5, 0.5)", changed(by(sampler.Metropolis, "normal(0, 6)"), transformed)},
		{"normal(0, 1, upper=-3)", changed(by(sampler.Independence, "student_t(4, -1, 2)"), transformed)},
		{"gamma(3, 1)", autoregressive("normal(0, 3)", []float64{3}, []float64{-0.5})},
		{"logistic(1, 1)", autoregressive("uniform(-3, 4)", []float64{1}, []float64{-1})},
		{"student_t(5, 0, 1)", screened("laplace(1, 2)", 1.2)},
	} {
		t.Run(c.target, func(t *testing.T) {
			for _, target := range []sampler.Target{family(c.target), disguised(c.target)} {
				draws := warmChain(t, target, sampler.Request{Move: c.move}).draws(60_000)
				stattest.CDF(t, "x", draws[0], cdfOf(c.target))
				if c.target == gapped {
					break // only a family can vouch for its gaps
				}
			}
		})
	}
}

func TestTuningReachesTheAcceptanceRateAskedFor(t *testing.T) {
	for _, aim := range []float64{0.2, 0.7} {
		move := changed(by(sampler.Metropolis, "uniform(-1e6, 1e6)"), tuned)
		move.TargetAcceptance = aim
		chain, sum := warmChain(t, family("normal(0, 1)"), sampler.Request{Move: move}), 0.0
		for range 10_000 {
			chain.step()
			sum += chain.last.Acceptance
		}
		if rate := sum / 10_000; math.Abs(rate-aim) > 0.06 {
			t.Errorf("aimed at %v and got %.3f", aim, rate)
		}
	}
}

// On N(0, 1), increments from N(0, s²) are accepted at the rate (2/π)·atan(2/s).
func TestCallersIncrementsAreLeftAsTheyAre(t *testing.T) {
	chain := warmChain(t, family("normal(0, 1)"), sampler.Request{Move: by(sampler.RandomWalk, "normal(0, 10)")})
	rates := make([]float64, 50_000)
	for i := range rates {
		chain.step()
		rates[i] = chain.last.Acceptance
	}
	stattest.Mean(t, "the acceptance probability", rates, 2/math.Pi*math.Atan(0.2))
}

func TestUnsoundProposalsAreRefused(t *testing.T) {
	const (
		plane   = "product(normal(0, 1), normal(0, 1))"
		lattice = "product(poisson(3), poisson(3))"
		unit    = "mixture(weights=[1, 1], discrete_uniform(-1, -1), discrete_uniform(1, 1))"
		double  = "mixture(weights=[1, 1], discrete_uniform(-2, -2), discrete_uniform(2, 2))"
		gapped  = "mixture(weights=[1, 1], uniform(0, 1), uniform(2, 3))"
	)
	for name, c := range map[string]struct {
		target      string
		move        sampler.Move
		field, word string
	}{
		"short support":        {"inverse_gamma(1.5, 2)", by(sampler.Independence, "uniform(0, 100)"), "proposal", "support"},
		"gap":                  {"uniform(0, 3)", by(sampler.Independence, gapped), "proposal", "support"},
		"different gaps":       {"mixture(weights=[1, 1], uniform(0, 1.5), uniform(2, 3))", by(sampler.Independence, gapped), "proposal", "support"},
		"integer candidates":   {"gamma(2, 1)", by(sampler.Independence, "poisson(2)"), "proposal", "support"},
		"real candidates":      {"poisson(2)", by(sampler.Independence, "gamma(2, 1)"), "proposal", "support"},
		"off the simplex":      {"dirichlet([1, 2])", by(sampler.Independence, "uniform(0, 1)"), "proposal", "simplex"},
		"only the simplex":     {"product(beta(1, 1), beta(1, 1))", by(sampler.Independence, "dirichlet([1, 1])"), "proposal", "support"},
		"walk on a simplex":    {"dirichlet([1, 2])", by(sampler.RandomWalk, "normal(0, 1)"), "proposal", "transform"},
		"one way":              {"normal(0, 1)", by(sampler.RandomWalk, "exponential(1)"), "proposal", "reversed"},
		"drift":                {"normal(0, 1)", by(sampler.Metropolis, "normal(0.5, 1)"), "proposal", "symmetric"},
		"integer steps":        {"normal(0, 1)", by(sampler.RandomWalk, unit), "proposal", "continuous"},
		"steps round to 0":     {"poisson(3)", by(sampler.RandomWalk, "uniform(-0.4, 0.4)"), "proposal", "round to 0"},
		"even steps":           {"poisson(3)", by(sampler.RandomWalk, double), "proposal", "multiples of 2"},
		"chessboard":           {lattice, by(sampler.RandomWalk, unit), "proposal", "in step"},
		"wrong dimension":      {"normal(0, 1)", by(sampler.RandomWalk, plane), "proposal", "2 coordinates"},
		"auto cannot tell":     {"normal(0, 1)", by(sampler.Auto, "normal(1, 2)"), "sampler", "independence"},
		"bounded innovations":  {"normal(0, 1)", autoregressive("uniform(-1, 1)", nil, []float64{0.5}), "proposal", "reversed"},
		"lopsided reflection":  {"gamma(3, 1)", autoregressive("uniform(-4, 4)", []float64{3}, []float64{-1}), "proposal", "support"},
		"matrix size":          {plane, autoregressive("normal(0, 1)", nil, []float64{1, 2}), "matrix", "2 by 2"},
		"no constant":          {"normal(0, 1)", changed(screened("cauchy(0, 1)", 1), func(m *sampler.Move) { m.LogConstant = nil }), "envelope_constant", "cauchy"},
		"unused proposal":      {"normal(0, 1)", by(sampler.Slice, "normal(0, 1)"), "proposal", "slice"},
		"unused tuning":        {"normal(0, 1)", changed(by(sampler.Independence, "cauchy(0, 1)"), tuned), "tune", "increments"},
		"unused rate":          {"normal(0, 1)", sampler.Move{TargetAcceptance: 0.5}, "target_acceptance", "direct"},
		"impossible rate":      {"normal(0, 1)", sampler.Move{Method: sampler.RandomWalk, TargetAcceptance: 1.5}, "target_acceptance", "1.5"},
		"mass that underflows": {"gamma(0.001, 1)", by(sampler.Slice, ""), "sampler", "direct"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := family(c.target).Plan(t.Context(), sampler.Request{Move: c.move})
			wantRefusal(t, err, c.field, c.word)
		})
	}
}

func BenchmarkCallersRandomWalk(b *testing.B) {
	target := sampler.Custom{Variables: []sampler.Parameter{{Name: "x", Dims: []int{10}}}, LogDensity: func(x []float64) (sum float64) {
		for _, v := range x {
			sum -= v * v / 2
		}
		return sum
	}}
	chain := warmChain(b, target, sampler.Request{Move: by(sampler.Metropolis, "normal(0, 0.75)")})
	for b.Loop() {
		chain.step()
	}
}
