package sampler

import (
	"fmt"

	"github.com/hastings/hastings/dist"
)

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

var methodNames = []string{
	"auto", "direct", "rejection", "metropolis", "metropolis-hastings",
	"random-walk", "independence", "gibbs", "slice", "nuts",
}

// String gives the name that the command line uses, such as "random-walk".
func (m Method) String() string { return nameOf(methodNames, int(m)) }

// Form says how Metropolis-Hastings turns a draw z from the caller's proposal
// into a candidate y for the current point x.
type Form int

// The forms of a proposal.
const (
	FormByMethod   Form = iota // Independent for Independence, and otherwise Increments
	Increments                 // y = x + z
	Independent                // y = z
	Autoregressive             // y = Centre + Matrix·(x − Centre) + z
	AcceptReject               // y is the first z that accept-reject keeps under c·h, which need not dominate
)

var formNames = []string{"default", "increments", "independent", "autoregressive", "accept-reject"}

// String gives the name that the command line uses.
func (f Form) String() string { return nameOf(formNames, int(f)) }

func nameOf(names []string, i int) string {
	if i < 0 || i >= len(names) {
		return fmt.Sprintf("unknown (%d)", i)
	}
	return names[i]
}

// Move is a sampler and its settings, for a whole target or for one block.
// A setting that the sampler would ignore is refused.
type Move struct {
	Method Method
	// Proposal is the caller's increment, candidate or envelope distribution. A
	// univariate one applies to each coordinate. If nil, one is built for the target.
	Proposal dist.Distribution
	// Form says what MetropolisHastings does with Proposal.
	Form Form
	// Centre is the fixed point of an autoregressive proposal: a value for each
	// coordinate, one for all, or none for zero.
	Centre []float64
	// Matrix is the coefficient of an autoregressive proposal: a square matrix by
	// row, or one value for that multiple of the identity. −1 reflects about Centre.
	Matrix []float64
	// LogConstant is log c in the envelope c·h, where h is Proposal. If it is nil,
	// Rejection finds it. The AcceptReject form needs it.
	LogConstant *float64
	// Transform makes the caller's proposal act on the unconstrained scale.
	Transform bool
	// Tune lets warm-up rescale the caller's increments.
	Tune bool
	// TargetAcceptance is the rate that tuning aims at. 0 takes the method's default.
	TargetAcceptance float64
	// SliceWidth fixes the usual width of the slice sampler's interval, on the
	// unconstrained scale. 0 tunes one for each coordinate.
	SliceWidth float64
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

	// family is the target, if that is a distribution on its original scale.
	family dist.Distribution
}

// Dim is the number of coordinates.
func (s Space) Dim() int { return len(s.Names) }

// Recipe makes each chain's kernel for one move on one space.
type Recipe struct {
	// Name tells the move in words, such as "NUTS with a dense metric".
	Name string
	// BurnIn is the least warm-up that the kernel needs if none is stated.
	BurnIn int
	// Candidates, if not nil, gives the caller's independence proposal, from which chains
	// should start. A start out in its tails would have so high a weight as to trap the chain.
	Candidates func() Source
	// New builds a kernel. The start is a point with mass.
	New func(env *Env, density Density, start []float64) (Kernel, error)
}
