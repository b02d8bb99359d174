package bugs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/model/expr"
)

// overAll makes a function of all the values in all its arguments, of which it needs at least so many.
func overAll(least int, f func(b *Builder, x []expr.Expr) expr.Expr) *Function {
	return &Function{Min: 1, Max: anyNumber, Array: func(b *Builder, args []Value) (Value, error) {
		all := args[0].Flat()
		for _, arg := range args[1:] {
			all = append(slices.Clip(all), arg.Flat()...)
		}
		if len(all) < least {
			return Value{}, fmt.Errorf("it needs at least %d values, and has %d", least, len(all))
		}
		return Value{Scalar: f(b, all)}, nil
	}}
}

func overOne(least int, f func(b *Builder, x []expr.Expr) expr.Expr) *Function {
	function := overAll(least, f)
	function.Max = 1
	return function
}

// fold works from the left, so that prod(x[1:k]) shares its work with prod(x[1:(k-1)]).
func (b *Builder) fold(op expr.Op, x []expr.Expr) expr.Expr {
	result := x[0]
	for _, e := range x[1:] {
		result = b.Binary(op, result, e)
	}
	return result
}

func product(b *Builder, x []expr.Expr) expr.Expr {
	if len(x) == 0 {
		return one
	}
	return b.fold(expr.Mul, x)
}

func mean(b *Builder, x []expr.Expr) expr.Expr {
	return b.Div(b.Add(x...), expr.Const(float64(len(x))))
}

func standardDeviation(b *Builder, x []expr.Expr) expr.Expr {
	centre := mean(b, x)
	var squares expr.Sum
	for _, e := range x {
		squares.Add(b.Square(b.Sub(e, centre)))
	}
	return b.Unary(expr.Sqrt, b.Close(&squares).Times(1/float64(len(x)-1)))
}

func innerProduct(b *Builder, args []Value) (Value, error) {
	if args[0].Len() != args[1].Len() {
		return Value{}, fmt.Errorf("its arguments are %s and %s", Describe(args[0].Dims), Describe(args[1].Dims))
	}
	return Value{Scalar: b.Dot(args[0].Flat(), args[1].Flat())}, nil
}

func concatenate(_ *Builder, args []Value) (Value, error) {
	var all []expr.Expr
	for _, arg := range args {
		all = append(all, byColumn(arg)...)
	}
	return Array(all), nil
}

func repeat(b *Builder, args []Value) (Value, error) {
	x, times := byColumn(args[0]), args[1]
	if !times.IsScalar() && times.Len() != len(x) {
		return Value{}, fmt.Errorf("it has %d values and %d counts", len(x), times.Len())
	}
	total := 0.0
	for i := range x {
		n := times.At(i)
		if !n.IsConst() || count.fault(n.Offset) != "" {
			return Value{}, errors.New("the number of repeats must be a whole number that the data fix")
		}
		total += n.Offset
	}
	b.Spend(int(min(total, math.MaxInt32)))
	if times.IsScalar() && len(x) > 0 {
		return Array(slices.Repeat(x, int(times.Scalar.Offset))), nil
	}
	var all []expr.Expr
	for i := range x {
		all = append(all, slices.Repeat(x[i:i+1], int(times.At(i).Offset))...)
	}
	return Array(all), nil
}

// sorter finds the order of its arguments. Ties keep their order.
type sorter struct{ order []int }

func (s *sorter) sort(x []float64) {
	for i := range s.order {
		s.order[i] = i
	}
	slices.SortStableFunc(s.order, func(i, j int) int { return cmp.Compare(x[i], x[j]) })
}

func (s *sorter) Forward(_ *rand.Rand, x, sorted []float64) {
	s.sort(x)
	for k, i := range s.order {
		sorted[k] = x[i]
	}
}

func (s *sorter) Backward(x, _, weights, slopes []float64) {
	s.sort(x)
	for k, i := range s.order {
		slopes[i] = weights[k]
	}
}

func (b *Builder) sorted(x []expr.Expr) []expr.Expr {
	n := len(x)
	if n == 0 {
		return nil
	}
	return b.Call(b.function(functionKey{purpose: "sort", size: n}, func() expr.Function {
		return expr.Function{Results: n, Permutes: true, Cost: 30 * n, New: func() expr.Routine { return &sorter{make([]int, n)} }}
	}), x...)
}

