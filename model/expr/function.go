package expr

import (
	"math/rand/v2"
	"slices"
)

// Function is an operation on many numbers that is defined outside this package,
// such as a family's density, a matrix inverse or a random draw.
type Function struct {
	// Results is the number of values that it gives.
	Results int
	// Range and Integer describe every result, unless the function Permutes its arguments.
	Range    Range
	Integer  bool
	Permutes bool
	// Random functions are neither folded nor shared: each call is a new draw.
	Random bool
	// Cost is roughly the nanoseconds that one call takes.
	Cost int
	// New returns an instance with its own scratch space.
	New func() Routine
}

// Routine computes a [Function]. It may overwrite its arguments. Where they are invalid its results are NaN.
type Routine interface {
	Forward(rng *rand.Rand, args, results []float64)
}

// Differentiable is a routine that is not a step function.
type Differentiable interface {
	Routine
	// Backward writes to slopes the derivative, with respect to each argument, of
	// the results' sum with the given weights.
	Backward(args, results, weights, slopes []float64)
}

// Function returns the function of a Call node.
func (g *Graph) Function(id ID) *Function { return g.functions[g.nodes.At(id).detail] }

// Call returns the results of f.
func (g *Graph) Call(f *Function, args ...Expr) []Expr {
	results := make([]Expr, f.Results)
	if values, ok := constants(args); ok && (!f.Random || g.Rand != nil) {
		g.Spend(1 + f.Cost/100)
		numbers := make([]float64, f.Results)
		f.New().Forward(g.Rand, values, numbers)
		for i, x := range numbers {
			results[i] = Const(x)
		}
		return results
	}
	call := g.call(f, args)
	for i := range results {
		results[i] = g.part(call, i)
	}
	return results
}

func (g *Graph) call(f *Function, args []Expr) ID {
	// Searching from the end is quick, as a function's calls are made together.
	number := len(g.functions) - 1
	for number >= 0 && g.functions[number] != f {
		number--
	}
	if number < 0 {
		number, g.functions = len(g.functions), append(g.functions, f)
	}
	n := node{op: Call, detail: int32(number), bounds: f.Range, integer: f.Integer}
	if f.Random {
		return g.add(n, g.nodesOf(args), nil)
	}
	return g.intern(n, g.nodesOf(args), nil)
}

func (g *Graph) part(call ID, i int) Expr {
	if g.Function(call).Results == 1 {
		return Of(call)
	}
	return g.apply(Part, i, Of(call))
}

// constants returns the values of args, if they are all constant.
func constants(args []Expr) ([]float64, bool) {
	if slices.ContainsFunc(args, func(e Expr) bool { return !e.IsConst() }) {
		return nil, false
	}
	values := make([]float64, len(args))
	for i, arg := range args {
		values[i] = arg.Offset
	}
	return values, true
}

// HasCalls reports whether any node is a Call.
func (g *Graph) HasCalls() bool { return len(g.functions) > 0 }
