package sampler

import (
	"time"

	"github.com/hastings/hastings/diag"
)

// Event is one of [*Draws], [*Diagnostics], [*Snapshot] and [*Summary].
type Event interface{ event() }

func (*Draws) event()       {}
func (*Diagnostics) event() {}
func (*Snapshot) event()    {}
func (*Summary) event()     {}

// Draws is a batch of consecutive draws of one chain. It and its slices are
// reused once the event has been handled.
type Draws struct {
	// Chain and First number the chain and the batch's first draw, both from 0.
	Chain, First int
	Count        int
	// Values holds Count rows, of the plan's Sent columns.
	Values []float64
	// Divergent numbers, as First does, those of these draws that NUTS reached by
	// a divergent trajectory. With thinning, any step since the draw before counts.
	Divergent []int
	// Trace has an entry for each draw, if it was asked for.
	Trace []TracedStep
}

// TracedStep is the step that gave a draw. Its Candidate has the values that the
// Sent columns take at the point proposed, and is nil if the kernel names none.
type TracedStep struct {
	Transition
	// LogDensity is the draw's, on the original scale, or NaN if the target gives none.
	LogDensity float64
}

// ChainStatus says how far a chain has come.
type ChainStatus struct {
	Chain int
	// Warmup counts the warm-up steps so far, and Sampling reports that they are over.
	Warmup   int
	Sampling bool
	// Draws counts the draws kept so far.
	Draws int
	diag.Moves
	// Warnings is what the kernel had against the draws when warm-up ended.
	Warnings []string
}

// Diagnostics is a periodic report on a run that is under way.
type Diagnostics struct {
	// Summary holds the cheap estimates of [diag.Tracker.Progress]. It is empty
	// in the report that follows a cancellation.
	diag.Summary
	Status  []ChainStatus
	Elapsed time.Duration
}

// Summary is the last event of a run. Its warnings and its verdict cover the
// draws, the steps and what the kernels found, but not the plan's own warnings.
type Summary struct {
	diag.Summary
	Reason  StopReason
	Status  []ChainStatus
	Elapsed time.Duration
	// AcceptanceRate is over all chains. For accept-reject it is the share of candidates kept.
	AcceptanceRate float64
	// Notes say in words what warm-up chose.
	Notes []string
	// Rejection is set if the draws came from accept-reject sampling.
	Rejection *RejectionReport
	// Marginals follows Plan.Marginals. It is empty if the run was cancelled or has no draws.
	Marginals []Marginal
}

// StopReason says why a run ended.
type StopReason int

// The reasons.
const (
	DrawsReached StopReason = iota
	ESSReached
	CapReached // short of the ESS, at the cap on draws
	GaveUp     // short of the ESS, which the draws show to be out of reach
	TimeSpent
	Cancelled
	Unfinished // only a [Part] ends so
)

func (r StopReason) String() string {
	return [...]string{
		DrawsReached: "reached the number of draws asked for",
		ESSReached:   "reached the effective sample size asked for",
		CapReached:   "reached the cap on draws",
		GaveUp:       "gave up on the effective sample size asked for",
		TimeSpent:    "used up the time budget",
		Cancelled:    "was cancelled",
		Unfinished:   "must go on",
	}[r]
}
