package diag

import (
	"math"
	"math/bits"
	"slices"
)

// Archive saves or restores the numbers that it is shown, in one fixed order.
// What it restores may have been tampered with.
type Archive interface {
	Restoring() bool
	Float(v *float64)
	Floats(v []float64)
	// Count visits an integer from 0 to most.
	Count(v *int, most int)
	// Holds reports whether so many rows of numbers can be visited. Nothing is
	// allocated for them until it has said so.
	Holds(rows, width int) bool
}

// Persist saves or restores the tally.
func (m *Moves) Persist(a Archive) {
	for _, n := range []*int{&m.Steps, &m.Accepted, &m.Divergent, &m.Saturated, &m.Deepest, &m.trajectories, &m.depths} {
		a.Count(n, math.MaxInt)
	}
	for _, v := range []*float64{&m.acceptance, &m.lastEnergy, &m.jumps} {
		a.Float(v)
	}
	m.energy.persist(a)
}

// PersistChain saves or restores all that is remembered of a chain that has so
// many draws. A tracker of the same columns then goes on as this one would. If it
// has less room, it thins the draws further.
func (t *Tracker) PersistChain(a Archive, chain, draws int) {
	if draws == 0 {
		return
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	h := &t.chains[chain]
	h.buffer.persist(a, draws, len(t.summarised))
	h.batches.persist(a, draws, len(t.summarised))
	h.likelihood.persist(a, draws, len(t.observed))
}

// persistDoubling visits a power of two that does not much exceed the draws.
func persistDoubling(a Archive, n *int, draws int) {
	power := bits.TrailingZeros(uint(*n))
	a.Count(&power, max(bits.Len(uint(draws)), power))
	*n = 1 << power
}

func (b *buffer) persist(a Archive, draws, values int) {
	persistDoubling(a, &b.stride, draws)
	held := ceilDiv(draws, b.stride)
	if !a.Holds(held, values) {
		return
	}
	if a.Restoring() {
		b.draws, b.held, b.room, b.data = draws, held, held, make([]float64, held*values)
	}
	for j := range values {
		a.Floats(b.value(j))
	}
	for b.held > b.capacity {
		b.thin(values)
	}
}

func (b *batches) persist(a Archive, draws, values int) {
	persistDoubling(a, &b.size, draws)
	count := ceilDiv(draws, b.size)
	if !a.Holds(2*count+1, values) {
		return
	}
	if a.Restoring() {
		b.draws, b.origins, b.sums = draws, make([]float64, values), make([]sums, count*values)
	}
	a.Floats(b.origins)
	for i := range b.sums {
		b.sums[i].persist(a)
	}
	for ceilDiv(b.draws, b.size) > b.most {
		b.merge()
	}
}

func (l *likelihood) persist(a Archive, draws, observations int) {
	if observations == 0 || !a.Holds(observations, 1) {
		return
	}
	if a.Restoring() {
		l.allocate(observations)
		l.draws = float64(draws)
	}
	for i := range l.moments {
		l.moments[i].persist(a)
	}
	a.Floats(l.peak)
	a.Floats(l.scaled)
}

func (r *running) persist(a Archive) {
	a.Float(&r.origin)
	r.sums.persist(a)
}

func (s *sums) persist(a Archive) {
	a.Float(&s.first)
	a.Float(&s.second)
}

// SaveRule returns how far the stop rule has come, for [Tracker.ResumeRule].
func (t *Tracker) SaveRule() []float64 {
	t.mu.RLock()
	defer t.mu.RUnlock()
	saved := []float64{float64(t.rule.next), t.rule.ess, float64(t.rule.limit), float64(len(t.chains))}
	for _, j := range t.rule.values {
		saved = append(saved, float64(j))
	}
	return saved
}

// ResumeRule takes up a saved stop rule, once the chains have been restored. If
// none was saved, or it was another, the rule starts at the longest chain's length.
func (t *Tracker) ResumeRule(saved []float64) {
	if t.config.ESS == 0 {
		return
	}
	const header = 4
	own, r := t.SaveRule(), &t.rule
	defer t.hold()()
	if len(saved) == len(own) && saved[0] >= 1 && saved[0] <= float64(r.limit) && slices.Equal(saved[1:header], own[1:header]) &&
		slices.Equal(slices.Sorted(slices.Values(saved[header:])), slices.Sorted(slices.Values(own[header:]))) {
		r.next = int(saved[0])
		for i, j := range saved[header:] {
			r.values[i] = int(j)
		}
	}
	for k := range t.chains {
		r.next = max(r.next, t.chains[k].buffer.draws)
	}
}
