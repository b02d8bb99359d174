package graph

import (
	"math"
	"math/bits"
	"slices"

	"github.com/hastings/hastings/internal/spell"
	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/syntax"
)

// formula is an expression of the text, ready to be evaluated for given loop counters.
type formula struct {
	eval func(counters []int32) bugs.Value
	// uses has bit k set if the value depends on counter k.
	uses uint32
	node syntax.Expr
}

// resolver turns the expressions within some loops into formulas.
type resolver struct {
	*builder
	loops []*loop
}

// counter returns which loop a name counts, the innermost first, or -1.
func (r resolver) counter(name string) int {
	for k, l := range slices.Backward(r.loops) {
		if l.node.Counter.Name == name {
			return k
		}
	}
	return -1
}

var builtInConstants = map[string]float64{"TRUE": 1, "FALSE": 0, "Inf": math.Inf(1)}

func (r resolver) resolve(node syntax.Expr) formula {
	f := r.resolveParts(r.regroup(node))
	f.node = node
	return f
}

func (r resolver) resolveParts(node syntax.Expr) formula {
	switch node := node.(type) {
	case *syntax.Number:
		return constantFormula(expr.Const(node.Value))
	case *syntax.Paren:
		return r.resolve(node.X)
	case *syntax.Name:
		if k := r.counter(node.Name); k >= 0 {
			return formula{uses: 1 << k, eval: func(counters []int32) bugs.Value {
				return bugs.Value{Scalar: expr.Const(float64(counters[k]))}
			}}
		}
		if value, ok := builtInConstants[node.Name]; ok && r.variables[node.Name] == nil {
			return constantFormula(expr.Const(value))
		}
	case *syntax.Unary:
		return r.apply(node.At, node.Op, bugs.Operators[map[string]string{"-": "neg", "!": "!"}[node.Op]], r.resolve(node.X))
	case *syntax.Call:
		return r.call(node)
	case *syntax.Binary:
		switch node.Op {
		case "+", "-":
			return r.sum(node)
		case ":":
			return r.span(node)
		case "%*%":
			// A vector has no orientation, so x %*% t(y) is told from x %*% y here.
			if call, ok := syntax.Unparen(node.Y).(*syntax.Call); ok && call.Name == "t" && len(call.Args) == 1 {
				return r.apply(node.At, node.Op, bugs.Operators["%*% t"], r.resolve(node.X), r.resolve(call.Args[0]))
			}
		}
		return r.apply(node.At, node.Op, bugs.Operators[node.Op], r.resolve(node.X), r.resolve(node.Y))
	}
	ref := r.reference(asIndex(node))
	return r.remember(formula{uses: ref.uses, eval: ref.read}, false)
}

// regroup notes a range that stands in arithmetic without brackets, and under the
// WinBUGS reading moves it outside that arithmetic: 1:k-1 becomes 1:(k-1).
func (r resolver) regroup(node syntax.Expr) syntax.Expr {
	outer, ok := node.(*syntax.Binary)
	if !ok || !slices.Contains([]string{"+", "-", "*", "/"}, outer.Op) {
		return node
	}
	asRange := func(e syntax.Expr) *syntax.Binary {
		if span, ok := e.(*syntax.Binary); ok && span.Op == ":" {
			if r.sawLooseRange.Line() == 0 {
				r.sawLooseRange = span.At
			}
			return span
		}
		return nil
	}
	x, y := outer.X, outer.Y
	if r.looseRanges {
		x, y = r.regroup(x), r.regroup(y)
	}
	left, right := asRange(x), asRange(y)
	switch {
	case !r.looseRanges:
	case left != nil:
		return &syntax.Binary{At: left.At, Op: ":", X: left.X, Y: &syntax.Binary{At: outer.At, Op: outer.Op, X: left.Y, Y: y}}
	case right != nil:
		return &syntax.Binary{At: right.At, Op: ":", X: &syntax.Binary{At: outer.At, Op: outer.Op, X: x, Y: right.X}, Y: right.Y}
	}
	return node
}

// remember makes a formula be evaluated once for each value of the counters that it
// uses. Otherwise mean(x[]) in a loop over x would take quadratic time. Unless
// always is set, it keeps only arrays.
func (r resolver) remember(f formula, always bool) formula {
	if bits.OnesCount32(f.uses) == len(r.loops) || bits.OnesCount32(f.uses) > 3 {
		return f
	}
	eval, known := f.eval, map[[3]int32]bugs.Value{}
	var last *bugs.Value
	var lastKey [3]int32
	f.eval = func(counters []int32) bugs.Value {
		var key [3]int32
		for n, uses := 0, f.uses; uses != 0; n, uses = n+1, uses&(uses-1) {
			key[n] = counters[bits.TrailingZeros32(uses)]
		}
		if last != nil && key == lastKey {
			return *last
		}
		value, ok := known[key]
		if !ok {
			if value = eval(counters); always || !value.IsScalar() {
				known[key] = value
			}
		}
		if last == nil {
			last = new(bugs.Value)
		}
		*last, lastKey = value, key
		return value
	}
	return f
}

