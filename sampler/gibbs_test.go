package sampler_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/sampler"
)

// Under the fixed scan E[x' | x] = 16·(x + 2)/22, so the lag-1 autocorrelation is 16/22.
func TestBetaBinomialGibbsHasItsKnownAutocorrelation(t *testing.T) {
	t.Parallel()
	const mean, variance = 16.0 / 3, 16 * 2 * 4 * 22.0 / (36 * 7)
	draws := warmChain(t, betaBinomial(), sampler.Request{}).draws(200_000)
	stattest.CDF(t, "x", draws[0], cdfOf("beta_binomial(16, 2, 4)"))
	stattest.CDF(t, "y", draws[1], cdfOf("beta(2, 4)"))
	x, products := draws[0], []float64{}
	for i := range x[1:] {
		products = append(products, (x[i]-mean)*(x[i+1]-mean)/variance)
	}
	stattest.Mean(t, "the product of neighbouring draws", products, 16.0/22)
}

func TestGibbsOnMultivariateFamilies(t *testing.T) {
	t.Parallel()
	const (
		normal      = "multivariate_normal([1, 2, 3], [[4, 1.6, 0], [1.6, 1, 0.2], [0, 0.2, 1]])"
		proportions = "dirichlet([0.3, 2, 1, 4])"
	)
	block := func(move sampler.Move, values ...string) sampler.Block {
		return sampler.Block{Values: values, Move: move}
	}
	for name, c := range map[string]struct {
		target, first, says string
		blocks              []sampler.Block
	}{
		"normal":        {normal, "normal(1, 2)", "x[3] by an exact draw", nil},
		"normal blocks": {normal, "normal(1, 2)", "x[1], x[2] by NUTS", []sampler.Block{block(by(sampler.NUTS, ""), "x[1:2]")}},
		"t":             {"multivariate_t(4, [0, 1], [[1, 0.7], [0.7, 1]])", "student_t(4, 0, 1)", "exact draw", nil},
		"product":       {"product(poisson(3), gamma(2, 1))", "poisson(3)", "exact draw", nil},
		"mixture": {
			"mixture(weights=[1, 2], product(normal(0, 1), normal(0, 1)), product(normal(2, 1), normal(2, 1)))",
			"mixture(weights=[1, 2], normal(0, 1), normal(2, 1))", "slice", nil,
		},
		"dirichlet": {proportions, "beta(0.3, 7)", "x[3], x[4] by an exact draw", nil},
		"dirichlet blocks that do not meet": {proportions, "beta(0.3, 7)", "x[2], x[3] by an exact draw", []sampler.Block{
			block(by(sampler.NUTS, ""), "x[1:2]"), block(by(sampler.Slice, ""), "x[3:4]"),
		}},
		"dirichlet mixture": {
			"mixture(weights=[1, 1], dirichlet([1, 2, 3]), dirichlet([3, 1, 1]))",
			"mixture(weights=[1, 1], beta(1, 5), beta(3, 2))", "x[2], x[3] by slice", nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			chain := warmChain(t, family(c.target), sampler.Request{Move: by(sampler.Gibbs, ""), Blocks: c.blocks})
			stattest.CDF(t, "x[1]", chain.draws(20_000)[0], cdfOf(c.first))
			if steps := strings.Join(chain.plan.Steps, " "); !strings.Contains(steps, c.says) {
				t.Errorf("the plan does not say %q: %s", c.says, steps)
			}
		})
	}
}

// Nearly every draw of this Dirichlet has one proportion that rounds to 1.
func TestGibbsOnASparseDirichlet(t *testing.T) {
	target := family("dirichlet([0.001, 0.002, 0.001, 0.001, 0.001, 0.001, 0.001])")
	draws := warmChain(t, target, sampler.Request{Move: by(sampler.Gibbs, "")}).draws(50_000)
	stattest.Mean(t, "x[2]", draws[1], 0.25)
}

func TestSuppliedConditionalsAreTruncatedOrDrawn(t *testing.T) {
	draws := warmChain(t, sampler.Custom{
		Variables: []sampler.Parameter{{Name: "a", Lower: sampler.Bound(2)}, {Name: "b", Dims: []int{2}}},
		Conditionals: []sampler.FullConditional{
			{Of: "a", Family: "normal", Params: func(_, p []float64) []float64 { return append(p, 0, 1) }},
			{Of: "b", Draw: func(rng *rand.Rand, _, b []float64) { b[0], b[1] = rng.Float64(), rng.ExpFloat64() }},
		},
	}, sampler.Request{}).draws(10_000)
	for i, text := range []string{"normal(0, 1, lower=2)", "uniform(0, 1)", "exponential(1)"} {
		stattest.CDF(t, text, draws[i], cdfOf(text))
	}
}

func TestFaultyConditionalEndsTheRun(t *testing.T) {
	for word, conditional := range map[string]sampler.FullConditional{
		"sd":      {Of: "x", Family: "normal", Params: func(_, p []float64) []float64 { return append(p, 0, -1) }},
		"normal":  {Of: "x", Family: "normal", Params: func(_, p []float64) []float64 { return append(p, 0) }},
		"support": {Of: "x", Draw: func(_ *rand.Rand, _, x []float64) { x[0] = math.NaN() }},
	} {
		chain := coldChain(t, sampler.Custom{Conditionals: []sampler.FullConditional{conditional}}, sampler.Request{}, 1)
		wantRefusal(t, chain.Kernel.Step(chain.rng, &chain.State, &chain.last), "target", "conditional of x", word)
	}
}

// scriptedBlock reports a set transition, and counts what is asked of it.
type scriptedBlock struct {
	says                 sampler.Transition
	steps, warms, frozen int
}

func (b *scriptedBlock) Step(_ *rand.Rand, _ *sampler.State, t *sampler.Transition) error {
	*t = b.says
	b.steps++
	return nil
}

func (b *scriptedBlock) Warm(*rand.Rand, *sampler.State, *sampler.Transition) (bool, error) {
	b.warms++
	return b.warms >= 3, nil
}

func (b *scriptedBlock) Freeze()                  { b.frozen++ }
func (b *scriptedBlock) Persist(*sampler.Archive) {}

func TestSweepPassesOnWhatItsBlocksDid(t *testing.T) {
	tuning := &scriptedBlock{says: sampler.Transition{Acceptance: 0.5, Divergent: true, TreeDepth: 4}}
	plain := &scriptedBlock{says: sampler.Transition{Acceptance: 1, Accepted: true}}
	chain := &driven{tb: t, plan: &sampler.Plan{}, Chain: &sampler.Chain{
		Kernel: sampler.NewGibbs([]sampler.Kernel{tuning, struct{ sampler.Kernel }{plain}}, false),
	}}
	chain.warmUp()
	chain.step()
	if tuning.warms != 3 || tuning.frozen != 1 || tuning.steps != 1 || plain.steps != 4 || plain.warms+plain.frozen != 0 {
		t.Errorf("the blocks were driven as %+v and %+v", tuning, plain)
	}
	if got := chain.last; got.Acceptance != 0.75 || !got.Accepted || !got.Divergent || got.TreeDepth != 4 {
		t.Errorf("the sweep reports %+v", got)
	}
}
