// Package graph unrolls a parsed model over its data. The result is a directed
// graph of random nodes, whose parameters are expressions in the unknowns.
package graph

import (
	"cmp"
	"math"
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/syntax"
	"github.com/hastings/hastings/sampler"
)

// Graph is a model with its data.
type Graph struct {
	*bugs.Builder
	// Variables holds the arrays that the model defines, in the order of the text, and then its data.
	Variables []*Variable
	// Randoms holds every random node, each after the unknowns that it depends on.
	Randoms []*Random
	// Unknowns holds the unobserved scalars. Number i is the graph's input i, and element i of a chain's state.
	Unknowns []Unknown
	Warnings []string
}

// Unknown is one unobserved random scalar.
type Unknown struct {
	Node   expr.ID
	Random *Random
	// Offset is its place in the Random's variable.
	Offset int
}

// Name is the element's name, such as beta[2].
func (u Unknown) Name() string { return u.Random.Variable().ElementName(u.Offset) }

// Random is a scalar or a multivariate node with a distribution.
type Random struct {
	bugs.Law
	// Value has a constant for each element that is observed, and an input for each
	// that is not. An element that the others determine is an expression in them.
	Value []expr.Expr

	from     *statement
	instance int32
	part     int32 // if not 0, the node is only this element of the instance, from 1
	// Unknowns[first:first+count] belong to the node.
	first, count int32
	// Constrained is set if the value is not free to be drawn from its law.
	Constrained bool
	hasInterval bool // an observed dinterval has become its censoring
}

// Unknowns returns the numbers of the node's unknowns, from first up to end.
func (r *Random) Unknowns() (first, end int) { return int(r.first), int(r.first + r.count) }

// IsObserved reports whether the node has no unknowns of its own.
func (r *Random) IsObserved() bool { return r.count == 0 }

// IsCensoredDatum tells a censored observation from a parameter whose prior has I(,).
func (r *Random) IsCensoredDatum() bool {
	return !r.IsNormalised() && r.HasFamily() && (r.hasInterval || r.Variable().HasData())
}

// Variable returns the array that the node is a part of.
func (r *Random) Variable() *Variable { return r.from.target }

// Pos is where the node is defined.
func (r *Random) Pos() syntax.Pos { return r.from.node.Pos() }

// Site is for the expressions that follow from the node, such as its density.
func (r *Random) Site() uint32 { return r.from.site }

// Offsets lists the places of the node's elements in its variable.
func (r *Random) Offsets() []int {
	offsets := r.from.offsets(r.instance)
	if r.part > 0 {
		return offsets[r.part-1 : r.part]
	}
	return offsets
}

// InTextOrder compares nodes by their statements, and then by their passes through its loops.
func InTextOrder(a, b *Random) int {
	return cmp.Or(cmp.Compare(a.from.number, b.from.number), cmp.Compare(a.instance, b.instance))
}

// Name is the node's name, such as y[3] or beta[2,1:3].
func (r *Random) Name() string { return r.Variable().spanName(r.Offsets()) }

// Variable is a named scalar or array.
type Variable struct {
	sampler.Variable

	data []float64 // NaN where there is none; nil if the data do not name the variable
	// ignored is the data as given, if the observations in them are ignored.
	ignored []float64
	values  []expr.Expr // nil if the data give every element
	owners  []instance  // which relation defines each element

	statements []*statement
	declared   progress
	hasDims    bool
	used       bool
}

// Element returns the value at an offset, or false if nothing defines it.
func (v *Variable) Element(offset int) (expr.Expr, bool) {
	if v.isGiven(offset) {
		return expr.Const(v.data[offset]), true
	}
	if v.values == nil || v.owners[offset].from == 0 {
		return expr.Expr{}, false
	}
	return v.values[offset], true
}

// HasData reports whether the data name the variable.
func (v *Variable) HasData() bool { return v.data != nil }

// IsIgnored reports whether an element is in the data, but is treated as unobserved.
func (v *Variable) IsIgnored(offset int) bool {
	return v.ignored != nil && !math.IsNaN(v.ignored[offset]) && !v.isGiven(offset)
}

func (v *Variable) set(offset int, value expr.Expr) {
	if !v.isGiven(offset) {
		v.values[offset] = value
	}
}

func (v *Variable) isGiven(offset int) bool { return v.data != nil && !math.IsNaN(v.data[offset]) }

// indices returns an element's indices, from 1.
func (v *Variable) indices(offset int) []int {
	indices := make([]int, len(v.Dims))
	for k, n := range slices.Backward(v.Dims) {
		indices[k], offset = offset%n+1, offset/n
	}
	return indices
}

func (v *Variable) spanName(offsets []int) string {
	if len(offsets) == 0 {
		return v.Name
	}
	return indexedName(v.Name, v.indices(offsets[0]), v.indices(offsets[len(offsets)-1]))
}

// Unknown returns the number of the unknown that e is, or false if e is anything else.
func (g *Graph) Unknown(e expr.Expr) (int, bool) {
	if !e.IsBare() || g.Op(e.Node) != expr.Input || g.Detail(e.Node) >= len(g.Unknowns) {
		return 0, false
	}
	return g.Detail(e.Node), g.Unknowns[g.Detail(e.Node)].Random != nil
}
