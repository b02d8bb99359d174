package sampler

import (
	"cmp"
	"math"
	"slices"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/vec"
)

// ellipsoid is the location and shape of a normal or t distribution.
type ellipsoid struct {
	centre []float64
	root   []float64 // the lower Cholesky factor, by row
}

// newEllipsoid overwrites the covariance. It returns nil if that is not positive definite.
func newEllipsoid(centre, covariance []float64) *ellipsoid {
	if !lowerRoot(covariance, len(centre)) {
		return nil
	}
	return &ellipsoid{centre: centre, root: covariance}
}

// place takes a standard point z to x.
func (e *ellipsoid) place(x, z []float64) {
	copy(x, e.centre)
	vec.MatTVec(x, e.root, z)
}

// standardise undoes place.
func (e *ellipsoid) standardise(z, x []float64) {
	vec.Sub(z, x, e.centre)
	dist.SolveLower(e.root, len(z), z)
}

// widened scales the ellipsoid, and adds to coordinate j noise of some of its standard deviations.
func (e *ellipsoid) widened(factor float64, j int, noise float64) *ellipsoid {
	dim := len(e.centre)
	covariance := make([]float64, dim*dim)
	for i := range dim {
		vec.MatTVec(rowOf(covariance, i, dim), e.root, rowOf(e.root, i, dim))
	}
	covariance[j*dim+j] *= 1 + noise*noise
	vec.Affine(covariance, covariance, factor*factor, 0)
	return cmp.Or(newEllipsoid(e.centre, covariance), e)
}

func (e *ellipsoid) logVolume() (sum float64) {
	for i := range e.centre {
		sum += math.Log(e.root[i*len(e.centre)+i])
	}
	return sum
}

// squaredDistances writes the Mahalanobis distance of each point, squared. Points are
// stored a coordinate at a time, so that each operation serves them all. The
// scratch space z is as large as they are.
func (e *ellipsoid) squaredDistances(dst, points, z []float64) {
	n, dim := len(dst), len(e.centre)
	clear(dst)
	for j, centre := range e.centre {
		root, zj := rowOf(e.root, j, dim), rowOf(z, j, n)
		vec.Affine(zj, rowOf(points, j, n), -1, centre)
		vec.MatVec(zj, z, root[:j])
		vec.Affine(zj, zj, -1/root[j], 0)
		vec.AddProduct(dst, zj, zj)
	}
}

func (e *ellipsoid) squaredDistance(x []float64) float64 {
	z := make([]float64, len(x))
	e.standardise(z, x)
	return vec.Dot(z, z)
}

// leastFall is the least that a log density drops from the centre to so many standard
// deviations away, along each coordinate with the others at their conditional means.
func (e *ellipsoid) leastFall(logDensity func(x []float64) float64, distance float64) float64 {
	dim := len(e.centre)
	x, z, highest := slices.Clone(e.centre), make([]float64, dim), math.Inf(-1)
	top := logDensity(x)
	for j := range 2 * dim {
		row := rowOf(e.root, j/2, dim)
		vec.Affine(z, row, []float64{-distance, distance}[j%2]/math.Sqrt(vec.Dot(row, row)), 0)
		e.place(x, z)
		highest = max(highest, logDensity(x))
	}
	return top - highest
}
