package sampler

import (
	"errors"
	"math"
	"slices"
	"time"
)

// Snapshot is all that a chain needs to go on exactly as it would have. It is
// sent after every draw that precedes it, and is the receiver's to keep.
type Snapshot struct {
	Chain int
	// Warmup counts the warm-up steps so far, and Sampling reports that they are over.
	Warmup   int
	Sampling bool
	// Draws counts the draws kept, and Skipped the steps since the last of them.
	Draws, Skipped int
	// KernelRand and OutputRand are the states of the two generators.
	KernelRand, OutputRand []byte
	// X is the chain's position. Its log density is not saved, but worked out again.
	X []float64
	// Kernel is what the kernel's Persist visits.
	Kernel []float64
}

// checkpoint sends the pending draws, then a snapshot.
func (c *runner) checkpoint() error {
	if err := c.flush(); err != nil {
		return err
	}
	kernelRand, kernelErr := c.kernelSource.MarshalBinary()
	outputRand, outputErr := c.outputSource.MarshalBinary()
	if err := errors.Join(kernelErr, outputErr); err != nil {
		return err
	}
	c.checkpointed = time.Now()
	snapshot := &Snapshot{
		Chain: c.status.Chain, Warmup: c.status.Warmup, Sampling: c.status.Sampling,
		Draws: c.status.Draws, Skipped: c.skipped, KernelRand: kernelRand, OutputRand: outputRand,
		X: slices.Clone(c.chain.State.X), Kernel: Save(c.chain.Kernel.Persist),
	}
	return c.offCore(func() error { return c.run.send(snapshot) })
}

// resumeFrom takes the driver's part of a snapshot. The rest waits until the chain is built.
func (c *runner) resumeFrom(s *Snapshot) error {
	switch {
	case s.Warmup < 0, s.Draws < 0, s.Skipped < 0, s.Skipped >= c.run.opts.Thin,
		!s.Sampling && (s.Draws > 0 || s.Skipped > 0),
		slices.ContainsFunc(s.X, math.IsNaN),
		c.kernelSource.UnmarshalBinary(s.KernelRand) != nil,
		c.outputSource.UnmarshalBinary(s.OutputRand) != nil:
		return s.damaged()
	}
	c.resume, c.skipped = s, s.Skipped
	c.status = ChainStatus{Chain: s.Chain, Warmup: s.Warmup, Sampling: s.Sampling, Draws: s.Draws}
	c.publish()
	return nil
}

func (s *Snapshot) restore(chain *Chain) error {
	if len(s.X) != len(chain.State.X) || Restore(chain.Kernel.Persist, s.Kernel) != nil {
		return s.damaged()
	}
	copy(chain.State.X, s.X)
	return nil
}

func (s *Snapshot) damaged() error {
	return Refuse("resume", "chain %d: %v", s.Chain+1, ErrDamagedState)
}
