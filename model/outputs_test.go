package model_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/sampler"
)

const (
	casellaGeorge = `y ~ dbeta(2, 4); x ~ dbin(y, 16)`
	// With y = (1, 2, 3), the posterior of mu is normal with mean 1.5 and sd 0.5.
	normalMean = `mu ~ dnorm(0, 1); for (i in 1:3) { y[i] ~ dnorm(mu, 1) }; twice <- 2 * mu`
	oneToThree = `{"y": [1, 2, 3]}`
)

func TestGibbsHasItsKnownAutocorrelation(t *testing.T) {
	x := sample(t, compile(t, casellaGeorge, ""), using(sampler.Gibbs), sampler.Options{Seed: 1, Chains: 1, Draws: 100_000}).draws["x"][0]
	const mean, variance = 16.0 / 3, 16 * 2 * 4 * 22 / (36 * 7.0)
	products := make([]float64, len(x)-1)
	for i := range products {
		products[i] = (x[i] - mean) * (x[i+1] - mean) / variance
	}
	stattest.Mean(t, "the lag-1 autocorrelation", products, 16.0/22)
}

func TestMarginalsAverageTheFullConditionals(t *testing.T) {
	want := map[string]func(float64) float64{
		"y": func(y float64) float64 { return 20 * y * (1 - y) * (1 - y) * (1 - y) },
		"x": func(x float64) float64 {
			return float64(combin.Binomial(16, int(x))) * 20 * math.Gamma(x+2) * math.Gamma(20-x) / math.Gamma(22)
		},
	}
	for _, req := range []sampler.Request{{}, using(sampler.Gibbs)} {
		req.Marginals = []string{"x", "y"}
		for _, m := range sample(t, compile(t, casellaGeorge, ""), req, sampler.Options{Seed: 1, Draws: 5000}).summary.Marginals {
			for i, at := range m.Grid {
				if truth := want[m.Name](at); truth > 0.01 && !(math.Abs(m.Density[i]-truth) < stattest.MaxZ*m.MCSE[i]) {
					t.Errorf("%v: the density of %s at %v is %v ± %v, want %v", req.Move.Method, m.Name, at, m.Density[i], m.MCSE[i], truth)
				}
			}
		}
	}
}

func TestPointwiseOutputs(t *testing.T) {
	m := compile(t, normalMean, oneToThree)
	req := sampler.Request{Monitors: []string{"mu", "deviance"}, LogLikelihood: true, Predictive: sampler.PosteriorPredictive}
	f := sample(t, m, req, sampler.Options{Seed: 1, Draws: 2000})
	for i, mu := range f.draws["mu"][0] {
		logLikelihood := func(y float64) float64 { return -(math.Log(2*math.Pi) + (y-mu)*(y-mu)) / 2 }
		deviance := -2 * (logLikelihood(1) + logLikelihood(2) + logLikelihood(3))
		if math.Abs(f.draws["log_lik.y[3]"][0][i]-logLikelihood(3)) > 1e-12 || math.Abs(f.draws["deviance"][0][i]-deviance) > 1e-12 {
			t.Fatalf("draw %d has the wrong log likelihood or deviance", i)
		}
	}
	f.mustMatch(t, "rep.y[2]", moments{1.5, math.Sqrt(1.25)})
	f = sample(t, m, sampler.Request{Predictive: sampler.PriorPredictive}, sampler.Options{Seed: 1, Draws: 2000})
	f.mustMatch(t, "mu", moments{0, 1})
	f.mustMatch(t, "rep.y[2]", moments{0, math.Sqrt2})
}

