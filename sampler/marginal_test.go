package sampler_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/sampler"
)

func marginalOf(t *testing.T, target sampler.Target, req sampler.Request, seed uint64, grid []float64) sampler.Marginal {
	t.Helper()
	const thin = 4
	var chains []sampler.MarginalChain
	for k := range uint64(2) {
		chain := coldChain(t, target, req, 2*seed+k)
		chain.warmUp()
		kept := sampler.MarginalChain{Chain: chain.Chain}
		for range sampler.MarginalStates {
			kept.Values = append(kept.Values, chain.draws(thin)[chain.plan.Marginals[0]][thin-1])
			kept.States = append(kept.States, slices.Clone(chain.State.X))
		}
		chains = append(chains, kept)
	}
	m, err := sampler.EstimateMarginal(stattest.Rand(seed), chains, 0, grid)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestMarginalsMatchTheirClosedForms(t *testing.T) {
	counts := make([]float64, 17)
	for i := range counts {
		counts[i] = float64(i)
	}
	shares := []float64{0.1, 0.2, 0.3, 0.5}
	for name, c := range map[string]struct {
		target     sampler.Target
		name, want string
		method     sampler.Method
		grid       []float64
		exact      bool
	}{
		"Casella and George": {betaBinomial(), "x", "beta_binomial(16, 2, 4)", sampler.Auto, nil, true},
		"by summation":       {betaBinomialDensity(), "x", "beta_binomial(16, 2, 4)", sampler.Auto, nil, false},
		"by quadrature":      {betaBinomialDensity(), "y", "beta(2, 4)", sampler.Slice, shares, false},
		"normal":             {family("multivariate_normal([1, 2], [[4, 1.6], [1.6, 1]])"), "x[2]", "normal(2, 1)", sampler.Auto, []float64{1, 2, 2.5}, true},
		"simplex":            {family("dirichlet([2, 1, 3])"), "x[1]", "beta(2, 4)", sampler.NUTS, shares, false},
	} {
		t.Run(name, func(t *testing.T) {
			m := marginalOf(t, c.target, sampler.Request{Move: by(c.method, ""), Marginals: []string{c.name}}, 1, c.grid)
			if m.Exact != c.exact || m.Discrete != (c.grid == nil) || m.Discrete && !slices.Equal(m.Grid, counts) {
				t.Errorf("exact %v, discrete %v, grid %v", m.Exact, m.Discrete, m.Grid)
			}
			for i, x := range m.Grid {
				want := math.Exp(parsed(c.want).LogDensity([]float64{x}))
				if !(math.Abs(m.Density[i]-want) <= stattest.MaxZ*m.MCSE[i]) || m.MCSE[i] > 0.1*slices.Max(m.Density) {
					t.Errorf("at %v the density is %.4g ± %.2g, want %.4g", x, m.Density[i], m.MCSE[i], want)
				}
			}
		})
	}
}

func TestMarginalBandsCoverAtTheirStatedRate(t *testing.T) {
	t.Parallel()
	const runs = 300
	want, covered := math.Exp(parsed("beta_binomial(16, 2, 4)").LogDensity([]float64{3})), 0.0
	for seed := range uint64(runs) {
		m := marginalOf(t, betaBinomial(), sampler.Request{Marginals: []string{"x"}}, seed, []float64{3})
		if m.Lower[0] <= want && want <= m.Upper[0] {
			covered++
		}
	}
	if rate := covered / runs; math.Abs(rate-0.95) > 3*math.Sqrt(0.95*0.05/runs) {
		t.Errorf("the bands cover at a rate of %.3f", rate)
	}
}

// normalised passes conditionals at the given values through EstimateMarginal.
func normalised(c sampler.Conditional, values, grid []float64) (sampler.Marginal, error) {
	chain := sampler.MarginalChain{Values: values, Chain: &sampler.Chain{
		Conditional: func(_ *rand.Rand, x []float64, _ int) sampler.Conditional { c.Current = x[0]; return c },
	}}
	for _, v := range values {
		chain.States = append(chain.States, []float64{v})
	}
	return sampler.EstimateMarginal(nil, []sampler.MarginalChain{chain}, 0, grid)
}

func TestConditionalsOfAnyShapeAreNormalised(t *testing.T) {
	for _, text := range append([]string{
		"gamma(0.05, 1)", "gamma(0.3, 1)", "beta(0.6, 0.6)", "student_t(0.3, 0, 1)", "log_normal(0, 5)", "normal(0, 1, lower=38)",
		"negative_binomial(0.2, 1e-5)", "binomial(1e9, 0.5)", "poisson(200)", "discrete_uniform(-1e4, 1e4)",
	}, awkwardScalars...) {
		u, _ := dist.AsUnivariate(parsed(text))
		c := sampler.Conditional{Integer: u.Discrete(), LogDensity: func(x float64) float64 { return u.LogDensity(x) - 900 }}
		if c.Lower, c.Upper = math.Inf(-1), math.Inf(1); text != "uniform(-1, 3)" { // whose edges must be found
			c.Lower, c.Upper = u.Support()
		}
		for _, p := range []float64{0.001, 0.5, 0.99} {
			x := u.Quantile(0.6)
			m, err := normalised(c, []float64{u.Quantile(p)}, []float64{x})
			if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			if ratio := m.Density[0] / math.Exp(u.LogDensity(x)); !(math.Abs(ratio-1) < 2e-4) {
				t.Errorf("%s, from its %v quantile: the density is %.6f of the true one", text, p, ratio)
			}
		}
	}
}

func TestSlowlyConvergingSumIsNotCutShort(t *testing.T) {
	zeta := sampler.Conditional{Integer: true, Lower: 1, Upper: math.Inf(1), LogDensity: func(k float64) float64 { return -1.5 * math.Log(k) }}
	m, err := normalised(zeta, []float64{2}, []float64{1, 1.5})
	const sum = 2.612375348685488 // ζ(3/2)
	if err != nil || math.Abs(m.Density[0]*sum-1) > 2e-4 || m.Density[1] != 0 {
		t.Errorf("got %v, %v", m.Density, err)
	}
	zeta.LogDensity = func(k float64) float64 { return -math.Log(k) }
	_, err = normalised(zeta, []float64{2}, nil)
	wantRefusal(t, err, "marginals", "improper")
}

func TestChosenGridKeepsTheBulkOfHeavyTails(t *testing.T) {
	m := marginalOf(t, family("cauchy(0, 1)"), sampler.Request{Marginals: []string{"x"}}, 1, nil)
	if step := m.Grid[1] - m.Grid[0]; step > 0.3 || m.Grid[0] > -6 || slices.Max(m.MCSE) != 0 {
		t.Errorf("the grid starts at %v in steps of %v, with errors up to %v", m.Grid[0], step, slices.Max(m.MCSE))
	}
}
