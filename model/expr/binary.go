package expr

import (
	"math"
	"slices"

	"github.com/hastings/hastings/internal/special"
)

// Binary applies a binary operation.
func (g *Graph) Binary(op Op, a, b Expr) Expr {
	if a.IsConst() && b.IsConst() {
		return Const(Binaries[op].Value(a.Offset, b.Offset))
	}
	switch op {
	case Mul:
		return g.Mul(a, b)
	case Div:
		return g.Div(a, b)
	case Pow:
		return g.pow(a, b)
	case Min, Max:
		if g.Range(b).Upper <= g.Range(a).Lower {
			a, b = b, a
		}
		if g.Range(a).Upper <= g.Range(b).Lower {
			return map[Op]Expr{Min: a, Max: b}[op]
		}
	}
	return g.apply(op, 0, a, b)
}

// OrNoMass returns a log density, with minus infinity in place of the NaN that a
// formula can give outside its support.
func (g *Graph) OrNoMass(logDensity Expr) Expr {
	return g.Binary(LogAddExp, logDensity, Const(math.Inf(-1)))
}

// Mul returns a·b. A factor that is truly zero wins over NaN and infinity.
func (g *Graph) Mul(a, b Expr) Expr {
	if b.IsConst() || !a.IsConst() && b.Node < a.Node {
		a, b = b, a
	}
	switch {
	case b.IsConst():
		return Const(special.Product(a.Offset, b.Offset))
	case a.IsConst() && math.Abs(a.Offset) > 1e4 && b.Offset != 0 && g.isFlag(b):
		// As c - c·z, the term c·(1 - z) would round away a small one beside it even where it is 0.
		return g.Select(b, Const(0), a)
	case a.IsConst() && special.IsFinite(a.Offset):
		return b.Times(a.Offset)
	case a == b:
		return g.Square(a)
	}
	x, xScale := unscaled(a)
	y, yScale := unscaled(b)
	if !isModerate(xScale * yScale) {
		return g.product(a, b)
	}
	return g.product(x, y).Times(xScale * yScale)
}

// isModerate reports whether a scale may be carried outside a node. Along a recursion
// it would otherwise underflow while the node overflowed, whatever their product.
func isModerate(scale float64) bool { return math.Abs(scale) > 1e-40 && math.Abs(scale) < 1e40 }

// unscaled splits the scale off an expression that has no offset.
func unscaled(e Expr) (Expr, float64) {
	if e.IsConst() || e.Offset != 0 {
		return e, 1
	}
	return Of(e.Node), e.Scale
}

func (g *Graph) product(a, b Expr) Expr {
	if a == b {
		return g.Square(a)
	}
	for _, pair := range [2][2]Expr{{a, b}, {b, a}} {
		x, y := pair[0], pair[1]
		// As a choice, z·p keeps log(1 - z·p) in a form that shows conjugacy.
		if g.isFlag(x) {
			return g.Select(x, Const(0), y)
		}
		// exp(x)/(1 + exp(x)).
		if x.IsBare() && y.IsBare() && g.Op(x.Node) == Exp && g.Op(y.Node) == Logistic && g.Arg(x.Node, 0) == g.Arg(y.Node, 0).Neg() {
			return g.Unary(Logistic, g.Arg(x.Node, 0))
		}
	}
	if g.MayRest(a) || g.MayRest(b) {
		return g.apply(Mul, ZeroWins, a, b)
	}
	// A zero here is an underflow. If it won over an overflow, a remote point could get a huge density.
	return g.apply(Mul, 0, a, b)
}

// ZeroWins is the detail of a Mul node in which a factor can truly be 0.
const ZeroWins = 1

// Div returns a/b.
func (g *Graph) Div(a, b Expr) Expr {
	switch {
	case a.IsConst() && b.IsConst():
		return Const(a.Offset / b.Offset)
	case g.IsInteger(a) && g.IsInteger(b) && !isPowerOfTwo(b):
		// A quotient of integers may be rounded or compared, and 49·(1/49) is not 1.
		return g.apply(Div, 0, a, b)
	}
	return g.Mul(a, g.Reciprocal(b))
}

func isPowerOfTwo(e Expr) bool {
	fraction, _ := math.Frexp(math.Abs(e.Offset))
	return e.IsConst() && fraction == 0.5
}

func (g *Graph) pow(a, b Expr) Expr {
	switch {
	case b.Is(0), a.Is(1):
		return Const(1)
	case b.Is(1):
		return a
	case b.Is(0.5):
		return g.Unary(Sqrt, a)
	case b.Is(2), b.Is(4):
		return g.Square(g.pow(a, b.Times(0.5)))
	case b.Is(3):
		return g.Mul(a, g.Square(a))
	case b.Is(-0.5), b.Is(-1), b.Is(-2), b.Is(-3), b.Is(-4):
		return g.Reciprocal(g.pow(a, b.Neg()))
	case g.nonNegative(a) && (!g.IsInteger(a) || !g.IsInteger(b)):
		return g.Exp(g.Mul(b, g.Log(a)))
	}
	return g.apply(Pow, 0, a, b)
}

// Select returns options[index], or NaN if there is no such option.
func (g *Graph) Select(index Expr, options ...Expr) Expr {
	r := g.Range(index)
	if index.IsConst() {
		if !whole(index.Offset) || r.Lower < 0 || r.Upper >= float64(len(options)) {
			return Const(math.NaN())
		}
		return options[int(index.Offset)]
	}
	if g.IsInteger(index) && r.Lower >= 0 && r.Upper < float64(len(options)) {
		possible := options[int(math.Ceil(r.Lower)) : int(r.Upper)+1]
		if len(possible) > 0 && !slices.ContainsFunc(possible, func(e Expr) bool { return e != possible[0] }) {
			return possible[0]
		}
	}
	return g.apply(Select, 0, append([]Expr{index}, options...)...)
}

// mapOptions returns f(x), where x's node is a Select, as a choice among values of f.
func (g *Graph) mapOptions(x Expr, f func(Expr) Expr) Expr {
	options := make([]Expr, len(g.Args(x.Node))-1)
	for k := range options {
		options[k] = f(g.Arg(x.Node, k+1).Times(x.Scale).Plus(x.Offset))
	}
	return g.Select(g.Arg(x.Node, 0), options...)
}

// SumOfWeights is like Add, but where the weights are a row that a random index
// picks, it picks among the rows' sums, which are often known to be 1.
func (g *Graph) SumOfWeights(weights []Expr) Expr {
	var first ID
	for _, w := range weights {
		if w.IsConst() {
			continue
		}
		if first == 0 {
			first = w.Node
		}
		if g.Op(w.Node) != Select || g.Args(w.Node)[0] != g.Args(first)[0] || len(g.Args(w.Node)) != len(g.Args(first)) {
			return g.cancelled(weights...)
		}
	}
	if first == 0 {
		return g.Add(weights...)
	}
	sums, row := make([]Expr, len(g.Args(first))-1), make([]Expr, len(weights))
	for k := range sums {
		for i, w := range weights {
			if row[i] = w; !w.IsConst() {
				row[i] = g.Arg(w.Node, k+1).Times(w.Scale).Plus(w.Offset)
			}
		}
		sums[k] = g.SumOfWeights(row)
	}
	return g.Select(g.Arg(first, 0), sums...)
}
