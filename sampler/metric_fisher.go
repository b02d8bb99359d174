package sampler

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hastings/hastings/internal/special"
	"github.com/hastings/hastings/internal/vec"
)

// The metric is chosen to minimise the Fisher divergence E|z + force|² between the
// target, seen through the metric, and a standard normal (Seyboldt and others,
// arXiv 2603.18845). The covariance Σ that does so solves Σ Cov(gradient) Σ = Cov(x).
// For a normal target that is exact as soon as there are more draws than dimensions.
const (
	// maxDenseDim is the most coordinates for which a dense metric can be asked for.
	maxDenseDim = 256
	// maxRank is the most directions that a low-rank metric corrects.
	maxRank = 48
	// maxScaleGrowth guards against a gradient that has been constant so far.
	maxScaleGrowth = 30
	// ridge gives a variance of 1 to directions in which nothing has been seen.
	ridge = 1e-7
)

// fisherSample holds centred draws and their gradients, a row each. Fitting rescales them.
type fisherSample struct {
	dim              int
	draws, gradients []float64
	env              *Env
}

func (f *fisherSample) size() int { return len(f.draws) / f.dim }

// fit returns the best metric that corrects at most rank directions. A coordinate
// about which the sample says nothing keeps its old scale.
func (f *fisherSample) fit(oldScale []float64, rank int) *metric {
	m := newMetric(f.dim)
	spread, steepness := laggedProducts(f.draws, f.dim, 0), laggedProducts(f.gradients, f.dim, 0)
	scale := make([]float64, f.dim)
	for i, old := range oldScale {
		sd := math.Sqrt(spread[i] / float64(f.size()))
		scale[i] = min(math.Sqrt(math.Sqrt(spread[i])/math.Sqrt(steepness[i])), maxScaleGrowth*max(old, sd))
		if !(scale[i] > 0 && special.IsFinite(scale[i])) {
			scale[i] = old
		}
	}
	f.rescale(m, scale)
	switch {
	case rank >= f.dim:
		f.correct(m, mat.NewDense(f.dim, f.dim, identityMatrix(f.dim)))
	case rank > 0:
		// Strong correlations put the scales out in all the other directions too,
		// and with that undone the correlations are seen more sharply.
		basis := f.worstDirections(rank)
		for range 2 {
			if change := f.scalesOutside(scale, basis); change < 0.002 || !special.IsFinite(change) {
				break
			}
			f.rescale(m, scale)
			basis = f.worstDirections(rank)
		}
		f.correct(m, basis)
	}
	return m
}

// rescale moves a factor for each coordinate out of the sample and into the metric.
func (f *fisherSample) rescale(m *metric, by []float64) {
	vec.Mul(m.scale, m.scale, by)
	for i := range f.size() {
		x, g := rowOf(f.draws, i, f.dim), rowOf(f.gradients, i, f.dim)
		vec.Div(x, x, by)
		vec.Mul(g, g, by)
	}
}

// worstDirections returns, a row each, the leading principal components of
// x + gradient. Along a direction with variance λ that has variance λ + 1/λ − 2, so
// they are the directions that are too wide or too narrow. Subspace iteration finds
// them in time linear in the dimension.
func (f *fisherSample) worstDirections(rank int) *mat.Dense {
	d, n := f.dim, f.size()
	residuals, basis, weights := make([]float64, n*d), make([]float64, rank*d), make([]float64, n)
	vec.Add(residuals, f.draws, f.gradients)
	for k := range rank {
		copy(rowOf(basis, k, d), rowOf(residuals, k*n/rank, d))
	}
	for range 3 {
		for k := range rank {
			f.env.Spend(n * d / 4)
			u := rowOf(basis, k, d)
			orthonormalise(u, basis[:k*d])
			clear(weights)
			vec.MatTVec(weights, residuals, u)
			clear(u)
			vec.MatVec(u, residuals, weights)
			orthonormalise(u, basis[:k*d])
		}
	}
	return mat.NewDense(rank, d, basis)
}

// orthonormalise makes u a unit vector at right angles to some others, or zero if
// nothing is left of it. A second pass removes what rounding left in the first.
func orthonormalise(u, others []float64) {
	for pass := range 2 {
		for other := range slices.Chunk(others, len(u)) {
			vec.AddScaled(u, -vec.Dot(u, other), other)
		}
		if norm := math.Sqrt(vec.Dot(u, u)); norm > 0.5*float64(pass) {
			vec.Affine(u, u, 1/norm, 0)
		} else {
			clear(u)
		}
	}
}

