package dist

import (
	"math"
	"math/rand/v2"
)

// openUniform draws from (0, 1), never either end.
func openUniform(rng *rand.Rand) float64 { return (float64(rng.Uint64()>>12) + 0.5) * 0x1p-52 }

// GammaRand draws from the gamma distribution with rate 1. A draw too small for
// a float64 comes back as the smallest positive one. It returns NaN unless the
// shape is positive and finite.
func GammaRand(rng *rand.Rand, shape float64) float64 {
	switch {
	case !isPositive(shape):
		return math.NaN()
	case shape < 1:
		// If G has shape a+1 and U is uniform, then G·U^(1/a) has shape a.
		return inner(GammaRand(rng, shape+1)*math.Exp(-rng.ExpFloat64()/shape), 0, inf)
	}
	// Marsaglia and Tsang (2000): the cube of a shifted normal, with a squeeze.
	d := shape - 1.0/3
	c := 1 / (3 * math.Sqrt(d))
	for {
		z := rng.NormFloat64()
		v := 1 + c*z
		if v <= 0 {
			continue
		}
		v = v * v * v
		u, square := rng.Float64(), z*z
		if u < 1-0.0331*square*square || math.Log(u) < square/2+d*(1-v+math.Log(v)) {
			return d * v
		}
	}
}

// LogGammaRand is the log of a draw from the gamma distribution with rate 1. It
// stays right for shapes so small that the draw itself would underflow.
func LogGammaRand(rng *rand.Rand, shape float64) float64 {
	if !(shape > 0 && shape < 1) {
		return math.Log(GammaRand(rng, shape))
	}
	return max(math.Log(GammaRand(rng, shape+1))-rng.ExpFloat64()/shape, -math.MaxFloat64)
}

// RandDirichlet writes a draw from the Dirichlet distribution to dst, which may
// be alpha itself. An element is 0 exactly where alpha is 0.
func RandDirichlet(rng *rand.Rand, alpha, dst []float64) {
	// While some shape is 1 or more, the sum of the gamma draws cannot underflow.
	inLogs := true
	for _, a := range alpha {
		inLogs = inLogs && a < 1
	}
	top := -inf
	for i, a := range alpha {
		switch {
		case a == 0:
			dst[i] = -inf
		case inLogs:
			dst[i] = LogGammaRand(rng, a)
		default:
			dst[i] = GammaRand(rng, a)
		}
		top = max(top, dst[i])
	}
	dst = dst[:len(alpha)]
	sum := 0.0
	for i, v := range dst {
		if inLogs && v > -inf {
			dst[i] = math.Exp(v - top)
		}
		sum += max(dst[i], 0)
	}
	for i, v := range dst {
		if dst[i] = 0; v != -inf {
			dst[i] = max(v/sum, math.SmallestNonzeroFloat64)
		}
	}
}

// RandIndex draws an index, from 0, with probability in proportion to its
// weight. It returns -1 if no weight is positive.
func RandIndex(rng *rand.Rand, weights []float64) int {
	left, index := rng.Float64()*sum(weights), -1
	for i, w := range weights {
		if w > 0 {
			if index, left = i, left-w; left < 0 {
				break
			}
		}
	}
	return index
}

// RandMultinomial writes to dst the counts of n trials, each of which picks an
// index with probability in proportion to its weight. dst must not be weights.
func RandMultinomial(rng *rand.Rand, n float64, weights, dst []float64) {
	// dst first holds the weight from each index on: summed from the end, it has no cancellation.
	rest := 0.0
	for i := len(weights) - 1; i >= 0; i-- {
		rest += weights[i]
		dst[i] = rest
	}
	for i, w := range weights {
		dst[i] = binomialRand(rng, n, over(w, dst[i]))
		n -= dst[i]
	}
}

// hat is the proposal of Hörmann's (1993) transformed rejection with a squeeze,
// which draws Poisson and binomial counts in constant time.
type hat struct{ a, b, centre, scale, squeeze float64 }

// at maps u, between -1/2 and 1/2, to a candidate k. The mass of k is at most
// height, and at least the share sure of it.
func (h *hat) at(u float64) (k, height, sure float64) {
	edge := 0.5 - math.Abs(u)
	if edge >= 0.07 {
		sure = h.squeeze
	}
	return math.Floor((2*h.a/edge+h.b)*u + h.centre), h.scale / (h.a/(edge*edge) + h.b), sure
}

func (h *hat) rand(rng *rand.Rand, logMass func(k float64) float64) float64 {
	for {
		k, height, sure := h.at(openUniform(rng) - 0.5)
		if v := openUniform(rng); v <= sure || math.Log(v*height) <= logMass(k) {
			return k
		}
	}
}

// walkUp draws a small count by inversion, from its mass at 0 and the ratio
// P(k+1)/P(k) = (a - bk)/(k+1).
func walkUp(rng *rand.Rand, atZero, a, b float64) float64 {
	for {
		u := rng.Float64()
		for k, mass := 0.0, atZero; mass > 1e-20; k++ {
			if u -= mass; u < 0 {
				return k
			}
			mass *= (a - b*k) / (k + 1)
		}
	}
}
