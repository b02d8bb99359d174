package service

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/hastings/hastings/client"
	"github.com/hastings/hastings/dist"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/internal/wire"
	"github.com/hastings/hastings/sampler"
)

func TestATargetAloneIsARequest(t *testing.T) {
	c := connect(t, Config{})
	r := &pb.SampleRequest{Target: client.Text("gamma(shape=3, rate=2)")}
	run := collect(t, c, r)
	s := run.Summary
	if s.Chains != 4 || s.Draws != 1000 || s.Reason != pb.StopReason_STOP_REASON_DRAWS || !s.Trustworthy || len(run.Chains[3]) != 1000 {
		t.Errorf("got the summary %v", s)
	}
	if other := collect(t, c, r); run.Start.Seed >= 1<<53 || other.Start.Seed == run.Start.Seed {
		t.Errorf("the server picked the seeds %d and %d", run.Start.Seed, other.Start.Seed)
	}
	r.Seed = &run.Start.Seed
	if again := collect(t, c, r); !slices.EqualFunc(again.Chains, run.Chains, slices.Equal) {
		t.Error("the seed that the server picked does not repeat the run")
	}
}

func TestAChainDependsOnlyOnItsSeedAndNumber(t *testing.T) {
	c := connect(t, Config{})
	for _, target := range []string{`{"text": "banana"}`, `{"model": {"text": "model { x[1] ~ dgamma(2, 1); x[2] ~ dnorm(x[1], 1); y ~ dpois(exp(x[2])) }"}, "data": {"y": {"values": [3]}}}`} {
		sample := func(settings string) *client.Run {
			return collect(t, c, request(t, fmt.Sprintf(`{"target": %s, %s}`, target, settings)))
		}
		first, again := sample(`"ess": 500`), sample(`"ess": 500`)
		first.Summary.Elapsed, again.Summary.Elapsed = nil, nil
		if !slices.EqualFunc(first.Chains, again.Chains, slices.Equal) || !proto.Equal(first.Summary, again.Summary) {
			t.Errorf("%s: the same request gave another answer", target)
		}
		want := first.Draws("x[2]")[1][:50]
		if got := sample(`"draws": 50, "chains": 2, "monitors": ["x[2]"], "trace": true`).Draws("x[2]")[1]; !slices.Equal(got, want) {
			t.Errorf("%s: chain 2 changed with the number of chains, the stop rule or the output", target)
		}
		if got := sample(`"draws": 50, "seed": 2`).Draws("x[2]")[1]; slices.Equal(got, want) {
			t.Errorf("%s: the seed changes nothing", target)
		}
	}
}

func TestStopReasons(t *testing.T) {
	c := connect(t, Config{})
	for settings, want := range map[string]pb.StopReason{
		`"ess": 1000`:                     pb.StopReason_STOP_REASON_ESS,
		`"ess": 1000, "ess_of": ["x[1]"]`: pb.StopReason_STOP_REASON_ESS,
		`"ess": 100000, "draws": 200`:     pb.StopReason_STOP_REASON_CAP,
		`"time_budget": "0.02s"`:          pb.StopReason_STOP_REASON_TIME,
	} {
		s := collect(t, c, request(t, `{"target": {"text": "correlated_normal"}, `+settings+`}`)).Summary
		if s.Reason != want || want == pb.StopReason_STOP_REASON_ESS && s.Values[0].EssBulk < 1000 || want == pb.StopReason_STOP_REASON_CAP && s.Trustworthy {
			t.Errorf("%s: got %v, trustworthy %v, with %v", settings, s.Reason, s.Trustworthy, s.Values[0])
		}
	}
}

