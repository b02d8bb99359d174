package sampler

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"time"

	"github.com/hastings/hastings/diag"
)

// Options says how to run a plan. Its zero value asks for 1,000 draws from each
// of four chains, with seed 0.
type Options struct {
	Chains int
	Seed   uint64
	// Warmup fixes the number of warm-up steps, and must be what the plan's Request
	// had. If nil, they last for the plan's BurnIn and until the kernel has settled.
	Warmup *int
	// Thin keeps the last of every Thin steps. 0 means 1.
	Thin int

	// Draws is the number of draws to keep in each chain. With ESS it is the cap.
	// If it is 0, and nothing below is set, it is 1,000.
	Draws int
	// ESS stops the run by the rule of [diag.Tracker.Check]. ESSOf names the values
	// or variables that must reach it; if empty, all the monitored ones must.
	ESS   int
	ESSOf []string
	// TimeBudget stops the run after this long, warm-up included, if nothing has sooner.
	TimeBudget time.Duration
	// OpenEnded runs until cancelled.
	OpenEnded bool

	// Quantiles lists the probabilities to summarise. If empty, they are 0.05, 0.5 and 0.95.
	Quantiles []float64
	// MarginalGrid lists the points at which to estimate marginal densities. If
	// empty, they are chosen from the draws.
	MarginalGrid []float64
	// Trace adds to each draw how its step went.
	Trace bool
	// DiagnosticsEvery is the time between [Diagnostics] events. 0 means a quarter
	// of a second. They come less often if they would take a twentieth of the time.
	DiagnosticsEvery time.Duration

	// CheckpointEvery, if positive, asks for each chain's [Snapshot] this often.
	// Large ones come less often: the run waits CheckpointPace for each number in them.
	CheckpointEvery, CheckpointPace time.Duration
	// FinalSnapshots asks for them before the summary, unless the run is cancelled.
	// The time budget then waits for the steps under way.
	FinalSnapshots bool
	// Drain, once closed, has each chain send a snapshot after its step. The run
	// then ends with [ErrDrained].
	Drain <-chan struct{}
	// Resume continues chains from their snapshots, and starts the others afresh.
	// The plan, Seed, Warmup, Thin and Trace must be as they were. Draws counts
	// from the start of each chain, and the summary covers them all.
	Resume []*Snapshot
	// Received, if given, counts the draws of each chain that are not to be sent again.
	Received []int
	// Part, if set, runs only some of the chains.
	Part *Part

	// Cores shares the processor. If nil, the run has one for each of GOMAXPROCS.
	Cores Cores
	// Memory bounds the bytes held for diagnostics. 0 means [diag.DefaultMemory].
	Memory int
}

// The defaults of Options.
const (
	DefaultChains = 4
	DefaultDraws  = 1000
)

// WithDefaults returns the options as [Run] applies them.
func (o Options) WithDefaults() Options {
	o.Chains = cmp.Or(o.Chains, DefaultChains)
	o.Thin = cmp.Or(o.Thin, 1)
	o.DiagnosticsEvery = cmp.Or(o.DiagnosticsEvery, diag.ProgressEvery)
	if o.Draws == 0 && o.ESS == 0 && o.TimeBudget == 0 && !o.OpenEnded {
		o.Draws = DefaultDraws
	}
	o.FinalSnapshots = o.FinalSnapshots || o.Part != nil
	if o.Cores == nil {
		o.Cores = NewCores(runtime.GOMAXPROCS(0))
	}
	return o
}

// validate checks what the tracker does not.
func (o *Options) validate() error {
	switch {
	case o.Warmup != nil && *o.Warmup < 0:
		return Refuse("warmup", "must not be negative, but is %d", *o.Warmup)
	case o.Thin < 0:
		return Refuse("thin", "must be positive, not %d", o.Thin)
	case o.Draws < 0:
		return Refuse("draws", "must be positive, not %d", o.Draws)
	case o.TimeBudget < 0:
		return Refuse("time_budget", "must be positive, not %v", o.TimeBudget)
	case o.DiagnosticsEvery < 0:
		return Refuse("diagnostics_every", "must be positive, not %v", o.DiagnosticsEvery)
	case o.OpenEnded && (o.Draws > 0 || o.ESS > 0 || o.TimeBudget > 0):
		return Refuse("open_ended", "a run that goes on until cancelled cannot also have draws, an ESS or a time budget")
	case len(o.MarginalGrid) > MaxGridPoints:
		return Refuse("marginal_grid", "may have at most %d points, not %d", MaxGridPoints, len(o.MarginalGrid))
	case o.CheckpointEvery < 0:
		return Refuse("checkpoint_every", "must be positive, not %v", o.CheckpointEvery)
	case len(o.Received) > 0 && len(o.Received) != o.Chains:
		return Refuse("received", "has %d counts for %d chains", len(o.Received), o.Chains)
	}
	for _, point := range o.MarginalGrid {
		if math.IsNaN(point) || math.IsInf(point, 0) {
			return Refuse("marginal_grid", "the points must be finite, but one is %v", point)
		}
	}
	var resumed []int
	for _, s := range o.Resume {
		resumed = append(resumed, s.Chain)
	}
	if err := o.checkChains("resume", resumed, StopRule); err != nil || o.Part == nil {
		return err
	}
	return o.checkChains("part", o.Part.Chains, 0)
}

func (o *Options) checkChains(field string, chains []int, least int) error {
	seen := map[int]bool{}
	for _, k := range chains {
		switch {
		case k < least || k >= o.Chains:
			return Refuse(field, "there is no chain %d in a run of %d", k+1, o.Chains)
		case seen[k]:
			return Refuse(field, "chain %d is given twice", k+1)
		}
		seen[k] = true
	}
	return nil
}

// DiagnosticColumns describes a plan's columns to a [diag.Tracker].
func DiagnosticColumns(plan *Plan) []diag.Column {
	roles := [...]diag.Role{Monitored: diag.Judged, Estimated: diag.Described, LogLikelihood: diag.LogLikelihood, Predicted: diag.Ignored}
	columns := make([]diag.Column, len(plan.Columns))
	for i, c := range plan.Columns {
		columns[i] = diag.Column{Name: c.Name, Role: roles[c.Role], Fixed: c.Fixed}
	}
	return columns
}

// refusal restates a tracker's complaint in this package's terms.
func refusal(err error) error {
	config, ok := errors.AsType[*diag.ConfigError](err)
	switch {
	case !ok:
		return err
	case config.TooLarge:
		return &LimitError{Limit: "diagnostics-memory", Message: config.Message}
	}
	return &InputError{Field: config.Field, Message: config.Message}
}
