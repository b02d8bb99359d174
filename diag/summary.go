package diag

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// Summary describes the draws of a run.
type Summary struct {
	Chains int
	// Draws is the number summarised from each chain: those that all chains have.
	Draws int
	// Stride is more than 1 if the quantiles, R-hat and ESS rest on a thinned
	// buffer, of one draw in Stride. The mean, the sd and their errors still use all.
	Stride int
	// Probabilities are those of each value's quantiles.
	Probabilities []float64
	// Values has an entry for each Judged or Described column, in their order.
	Values []Stats
	// Criteria is nil unless there are LogLikelihood columns.
	Criteria *Criteria
	Warnings []Warning
}

// Trustworthy is the verdict: that no warning is grave.
func (s *Summary) Trustworthy() bool {
	return !slices.ContainsFunc(s.Warnings, func(w Warning) bool { return w.Grave })
}

// Summary describes and judges the draws that all chains have so far.
func (t *Tracker) Summary(ctx context.Context) (*Summary, error) {
	defer t.hold()()
	s := t.exactSurvey()
	var missing []int
	for j, f := range s.findings {
		if f == nil {
			missing = append(missing, j)
		}
	}
	if _, err := t.examineUntil(ctx, s, missing, func(*finding) bool { return false }); err != nil {
		return nil, err
	}
	summary := t.newSummary()
	summary.Draws, summary.Stride, summary.Warnings = s.draws, s.stride, t.judge(s)
	for _, f := range s.findings {
		summary.Values = append(summary.Values, f.Stats)
	}
	if len(t.observed) > 0 && s.draws > 0 {
		summary.Criteria = criteria(t.chains)
		summary.Warnings = append(summary.Warnings, summary.Criteria.warnings(len(t.observed))...)
	}
	return summary, nil
}

func (t *Tracker) newSummary() *Summary {
	return &Summary{Chains: len(t.chains), Probabilities: t.config.Quantiles, Values: make([]Stats, 0, len(t.summarised))}
}

// ProgressEvery is the usual time between calls of [Tracker.Progress].
const ProgressEvery = 250 * time.Millisecond

// progressDraws is the number of each value's draws, over all chains, that Progress ranks.
const progressDraws = 2048

// Progress is a cheap estimate of Summary, for a run that is under way. It ranks
// only a thinned sample of the draws, and has no criteria or warnings. It lets
// draws be added while it works, so later values may rest on a few more.
func (t *Tracker) Progress(ctx context.Context) (*Summary, error) {
	t.surveying.Lock()
	defer t.surveying.Unlock()
	summary := t.newSummary()
	job := func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		s := t.newSurvey(max(progressDraws/len(t.chains), leastHeldOfChain))
		summary.Draws, summary.Stride = s.draws, s.stride
		for range min(t.valuesPerJob(s), len(t.summarised)-len(summary.Values)) {
			v := t.examine(s, len(summary.Values)).Stats
			// A sample's ESS cannot much exceed its size. If it comes close, the batches know better.
			if gain := v.essOfMean() / v.BulkESS; s.batched && gain > 1 && v.BulkESS > float64(s.held()*len(t.chains))/2 {
				v.BulkESS *= gain
				v.TailESS *= gain
			}
			summary.Values = append(summary.Values, v)
		}
	}
	for more := true; more; more = len(summary.Values) < len(t.summarised) {
		if err := cmp.Or(context.Cause(ctx), t.config.Schedule(ctx, job)); err != nil {
			return nil, err
		}
	}
	return summary, nil
}
