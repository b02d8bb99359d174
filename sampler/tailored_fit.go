package sampler

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/vec"
)

const (
	// A share of the candidates comes from very heavy tails, which keeps target/proposal bounded.
	defensiveDF = 1
	// goodPrice is the evaluations for each effective draw that are not worth improving on.
	goodPrice       = 2
	tailoringRounds = 5
)

// fitQuality is how a proposal did on fresh candidates.
type fitQuality struct {
	price      float64 // evaluations for each effective draw
	acceptance float64
	paretoK    float64 // of target/proposal
}

// tailor fits a proposal to a target by adaptive importance sampling. Each round draws
// from the latest proposal and refits it to all the draws so far.
type tailor struct {
	env      *Env
	rng      *rand.Rand
	target   Density
	proposal *tailoredProposal
	dim      int

	tried      []tMixture
	rows, logs []float64 // every point drawn, and the target's log density there
}

// defended returns the parts together with heavy-tailed copies of the anchors.
func defended(parts, anchors tMixture) tMixture {
	m := parts.scaled(1 - 0.15)
	for _, p := range anchors {
		m = append(m, newTPart(p.ellipsoid, defensiveDF, 0.15*p.weight))
	}
	return m
}

// bodyDF gives tails heavier than a normal's that waste the same share of candidates in any dimension.
func bodyDF(dim int) float64 { return 6 + float64(dim) }

// fit starts from one part for each mode, and returns the best proposal that it
// tried. It gives up early if it is far from matching a rival's price.
func (t *tailor) fit(anchors tMixture, rival float64) (best tMixture, quality fitQuality) {
	parts, n := anchors, (100+25*t.dim)*min(len(anchors), 4)
	for round := range tailoringRounds {
		m := defended(parts, anchors)
		q := t.try(m, n)
		improved := best == nil || q.rating() < 0.9*quality.rating()
		if best == nil || q.rating() < 1.15*quality.rating() { // a later fit has seen more of the tails
			best, quality = m, q
		}
		if q.rating() < goodPrice && (round > 0 || q.paretoK < 0) || round >= 2 && !improved || quality.price > rival*(1+math.Ldexp(8, -round)) ||
			round == tailoringRounds-1 || math.IsInf(q.price, 1) {
			break
		}
		cloud := t.cloud()
		anchors = cloud.refit(t.env, anchors, 2)
		switch {
		case len(anchors) > 1 || round == 0:
			parts = anchors
		case len(parts) == 1:
			parts = cloud.refit(t.env, t.split(anchors[0], cloud), 10)
		default:
			parts = cloud.refit(t.env, parts, 5)
		}
	}
	return best, quality
}

// rating is the price, made worse if the weights have a heavy tail.
func (q fitQuality) rating() float64 {
	if q.paretoK > highParetoK {
		return 3 * q.price
	}
	return q.price
}

// try draws n candidates, keeps them, and judges their weights.
func (t *tailor) try(m tMixture, n int) fitQuality {
	rows, logs, x, z := make([]float64, n*t.dim), make([]float64, n), make([]float64, t.dim), make([]float64, t.dim)
	for i := range logs {
		m.draw(t.rng, x, z)
		copy(rowOf(rows, i, t.dim), x)
		t.proposal.round(x)
		logs[i] = t.target.LogDensity(x)
	}
	t.tried, t.rows, t.logs = append(t.tried, m), append(t.rows, rows...), append(t.logs, logs...)
	weights := importanceWeights(logs, byCoordinate(rows, t.dim), m)
	slices.Sort(weights)
	return judgeWeights(weights)
}

// byCoordinate transposes points that are stored a row each.
func byCoordinate(rows []float64, dim int) []float64 {
	points, n := make([]float64, len(rows)), len(rows)/dim
	for i := range n {
		for j, v := range rowOf(rows, i, dim) {
			points[j*n+i] = v
		}
	}
	return points
}

// importanceWeights gives target/proposal at each point, scaled to add up to 1.
func importanceWeights(logTarget, points []float64, m tMixture) []float64 {
	weights := make([]float64, len(logTarget))
	m.logDensities(weights, points, make([]float64, len(points)+len(weights)))
	vec.Sub(weights, logTarget, weights)
	vec.Affine(weights, weights, 1, -slices.Max(weights))
	vec.Exp(weights, weights)
	vec.Affine(weights, weights, 1/vec.Sum(weights), 0)
	return weights
}

// judgeWeights predicts how an independence chain would do, from sorted weights.
// From a point of weight w it moves with probability a = E min(1, w'/w), and so stays
// for 1/a steps, which makes its autocorrelation time about E(2/a − 1) under the target.
func judgeWeights(weights []float64) fitQuality {
	n := float64(len(weights))
	if !(weights[len(weights)-1] > 0) {
		return fitQuality{price: math.Inf(1), paretoK: math.Inf(1)}
	}
	q, below := fitQuality{paretoK: paretoShape(weights)}, 0.0
	for i, w := range weights {
		if w > 0 {
			a := (below/w + n - float64(i)) / n
			q.acceptance += w * a
			q.price += w * (2/a - 1)
			below += w
		}
	}
	return q
}

// cloud weighs all the draws as if they came from a mixture of the proposals tried.
// The largest weights are cut back, so that no single point sets the fit.
func (t *tailor) cloud() weightedCloud {
	c := weightedCloud{points: byCoordinate(t.rows, t.dim)}
	c.weights = importanceWeights(t.logs, c.points, slices.Concat(t.tried...))
	most := 1 / math.Sqrt(float64(len(c.weights)))
	for i, w := range c.weights {
		c.weights[i] = min(w, most)
	}
	vec.Affine(c.weights, c.weights, 1/vec.Sum(c.weights), 0)
	return c
}

// split seeds several parts within one, so that EM can follow skew and curvature.
func (t *tailor) split(whole tPart, c weightedCloud) tMixture {
	parts := make(tMixture, min(max(20/t.dim, 2), 5))
	for i := range parts {
		e := &ellipsoid{centre: slices.Clone(rowOf(t.rows, dist.RandIndex(t.rng, c.weights), t.dim)), root: whole.root}
		parts[i] = newTPart(e, whole.df, 1/float64(len(parts)))
	}
	return parts
}
