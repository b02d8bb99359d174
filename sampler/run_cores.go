package sampler

import (
	"context"
	"runtime"
	"time"
)

// Cores rations the processor. A run holds a core for each chain or diagnostic
// that is computing, gives it up every few milliseconds to queue again, and
// holds none while it waits for its reader.
type Cores interface {
	// Acquire waits for a core. It fails only if the context ends.
	Acquire(ctx context.Context) error
	// Release gives one back.
	Release()
	// Wanted reports whether a core should be given up before its slice is over.
	Wanted() bool
}

// NewCores returns n cores that are handed out in the order asked for. Runs may share them.
func NewCores(n int) Cores { return make(queuedCores, n) }

type queuedCores chan struct{}

func (c queuedCores) Acquire(ctx context.Context) error {
	select {
	case c <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (c queuedCores) Release() { <-c }

func (queuedCores) Wanted() bool { return false }

// timeSlice is long enough to be worth refilling a core's cache for.
const timeSlice = 2 * time.Millisecond

// turn is one goroutine's hold on a core.
type turn struct {
	cores Cores
	held  bool
	since time.Time
}

func (t *turn) take(ctx context.Context) error {
	if err := t.cores.Acquire(ctx); err != nil {
		return err
	}
	t.held, t.since = true, time.Now()
	return nil
}

func (t *turn) leave() {
	if t.held {
		t.held = false
		t.cores.Release()
	}
}

func (t *turn) isOver(now time.Time) bool {
	return now.Sub(t.since) >= timeSlice || t.cores.Wanted()
}

func (t *turn) yield(ctx context.Context) error {
	// Chains that hand a core straight to each other would keep the goroutines of
	// the transport waiting until the runtime preempts them.
	runtime.Gosched()
	t.leave()
	return t.take(ctx)
}

// run does some work on a core, under Guard.
func (t *turn) run(ctx context.Context, work func() error) error {
	if err := t.take(ctx); err != nil {
		return err
	}
	defer t.leave()
	return Guard(work)
}
