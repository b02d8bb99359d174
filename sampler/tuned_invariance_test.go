package sampler

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hastings/hastings/internal/vec"
)

// checkInvariant starts many chains at exact draws and moves each twice. The results
// must be exact draws still. They are independent, so the tolerances are exact too.
func checkInvariant(t *testing.T, target knownTarget, draw func(rng *rand.Rand, x []float64), step func(rng *rand.Rand, s *State)) {
	t.Helper()
	const n = 60_000
	cuts := []float64{-2, -1, 0, 1, 2}
	rng, s := rand.New(rand.NewPCG(11, 11)), State{X: make([]float64, target.dim)}
	below, squares, moved := make([]float64, target.dim*len(cuts)), 0.0, 0
	for range n {
		draw(rng, s.X)
		first := s.X[0]
		s.Stale = true
		step(rng, &s)
		if step(rng, &s); s.X[0] != first {
			moved++
		}
		target.standardise(s.X)
		squares += vec.Dot(s.X, s.X)
		for i := range below {
			if s.X[i/len(cuts)] <= cuts[i%len(cuts)] {
				below[i]++
			}
		}
	}
	for i, count := range below {
		if p := normalMass(cuts[i%len(cuts)]); math.Abs(count-n*p) > 4.2*math.Sqrt(n*p*(1-p)) {
			t.Errorf("coordinate %d has %.4f below its %.4f quantile", i/len(cuts), count/n, p)
		}
	}
	if df := float64(n * target.dim); math.Abs(squares-df) > 4.2*math.Sqrt(2*df) {
		t.Errorf("the mean square is %.4f, want 1", squares/df)
	}
	if moved < n/3 {
		t.Errorf("only %d of %d chains moved", moved, n)
	}
}

func drawLogExponential(rng *rand.Rand, x []float64) {
	for i := range x {
		x[i] = math.Log(rng.ExpFloat64())
	}
}

// The steps are long and the metrics wrong, so that errors in energy are large and
// the choice of a point matters.
func TestHamiltonianMovesAreInvariant(t *testing.T) {
	target := logExponential(2)
	for name, c := range map[string]struct {
		metric   metric
		step     float64
		harmonic bool
		steps    int // 0 for NUTS
	}{
		"NUTS, diagonal":            {metric: metric{scale: []float64{1.5, 0.4}}, step: 0.8},
		"NUTS, dense":               {metric: metric{scale: []float64{1, 1}, full: []float64{1.4, 0.3, -0.5, 0.6}}, step: 0.7, harmonic: true},
		"NUTS, low rank":            {metric: metric{scale: []float64{1, 0.5}, basis: []float64{0.6, 0.8}, stretch: []float64{1}}, step: 0.4, harmonic: true},
		"set length, dense":         {metric: metric{scale: []float64{1, 1}, full: []float64{1.4, 0.3, -0.5, 0.6}}, step: 0.9, harmonic: true, steps: 3},
		"set length, often retried": {metric: metric{scale: []float64{2, 0.5}}, step: 1.2, steps: 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHamiltonian(NewEnv(context.Background(), 1, 0), &countedDensity{knownTarget: target}, 2, 5)
			carve(2, &c.metric.along, &c.metric.spare)
			h.metric, h.harmonic = &c.metric, c.harmonic
			h.setStep(c.step)
			checkInvariant(t, target, drawLogExponential, func(rng *rand.Rand, s *State) {
				var record Transition
				if h.enter(s); c.steps > 0 {
					h.travel(rng, c.step, c.steps, &record)
				} else {
					h.noUTurn(rng, 5, &record)
				}
				h.leave(s, &record)
			})
		})
	}
}

