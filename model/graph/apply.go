package graph

import (
	"fmt"
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/syntax"
)

// apply calls a function on the values of some formulas.
func (r resolver) apply(pos syntax.Pos, name string, f *bugs.Function, args ...formula) formula {
	site := r.newSite()
	scalars := make([]expr.Expr, len(args))
	result := formula{uses: usesOf(args), eval: func(counters []int32) bugs.Value {
		// Evaluating an argument can come back here for another instance, so the values wait on a stack.
		base := len(r.operands)
		for _, arg := range args {
			value := arg.eval(counters)
			r.operands = append(r.operands, value)
		}
		values := r.operands[base:]
		r.operands, r.Site = r.operands[:base], site
		value, err := r.callOn(f, values, scalars)
		if err != nil {
			fail(pos, "%s: %v", name, err)
		}
		return value
	}}
	if f.Array == nil {
		return result
	}
	return r.remember(result, true)
}

func (b *builder) callOn(f *bugs.Function, args []bugs.Value, scalars []expr.Expr) (bugs.Value, error) {
	for i := range args {
		b.Spend(len(args[i].Items) / 16)
	}
	if f.Array != nil {
		return f.Array(b.Builder, args)
	}
	var shape *bugs.Value
	for i := range args {
		if err := widen(&shape, &args[i]); err != nil {
			return bugs.Value{}, err
		}
	}
	return elementwise(shape, func(k int) expr.Expr {
		for i := range args {
			scalars[i] = args[i].At(k)
		}
		return f.Scalar(b.Builder, scalars)
	}), nil
}

// widen keeps in shape the first array among some operands, and checks the others against it.
func widen(shape **bugs.Value, operand *bugs.Value) error {
	switch {
	case operand.IsScalar():
	case *shape == nil:
		*shape = operand
	case !slices.Equal((*shape).Dims, operand.Dims):
		return fmt.Errorf("it cannot combine %s with %s", bugs.Describe((*shape).Dims), bugs.Describe(operand.Dims))
	}
	return nil
}

// elementwise returns a value like shape, or a scalar if that is nil.
func elementwise(shape *bugs.Value, element func(k int) expr.Expr) bugs.Value {
	if shape == nil {
		return bugs.Value{Scalar: element(0)}
	}
	items := make([]expr.Expr, shape.Len())
	for k := range items {
		items[k] = element(k)
	}
	return bugs.Value{Items: items, Dims: shape.Dims}
}

// summand is how one term enters a sum.
type summand struct {
	sign float64
	// dot is set for an inprod, whose two arguments are both operands. Its products join the sum one by one.
	dot bool
}

// sum resolves a whole chain of additions and subtractions, which becomes one node.
func (r resolver) sum(node *syntax.Binary) formula {
	var operands []formula
	var summands []summand
	add := func(term syntax.Expr, op string) {
		s := summand{sign: 1}
		if op == "-" {
			s.sign = -1
		}
		if call, ok := term.(*syntax.Call); ok && call.Name == "inprod" && len(call.Args) == 2 && call.Labels == nil {
			s.dot, operands = true, append(operands, r.resolve(call.Args[1]))
			term = call.Args[0]
		}
		operands, summands = append(operands, r.resolve(term)), append(summands, s)
	}
	var rest syntax.Expr = node
	for next, ok := node, true; ok && (next.Op == "+" || next.Op == "-"); next, ok = rest.(*syntax.Binary) {
		r.regroup(next)
		add(next.Y, next.Op)
		rest = next.X
	}
	add(rest, "+")
	slices.Reverse(operands)
	slices.Reverse(summands)
	var sum expr.Sum
	return r.apply(node.At, node.Op, &bugs.Function{Array: func(b *bugs.Builder, args []bugs.Value) (bugs.Value, error) {
		return addUp(b, &sum, summands, args)
	}}, operands...)
}

func addUp(b *bugs.Builder, sum *expr.Sum, summands []summand, args []bugs.Value) (bugs.Value, error) {
	var shape *bugs.Value
	for i, at := 0, 0; i < len(summands); i, at = i+1, at+1 {
		if summands[i].dot {
			if at++; args[at-1].Len() != args[at].Len() {
				return bugs.Value{}, fmt.Errorf("inprod has %s and %s", bugs.Describe(args[at-1].Dims), bugs.Describe(args[at].Dims))
			}
		} else if err := widen(&shape, &args[at]); err != nil {
			return bugs.Value{}, err
		}
	}
	return elementwise(shape, func(k int) expr.Expr {
		rest := args
		for _, s := range summands {
			if !s.dot {
				sum.Add(rest[0].At(k).Times(s.sign))
				rest = rest[1:]
				continue
			}
			b.AddDot(sum, s.sign, rest[0].Flat(), rest[1].Flat())
			rest = rest[2:]
		}
		return b.Close(sum)
	}), nil
}
