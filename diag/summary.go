package diag

import (
	"context"
	"slices"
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
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.exactSurvey()
	summary, err := t.describe(ctx, s)
	if err != nil {
		return nil, err
	}
	summary.Warnings = t.judge(s)
	if len(t.observed) > 0 && s.draws > 0 {
		summary.Criteria = criteria(t.chains)
		summary.Warnings = append(summary.Warnings, summary.Criteria.warnings(len(t.observed))...)
	}
	return summary, nil
}

// progressDraws is the number of each value's draws, over all chains, that Progress ranks.
const progressDraws = 2048

// Progress is a cheap estimate of Summary, for a run that is under way. It ranks
// only a thinned sample of the draws, and has no criteria or warnings.
func (t *Tracker) Progress(ctx context.Context) (*Summary, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.newSurvey(max(progressDraws/len(t.chains), leastHeldOfChain))
	summary, err := t.describe(ctx, s)
	if err != nil || !s.batched {
		return summary, err
	}
	// A sample's ESS cannot much exceed its size. If it comes close, the batches know better.
	for i := range summary.Values {
		v := &summary.Values[i]
		if gain := v.essOfMean() / v.BulkESS; gain > 1 && v.BulkESS > float64(s.held()*len(t.chains))/2 {
			v.BulkESS *= gain
			v.TailESS *= gain
		}
	}
	return summary, nil
}

func (t *Tracker) describe(ctx context.Context, s *survey) (*Summary, error) {
	var missing []int
	for j, f := range s.findings {
		if f == nil {
			missing = append(missing, j)
		}
	}
	if _, err := t.examineUntil(ctx, s, missing, func(*finding) bool { return false }); err != nil {
		return nil, err
	}
	summary := &Summary{
		Chains: len(t.chains), Draws: s.draws, Stride: s.stride,
		Probabilities: t.config.Quantiles, Values: make([]Stats, len(s.findings)),
	}
	for j, f := range s.findings {
		summary.Values[j] = f.Stats
	}
	return summary, nil
}
