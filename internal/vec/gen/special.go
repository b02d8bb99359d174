package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
)

// Below this, the gamma function's argument is raised by as much before an asymptotic series is used.
const gammaShift = 10

// raised returns where the series is to be taken, which lanes were raised, and
// x(x+1)…(x+9) with its derivative, by which the result must be corrected there.
func raised(x vector) (z, low, product, slope vector) {
	low = compare(x, less, number(gammaShift))
	product, slope = x, fetch(number(1))
	for k := 1; k < gammaShift; k++ {
		factor := add(x, number(float64(k)))
		VFMADD213PD(product, factor, slope)
		product = mul(product, factor)
	}
	return add(x, op(VANDPD, low, number(gammaShift))), low, product, slope
}

// nanIfNegative sets all the bits of y where x is below 0.
func nanIfNegative(y, x vector) vector { return op(VORPD, y, compare(x, less, number(0))) }

// logGamma is Stirling's series.
func logGamma(x vector) vector {
	z, low, product, _ := raised(x)
	correction := logarithm(choose(low, product, fetch(number(1))))
	r := div(fetch(number(1)), z)
	series := horner(mul(r, r), []float64{1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360, 1.0 / 156})
	VFMADD213PD(number(math.Log(2*math.Pi)/2-0.5), r, series)
	VFMADD231PD(sub(logarithm(z), number(1)), sub(z, number(0.5)), series)
	return nanIfNegative(sub(series, correction), x)
}

func digamma(x vector) vector {
	z, low, product, slope := raised(x)
	correction := op(VANDPD, low, div(slope, product))
	r := div(fetch(number(1)), z)
	series := horner(mul(r, r), []float64{1.0 / 12, -1.0 / 120, 1.0 / 252, -1.0 / 240, 1.0 / 132, -691.0 / 32760, 1.0 / 12})
	VFMADD213PD(number(0.5), r, series)
	VFMADD231PD(r, series, correction)
	return op(VORPD, sub(logarithm(z), correction), compare(zero(), greaterEqual, x))
}

// logPhi writes the normal tail beyond |x| as t·p(t)·exp(-x²/2), with t = 3/(3 + |x|),
// in which p is smooth enough for a polynomial over the whole line.
func logPhi(x vector) vector {
	size := op(VANDPD, x, bits(signBit-1))
	t := div(fetch(number(3)), add(size, number(3)))
	fit := fitPolynomial(26, func(u float64) float64 {
		t := (u + 1) / 2
		return scaledTail(3/t-3) / t
	})
	scaled := mul(t, polynomial(sub(add(t, t), number(1)), len(fit), func(power int) float64 { return fit[power] }))
	exponent := mul(mul(x, x), number(-0.5))
	below := add(logarithm(scaled), exponent)
	tail := mul(expBounded(exponent), scaled)
	// log(1 - tail), for a tail from 0 to a half.
	large := compare(tail, greater, number(1-math.Sqrt2/2))
	above := logReduced(op(VANDPD, large, number(-1)), choose(large, sub(sub(fetch(number(1)), tail), tail), sub(zero(), tail)))
	return choose(x, below, above)
}

// scaledTail is the normal tail beyond z, times exp(z²/2). Far out it is Laplace's continued fraction.
func scaledTail(z float64) float64 {
	if z < 2 {
		return math.Erfc(z/math.Sqrt2) / 2 * math.Exp(z*z/2)
	}
	fraction := z
	for k := 500.0; k > 0; k-- {
		fraction = z + k/fraction
	}
	return 1 / (fraction * math.Sqrt(2*math.Pi))
}

// fitPolynomial interpolates f on [-1, 1] at the Chebyshev points, and returns coefficients from the constant term up.
func fitPolynomial(terms int, f func(float64) float64) []float64 {
	coefficients := make([]float64, terms)
	previous, current := make([]float64, terms+1), make([]float64, terms+1)
	previous[1], current[0] = 1, 1 // T(-1) = T(1)
	for k := range terms {
		weight := 0.0
		for j := range terms {
			angle := math.Pi * (float64(j) + 0.5) / float64(terms)
			weight += f(math.Cos(angle)) * math.Cos(float64(k)*angle) * float64(min(k+1, 2)) / float64(terms)
		}
		for power := range coefficients {
			coefficients[power] += weight * current[power]
		}
		for power := range previous {
			if previous[power] = -previous[power]; power > 0 {
				previous[power] += 2 * current[power-1]
			}
		}
		previous, current = current, previous
	}
	return coefficients
}

func specialFunctions() {
	unary("logGamma", 1, logGamma)
	unary("digamma", 1, digamma)
	unary("logPhi", 1, logPhi)
}
