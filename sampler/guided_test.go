package sampler

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hastings/hastings/internal/vec"
)

// The force is no gradient and the coordinates are wrong, so that the Hastings ratio matters.
func TestGuidedMovesAreInvariantUnderAnyForce(t *testing.T) {
	target, rng := logExponential(2), rand.New(rand.NewPCG(5, 5))
	g := newGuidedProposal(NewEnv(t.Context(), 1, 0), &ellipsoid{centre: []float64{0.4, -1}, root: []float64{1.5, 0, 0.6, 0.9}}, 3)
	for i := range g.matrix {
		g.matrix[i] += 0.1 * rng.NormFloat64()
	}
	g.radius = 1.5
	mh := NewMH(&countedDensity{knownTarget: target, scratch: make([]float64, 2)}, g, 2)
	checkInvariant(t, target, drawLogExponential, func(rng *rand.Rand, s *State) { _ = mh.Step(rng, s, &Transition{}) })
}

func TestMonomialsAreAllThereOnce(t *testing.T) {
	m := newMonomials(3, 3)
	got := slices.Clone(m.at([]float64{2, 3, 5}))
	want := []float64{1, 2, 3, 5, 4, 6, 10, 9, 15, 25, 8, 12, 20, 18, 30, 50, 27, 45, 75, 125}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGuideLearnsTheGradient(t *testing.T) {
	const shape = 20
	target, sd := logGamma(3, shape), 1/math.Sqrt(shape)
	mode := &ellipsoid{centre: slices.Repeat([]float64{math.Log(shape)}, 3), root: []float64{sd, 0, 0, sd / 4, sd, 0, 0, 0, sd}}
	g, _ := fitGuide(NewEnv(t.Context(), 1, 0), &countedDensity{knownTarget: target, scratch: make([]float64, 3)}, mode)
	x, gradient, want := make([]float64, 3), make([]float64, 3), make([]float64, 3)
	g.z = []float64{1.5, -1, 0.5}
	g.place(x, g.z)
	target.logDensity(x, gradient)
	vec.MatVec(want, g.root, gradient)
	clear(g.momentum)
	g.push(1)
	// A normal approximation would be out by about 0.2.
	for i, force := range g.momentum {
		if math.Abs(force-want[i]) > 0.03 {
			t.Errorf("the force is %v, want %v", g.momentum, want)
		}
	}
}

func TestGuideIsKeptFromHeavyTailsAndBends(t *testing.T) {
	for _, c := range []struct {
		target knownTarget
		guided bool
	}{{logGamma(3, 20), true}, {logGamma(3, 2), true}, {heavyTails(3), false}, {bentNormal(1), false}, {unequalModes(2, 10, 0.3), false}} {
		chain := newTunedChain(t, tunedCase{target: c.target}.recipe(t, nil), c.target, 1, 0)
		chain.settle()
		if notes := strings.Join(chain.report().Notes, " "); strings.Contains(notes, "polynomial") != c.guided {
			t.Errorf("%s: %s", c.target.name, notes)
		}
	}
}

// These are normal to the eye for four standard deviations, and have fallen by over 9 at six.
func TestAutoFindsALowWideTail(t *testing.T) {
	for _, target := range []knownTarget{withSecondPart(1, 0.01, 0, 100), withSecondPart(3, 0.002, 0, 20)} {
		recipe, chains := tunedCase{target: target}.recipe(t, nil), make([][]float64, 4)
		edge := []float64{-5}
		target.standardise(edge)
		for i := range chains {
			chain := newTunedChain(t, recipe, target, 1, i)
			for chain.settle(); len(chains[i]) < 5000; chain.step() {
				outside := 0.0
				if math.Abs(chain.state.X[0]) > 5 {
					outside = 1
				}
				chains[i] = append(chains[i], outside)
			}
		}
		checkMean(t, "the tail of "+target.name, chains, 2*normalMass(edge[0]))
	}
}

// Beyond 1.5 in the first coordinate the others close in, to a neck that a line from a nearly exact mode does not enter.
func TestGuideIsKeptFromANarrowNeck(t *testing.T) {
	const dim = 20
	target := knownTarget{dim: dim, logDensity: func(x, g []float64) float64 {
		depth := max(x[0]-1.5, 0)
		precision := math.Exp(18 * depth * depth)
		squares := precision * vec.Dot(x[1:], x[1:])
		vec.Affine(g, x, -precision, 0)
		g[0] = -x[0] + 18*depth*(dim-1-squares)
		return -x[0]*x[0]/2 + 9*(dim-1)*depth*depth - squares/2
	}}
	mode, guided := &ellipsoid{centre: slices.Repeat([]float64{0.001}, dim), root: identityMatrix(dim)}, 0
	density := &countedDensity{knownTarget: target, scratch: make([]float64, dim)}
	for seed := range uint64(40) {
		if g, _ := fitGuide(NewEnv(t.Context(), seed, 0), density, mode); g != nil {
			guided++
		}
	}
	if guided > 2 { // a pilot run may never reach the neck
		t.Errorf("%d of 40 chains were guided", guided)
	}
}
