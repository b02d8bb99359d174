package service

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hastings/hastings/sampler"
)

// These tests run on synctest's clock, where sleeping stands for work.

const tick = 200 * time.Microsecond

// toil works on a core for so many ticks, or until the context ends, and adds them to done.
func toil(ctx context.Context, cores sampler.Cores, ticks int, done *atomic.Int64) {
	_ = sampler.OnCore(ctx, cores, func(ctx context.Context) error {
		for i := 0; i < ticks && sampler.Charge(ctx, 0) == nil; i++ {
			time.Sleep(tick)
			done.Add(1)
		}
		return nil
	})
}

// startLongCalls starts calls with so many chains each, and returns their counts of ticks.
func startLongCalls(t *testing.T, s *scheduler, chains ...int) []atomic.Int64 {
	done := make([]atomic.Int64, len(chains))
	var all sync.WaitGroup
	t.Cleanup(all.Wait)
	for call, n := range chains {
		cores := s.newShare()
		for range n {
			all.Go(func() { toil(t.Context(), cores, 1<<30, &done[call]) })
		}
	}
	return done
}

func TestCallsShareTheCoresEvenlyWhateverTheirChains(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		done := startLongCalls(t, newScheduler(2, unobserved{}), 1, 4, 4, 100)
		time.Sleep(2 * time.Second) // which is 20,000 ticks
		for call := range done {
			if n := done[call].Load(); n < 4900 || n > 5100 {
				t.Errorf("call %d had %d ticks", call, n)
			}
		}
	})
}

func TestASmallCallGoesAheadOfLongOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScheduler(2, unobserved{})
		startLongCalls(t, s, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4)
		time.Sleep(time.Second)
		for range 20 {
			time.Sleep(37 * time.Millisecond)
			began, cores := time.Now(), s.newShare()
			// Ten stages of 1 ms, between which it is off the cores.
			for range 10 {
				toil(t.Context(), cores, 5, new(atomic.Int64))
				time.Sleep(tick / 4)
			}
			if took := time.Since(began); took > 15*time.Millisecond {
				t.Fatalf("10 ms of work took %v", took)
			}
		}
	})
}

func TestASmallCallDoesNotWaitForStepsThatCannotBeCutShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScheduler(2, unobserved{})
		long := s.newShare()
		check(t, long.Acquire(t.Context()))
		check(t, long.Acquire(t.Context()))
		began := time.Now()
		toil(t.Context(), s.newShare(), 50, new(atomic.Int64))
		if took := time.Since(began); took != 50*tick {
			t.Errorf("10 ms of work took %v", took)
		}
	})
}

func TestAFloodOfSmallCallsDoesNotStopALongOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScheduler(1, unobserved{})
		done := startLongCalls(t, s, 1)
		time.Sleep(time.Second)
		before := done[0].Load()
		var flood sync.WaitGroup
		for range 10 {
			flood.Go(func() {
				for range 100 {
					toil(t.Context(), s.newShare(), 5, new(atomic.Int64))
				}
			})
		}
		flood.Wait()
		if had := done[0].Load() - before; had < 400 || had > 1000 {
			t.Errorf("the long call had %d ticks to the others' 5,000", had)
		}
	})
}

func TestAPausedCallSavesUpNoMoreThanAHeadStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScheduler(1, unobserved{})
		paused, done := s.newShare(), startLongCalls(t, s, 1)
		time.Sleep(5 * time.Second)
		before := done[0].Load()
		toil(t.Context(), paused, 5000, new(atomic.Int64))
		if had := done[0].Load() - before; had < 4600 {
			t.Errorf("the other call had %d ticks to this one's 5,000", had)
		}
	})
}

func TestACoreThatComesWithTheCancellationIsGivenBack(t *testing.T) {
	s := newScheduler(1, unobserved{})
	check(t, s.newShare().Acquire(t.Context()))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 100 {
		if cores := s.newShare(); cores.Acquire(ctx) == nil {
			cores.Release()
		}
	}
	if s.free != 0 {
		t.Errorf("%d cores are free", s.free)
	}
}

func TestCancellationsNeitherLoseNorMakeCores(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, rng := newScheduler(3, unobserved{}), rand.New(rand.NewPCG(1, 1))
		var all sync.WaitGroup
		var held atomic.Int64
		for range 100 {
			cores := s.newShare()
			for range 10 {
				// Deadlines fall on the very instants at which cores come free.
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(rng.IntN(300))*tick)
				all.Go(func() {
					defer cancel()
					for ctx.Err() == nil && cores.Acquire(ctx) == nil {
						if held.Add(1) > 3+1 {
							t.Error("the cores are overdrawn by more than one")
						}
						time.Sleep(tick)
						held.Add(-1)
						cores.Release()
					}
				})
			}
		}
		if all.Wait(); s.free != 3 || len(s.waiting) > 0 {
			t.Errorf("%d cores are free, and %d calls wait", s.free, len(s.waiting))
		}
	})
}
