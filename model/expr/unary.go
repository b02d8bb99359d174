package expr

import (
	"math"
)

// Unary applies a unary operation. It undoes inverse pairs, and takes logs of
// links in their stable forms: this is what fuses a link with its likelihood.
func (g *Graph) Unary(op Op, x Expr) Expr {
	if x.IsConst() {
		return Const(Unaries[op].Value(x.Offset))
	}
	if simpler, ok := g.simplify(op, x); ok {
		return simpler
	}
	if g.Op(x.Node) == Select && len(g.Args(x.Node)) <= 1+maxSharedOptions && (x.Offset == 0 || op == Log || op == Require) {
		// The options are usually shared by many observations, so work on them is done once.
		return g.mapOptions(x, func(option Expr) Expr { return g.Unary(op, option) })
	}
	return g.apply(op, 0, x)
}

const maxSharedOptions = 32

// Log returns the natural logarithm of x.
func (g *Graph) Log(x Expr) Expr { return g.Unary(Log, x) }

// AddLogPower adds k·log x to a sum.
func (g *Graph) AddLogPower(sum *Sum, x, k Expr) {
	switch {
	case k.Is(0):
	case k.IsConst() && x.IsBare() && g.Op(x.Node) == Logistic:
		// The same as Log gives, less a node for each observation of a logistic regression.
		sum.Add(g.Mul(k, g.Arg(x.Node, 0)))
		sum.Add(g.Mul(k, g.Unary(Softplus, g.Arg(x.Node, 0))).Neg())
	default:
		sum.Add(g.Mul(k, g.Log(x)))
	}
}

// Exp returns e to the power x.
func (g *Graph) Exp(x Expr) Expr { return g.Unary(Exp, x) }

// Square returns x².
func (g *Graph) Square(x Expr) Expr { return g.Unary(Square, x) }

// Reciprocal returns 1/x.
func (g *Graph) Reciprocal(x Expr) Expr { return g.Unary(Reciprocal, x) }

// InverseSqrt returns 1/√x, which turns a precision into a standard deviation.
func (g *Graph) InverseSqrt(x Expr) Expr { return g.Reciprocal(g.Unary(Sqrt, x)) }

// Equal returns 1 if a = b, and 0 otherwise.
func (g *Graph) Equal(a, b Expr) Expr { return g.Unary(IsZero, g.Sub(a, b)) }

// AtLeast returns 1 if a ≥ b, and 0 otherwise.
func (g *Graph) AtLeast(a, b Expr) Expr { return g.Unary(Step, g.excess(a, b)) }

// RequireOrder returns 0 if a ≤ b, and minus infinity otherwise.
func (g *Graph) RequireOrder(a, b Expr) Expr { return g.Unary(Require, g.excess(b, a)) }

// excess is a - b, but 0 for equal infinities.
func (g *Graph) excess(a, b Expr) Expr {
	if a == b {
		return Expr{}
	}
	return g.Sub(a, b)
}

func (g *Graph) simplify(op Op, x Expr) (Expr, bool) {
	r := g.Range(x)
	switch op {
	case Square, Reciprocal, Sqrt:
		return g.simplifyPower(op, x)
	case Log:
		return g.simplifyLog(x)
	case Exp:
		if x.IsBare() && g.Op(x.Node) == Log && g.nonNegative(g.Arg(x.Node, 0)) {
			return g.Arg(x.Node, 0), true
		}
	case Abs:
		return x, r.Lower >= 0
	case Floor, Trunc:
		return x, g.IsInteger(x)
	case Step, Require:
		if a, b, ok := g.comparesLinks(x); ok && op == Require {
			return g.Unary(Require, g.cancelled(a, b.Neg())), true
		}
		return Const(Unaries[op].Value(r.Lower)), r.Lower >= 0 || r.Upper < 0
	case IsZero:
		if g.isFlag(x) {
			return x.Complement(), true
		}
		if g.isFlag(x.Neg()) {
			return x.Plus(1), true
		}
		return Const(0), r.Lower > 0 || r.Upper < 0
	}
	return Expr{}, false
}

