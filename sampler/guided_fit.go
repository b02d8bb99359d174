package sampler

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/special"
	"github.com/hastings/hastings/internal/vec"
)

const (
	// The polynomial is quadratic if that takes no more than mostTerms, and of a higher degree within richTerms.
	richTerms, mostTerms = 40, 160
	// pilotHeat spreads the pilot chain more widely than the target, so that the fit holds in the tails.
	pilotHeat     = 1.5
	guidingRounds = 4
	// The pilot's acceptance rates: too low to try again, high enough to use, and not worth improving on.
	hopelessAcceptance, usefulAcceptance, fineAcceptance = 0.25, 0.78, 0.85
)

// guideDegree is the degree of the polynomial for a target in so many dimensions.
func guideDegree(dim int) int {
	for degree := 4; degree > 2; degree-- {
		if countMonomials(dim, degree) <= richTerms {
			return degree
		}
	}
	if countMonomials(dim, 2) <= mostTerms {
		return 2
	}
	return 1
}

// pilot is the target to the power 1/pilotHeat. It keeps every point at which it is evaluated, and the gradient there.
type pilot struct {
	target            Smooth
	points, gradients []float64 // a row each
	weights           []float64
	// floor is the log density below which a candidate has gone over a cliff, as a divergent trajectory does.
	floor float64
	fell  bool
}

func (p *pilot) LogDensity(x []float64) float64 {
	p.points, p.gradients = append(p.points, x...), append(p.gradients, x...)
	logDensity := p.target.Gradient(x, p.gradients[len(p.gradients)-len(x):])
	p.fell = p.fell || logDensity < p.floor && !math.IsInf(logDensity, -1)
	return logDensity / pilotHeat
}

// fitGuide runs a short chain with a guided proposal, refits that to the gradients
// at its candidates, and repeats. It returns nil unless most candidates come to be accepted.
func fitGuide(env *Env, target Smooth, mode *ellipsoid) (g *guidedProposal, acceptance float64) {
	if !hasLightTails(target, mode) {
		return nil, 0
	}
	dim, rng := len(mode.centre), rand.New(env.Stream("guiding"))
	g = newGuidedProposal(env, mode, guideDegree(dim))
	top := target.LogDensity(mode.centre)
	p, s := &pilot{target: target, floor: top - divergentEnergy}, State{X: slices.Clone(mode.centre), LogDensity: top / pilotHeat}
	g.heat = pilotHeat
	for round := range guidingRounds {
		last := acceptance
		if acceptance = p.run(rng, g, &s, max(len(g.terms)*4/3, 30)); acceptance < hopelessAcceptance || !p.refit(g) {
			return nil, 0
		}
		// On a curved ridge a later run can do well by chance, where a tailored proposal would do better.
		if round == 1 && dim <= maxTailoredDim && (last+acceptance)/2 < usefulAcceptance {
			return nil, 0
		}
		if round > 0 && (acceptance > fineAcceptance || g.degree == 1) || round > 1 && acceptance < last+0.03 {
			break
		}
	}
	// A guided chain would pass by a narrow neck in silence, where Hamiltonian moves diverge and the run says so.
	if g.heat = 1; acceptance < usefulAcceptance || p.fell {
		return nil, 0
	}
	return g, acceptance
}

// hasLightTails reports whether the log density falls by 9 at six standard deviations, half as far
// as a normal's, and goes on falling, as any concave one does. A guided chain would miss a low, wide
// shelf, or stick there, and such a shelf can hold real mass.
func hasLightTails(target Density, mode *ellipsoid) bool {
	for _, distance := range []float64{6, 18, 100} {
		if mode.leastFall(target.LogDensity, distance) < 9*(1+math.Log(distance/6)) {
			return false
		}
	}
	return true
}