func TestCensoredNodesAreObservations(t *testing.T) {
	m := compile(t, `r ~ dgamma(2, 2); for (i in 1:2) { t[i] ~ dexp(r) I(c[i],) }; prior ~ dnorm(r + 99, 1) I(0,)`, `{"t": [1, null], "c": [0, 9]}`)
	f := sample(t, m, sampler.Request{LogLikelihood: true}, sampler.Options{Seed: 1})
	if f.draws["log_lik.prior"] != nil {
		t.Error("a parameter has a log likelihood")
	}
	if got, want := f.draws["log_lik.t[2]"][0][0], -9*f.draws["r"][0][0]; math.Abs(got-want) > 1e-12 {
		t.Errorf("the log likelihood of the censored time is %v, want %v", got, want)
	}
	sample(t, m, sampler.Request{Predictive: sampler.PriorPredictive}, sampler.Options{Seed: 1}).mustMatch(t, "r", moments{1, math.Sqrt(0.5)})
}

func TestAnOrdinalResponseHasTheLikelihoodOfItsInterval(t *testing.T) {
	m := compile(t, `c ~ dnorm(0, 1); for (i in 1:2) { z[i] ~ dlogis(0, 1); y[i] ~ dinterval(z[i], c) }`, `{"y": [0, 1]}`)
	for _, method := range []sampler.Method{sampler.Auto, sampler.Gibbs} {
		f := sample(t, m, sampler.Request{Move: sampler.Move{Method: method}, LogLikelihood: true}, sampler.Options{Seed: 1, Draws: 1})
		for name, sign := range map[string]float64{"log_lik.z[1]": -1, "log_lik.z[2]": 1} {
			if got, want := f.draws[name][0][0], -math.Log1p(math.Exp(sign*f.draws["c"][0][0])); math.Abs(got-want) > 1e-12 {
				t.Errorf("under %v, %s is %v, want %v", method, name, got, want)
			}
		}
	}
}

func TestAnOrderConstraintIsNoObservation(t *testing.T) {
	m := compile(t, `for (i in 1:2) { m[i] ~ dnorm(0, 1); y[i] ~ dnorm(m[i], 1) }; one ~ dinterval(m[2], m[1])`, `{"y": [0, 1], "one": 1}`)
	f := sample(t, m, sampler.Request{LogLikelihood: true}, sampler.Options{Seed: 1, Draws: 1})
	if f.draws["log_lik.m[2]"] != nil || len(f.Warnings) != 1 {
		t.Errorf("got the columns %v and the warnings %v", f.Columns, f.Warnings)
	}
}

func TestValuesUsedOnlySortedComeInEveryOrder(t *testing.T) {
	m := compile(t, `for (k in 1:3) { raw[k] ~ dnorm(0, 1e-4); y[k] ~ dnorm(sorted[k], 1) }; sorted <- sort(raw)`, `{"y": [-30, 0, 30]}`)
	const shrink = 1 / 1.0001
	f := sample(t, m, sampler.Request{}, sampler.Options{Seed: 1, ESS: 20_000, Draws: 100_000})
	f.mustMatch(t, "raw[1]", moments{0, math.Sqrt(shrink + 600*shrink*shrink)})
	// A biased shuffle can still give each value the right marginal.
	for _, order := range combin.Permutations(3, 3) {
		column := func(place int) []float64 { return slices.Concat(f.draws[fmt.Sprintf("raw[%d]", order[place]+1)]...) }
		low, middle, high := column(0), column(1), column(2)
		inOrder := make([]float64, len(low))
		for i := range inOrder {
			if low[i] < middle[i] && middle[i] < high[i] {
				inOrder[i] = 1
			}
		}
		stattest.Mean(t, fmt.Sprint("the share of the order ", order), inOrder, 1.0/6)
	}
}

func TestEveryNamedSamplerRunsOnAModel(t *testing.T) {
	family := func(text string) dist.Distribution { return must(dist.Parse(text))(t) }
	for _, move := range []sampler.Move{
		{Method: sampler.Direct}, {Method: sampler.Rejection}, {Method: sampler.Rejection, Proposal: family("student_t(3, 1, 1)")},
		{Method: sampler.Metropolis}, {Method: sampler.RandomWalk, Proposal: family("normal(0.3, 1)")},
		{Method: sampler.Independence}, {Method: sampler.Independence, Proposal: family("logistic(1, 0.5)")},
		{Method: sampler.MetropolisHastings}, {Method: sampler.Gibbs}, {Method: sampler.Slice}, {Method: sampler.NUTS},
	} {
		t.Run(move.Method.String(), func(t *testing.T) {
			sample(t, compile(t, normalMean, oneToThree), sampler.Request{Move: move}, sampler.Options{Seed: 1, ESS: 2000}).mustMatch(t, "mu", moments{1.5, 0.5})
		})
	}
}