// comparesLinks returns a and b if x is link(a) - link(b), which has the sign of a - b.
// The checks on an ordinal model's probabilities are then a few checks on its cutpoints.
func (g *Graph) comparesLinks(x Expr) (a, b Expr, ok bool) {
	args := g.Args(x.Node)
	if g.Op(x.Node) != Linear || len(args) != 2 || x.Offset != 0 {
		return a, b, false
	}
	link := g.Op(args[0])
	coefs, offset := g.Coefs(x.Node)
	if link != Logistic && link != Phi || g.Op(args[1]) != link || offset != 0 || coefs[0] != -coefs[1] {
		return a, b, false
	}
	if a, b = g.Arg(args[0], 0), g.Arg(args[1], 0); x.Scale*coefs[0] < 0 {
		a, b = b, a
	}
	return a, b, true
}

// simplifyPower moves scales outwards and reciprocals to the top, so that 1/s²,
// (1/s)² and s^-2 are one node.
func (g *Graph) simplifyPower(op Op, x Expr) (Expr, bool) {
	inner := g.Op(x.Node)
	if op == Reciprocal && inner == Exp && x.Offset == x.Scale {
		return g.Unary(Logistic, g.Arg(x.Node, 0).Neg()).Times(1 / x.Scale), true
	}
	if x.Offset != 0 {
		return Expr{}, false
	}
	if scale := Unaries[op].Value(x.Scale); x.Scale != 1 {
		if !isModerate(scale) {
			return Expr{}, false
		}
		return g.Unary(op, Of(x.Node)).Times(scale), true
	}
	if !inner.IsUnary() {
		return Expr{}, false
	}
	arg := g.Arg(x.Node, 0)
	switch {
	case inner == Exp:
		return g.Exp(arg.Times(map[Op]float64{Square: 2, Reciprocal: -1, Sqrt: 0.5}[op])), true
	case inner == Reciprocal && op == Reciprocal, inner == Sqrt && op == Square && g.nonNegative(arg):
		return arg, true
	case inner == Reciprocal:
		return g.Reciprocal(g.Unary(op, arg)), true
	case inner == Square && op == Sqrt:
		return g.Unary(Abs, arg), true
	}
	return Expr{}, false
}

func (g *Graph) simplifyLog(x Expr) (Expr, bool) {
	inner := g.Op(x.Node)
	if !inner.IsUnary() && inner != Mul && x.Offset != 0 {
		return Expr{}, false
	}
	switch {
	case x.Offset > 0 && x.Offset == -x.Scale:
		logRest, ok := g.logComplement(inner, g.Arg(x.Node, 0))
		return logRest.Plus(math.Log(x.Offset)), ok
	case x.Offset > 0 && x.Offset == x.Scale && inner == Exp:
		return g.Unary(Softplus, g.Arg(x.Node, 0)).Plus(math.Log(x.Offset)), true
	case x.Offset != 0 || x.Scale < 0:
		return Expr{}, false
	case x.Scale != 1:
		return g.Log(Of(x.Node)).Plus(math.Log(x.Scale)), true
	}
	switch inner {
	case Exp:
		return g.Arg(x.Node, 0), true
	case Reciprocal:
		return g.Log(g.Arg(x.Node, 0)).Neg(), true
	case Sqrt:
		return g.Log(g.Arg(x.Node, 0)).Times(0.5), true
	case Square:
		return g.Log(g.Unary(Abs, g.Arg(x.Node, 0))).Times(2), true
	case Logistic:
		// Sharing one softplus with log(1 - p) halves the work of a binomial.
		return g.Sub(g.Arg(x.Node, 0), g.Unary(Softplus, g.Arg(x.Node, 0))), true
	case Phi:
		return g.Unary(LogPhi, g.Arg(x.Node, 0)), true
	case Mul:
		if a, b := g.Arg(x.Node, 0), g.Arg(x.Node, 1); g.nonNegative(a) && g.nonNegative(b) {
			return g.Add(g.Log(a), g.Log(b)), true
		}
	}
	return Expr{}, false
}

// logComplement is log(1 - link(x)).
func (g *Graph) logComplement(link Op, x Expr) (Expr, bool) {
	switch link {
	case Logistic:
		return g.Unary(Softplus, x).Neg(), true
	case Phi:
		return g.Unary(LogPhi, x.Neg()), true
	case Exp:
		return g.Unary(Log1mExp, x), true
	}
	return Expr{}, false
}
