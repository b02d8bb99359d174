package dist

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func TestCholeskyAndSolves(t *testing.T) {
	l := []float64{4, 2, -2, 2, 10, 5, -2, 5, 21}
	if want := []float64{2, 0, 0, 1, 3, 0, -1, 2, 4}; !Cholesky(l, 3) || !slices.Equal(l, want) {
		t.Fatalf("the factor is %v, want %v", l, want)
	}
	b, c, want := []float64{2, 7, 15}, []float64{1, 12, 12}, []float64{1, 2, 3}
	SolveLower(l, 3, b)
	SolveLowerT(l, 3, c)
	if !slices.Equal(b, want) || !slices.Equal(c, want) {
		t.Errorf("the solutions are %v and %v, want %v", b, c, want)
	}
	for _, a := range [][]float64{{1, 2, 2, 1}, {1, 1, 1, 1}, {-1, 0, 0, 1}, {1, math.NaN(), math.NaN(), 1}, {inf, 0, 0, 1}} {
		if Cholesky(slices.Clone(a), 2) {
			t.Errorf("%v passes as positive definite", a)
		}
	}
}

func TestInverseOfAnySize(t *testing.T) {
	for n := 1; n < 45; n++ {
		// The covariance of a random walk has a tridiagonal inverse.
		l, inverse := make([]float64, n*n), slices.Repeat([]float64{math.NaN()}, n*n)
		for k := range l {
			l[k] = float64(1 + min(k/n, k%n))
		}
		Cholesky(l, n)
		Invert(inverse, l, n, make([]float64, n))
		for k, got := range inverse {
			want := map[int]float64{-1: -1, 0: 2, 1: -1}[k/n-k%n]
			if k == n*n-1 {
				want = 1
			}
			if got != want {
				t.Fatalf("of size %d, element %d is %v, want %v", n, k, got, want)
			}
		}
	}
}

// If W is Wishart with scale Σ, then a'Wa / a'Σa is chi-square, for any fixed a.
func TestWishartQuadraticFormsAreChiSquare(t *testing.T) {
	rate := []float64{2, -1, 0, -1, 2, -1, 0, -1, 2}
	scale := []float64{0.75, 0.5, 0.25, 0.5, 1, 0.5, 0.25, 0.5, 0.75}
	Cholesky(rate, 3)
	rng, w, scratch := seeded(), make([]float64, 9), make([]float64, 9)
	for _, df := range []float64{2.5, 9} {
		for _, a := range [][]float64{{1, 0, 0}, {0, 0, 1}, {1, -2, 3}} {
			form := func(m []float64) (total float64) {
				for k, v := range m {
					total += a[k/3] * v * a[k%3]
				}
				return total
			}
			checkFit(t, fmt.Sprint("Wishart ", df, a), mustUnivariate(t, fmt.Sprintf("chi_square(%v)", df)), 30_000, func() float64 {
				if RandWishart(rng, df, rate, 3, w, scratch); w[1] != w[3] || w[2] != w[6] || w[5] != w[7] {
					t.Fatalf("%v is not symmetric", w)
				}
				return form(w) / form(scale)
			})
		}
	}
}
