package sampler_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/sampler"
)

var awkwardScalars = []string{
	"normal(0, 1)", "normal(0, 1e-12)", "normal(5e12, 1e12)", "normal(1e6, 1e-3)", "cauchy(0, 1)", "student_t(0.7, 0, 1)",
	"exponential(3)", "uniform(-1, 3)", "mixture(weights=[1, 2], normal(0, 1), normal(12, 1))",
	"bernoulli(0.2)", "poisson(3)", "poisson(1e6)", "categorical([1, 0, 3, 0, 0, 2])",
}

func TestSliceCopesWithAnyScale(t *testing.T) {
	t.Parallel()
	for _, text := range append([]string{"gamma(0.3, 1)"}, awkwardScalars...) {
		t.Run(text, func(t *testing.T) {
			chain := warmChain(t, disguised(text), sampler.Request{Move: by(sampler.Slice, "")})
			stattest.CDF(t, "x", chain.draws(40_000)[0], cdfOf(text))
		})
	}
}

func TestSliceNeedsFewEvaluations(t *testing.T) {
	calls := 0
	chain := warmChain(t, sampler.Custom{LogDensity: func(x []float64) float64 {
		calls++
		return -x[0] * x[0] / 2e6
	}}, sampler.Request{Move: by(sampler.Slice, "")})
	calls = 0
	if chain.draws(10_000); calls > 40_000 {
		t.Errorf("%.1f evaluations an update", float64(calls)/10_000)
	}
}

// scalarPlate counts its evaluations.
type scalarPlate struct {
	logDensity func(i int, x float64) float64
	rounds     int
}

func (p *scalarPlate) LogDensities(x, dst []float64) {
	p.rounds++
	for i, v := range x {
		dst[i] = p.logDensity(i, v)
	}
}

// plateChain slice-samples a plate whose elements take the given distributions in turn.
func plateChain(t *testing.T, n int, texts ...string) (*driven, *scalarPlate) {
	t.Helper()
	var space sampler.Space
	var parts []dist.Univariate
	x := make([]float64, n)
	for i := range n {
		u, _ := dist.AsUnivariate(parsed(texts[i%len(texts)]))
		lower, upper := u.Support()
		space.Names, space.Integer = append(space.Names, "x"), append(space.Integer, u.Discrete())
		space.Lower, space.Upper = append(space.Lower, lower), append(space.Upper, upper)
		parts, x[i] = append(parts, u), u.Quantile(0.9)
	}
	plate := &scalarPlate{logDensity: func(i int, x float64) float64 { return parts[i].LogDensity(x) }}
	return &driven{tb: t, rng: stattest.Rand(1), plan: &sampler.Plan{Columns: make([]sampler.Column, n)}, Chain: &sampler.Chain{
		Kernel: sampler.NewPlateSlice(plate, space),
		State:  sampler.State{X: x, Stale: true},
		Record: func(_ *rand.Rand, x, dst []float64) { copy(dst, x) },
	}}, plate
}

func TestPlateSliceMatchesEveryElement(t *testing.T) {
	t.Parallel()
	chain, _ := plateChain(t, 2*len(awkwardScalars), awkwardScalars...)
	chain.warmUp()
	for i, draws := range chain.draws(30_000)[:len(awkwardScalars)] {
		stattest.CDF(t, awkwardScalars[i], draws, cdfOf(awkwardScalars[i]))
	}
}

func TestPlateSliceDoesNotWaitForItsSlowestElement(t *testing.T) {
	t.Parallel()
	chain, plate := plateChain(t, 1000, "normal(0, 1)", "logistic(3, 100)")
	chain.warmUp()
	plate.rounds = 0
	if chain.draws(500); plate.rounds > 500*9 {
		t.Errorf("%.1f evaluations a step", float64(plate.rounds)/500)
	}
}

// Giving up on stragglers ties the elements together, so one is watched while the others run on.
func TestPlateSliceIsReversible(t *testing.T) {
	chain, _ := plateChain(t, 8, fewStates)
	chain.warmUp()
	fresh := parsed(fewStates)
	m := stattest.EstimateMatrix(len(fewMasses), 15_000, func(from int) int {
		for i := range chain.State.X {
			fresh.Rand(chain.rng, chain.State.X[i:i+1])
		}
		return int(chain.stepFrom(float64(from + 1))[0]) - 1
	})
	if m.CheckInvariant(t, fewMasses); !m.Reversible(fewMasses) {
		t.Errorf("detailed balance fails: %.4f", m.P)
	}
}

// Each element has a standard normal prior, and one observation with sd 1/2.
func TestPlateSlicePassesTheJointDistributionTest(t *testing.T) {
	chain, plate := plateChain(t, 16, "normal(0, 1)")
	x, y := chain.State.X, make([]float64, 16)
	plate.logDensity = func(i int, x float64) float64 { return -x*x/2 - 2*(y[i]-x)*(y[i]-x) }
	chain.warmUp()
	stattest.Joint{
		Prior: func(rng *rand.Rand) {
			for i := range x {
				x[i] = rng.NormFloat64()
			}
		},
		Data: func(rng *rand.Rand) {
			for i := range y {
				y[i] = x[i] + rng.NormFloat64()/2
			}
		},
		Update: func(*rand.Rand) { chain.step() },
		Statistics: func() []float64 {
			var squares, misses float64
			for i := range x {
				squares, misses = squares+x[i]*x[i], misses+math.Abs(y[i]-x[i])
			}
			return []float64{x[0], x[0] * x[1], squares, misses}
		},
	}.Check(t, stattest.Rand(2), 20_000)
}
