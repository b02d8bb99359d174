package sampler_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/sampler"
)

func TestEverySamplerRunsOnBoundedFamilies(t *testing.T) {
	t.Parallel()
	for target, first := range map[string]string{
		"product(beta(0.5, 3), normal(0, 1, upper=-1), gamma(2, 3))": "beta(0.5, 3)",
		"normal(0, 1, upper=-1)":                                     "normal(0, 1, upper=-1)",
		"normal(0, 1, lower=-1e300, upper=1e17)":                     "normal(0, 1)",
		"dirichlet([0.5, 2, 3])":                                     "beta(0.5, 5)",
	} {
		for method := sampler.Auto; method <= sampler.NUTS; method++ {
			if method == sampler.Rejection {
				continue // needs an envelope
			}
			t.Run(target+" by "+method.String(), func(t *testing.T) {
				stattest.CDF(t, "x", warmChain(t, family(target), sampler.Request{Move: by(method, "")}).draws(15_000)[0], cdfOf(first))
			})
		}
	}
}

func TestAutoDrawsAFamilyDirectly(t *testing.T) {
	chain := coldChain(t, family("gamma(3, 1)"), sampler.Request{}, 1)
	want, rng := make([]float64, 1), stattest.Rand(1)
	if parsed("gamma(3, 1)").Rand(rng, want); chain.draws(1)[0][0] != want[0] || chain.plan.BurnIn != 0 {
		t.Errorf("the plan is %v, with a warm-up of %d", chain.plan.Steps, chain.plan.BurnIn)
	}
}

func TestAutoHandlesIntegersBesideReals(t *testing.T) {
	draws := warmChain(t, betaBinomialDensity(), sampler.Request{}).draws(40_000)
	stattest.CDF(t, "x", draws[0], cdfOf("beta_binomial(16, 2, 4)"))
	stattest.CDF(t, "y", draws[1], cdfOf("beta(2, 4)"))
}

// The log of a negative number is NaN, and the support is far from where starts are first tried.
func TestUndeclaredSupportIsFound(t *testing.T) {
	target := sampler.Custom{LogDensity: func(x []float64) float64 { return 2*math.Log(x[0]-500) - (x[0] - 500) }}
	for _, method := range []sampler.Method{sampler.Auto, sampler.RandomWalk, sampler.Slice, sampler.Rejection} {
		draws := warmChain(t, target, sampler.Request{Move: by(method, "")}).draws(20_000)
		stattest.Moments(t, "x by "+method.String(), draws[0], 503, math.Sqrt(3))
	}
}

func arrayTarget() sampler.Custom {
	return sampler.Custom{
		Variables: []sampler.Parameter{{Name: "s", Lower: sampler.Bound(0)}, {Name: "m", Dims: []int{2, 2}}},
		LogDensity: func(x []float64) float64 {
			return -x[0] - math.Abs(x[1]) - math.Abs(x[2]) - math.Abs(x[3]) - math.Abs(x[4])
		},
	}
}

func TestColumnsAndStartsFollowTheRequest(t *testing.T) {
	chain := coldChain(t, arrayTarget(), sampler.Request{
		Move:     by(sampler.Slice, ""),
		Monitors: []string{"m[2,]"}, Summaries: []string{"s", "m[2,2]"}, Marginals: []string{"m[1,1]", "s"},
		Starts: []map[string]sampler.Array{{
			"s": {Values: []float64{4}}, "m": {Dims: []int{2, 2}, Values: []float64{math.NaN(), 6, 7, 8}},
		}},
	}, 1)
	want := []sampler.Column{{Name: "m[2,1]", Sent: true}, {Name: "m[2,2]", Sent: true}, {Name: "s"}, {Name: "m[1,1]"}}
	if !slices.Equal(chain.plan.Columns, want) || !slices.Equal(chain.plan.Marginals, []int{3, 2}) {
		t.Errorf("columns %v, marginals %v", chain.plan.Columns, chain.plan.Marginals)
	}
	row := make([]float64, 4)
	if chain.Record(nil, chain.State.X, row); row[0] != 7 || row[1] != 8 || math.Abs(row[2]-4) > 1e-14 || !(math.Abs(row[3]) < 2) {
		t.Errorf("the chain starts at %v", row)
	}
}

