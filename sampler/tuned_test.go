package sampler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/samplemv"

	"github.com/hastings/hastings/diag"
	"github.com/hastings/hastings/internal/vec"
)

// tunedCase is a move on a target, with or without its gradient.
type tunedCase struct {
	move   Move
	target knownTarget
	rough  bool
	draws  int     // in each of four chains
	price  float64 // the most evaluations, warm-up included, for each effective draw
}

func (c tunedCase) String() string {
	return fmt.Sprintf("%v metric=%d rough=%v %s", c.move.Method, c.move.Metric, c.rough, c.target.name)
}

func (c tunedCase) recipe(t testing.TB, warmup *int) *Recipe {
	return tunedRecipeFor(t, c.move, unboundedSpace(c.target.dim, !c.rough), warmup)
}

// checkMean fails unless the draws have the given mean, within 4.5 Monte Carlo
// errors. It returns their bulk ESS.
func checkMean(t *testing.T, what string, chains [][]float64, want float64) float64 {
	t.Helper()
	s := diag.Describe(chains, nil)
	if !(math.Abs(s.Mean-want) < 4.5*s.MeanError) || s.RHat > 1.05 {
		t.Errorf("%s has mean %.4f ± %.4f and R-hat %.3f, want mean %.4f", what, s.Mean, s.MeanError, s.RHat, want)
	}
	return s.BulkESS
}

func mapDraws(chains [][][]float64, f func(x []float64) float64) [][]float64 {
	values := make([][]float64, len(chains))
	for c, draws := range chains {
		for _, x := range draws {
			values[c] = append(values[c], f(x))
		}
	}
	return values
}

func TestTunedSamplersMatchClosedForms(t *testing.T) {
	walk, independence, nuts := Move{Method: RandomWalk}, Move{Method: Independence}, Move{Method: NUTS}
	for _, c := range []tunedCase{
		{target: scaledChain(10, 0.5, 1e12), price: 5},
		{target: scaledChain(10, 0.999, 100).from(1e6), price: 5},
		{target: scaledChain(30, 0.99, 1e3), price: 3},
		{target: scaledChain(100, 0, 1e12), price: 4},
		{target: scaledChain(1000, 0, 100).from(100), draws: 400, price: 5},
		{target: sharedFactor(1000, 100), draws: 400, price: 12},
		{target: sharedFactor(200, 0.01), price: 12},
		{target: heavyTails(2), draws: 3000, price: 10},
		{target: logExponential(4), price: 12},
		{target: logExponential(30), price: 25},
		{target: logGamma(2, 10), draws: 4000, price: 1},
		{target: logGamma(8, 30), draws: 4000, price: 1},
		{target: walledNormal(3), price: 40},
		{target: bentNormal(1), draws: 4000, price: 20},
		{target: funnelOf(5, 1), draws: 4000, price: 60},
		{target: unequalModes(2, 10, 0.3), price: 5},
		{target: unequalModes(10, 5, 0.8), price: 6},
		{target: unequalModes(2, 5, 0.5), rough: true, price: 15},
		{target: logExponential(4), rough: true, price: 25},
		{target: heavyTails(1), rough: true, price: 6},
		{move: nuts, target: scaledChain(1, 0, 1), price: 12},
		{move: nuts, target: bentNormal(0.3), draws: 2000, price: 40},
		{move: nuts, target: heavyTails(4), draws: 2000, price: 80},
		{move: Move{Method: NUTS, Metric: DiagonalMetric}, target: scaledChain(10, 0.8, 1e6), price: 60},
		{move: Move{Method: NUTS, Metric: DenseMetric}, target: scaledChain(80, 0.95, 10), price: 12},
		{move: Move{Method: NUTS, Metric: LowRankMetric}, target: sharedFactor(40, 100), price: 15},
		{move: walk, target: scaledChain(1, 0, 1e12), draws: 3000, price: 8},
		{move: walk, target: scaledChain(6, 0.5, 1e12), draws: 10000, price: 60},
		{move: walk, target: scaledChain(4, 0.99, 10).from(1e8), draws: 10000, price: 60},
		{move: independence, target: scaledChain(8, 0.99, 1e9).from(1e3), price: 15},
		{move: independence, target: logExponential(3), rough: true, draws: 3000, price: 10},
		{move: independence, target: walledNormal(2), draws: 3000, price: 15},
	} {
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			recipe, chains, evaluations := c.recipe(t, nil), make([][][]float64, 4), 0
			for i := range chains {
				chain := newTunedChain(t, recipe, c.target, 1, i)
				chain.settle()
				for len(chains[i]) < cmp.Or(c.draws, 1000) {
					chain.step()
					z := slices.Clone(chain.state.X)
					c.target.standardise(z)
					chains[i] = append(chains[i], z)
				}
				evaluations += chain.density.values + chain.density.gradients
			}
			ess := math.Inf(1)
			for _, j := range []int{0, c.target.dim / 2, c.target.dim - 1} {
				ess = min(ess, checkMean(t, fmt.Sprint("z", j), mapDraws(chains, func(z []float64) float64 { return z[j] }), 0))
				checkMean(t, fmt.Sprint("z", j, "²"), mapDraws(chains, func(z []float64) float64 { return z[j] * z[j] }), 1)
			}
			checkMean(t, "|z|²", mapDraws(chains, func(z []float64) float64 { return vec.Dot(z, z) }), float64(c.target.dim))
			if price := float64(evaluations) / ess; !(price < c.price) {
				t.Errorf("an effective draw took %.1f evaluations, want under %v", price, c.price)
			}
		})
	}
}

