package sampler

import (
	"context"
	"sync"
	"time"
)

type (
	memoryKey struct{}
	turnKey   struct{}
)

// WithMemory returns a context under which [Charge] asks reserve, perhaps from
// several goroutines, for the memory that is about to be allocated.
func WithMemory(ctx context.Context, reserve func(bytes int) error) context.Context {
	return context.WithValue(ctx, memoryKey{}, reserve)
}

// lentTurn is a turn that a context carries. A plan may keep that context for its chains to use.
type lentTurn struct {
	sync.Mutex
	turn
}

// OnCore calls work on one of the cores, under [Guard]. Until it returns,
// [Charge] with its context lets others have their turns.
func OnCore(ctx context.Context, cores Cores, work func(context.Context) error) error {
	t := &lentTurn{turn: turn{cores: cores}}
	if err := t.take(ctx); err != nil {
		return err
	}
	defer func() {
		t.Lock()
		defer t.Unlock()
		t.leave()
	}()
	return Guard(func() error { return work(context.WithValue(ctx, turnKey{}, t)) })
}

// Charge is for a target that is being compiled or planned to call, every
// fraction of a millisecond and before any large allocation, with the bytes that
// it needs beyond those already charged. It fails if the context has ended or
// the memory is refused, and may wait for a core.
func Charge(ctx context.Context, bytes int) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if reserve, counted := ctx.Value(memoryKey{}).(func(int) error); counted && bytes > 0 {
		if err := reserve(bytes); err != nil {
			return err
		}
	}
	t, lent := ctx.Value(turnKey{}).(*lentTurn)
	if !lent {
		return nil
	}
	t.Lock()
	defer t.Unlock()
	if t.held && t.isOver(time.Now()) {
		return t.yield(ctx)
	}
	return nil
}

// Bytes estimates the memory of a run, apart from its kernels, which [Charge] for
// themselves. It fails as [Run] would before sampling.
func (o Options) Bytes(plan *Plan) (int, error) {
	r, err := newRun(plan, o, nil)
	if err != nil {
		return 0, err
	}
	const runnerBytes = 16 << 10 // with its goroutine
	width := len(plan.Columns)
	// A batch is held as rows, and again while it is sent.
	batch := max(batchValues, width)
	if r.opts.Draws > 0 && !r.opts.Trace {
		batch = min(batch, width*min(r.opts.Draws, batchValues))
	}
	floats := 2 * batch
	if len(plan.Marginals) > 0 {
		state := len(plan.Marginals) + CountUnknowns(plan)
		floats += max(min(MarginalStates*state, keptFloats), leastKeptStates*state)
	}
	statistics := r.tracker.Bytes()
	if r.opts.CheckpointEvery > 0 || r.opts.FinalSnapshots {
		statistics *= 2 // as the snapshots hold a copy
	}
	return len(r.active)*(runnerBytes+plan.ChainBytes+8*floats) + statistics, nil
}

// CountUnknowns counts the elements of a plan's variables that hold any unknown.
func CountUnknowns(p *Plan) int {
	n := 0
	for _, v := range p.Variables {
		if v.Kind == Unknown {
			n += v.Size()
		}
	}
	return n
}

// charged makes a recipe's kernels pay for their memory before they are built.
func charged(recipe *Recipe, move Move, space Space) *Recipe {
	dim := space.Dim()
	vectors := 32
	switch {
	case space.Smooth && move.Proposal == nil && move.is(Auto, NUTS):
		// A tree, a metric, and a window of draws and gradients with the copies that a fit makes.
		vectors = 200 + 5*min(max(1<<21/max(dim, 1), 24), 256+min(dim, maxDenseDim))
	case dim <= maxDenseWalk:
		vectors += 4 * dim
	}
	build := recipe.New
	recipe.New = func(env *Env, density Density, start []float64) (Kernel, error) {
		if err := Charge(env.ctx, 8*vectors*dim); err != nil {
			return nil, err
		}
		return build(env, density, start)
	}
	return recipe
}
