package sampler

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hastings/hastings/diag"
	"github.com/hastings/hastings/internal/stattest"
)

// latestOf keeps the last snapshot of each chain, as a caller would.
func latestOf(snapshots []*Snapshot) []*Snapshot {
	latest := map[int]*Snapshot{}
	for _, s := range snapshots {
		latest[s.Chain] = s
	}
	return slices.Collect(maps.Values(latest))
}

// inWords gives all of a summary but its time, with every digit.
func inWords(s *Summary) string {
	return fmt.Sprint(s.Reason, s.Draws, s.Stride, s.Values, s.Criteria, s.Warnings, s.Status, s.AcceptanceRate, s.Notes)
}

func TestResumedRunHasTheSameDrawsAndSummary(t *testing.T) {
	// Each step spends enough for a check, so a snapshot can follow any of them.
	plan := toyWalkPlan(3, mostWork)
	plan.Columns[2].Role, plan.Columns[3].Role = Estimated, LogLikelihood
	for _, opts := range []Options{{Draws: 50, Thin: 3, Trace: true}, {Draws: 70, Warmup: new(40)}, {ESS: 150}} {
		opts.Chains, opts.Seed, opts.CheckpointEvery = 2, 5, 1
		whole := logRun(t, plan, opts)
		for i := 0; i < len(whole.snapshots); i += 1 + len(whole.snapshots)/50 {
			opts.Resume, opts.Received, opts.CheckpointEvery = latestOf(whole.snapshots[:i]), []int{0, 0}, 0
			for _, s := range opts.Resume {
				if s.Chain != StopRule {
					opts.Received[s.Chain] = min(s.Draws+i%7, whole.summary.Draws)
				}
			}
			rest := logRun(t, plan, opts)
			for k, held := range opts.Received {
				if !slices.Equal(rest.values[k], whole.values[k][4*held:]) || opts.Trace && fmt.Sprint(rest.traces[k]) != fmt.Sprint(whole.traces[k][held:]) {
					t.Fatalf("chain %d differs after snapshot %d of %d", k, i, len(whole.snapshots))
				}
			}
			if got, want := inWords(rest.summary), inWords(whole.summary); got != want {
				t.Fatalf("after snapshot %d the summary is\n%s\nnot\n%s", i, got, want)
			}
		}
	}
}

func TestExtendedRunIsSummarisedWhole(t *testing.T) {
	const roomy, tight = 0, 300 << 10 // which thins the draws held
	plan := toyWalkPlan(0, 10)
	for _, memory := range [][2]int{{roomy, roomy}, {tight, tight}, {roomy, tight}} {
		whole := logRun(t, plan, Options{Draws: 9000, Memory: memory[1]})
		first := logRun(t, plan, Options{Draws: 4321, FinalSnapshots: true, Memory: memory[0]})
		second := logRun(t, plan, Options{Draws: 9000, Resume: first.snapshots, Memory: memory[1]})
		for k := range 4 {
			if !slices.Equal(slices.Concat(first.values[k], second.values[k]), whole.values[k]) {
				t.Errorf("%v: chain %d differs", memory, k)
			}
		}
		// Batches that are merged later add up in another order.
		got, want := second.summary.Values[0], whole.summary.Values[0]
		if got.BulkESS != want.BulkESS || math.Abs(got.Mean-want.Mean) > 1e-14 || math.Abs(got.MeanError/want.MeanError-1) > 1e-9 ||
			(second.summary.Stride > 1) != (memory[1] == tight) {
			t.Errorf("%v: got %+v, want %+v", memory, got, want)
		}
	}
}

func TestRunToAnESSNeverEndsBehindItsSnapshots(t *testing.T) {
	plan := toyWalkPlan(0, 10)
	first := logRun(t, plan, Options{Draws: 3000, FinalSnapshots: true})
	enough := logRun(t, plan, Options{ESS: 100, Resume: first.snapshots[:3]}).summary
	if enough.Draws != 3000 || enough.Reason != ESSReached {
		t.Errorf("the run %v at %d draws", enough.Reason, enough.Draws)
	}
}

func TestTimedRunCanBeExtended(t *testing.T) {
	plan := toyWalkPlan(0, 10)
	first := logRun(t, plan, Options{TimeBudget: 5 * time.Millisecond, FinalSnapshots: true})
	draws := 10 + slices.Max(append(slices.Collect(maps.Values(first.next)), 0))
	second, whole := logRun(t, plan, Options{Draws: draws, Resume: first.snapshots}), logRun(t, plan, Options{Draws: draws})
	if first.summary.Reason != TimeSpent || !slices.Equal(slices.Concat(first.values[1], second.values[1]), whole.values[1]) {
		t.Errorf("the run %v, and its extension differs", first.summary.Reason)
	}
}

