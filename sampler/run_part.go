package sampler

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hastings/hastings/diag"
)

// Part is one call's share of a run that is spread over several, which all have
// the same other options.
//
// The call takes its chains as far as the run's next decision, and sends their
// snapshots and a summary with no statistics. A part with no chains, given all
// the snapshots, makes that decision. It sends the run's summary, or else the
// stop rule's snapshot and a summary whose reason is [Unfinished].
type Part struct {
	// Chains count from 0.
	Chains []int
}

// ErrDrained ends a run that [Options.Drain] stopped, once its snapshots have gone.
var ErrDrained = errors.New("the run was stopped, to be resumed elsewhere")

// halting gives the reason, if there is one, for chains to stop between two steps.
func (r *run) halting(now time.Time) error {
	select {
	case <-r.opts.Drain:
		return ErrDrained
	default:
	}
	if r.opts.TimeBudget > 0 && now.Sub(r.began) >= r.opts.TimeBudget {
		return errTimeSpent
	}
	return nil
}

func (r *run) isJudge() bool { return len(r.active) == 0 }

// judge decides whether the chains may stop where their snapshots left them.
func (r *run) judge(ctx context.Context) (StopReason, error) {
	length := r.opts.Draws
	if r.opts.ESS > 0 {
		length = r.tracker.NextCheck()
	}
	short := length == 0 || slices.ContainsFunc(r.chains, func(c *runner) bool { return c.status.Draws < length })
	switch {
	case short && r.opts.TimeBudget > 0:
		return TimeSpent, nil
	case short:
		return Unfinished, nil
	case r.opts.ESS == 0:
		return DrawsReached, nil
	}
	return r.check(ctx)
}

// check applies the rule for stopping at an ESS.
func (r *run) check(ctx context.Context) (StopReason, error) {
	decision, err := r.tracker.Check(ctx)
	reasons := [...]StopReason{diag.Continue: Unfinished, diag.Reached: ESSReached, diag.Capped: CapReached, diag.Hopeless: GaveUp}
	return reasons[decision], err
}
