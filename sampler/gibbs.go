package sampler

import (
	"math"
	"math/rand/v2"
	"slices"
)

// gibbs is a kernel made of kernels, each of which leaves the target invariant.
type gibbs struct {
	blocks     []Kernel
	adaptive   []Adaptive // nil for a block with nothing to tune
	settled    []bool
	randomScan bool
	inner      Transition
}

// NewGibbs returns the kernel whose step is one sweep: each block in turn or,
// with a random scan, as many blocks as there are, picked with replacement.
// Each block is a kernel over the whole state. Those that are [Adaptive] are
// warmed and frozen; Report and Persist reach all.
//
// The state is marked stale before each block. After a sweep it is stale and its
// LogDensity is NaN, since a block knows only its own conditional.
//
// The sweep's Transition has the mean Acceptance and the greatest TreeDepth of its
// blocks. It is Accepted, Divergent or Saturated if any block was, and has no
// Candidate or Energy. A block that leaves its own Transition clear counts as a
// rejection, so an exact draw must set Acceptance and Accepted.
func NewGibbs(blocks []Kernel, randomScan bool) Adaptive {
	g := &gibbs{blocks: blocks, randomScan: randomScan}
	for _, b := range blocks {
		a, ok := b.(Adaptive)
		g.adaptive, g.settled = append(g.adaptive, a), append(g.settled, !ok)
	}
	return g
}

func (g *gibbs) Step(rng *rand.Rand, s *State, t *Transition) error {
	return g.sweep(rng, s, t, false)
}

func (g *gibbs) Warm(rng *rand.Rand, s *State, t *Transition) (bool, error) {
	err := g.sweep(rng, s, t, true)
	return !slices.Contains(g.settled, false), err
}

func (g *gibbs) sweep(rng *rand.Rand, s *State, t *Transition, warm bool) (err error) {
	total := 0.0
	for i := range g.blocks {
		if g.randomScan {
			i = rng.IntN(len(g.blocks))
		}
		s.Stale, g.inner = true, Transition{}
		if warm && g.adaptive[i] != nil {
			g.settled[i], err = g.adaptive[i].Warm(rng, s, &g.inner)
		} else {
			err = g.blocks[i].Step(rng, s, &g.inner)
		}
		if err != nil {
			return err
		}
		total += g.inner.Acceptance
		t.absorb(&g.inner)
	}
	t.Acceptance = 1
	if len(g.blocks) > 0 {
		t.Acceptance = total / float64(len(g.blocks))
	}
	s.forgetDensity()
	return nil
}

// absorb adds what happened in one block to the record of a sweep.
func (t *Transition) absorb(block *Transition) {
	t.Accepted = t.Accepted || block.Accepted
	t.Divergent = t.Divergent || block.Divergent
	t.Saturated = t.Saturated || block.Saturated
	t.TreeDepth = max(t.TreeDepth, block.TreeDepth)
}

// forgetDensity records that X has changed and its density was not worked out.
func (s *State) forgetDensity() { s.LogDensity, s.Stale = math.NaN(), true }

func (g *gibbs) Freeze() {
	for _, a := range g.adaptive {
		if a != nil {
			a.Freeze()
		}
	}
}

func (g *gibbs) Persist(a *Archive) {
	for i, b := range g.blocks {
		if g.adaptive[i] != nil {
			a.Bool(&g.settled[i])
		}
		b.Persist(a)
	}
}

func (g *gibbs) Report(r *Report) {
	for _, b := range g.blocks {
		if reporter, ok := b.(Reporter); ok {
			reporter.Report(r)
		}
	}
}

// Scope maps between a chain's whole state and one block's own coordinates.
type Scope interface {
	// Enter writes the block's coordinates, and conditions its density on the rest.
	Enter(whole, part []float64)
	// Leave writes the block's new coordinates back.
	Leave(part, whole []float64)
}

// block lifts a kernel on some coordinates to one on the whole state.
type block struct {
	scope    Scope
	kernel   Kernel
	adaptive Adaptive // the kernel, if it is one
	part     State
	before   []float64
}

// NewBlock returns a kernel over the whole state that updates only the dim
// coordinates of a scope. A step calls Enter, steps the inner kernel from a stale
// state, and calls Leave only if the coordinates changed. The inner kernel's last
// evaluation need not have been at the point where it stopped.
//
// The whole state is left stale, with a LogDensity of NaN. The Transition is the
// inner kernel's, divergences included, less its Candidate. If that kernel is not
// [Adaptive], Warm is a plain step that has always settled.
func NewBlock(scope Scope, dim int, kernel Kernel) Adaptive {
	adaptive, _ := kernel.(Adaptive)
	return &block{
		scope: scope, kernel: kernel, adaptive: adaptive,
		part: State{X: make([]float64, dim)}, before: make([]float64, dim),
	}
}

func (b *block) Step(rng *rand.Rand, s *State, t *Transition) error {
	b.enter(s)
	err := b.kernel.Step(rng, &b.part, t)
	b.leave(s, t)
	return err
}

func (b *block) Warm(rng *rand.Rand, s *State, t *Transition) (bool, error) {
	if b.adaptive == nil {
		return true, b.Step(rng, s, t)
	}
	b.enter(s)
	settled, err := b.adaptive.Warm(rng, &b.part, t)
	b.leave(s, t)
	return settled, err
}

func (b *block) enter(s *State) {
	b.scope.Enter(s.X, b.part.X)
	copy(b.before, b.part.X)
	b.part.Stale = true
}

func (b *block) leave(s *State, t *Transition) {
	if !slices.Equal(b.before, b.part.X) {
		b.scope.Leave(b.part.X, s.X)
	}
	t.Candidate = nil
	s.forgetDensity()
}

func (b *block) Freeze() {
	if b.adaptive != nil {
		b.adaptive.Freeze()
	}
}

func (b *block) Persist(a *Archive) { b.kernel.Persist(a) }

func (b *block) Report(r *Report) {
	if reporter, ok := b.kernel.(Reporter); ok {
		reporter.Report(r)
	}
}
