// Package vec does arithmetic on whole slices of float64.
//
// Slices have equal lengths unless a function says otherwise, dst may be the
// same slice as an input, and nothing is allocated.
//
// Each function is defined by its portable Go loop. On amd64 processors with
// AVX2 and FMA, generated assembly runs in its place, unless the build has the
// tag purego or the environment has GODEBUG=cpu.avx2=off. The two differ only
// in rounding, and in the sign of a zero.
package vec

//go:generate go run -C gen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -absent ../avx2_absent.go -pkg vec

import (
	"math"

	"github.com/hastings/hastings/internal/special"
)

// Fill sets every element of dst to c.
func Fill(dst []float64, c float64) {
	if useAVX2 {
		fillAVX2(dst, c)
		return
	}
	for i := range dst {
		dst[i] = c
	}
}

// Affine sets dst to a*scale + offset.
func Affine(dst, a []float64, scale, offset float64) {
	if a = a[:len(dst)]; useAVX2 {
		affineAVX2(dst, a, scale, offset)
		return
	}
	for i := range dst {
		dst[i] = a[i]*scale + offset
	}
}

// Add sets dst to a + b.
func Add(dst, a, b []float64) {
	if a, b = a[:len(dst)], b[:len(dst)]; useAVX2 {
		addAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

// Sub sets dst to a - b.
func Sub(dst, a, b []float64) {
	if a, b = a[:len(dst)], b[:len(dst)]; useAVX2 {
		subAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

// Mul sets dst to a*b. A zero factor wins over NaN and infinity.
func Mul(dst, a, b []float64) {
	if a, b = a[:len(dst)], b[:len(dst)]; useAVX2 {
		mulAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = special.Product(a[i], b[i])
	}
}

// PlainMul sets dst to a*b, where zero times infinity is NaN.
func PlainMul(dst, a, b []float64) {
	if a, b = a[:len(dst)], b[:len(dst)]; useAVX2 {
		plainMulAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// Div sets dst to a/b.
func Div(dst, a, b []float64) {
	if a, b = a[:len(dst)], b[:len(dst)]; useAVX2 {
		divAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}

// AddProduct adds a*b to dst. A zero factor wins over NaN and infinity.
func AddProduct(dst, a, b []float64) {
	if a, b = a[:len(dst)], b[:len(dst)]; useAVX2 {
		addProductAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] += special.Product(a[i], b[i])
	}
}

// AddScaled adds s*a to dst.
func AddScaled(dst []float64, s float64, a []float64) {
	if a = a[:len(dst)]; useAVX2 {
		addScaledAVX2(dst, s, a)
		return
	}
	for i := range dst {
		dst[i] += s * a[i]
	}
}

// Reciprocal sets dst to 1/a.
func Reciprocal(dst, a []float64) {
	if a = a[:len(dst)]; useAVX2 {
		reciprocalAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = 1 / a[i]
	}
}

// Sqrt sets dst to the square root of a.
func Sqrt(dst, a []float64) {
	if a = a[:len(dst)]; useAVX2 {
		sqrtAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = math.Sqrt(a[i])
	}
}

// Sum adds up a.
func Sum(a []float64) (sum float64) {
	if useAVX2 {
		return sumAVX2(a)
	}
	for _, v := range a {
		sum += v
	}
	return sum
}

// Dot adds up a*b. A zero factor wins over NaN and infinity.
func Dot(a, b []float64) (sum float64) {
	if b = b[:len(a)]; useAVX2 {
		// Zero factors need care only if the plain sum is NaN.
		if plain := dotAVX2(a, b); !math.IsNaN(plain) {
			return plain
		}
	}
	for i := range a {
		sum += special.Product(a[i], b[i])
	}
	return sum
}

// Gather sets dst[i] to src[index[i]].
func Gather(dst, src []float64, index []int32) {
	if index = index[:len(dst)]; useAVX2 && len(index) >= 32 && gatherAVX2(dst, src, index) {
		return
	}
	for i, at := range index {
		dst[i] = src[at]
	}
}

// ScatterAdd adds s*src[i] to dst[index[i]].
func ScatterAdd(dst []float64, index []int32, s float64, src []float64) {
	for i, at := range index[:len(src)] {
		dst[at] += s * src[i]
	}
}

// MatVec adds M x to dst. M is stored by column, with len(dst) rows and len(x)
// columns. Here dst must not overlap an input.
func MatVec(dst, matrix, x []float64) { BlockVec(dst, matrix, len(dst), x) }

// BlockVec is MatVec for a block of a larger matrix, whose columns begin stride apart.
func BlockVec(dst, matrix []float64, stride int, x []float64) {
	if len(x) == 0 {
		return
	}
	if matrix = matrix[:(len(x)-1)*stride+len(dst)]; useAVX2 {
		blockVecAVX2(dst, matrix, stride, x)
		return
	}
	for j, s := range x {
		AddScaled(dst, s, matrix[j*stride:])
	}
}

// MatTVec adds M' r to dst. M is stored by column, with len(r) rows and len(dst)
// columns. Here dst must not overlap an input.
func MatTVec(dst, matrix, r []float64) {
	if matrix = matrix[:len(dst)*len(r)]; useAVX2 {
		matTVecAVX2(dst, matrix, r)
		return
	}
	for j := range dst {
		sum := 0.0
		for i, m := range matrix[j*len(r):][:len(r)] {
			sum += m * r[i]
		}
		dst[j] += sum
	}
}
