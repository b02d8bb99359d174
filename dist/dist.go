// Package dist defines the parametric families. Each is written once, and that
// definition serves as a target, a proposal, an envelope and a model node.
//
// A distribution keeps scratch space and cached constants, so it is not safe
// for concurrent use: give each goroutine its own Clone.
package dist

import "math/rand/v2"

// Univariate is a distribution on the real line, or on the integers in it.
type Univariate interface {
	// Support gives the closed hull of the possible values. Either end may be infinite.
	Support() (lower, upper float64)
	// Discrete reports whether the values are integers.
	Discrete() bool
	// LogDensity is normalised, and minus infinity outside the support. A pole,
	// such as gamma's at 0 when its shape is below 1, counts as outside.
	LogDensity(x float64) float64
	// Slope is the derivative of LogDensity. It is 0 for a discrete distribution.
	Slope(x float64) float64
	// LogCDF is log P(X ≤ x).
	LogCDF(x float64) float64
	// LogSurvival is log P(X > x).
	LogSurvival(x float64) float64
	// Quantile is the smallest x with P(X ≤ x) ≥ p.
	Quantile(p float64) float64
	// Rand draws one value.
	Rand(rng *rand.Rand) float64
	// Clone returns an independent copy.
	Clone() Univariate
}

// Parametric is a univariate distribution whose parameters can change in place,
// as those of a model node do at every step.
type Parametric interface {
	Univariate
	// Set takes the parameters in the family's order, a vector flattened, and
	// reports whether they are valid. It is cheap and allocates nothing.
	Set(params []float64) bool
	// Score writes the derivative of LogDensity(x) with respect to each
	// parameter. It writes 0 for an integer parameter.
	Score(x float64, dst []float64)
}

// Distribution is a distribution of vectors. A univariate one has dimension 1.
type Distribution interface {
	Dim() int
	// Bounds describes the possible values of coordinate i.
	Bounds(i int) (lower, upper float64, integer bool)
	// LogDensity is normalised, and minus infinity outside the support.
	LogDensity(x []float64) float64
	// Gradient returns LogDensity(x) and writes its gradient.
	Gradient(x, grad []float64) float64
	// Rand writes one draw to dst.
	Rand(rng *rand.Rand, dst []float64)
	// Clone returns an independent copy.
	Clone() Distribution
	// String gives the text that Parse reads back.
	String() string
}