func usesOf(formulas []formula) (uses uint32) {
	for _, f := range formulas {
		uses |= f.uses
	}
	return uses
}

func (r resolver) span(node *syntax.Binary) formula {
	first, last := r.resolve(node.X), r.resolve(node.Y)
	return r.remember(formula{uses: first.uses | last.uses, eval: func(counters []int32) bugs.Value {
		from, to := r.rangeOf(first, last, counters)
		r.Spend(max(0, to-from) / 4)
		items := make([]expr.Expr, 0, max(0, to-from+1))
		for i := from; i <= to; i++ {
			items = append(items, expr.Const(float64(i)))
		}
		return bugs.Array(items)
	}}, false)
}

// rangeOf evaluates the ends of a range, and refuses one that is too long before any work is done on it.
func (b *builder) rangeOf(first, last formula, counters []int32) (from, to int) {
	lower, upper := b.known(first, counters, "a range"), b.known(last, counters, "a range")
	if upper-lower >= float64(b.opts.MaxElements) {
		b.tooLarge("%s: the range %s:%s is longer than %d", first.node.Pos(), bugs.Number(lower), bugs.Number(upper), b.opts.MaxElements)
	}
	return asInteger(first.node, lower, "the end of a range"), asInteger(last.node, upper, "the end of a range")
}

// known evaluates a scalar that the data must fix.
func (b *builder) known(f formula, counters []int32, purpose string) float64 {
	value := f.eval(counters)
	switch {
	case !value.IsScalar():
		fail(f.node.Pos(), "%s is %s, but %s needs a single value", syntax.Format(f.node), bugs.Describe(value.Dims), purpose)
	case !value.Scalar.IsConst():
		fail(f.node.Pos(), "%s is random, but %s must be fixed by the data", syntax.Format(f.node), purpose)
	}
	return value.Scalar.Offset
}

// asInteger forgives rounding error, as in an index computed by 0.1*30.
func asInteger(node syntax.Expr, x float64, purpose string) int {
	n := math.Round(x)
	if !(math.Abs(x-n) < 1e-8 && math.Abs(n) <= math.MaxInt32) {
		fail(node.Pos(), "%s is %s, but %s must be a whole number", syntax.Format(node), bugs.Number(x), purpose)
	}
	return int(n)
}

func (r resolver) call(node *syntax.Call) formula {
	if node.Labels != nil {
		fail(node.At, "the arguments of %s cannot be named", node.Name)
	}
	if (node.Name == "length" || node.Name == "dim") && len(node.Args) == 1 {
		return r.shapeQuery(node)
	}
	f := bugs.LookupFunction(node.Name)
	switch {
	case node.Name == "cut":
		fail(node.At, "cut is not supported: it describes no joint distribution, so there is no posterior to sample")
	case f == nil:
		fail(node.At, "there is no function %s%s", node.Name, spell.Hint(node.Name, append(bugs.FunctionNames(), "length", "dim")))
	case len(node.Args) < f.Min || len(node.Args) > f.Max:
		fail(node.At, "%s takes %s, but has %d", node.Name, plural(f.Min, "argument"), len(node.Args))
	}
	args := make([]formula, len(node.Args))
	for i, arg := range node.Args {
		args[i] = r.resolve(arg)
	}
	return r.apply(node.At, node.Name, f, args...)
}

// shapeQuery is length or dim. It reads no elements, as they may be missing or not yet defined.
func (r resolver) shapeQuery(node *syntax.Call) formula {
	arg := r.resolve(node.Args[0])
	dimsOf := func(counters []int32) []int { return arg.eval(counters).Dims }
	if index := asIndex(node.Args[0]); index != nil && r.counter(index.Name) < 0 {
		dimsOf = r.reference(index).dims
	}
	return r.remember(formula{uses: arg.uses, eval: func(counters []int32) bugs.Value {
		length, extents := 1, []expr.Expr{}
		for _, n := range dimsOf(counters) {
			length, extents = length*n, append(extents, expr.Const(float64(n)))
		}
		if node.Name == "length" || len(extents) == 0 {
			return bugs.Value{Scalar: expr.Const(float64(length))}
		}
		return bugs.Array(extents)
	}}, true)
}