func TestTunedKernelsAreInvariant(t *testing.T) {
	for _, c := range []tunedCase{
		{}, {rough: true}, {move: Move{Method: NUTS}}, {move: Move{Method: RandomWalk}}, {move: Move{Method: Independence}},
	} {
		c.target = logExponential(2)
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			chain := newTunedChain(t, c.recipe(t, nil), c.target, 12, 0)
			chain.settle()
			k, ok := chain.Adaptive.(*autoKernel)
			if warped, isWarped := chain.Adaptive.(*warpedKernel); isWarped {
				k, ok = warped.autoKernel, true
			}
			if ok && k.localChance > 0 {
				k.localChance = 0.5
			}
			checkInvariant(t, c.target, drawLogExponential, func(rng *rand.Rand, s *State) { _ = chain.Step(rng, s, &Transition{}) })
		})
	}
}

// The modes overlap and differ in width, so that their local moves differ and often cross.
func TestLocalMovesAmongModesAreInvariant(t *testing.T) {
	const gap, sd = 0.9, 0.25
	c := tunedCase{target: unequalModes(1, gap, sd)}
	chain := newTunedChain(t, c.recipe(t, nil), c.target, 13, 0)
	chain.settle()
	k := chain.Adaptive.(*autoKernel)
	if len(k.locals) != 2 {
		t.Fatalf("found %d modes, want 2", len(k.locals))
	}
	checkInvariant(t, c.target, func(rng *rand.Rand, x []float64) {
		if x[0] = gap + rng.NormFloat64(); rng.Float64() < 0.3 {
			x[0] = -gap + sd*rng.NormFloat64()
		}
	}, func(rng *rand.Rand, s *State) { _ = k.moveLocally(rng, s, &Transition{}) })
}

func TestTreeKnowsItsEndsAndSum(t *testing.T) {
	const depth = 5
	h := newHamiltonian(NewEnv(context.Background(), 1, 0), &countedDensity{knownTarget: logExponential(3)}, 3, depth)
	rng := rand.New(rand.NewPCG(1, 1))
	h.setStep(0.001) // too short to turn
	h.enter(&State{X: []float64{1, 0, -1}, Stale: true})
	for range 20 {
		var record Transition
		h.noUTurn(rng, depth, &record)
		back, front := h.ends[0].momentum, h.ends[1].momentum
		if !slices.Equal(h.tree.last, front) {
			back, front = front, back
		}
		if !record.Saturated || !slices.Equal(h.tree.first, back) || !slices.Equal(h.tree.last, front) {
			t.Fatalf("the tree's ends are %v and %v, want %v and %v", h.tree.first, h.tree.last, back, front)
		}
		missing := slices.Clone(h.tree.sum)
		for range 1 << depth {
			vec.Sub(missing, missing, h.ends[0].momentum)
			h.leapfrog(h.ends[0], 1, h.initial, &record)
		}
		if vec.Dot(missing, missing) > 1e-20 {
			t.Fatalf("the sum of the momenta is out by %v", missing)
		}
	}
}

func TestHarmonicStepsAreExactOnANormal(t *testing.T) {
	h := newHamiltonian(NewEnv(context.Background(), 1, 0), &countedDensity{knownTarget: sharedFactor(500, 1)}, 500, 5)
	rng, s, record := rand.New(rand.NewPCG(1, 1)), State{X: make([]float64, 500), Stale: true}, Transition{}
	fillNormal(rng, s.X)
	h.harmonic = true
	h.enter(&s)
	h.travel(rng, math.Pi/3, 3, &record)
	if vec.Add(s.X, s.X, h.here.x); vec.Dot(s.X, s.X) > 1e-20 || record.Acceptance < 1-1e-9 {
		t.Errorf("half a turn missed -x by %g, with acceptance %v", vec.Dot(s.X, s.X), record.Acceptance)
	}
}

