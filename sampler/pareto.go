package sampler

import (
	"math"
	"slices"

	"github.com/hastings/hastings/internal/vec"
)

// highParetoK is the shape above which importance weights cannot be relied on.
const highParetoK = 0.7

// paretoShape estimates the shape k of the generalised Pareto distribution that
// the largest of some sorted weights follow. They have 1/k moments, and are bounded
// if k is negative. The estimate is Zhang and Stephens's (2009), with the tail length and
// the weak prior of Pareto smoothed importance sampling (Vehtari and others, 2024).
func paretoShape(sorted []float64) float64 {
	size := float64(len(sorted))
	n := int(math.Ceil(min(size/5, 3*math.Sqrt(size))))
	excess, logs := make([]float64, n), make([]float64, n)
	vec.Affine(excess, sorted[len(sorted)-n:], 1, -sorted[len(sorted)-n-1])
	quartile := excess[int(float64(n)/4+0.5)-1]
	if excess[n-1] == 0 {
		return math.Inf(-1)
	}
	if quartile == 0 { // nearly all the weight is on a few points
		return math.Inf(1)
	}
	shapeAt := func(theta float64) float64 {
		vec.Affine(logs, excess, -theta, 1)
		return vec.SumLog(logs) / float64(n)
	}

	// Average θ = −k/σ over a grid, weighted by its profile likelihood.
	points := 30 + int(math.Sqrt(float64(n)))
	grid, likelihood := make([]float64, points), make([]float64, points)
	for j := range grid {
		grid[j] = 1/excess[n-1] + (1-math.Sqrt(float64(points)/(float64(j)+0.5)))/(3*quartile)
		k := shapeAt(grid[j])
		likelihood[j] = float64(n) * (math.Log(-grid[j]/k) - k - 1)
	}
	vec.Affine(likelihood, likelihood, 1, -slices.Max(likelihood))
	vec.Exp(likelihood, likelihood)
	k := shapeAt(vec.Dot(grid, likelihood) / vec.Sum(likelihood))
	if math.IsNaN(k) {
		return math.Inf(1)
	}
	return (float64(n)*k + 5) / float64(n+10)
}
