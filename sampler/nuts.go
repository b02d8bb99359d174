package sampler

import (
	"math"
	"math/rand/v2"

	"github.com/hastings/hastings/internal/vec"
)

// hamiltonian makes the moves of Hamiltonian Monte Carlo: trajectories that stop
// when they turn back (NUTS), and trajectories of a set length.
type hamiltonian struct {
	dynamics
	here      *phasePoint
	ends      [2]*phasePoint // backward and forward
	candidate *phasePoint
	tree      treeSpan
	branches  []treeSpan // scratch for each depth
	sum       []float64

	initial       float64 // the trajectory's first energy
	branchWeight  float64
	sumAcceptance float64
}

// treeSpan is what the U-turn test needs of a run of points: the momenta at its
// ends, and their sum over the run.
type treeSpan struct{ first, last, sum []float64 }

func (s *treeSpan) begin(momentum []float64) {
	copy(s.first, momentum)
	copy(s.last, momentum)
	copy(s.sum, momentum)
}

func newHamiltonian(env *Env, target Smooth, dim, maxDepth int) *hamiltonian {
	h := &hamiltonian{
		dynamics: dynamics{env: env, target: target, metric: newMetric(dim)},
		here:     newPhasePoint(dim), candidate: newPhasePoint(dim),
		ends:     [2]*phasePoint{newPhasePoint(dim), newPhasePoint(dim)},
		branches: make([]treeSpan, maxDepth), sum: make([]float64, dim),
	}
	carve(dim, &h.tree.first, &h.tree.last, &h.tree.sum)
	for i := range h.branches {
		carve(dim, &h.branches[i].first, &h.branches[i].last, &h.branches[i].sum)
	}
	return h
}

// enter picks the chain up where it stands.
func (h *hamiltonian) enter(s *State) {
	if s.Stale {
		copy(h.here.x, s.X)
		h.here.logDensity = h.target.Gradient(h.here.x, h.here.gradient)
		h.metric.pull(h.here.force, h.here.gradient)
		s.LogDensity, s.Stale = h.here.logDensity, false
	}
}

func (h *hamiltonian) leave(s *State, t *Transition) {
	copy(s.X, h.here.x)
	s.LogDensity, t.Energy = h.here.logDensity, h.here.energy()
}

// noUTurn is a NUTS transition (Hoffman and Gelman, 2014), with the multinomial
// choice of point and the generalised stopping rule of Betancourt (2017). It doubles
// the trajectory, in a random direction each time, until some part of it turns back.
func (h *hamiltonian) noUTurn(rng *rand.Rand, maxDepth int, t *Transition) {
	h.initial, h.sumAcceptance = h.launch(rng, h.here), 0
	h.ends[0].set(h.here)
	h.ends[1].set(h.here)
	h.tree.begin(h.here.momentum)
	weight, lastSide, growing := 1.0, 1, true
	for depth := 0; growing && depth < maxDepth; depth++ {
		side := int(rng.Uint64() & 1)
		if side != lastSide {
			h.tree.first, h.tree.last, lastSide = h.tree.last, h.tree.first, side
		}
		t.TreeDepth, h.branchWeight = depth+1, 0
		branch := &h.branches[depth]
		if growing = h.grow(rng, side, depth, branch, t); !growing {
			break
		}
		// Favouring the new half over the old moves the chain further.
		if rng.Float64()*weight < h.branchWeight {
			h.here, h.candidate, t.Accepted = h.candidate, h.here, true
		}
		weight += h.branchWeight
		growing = h.join(&h.tree, branch, depth)
	}
	t.Saturated, t.Acceptance = growing, h.sumAcceptance/float64(h.steps)
}

// grow adds 2^depth points at one end, picks a candidate among them by weight,
// and reports whether they neither turned back nor ended early.
func (h *hamiltonian) grow(rng *rand.Rand, side, depth int, span *treeSpan, t *Transition) bool {
	if depth > 0 {
		second := &h.branches[depth-1]
		return h.grow(rng, side, depth-1, span, t) && h.grow(rng, side, depth-1, second, t) && h.join(span, second, depth-1)
	}
	end := h.ends[side]
	gain, ok := h.leapfrog(end, float64(2*side-1), h.initial, t)
	if !ok {
		return false
	}
	weight := math.Exp(min(-gain, 600)) // only a chain far from the target loses that much energy
	h.sumAcceptance += min(weight, 1)
	if h.branchWeight += weight; rng.Float64()*h.branchWeight < weight {
		h.candidate.set(end)
	}
	span.begin(end.momentum)
	return true
}

// join extends a by b, each of the given depth, and reports whether the whole has
// yet to turn back. Each half is also tried with the nearest point of the other,
// which catches a turn that falls between them.
func (h *hamiltonian) join(a, b *treeSpan, depth int) bool {
	onward := depth == 0 || h.onward(a.sum, b.first, a.first, b.first) && h.onward(a.last, b.sum, a.last, b.last)
	onward = onward && h.onward(a.sum, b.sum, a.first, b.last)
	a.sum, h.sum = h.sum, a.sum
	a.last, b.last = b.last, a.last
	return onward
}

// onward reports whether both end momenta point along a + b, which it leaves in h.sum.
func (h *hamiltonian) onward(a, b, first, last []float64) bool {
	vec.Add(h.sum, a, b)
	return vec.Dot(h.sum, first) > 0 && vec.Dot(h.sum, last) > 0
}
