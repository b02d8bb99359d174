package sampler

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hastings/hastings/internal/special"
)

// Snapshot is all that a chain needs to go on exactly as it would have, and to be
// summarised from its first draw. It is sent after every draw that precedes it,
// and is the receiver's to keep.
type Snapshot struct {
	// Chain counts from 0, or is [StopRule].
	Chain int
	// Draws counts the draws kept.
	Draws int
	// Arithmetic is the [Arithmetic] of the program that took the snapshot.
	Arithmetic string
	// State has a meaning only to [Run], which does not trust it.
	State []float64
}

// StopRule is the Chain of a snapshot that says how far the rule for stopping at an ESS has come.
const StopRule = -1

// place is the part of a snapshot that only a chain that has been built can take up.
type place struct {
	x, kernel []float64
	// logDensity tells whether x stands for the same point after the chain is built again.
	logDensity float64
	foreign    bool // it was reached with other arithmetic
}

// progress tells apart the states of one chain.
func (c *runner) progress() [2]int { return [2]int{c.status.Warmup, c.status.Steps} }

// persist visits all of a snapshot.
func (c *runner) persist(a *Archive, p *place) {
	a.Count(&c.status.Warmup, math.MaxInt)
	a.Bool(&c.status.Sampling)
	a.Count(&c.status.Draws, math.MaxInt)
	a.Count(&c.skipped, c.run.opts.Thin-1)
	a.Bool(&c.diverged)
	c.status.Persist(a)
	a.Bool(&c.crossed)
	a.Bool(&c.restarted)
	for _, source := range []*rand.PCG{&c.kernelSource, &c.outputSource, &c.traceSource} {
		persistSource(a, source)
	}
	a.list(&p.x)
	a.list(&p.kernel)
	a.Float(&p.logDensity)
	c.kept.persist(a, len(c.run.plan.Marginals)+len(p.x))
	c.run.tracker.PersistChain(a, c.status.Chain, c.status.Draws)
}

// persistSource visits a generator's 128 bits, in four parts so that each is an exact number.
func persistSource(a *Archive, source *rand.PCG) {
	state, _ := source.MarshalBinary() // which cannot fail
	for word := range slices.Chunk(state[len(state)-16:], 4) {
		n := int(binary.BigEndian.Uint32(word))
		a.Count(&n, math.MaxUint32)
		binary.BigEndian.PutUint32(word, uint32(n))
	}
	_ = source.UnmarshalBinary(state) // any 128 bits will do
}

// checkpoint sends the pending draws, then a snapshot unless the last is still current.
func (c *runner) checkpoint() error {
	if err := c.flush(); err != nil || c.chain == nil || c.saved == c.progress() {
		return err
	}
	r := c.run
	p := place{x: c.chain.State.X, kernel: Save(c.chain.Kernel.Persist), logDensity: c.chain.logDensity(c.chain.State.X)}
	c.saved = c.progress()
	return c.offCore(func() error {
		state := Save(func(a *Archive) { c.persist(a, &p) })
		c.nextCheckpoint = time.Now().Add(max(r.opts.CheckpointEvery, time.Duration(len(state)*len(r.active))*r.opts.CheckpointPace))
		// The rule goes first, so that whoever holds a chain's snapshot holds a rule no older.
		if r.opts.Part == nil {
			if err := r.sendRule(); err != nil {
				return err
			}
		}
		return r.send(&Snapshot{Chain: c.status.Chain, Draws: c.status.Draws, Arithmetic: Arithmetic(), State: state})
	})
}

func (r *run) sendRule() error {
	if r.opts.ESS == 0 {
		return nil
	}
	return r.send(&Snapshot{Chain: StopRule, Arithmetic: Arithmetic(), State: r.tracker.SaveRule()})
}

func (c *Chain) logDensity(x []float64) float64 {
	if c.LogDensity == nil {
		return math.NaN()
	}
	return c.LogDensity(x)
}

// resume hands each snapshot to its owner.
func (r *run) resume() error {
	var rule []float64
	for _, s := range r.opts.Resume {
		if s.Chain == StopRule {
			rule = s.State
		} else if err := r.chains[s.Chain].resumeFrom(s); err != nil {
			return err
		}
	}
	r.tracker.ResumeRule(rule)
	for k, c := range r.chains {
		if c.received = c.status.Draws; len(r.opts.Received) > 0 && r.sendsDraws() {
			c.received = r.opts.Received[k]
		}
		switch most := r.opts.Draws; {
		case c.received < c.status.Draws:
			return Refuse("received", "chain %d has a checkpoint at draw %d, so the caller cannot hold only %d", k+1, c.status.Draws, c.received)
		case most > 0 && c.received > most:
			return Refuse("draws", "chain %d already has %d draws, which is more than %d; give the total wanted", k+1, c.received, most)
		}
	}
	return nil
}

// resumeFrom takes the driver's part of a snapshot. The rest waits until the chain is built.
func (c *runner) resumeFrom(s *Snapshot) error {
	c.resume = &place{foreign: s.Arithmetic != Arithmetic()}
	if Restore(func(a *Archive) { c.persist(a, c.resume) }, s.State) != nil || c.status.Draws != s.Draws {
		return c.damaged()
	}
	c.saved, c.crossed = c.progress(), c.crossed || c.resume.foreign
	c.publish()
	return nil
}

// takePlace moves a new chain to where its snapshot was taken.
//
// A plan's coordinates and blocks may rest on numbers that each server works out
// for itself. If other arithmetic has changed them, the saved place is not a draw
// from the target, so the chain warms up again from a new start.
func (c *runner) takePlace(chain *Chain, p *place) (*Chain, error) {
	fits := false
	err := Guard(func() error { fits = p.restore(chain); return nil })
	switch {
	case fits, err != nil && !errors.As(err, new(*PanicError)):
		return chain, err
	case !p.foreign:
		return nil, c.damaged()
	}
	c.status.Warmup, c.status.Sampling, c.kept, c.restarted = 0, false, keptStates{stride: 1}, true
	return c.run.plan.NewChain(&c.env)
}

// restore reports whether the place fits the chain, and has the density that it had.
func (p *place) restore(chain *Chain) bool {
	if len(p.x) != len(chain.State.X) || Restore(chain.Kernel.Persist, p.kernel) != nil {
		return false
	}
	copy(chain.State.X, p.x)
	now, then := chain.logDensity(p.x), p.logDensity
	if !special.IsFinite(then) {
		// An exact draw can land on a bound, and some targets give no density.
		return math.IsNaN(now) == math.IsNaN(then) && !special.IsFinite(now)
	}
	return math.Abs(now-then) <= 1e-3+1e-9*math.Abs(then)
}

func (c *runner) damaged() error {
	return Refuse("resume", "chain %d: %v; it is damaged, or is from another build or catalogue", c.status.Chain+1, ErrDamagedState)
}