// Another server may scale a model's coordinates differently. Here they are shifted by 50 sd.
func TestOtherArithmeticGoesOnValidly(t *testing.T) {
	plan := toyWalkPlan(0, 10)
	first := logRun(t, plan, Options{Draws: 10, FinalSnapshots: true})
	for name, c := range map[string]struct {
		change  func(*Chain)
		restart bool
	}{
		"same coordinates":  {func(*Chain) {}, false},
		"other coordinates": {func(c *Chain) { c.LogDensity = func(x []float64) float64 { return -(x[0] - 50) * (x[0] - 50) / 2 } }, true},
		"no mass":           {func(c *Chain) { c.LogDensity = func([]float64) float64 { return math.Inf(-1) } }, true},
		"other kernel":      {func(c *Chain) { c.Kernel = NewGibbs([]Kernel{c.Kernel}, false) }, true},
	} {
		other := *plan
		other.NewChain = func(env *Env) (*Chain, error) {
			chain, err := plan.NewChain(env)
			c.change(chain)
			return chain, err
		}
		opts := Options{Draws: 4000, Resume: first.snapshots, FinalSnapshots: true}
		if err := Run(t.Context(), &other, opts, discardEvents); (err != nil) != c.restart {
			t.Errorf("%s: with the same arithmetic, got %v", name, err)
		}
		opts.Resume = nil
		for _, s := range first.snapshots {
			opts.Resume = append(opts.Resume, &Snapshot{Chain: s.Chain, Draws: s.Draws, Arithmetic: "another", State: s.State})
		}
		second := logRun(t, &other, opts)
		// The warning outlasts the call that crossed.
		opts.Resume = second.snapshots
		for _, s := range []*Summary{second.summary, logRun(t, &other, opts).summary} {
			x, w := s.Values[0], s.Warnings
			if s.Draws != 4000 || math.Abs(x.Mean) > stattest.MaxZ*x.MeanError || math.Abs(x.SD-1) > stattest.MaxZ*x.SDError ||
				len(w) != 1 || w[0].Kind != diag.Arithmetic || w[0].Grave || strings.Contains(w[0].Message, "warmed up again") != c.restart {
				t.Errorf("%s: got %+v and %v", name, x, w)
			}
		}
	}
}

func TestDamagedSnapshotIsRefusedOrHarmless(t *testing.T) {
	plan := toyWalkPlan(1, 10)
	plan.Columns[1].Role = LogLikelihood
	good := logRun(t, plan, Options{Chains: 1, Draws: 5, FinalSnapshots: true}).snapshots[0]
	resume := func(state []float64) error {
		return Run(t.Context(), plan, Options{Chains: 2, Draws: 300, Resume: []*Snapshot{{Draws: 5, Arithmetic: Arithmetic(), State: state}}}, discardEvents)
	}
	isRefusal := func(err error) bool {
		refused, ok := errors.AsType[*InputError](err)
		return ok && refused.Field == "resume"
	}
	for i := range good.State {
		if err := resume(good.State[:i]); !isRefusal(err) {
			t.Errorf("cut to %d numbers: got %v", i, err)
		}
		for _, v := range []float64{0, -1, 3, 1 << 40, math.NaN(), math.Inf(1)} {
			state := slices.Clone(good.State)
			if state[i] = v; resume(state) != nil && !isRefusal(resume(state)) {
				t.Errorf("number %d as %v: got %v", i, v, resume(state))
			}
		}
	}
	if err := resume(append(slices.Clone(good.State), 0)); !isRefusal(err) {
		t.Errorf("one number too many: got %v", err)
	}
}

func TestDivergenceBetweenDrawsSurvivesASnapshot(t *testing.T) {
	plan := toyPlan(func(env *Env) Kernel {
		return toyStep(func(rng *rand.Rand, s *State, t *Transition) error {
			env.Spend(mostWork)
			t.Divergent = rng.IntN(8) == 0
			return toyUniform(rng, s, t)
		})
	})
	divergent := func(opts Options) (draws []int, snapshots []*Snapshot) {
		opts.Chains, opts.Draws, opts.Thin = 1, 30, 4
		if err := Run(t.Context(), plan, opts, func(e Event) error {
			switch e := e.(type) {
			case *Draws:
				draws = append(draws, e.Divergent...)
			case *Snapshot:
				snapshots = append(snapshots, e)
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		return draws, snapshots
	}
	all, snapshots := divergent(Options{CheckpointEvery: 1})
	for i, s := range snapshots {
		held := min(s.Draws+i%3, 30)
		from, _ := slices.BinarySearch(all, held)
		if got, _ := divergent(Options{Resume: []*Snapshot{s}, Received: []int{held}}); !slices.Equal(got, all[from:]) {
			t.Fatalf("after snapshot %d: got %v, want %v", i, got, all[from:])
		}
	}
}