func TestFisherMetricIsExactForANormal(t *testing.T) {
	const dim, n = 6, 12
	target, rng := scaledChain(dim, 0.9, 1e6), rand.New(rand.NewPCG(2, 2))
	sample := fisherSample{dim: dim, draws: make([]float64, n*dim), gradients: make([]float64, n*dim), env: NewEnv(context.Background(), 1, 0)}
	scale := func(i int) float64 { return math.Pow(1e6, 2*float64(i)/(dim-1)-1) }
	for i := range sample.draws { // not from the target
		sample.draws[i] = rng.Float64() * scale(i%dim)
	}
	centreRows(sample.draws, dim)
	for i := range n {
		target.logDensity(rowOf(sample.draws, i, dim), rowOf(sample.gradients, i, dim))
	}
	m := sample.fit(slices.Repeat([]float64{1}, dim), dim)
	for i := range dim {
		for j := range dim {
			got := vec.Dot(rowOf(m.full, i, dim), rowOf(m.full, j, dim)) / scale(i) / scale(j)
			if want := math.Pow(0.9, math.Abs(float64(i-j))); math.Abs(got-want) > 0.02 {
				t.Errorf("correlation %d,%d = %.4f, want %.4f", i, j, got, want)
			}
		}
	}
}

func TestParetoShapeRecoversTheTail(t *testing.T) {
	for _, k := range []float64{-0.5, 0.3, 0.7, 1.2} {
		quantiles := make([]float64, 100_000)
		for i := range quantiles {
			quantiles[i] = (math.Pow(1-(float64(i)+0.5)/float64(len(quantiles)), -k) - 1) / k
		}
		if got := paretoShape(quantiles); math.Abs(got-k) > 0.02 {
			t.Errorf("k = %.3f, want %v", got, k)
		}
	}
}

func TestPoorTailsAreWarnedOfOrAvoided(t *testing.T) {
	report := func(method Method, target knownTarget) Report {
		c := tunedCase{move: Move{Method: method}, target: target}
		chain := newTunedChain(t, c.recipe(t, nil), target, 14, 0)
		chain.settle()
		return chain.report()
	}
	if r := report(Independence, funnelOf(10, 1)); len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "Pareto k") {
		t.Errorf("independence on a funnel: %v", r)
	}
	if r := report(Independence, logExponential(2)); len(r.Warnings) > 0 || !strings.Contains(r.Notes[0], "Pareto k") {
		t.Errorf("independence on a skewed target: %v", r)
	}
	if r := report(Auto, funnelOf(10, 1)); len(r.Warnings) > 0 || strings.Contains(r.Notes[0], "independent") {
		t.Errorf("auto on a funnel: %v", r)
	}
}

// Divergences come in bursts along a chain, so they are counted on single steps from exact draws.
func TestDivergencesRaiseTheTargetAcceptance(t *testing.T) {
	const bend, chains = 1.5, 200
	divergences := func(move Move) (counts []float64, raised []bool) {
		c := tunedCase{move: move, target: bentNormal(bend)}
		for i := range chains {
			chain, count := newTunedChain(t, c.recipe(t, nil), c.target, 15, i), 0.0
			chain.settle()
			for range 300 {
				fillNormal(chain.rng, chain.state.X)
				chain.state.X[1] += bend * chain.state.X[0] * chain.state.X[0]
				chain.state.Stale = true
				if chain.step(); chain.last.Divergent {
					count++
				}
			}
			counts, raised = append(counts, count), append(raised, strings.Contains(chain.report().Notes[0], "raised"))
		}
		return counts, raised
	}
	// The two runs are the same until a trial fails.
	held, heldRaised := divergences(Move{Method: NUTS, TargetAcceptance: defaultNUTSAcceptance})
	free, raised := divergences(Move{Method: NUTS})
	var n, before, after float64
	for i := range chains {
		if raised[i] {
			n, before, after = n+1, before+held[i], after+free[i]
		}
	}
	if slices.Contains(heldRaised, true) || n < chains/10 || 2*after > before {
		t.Errorf("%v chains raised their target, which took their divergences from %v to %v", n, before, after)
	}
}
