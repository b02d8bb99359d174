package diag

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// Decision is the outcome of the stop rule.
type Decision int

// The decisions.
const (
	Continue Decision = iota // draw on, to the next check
	Reached                  // the values have the ESS asked for, and have converged
	Capped                   // the chains are as long as they may be
	Hopeless                 // the draws so far show that the cap would not be enough
)

// The limits that Vehtari and others (2021) recommend.
const (
	GoodRHat = 1.01
	GoodESS  = 400
)

const (
	leastDraws = 100 // of a chain, at the first check
	// drawsPerESS sets the default cap.
	drawsPerESS = 10_000
	// A run is hopeless if it has this many draws over all chains, and at its
	// present rate would need the default cap several times over.
	drawsToGiveUp = 100_000
	capsToGiveUp  = 4
)

// stopRule runs chains until some values have a bulk ESS of at least ess, a tail
// ESS of at least min(ess, 400) where that is defined, and R-hat of at most 1.01.
type stopRule struct {
	ess float64
	// values lists those watched, the likeliest to fail first.
	values []int
	// These count the draws of one chain.
	next, limit int
	// A run of at least patient draws is hopeless if it seems to need more than despair.
	patient, despair float64
}

func newStopRule(c *Config, values []int) stopRule {
	if c.ESS == 0 {
		return stopRule{}
	}
	usual := ceilDiv(drawsPerESS*max(c.ESS, GoodESS), c.Chains)
	limit := cmp.Or(c.MaxDraws, usual)
	return stopRule{
		ess: float64(c.ESS), values: values, limit: limit,
		// Antithetic chains can reach an ESS with fewer draws than that.
		next:    min(max(c.ESS/3/c.Chains, leastDraws), limit),
		patient: max(drawsToGiveUp/float64(c.Chains), 10*leastDraws) * max(float64(limit)/float64(usual), 1),
		despair: capsToGiveUp * float64(max(usual, limit)),
	}
}

// shortfall estimates how many times longer the chains must be for a value to
// pass. It is at most 1 if the value passes, or if no length would help.
func (r *stopRule) shortfall(f *finding) float64 {
	switch {
	case f.resting || f.nonFinite:
		return 0
	case f.stuck || math.IsNaN(f.BulkESS) || math.IsNaN(f.rHat):
		return math.Inf(1)
	}
	// The excess of R-hat over 1 falls in proportion to the length.
	factor := max(r.ess/f.BulkESS, (f.rHat-1)/(float64(GoodRHat)-1))
	if !math.IsNaN(f.TailESS) {
		factor = max(factor, min(r.ess, GoodESS)/f.TailESS)
	}
	return factor
}

// plan sets the next check, given the shortfall at this one. A large shortfall
// is a rough guess, so the check comes early and is followed by a better one.
func (r *stopRule) plan(draws int, shortfall float64) {
	n := float64(draws)
	growth := max(1.04*shortfall, 1.06)
	if shortfall > 2.5 {
		growth = min(0.8*shortfall, 4)
	}
	// If the chains are getting nowhere, this is when that will be plain.
	plain := max(1.25*r.despair/shortfall, r.patient)
	next := min(n*growth, plain)
	r.next = min(int(math.Ceil(next/2))*2, r.limit)
}

// NextCheck is the number of draws that every chain should have when Check is
// next called. It is 0 if no ESS was asked for.
func (t *Tracker) NextCheck() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.rule.next
}

// Check applies the stop rule to the draws that all chains have. Callers that
// always add exactly NextCheck draws of each chain first all stop at the same
// count. If no ESS was asked for, or a chain is short of NextCheck, the answer is Continue.
func (t *Tracker) Check(ctx context.Context) (Decision, error) {
	defer t.hold()()
	r := &t.rule
	if r.ess == 0 || slices.ContainsFunc(t.chains, func(h history) bool { return h.buffer.draws < r.next }) {
		return Continue, nil
	}
	s := t.exactSurvey()
	fails := func(f *finding) bool { return r.shortfall(f) > 1 }
	// The value that failed last time will probably fail again, so it goes alone.
	i, err := t.examineUntil(ctx, s, r.values[:1], fails)
	if i > 0 && err == nil {
		i, err = t.examineUntil(ctx, s, r.values, fails)
	}
	if err != nil {
		return Continue, err
	}
	if i == len(r.values) {
		if slices.ContainsFunc(r.values, func(j int) bool { return s.findings[j].nonFinite }) {
			return Hopeless, nil
		}
		return Reached, nil
	}
	// Only the findings up to the first failure are sure to exist, whatever the timing.
	worst := r.shortfall(s.findings[r.values[i]])
	r.values = slices.Concat(r.values[i:], r.values[:i])

	switch n := float64(s.draws); {
	case s.draws >= r.limit:
		return Capped, nil
	case n >= r.patient && n*worst > r.despair:
		return Hopeless, nil
	}
	r.plan(s.draws, worst)
	return Continue, nil
}
