package sampler_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/sampler"
)

// The finite target has two peaks, on the states 1 to 6.
const fewStates = "categorical(weights=[5, 1, 3, 8, 2, 1])"

var fewMasses = []float64{0.25, 0.05, 0.15, 0.4, 0.1, 0.05}

// A discrete proposal's masses and the kernel's own acceptance probabilities give
// the matrix exactly, with what is rejected on its diagonal.
func TestExactMatrixIsReversible(t *testing.T) {
	for name, c := range map[string]struct {
		move       sampler.Move
		increments bool
	}{
		"metropolis":    {by(sampler.Metropolis, "discrete_uniform(lower=-2, upper=2)"), true},
		"lopsided walk": {by(sampler.RandomWalk, "mixture(weights=[1, 2], discrete_uniform(-2, 3), poisson(1))"), true},
		"independence":  {by(sampler.Independence, "poisson(mean=2)"), false},
	} {
		t.Run(name, func(t *testing.T) {
			chain, m := warmChain(t, family(fewStates), sampler.Request{Move: c.move}), stattest.Matrix{}
			for from := range fewMasses {
				x, row := float64(from+1), make([]float64, len(fewMasses))
				for range 5000 {
					chain.stepFrom(x)
					y := chain.last.Candidate[0]
					if y == x || chain.last.Acceptance == 0 {
						continue
					}
					z := y
					if c.increments {
						z -= x
					}
					row[int(y)-1] = math.Exp(c.move.Proposal.LogDensity([]float64{z})) * chain.last.Acceptance
				}
				row[from] = 1 - floats.Sum(row)
				m.P = append(m.P, row)
			}
			if m.CheckInvariant(t, fewMasses); !m.Reversible(fewMasses) {
				t.Errorf("detailed balance fails: %.4f", m.P)
			}
		})
	}
}

func TestEveryKernelIsReversibleOnAFiniteSpace(t *testing.T) {
	t.Parallel()
	for name, move := range map[string]sampler.Move{
		"direct":            by(sampler.Direct, ""),
		"built envelope":    by(sampler.Rejection, ""),
		"given envelope":    by(sampler.Rejection, "poisson(mean=3)"),
		"metropolis":        by(sampler.Metropolis, "normal(mean=0, sd=2)"),
		"rounded drift":     by(sampler.RandomWalk, "normal(mean=0.8, sd=1.5)"),
		"rescaled drift":    changed(by(sampler.RandomWalk, "normal(mean=0.01, sd=0.02)"), tuned),
		"independence":      by(sampler.Independence, "poisson(mean=2)"),
		"low envelope":      screened("poisson(mean=2)", 1),
		"slice":             by(sampler.Slice, ""),
		"narrow slice":      {Method: sampler.Slice, SliceWidth: 1.5},
		"tuned random walk": by(sampler.RandomWalk, ""),
	} {
		t.Run(name, func(t *testing.T) {
			chain := warmChain(t, family(fewStates), sampler.Request{Move: move})
			m := stattest.EstimateMatrix(len(fewMasses), 30_000, func(from int) int {
				return int(chain.stepFrom(float64(from + 1))[0]) - 1
			})
			if m.CheckInvariant(t, fewMasses); !m.Reversible(fewMasses) {
				t.Errorf("detailed balance fails: %.4f", m.P)
			}
		})
	}
}

// A fixed scan leaves the target invariant but is not reversible. A random scan is both.
func TestGibbsMatrix(t *testing.T) {
	masses := []float64{0.3, 0.05, 0.1, 0.05, 0.35, 0.15} // two rows of three
	rows := sampler.Custom{
		Variables: []sampler.Parameter{
			{Name: "a", Lower: sampler.Bound(0), Upper: sampler.Bound(1), Integer: true},
			{Name: "b", Lower: sampler.Bound(1), Upper: sampler.Bound(3), Integer: true},
		},
		LogDensity: func(x []float64) float64 { return math.Log(masses[int(3*x[0]+x[1])-1]) },
		Conditionals: []sampler.FullConditional{{Of: "b", Family: "categorical", Params: func(x, p []float64) []float64 {
			return append(p, masses[3*int(x[0]):][:3]...)
		}}},
	}
	blocks := []sampler.Block{{Values: []string{"a"}, Move: by(sampler.Independence, "bernoulli(p=0.3)")}}
	for _, random := range []bool{false, true} {
		chain := warmChain(t, rows, sampler.Request{Blocks: blocks, RandomScan: random})
		m := stattest.EstimateMatrix(len(masses), 30_000, func(from int) int {
			x := chain.stepFrom(float64(from/3), float64(from%3+1))
			return int(3*x[0]+x[1]) - 1
		})
		if m.CheckInvariant(t, masses); m.Reversible(masses) != random {
			t.Errorf("random scan %v: reversible is %v", random, !random)
		}
	}
}

// jointModel is a ~ N(0, 1), b ~ gamma(3, 1), y ~ N(a + b, 1) and k ~ Poisson(b).
type jointModel struct{ y, k float64 }

