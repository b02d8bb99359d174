package sampler

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hastings/hastings/diag"
	"github.com/hastings/hastings/dist"
)

func TestRunDefaults(t *testing.T) {
	l := logRun(t, toyWalkPlan(0, 10), Options{})
	s := l.summary
	if s.Reason != DrawsReached || s.Chains != 4 || s.Draws != 1000 || !s.Trustworthy() {
		t.Fatalf("the summary is %+v", s)
	}
	want := diag.Describe([][]float64{l.values[0], l.values[1], l.values[2], l.values[3]}, s.Probabilities)
	if want.Name = "x"; fmt.Sprint(s.Values[0]) != fmt.Sprint(want) {
		t.Errorf("the summary has %+v, but the draws give %+v", s.Values[0], want)
	}
	if math.Abs(want.Mean) > 4*want.MeanError || math.Abs(want.SD-1) > 4*want.SDError {
		t.Errorf("the draws are not standard normal: %+v", want)
	}
	if slices.Equal(l.values[0], l.values[1]) {
		t.Error("two chains are the same")
	}
}

func TestRunWarmUp(t *testing.T) {
	for _, c := range []struct {
		fixed        *int
		burnIn, want int
	}{{nil, 0, toySettles}, {nil, 450, 450}, {new(0), 450, 0}, {new(20), 450, 20}, {new(700), 0, 700}} {
		plan := toyWalkPlan(0, 10)
		plan.BurnIn = c.burnIn
		s := logRun(t, plan, Options{Chains: 1, Warmup: c.fixed, Draws: 5}).summary
		if want := fmt.Sprintf("warmed %d, froze 1", c.want); s.Status[0].Warmup != c.want || !strings.Contains(s.Notes[0], want) {
			t.Errorf("%+v: status %+v, notes %q", c, s.Status[0], s.Notes)
		}
	}
}

func TestRunThinsAndRecordsOnlyWhatItKeeps(t *testing.T) {
	var records atomic.Int64
	plan := &Plan{
		BurnIn:  10,
		Columns: []Column{{Name: "a"}, {Name: "b", Sent: true}, {Name: "c", Role: LogLikelihood}, {Name: "d", Role: Predicted, Sent: true}},
		NewChain: func(*Env) (*Chain, error) {
			count := func(_ *rand.Rand, s *State, _ *Transition) error { s.X[0]++; return nil }
			return &Chain{Kernel: toyStep(count), State: State{X: []float64{0}}, Record: func(_ *rand.Rand, x, dst []float64) {
				records.Add(1)
				copy(dst, []float64{-x[0], x[0], -2, x[0] + 0.5})
			}}, nil
		},
	}
	l := logRun(t, plan, Options{Chains: 2, Draws: 3, Thin: 4})
	if want := []float64{14, 14.5, 18, 18.5, 22, 22.5}; !slices.Equal(l.values[1], want) || records.Load() != 6 {
		t.Errorf("got %v from %d records, want %v", l.values[1], records.Load(), want)
	}
	if s := l.summary; len(s.Values) != 2 || s.Values[0].Mean != -18 || s.Criteria.WAIC != 4 || s.Status[0].Steps != 12 {
		t.Errorf("the summary is %+v", s)
	}
}

func TestChainDependsOnlyOnSeedAndNumber(t *testing.T) {
	const draws = 3000
	want := logRun(t, toyWalkPlan(0, 10), Options{Seed: 7, Draws: draws}).values[2]
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for i, c := range []struct {
		noise int
		opts  Options
	}{
		{0, Options{Part: &Part{Chains: []int{2}}, Draws: draws}},
		{0, Options{Chains: 9, Draws: 2 * draws}},
		{0, Options{ESS: 2 * draws}},
		{0, Options{Draws: draws, TimeBudget: time.Hour, DiagnosticsEvery: 1, CheckpointEvery: 1}},
		{5, Options{Draws: draws, Trace: true, Cores: NewCores(1)}},
	} {
		runtime.GOMAXPROCS(1 + 3*i)
		c.opts.Seed = 7
		values := logRun(t, toyWalkPlan(c.noise, 1000), c.opts).values[2]
		for j, x := range want {
			if got := values[j*(1+c.noise)]; got != x {
				t.Fatalf("%+v: draw %d is %v, want %v", c, j, got, x)
			}
		}
	}
	if slices.Equal(logRun(t, toyWalkPlan(0, 10), Options{Seed: 8, Draws: draws}).values[2], want) {
		t.Error("the seed makes no difference")
	}
}

