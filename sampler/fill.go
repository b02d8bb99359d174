package sampler

import (
	"context"
	"math/rand/v2"
	"slices"
)

// Fill writes independent draws from a family or a [Custom] target to dst, one
// after another, with no chains and no diagnostics. The move's method is Direct or
// Rejection, and the length of dst a multiple of the target's dimension. After an
// error, dst holds nothing of use.
func Fill(ctx context.Context, target Target, move Move, seed uint64, dst []float64) (Report, error) {
	if !move.is(Direct, Rejection) {
		return Report{}, Refuse("sampler", "%v does not promise independent draws; use direct or rejection, or Run", move.Method)
	}
	plan, err := target.Plan(ctx, Request{Move: move})
	if err != nil {
		return Report{}, err
	}
	if width := len(plan.Columns); width == 0 || len(dst)%width != 0 {
		return Report{}, Refuse("draws", "there is room for %d values, and each draw has %d", len(dst), width)
	}
	var report Report
	err = Guard(func() error {
		env := NewEnv(ctx, seed, 0)
		chain, err := plan.NewChain(env)
		if err != nil {
			return err
		}
		if err := fillFrom(env, chain, len(plan.Columns), dst); err != nil {
			return err
		}
		if reporter, ok := chain.Kernel.(Reporter); ok {
			reporter.Report(&report)
		}
		return nil
	})
	return report, err
}

func fillFrom(env *Env, chain *Chain, width int, dst []float64) error {
	rng := rand.New(env.Stream("fill"))
	// Accept-reject works on the original scale, so its one coordinate is the one column.
	if kernel, ok := chain.Kernel.(*squeezedRejection); ok && width == 1 {
		for batch := range slices.Chunk(dst, 1<<14) {
			env.Spend(5 * len(batch))
			if err := kernel.fill(rng, batch); err != nil {
				return err
			}
		}
		return nil
	}
	var t Transition
	for draw := range slices.Chunk(dst, width) {
		env.Spend(20 * width)
		if err := chain.Kernel.Step(rng, &chain.State, &t); err != nil {
			return err
		}
		chain.Record(rng, chain.State.X, draw)
	}
	return nil
}
