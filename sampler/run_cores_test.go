package sampler

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// Most of these tests run on synctest's clock, where sleeping stands for work
// and takes no real time. It also fails a test that leaks a goroutine.

// toySleeper takes a fixed time a step, and does not own up to it.
func toySleeper(step time.Duration) *Plan {
	return toyStepPlan(func(rng *rand.Rand, s *State, t *Transition) error {
		time.Sleep(step)
		return toyUniform(rng, s, t)
	})
}

func TestChainsShareCoresEvenly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		l := logRun(t, toySleeper(100*time.Microsecond), Options{Chains: 5, TimeBudget: time.Second, Cores: NewCores(2)})
		if late := time.Since(began) - time.Second; late < 0 || late > time.Millisecond || l.summary.Reason != TimeSpent {
			t.Errorf("the run %v, %v late", l.summary.Reason, late)
		}
		// Two cores have time for 20,000 steps.
		least := 20_000
		for k, draws := range l.next {
			if least = min(least, draws); draws < 3900 || draws > 4100 {
				t.Errorf("chain %d has %d draws", k, draws)
			}
		}
		if l.summary.Draws != least {
			t.Errorf("%d draws are summarised, but the chains sent %v", l.summary.Draws, l.next)
		}
		if d := l.diagnostics; len(d) < 3 || d[1].Draws <= d[0].Draws || d[0].Status[4].Draws < 900 || !(d[0].Values[0].BulkESS > 1000) {
			t.Errorf("the diagnostics are %+v", d)
		}
	})
}

func TestSmallRunPassesLongSteps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cores := NewCores(1)
		ctx, cancel := context.WithCancelCause(t.Context())
		endless := toyPlan(func(env *Env) Kernel {
			return toyStep(func(*rand.Rand, *State, *Transition) error {
				for {
					time.Sleep(50 * time.Microsecond)
					env.Spend(1)
				}
			})
		})
		done, l := make(chan error), newRunLog(Options{})
		go func() { done <- Run(ctx, endless, Options{Cores: cores}, l.add) }()
		time.Sleep(10 * time.Millisecond)
		began := time.Now()
		logRun(t, toyStepPlan(toyUniform), Options{Chains: 1, Draws: 10, Cores: cores})
		if waited := time.Since(began); waited > 30*timeSlice {
			t.Errorf("the small run took %v", waited)
		}

		began = time.Now()
		cause := errors.New("enough")
		cancel(cause)
		if err := <-done; !errors.Is(err, cause) || time.Since(began) > time.Millisecond {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
		if s := l.summary; s.Reason != Cancelled || s.Draws != 0 || s.Trustworthy() {
			t.Errorf("the summary is %+v", s)
		}
	})
}

func TestSlowDrawsAreSentPromptly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		last := time.Now()
		err := Run(t.Context(), toySleeper(10*time.Millisecond), Options{Chains: 1, Draws: 100}, func(e Event) error {
			if _, ok := e.(*Draws); ok {
				if gap := time.Since(last); gap > flushInterval+10*time.Millisecond {
					t.Errorf("no draws for %v", gap)
				}
				last = time.Now()
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestSlowReaderHoldsNoCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var steps atomic.Int64
		plan := toyStepPlan(func(rng *rand.Rand, s *State, t *Transition) error {
			steps.Add(1)
			return toyUniform(rng, s, t)
		})
		cores, gone := NewCores(1), errors.New("the reader has gone")
		events := 0
		err := Run(t.Context(), plan, Options{OpenEnded: true, Cores: cores}, func(Event) error {
			if events++; events < 150 {
				return nil
			}
			synctest.Wait()
			before := steps.Load()
			logRun(t, toyStepPlan(toyUniform), Options{Cores: cores})
			if steps.Load() != before {
				t.Error("the chains ran on without their reader")
			}
			return gone
		})
		if !errors.Is(err, gone) || events != 150 {
			t.Errorf("got %v after %d events", err, events)
		}
	})
}

func TestCancelledRunSummarisesItsDraws(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		l := newRunLog(Options{})
		err := Run(ctx, toySleeper(time.Millisecond), Options{OpenEnded: true, Cores: NewCores(4)}, l.add)
		least := min(l.next[0], l.next[1], l.next[2], l.next[3])
		if s := l.summary; !errors.Is(err, context.DeadlineExceeded) || s.Reason != Cancelled || s.Draws != least || least < 299 {
			t.Errorf("got %v, with draws %v and summary %+v", err, l.next, s)
		}
	})
}

func TestFailureEndsOnlyItsRun(t *testing.T) {
	broken := errors.New("broken")
	// Chain 2 fails at some point, while the others would go on for ever.
	failing := func(at int, fail func() error) *Plan {
		plan := toyPlan(func(env *Env) Kernel {
			steps := 0
			return toyStep(func(rng *rand.Rand, s *State, t *Transition) error {
				if steps++; env.Chain == 2 && steps == at {
					return fail()
				}
				time.Sleep(time.Microsecond)
				return toyUniform(rng, s, t)
			})
		})
		build := plan.NewChain
		plan.BurnIn, plan.NewChain = 50, func(env *Env) (*Chain, error) {
			if at == 0 && env.Chain == 2 {
				return nil, fail()
			}
			return build(env)
		}
		return plan
	}
	for _, at := range []int{0, 20, 500} {
		synctest.Test(t, func(t *testing.T) {
			opts := Options{OpenEnded: true, Cores: NewCores(1)}
			l := newRunLog(opts)
			if err := Run(t.Context(), failing(at, func() error { return broken }), opts, l.add); !errors.Is(err, broken) || l.summary != nil {
				t.Errorf("an error at step %d gives %v", at, err)
			}
			err := Run(t.Context(), failing(at, func() error { panic("a slip") }), opts, discardEvents)
			if p, ok := errors.AsType[*PanicError](err); !ok || !strings.Contains(string(p.Stack), "run_cores_test.go") || p.Error() != "the sampler failed: a slip" {
				t.Errorf("a panic at step %d gives %v", at, err)
			}
			err = Run(t.Context(), toyStepPlan(toyUniform), opts, func(Event) error { panic("a slip") })
			if _, ok := errors.AsType[*PanicError](err); !ok {
				t.Errorf("a panic in the reader gives %v", err)
			}
			logRun(t, toyStepPlan(toyUniform), Options{Cores: opts.Cores}) // the core came back
		})
	}
}

func TestRunMemoryIsBounded(t *testing.T) {
	var allocated []uint64
	for _, draws := range []int{100_000, 1_000_000} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		opts := Options{Chains: 2, Draws: draws, Memory: 1 << 20, DiagnosticsEvery: time.Hour}
		if err := Run(t.Context(), toyStepPlan(toyUniform), opts, discardEvents); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		allocated = append(allocated, after.TotalAlloc-before.TotalAlloc)
	}
	if slices.Max(allocated) > 1<<20 {
		t.Errorf("the runs allocated %v bytes", allocated)
	}
}
