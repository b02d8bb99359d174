package model_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hastings/hastings/sampler"
)

// haltingKernel gives the driver a chance to take a snapshot after every step.
type haltingKernel struct {
	sampler.Adaptive
	env *sampler.Env
}

func (k haltingKernel) Step(rng *rand.Rand, s *sampler.State, t *sampler.Transition) error {
	k.env.Spend(1e9)
	return k.Adaptive.Step(rng, s, t)
}

func (k haltingKernel) Warm(rng *rand.Rand, s *sampler.State, t *sampler.Transition) (bool, error) {
	k.env.Spend(1e9)
	return k.Adaptive.Warm(rng, s, t)
}

func TestEveryPlanResumesExactly(t *testing.T) {
	for name, reference := range readReference(t).Posteriors {
		for scheme, req := range map[string]sampler.Request{"auto": {}, "gibbs": using(sampler.Gibbs), "random scan": {Move: sampler.Move{Method: sampler.Gibbs}, RandomScan: true}} {
			req.Predictive = sampler.PosteriorPredictive
			t.Run(name+" by "+scheme, func(t *testing.T) {
				t.Parallel()
				// Each run compiles the model afresh, as another server would.
				run := func(opts sampler.Options) (values []float64, snapshots []*sampler.Snapshot) {
					plan := must(compile(t, readText(t, "testdata/posteriors/"+name+".bug"), string(reference.Data)).Plan(t.Context(), req))(t)
					build := plan.NewChain
					plan.NewChain = func(env *sampler.Env) (*sampler.Chain, error) {
						chain := must(build(env))(t)
						chain.Kernel = haltingKernel{chain.Kernel.(sampler.Adaptive), env}
						return chain, nil
					}
					opts.Chains, opts.Draws, opts.Thin = 1, 40, 2
					err := sampler.Run(t.Context(), plan, opts, func(e sampler.Event) error {
						switch e := e.(type) {
						case *sampler.Draws:
							values = append(values, e.Values...)
						case *sampler.Snapshot:
							snapshots = append(snapshots, e)
						}
						return nil
					})
					return must(values, err)(t), snapshots
				}
				plain, _ := run(sampler.Options{})
				whole, snapshots := run(sampler.Options{CheckpointEvery: 1})
				if !slices.Equal(plain, whole) {
					t.Fatal("taking snapshots changes the draws")
				}
				last := len(snapshots) - 1
				for _, i := range []int{0, last / 13, last / 5, last / 2, 3 * last / 4, last - 81, last - 80, last - 40, last - 7} {
					s := snapshots[max(i, 0)]
					if rest, _ := run(sampler.Options{Resume: []*sampler.Snapshot{s}}); !slices.Equal(rest, whole[s.Draws*len(whole)/40:]) {
						t.Errorf("the chain differs after step %d of %d", i+1, last+1)
					}
				}
			})
		}
	}
}
