// Package bugs is the vocabulary of the BUGS language: its distributions and
// its functions, as operations on an expression graph.
package bugs

import (
	"math"
	"slices"

	"github.com/hastings/hastings/model/expr"
)

// Builder adds the vocabulary to an expression graph.
type Builder struct {
	*expr.Graph
	// Plain takes every density from its family in package dist. By default the
	// common ones are written out as formulas, which the graph can fold, fuse and
	// search for conjugacy.
	Plain bool

	functions map[functionKey]*expr.Function
}

type functionKey struct {
	purpose, family string
	size            int
}

// NewBuilder returns a builder on g.
func NewBuilder(g *expr.Graph) *Builder {
	return &Builder{Graph: g, functions: map[functionKey]*expr.Function{}}
}

// function returns the one function for a key, so that equal calls are shared.
func (b *Builder) function(key functionKey, define func() expr.Function) *expr.Function {
	f := b.functions[key]
	if f == nil {
		f = new(define())
		b.functions[key] = f
	}
	return f
}

// Value is a scalar or an array of expressions.
type Value struct {
	Scalar expr.Expr
	// Items holds an array by row, and is nil for a scalar. It may be shared, and must not be changed.
	Items []expr.Expr
	Dims  []int
}

// Array returns an array. As in JAGS it loses its dimensions of extent 1, so a single item is a scalar.
func Array(items []expr.Expr, dims ...int) Value {
	if len(items) == 1 {
		return Value{Scalar: items[0]}
	}
	if items == nil {
		items = []expr.Expr{}
	}
	if len(dims) == 0 {
		dims = []int{len(items)}
	}
	if slices.Contains(dims, 1) {
		dims = slices.DeleteFunc(slices.Clone(dims), func(n int) bool { return n == 1 })
	}
	return Value{Items: items, Dims: dims}
}

// IsScalar reports whether v is a single value.
func (v Value) IsScalar() bool { return v.Items == nil }

// Len is the number of values.
func (v Value) Len() int {
	if v.IsScalar() {
		return 1
	}
	return len(v.Items)
}

// At returns value i. A scalar is repeated as often as needed.
func (v Value) At(i int) expr.Expr {
	if v.IsScalar() {
		return v.Scalar
	}
	return v.Items[i]
}

// Flat returns all the values, by row.
func (v Value) Flat() []expr.Expr {
	if v.IsScalar() {
		return []expr.Expr{v.Scalar}
	}
	return v.Items
}

// side returns the side of v if it is a square matrix.
func (v Value) side() (int, bool) {
	if v.IsScalar() {
		return 1, true
	}
	return v.Dims[0], len(v.Dims) == 2 && v.Dims[0] == v.Dims[1]
}

var (
	zero     = expr.Const(0)
	one      = expr.Const(1)
	infinity = expr.Const(math.Inf(1))
)