func TestAutoMatchesQuadratureOnLogisticRegression(t *testing.T) {
	predictor, outcome := []float64{101, 102, 103, 104, 105, 106, 107, 108}, []float64{0, 0, 1, 0, 1, 0, 1, 1}
	target := knownTarget{dim: 2, logDensity: func(b, g []float64) (sum float64) {
		g[0], g[1] = 0, 0
		for i, x := range predictor {
			eta := b[0] + b[1]*x
			residual := outcome[i] - 1/(1+math.Exp(-eta))
			sum += outcome[i]*eta - max(eta, 0) - math.Log1p(math.Exp(-math.Abs(eta)))
			g[0], g[1] = g[0]+residual, g[1]+residual*x
		}
		return sum
	}}
	var mass, slope float64
	for level := -12.0; level < 12; level += 0.1 {
		for b := -4.0; b < 10; b += 0.05 {
			f := math.Exp(target.logDensity([]float64{level - 104.5*b, b}, make([]float64, 2)))
			mass, slope = mass+f, slope+f*b
		}
	}
	recipe, chains := tunedCase{target: target}.recipe(t, nil), make([][]float64, 4)
	for i := range chains {
		chain := newTunedChain(t, recipe, target, 1, i)
		for chain.settle(); len(chains[i]) < 5000; chain.step() {
			chains[i] = append(chains[i], chain.state.X[1])
		}
	}
	checkMean(t, "the slope", chains, slope/mass)
}

func TestFixedWarmupOfAnyLength(t *testing.T) {
	for _, method := range []Method{Auto, NUTS, RandomWalk, Independence} {
		for _, length := range []int{0, 1, 10, 400} {
			c := tunedCase{move: Move{Method: method}, target: scaledChain(3, 0.5, 5)}
			recipe, chains := c.recipe(t, &length), make([][]float64, 4)
			for i := range chains {
				chain := newTunedChain(t, recipe, c.target, 5, i)
				for range length {
					chain.warm()
				}
				chain.Freeze()
				for step := range 3200 {
					if chain.step(); step >= 200 {
						chains[i] = append(chains[i], chain.state.X[2]*chain.state.X[2])
					}
				}
			}
			if ess := checkMean(t, fmt.Sprint(method, " after ", length), chains, 25); ess < 300 {
				t.Errorf("%v after %d steps of warm-up: ESS %.0f", method, length, ess)
			}
		}
	}
}

func TestTargetAcceptanceIsHonoured(t *testing.T) {
	for _, move := range []Move{
		{Method: RandomWalk, TargetAcceptance: 0.15}, {Method: RandomWalk, TargetAcceptance: 0.7},
		{Method: NUTS, TargetAcceptance: 0.65}, {Method: NUTS, TargetAcceptance: 0.95},
	} {
		c, sum := tunedCase{move: move, target: logExponential(10)}, 0.0
		for i := range 8 {
			chain := newTunedChain(t, c.recipe(t, nil), c.target, 6, i)
			chain.settle()
			for range 1000 {
				chain.step()
				sum += chain.last.Acceptance / 8000
			}
		}
		if math.Abs(sum-move.TargetAcceptance) > 0.06 {
			t.Errorf("%v aimed at %v and accepted %.3f", move.Method, move.TargetAcceptance, sum)
		}
	}
}

