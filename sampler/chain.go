package sampler

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

// runner drives one chain of a run.
type runner struct {
	// All that a step writes is held by value and padded, as chains that shared a
	// cache line would slow each other severalfold.
	_     [cacheLine]byte
	run   *run
	env   Env
	chain *Chain // nil until it has been built
	// The kernel and the output have a generator each, so that what is monitored
	// cannot change the path.
	kernelSource, outputSource rand.PCG
	kernelRand, outputRand     *rand.Rand
	traceSource                rand.PCG

	status ChainStatus
	// skipped counts the steps since the last draw that was kept.
	skipped    int
	diverged   bool // in one of those steps
	transition Transition
	// stepWork is what a step costs apart from the kernel's own spending.
	stepWork int

	batch batch
	kept  keptStates
	// received counts the draws that the caller holds already.
	received int

	resume *place // until the chain is built
	// saved is the progress at the last snapshot.
	saved          [2]int
	nextCheckpoint time.Time
	// crossed means that the chain has been resumed with other arithmetic, and
	// restarted that it had to warm up again.
	crossed, restarted bool

	mu     sync.Mutex
	public ChainStatus // a recent copy of status, for other goroutines
	_      [cacheLine]byte
}

const cacheLine = 128

func newRunner(r *run, number int) *runner {
	c := &runner{run: r, env: Env{Seed: r.opts.Seed, Chain: number, turn: &turn{cores: r.opts.Cores}}}
	c.kernelSource, c.outputSource = *c.env.Stream("kernel"), *c.env.Stream("output")
	c.kernelRand, c.outputRand = rand.New(&c.kernelSource), rand.New(&c.outputSource)
	if r.opts.Trace {
		c.traceSource = *c.env.Stream("trace")
	}
	c.status.Chain, c.public.Chain = number, number
	c.kept.stride, c.nextCheckpoint = 1, r.began.Add(r.opts.CheckpointEvery)
	return c
}

// do works on the chain with a core in hand, until the work or the context ends.
func (c *runner) do(ctx context.Context, work func() error) error {
	defer c.publish()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	c.env.ctx = ctx
	return c.env.turn.run(ctx, func() error {
		c.env.checked = c.env.turn.since
		return work()
	})
}

// advance takes the chain from wherever it is to the given number of draws.
func (c *runner) advance(draws int) error {
	if err := c.run.halting(c.env.checked); err != nil {
		return err
	}
	if err := c.build(); err != nil {
		return err
	}
	if err := c.warmUp(); err != nil {
		return err
	}
	if err := c.sample(draws); err != nil {
		return err
	}
	return c.flush()
}

func (c *runner) build() error {
	if c.chain != nil {
		return nil
	}
	// A chain that is interrupted here is left unbuilt, and not half restored.
	chain, err := c.run.plan.NewChain(&c.env)
	if err == nil && c.resume != nil {
		chain, err = c.takePlace(chain, c.resume)
	}
	if err != nil {
		return err
	}
	chain.State.Stale = true
	c.chain, c.resume, c.stepWork = chain, nil, 10+len(chain.State.X)+len(c.run.plan.Columns)
	return nil
}

func (c *runner) hasUnknowns() bool { return c.chain != nil && len(c.chain.State.X) > 0 }

func (c *runner) warmUp() error {
	adaptive, tunes := c.chain.Kernel.(Adaptive)
	least, fixed := c.run.plan.BurnIn, c.run.opts.Warmup != nil
	if fixed {
		least = *c.run.opts.Warmup
	}
	// over makes the change of phase part of the last step, so that no snapshot falls between them.
	over := func(settled bool) {
		if c.status.Warmup >= least && (settled || fixed || !tunes) {
			c.status.Sampling = true
			if tunes {
				adaptive.Freeze()
			}
		}
	}
	if !c.status.Sampling {
		over(false)
	}
	for !c.status.Sampling {
		var settled bool
		var err error
		if c.transition = (Transition{}); tunes {
			settled, err = adaptive.Warm(c.kernelRand, &c.chain.State, &c.transition)
		} else {
			err = c.chain.Kernel.Step(c.kernelRand, &c.chain.State, &c.transition)
		}
		if err != nil {
			return err
		}
		c.status.Warmup++
		over(settled)
		if c.env.Spend(c.stepWork); c.env.ticked {
			if err := c.tick(); err != nil {
				return err
			}
		}
	}
	// A caller that cancels gets no summary, and must have heard these before.
	if reporter, ok := c.chain.Kernel.(Reporter); ok && tunes {
		var report Report
		reporter.Report(&report)
		c.status.Warnings = report.Warnings
	}
	return nil
}

