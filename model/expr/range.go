package expr

import (
	"math"
	"slices"

	"github.com/hastings/hastings/internal/special"
)

// Range is a closed interval that holds every value of an expression, NaN apart.
// Knowing it saves checks on parameters, and tells which elements a random index can pick.
type Range struct{ Lower, Upper float64 }

// Ranges that often occur.
var (
	Reals       = Range{math.Inf(-1), math.Inf(1)}
	NonNegative = Range{0, math.Inf(1)}
	NonPositive = Range{math.Inf(-1), 0}
	Unit        = Range{0, 1}
)

// Range returns bounds on the value of e.
func (g *Graph) Range(e Expr) Range {
	if e.IsConst() {
		return hull(e.Offset, e.Offset)
	}
	return g.nodes.At(e.Node).bounds.affine(e.Scale, e.Offset)
}

// IsInteger reports whether e is known to take only whole values.
func (g *Graph) IsInteger(e Expr) bool {
	return whole(e.Offset) && (e.IsConst() || whole(e.Scale) && g.nodes.At(e.Node).integer)
}

func (g *Graph) nonNegative(e Expr) bool { return g.Range(e).Lower >= 0 }

// isFlag reports whether e is a node that can only be 0 or 1.
func (g *Graph) isFlag(e Expr) bool {
	r := g.Range(e)
	return !e.IsConst() && r.Lower >= 0 && r.Upper <= 1 && g.IsInteger(e)
}

// hull is the smallest range that holds a and b. NaN could be anything.
func hull(a, b float64) Range {
	switch {
	case a <= b:
		return Range{a, b}
	case b < a:
		return Range{b, a}
	}
	return Reals
}

func (r Range) affine(scale, offset float64) Range {
	return hull(scale*r.Lower+offset, scale*r.Upper+offset)
}

func (r Range) union(s Range) Range { return Range{min(r.Lower, s.Lower), max(r.Upper, s.Upper)} }

func (r Range) times(s Range) Range {
	return hull(special.Product(r.Lower, s.Lower), special.Product(r.Lower, s.Upper)).
		union(hull(special.Product(r.Upper, s.Lower), special.Product(r.Upper, s.Upper)))
}

func (r Range) abs() Range {
	return Range{max(r.Lower, -r.Upper, 0), max(-r.Lower, r.Upper)}
}

// describe works out the range of a new node, and whether it is an integer.
func (g *Graph) describe(n *node, args []ID, coefs []float64) (Range, bool) {
	switch n.op {
	case Constant:
		return hull(coefs[0], coefs[0]), whole(coefs[0])
	case Linear:
		offset := coefs[len(args)]
		sum, integer := Range{offset, offset}, whole(offset)
		for i, id := range args {
			arg := g.nodes.At(id)
			term := arg.bounds.affine(coefs[i], 0)
			sum = Range{sum.Lower + term.Lower, sum.Upper + term.Upper}
			integer = integer && arg.integer && whole(coefs[i])
		}
		return hull(sum.Lower, sum.Upper), integer
	case Select:
		all, integer := Range{math.Inf(1), math.Inf(-1)}, true
		for _, id := range args[1:] {
			if arg := g.nodes.At(id); arg.op != Constant || !math.IsNaN(g.Value(id)) {
				all, integer = all.union(arg.bounds), integer && arg.integer
			}
		}
		return all, integer
	case Part:
		call := g.nodes.At(args[0])
		return call.bounds, call.integer
	case Call:
		return g.describeCall(g.functions[n.detail], args)
	case Total:
		return Reals, false
	}
	a := g.nodes.At(args[0])
	if len(args) == 1 {
		return describeUnary(n.op, a)
	}
	return describeBinary(n.op, a, g.nodes.At(args[1]))
}

func (g *Graph) describeCall(f *Function, args []ID) (Range, bool) {
	if !f.Permutes {
		return f.Range, f.Integer
	}
	all, integer := g.nodes.At(args[0]).bounds, true
	for _, id := range args {
		arg := g.nodes.At(id)
		all, integer = all.union(arg.bounds), integer && arg.integer
	}
	return all, integer
}

func describeUnary(op Op, a *node) (Range, bool) {
	u, r := &Unaries[op], a.bounds
	switch {
	case op == Square:
		return r.abs().times(r.abs()), a.integer
	case op == Abs:
		return r.abs(), a.integer
	case op == Reciprocal && r.Lower >= 0:
		return hull(1/r.Upper, 1/math.Abs(r.Lower)), false
	case !u.increasing || r == Reals:
		return u.image, u.integer
	}
	image := u.image
	if lower := u.Value(r.Lower); lower > image.Lower {
		image.Lower = lower
	}
	if upper := u.Value(r.Upper); upper < image.Upper {
		image.Upper = upper
	}
	return image, u.integer
}

func describeBinary(op Op, a, b *node) (Range, bool) {
	x, y, integer := a.bounds, b.bounds, a.integer && b.integer
	switch {
	case op == Mul:
		return x.times(y), integer
	case op == Min:
		return Range{min(x.Lower, y.Lower), min(x.Upper, y.Upper)}, integer
	case op == Max:
		return Range{max(x.Lower, y.Lower), max(x.Upper, y.Upper)}, integer
	case op == Div && x.Lower >= 0 && y.Lower > 0:
		return hull(x.Lower/y.Upper, x.Upper/y.Lower), false
	case op == Pow && x.Lower >= 0 && x.Upper <= 1 && y.Lower >= 0:
		return Unit, false
	case op == Pow && x.Lower >= 0:
		return NonNegative, false
	case op == Mod && y.Lower >= 0:
		return Range{0, y.Upper}, integer
	}
	return Reals, false
}

// MayRest reports whether e can take some one value with positive probability, as
// a count or max(0, x) can. Any other expression is 0 only by underflow.
func (g *Graph) MayRest(e Expr) bool { return e.IsConst() || g.nodes.At(e.Node).rests }

func (g *Graph) rests(n *node, args []ID, coefs []float64) bool {
	if n.op == Constant {
		return coefs[0] == 0 || !special.IsFinite(coefs[0])
	}
	return n.integer || n.op == Select || n.op == Min || n.op == Max || n.op == Require ||
		slices.ContainsFunc(args, func(id ID) bool { return g.nodes.At(id).rests })
}