func TestRunToAnESSIsRepeatable(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var first string
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		l := logRun(t, toyWalkPlan(6, 10), Options{ESS: 5000, DiagnosticsEvery: time.Duration(cores) * time.Millisecond})
		s := l.summary
		if s.Reason != ESSReached || s.Values[0].BulkESS < 5000 || !s.Trustworthy() {
			t.Fatalf("the summary is %+v", s)
		}
		for k, sent := range l.next {
			if sent != s.Draws {
				t.Errorf("chain %d sent %d draws, but the run stopped at %d", k, sent, s.Draws)
			}
		}
		if got := fmt.Sprint(s.Summary, s.Status); first == "" {
			first = got
		} else if got != first {
			t.Errorf("on %d cores:\n%s\non one:\n%s", cores, got, first)
		}
	}
}

func TestRunSaysWhyItFellShort(t *testing.T) {
	stuck := toyStepPlan(func(*rand.Rand, *State, *Transition) error { return nil })
	for want, s := range map[StopReason]*Summary{
		CapReached: logRun(t, toyWalkPlan(0, 10), Options{ESS: 5000, Draws: 900}).summary,
		GaveUp:     logRun(t, stuck, Options{ESS: 400}).summary,
		TimeSpent:  logRun(t, toyWalkPlan(0, 10), Options{ESS: 1e6, TimeBudget: time.Millisecond}).summary,
	} {
		if s.Reason != want || s.Trustworthy() {
			t.Errorf("the run %v, with %v; want that it %v", s.Reason, s.Warnings, want)
		}
	}
}

// A trace makes the driver take one step at a time.
func TestDrawsMadeInBulkAreThoseMadeSingly(t *testing.T) {
	for _, text := range []string{"gamma(3, 1)", "dirichlet([1, 2, 3])"} {
		d, err := dist.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		plan, err := FromDistribution(d).Plan(t.Context(), Request{})
		if err != nil {
			t.Fatal(err)
		}
		bulk, single := logRun(t, plan, Options{Chains: 1, Draws: 20_000}), logRun(t, plan, Options{Chains: 1, Draws: 20_000, Trace: true})
		if !slices.Equal(bulk.values[0], single.values[0]) || bulk.summary.Status[0].Moves != single.summary.Status[0].Moves {
			t.Errorf("%s: the runs differ, with %+v and %+v", text, bulk.summary.Status, single.summary.Status)
		}
	}
}

func TestRunTrace(t *testing.T) {
	plan := toyWalkPlan(2, 10)
	plan.Columns[1].Sent = false
	l := logRun(t, plan, Options{Chains: 1, Draws: 5000, Trace: true})
	total := 0.0
	for i, step := range l.traces[0] {
		if total += step.Acceptance; i == 0 {
			continue
		}
		x, last, y := l.values[0][2*i], l.values[0][2*i-2], step.Candidate[0]
		if x != map[bool]float64{true: y, false: last}[step.Accepted] || len(step.Candidate) != 2 ||
			step.LogDensity != -x*x/2 || math.Abs(step.Acceptance-min(1, math.Exp((last*last-y*y)/2))) > 1e-12 {
			t.Fatalf("draw %d went from %v to %v by %+v", i, last, x, step)
		}
	}
	if len(l.traces[0]) != 5000 || math.Abs(l.summary.AcceptanceRate-total/5000) > 1e-12 {
		t.Errorf("the acceptance rate is %v, but %d steps sum to %v", l.summary.AcceptanceRate, len(l.traces[0]), total)
	}
}

