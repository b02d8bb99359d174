package sampler

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/vec"
)

// tPart is a multivariate t with its weight in a mixture.
type tPart struct {
	*ellipsoid
	df, weight float64
	logFactor  float64 // of the weight and the normalising constant, less what all parts share
}

func newTPart(e *ellipsoid, df, weight float64) tPart {
	dim := float64(len(e.centre))
	upper, _ := math.Lgamma((df + dim) / 2)
	lower, _ := math.Lgamma(df / 2)
	return tPart{e, df, weight, math.Log(weight) + upper - lower - dim/2*math.Log(df) - e.logVolume()}
}

func (p *tPart) logDensities(dst, points, scratch []float64) {
	p.squaredDistances(dst, points, scratch)
	vec.Affine(dst, dst, 1/p.df, 1)
	vec.Log(dst, dst)
	vec.Affine(dst, dst, -(p.df+float64(len(p.centre)))/2, p.logFactor)
}

// tMixture is a mixture of multivariate t distributions, whose weights add up to 1.
type tMixture []tPart

// logDensities writes the log density of each point, up to a constant that depends
// only on the dimension. The scratch space has room for one more coordinate than they do.
func (m tMixture) logDensities(dst, points, scratch []float64) {
	part, z := scratch[:len(dst)], scratch[len(dst):]
	m[0].logDensities(dst, points, z)
	for i := 1; i < len(m); i++ {
		m[i].logDensities(part, points, z)
		vec.LogAddExp(dst, dst, part)
	}
}

// draw writes one point to x, using z as scratch.
func (m tMixture) draw(rng *rand.Rand, x, z []float64) {
	i, u := 0, rng.Float64()
	for ; i < len(m)-1 && u >= m[i].weight; i++ {
		u -= m[i].weight
	}
	fillNormal(rng, z)
	vec.Affine(z, z, math.Sqrt(m[i].df/2/dist.GammaRand(rng, m[i].df/2)), 0)
	m[i].place(x, z)
}

// scaled gives the same parts with their weights multiplied by a factor.
func (m tMixture) scaled(factor float64) tMixture {
	out := make(tMixture, len(m))
	for i, p := range m {
		out[i] = newTPart(p.ellipsoid, p.df, factor*p.weight)
	}
	return out
}

func (m tMixture) normalised() tMixture {
	total := 0.0
	for _, p := range m {
		total += p.weight
	}
	return m.scaled(1 / total)
}

// persistMixture visits a mixture of up to most parts, which may be none.
func persistMixture(a *Archive, m *tMixture, dim, most int) {
	n := len(*m)
	if a.Count(&n, most); a.Restoring() {
		*m = make(tMixture, n)
	}
	for i := range *m {
		p := &(*m)[i]
		if a.Restoring() {
			p.ellipsoid = &ellipsoid{centre: make([]float64, dim), root: make([]float64, dim*dim)}
		}
		a.Floats(p.centre)
		a.Floats(p.root)
		if persistFloats(a, &p.df, &p.weight, &p.logFactor); !(p.df >= 1 && p.df <= 1000) {
			a.damaged = true
		}
	}
}

// weightedCloud is a set of points, a coordinate at a time, whose weights add up to 1.
type weightedCloud struct {
	points, weights []float64
}

// refit improves a mixture by steps of EM, matching each part's mean and covariance to
// its share of the cloud. A part leans on its old shape as far as that share is small.
func (c weightedCloud) refit(env *Env, m tMixture, steps int) tMixture {
	n, dim := len(c.weights), len(m[0].centre)
	m = slices.Clone(m)
	shares, total, scratch := make([]float64, n*len(m)), make([]float64, n), make([]float64, n*dim)
	for range steps {
		vec.Fill(total, math.SmallestNonzeroFloat64)
		top := m[0].logFactor
		for i := range m {
			env.Spend(n * dim * dim / 2)
			share := rowOf(shares, i, n)
			m[i].logDensities(share, c.points, scratch)
			vec.Affine(share, share, 1, -top)
			vec.Exp(share, share)
			vec.Add(total, total, share)
		}
		for i := range m {
			share := rowOf(shares, i, n)
			vec.Div(share, share, total)
			vec.Mul(share, share, c.weights)
			m[i] = c.match(m[i], share, scratch, 0.01/float64(len(m)))
		}
		m = m.normalised()
	}
	return m
}

// match fits one part to the cloud under the given weights, which it overwrites.
func (c weightedCloud) match(old tPart, weights, centred []float64, leastWeight float64) tPart {
	n, dim := len(weights), len(old.centre)
	mass := vec.Sum(weights)
	if !(mass > 1e-100) {
		return newTPart(old.ellipsoid, old.df, leastWeight)
	}
	vec.Affine(weights, weights, 1/mass, 0)
	effective := 1 / vec.Dot(weights, weights)
	trust := effective / (effective + float64(2+dim+dim*dim/4))

	centre, covariance := slices.Clone(old.centre), make([]float64, dim*dim)
	for j := range centre {
		x := rowOf(centred, j, n)
		vec.Affine(x, rowOf(c.points, j, n), 1, -centre[j])
		shift := trust * vec.Dot(x, weights)
		centre[j] += shift
		vec.Affine(x, x, 1, -shift)
	}
	vec.Affine(weights, weights, trust, 0)
	vec.Sqrt(weights, weights)
	for j := range centre {
		x, row := rowOf(centred, j, n), rowOf(covariance, j, dim)
		vec.Mul(x, x, weights)
		vec.MatTVec(row[:j+1], centred, x)
		for i := range j + 1 {
			row[i] += (1 - trust) * vec.Dot(rowOf(old.root, i, dim), rowOf(old.root, j, dim))
			covariance[i*dim+j] = row[i]
		}
	}
	if e := newEllipsoid(centre, covariance); e != nil {
		old.ellipsoid = e
	}
	return newTPart(old.ellipsoid, old.df, max(mass, leastWeight))
}
