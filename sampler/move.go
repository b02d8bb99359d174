package sampler

import "github.com/hastings/hastings/dist"

// Method names a sampler.
type Method int

// The samplers.
const (
	Auto Method = iota
	Direct
	Rejection
	Metropolis
	MetropolisHastings
	RandomWalk
	Independence
	Gibbs
	Slice
	NUTS
)

// Move is a sampler and its settings, for a whole target or for one block.
type Move struct {
	Method Method
	// Proposal is the caller's increment, candidate or envelope distribution. If
	// nil, one is built for the target.
	Proposal dist.Distribution
	// Transform makes the caller's proposal act on the unconstrained scale.
	Transform bool
	// TargetAcceptance is the rate that tuning aims at. 0 takes the method's default.
	TargetAcceptance float64
	// MaxTreeDepth bounds a NUTS trajectory. 0 takes the default.
	MaxTreeDepth int
	// Metric chooses the form of the NUTS metric.
	Metric Metric
}

// Metric is the form of the covariance that NUTS adapts.
type Metric int

// The metrics.
const (
	MetricBySize Metric = iota
	DiagonalMetric
	DenseMetric
	LowRankMetric
)

// Unconstrained reports whether the move works on coordinates that are
// transformed to range over all reals. Integer coordinates stay as they are.
func (m Move) Unconstrained() bool {
	if m.Method == Direct || m.Method == Rejection {
		return false
	}
	return m.Proposal == nil || m.Transform
}

// Space describes the coordinates of a density.
type Space struct {
	Names        []string
	Lower, Upper []float64 // infinite where there is no bound
	Integer      []bool
	// Smooth reports whether the densities have a gradient.
	Smooth bool
	// Conditional reports whether the density changes between steps, as it does
	// for one block of several.
	Conditional bool
}

// Dim is the number of coordinates.
func (s Space) Dim() int { return len(s.Names) }

// Recipe makes each chain's kernel for one move on one space.
type Recipe struct {
	// Name tells the move in words, such as "NUTS with a dense metric".
	Name string
	// BurnIn is the least warm-up that the kernel needs if none is stated.
	BurnIn int
	// New builds a kernel. The start is a point with mass.
	New func(env *Env, density Density, start []float64) (Kernel, error)
}
