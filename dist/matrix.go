package dist

import (
	"math"
	"math/rand/v2"

	"github.com/hastings/hastings/internal/vec"
)

// Matrices here are n by n, stored by row. None of these functions allocates.

// Cholesky replaces the symmetric matrix a by the lower triangular L for which
// a = L L'. It reads only the lower triangle, and zeroes the upper one. It
// returns false, leaving a part done, if a is not positive definite.
func Cholesky(a []float64, n int) bool {
	// Each column is worked out in the upper triangle, where it lies in a row.
	for j := range n {
		left, column := a[j*n:][:j], a[j*n+j:(j+1)*n]
		for i := range column {
			column[i] = -a[(j+i)*n+j]
		}
		vec.BlockVec(column, a[j:], n, left)
		if !isPositive(-column[0]) {
			return false
		}
		pivot := math.Sqrt(-column[0])
		column[0] = pivot
		for i := 1; i < len(column); i++ {
			column[i] /= -pivot
			a[(j+i)*n+j] = column[i]
		}
	}
	for j := range n {
		clear(a[j*n+j+1 : (j+1)*n])
	}
	return true
}

// Invert writes to dst the inverse of L L', where L is lower triangular. The scratch space has n elements.
func Invert(dst, l []float64, n int, scratch []float64) {
	// The lower triangle becomes that of the inverse of L, from the top, and then of the result, from the bottom.
	clear(dst[:n*n])
	for i := range n {
		row := dst[i*n:][:i+1]
		vec.BlockVec(row, dst, n, l[i*n:][:i])
		row[i] = -1
		vec.Affine(row, row, -1/l[i*n+i], 0)
	}
	for i := n - 1; i >= 0; i-- {
		row, below := dst[i*n:][:i+1], scratch[:n-1-i]
		for k := range below {
			below[k] = -l[(i+1+k)*n+i]
		}
		vec.BlockVec(row, dst[(i+1)*n:], n, below)
		vec.Affine(row, row, 1/l[i*n+i], 0)
		for j, x := range row {
			dst[j*n+i] = x
		}
	}
}

// SolveLower replaces b by the x for which L x = b, where L is lower triangular.
func SolveLower(l []float64, n int, b []float64) {
	for i := range n {
		b[i] = (b[i] - dot(b[:i], l[i*n:])) / l[i*n+i]
	}
}

// SolveLowerT replaces b by the x for which L' x = b, where L is lower triangular.
func SolveLowerT(l []float64, n int, b []float64) {
	for i := n - 1; i >= 0; i-- {
		x := b[i] / l[i*n+i]
		b[i] = x
		if i >= longRow {
			vec.AddScaled(b[:i], -x, l[i*n:])
			continue
		}
		for j, v := range l[i*n : i*n+i] {
			b[j] -= v * x
		}
	}
}

// RandWishart writes to dst a Wishart draw with mean df·inverse(rate), for
// df > n - 1. cholRate is the Cholesky factor of rate, and scratch has n·n elements.
func RandWishart(rng *rand.Rand, df float64, cholRate []float64, n int, dst, scratch []float64) {
	// Bartlett's decomposition: the sum of v v' over the columns v of L'⁻¹A,
	// where A is lower triangular with chi diagonal and normal entries below.
	clear(dst[:n*n])
	for k := range n {
		v := scratch[k*n : (k+1)*n]
		clear(v[:k])
		v[k] = math.Sqrt(2 * GammaRand(rng, (df-float64(k))/2))
		for i := k + 1; i < n; i++ {
			v[i] = rng.NormFloat64()
		}
		SolveLowerT(cholRate, n, v)
		for i, vi := range v {
			for j, vj := range v {
				dst[i*n+j] += vi * vj
			}
		}
	}
}

// longRow is the length from which a vector kernel beats a loop.
const longRow = 10

// dot is the inner product of a with the start of b.
func dot(a, b []float64) float64 {
	if b = b[:len(a)]; len(a) >= longRow {
		return vec.Dot(a, b)
	}
	total := 0.0
	for i, v := range a {
		total += v * b[i]
	}
	return total
}
