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
	// A column at a time, as its inner products do not wait for each other.
	for j := range n {
		row := a[j*n : (j+1)*n]
		pivot := row[j] - dot(row[:j], row)
		if !isPositive(pivot) {
			return false
		}
		row[j] = math.Sqrt(pivot)
		clear(row[j+1:])
		for i := j + 1; i < n; i++ {
			a[i*n+j] = (a[i*n+j] - dot(row[:j], a[i*n:])) / row[j]
		}
	}
	return true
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
