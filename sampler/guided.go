package sampler

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/hastings/hastings/internal/vec"
)

// guidedProposal follows a Hamiltonian trajectory under a cheap stand-in for the
// target's gradient, so that a distant candidate costs one evaluation of the density.
//
// Leapfrog steps are reversible and preserve volume under any force that depends on
// position alone. So the Hastings ratio is that of the momentum's normal density at
// the two ends, and a poor stand-in costs only rejections.
type guidedProposal struct {
	env *Env
	// The trajectory runs in the standard coordinates of this normal approximation.
	*ellipsoid
	// The force is matrix × the monomials of z. Beyond the radius it stays as it is
	// at the edge, which gives the stand-in heavier tails than a normal's.
	monomials
	matrix []float64 // by column
	radius float64
	// heat is the variance of the momentum. Above 1, the proposal suits the target to the power 1/heat.
	heat float64

	z, within, momentum, force []float64
}

const guidedSteps = 4

// newGuidedProposal begins with the force of the normal approximation itself.
func newGuidedProposal(env *Env, normal *ellipsoid, degree int) *guidedProposal {
	dim := len(normal.centre)
	g := &guidedProposal{env: env, ellipsoid: normal, monomials: newMonomials(dim, degree), heat: 1, radius: math.Sqrt(float64(dim)) + 3}
	carve(dim, &g.z, &g.within, &g.momentum, &g.force)
	g.matrix = make([]float64, dim*len(g.terms))
	vec.Affine(g.linearPart(), identityMatrix(dim), -1, 0)
	return g
}

func (g *guidedProposal) linearPart() []float64 { return g.matrix[len(g.z):][:len(g.z)*len(g.z)] }

func (g *guidedProposal) Propose(rng *rand.Rand, x, y []float64) float64 {
	g.env.Spend(100 + guidedSteps*(len(g.terms)+len(g.matrix)/8))
	g.standardise(g.z, x)
	fillNormal(rng, g.momentum)
	before := vec.Dot(g.momentum, g.momentum)
	vec.Affine(g.momentum, g.momentum, math.Sqrt(g.heat), 0)
	drift, kick := harmonicStep(jitter(rng) * turnShare * math.Pi / guidedSteps)
	g.push(kick)
	for step := 1; step <= guidedSteps; step++ {
		if vec.AddScaled(g.z, drift, g.momentum); step < guidedSteps {
			g.push(2 * kick)
		}
	}
	g.push(kick)
	g.place(y, g.z)
	return (before - vec.Dot(g.momentum, g.momentum)/g.heat) / 2
}

// push adds the force at z, times a duration, to the momentum.
func (g *guidedProposal) push(duration float64) {
	clear(g.force)
	vec.MatVec(g.force, g.matrix, g.termsAt(g.z))
	vec.AddScaled(g.momentum, duration, g.force)
}

// termsAt returns the monomials at the point nearest to z within the radius.
func (g *guidedProposal) termsAt(z []float64) []float64 {
	if squared := vec.Dot(z, z); squared > g.radius*g.radius {
		vec.Affine(g.within, z, g.radius/math.Sqrt(squared), 0)
		z = g.within
	}
	return g.at(z)
}

func (g *guidedProposal) String() string {
	return fmt.Sprintf("Hamiltonian trajectories on a polynomial of degree %d fitted to the gradient", g.degree)
}
