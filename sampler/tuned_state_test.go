package sampler

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// everyTunedKernel reaches each kind of state that a tuned kernel can have.
func everyTunedKernel() []tunedCase {
	return []tunedCase{
		{target: logExponential(3)},
		{target: logGamma(3, 20)},
		{target: funnelOf(6, 2)},
		{target: sharedFactor(70, 30)},
		{target: unequalModes(2, 4, 0.5)},
		{target: bentNormal(1), rough: true},
		{target: heavyTails(1), rough: true},
		{move: Move{Method: NUTS}, target: scaledChain(5, 0.9, 100)},
		{move: Move{Method: RandomWalk}, target: scaledChain(3, 0.9, 100)},
		{move: Move{Method: Independence}, target: logExponential(2)},
		{move: Move{Method: Independence}, target: walledNormal(2)},
	}
}

func TestRestoredTunedChainsContinueExactly(t *testing.T) {
	for _, c := range everyTunedKernel() {
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			recipe := c.recipe(t, nil)
			unbroken, broken := newTunedChain(t, recipe, c.target, 2, 1), newTunedChain(t, recipe, c.target, 2, 1)
			for step, draws := 0, 0; draws < 150; step++ {
				if step%(1+step/8) == 0 || draws%40 == 1 {
					fresh := newTunedChain(t, recipe, c.target, 2, 1)
					if err := Restore(fresh.Persist, Save(broken.Persist)); err != nil {
						t.Fatalf("step %d: %v", step, err)
					}
					copy(fresh.state.X, broken.state.X)
					*fresh.source = *broken.source
					broken = fresh
				}
				if draws > 0 {
					unbroken.step()
					broken.step()
					draws++
				} else if settled := unbroken.warm(); settled != broken.warm() {
					t.Fatalf("warm-up ended differently at step %d", step)
				} else if settled {
					unbroken.Freeze()
					broken.Freeze()
					draws++
				}
				if !slices.Equal(unbroken.state.X, broken.state.X) {
					t.Fatalf("the chains parted at step %d, draw %d", step, draws)
				}
			}
			if a, b := fmt.Sprint(unbroken.report()), fmt.Sprint(broken.report()); a != b {
				t.Errorf("reports differ: %s and %s", a, b)
			}
		})
	}
}

func TestDamagedTunedStateCannotPanic(t *testing.T) {
	odd := []float64{math.NaN(), math.Inf(1), -1, 0, 1, 2, 3, 40, 1e15, 1e-300}
	for _, c := range everyTunedKernel() {
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			c.move.MaxTreeDepth = 4
			recipe, rng := c.recipe(t, nil), rand.New(rand.NewPCG(3, 3))
			chain, settled := newTunedChain(t, recipe, c.target, 3, 0), false
			for range 150 {
				for i := 0; i < 3 && !settled; i++ {
					settled = chain.warm()
				}
				saved := Save(chain.Persist)
				for range 1 + rng.IntN(3) { // counts and flags are the whole numbers
					at := rng.IntN(len(saved))
					for try := rng.IntN(200); try > 0 && saved[at] != math.Floor(saved[at]); try-- {
						at = rng.IntN(len(saved))
					}
					if rng.IntN(3) == 0 { // the choice of moves is saved last
						at = len(saved) - 1 - rng.IntN(8)
					}
					saved[at] = odd[rng.IntN(len(odd))]
				}
				victim := newTunedChain(t, recipe, c.target, 3, 0)
				if Restore(victim.Persist, saved) != nil {
					continue
				}
				for range rng.IntN(8) {
					victim.warm()
				}
				if rng.IntN(4) > 0 {
					victim.Freeze()
				}
				victim.step()
				victim.report()
			}
		})
	}
}

func TestFrozenTunedKernelsNeitherLearnNorAllocate(t *testing.T) {
	for _, c := range everyTunedKernel() {
		chain := newTunedChain(t, c.recipe(t, nil), c.target, 4, 0)
		chain.settle()
		before := fmt.Sprint(chain.report())
		if n := testing.AllocsPerRun(10, func() {
			for range 200 {
				chain.step()
			}
		}); n > 0 {
			t.Errorf("%v: 200 steps made %v allocations", c, n)
		}
		if after := fmt.Sprint(chain.report()); after != before {
			t.Errorf("%v: %s became %s", c, before, after)
		}
	}
}