func TestTheTraceGivesTheTextbookAcceptanceProbability(t *testing.T) {
	run := collect(t, connect(t, Config{}), request(t, `{
		"target": {"text": "textbook"}, "chains": 1, "warmup": 0, "draws": 3000, "trace": true,
		"starts": [{"values": {"theta": {"values": [1]}}}],
		"sampler": {"method": "METHOD_INDEPENDENCE", "proposal": {"uniform": {"lower": 0, "upper": 100}}}}`))
	logDensity := func(theta float64) float64 { return -2.5*math.Log(theta) - 2/theta }
	column := func(name string) []float64 { return run.Draws(name)[0] }
	candidates, acceptance, accepted, logDensities := column(".candidate.theta"), column(".acceptance"), column(".accepted"), column(".log_density")
	current := 1.0
	for i, theta := range column("theta") {
		want := min(1, math.Exp(logDensity(candidates[i])-logDensity(current)))
		if accepted[i] == 1 {
			current = candidates[i]
		}
		if theta != current || !(math.Abs(acceptance[i]-want) < 1e-12) || !(math.Abs(logDensities[i]-logDensity(theta)) < 1e-12) {
			t.Fatalf("draw %d is %v, with candidate %v, acceptance %v (want %v), outcome %v and log density %v",
				i+1, theta, candidates[i], acceptance[i], want, accepted[i], logDensities[i])
		}
	}
}

func TestRejectionReportsTheNormalisingConstant(t *testing.T) {
	// The integral of θ^(-5/2) exp(-2/θ) up to 100 is Γ(3/2, 1/50) / 2^(3/2).
	want := math.Log((math.Sqrt(math.Pi)/2*math.Erfc(math.Sqrt(0.02)) + math.Sqrt(0.02)*math.Exp(-0.02)) / math.Pow(2, 1.5))
	r := collect(t, connect(t, Config{}), request(t, `{"target": {"text": "textbook"},
		"sampler": {"method": "METHOD_REJECTION", "proposal": {"text": "uniform(0, 100)"}, "envelope_constant": 15}}`)).Summary.Rejection
	if r.Basis != pb.Basis_BASIS_GIVEN || r.LogConstant != math.Log(15) || !(math.Abs(r.LogNormaliser-want) < stattest.MaxZ*r.LogNormaliserSe) {
		t.Errorf("got %v, want a log normaliser of %v", r, want)
	}
}

func TestSummariesEstimatesAndMarginals(t *testing.T) {
	run := collect(t, connect(t, Config{}), request(t, `{
		"target": {"text": "multivariate_normal(mean=[0, 5], covariance=[[1, 0.5], [0.5, 1]])"},
		"sampler": {"method": "METHOD_GIBBS"}, "monitors": ["x[1]"], "summaries": ["x[2]"], "quantiles": [0.25],
		"estimates": ["x[1] > 1"], "marginals": ["x[1]"], "marginal_grid": [1]}`))
	s := run.Summary
	if columns := client.Columns(run.Start); !slices.Equal(columns, []string{"x[1]"}) || len(s.Values) != 2 || !slices.Equal(s.Probabilities, []float64{0.25}) {
		t.Fatalf("got the columns %v and the summary %v", columns, s)
	}
	wantMean(t, s, "x[2]", 5)
	wantMean(t, s, "x[1] > 1", math.Erfc(1/math.Sqrt2)/2)
	if m, want := s.Marginals[0], math.Exp(-0.5)/math.Sqrt(2*math.Pi); !(math.Abs(m.Density[0]-want) < stattest.MaxZ*m.Mcse[0]) {
		t.Errorf("got the marginal %v, want a density of %v", m, want)
	}
}

// Each request has as many columns as the target has coordinates.
func TestDirectDrawsAreRecordedAsAsked(t *testing.T) {
	for _, outputs := range []string{`"monitors": ["x"]`, `"monitors": ["x[2]", "x[1]"]`, `"monitors": ["x[1]"], "estimates": ["x[2] - 3"]`} {
		s := collect(t, connect(t, Config{}), request(t, `{
			"target": {"text": "multivariate_normal(mean=[0, 5], covariance=[[1, 0.5], [0.5, 1]])"}, `+outputs+`}`)).Summary
		for _, v := range slices.Concat(s.Values, s.Estimates) {
			wantMean(t, s, v.Name, map[string]float64{"x[1]": 0, "x[2]": 5, "x[2] - 3": 2}[v.Name])
		}
	}
}

