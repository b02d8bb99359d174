package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	signBit      = 1 << 63
	fractionBits = 1<<52 - 1
	minNormal    = 0x1p-1022

	// ln2High is short enough for its product with any exponent to be exact.
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

// horner evaluates a polynomial whose coefficients run from the constant term up.
func horner(x vector, coefficients []float64) vector {
	last := len(coefficients) - 1
	p := fetch(number(coefficients[last]))
	for i := last - 1; i >= 0; i-- {
		VFMADD213PD(number(coefficients[i]), x, p)
		takeTurns()
	}
	return p
}

// polynomial evaluates the even and odd terms apart, which halves the wait.
func polynomial(x vector, terms int, coefficient func(power int) float64) vector {
	var halves [2][]float64
	for power := range terms {
		halves[power%2] = append(halves[power%2], coefficient(power))
	}
	square := mul(x, x)
	even, odd := horner(square, halves[0]), horner(square, halves[1])
	VFMADD231PD(x, odd, even)
	return even
}

func shift(instruction func(...Op), v vector, places int) vector {
	dst := YMM()
	instruction(U8(places), v, dst)
	return dst
}

// vmax and vmin give b if it is NaN.
func vmax(a vector, b Op) vector { return op(VMAXPD, a, b) }
func vmin(a vector, b Op) vector { return op(VMINPD, a, b) }

// expBounded is exp(x) for x up to 710. It writes x = k ln 2 + r with |r| ≤ ln 2 / 2,
// where a polynomial of degree 11 is off by under 1e-17.
func expBounded(x vector) vector {
	// Adding this rounds to an integer, and leaves twice the exponent's bias plus k in the low bits.
	const rounder = 0x1.8p52 + 2*1023
	r := vmax(fetch(number(-746)), x)
	biased := fetch(number(rounder))
	VFMADD231PD(number(math.Log2E), r, biased)
	k := sub(biased, number(rounder))
	VFNMADD231PD(number(ln2High), k, r)
	VFNMADD231PD(number(ln2Low), k, r)
	p := horner(r, expSeries())
	// Two factors make up 2^k, so that overflow and gradual underflow come out right.
	half := shift(VPSRLQ, biased, 1)
	return mul(mul(p, shift(VPSLLQ, half, 52)), shift(VPSLLQ, op(VPSUBQ, biased, half), 52))
}

// expSeries is the Taylor series to r^15, economised: each of its last terms gives way to
// the lower ones of the Chebyshev polynomial that begins with it.
func expSeries() []float64 {
	const reach = math.Ln2 / 2
	series := make([]float64, 16)
	for power := range series {
		series[power] = 1 / math.Gamma(float64(power+1))
	}
	for n := 15; n > 11; n-- {
		for term, k := series[n], 0; 2*k <= n; k++ {
			series[n-2*k] -= term
			term *= -reach * reach / 4 * float64((n-2*k)*(n-2*k-1)) / float64((k+1)*(n-k-1))
		}
	}
	return series[:12]
}

// expTail is exp(-|x|).
func expTail(x vector) vector { return expBounded(op(VORPD, x, bits(signBit))) }

// logReduced is k ln 2 + log(1 + f), for 1 + f within a factor of √2 of 1. With
// s = f/(2 + f), log(1 + f) = 2s + 2s³/3 + 2s⁵/5 + ..., and 2s = f - sf.
func logReduced(k, f vector) vector {
	s := div(f, add(f, number(2)))
	square := mul(s, s)
	p := polynomial(square, 10, func(power int) float64 { return 2 / float64(2*power+3) })
	VFMSUB213PD(f, square, p)
	VFMADD213PD(f, s, p)
	VFMADD231PD(number(ln2Low), k, p)
	VFMADD231PD(number(ln2High), k, p)
	return p
}

// exponentOf is the unbiased exponent of a positive normal number.
func exponentOf(x vector) vector {
	return sub(op(VORPD, shift(VPSRLQ, x, 52), number(0x1p52)), number(0x1p52+1023))
}

