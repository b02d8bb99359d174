package sampler

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hastings/hastings/diag"
	"golang.org/x/sync/errgroup"
)

// Run samples a plan, and calls emit with batches of draws, periodic diagnostics
// and any snapshots, then one summary. Calls to emit never overlap. While one
// lasts, chains with something to send wait and use no core.
//
// An error from emit or a kernel, or a panic, ends the run with no summary. A run
// that is cancelled summarises its draws so far, then returns the context's
// cause. No goroutine outlives the call.
func Run(ctx context.Context, plan *Plan, opts Options, emit func(Event) error) error {
	r, err := newRun(plan, opts, emit)
	if err != nil {
		return err
	}
	reason, err := r.sample(ctx)
	if err != nil {
		return err
	}
	return r.finish(ctx, reason)
}

// run is the state of one call to Run.
type run struct {
	plan    *Plan
	opts    Options
	began   time.Time
	tracker *diag.Tracker
	// active lists the chains that this call runs.
	chains, active []*runner
	// sent lists the columns that the caller receives.
	sent []int

	// sending lets events out one at a time, in the order that they queue. None follows a failure.
	sending chan struct{}
	emit    func(Event) error
	failure error
}

func newRun(plan *Plan, opts Options, emit func(Event) error) (*run, error) {
	opts = opts.WithDefaults()
	if err := opts.validate(); err != nil {
		return nil, err
	}
	tracker, err := diag.NewTracker(diag.Config{
		Columns: DiagnosticColumns(plan), Chains: opts.Chains, Quantiles: opts.Quantiles,
		ESS: opts.ESS, ESSOf: opts.ESSOf, MaxDraws: opts.Draws, ExpectedDraws: opts.Draws, Memory: opts.Memory,
		Schedule: func(ctx context.Context, work func()) error {
			return (&turn{cores: opts.Cores}).run(ctx, func() error { work(); return nil })
		},
	})
	if err != nil {
		return nil, refusal(err)
	}
	r := &run{plan: plan, opts: opts, began: time.Now(), tracker: tracker, sending: make(chan struct{}, 1), emit: emit}
	for i, column := range plan.Columns {
		if column.Sent {
			r.sent = append(r.sent, i)
		}
	}
	for k := range opts.Chains {
		r.chains = append(r.chains, newRunner(r, k))
	}
	if r.active = r.chains; opts.Part != nil {
		r.active = nil
		for _, k := range opts.Part.Chains {
			r.active = append(r.active, r.chains[k])
		}
	}
	return r, r.resume()
}

func (r *run) send(e Event) error {
	r.sending <- struct{}{}
	defer func() { <-r.sending }()
	if r.failure == nil {
		r.failure = Guard(func() error { return r.emit(e) })
	}
	return r.failure
}

var errTimeSpent = errors.New("the time budget is spent")

// sample runs the chains, with a reporter beside them, until there is a reason to stop.
func (r *run) sample(caller context.Context) (StopReason, error) {
	if r.isJudge() {
		return r.judge(caller)
	}
	ctx, cancel := context.WithCancelCause(caller)
	defer cancel(nil)
	if r.opts.TimeBudget > 0 && !r.opts.FinalSnapshots {
		defer time.AfterFunc(r.opts.TimeBudget, func() { cancel(errTimeSpent) }).Stop()
	}
	var reporter sync.WaitGroup
	reporter.Go(func() { cancel(Guard(func() error { return r.report(ctx) })) })
	reason, err := r.rounds(ctx)
	cancel(nil)
	reporter.Wait()

	switch {
	case r.failure != nil:
		return reason, r.failure
	case errors.Is(err, errTimeSpent):
		return TimeSpent, nil
	case caller.Err() != nil && (errors.Is(err, caller.Err()) || errors.Is(err, context.Cause(caller))):
		return Cancelled, nil
	}
	return reason, err
}

// rounds brings all the chains to the same length, again and again, until the run may stop.
func (r *run) rounds(ctx context.Context) (StopReason, error) {
	for length := 0; ; {
		length = r.nextLength(length)
		if err := r.advance(ctx, length); err != nil {
			return 0, err
		}
		if r.opts.ESS == 0 {
			if length == r.opts.Draws {
				return DrawsReached, nil
			}
			continue
		}
		if r.opts.Part != nil {
			return Unfinished, nil
		}
		if reason, err := r.check(ctx); err != nil || reason != Unfinished {
			return reason, err
		}
	}
}

func (r *run) nextLength(length int) int {
	switch {
	case r.opts.ESS > 0:
		return r.tracker.NextCheck()
	case r.opts.TimeBudget == 0 && !r.opts.OpenEnded:
		return r.opts.Draws
	}
	// Only the draws that all chains have will be summarised, so none may get far ahead.
	return min(length+max(length/4, 64), cmp.Or(r.opts.Draws, math.MaxInt))
}

// advance runs the chains in parallel to the given number of draws.
func (r *run) advance(ctx context.Context, draws int) error {
	var halted atomic.Pointer[error]
	err := r.each(ctx, r.active, func(c *runner) error {
		err := c.advance(draws)
		if errors.Is(err, ErrDrained) {
			// This one need not wait for a slower chain's step.
			halted.Store(&ErrDrained)
			return c.checkpoint()
		}
		if errors.Is(err, errTimeSpent) && r.opts.FinalSnapshots {
			halted.CompareAndSwap(nil, &errTimeSpent)
			return nil
		}
		return err
	})
	switch reason := halted.Load(); {
	case err != nil || reason == nil:
		return err
	case errors.Is(*reason, ErrDrained):
		return cmp.Or(r.each(ctx, r.active, (*runner).checkpoint), ErrDrained)
	}
	return errTimeSpent
}

// each works on some chains in parallel, until one fails.
func (r *run) each(ctx context.Context, chains []*runner, work func(*runner) error) error {
	group, working := errgroup.WithContext(ctx)
	for _, c := range chains {
		group.Go(func() error { return c.do(working, func() error { return work(c) }) })
	}
	err := group.Wait()
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		return context.Cause(ctx) // which a target or a source of cores may not have passed on
	}
	return err
}

// report sends diagnostics until the context ends.
func (r *run) report(ctx context.Context) error {
	for wait := r.opts.DiagnosticsEvery; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
		began := time.Now()
		progress := &diag.Summary{}
		if r.opts.Part == nil {
			var err error
			if progress, err = r.tracker.Progress(ctx); err != nil {
				return err
			}
		}
		wait = max(r.opts.DiagnosticsEvery, 20*time.Since(began))
		if err := r.send(&Diagnostics{Summary: *progress, Status: status(r.active), Elapsed: time.Since(r.began)}); err != nil {
			return err
		}
	}
}

func status(chains []*runner) []ChainStatus {
	all := make([]ChainStatus, len(chains))
	for k, c := range chains {
		all[k] = c.published()
	}
	return all
}
