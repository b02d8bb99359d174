package sampler

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEverySamplerResumesExactly(t *testing.T) {
	gradient := func(x, grad []float64) float64 {
		// x[0] is gamma(3, 1), and x[1] is normal about it.
		d := x[1] - x[0]
		grad[0], grad[1] = 2/x[0]-1+d, -d
		return 2*math.Log(x[0]) - x[0] - d*d/2
	}
	target := Custom{Variables: []Parameter{{Name: "a", Lower: Bound(0)}, {Name: "b"}}, Gradient: gradient}
	for _, method := range []Method{Auto, RandomWalk, Independence, Gibbs, Slice, NUTS} {
		plan, err := target.Plan(t.Context(), Request{Move: Move{Method: method}})
		if err != nil {
			t.Fatalf("%v: %v", method, err)
		}
		build := plan.NewChain
		plan.NewChain = func(env *Env) (*Chain, error) {
			chain, err := build(env)
			if err == nil {
				chain.Kernel = checkedOften{chain.Kernel.(Adaptive), env}
			}
			return chain, err
		}
		opts := Options{Chains: 1, Draws: 200, CheckpointEvery: 1}
		whole := logRun(t, plan, opts)
		for i := 0; i < len(whole.snapshots); i += 1 + len(whole.snapshots)/40 {
			s := whole.snapshots[i]
			opts.Resume, opts.CheckpointEvery = []*Snapshot{s}, 0
			if !slices.Equal(logRun(t, plan, opts).values[0], whole.values[0][2*s.Draws:]) {
				t.Errorf("%v: the chain differs after snapshot %d, at draw %d", method, i, s.Draws)
				break
			}
		}
	}
}

// checkedOften makes a snapshot possible after every step.
type checkedOften struct {
	Adaptive
	env *Env
}

func (k checkedOften) Step(rng *rand.Rand, s *State, t *Transition) error {
	k.env.Spend(mostWork)
	return k.Adaptive.Step(rng, s, t)
}

func (k checkedOften) Warm(rng *rand.Rand, s *State, t *Transition) (bool, error) {
	k.env.Spend(mostWork)
	return k.Adaptive.Warm(rng, s, t)
}