type toyWorrier struct{ toyStep }

func (toyWorrier) Report(r *Report) { r.Warnings = append(r.Warnings, "a tail is missed") }

func TestRunPassesOnWhatKernelsFind(t *testing.T) {
	diverging := func(rng *rand.Rand, s *State, t *Transition) error {
		t.TreeDepth, t.Energy, t.Divergent = 3, rng.Float64(), s.X[0] < 0.1
		return toyUniform(rng, s, t)
	}
	s := logRun(t, toyPlan(func(*Env) Kernel { return toyWorrier{diverging} }), Options{}).summary
	if len(s.Warnings) != 2 || s.Warnings[0].Kind != diag.Divergences || !s.Warnings[0].Grave ||
		!strings.Contains(s.Warnings[1].Message, "a tail is missed") || s.Status[3].MeanTreeDepth() != 3 {
		t.Errorf("the summary is %+v", s)
	}
}

func TestRunBatches(t *testing.T) {
	for _, noise := range []int{0, 999, 2 * batchValues} {
		batches := 0
		err := Run(t.Context(), toyWalkPlan(noise, 10), Options{Chains: 1, Draws: 200_000 / (1 + noise)}, func(e Event) error {
			if d, ok := e.(*Draws); ok {
				if batches++; d.First == 0 && d.Count > 1 || d.Count > 1 && len(d.Values) > batchValues || len(d.Values) != d.Count*(1+noise) {
					t.Errorf("%d draws from %d have %d values", d.Count, d.First, len(d.Values))
				}
			}
			return nil
		})
		if err != nil || batches > 100 {
			t.Errorf("%d batches, and error %v", batches, err)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for field, opts := range map[string]Options{
		"chains":        {Chains: -1},
		"part":          {Part: &Part{Chains: []int{1, 1}}},
		"received":      {Received: []int{1}},
		"warmup":        {Warmup: new(-1)},
		"thin":          {Thin: -2},
		"draws":         {Draws: -1},
		"ess":           {ESS: -1},
		"ess_of":        {ESS: 10, ESSOf: []string{"y"}},
		"time_budget":   {TimeBudget: -1},
		"open_ended":    {OpenEnded: true, Draws: 5},
		"quantiles":     {Quantiles: []float64{95}},
		"marginal_grid": {MarginalGrid: []float64{math.Inf(1)}},
		"resume":        {Resume: []*Snapshot{{Chain: 4}}},
	} {
		_, refused := opts.Bytes(toyWalkPlan(0, 1))
		if err, ok := errors.AsType[*InputError](refused); !ok || err.Field != field {
			t.Errorf("%s: got %v", field, err)
		}
	}
	if _, ok := errors.AsType[*LimitError](Run(t.Context(), toyWalkPlan(0, 1), Options{ESS: 1e12}, discardEvents)); !ok {
		t.Error("an ESS that cannot be held in memory is not refused")
	}
}

func BenchmarkRunOverhead(b *testing.B) {
	b.Run("bare loop", func(b *testing.B) {
		kernel, rng, state, t := Kernel(toyStep(toyUniform)), rand.New(rand.NewPCG(1, 1)), State{X: []float64{0}}, Transition{}
		for b.Loop() {
			_ = kernel.Step(rng, &state, &t)
		}
	})
	b.Run("a draw", func(b *testing.B) {
		if err := Run(b.Context(), toyStepPlan(toyUniform), Options{Chains: 1, Draws: b.N}, discardEvents); err != nil {
			b.Fatal(err)
		}
	})
	b.Run("a draw among four chains", func(b *testing.B) {
		if err := Run(b.Context(), toyStepPlan(toyUniform), Options{Draws: b.N/4 + 1}, discardEvents); err != nil {
			b.Fatal(err)
		}
	})
	for name, opts := range map[string]Options{"a default run": {}, "a run to ESS 4000": {ESS: 4000}} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for plan := toyWalkPlan(4, 10); b.Loop(); opts.Seed++ {
				if err := Run(b.Context(), plan, opts, discardEvents); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
