package sampler

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hastings/hastings/diag"
)

// finish sends what the chains still hold, then the summary.
func (r *run) finish(ctx context.Context, reason StopReason) error {
	var cancellation error
	if reason == Cancelled {
		cancellation, ctx = context.Cause(ctx), context.WithoutCancel(ctx)
	}
	whole := r.opts.Part == nil || r.isJudge() && reason != Unfinished
	if whole && reason != Cancelled {
		// Only a chain that has been built can report on its kernel, or give a conditional.
		resumed := slices.DeleteFunc(slices.Clone(r.chains), func(c *runner) bool { return c.resume == nil })
		if err := r.each(ctx, resumed, (*runner).build); err != nil {
			return err
		}
	}
	// A chain that was interrupted in the middle of a step has no state worth saving.
	snapshots := r.opts.FinalSnapshots && reason != Cancelled && !r.isJudge()
	reports := make([]Report, len(r.chains))
	for k, c := range r.chains {
		if err := c.do(ctx, func() error { return c.end(snapshots, &reports[k]) }); err != nil {
			return err
		}
	}
	if r.isJudge() {
		if err := r.sendRule(); err != nil {
			return err
		}
	}
	if !whole {
		return cmp.Or(r.send(&Summary{Reason: reason, Status: status(r.active), Elapsed: time.Since(r.began)}), cancellation)
	}
	if reason == Cancelled {
		// A reader that has gone refuses this, which saves the work of a summary.
		if err := r.send(&Diagnostics{Status: status(r.chains), Elapsed: time.Since(r.began)}); err != nil {
			return err
		}
	}
	summary, err := r.summarise(ctx, reason, PoolReports(reports))
	if err != nil {
		return err
	}
	if err := r.send(summary); err != nil {
		return err
	}
	return cancellation
}

func (r *run) summarise(ctx context.Context, reason StopReason, report Report) (*Summary, error) {
	draws, err := r.tracker.Summary(ctx)
	if err != nil {
		return nil, err
	}
	s := &Summary{Summary: *draws, Reason: reason, Status: status(r.chains), Notes: report.Notes, Rejection: report.Rejection}
	var moves []diag.Moves
	var acceptance, steps float64
	for _, status := range s.Status {
		if status.Steps > 0 {
			moves = append(moves, status.Moves)
			acceptance += status.AcceptanceRate() * float64(status.Steps)
			steps += float64(status.Steps)
		}
	}
	if s.AcceptanceRate = acceptance / steps; s.Rejection != nil {
		s.AcceptanceRate = s.Rejection.AcceptanceRate()
	}
	if len(moves) > 0 && r.chains[0].hasUnknowns() {
		s.Warnings = append(s.Warnings, diag.JudgeMoves(moves)...)
	}
	s.Warnings = append(s.Warnings, KernelWarnings(report.Warnings)...)
	s.Warnings = append(s.Warnings, r.crossings()...)
	if reason != Cancelled && s.Draws > 0 {
		if s.Marginals, err = r.marginals(ctx); err != nil {
			return nil, err
		}
	}
	s.Elapsed = time.Since(r.began)
	return s, nil
}

// crossings warns of chains that have been resumed with other arithmetic.
func (r *run) crossings() []diag.Warning {
	if !slices.ContainsFunc(r.chains, func(c *runner) bool { return c.crossed }) {
		return nil
	}
	message := diag.OtherArithmetic
	if slices.ContainsFunc(r.chains, func(c *runner) bool { return c.restarted }) {
		message += " A saved position did not carry over, so its chain warmed up again."
	}
	return []diag.Warning{{Kind: diag.Arithmetic, Message: message}}
}

// KernelWarnings turns what kernels say against their draws into grave warnings, each once.
func KernelWarnings(messages []string) (warnings []diag.Warning) {
	for i, message := range messages {
		if !slices.Contains(messages[:i], message) {
			warnings = append(warnings, diag.Warning{Kind: diag.FromSampler, Message: message, Grave: true})
		}
	}
	return warnings
}
