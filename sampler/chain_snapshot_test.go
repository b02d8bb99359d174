package sampler

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestResumedChainContinuesExactly(t *testing.T) {
	// Each step spends enough for a check, so a snapshot can follow any of them.
	plan := toyWalkPlan(1, mostWork)
	for _, warmup := range []*int{nil, new(40)} {
		opts := Options{Chains: 1, FirstChain: 3, Seed: 5, Warmup: warmup, Draws: 50, Thin: 3, CheckpointEvery: 1}
		whole := logRun(t, plan, opts)
		var warming, betweenDraws int
		for _, s := range whole.snapshots {
			if !s.Sampling {
				warming++
			} else if s.Skipped > 0 {
				betweenDraws++
			}
			opts.Resume, opts.CheckpointEvery = []*Snapshot{s}, 0
			rest := logRun(t, plan, opts)
			if !slices.Equal(rest.values[3], whole.values[3][2*s.Draws:]) || !slices.Equal(rest.summary.Notes, whole.summary.Notes) {
				t.Fatalf("the chain differs after %+v", s)
			}
		}
		if warming == 0 || betweenDraws == 0 {
			t.Errorf("%d snapshots in warm-up, and %d between draws", warming, betweenDraws)
		}
	}
}

func TestEverySamplerResumesExactly(t *testing.T) {
	gradient := func(x, grad []float64) float64 {
		// x[0] is gamma(3, 1), and x[1] is normal about it.
		d := x[1] - x[0]
		grad[0], grad[1] = 2/x[0]-1+d, -d
		return 2*math.Log(x[0]) - x[0] - d*d/2
	}
	target := Custom{Variables: []Parameter{{Name: "a", Lower: Bound(0)}, {Name: "b"}}, Gradient: gradient}
	for _, method := range []Method{Auto, RandomWalk, Independence, Gibbs, Slice, NUTS} {
		plan, err := target.Plan(t.Context(), Request{Move: Move{Method: method}})
		if err != nil {
			t.Fatalf("%v: %v", method, err)
		}
		build := plan.NewChain
		plan.NewChain = func(env *Env) (*Chain, error) {
			chain, err := build(env)
			if err == nil {
				chain.Kernel = checkedOften{chain.Kernel.(Adaptive), env}
			}
			return chain, err
		}
		opts := Options{Chains: 1, Draws: 200, CheckpointEvery: 1}
		whole := logRun(t, plan, opts)
		for i := 0; i < len(whole.snapshots); i += 1 + len(whole.snapshots)/40 {
			s := whole.snapshots[i]
			opts.Resume, opts.CheckpointEvery = []*Snapshot{s}, 0
			if !slices.Equal(logRun(t, plan, opts).values[0], whole.values[0][2*s.Draws:]) {
				t.Errorf("%v: the chain differs after %d warm-up steps and %d draws", method, s.Warmup, s.Draws)
				break
			}
		}
	}
}

// checkedOften makes a snapshot possible after every step.
type checkedOften struct {
	Adaptive
	env *Env
}

func (k checkedOften) Step(rng *rand.Rand, s *State, t *Transition) error {
	k.env.Spend(mostWork)
	return k.Adaptive.Step(rng, s, t)
}

func (k checkedOften) Warm(rng *rand.Rand, s *State, t *Transition) (bool, error) {
	k.env.Spend(mostWork)
	return k.Adaptive.Warm(rng, s, t)
}

func TestFinishedRunCanBeExtended(t *testing.T) {
	plan := toyWalkPlan(0, 10)
	whole := logRun(t, plan, Options{Draws: 5000})
	first := logRun(t, plan, Options{ESS: 500, CheckpointEvery: math.MaxInt64})
	second := logRun(t, plan, Options{Draws: 5000, Resume: first.snapshots})
	for k := range 4 {
		if !slices.Equal(slices.Concat(first.values[k], second.values[k]), whole.values[k]) {
			t.Errorf("chain %d differs", k)
		}
	}
	if first.summary.Draws+second.summary.Draws != 5000 {
		t.Errorf("the runs summarise %d and %d draws", first.summary.Draws, second.summary.Draws)
	}
}

func TestDamagedSnapshotIsRefused(t *testing.T) {
	plan := toyWalkPlan(0, 10)
	good := logRun(t, plan, Options{Chains: 1, Draws: 5, CheckpointEvery: math.MaxInt64}).snapshots[0]
	for name, damage := range map[string]func(s *Snapshot){
		"short kernel":     func(s *Snapshot) { s.Kernel = s.Kernel[:1] },
		"long position":    func(s *Snapshot) { s.X = []float64{1, 2} },
		"no position":      func(s *Snapshot) { s.X = []float64{math.NaN()} },
		"no generator":     func(s *Snapshot) { s.OutputRand = nil },
		"beyond thinning":  func(s *Snapshot) { s.Skipped = 1 },
		"negative draws":   func(s *Snapshot) { s.Draws = -1 },
		"draws in warm-up": func(s *Snapshot) { s.Sampling = false },
	} {
		bad := *good
		damage(&bad)
		err := Run(t.Context(), plan, Options{Chains: 1, Resume: []*Snapshot{&bad}}, discardEvents)
		if refused, ok := errors.AsType[*InputError](err); !ok || refused.Field != "resume" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
