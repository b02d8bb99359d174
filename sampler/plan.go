package sampler

import (
	"context"
	"math/rand/v2"
	"reflect"

	"github.com/hastings/hastings/dist"
)

// Target is a distribution to sample: a family, a density written in Go, or a model.
type Target interface {
	// Plan checks a request and decides how to sample.
	Plan(ctx context.Context, req Request) (*Plan, error)
	// Joint gives the log density of all the unknowns on their original scale.
	// The density is also [Smooth] if the space says so.
	Joint(ctx context.Context) (Space, Density, error)
}

// Plan is a target together with a way to sample it. All chains share it, and
// none changes it.
type Plan struct {
	// Variables lists everything in the target that can be monitored.
	Variables []Variable
	// Columns lists the values that each draw records.
	Columns []Column
	// Steps tells the plan in a statistician's words, a sentence each.
	Steps []string
	// Warnings point out oddities of the input that do not stop the run.
	Warnings []string
	// BurnIn is the least number of warm-up steps when the request leaves that open.
	BurnIn int
	// ChainBytes is roughly the memory that each chain needs to evaluate the target.
	ChainBytes int
	// Marginals gives, for each marginal density asked for, its place in Columns.
	Marginals []int
	// NewChain builds a chain at a valid starting point.
	NewChain func(env *Env) (*Chain, error)
}

// Chain is one chain's share of a plan.
type Chain struct {
	Kernel Kernel
	// State is in the kernel's coordinates, which may be transformed.
	State State
	// Record writes the value of each column at the point x, which is in the
	// kernel's coordinates. What it has to simulate, it draws from rng.
	Record func(rng *rand.Rand, x, dst []float64)
	// LogDensity gives the target's log density on the original scale, at a point
	// in the kernel's coordinates. It is for traces, and may be nil.
	LogDensity func(x []float64) float64
	// Conditional gives the full conditional at x of the i-th of Plan.Marginals.
	// The result is valid until the next call.
	Conditional func(rng *rand.Rand, x []float64, i int) Conditional
}

// recordVerbatim is the Record of a chain whose columns are its coordinates.
func recordVerbatim(_ *rand.Rand, x, dst []float64) { copy(dst, x) }

// recordsVerbatim asks the function itself, as a flag would outlive a caller's replacing it.
func (c *Chain) recordsVerbatim() bool {
	return reflect.ValueOf(c.Record).Pointer() == reflect.ValueOf(recordVerbatim).Pointer()
}

// Conditional is the distribution of one value given all the others.
type Conditional struct {
	// Exact is set where the conditional has a closed form. The other fields
	// describe it where it has not.
	Exact dist.Univariate

	LogDensity   func(value float64) float64 // up to a constant
	Lower, Upper float64
	Integer      bool
	Current      float64 // a value with mass
}

// Variable is a named scalar or array of a target.
type Variable struct {
	Name string
	Dims []int // empty for a scalar
	Kind VariableKind
}

// VariableKind says where a variable's values come from.
type VariableKind int

// An array whose elements differ has the first of these kinds that occurs in it.
const (
	Unknown  VariableKind = iota // random and unobserved
	Derived                      // a function of other variables
	Observed                     // random, and given in the data
	Constant                     // given in the data, or computed from them alone
)

// Column is one value of a draw.
type Column struct {
	Name string // such as beta[1] or a[1,2]
	Role Role
	// Sent reports whether the caller receives the column's draws.
	Sent bool
	// Fixed reports whether the model and data fix the value, or leave it free to
	// be constant because it is discrete or a step function. Such a value may
	// stay put without that being a sign of a stuck chain.
	Fixed bool
}

// Role says what becomes of a column.
type Role int

// The roles of a column.
const (
	Monitored     Role = iota // summarised, and judged for convergence
	Estimated                 // an expression, which is summarised
	LogLikelihood             // of one observation; feeds DIC and WAIC
	Predicted                 // a replicate of one observation
	Extra                     // one of Request.Extras; these come last, and are never given to Run
)