func logarithm(x vector) vector {
	tiny := compare(x, less, number(minNormal))
	normal := choose(tiny, mul(x, number(0x1p54)), x)
	// The offset makes the exponent step up at √2, not at 2.
	root := math.Float64bits(math.Sqrt2 / 2)
	offset := op(VPADDQ, normal, bits(math.Float64bits(1)-root))
	k := sub(exponentOf(offset), op(VANDPD, tiny, number(54)))
	fraction := op(VPADDQ, op(VANDPD, offset, bits(fractionBits)), bits(root))
	y := logReduced(k, sub(fraction, number(1)))

	y = choose(compare(x, equal, number(0)), number(math.Inf(-1)), y)
	y = choose(compare(x, equal, number(math.Inf(1))), x, y)
	return op(VORPD, y, compare(x, notGreaterEqual, number(0)))
}

// log1pUnit is log(1 + u) for u from 0 to 1.
func log1pUnit(u vector) vector {
	large := compare(u, greater, number(math.Sqrt2-1))
	halved := mul(sub(u, number(1)), number(0.5))
	return logReduced(op(VANDPD, large, number(1)), choose(large, halved, u))
}

// logistic is 1/(1 + exp(-x)), given tail = exp(-|x|).
func logistic(x, tail vector) vector {
	return div(choose(x, tail, fetch(number(1))), add(tail, number(1)))
}

func transcendentals() {
	unary("exp", 3, func(x vector) vector { return expBounded(vmin(fetch(number(710)), x)) })
	unary("log", 2, logarithm)
	unary("logistic", 3, func(x vector) vector { return logistic(x, expTail(x)) })
	unary("softplus", 2, func(x vector) vector { return add(vmax(zero(), x), log1pUnit(expTail(x))) })
	binary("logAddExp", 2, func(a vector, b Op) vector {
		gap := op(VANDNPD, compare(a, equal, b), sub(a, b)) // 0 for equal infinities
		return add(vmax(a, b), log1pUnit(expTail(gap)))
	})

	kernel("splitSoftplus", "(a []float64) (positive, excess float64)")
	splitLogAddExp(nil, nil)
	kernel("splitSoftplusSlope", "(slope, a []float64) (positive, excess float64)")
	splitLogAddExp(base("slope"), nil)
	kernel("splitLogAddExp", "(a, b []float64) (larger, excess float64)")
	splitLogAddExp(nil, base("b"))
	kernel("splitLogAddExpSlope", "(slope, a, b []float64) (larger, excess float64)")
	splitLogAddExp(base("slope"), base("b"))
	splitProduct()
}

// compound is (1 + a)(1 + b) - 1.
func compound(a vector, b Op) vector {
	factor := add(fetch(b), number(1))
	VFMADD213PD(b, a, factor)
	return factor
}

// splitLogAddExp takes a nil b for zeros, which makes it a softplus.
func splitLogAddExp(slope, b reg.Register) {
	a, positive, excess := base("a"), zero(), zero()
	each(length("a"), 2, func(l lanes) {
		x := l.load(a)
		if b == nil {
			VADDPD(vmax(zero(), x), positive, positive)
		} else {
			y := l.load(b)
			VADDPD(vmax(y, x), positive, positive)
			x = sub(x, y)
		}
		tail := l.pad(expTail(x), 0)
		VFMADD213PD(tail, add(tail, number(1)), excess) // as compound does, but in one step, which no other vector can divide
		if slope != nil {
			l.store(slope, logistic(x, tail))
		}
	})
	finish(fold(positive, add), fold(excess, compound))
}

func splitProduct() {
	kernel("splitProduct", "(a []float64) (fraction, exponent float64)")
	fractionOf := func(x vector) vector { return op(VORPD, op(VANDPD, x, bits(fractionBits)), number(1)) }
	a, product, exponent, odd := base("a"), fetch(number(1)), zero(), zero()
	each(length("a"), 1, func(l lanes) {
		x := l.pad(l.load(a), 1)
		VORPD(compare(x, notGreaterEqual, number(minNormal)), odd, odd)
		VORPD(compare(x, equal, number(math.Inf(1))), odd, odd)
		VMULPD(fractionOf(x), product, product)
		VADDPD(exponentOf(x), exponent, exponent)
	})
	product = fold(product, mul)
	// A mask with all its bits set is a NaN.
	finish(op(VORPD, fractionOf(product), fold(odd, add)), add(fold(exponent, add), exponentOf(product)))
}