const jointPrior = "product(normal(0, 1), gamma(3, 1))"

func (m *jointModel) target() sampler.Custom {
	prior := parsed(jointPrior)
	return sampler.Custom{
		Variables: []sampler.Parameter{{Name: "a"}, {Name: "b", Lower: sampler.Bound(0)}},
		Gradient: func(x, grad []float64) float64 {
			logPrior, miss := prior.Gradient(x, grad), m.y-x[0]-x[1]
			grad[0] += miss
			grad[1] += miss + m.k/x[1] - 1
			logFactorial, _ := math.Lgamma(m.k + 1)
			return logPrior - miss*miss/2 + m.k*math.Log(x[1]) - x[1] - logFactorial
		},
	}
}

func TestEveryKernelPassesTheJointDistributionTest(t *testing.T) {
	t.Parallel()
	const lopsided = "multivariate_t(df=5, location=[0.4, -0.3], scale=[[1, -0.5], [-0.5, 1]])"
	blockOfB := func(move sampler.Move) []sampler.Block { return []sampler.Block{{Values: []string{"b"}, Move: move}} }
	for name, req := range map[string]sampler.Request{
		"metropolis":       {Move: by(sampler.Metropolis, "uniform(-2, 2)")},
		"lopsided walk":    {Move: by(sampler.RandomWalk, lopsided)},
		"transformed walk": {Move: changed(by(sampler.RandomWalk, "normal(0.2, 0.6)"), transformed)},
		"independence":     {Move: by(sampler.Independence, "product(student_t(4, 1, 1.5), exponential(0.3))")},
		"autoregressive":   {Move: autoregressive(lopsided, []float64{0, 3}, []float64{0.5, 0.2, -0.1, 0.7})},
		"reflection":       {Move: autoregressive("student_t(3, 0, 1.5)", []float64{0, 3}, []float64{-1})},
		"low envelope":     {Move: screened(jointPrior, 0.03)},
		"slice":            {Move: by(sampler.Slice, "")},
		"exact and slice":  {Move: by(sampler.Gibbs, "")},
		"exact and NUTS":   {Blocks: blockOfB(by(sampler.NUTS, ""))},
		"random scan":      {Blocks: blockOfB(by(sampler.Independence, "gamma(2, 0.6)")), RandomScan: true},
	} {
		t.Run(name, func(t *testing.T) {
			model := &jointModel{y: 3, k: 3}
			target := model.target()
			target.Conditionals = []sampler.FullConditional{{Of: "a", Family: "normal", Params: func(x, p []float64) []float64 {
				return append(p, (model.y-x[1])/2, math.Sqrt(0.5))
			}}}
			chain, prior, x := warmChain(t, target, req), parsed(jointPrior), make([]float64, 2)
			onLogScale := req.Move.Transform || req.Move.Method == sampler.Slice
			counts, _ := dist.Lookup("poisson")
			poisson := counts.New()
			stattest.Joint{
				Prior: func(rng *rand.Rand) { prior.Rand(rng, x) },
				Data: func(rng *rand.Rand) {
					poisson.Set(x[1:])
					model.y, model.k = x[0]+x[1]+rng.NormFloat64(), poisson.Rand(rng)
				},
				Update: func(rng *rand.Rand) {
					if onLogScale {
						x[1] = math.Log(x[1])
					}
					chain.Record(rng, chain.stepFrom(x...), x)
				},
				Statistics: func() []float64 {
					a, b, miss := x[0], x[1], model.y-x[0]-x[1]
					return []float64{a, a * a, b, math.Log(b), a * b, miss * miss, (model.k - b) * (model.k - b) / b}
				},
			}.Check(t, stattest.Rand(2), 30_000)
		})
	}
}

// Two uniform parameters have one toss with chance a·b, so their prior is an envelope with c = 1.
func TestRejectionPassesTheJointDistributionTest(t *testing.T) {
	t.Parallel()
	move := withConstant(by(sampler.Rejection, "uniform(0, 1)"), 1)
	for _, req := range []sampler.Request{{Move: move}, {Blocks: []sampler.Block{{Values: []string{"x[1]"}, Move: move}}}} {
		heads := 0.0
		chain := warmChain(t, sampler.Custom{
			Variables:  []sampler.Parameter{{Name: "x", Dims: []int{2}, Lower: sampler.Bound(0), Upper: sampler.Bound(1)}},
			LogDensity: func(x []float64) float64 { return math.Log(math.Abs(1 - heads - x[0]*x[1])) },
		}, req)
		x := chain.State.X
		stattest.Joint{
			Prior:  func(rng *rand.Rand) { x[0], x[1] = rng.Float64(), rng.Float64() },
			Data:   func(rng *rand.Rand) { heads = math.Floor(rng.Float64() + x[0]*x[1]) },
			Update: func(*rand.Rand) { chain.step() },
			Statistics: func() []float64 {
				return []float64{x[0], x[1], x[0] * x[1], heads * x[0], (heads - x[0]*x[1]) * x[0] * x[1]}
			},
		}.Check(t, stattest.Rand(2), 60_000)
	}
}