// sample is the inner loop. For a cheap kernel every nanosecond here shows.
func (c *runner) sample(draws int) error {
	kernel, state, record := c.chain.Kernel, &c.chain.State, c.chain.Record
	t, b, env := &c.transition, &c.batch, &c.env
	thin, width := c.run.opts.Thin, len(c.run.plan.Columns)
	extras := c.run.opts.Trace || len(c.run.plan.Marginals) > 0
	c.reserve(draws)
	if k, ok := kernel.(direct); ok && c.chain.recordsVerbatim() && thin == 1 && !extras {
		return c.sampleInBulk(k, draws)
	}
	for c.status.Draws < draws {
		*t = Transition{}
		if err := kernel.Step(c.kernelRand, state, t); err != nil {
			return err
		}
		c.status.Add(t.Acceptance, t.Accepted)
		if t.TreeDepth > 0 || t.Divergent {
			c.status.AddTrajectory(t.TreeDepth, t.Saturated, t.Divergent, t.Energy)
			c.diverged = c.diverged || t.Divergent
		}
		if c.skipped++; c.skipped == thin {
			row := b.rows[b.count*width:][:width:width]
			record(c.outputRand, state.X, row)
			if extras {
				c.recordExtras(row)
			}
			if c.diverged {
				b.divergent, c.diverged = append(b.divergent, c.status.Draws), false
			}
			c.skipped = 0
			c.status.Draws++
			if b.count++; b.count == b.limit {
				if err := c.flush(); err != nil {
					return err
				}
			}
		}
		if env.Spend(c.stepWork); env.ticked {
			if err := c.tick(); err != nil {
				return err
			}
		}
	}
	return nil
}

// sampleInBulk is sample for draws so cheap that the driver would cost more than they do.
func (c *runner) sampleInBulk(kernel direct, draws int) error {
	b, width := &c.batch, len(c.run.plan.Columns)
	for c.status.Draws < draws {
		n := min(draws-c.status.Draws, b.limit-b.count, 1+1024/width)
		kernel.fill(c.kernelRand, &c.chain.State, b.rows[b.count*width:][:n*width])
		c.status.AddExact(n)
		c.status.Draws += n
		if b.count += n; b.count == b.limit {
			if err := c.flush(); err != nil {
				return err
			}
		}
		if c.env.Spend(n * c.stepWork); c.env.ticked {
			if err := c.tick(); err != nil {
				return err
			}
		}
	}
	return nil
}

// tick does, between two steps, whatever is due by the clock.
func (c *runner) tick() error {
	c.env.ticked = false
	c.publish()
	if err := c.run.halting(c.env.checked); err != nil {
		return err
	}
	if c.run.opts.CheckpointEvery > 0 && c.env.checked.After(c.nextCheckpoint) {
		return c.checkpoint()
	}
	if c.env.checked.Sub(c.batch.flushed) >= flushInterval {
		return c.flush()
	}
	return nil
}

// offCore gives up the core during something that may wait: for the reader, or
// for the tracker, which may itself be waiting for a core.
func (c *runner) offCore(wait func() error) error {
	c.env.turn.leave()
	if err := wait(); err != nil {
		return err
	}
	err := c.env.turn.take(c.env.ctx)
	c.env.checked = c.env.turn.since
	return err
}

// end sends what is left, and asks the kernel for its report.
func (c *runner) end(snapshot bool, report *Report) error {
	if c.chain == nil {
		return nil
	}
	last := c.flush
	if snapshot {
		last = c.checkpoint
	}
	if err := last(); err != nil {
		return err
	}
	if reporter, ok := c.chain.Kernel.(Reporter); ok && c.status.Sampling {
		reporter.Report(report)
	}
	return nil
}

func (c *runner) publish() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.public = c.status
}

func (c *runner) published() ChainStatus {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.public
}
