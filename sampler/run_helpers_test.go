package sampler

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// toyWalk is random-walk Metropolis on a standard normal. It caches its log
// density, tunes its scale, and changes that scale when frozen.
type toyWalk struct {
	env           *Env
	work          int
	scale         float64
	warmed, froze int
	candidate     [1]float64
}

const toySettles = 300

func (w *toyWalk) Step(rng *rand.Rand, s *State, t *Transition) error {
	w.env.Spend(w.work)
	if s.Stale {
		s.LogDensity, s.Stale = -s.X[0]*s.X[0]/2, false
	}
	y := s.X[0] + w.scale*rng.NormFloat64()
	w.candidate[0], t.Candidate = y, w.candidate[:]
	t.Acceptance = min(1, math.Exp(-y*y/2-s.LogDensity))
	if t.Accepted = rng.Float64() < t.Acceptance; t.Accepted {
		s.X[0], s.LogDensity = y, -y*y/2
	}
	return nil
}

func (w *toyWalk) Warm(rng *rand.Rand, s *State, t *Transition) (bool, error) {
	err := w.Step(rng, s, t)
	w.warmed++
	w.scale *= math.Exp((t.Acceptance - 0.44) / math.Sqrt(float64(w.warmed)))
	return w.warmed >= toySettles, err
}

func (w *toyWalk) Freeze() { w.scale *= 0.9; w.froze++ }

func (w *toyWalk) Persist(a *Archive) {
	a.Float(&w.scale)
	a.Count(&w.warmed, math.MaxInt32)
	a.Count(&w.froze, 1)
}

func (w *toyWalk) Report(r *Report) {
	r.Notes = append(r.Notes, fmt.Sprintf("warmed %d, froze %d", w.warmed, w.froze))
}

// toyWalkPlan records the position, then some columns of noise that are simulated for output.
func toyWalkPlan(noise, work int) *Plan {
	plan := &Plan{Columns: []Column{{Name: "x", Sent: true}}}
	for i := range noise {
		plan.Columns = append(plan.Columns, Column{Name: fmt.Sprintf("noise[%d]", i+1), Sent: true})
	}
	plan.NewChain = func(env *Env) (*Chain, error) {
		return &Chain{
			Kernel:     &toyWalk{env: env, work: work, scale: 1},
			State:      State{X: []float64{rand.New(env.Stream("start")).NormFloat64()}},
			LogDensity: func(x []float64) float64 { return -x[0] * x[0] / 2 },
			Record: func(rng *rand.Rand, x, dst []float64) {
				dst[0] = x[0]
				for i := range noise {
					dst[1+i] = rng.Float64()
				}
			},
		}, nil
	}
	return plan
}

// toyStep is a kernel that is not tuned and never calls Spend.
type toyStep func(rng *rand.Rand, s *State, t *Transition) error

func (f toyStep) Step(rng *rand.Rand, s *State, t *Transition) error { return f(rng, s, t) }
func (toyStep) Persist(*Archive)                                     {}

func toyUniform(rng *rand.Rand, s *State, t *Transition) error {
	s.X[0], t.Acceptance, t.Accepted = rng.Float64(), 1, true
	return nil
}

func toyPlan(kernel func(env *Env) Kernel) *Plan {
	return &Plan{Columns: []Column{{Name: "x", Sent: true}}, NewChain: func(env *Env) (*Chain, error) {
		return &Chain{Kernel: kernel(env), State: State{X: []float64{0}}, Record: func(_ *rand.Rand, x, dst []float64) { dst[0] = x[0] }}, nil
	}}
}

func toyStepPlan(step toyStep) *Plan { return toyPlan(func(*Env) Kernel { return step }) }

// runLog keeps the events of a run, and checks their order.
type runLog struct {
	values      map[int][]float64
	next        map[int]int
	traces      map[int][]TracedStep
	snapshots   []*Snapshot
	diagnostics []*Diagnostics
	summary     *Summary
}

func (l *runLog) add(e Event) error {
	if l.summary != nil {
		return fmt.Errorf("%T after the summary", e)
	}
	switch e := e.(type) {
	case *Draws:
		if e.First != l.next[e.Chain] || e.Count == 0 {
			return fmt.Errorf("%d draws from %d, after %d", e.Count, e.First, l.next[e.Chain])
		}
		l.next[e.Chain] += e.Count
		l.values[e.Chain] = append(l.values[e.Chain], e.Values...)
		for _, step := range e.Trace {
			step.Candidate = slices.Clone(step.Candidate)
			l.traces[e.Chain] = append(l.traces[e.Chain], step)
		}
	case *Snapshot:
		if e.Draws > l.next[e.Chain] {
			return fmt.Errorf("a snapshot at draw %d, after %d", e.Draws, l.next[e.Chain])
		}
		l.snapshots = append(l.snapshots, e)
	case *Diagnostics:
		l.diagnostics = append(l.diagnostics, e)
	case *Summary:
		l.summary = e
	}
	return nil
}

func newRunLog(opts Options) *runLog {
	l := &runLog{values: map[int][]float64{}, next: map[int]int{}, traces: map[int][]TracedStep{}}
	for _, s := range opts.Resume {
		l.next[s.Chain] = s.Draws
	}
	for k, n := range opts.Received {
		l.next[k] = n
	}
	return l
}

func logRun(t *testing.T, plan *Plan, opts Options) *runLog {
	t.Helper()
	l := newRunLog(opts)
	if err := Run(context.Background(), plan, opts, l.add); err != nil {
		t.Fatal(err)
	}
	return l
}

func discardEvents(Event) error { return nil }
