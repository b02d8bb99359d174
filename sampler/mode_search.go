package sampler

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/hastings/hastings/internal/special"
)

const (
	// Scattered starts come in batches, until one batch finds no new mode with mass.
	maxStarts = 96
	maxModes  = 24
	// A mode holds real mass if it has at least this share of the heaviest one's.
	leastModeShare = 1e-4
	// Chains start only from modes with at least this share.
	leastHomeShare = 0.02
)

// modeSearch holds the climbs from scattered starts for one seed. Each climb depends
// only on the seed and its number, so whichever chain gets there first can make it
// for all. No chain ever waits: one that needs an unfinished climb makes it again.
type modeSearch struct {
	seed   uint64
	climbs [maxStarts]struct {
		claimed                  atomic.Bool
		approach, onward, summit atomic.Pointer[peak]
	}
}

// sharedSearch keeps the search of the latest run of a recipe.
type sharedSearch struct{ latest atomic.Pointer[modeSearch] }

func (s *sharedSearch) forSeed(seed uint64) *modeSearch {
	old := s.latest.Load()
	if old == nil || old.seed != seed {
		s.latest.CompareAndSwap(old, &modeSearch{seed: seed})
	}
	if search := s.latest.Load(); search.seed == seed {
		return search
	}
	return &modeSearch{seed: seed}
}

func remembered(slot *atomic.Pointer[peak], climb func() *peak) *peak {
	if slot.Load() == nil {
		slot.Store(climb())
	}
	return slot.Load()
}

// approach makes the first leg of climb i. Its height is minus infinity if no start was found.
func (m *modeSearch) approach(env *Env, target Density, scatter Disperser, dim, i int) *peak {
	return remembered(&m.climbs[i].approach, func() *peak {
		rng, x := rand.New(env.CommonStream(fmt.Sprint("mode search ", i))), make([]float64, dim)
		for range 20 {
			if scatter.Disperse(rng, x); special.IsFinite(target.LogDensity(x)) {
				return approach(target, tamed(target, x))
			}
		}
		return &peak{climb: climb{height: math.Inf(-1)}}
	})
}

// pursue takes climb i as far as it takes to tell whether it leads somewhere new. It
// returns nil if there was no start, or if the climb is seen to lead to a known mode.
func (m *modeSearch) pursue(env *Env, target Density, scatter Disperser, dim, i int, known []*peak) *peak {
	p := m.approach(env, target, scatter, dim, i)
	if !special.IsFinite(p.height) || slices.ContainsFunc(known, func(k *peak) bool { return k.holds(p) }) {
		return nil
	}
	return remembered(&m.climbs[i].onward, func() *peak { return p.onward(target) })
}

// find returns the modes that hold real mass, heaviest first, among the chain's own
// and those reached from scattered starts. It reports whether there may well be more.
func (m *modeSearch) find(env *Env, target Density, scatter Disperser, own *peak) (modes []*peak, unfinished bool) {
	dim := len(own.x)
	var known []*peak
	if own.normal != nil {
		known = append(known, own)
	}
	isNew := func(p *peak) bool {
		return p != nil && !slices.ContainsFunc(known, func(k *peak) bool { return k.covers(target, p) })
	}
	failures, batch := 0, searchBatch(dim)
	for first := 0; first+batch <= maxStarts; first += batch {
		for i := first; i < first+batch; i++ {
			if m.climbs[i].claimed.CompareAndSwap(false, true) {
				m.pursue(env, target, scatter, dim, i, known)
			}
		}
		before := heavyModes(known)
		for i := first; i < first+batch; i++ {
			p := m.pursue(env, target, scatter, dim, i, known)
			// After several dead ends, further climbs are not worth finishing.
			if !isNew(p) || failures >= 2+len(known) {
				continue
			}
			if p = remembered(&m.climbs[i].summit, func() *peak { return summit(env, target, p) }); p.normal == nil {
				failures++
			} else if isNew(p) {
				known = append(known, p)
			}
		}
		if modes = heavyModes(known); len(modes) > maxModes {
			return modes[:maxModes], true
		}
		if len(modes) <= 1 || slices.Equal(modes, before) {
			return modes, false
		}
	}
	return modes, true
}

func byMass(a, b *peak) int { return cmp.Compare(a.logMass, b.logMass) }

func heavyModes(known []*peak) []*peak {
	modes := slices.Clone(known)
	slices.SortStableFunc(modes, func(a, b *peak) int { return byMass(b, a) })
	return modes[:countWithShare(modes, leastModeShare)]
}

// countWithShare counts the modes, heaviest first, that have a share of the first one's mass.
func countWithShare(modes []*peak, share float64) (n int) {
	for n < len(modes) && modes[n].logMass >= modes[0].logMass+math.Log(share) {
		n++
	}
	return n
}

// higherGround helps a chain when no climb found a mode. If others found a far better
// footing than its own, it returns one of those.
func (m *modeSearch) higherGround(chain int, own *peak) *peak {
	batch, margin := searchBatch(len(own.x)), bulkMargin(len(own.x))
	best := own
	for turn := range batch {
		if p := m.climbs[(chain+turn)%batch].onward.Load(); p != nil && p.footing().bulk > best.footing().bulk+margin {
			best = p
		}
	}
	return best
}

// searchBatch is how many starts are tried at a time. Climbs are cheap in few dimensions.
func searchBatch(dim int) int { return min(max(48/dim, 16), 24) }

// choosePeaks gives the peaks that a chain should know, with the one that it starts
// from last. Chains take the heavier modes in turn, so that R-hat shows whether they
// move between them.
func choosePeaks(target Density, own *peak, modes []*peak, chain int) []*peak {
	// A climb that found no mode may still have been in the right region, as in a funnel.
	if own.normal == nil && len(modes) == 1 && !modes[0].regular &&
		own.footing().bulk > modes[0].footing().bulk-bulkMargin(len(own.x)) {
		return []*peak{own}
	}
	// Nor may a chain leave a separate place with real bulk, such as a plateau: R-hat must get to see it.
	if last := modes[0].ledges; own.normal == nil && own.footing().bulk > last[len(last)-1].bulk+math.Log(leastHomeShare) &&
		!slices.ContainsFunc(modes, func(mode *peak) bool { return mode.covers(target, own) }) {
		return []*peak{own}
	}
	home := chain % countWithShare(modes, leastHomeShare)
	return append(slices.Concat(modes[:home], modes[home+1:]), modes[home])
}
