package sampler_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/hastings/hastings/sampler"
)

// classicalChains makes a fresh chain of each classical kernel.
func classicalChains(t *testing.T) map[string]func() *driven {
	t.Helper()
	on := func(target sampler.Target, req sampler.Request) func() *driven {
		return func() *driven { return coldChain(t, target, req, 1) }
	}
	gamma := func(move sampler.Move) func() *driven { return on(family("gamma(3, 1)"), sampler.Request{Move: move}) }
	return map[string]func() *driven{
		"direct":         gamma(by(sampler.Direct, "")),
		"built envelope": gamma(by(sampler.Rejection, "")),
		"given envelope": gamma(by(sampler.Rejection, "exponential(0.3)")),
		"tuned walk":     gamma(changed(by(sampler.RandomWalk, "normal(0.1, 1)"), tuned)),
		"independence":   gamma(changed(by(sampler.Independence, "cauchy(1, 1)"), transformed)),
		"autoregressive": gamma(autoregressive("normal(0, 2)", []float64{3}, []float64{0.5})),
		"low envelope":   gamma(screened("exponential(0.3)", 1)),
		"slice":          gamma(by(sampler.Slice, "")),
		"exact gibbs":    on(betaBinomial(), sampler.Request{}),
		"simplex gibbs":  on(family("dirichlet([1, 2, 3])"), sampler.Request{Move: by(sampler.Gibbs, "")}),
		"random scan":    on(betaBinomialDensity(), sampler.Request{Move: by(sampler.Gibbs, ""), RandomScan: true}),
		"plate":          func() *driven { chain, _ := plateChain(t, 20, "cauchy(0, 1)", "poisson(4)"); return chain },
	}
}

func TestRestoredKernelsContinueBitForBit(t *testing.T) {
	for name, fresh := range classicalChains(t) {
		for _, frozen := range []bool{false, true} {
			unbroken, resumed := fresh(), fresh()
			for range 100 {
				unbroken.warm()
			}
			if adaptive, ok := unbroken.Kernel.(sampler.Adaptive); ok && frozen {
				adaptive.Freeze()
			}
			if err := sampler.Restore(resumed.Kernel.Persist, sampler.Save(unbroken.Kernel.Persist)); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			copy(resumed.State.X, unbroken.State.X)
			var paths [2][]any
			for i, chain := range []*driven{unbroken, resumed} {
				chain.rng = rand.New(rand.NewPCG(3, 4))
				for range 1000 {
					paths[i] = append(paths[i], chain.warm())
				}
				paths[i] = append(paths[i], chain.draws(100), sampler.Save(chain.Kernel.Persist))
			}
			if !reflect.DeepEqual(paths[0], paths[1]) {
				t.Errorf("%s, frozen %v: the resumed chain took another path", name, frozen)
			}
		}
	}
}

func TestDamagedKernelStateIsRefused(t *testing.T) {
	for name, fresh := range classicalChains(t) {
		kernel := fresh().Kernel
		saved := sampler.Save(kernel.Persist)
		for i := range saved {
			for _, bad := range []float64{math.NaN(), math.Inf(1), -1} {
				damaged := slices.Clone(saved)
				damaged[i] = bad
				if err := sampler.Restore(kernel.Persist, damaged); !errors.Is(err, sampler.ErrDamagedState) {
					t.Errorf("%s took %v as its number %d", name, bad, i)
				}
			}
		}
	}
}

func TestClassicalStepsAllocateNothing(t *testing.T) {
	for name, fresh := range classicalChains(t) {
		chain := fresh()
		chain.warmUp()
		row := make([]float64, len(chain.plan.Columns))
		if n := testing.AllocsPerRun(10, func() {
			for range 1000 {
				chain.step()
				chain.Record(chain.rng, chain.State.X, row)
			}
		}); n != 0 {
			t.Errorf("%s allocates %v times in 1000 steps", name, n)
		}
	}
}
