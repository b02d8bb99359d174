package sampler_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/sampler"
)

func parsed(text string) dist.Distribution {
	d, err := dist.Parse(text)
	if err != nil {
		panic(err)
	}
	return d
}

func family(text string) sampler.Target { return sampler.FromDistribution(parsed(text)) }

func cdfOf(text string) func(float64) float64 {
	u, _ := dist.AsUnivariate(parsed(text))
	return func(x float64) float64 { return math.Exp(u.LogCDF(x)) }
}

// disguised is a family's density as a Go function, times e^7, of which the samplers know only the bounds.
func disguised(text string) sampler.Custom {
	d := parsed(text)
	lower, upper, integer := d.Bounds(0)
	return sampler.Custom{
		Variables:  []sampler.Parameter{{Name: "x", Lower: &lower, Upper: &upper, Integer: integer}},
		LogDensity: func(x []float64) float64 { return d.LogDensity(x) + 7 },
	}
}

func by(method sampler.Method, proposal string) sampler.Move {
	move := sampler.Move{Method: method}
	if proposal != "" {
		move.Proposal = parsed(proposal)
	}
	return move
}

func changed(move sampler.Move, change func(*sampler.Move)) sampler.Move {
	change(&move)
	return move
}

func withConstant(move sampler.Move, c float64) sampler.Move {
	move.LogConstant = new(math.Log(c))
	return move
}

func screened(envelope string, c float64) sampler.Move {
	move := withConstant(by(sampler.MetropolisHastings, envelope), c)
	move.Form = sampler.AcceptReject
	return move
}

func autoregressive(innovation string, centre, matrix []float64) sampler.Move {
	move := by(sampler.MetropolisHastings, innovation)
	move.Form, move.Centre, move.Matrix = sampler.Autoregressive, centre, matrix
	return move
}

func transformed(m *sampler.Move) { m.Transform = true }
func tuned(m *sampler.Move)       { m.Tune = true }

func startAt(values ...float64) []map[string]sampler.Array {
	return []map[string]sampler.Array{{"x": {Values: values}}}
}

// driven is one chain that a test steps by hand.
type driven struct {
	*sampler.Chain
	tb   testing.TB
	plan *sampler.Plan
	rng  *rand.Rand
	last sampler.Transition
}

func coldChain(tb testing.TB, target sampler.Target, req sampler.Request, seed uint64) *driven {
	tb.Helper()
	plan, err := target.Plan(tb.Context(), req)
	if err != nil {
		tb.Fatal(err)
	}
	chain, err := plan.NewChain(sampler.NewEnv(tb.Context(), seed, 0))
	if err != nil {
		tb.Fatal(err)
	}
	return &driven{Chain: chain, tb: tb, plan: plan, rng: stattest.Rand(seed)}
}

func warmChain(tb testing.TB, target sampler.Target, req sampler.Request) *driven {
	tb.Helper()
	c := coldChain(tb, target, req, 1)
	c.warmUp()
	return c
}

func (c *driven) warmUp() {
	for i, settled := 0, false; !settled || i <= c.plan.BurnIn; i++ {
		settled = c.warm()
	}
	if adaptive, ok := c.Kernel.(sampler.Adaptive); ok {
		adaptive.Freeze()
	}
}

func (c *driven) warm() (settled bool) {
	adaptive, ok := c.Kernel.(sampler.Adaptive)
	if !ok {
		c.step()
		return true
	}
	c.last = sampler.Transition{}
	settled, err := adaptive.Warm(c.rng, &c.State, &c.last)
	if err != nil {
		c.tb.Fatal(err)
	}
	return settled
}

func (c *driven) step() {
	c.last = sampler.Transition{}
	if err := c.Kernel.Step(c.rng, &c.State, &c.last); err != nil {
		c.tb.Fatal(err)
	}
}

// stepFrom takes one step from a point in the kernel's coordinates.
func (c *driven) stepFrom(x ...float64) []float64 {
	copy(c.State.X, x)
	c.State.Stale = true
	c.step()
	return c.State.X
}

// draws returns n draws of each column.
func (c *driven) draws(n int) [][]float64 {
	columns, row := make([][]float64, len(c.plan.Columns)), make([]float64, len(c.plan.Columns))
	for range n {
		c.step()
		c.Record(c.rng, c.State.X, row)
		for i, v := range row {
			columns[i] = append(columns[i], v)
		}
	}
	return columns
}

func (c *driven) report() (r sampler.Report) {
	c.Kernel.(sampler.Reporter).Report(&r)
	return r
}

func wantRefusal(t *testing.T, err error, field string, words ...string) {
	t.Helper()
	var refusal *sampler.InputError
	if !errors.As(err, &refusal) || refusal.Field != field {
		t.Fatalf("got %v, want a refusal of %s", err, field)
	}
	for _, word := range words {
		if !strings.Contains(refusal.Message, word) {
			t.Errorf("%q lacks %q", refusal.Message, word)
		}
	}
}

// betaBinomial is the example of Casella and George (1992), with n = 16, α = 2 and β = 4.
func betaBinomial() sampler.Custom {
	return sampler.Custom{
		Variables: []sampler.Parameter{
			{Name: "x", Lower: sampler.Bound(0), Upper: sampler.Bound(16), Integer: true},
			{Name: "y", Lower: sampler.Bound(0), Upper: sampler.Bound(1)},
		},
		Conditionals: []sampler.FullConditional{
			{Of: "x", Family: "binomial", Params: func(v, p []float64) []float64 { return append(p, 16, v[1]) }},
			{Of: "y", Family: "beta", Params: func(v, p []float64) []float64 { return append(p, v[0]+2, 16-v[0]+4) }},
		},
	}
}

// betaBinomialDensity is the same distribution, given by its joint density alone.
func betaBinomialDensity() sampler.Custom {
	logFactorial := func(n float64) float64 { v, _ := math.Lgamma(n + 1); return v }
	return sampler.Custom{Variables: betaBinomial().Variables, LogDensity: func(v []float64) float64 {
		x, y := v[0], v[1]
		return (x+1)*math.Log(y) + (16-x+3)*math.Log1p(-y) - logFactorial(x) - logFactorial(16-x)
	}}
}
