// Package expr holds arithmetic on a model's unknowns as a graph of scalar
// operations.
//
// Constants are folded and equal expressions are shared as the graph is built,
// so the many ways of writing one model lead to much the same graph. Package
// program turns a part of it into array operations.
package expr

import (
	"math"

	"github.com/hastings/hastings/internal/special"
)

// ID names a node. A node's arguments have smaller IDs than it has, and no node has ID 0.
type ID int32

// Expr is Offset + Scale·Node. Carrying the two numbers outside the graph means
// that data and arithmetic with data cost no nodes. The zero Expr is the constant 0.
type Expr struct {
	Node          ID
	Scale, Offset float64
}

// Const returns the constant c.
func Const(c float64) Expr { return Expr{Offset: c} }

// Of returns the value of a node.
func Of(id ID) Expr { return Expr{Node: id, Scale: 1} }

// IsConst reports whether e is a constant, whose value is then e.Offset.
func (e Expr) IsConst() bool { return e.Node == 0 }

// Is reports whether e is the constant c.
func (e Expr) Is(c float64) bool { return e.Node == 0 && e.Offset == c }

// IsBare reports whether e is a node with no scale or offset.
func (e Expr) IsBare() bool { return e.Node != 0 && e.Scale == 1 && e.Offset == 0 }

// Plus returns e + c.
func (e Expr) Plus(c float64) Expr {
	e.Offset += c
	if !special.IsFinite(e.Offset) {
		return Const(e.Offset)
	}
	return e
}

// Times returns c·e, for a finite c.
func (e Expr) Times(c float64) Expr {
	if c == 0 {
		return Expr{}
	}
	// Adding 0 turns -0 into 0, so that equal expressions have equal bits.
	if e.Node == 0 {
		return Const(c*e.Offset + 0)
	}
	return Expr{Node: e.Node, Scale: c * e.Scale, Offset: c*e.Offset + 0}
}

// Neg returns -e.
func (e Expr) Neg() Expr { return e.Times(-1) }

// Complement returns 1 - e.
func (e Expr) Complement() Expr { return e.Neg().Plus(1) }

func whole(x float64) bool { return x == math.Trunc(x) && special.IsFinite(x) }