// positions calls a function that turns the order of x into numbers from 1.
func (b *Builder) positions(purpose string, x []expr.Expr, place func(results []float64, rank, index int)) []expr.Expr {
	n := len(x)
	if n == 0 {
		return nil
	}
	return b.Call(b.function(functionKey{purpose: purpose, size: n}, func() expr.Function {
		return expr.Function{Results: n, Range: expr.Range{Lower: 1, Upper: float64(n)}, Integer: true, Cost: 30 * n, New: func() expr.Routine {
			s := sorter{make([]int, n)}
			return routine(func(_ *rand.Rand, x, results []float64) {
				s.sort(x)
				for k, i := range s.order {
					place(results, k, i)
				}
			})
		}}
	}), x...)
}

func sortValues(b *Builder, args []Value) (Value, error) { return Array(b.sorted(args[0].Flat())), nil }

func order(b *Builder, args []Value) (Value, error) {
	return Array(b.positions("order", byColumn(args[0]), func(results []float64, k, i int) { results[k] = float64(i + 1) })), nil
}

// rank with a second argument k is WinBUGS's: the number of values that are at most the k-th.
func rank(b *Builder, args []Value) (Value, error) {
	x := byColumn(args[0])
	if len(args) == 1 {
		return Array(b.positions("rank", x, func(results []float64, k, i int) { results[i] = float64(k + 1) })), nil
	}
	chosen, err := pick(b, x, args[1])
	var atMost expr.Sum
	for _, e := range x {
		atMost.Add(b.AtLeast(chosen.Scalar, e))
	}
	return Value{Scalar: b.Close(&atMost)}, err
}

func ranked(b *Builder, args []Value) (Value, error) {
	return pick(b, b.sorted(args[0].Flat()), args[1])
}

func pick(b *Builder, x []expr.Expr, position Value) (Value, error) {
	chosen := b.Select(position.Scalar.Plus(-1), x...)
	if !position.IsScalar() || math.IsNaN(chosen.Offset) {
		return Value{}, fmt.Errorf("its second argument must be a position from 1 to %d", len(x))
	}
	return Value{Scalar: chosen}, nil
}

// interpolate is linear between increasing knots, and flat beyond them.
func interpolate(b *Builder, args []Value) (Value, error) {
	at, x, y := args[0].Scalar, args[1].Flat(), args[2].Flat()
	if !args[0].IsScalar() || len(x) != len(y) || len(x) == 0 {
		return Value{}, errors.New("it needs a single value and two vectors of one length")
	}
	var sum expr.Sum
	sum.Add(y[0])
	for k := 1; k < len(x); k++ {
		gap := b.Sub(x[k], x[k-1])
		if gap.IsConst() && gap.Offset <= 0 {
			return Value{}, errors.New("its knots must increase")
		}
		covered := b.Binary(expr.Min, one, b.Binary(expr.Max, zero, b.Div(b.Sub(at, x[k-1]), gap)))
		sum.Add(b.Mul(covered, b.Sub(y[k], y[k-1])))
	}
	return Value{Scalar: b.Close(&sum)}, nil
}

// distributionFunction returns the d, p, q or logdensity form of a distribution, or nil if it has none.
func distributionFunction(prefix string, d *Distribution) *Function {
	isDensity := prefix != "p" && prefix != "q"
	if !isDensity && !d.HasFamily() {
		return nil
	}
	apply := func(b *Builder, law Law, x []expr.Expr) expr.Expr {
		switch prefix {
		case "p":
			return b.Exp(law.logMass(b, Ends{infinity.Neg(), x[0]}))
		case "q":
			return law.onFamily(b, quantileUse, x[0])
		case "d":
			return b.Exp(b.OrNoMass(law.LogDensity(b, x)))
		}
		return b.OrNoMass(law.LogDensity(b, x))
	}
	f := &Function{Min: 1 + len(d.Params), Max: 1 + len(d.Params)}
	if d.IsScalar() && !slices.ContainsFunc(d.Params, func(p Param) bool { return p.Rank > 0 }) {
		f.Scalar = func(b *Builder, x []expr.Expr) expr.Expr {
			return apply(b, Law{Distribution: d, Params: x[1:]}, x[:1])
		}
		return f
	}
	f.Array = func(b *Builder, args []Value) (Value, error) {
		law, err := NewLaw(d, args[1:], func(n int) []expr.Expr { return make([]expr.Expr, n) })
		if err != nil {
			return Value{}, err
		}
		if args[0].Len() != law.Size() {
			return Value{}, fmt.Errorf("its first argument is %s, and should have %d values", Describe(args[0].Dims), law.Size())
		}
		return Value{Scalar: apply(b, law, args[0].Flat())}, nil
	}
	return f
}