func TestEstimatesMayUseWhatIsNotMonitored(t *testing.T) {
	plan := must(model.PlanWithEstimates(t.Context(), compile(t, normalMean, oneToThree), sampler.Request{Monitors: []string{"mu"}},
		[]string{"twice > mean(y) + y[1]"}))(t)
	f := must(runPlan(t, plan, sampler.Options{Seed: 1}))(t)
	if got := f.summary.Values[len(f.summary.Values)-1]; len(plan.Columns) != 2 || !(math.Abs(got.Mean-0.5) < stattest.MaxZ*got.MeanError) {
		t.Errorf("the columns are %v, and the estimate %v", plan.Columns, got)
	}
}

func TestEstimatesOverSavedColumns(t *testing.T) {
	columns, got := []string{"lp__", "a[2,1]", "a[1,1]", "b"}, make([]float64, 2)
	must(model.CompileEstimates(t.Context(), []string{"sum(a[, 1]) * b", "a[2,1] > a[1,1]"}, columns))(t).NewEvaluator()([]float64{9, 3, 2, 10}, got)
	if !slices.Equal(got, []float64{50, 1}) {
		t.Errorf("got %v", got)
	}
	_, err := model.CompileEstimates(t.Context(), []string{"bb + 1"}, columns)
	mustFail(t, err, "bb is not among the variables")
}

func TestDefaultMonitorsLeaveOutLargeDiscreteArrays(t *testing.T) {
	m := compile(t, `p ~ dbeta(1, 1); k ~ dpois(1); for (i in 1:50) { z[i] ~ dbern(p) }; for (i in 1:2) { y[i] ~ dnorm(p, 1) }; d <- 2 * p`, `{"y": [1, null]}`)
	var names []string
	for _, c := range must(m.Plan(t.Context(), sampler.Request{}))(t).Columns {
		names = append(names, c.Name)
	}
	if !slices.Equal(names, []string{"p", "k", "y[2]"}) {
		t.Errorf("got %v", names)
	}
}

// A chain's path depends on neither the monitors nor the number of chains, and its steps allocate nothing.
func TestPathsAreReproducibleAndStepsDoNotAllocate(t *testing.T) {
	for name, value := range map[string]string{"counts": "s", "mixture": "share[1]", "population": "stay", "slopes": "Omega[1,2]"} {
		m := compile(t, readText(t, "testdata/posteriors/"+name+".bug"), string(readReference(t).Posteriors[name].Data))
		alone := sample(t, m, sampler.Request{Monitors: []string{value}}, sampler.Options{Seed: 3, Chains: 2, Draws: 50})
		among := sample(t, m, sampler.Request{LogLikelihood: true, Predictive: sampler.PosteriorPredictive}, sampler.Options{Seed: 3, Draws: 50})
		if !slices.Equal(alone.draws[value][1], among.draws[value][1]) {
			t.Errorf("%s: the draws of %s depend on what else is asked for", name, value)
		}

		chain, rng, row := must(among.NewChain(sampler.NewEnv(t.Context(), 1, 0)))(t), stattest.Rand(1), make([]float64, len(among.Columns))
		var transition sampler.Transition
		kernel := chain.Kernel.(sampler.Adaptive)
		for settled := false; !settled; {
			settled = must(kernel.Warm(rng, &chain.State, &transition))(t)
		}
		kernel.Freeze()
		if n := testing.AllocsPerRun(20, func() {
			_ = kernel.Step(rng, &chain.State, &transition)
			chain.Record(rng, chain.State.X, row)
		}); n > 0 {
			t.Errorf("%s: a step allocates %v times", name, n)
		}
	}
}