func TestIntegerCoordinatesStayWholeAndExact(t *testing.T) {
	// x[0] is Poisson with mean 30, x[1] is Bernoulli(0.02), and x[2] is normal about x[0].
	target := knownTarget{dim: 3, logDensity: func(x, _ []float64) float64 {
		if x[0] < 0 || x[1] < 0 || x[1] > 1 {
			return math.Inf(-1)
		}
		logFactorial, _ := math.Lgamma(x[0] + 1)
		return x[0]*math.Log(30) - logFactorial + x[1]*math.Log(0.02/0.98) - (x[2]-x[0])*(x[2]-x[0])/2
	}}
	space := unboundedSpace(3, false)
	space.Integer[0], space.Integer[1], space.Lower[0], space.Lower[1], space.Upper[1] = true, true, 0, 0, 1
	for _, method := range []Method{RandomWalk, Independence} {
		recipe, chains := tunedRecipeFor(t, Move{Method: method}, space, nil), make([][][]float64, 4)
		for i := range chains {
			env, density := NewEnv(context.Background(), 7, i), &countedDensity{knownTarget: target}
			chain := &tunedChain{rng: rand.New(env.Stream("steps")), state: State{X: []float64{5, 0, 0}, Stale: true}}
			kernel, _ := recipe.New(env, density, chain.state.X)
			chain.Adaptive = kernel.(Adaptive)
			for chain.settle(); len(chains[i]) < 20000; chain.step() {
				chains[i] = append(chains[i], slices.Clone(chain.state.X))
			}
		}
		checkMean(t, "the count's variance", mapDraws(chains, func(x []float64) float64 { return (x[0] - 30) * (x[0] - 30) }), 30)
		checkMean(t, "the flag", mapDraws(chains, func(x []float64) float64 { return x[1] }), 0.02)
		if slices.ContainsFunc(chains[0], func(x []float64) bool { return x[0] != math.Floor(x[0]) }) {
			t.Errorf("%v left the integers", method)
		}
	}
}

// Geweke's test: data drawn given the parameters, then a step on the parameters given
// the data, must leave the parameters with their prior. The density changes at every step.
func TestConditionalKernelsKeepTheJointDistribution(t *testing.T) {
	for _, c := range []tunedCase{{}, {rough: true}, {move: Move{Method: NUTS}}, {move: Move{Method: RandomWalk}}, {move: Move{Method: Independence}}} {
		space := unboundedSpace(2, !c.rough)
		space.Conditional = true
		recipe, chains := tunedRecipeFor(t, c.move, space, nil), make([][][]float64, 4)
		for i := range chains {
			var y float64 // normal with mean x[0] and log variance x[1]/2
			chain := newTunedChain(t, recipe, knownTarget{dim: 2, logDensity: func(x, g []float64) float64 {
				precision, r := math.Exp(-x[1]/2), y-x[0]
				g[0], g[1] = precision*r-x[0], (precision*r*r-1)/4-x[1]
				return -(x[0]*x[0] + x[1]*x[1] + x[1]/2 + precision*r*r) / 2
			}}, 8, i)
			simulate := func() {
				y, chain.state.Stale = chain.state.X[0]+math.Exp(chain.state.X[1]/4)*chain.rng.NormFloat64(), true
			}
			for simulate(); !chain.warm(); {
				simulate()
			}
			simulate()
			for chain.Freeze(); len(chains[i]) < 10000; chain.step() {
				chains[i] = append(chains[i], slices.Clone(chain.state.X))
				simulate()
			}
		}
		for j := range 2 {
			checkMean(t, c.String(), mapDraws(chains, func(x []float64) float64 { return x[j] }), 0)
			checkMean(t, c.String(), mapDraws(chains, func(x []float64) float64 { return x[j] * x[j] }), 1)
		}
	}
}

