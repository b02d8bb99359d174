package sampler

import (
	"errors"
	"math"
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
