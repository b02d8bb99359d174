package sampler

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/vec"
)

const (
	// defensiveShare of the candidates come from the guards, whose degrees of freedom are usually defensiveDF.
	defensiveShare, defensiveDF = 0.15, 3
	// Prices are evaluations for each effective draw. A good one is not worth improving on.
	goodPrice, excellentPrice, hopelessPrice = 2, 3, 40
	// lowParetoK is a tail that is light enough to ignore.
	lowParetoK      = 0.3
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
	tailDF   float64
	close    bool // the target is known to be nearly normal at its modes

	tried      []tMixture
	rows, logs []float64 // every point drawn, and the target's log density there
}

// defended gives a share of the weight to wide, heavy-tailed copies of the anchors,
// which keeps target/proposal bounded. In few dimensions there is also a copy stretched
// along each coordinate, since a vague prior on a scale leaves a long, low shelf there.
func (t *tailor) defended(parts, anchors tMixture, share float64) tMixture {
	const widening, stretch = 1.3, 5
	var guards tMixture
	for _, p := range anchors {
		guards = append(guards, newTPart(p.widened(widening, 0, 0), t.tailDF, p.weight))
		if len(anchors) == 1 && t.dim <= maxTailoredDim {
			for j := range t.dim {
				guards = append(guards, newTPart(p.widened(1, j, stretch), t.tailDF, 2/float64(t.dim)))
			}
		}
	}
	return slices.Concat(parts.scaled(1-share), guards.normalised().scaled(share))
}

// chooseTails takes Cauchy tails only for a target that falls slowly far out along some
// axis. Elsewhere they would only send candidates to where arithmetic breaks down.
func (t *tailor) chooseTails(e *ellipsoid) {
	const far, slightFall = 100, 25 // in standard deviations, and in log density
	height := func(x []float64) float64 {
		t.proposal.round(x)
		return t.target.LogDensity(x)
	}
	if e.leastFall(height, far) < slightFall {
		t.tailDF = 1
	}
}

// bodyDF gives tails heavier than a normal's that waste the same share of candidates in any dimension.
func bodyDF(dim int) float64 { return 6 + float64(dim) }

// fit starts from one part for each mode, and returns the best proposal that it
// tried. It gives up early on a hopeless fit.
func (t *tailor) fit(anchors tMixture) (best tMixture, quality fitQuality) {
	parts, n := anchors, (120+25*t.dim)*min(len(anchors), 4)
	t.chooseTails(anchors[0].ellipsoid)
	for round := range tailoringRounds {
		share := defensiveShare
		if round == 0 && !t.close {
			share = 0.5 // to find what the mode's curvature does not show
		}
		m := t.defended(parts, anchors, share)
		q := t.try(m, n)
		improved := best == nil || q.rating() < 0.9*quality.rating()
		if best == nil || q.rating() < 1.15*quality.rating() { // a later fit has seen more of the tails
			best, quality = m, q
		}
		good := q.price < goodPrice && q.paretoK < lowParetoK && (round > 0 || t.close)
		hopeless := math.IsInf(q.price, 1) || round > 0 && quality.price > hopelessPrice
		if good || hopeless || round > 1 && !improved || round == tailoringRounds-1 {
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

// excellent reports whether no local move is likely to do better.
func (q fitQuality) excellent() bool {
	return q.price > 0 && q.price < excellentPrice && q.paretoK <= highParetoK
}

// rating is the price, made worse if the weights have a heavy tail.
func (q fitQuality) rating() float64 {
	return q.price * (1 + 2*min(max(q.paretoK-lowParetoK, 0), 1))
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