func TestSharedModeSearchLeavesChainsIndependent(t *testing.T) {
	c := tunedCase{target: unequalModes(3, 5, 0.7)}
	path := func(recipe *Recipe) []float64 {
		chain := newTunedChain(t, recipe, c.target, 9, 2)
		chain.settle()
		chain.step()
		if notes := chain.report().Notes; !strings.Contains(notes[0], "2 modes") {
			t.Errorf("notes: %v", notes)
		}
		return chain.state.X
	}
	shared := c.recipe(t, nil)
	newTunedChain(t, shared, c.target, 10, 2)
	// Another chain is cancelled at many points of the search, leaving climbs claimed but not made.
	for allowed := 20; allowed < 400; allowed += 30 {
		left, dying := allowed, c.target
		dying.logDensity = func(x, g []float64) float64 {
			if left--; left < 0 {
				panic(interrupted{context.Canceled})
			}
			return c.target.logDensity(x, g)
		}
		if err := Guard(func() error { newTunedChain(t, shared, dying, 9, 0); return nil }); allowed == 20 && !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
	}
	if alone, together := path(c.recipe(t, nil)), path(shared); !slices.Equal(alone, together) {
		t.Errorf("chain 2 reached %v alone, and %v after other chains", alone, together)
	}
}

func TestSearchFindsASecondModeNearby(t *testing.T) {
	for _, target := range []knownTarget{withSecondPart(10, 0.2, 3, 0.5), withSecondPart(20, 0.05, 4, 1)} {
		for seed := range uint64(5) {
			chain := newTunedChain(t, tunedCase{target: target}.recipe(t, nil), target.from(6), seed, 0)
			if notes := chain.report().Notes; !strings.Contains(notes[0], "2 modes") {
				t.Errorf("%s, seed %d: %v", target.name, seed, notes)
			}
		}
	}
}

func TestTunedMovesRefuseWhatTheyCannotDo(t *testing.T) {
	for want, c := range map[string]tunedCase{
		"gradient": {move: Move{Method: NUTS}, target: bentNormal(1), rough: true},
		"21":       {move: Move{Method: NUTS, MaxTreeDepth: 21}, target: bentNormal(1)},
		"257":      {move: Move{Method: NUTS, Metric: DenseMetric}, target: sharedFactor(257, 1)},
		"65":       {move: Move{Method: Independence}, target: sharedFactor(65, 1)},
	} {
		if _, err := prepareTuned(c.move, unboundedSpace(c.target.dim, !c.rough), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want a mention of %s", c, err, want)
		}
	}
}

// plainNormal is the cheapest of densities, so that the sampler's own cost shows.
type plainNormal struct{}

func (plainNormal) LogProb(x []float64) float64      { return -vec.Dot(x, x) / 2 }
func (n plainNormal) LogDensity(x []float64) float64 { return n.LogProb(x) }

// BenchmarkRandomWalk times a step on a 10-dimensional normal. Both sides have the
// same density and generator, and a proposal with a full covariance matrix.
func BenchmarkRandomWalk(b *testing.B) {
	const dim = 10
	b.Run("hastings", func(b *testing.B) {
		chain := &tunedChain{rng: rand.New(rand.NewPCG(1, 1)), state: State{X: make([]float64, dim), Stale: true}}
		recipe := tunedRecipeFor(b, Move{Method: RandomWalk}, unboundedSpace(dim, false), nil)
		kernel, _ := recipe.New(NewEnv(context.Background(), 1, 0), plainNormal{}, chain.state.X)
		chain.Adaptive = kernel.(Adaptive)
		chain.settle()
		batch := make([]float64, 1000*dim)
		for i := 0; b.Loop(); i++ {
			chain.step()
			copy(rowOf(batch, i%1000, dim), chain.state.X)
		}
	})
	b.Run("gonum", func(b *testing.B) {
		source, covariance := rand.NewPCG(1, 1), mat.NewSymDense(dim, nil)
		for i := range dim {
			covariance.SetSym(i, i, 2.38*2.38/dim)
		}
		proposal, _ := samplemv.NewProposalNormal(covariance, source)
		sampler := samplemv.MetropolisHastingser{Initial: make([]float64, dim), Target: plainNormal{}, Proposal: proposal, Src: source}
		batch := mat.NewDense(1000, dim, nil)
		for i := 0; b.Loop(); i++ {
			if i%1000 == 0 {
				sampler.Sample(batch)
			}
		}
	})
}