// With y ~ N(mu, 1) and a flat prior, the posterior is N(mean, 1/n), the mean
// deviance is n log 2π + Σ(y - mean)² + 1, and a replicate has variance 1 + 1/n.
func TestLikelihoodsCriteriaAndPredictions(t *testing.T) {
	run := collect(t, connect(t, Config{}), request(t, `{"target": {
		"model": {"text": "model { mu ~ dnorm(0, 1e-12); for (i in 1:4) { y[i] ~ dnorm(mu, 1) } }"},
		"data": {"y": {"values": [1, 2, 3, 6]}}},
		"draws": 2500, "log_likelihood": true, "criteria": true, "predictive": "PREDICTIVE_POSTERIOR"}`))
	byRole := map[pb.ColumnRole][]string{}
	for _, column := range run.Start.Plan.Columns {
		byRole[column.Role] = append(byRole[column.Role], column.Name)
	}
	likelihoods, predictions := byRole[pb.ColumnRole_COLUMN_ROLE_LOG_LIKELIHOOD], byRole[pb.ColumnRole_COLUMN_ROLE_PREDICTED]
	if len(likelihoods) != 4 || len(predictions) != 4 {
		t.Fatalf("got the columns %v", byRole)
	}
	mu := run.Draws("mu")[0][0]
	if got, want := run.Draws(likelihoods[3])[0][0], -(math.Log(2*math.Pi)+(6-mu)*(6-mu))/2; !(math.Abs(got-want) < 1e-12) {
		t.Errorf("the log likelihood of y[4] is %v, want %v", got, want)
	}
	stattest.Moments(t, predictions[0], slices.Concat(run.Draws(predictions[0])...), 3, math.Sqrt(1.25))
	// The deviance is a constant plus a chi-square on 1 degree of freedom, whose variance is 2.
	mcse := math.Sqrt(2 / min(run.Summary.Values[0].EssBulk, run.Summary.Values[0].EssTail))
	if got, want := run.Summary.Criteria.MeanDeviance, 4*math.Log(2*math.Pi)+14+1; !(math.Abs(got-want) < stattest.MaxZ*mcse) {
		t.Errorf("the mean deviance is %v, want %v", got, want)
	}
}

// wideTarget adds to a target the given number of columns, which count up from
// its first. Every tenth is monitored.
type wideTarget struct {
	sampler.Target
	width int
}

func (w wideTarget) Plan(ctx context.Context, r sampler.Request) (*sampler.Plan, error) {
	plan, err := w.Target.Plan(ctx, r)
	for i := 1; i < w.width; i++ {
		column := sampler.Column{Name: fmt.Sprint("c", i), Role: sampler.Predicted, Sent: true}
		if i%10 == 0 {
			column.Role = sampler.Monitored
		}
		plan.Columns = append(plan.Columns, column)
	}
	newChain := plan.NewChain
	plan.NewChain = func(env *sampler.Env) (*sampler.Chain, error) {
		chain, err := newChain(env)
		chain.Record = func(_ *rand.Rand, x, dst []float64) {
			for i := range dst {
				dst[i] = x[0] + float64(i)
			}
		}
		return chain, err
	}
	return plan, err
}

func TestEveryEventCanSpanMessages(t *testing.T) {
	const width = 550_000
	poisson, err := dist.Parse("poisson(1000)")
	check(t, err)
	c := connect(t, Config{Catalog: offering(t, wideTarget{sampler.FromDistribution(poisson), width})})
	r := request(t, `{"target": {"text": "custom"}, "chains": 1, "draws": 2}`)
	run := collect(t, c, r)
	if min(proto.Size(run.Start), 8*width, proto.Size(run.Summary)) <= wire.MaxMessage {
		t.Fatal("an event would fit in one message")
	}
	columns, first, second := client.Columns(run.Start), run.Chains[0][:width], run.Chains[0][width:]
	for i := 1; i < width; i++ {
		if columns[i] != "c"+strconv.Itoa(i) || first[i] != first[0]+float64(i) || second[i] != second[0]+float64(i) ||
			i%10 == 0 && run.Summary.Values[i/10].Name != columns[i] {
			t.Fatalf("value %d is out of place", i)
		}
	}
	inspected, err := c.Inspect(t.Context(), &pb.InspectRequest{Request: r})
	if check(t, err); inspected.ColumnCount != width || len(inspected.Plan.Columns) != inspectedColumns {
		t.Errorf("Inspect lists %d of %d columns", len(inspected.Plan.Columns), inspected.ColumnCount)
	}
}