// project gives the coordinates of each row of a sample in a basis.
func (f *fisherSample) project(rows []float64, basis *mat.Dense) *mat.Dense {
	rank, _ := basis.Dims()
	projected := mat.NewDense(f.size(), rank, nil)
	for i := range f.size() {
		f.env.Spend(rank * f.dim / 8)
		vec.MatTVec(projected.RawRowView(i), basis.RawMatrix().Data, rowOf(rows, i, f.dim))
	}
	return projected
}

// scalesOutside writes the best scales for what a basis leaves out of the sample,
// and returns the mean square of their logs.
func (f *fisherSample) scalesOutside(scale []float64, basis *mat.Dense) (change float64) {
	outside := func(rows []float64) []float64 {
		inside, rest := f.project(rows, basis), slices.Clone(rows)
		inside.Scale(-1, inside)
		for i := range f.size() {
			vec.MatVec(rowOf(rest, i, f.dim), basis.RawMatrix().Data, inside.RawRowView(i))
		}
		return laggedProducts(rest, f.dim, 0)
	}
	spread, steepness := outside(f.draws), outside(f.gradients)
	floor := 1e-12 * float64(f.size()) // so that a coordinate with nothing left keeps its scale
	for i := range scale {
		log := math.Log((spread[i]+floor)/(steepness[i]+floor)) / 4
		scale[i] = math.Exp(log)
		change += log * log / float64(f.dim)
	}
	return change
}

// correct solves for Σ within the span of a basis, and gives the metric those of
// its eigenvectors whose eigenvalues stand out from the noise.
func (f *fisherSample) correct(m *metric, basis *mat.Dense) {
	rank, _ := basis.Dims()
	x, g := f.project(f.draws, basis), f.project(f.gradients, basis)
	f.env.Spend(20 * rank * rank * rank)
	variances, vectors, agreement, ok := geometricMean(ridgedCovariance(x), ridgedCovariance(g))
	if !ok {
		return
	}
	noise := math.Ln2
	if rank == f.dim {
		// What is left of the divergence, which is 0 for a normal target, sets the noise.
		n := float64(f.size())
		left := 2 * (agreement + vec.Dot(f.draws, f.gradients)/n)
		noise = min(noise, 0.02+math.Sqrt(max(left, 0)/n))
	}
	for k, variance := range variances {
		if variance > 0 && math.Abs(math.Log(variance)) > noise {
			direction := make([]float64, f.dim)
			vec.MatVec(direction, basis.RawMatrix().Data, mat.Col(nil, k, vectors))
			m.basis, m.stretch = append(m.basis, direction...), append(m.stretch, math.Sqrt(variance)-1)
		}
	}
	m.multiplyOut()
}

func ridgedCovariance(rows *mat.Dense) *mat.SymDense {
	n, d := rows.Dims()
	covariance := mat.NewSymDense(d, nil)
	for j := range d {
		sums := rowOf(covariance.RawSymmetric().Data, j, d)
		vec.MatVec(sums, rows.RawMatrix().Data, mat.Col(nil, j, rows))
		vec.Affine(sums, sums, 1/float64(n), 0)
		sums[j] += ridge
	}
	return covariance
}

// geometricMean gives the eigenvalues and eigenvectors of the Σ with Σ G Σ = X, and
// the trace of Σ G. With G = R'R, that Σ is R⁻¹ (R X R')^½ R⁻ᵀ.
func geometricMean(x, g *mat.SymDense) (values []float64, vectors *mat.Dense, trace float64, ok bool) {
	var factor mat.Cholesky
	if !special.IsFinite(x.Trace()*g.Trace()) || !factor.Factorize(g) {
		return nil, nil, 0, false
	}
	var inner, half mat.Dense
	inner.Product(factor.RawU(), x, factor.RawU().T())
	if values, vectors, ok = eigenpairs(&inner); !ok {
		return nil, nil, 0, false
	}
	for k, v := range values {
		values[k] = math.Sqrt(max(v, ridge*ridge))
	}
	trace = vec.Sum(values)
	vectors.Apply(func(_, k int, v float64) float64 { return v * math.Sqrt(values[k]) }, vectors)
	if half.Solve(factor.RawU(), vectors) != nil {
		return nil, nil, 0, false
	}
	inner.Mul(&half, half.T())
	values, vectors, ok = eigenpairs(&inner)
	return values, vectors, trace, ok
}

func eigenpairs(symmetric *mat.Dense) (values []float64, vectors *mat.Dense, ok bool) {
	var eigen mat.EigenSym
	if raw := symmetric.RawMatrix(); !eigen.Factorize(mat.NewSymDense(raw.Rows, raw.Data), true) {
		return nil, nil, false
	}
	vectors = &mat.Dense{}
	eigen.VectorsTo(vectors)
	return eigen.Values(nil), vectors, true
}