// run takes n steps, and returns their mean probability of acceptance. That of each
// candidate is its weight, so that the fit ignores places where the chain would not go.
func (p *pilot) run(rng *rand.Rand, g *guidedProposal, s *State, n int) (acceptance float64) {
	dim := len(s.X)
	mh := NewMH(p, g, dim)
	for range n {
		var t Transition
		_ = mh.Step(rng, s, &t) // it cannot fail
		acceptance += t.Acceptance / float64(n)
		if kept := len(p.weights) * dim; t.Acceptance > 0 && special.IsFinite(vec.Sum(p.gradients[kept:])) {
			p.weights = append(p.weights, t.Acceptance)
		} else {
			p.points, p.gradients = p.points[:kept], p.gradients[:kept]
		}
	}
	return acceptance
}

// refit moves the proposal's coordinates to suit the points, and regresses the force on
// their monomials. It reports whether the arithmetic held.
func (p *pilot) refit(g *guidedProposal) bool {
	dim, n, terms := len(g.z), len(p.weights), len(g.terms)
	if g.ellipsoid = p.shape(g.env, dim); g.ellipsoid == nil {
		return false
	}
	g.env.Spend(terms * terms * (n + terms) / 8)
	design, responses, radii := make([]float64, terms*n), make([]float64, dim*n), make([]float64, n)
	for i, weight := range p.weights {
		g.standardise(g.z, rowOf(p.points, i, dim))
		radii[i] = math.Sqrt(vec.Dot(g.z, g.z))
		// The response is the force less a standard normal's, so that the ridge shrinks towards that.
		copy(g.force, g.z)
		vec.MatVec(g.force, g.root, rowOf(p.gradients, i, dim))
		root := math.Sqrt(weight)
		for k, term := range g.at(g.z) {
			design[k*n+i] = root * term
		}
		for j, response := range g.force {
			responses[j*n+i] = root * response
		}
	}
	slices.Sort(radii)
	g.radius = radii[n*85/100]
	if !ridgeRegression(g.matrix, design, responses, n) {
		return false
	}
	vec.Sub(g.linearPart(), g.linearPart(), identityMatrix(dim))
	return true
}

// ridgeRegression writes each predictor's coefficients together, one for each response. The
// predictors and the responses are columns of length n. It reports whether the result is finite.
func ridgeRegression(dst, predictors, responses []float64, n int) bool {
	const penalty = 0.5
	size, outputs := len(predictors)/n, len(responses)/n
	products, coefs := make([]float64, size*size), make([]float64, size)
	for k := range size {
		vec.MatTVec(rowOf(products, k, size)[:k+1], predictors, rowOf(predictors, k, n))
		products[k*size+k] += penalty
	}
	if !dist.Cholesky(products, size) {
		return false
	}
	for j := range outputs {
		clear(coefs)
		vec.MatTVec(coefs, predictors, rowOf(responses, j, n))
		dist.SolveLower(products, size, coefs)
		dist.SolveLowerT(products, size, coefs)
		for k, c := range coefs {
			dst[k*outputs+j] = c
		}
	}
	return special.IsFinite(vec.Sum(dst))
}

// shape is the normal nearest to the points in Fisher divergence, or nil if there is none.
func (p *pilot) shape(env *Env, dim int) *ellipsoid {
	centred := func(rows []float64) (deviations, mean []float64) {
		deviations, mean = make([]float64, len(rows)), make([]float64, dim)
		vec.MatVec(mean, rows, p.weights)
		vec.Affine(mean, mean, 1/vec.Sum(p.weights), 0)
		for i, weight := range p.weights {
			row := rowOf(deviations, i, dim)
			vec.Sub(row, rowOf(rows, i, dim), mean)
			vec.Affine(row, row, math.Sqrt(weight), 0)
		}
		return deviations, mean
	}
	draws, centre := centred(p.points)
	gradients, _ := centred(p.gradients)
	sample := fisherSample{dim: dim, draws: draws, gradients: gradients, env: env}
	return newEllipsoid(centre, sample.fit(slices.Repeat([]float64{1}, dim), dim).covariance())
}