func TestChainsStartApart(t *testing.T) {
	req := sampler.Request{Move: by(sampler.Slice, "")}
	if a, b := coldChain(t, arrayTarget(), req, 1), coldChain(t, arrayTarget(), req, 2); a.State.X[0] == b.State.X[0] {
		t.Errorf("both start at %v", a.State.X)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	type request = sampler.Request
	slice, gamma := by(sampler.Slice, ""), family("gamma(1, 1)")
	only := func(p sampler.Parameter, c ...sampler.FullConditional) sampler.Custom {
		return sampler.Custom{Variables: []sampler.Parameter{p}, Conditionals: c, LogDensity: func([]float64) float64 { return math.NaN() }}
	}
	x, draw := sampler.Parameter{Name: "x"}, sampler.FullConditional{Of: "x", Draw: func(*rand.Rand, []float64, []float64) {}}
	block := func(value string, method sampler.Method) request {
		return request{Blocks: []sampler.Block{{Values: []string{value}, Move: by(method, "")}}}
	}
	for name, c := range map[string]struct {
		target      sampler.Target
		req         request
		field, word string
	}{
		"log likelihood":     {gamma, request{LogLikelihood: true}, "log_likelihood", "observations"},
		"predictive":         {gamma, request{Predictive: sampler.PriorPredictive}, "predictive", "observations"},
		"unknown monitor":    {gamma, request{Monitors: []string{"y"}}, "monitors", `"y"`},
		"scan without gibbs": {gamma, request{Move: slice, RandomScan: true}, "random_scan", "slice"},
		"start out of range": {gamma, request{Move: slice, Starts: startAt(-1)}, "starts", "x = -1"},
		"start on a bound":   {gamma, request{Move: slice, Starts: startAt(0)}, "starts", "bound"},
		"start too long":     {gamma, request{Move: slice, Starts: startAt(1, 2)}, "starts", "has 2"},
		"start in a trap":    {gamma, request{Move: by(sampler.Independence, "gamma(2, 0.5)"), Starts: startAt(0)}, "starts", "never leave"},
		"fractional start":   {family("poisson(2)"), request{Move: slice, Starts: startAt(1.5)}, "starts", "integers"},
		"start off simplex":  {family("dirichlet([1, 1])"), request{Move: slice, Starts: startAt(0.2, 0.2)}, "starts", "no mass"},
		"lone proportion":    {family("dirichlet([1, 1])"), block("x[1]", sampler.Auto), "blocks", "sum to 1"},
		"no start anywhere":  {only(x), request{}, "starts", "bounds"},
		"no generator":       {arrayTarget(), request{Move: by(sampler.Direct, "")}, "sampler", "direct"},
		"no exact block":     {arrayTarget(), block("m", sampler.Direct), "blocks", "m[1,1]"},
		"no gradient":        {arrayTarget(), request{Move: by(sampler.NUTS, "")}, "sampler", "gradient"},
		"no density":         {betaBinomial(), request{Move: slice}, "sampler", "log density"},
		"empty target":       {sampler.Custom{}, request{}, "target", "neither"},
		"crossed bounds":     {only(sampler.Parameter{Name: "x", Lower: sampler.Bound(2), Upper: sampler.Bound(1)}), request{}, "target", "2 and 1"},
		"two conditionals":   {only(x, draw, draw), request{}, "target", "two"},
		"half a conditional": {only(x, sampler.FullConditional{Of: "x", Family: "normal"}), request{}, "target", "Params"},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := c.target.Plan(t.Context(), c.req)
			if err == nil {
				_, err = plan.NewChain(sampler.NewEnv(t.Context(), 1, 0))
			}
			wantRefusal(t, err, c.field, c.word)
		})
	}
}

func TestEnvelopeSetUpCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := disguised("normal(0, 1)").Plan(ctx, sampler.Request{Move: by(sampler.Rejection, "cauchy(0, 1)")})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
