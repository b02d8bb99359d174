package bugs

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/hastings/hastings/model/expr"
)

// NewLaw joins a distribution to its arguments, and checks their shapes.
func NewLaw(d *Distribution, args []Value, store func(n int) []expr.Expr) (Law, error) {
	if len(args) == 1 && d.Params[0].Rank == 1 && len(args[0].Dims) == 1 && args[0].Len() > 0 {
		return Law{Distribution: d, Params: args[0].Items}, nil
	}
	total, length := 0, -1
	for i, arg := range args {
		total += arg.Len()
		if d == Sum {
			continue
		}
		p, n, fits := d.Params[i], arg.Len(), len(arg.Dims) <= d.Params[i].Rank
		if p.Rank == 2 {
			n, fits = arg.side()
		}
		if !fits || n == 0 {
			want := [...]string{"a single value", "a vector", "a square matrix"}[p.Rank]
			return Law{}, fmt.Errorf("%s of %s must be %s, but is %s", p.Name, d.Name, want, Describe(arg.Dims))
		}
		if p.Rank > 0 && length >= 0 && n != length {
			return Law{}, fmt.Errorf("%s of %s is %s, but %s has length %d", p.Name, d.Name, Describe(arg.Dims), d.Params[0].Name, length)
		}
		if p.Rank > 0 {
			length = n
		}
	}
	params := store(total)[:0]
	for _, arg := range args {
		for i := range arg.Len() {
			params = append(params, arg.At(i))
		}
	}
	return Law{Distribution: d, Params: params}, nil
}

// ParamFault says what is wrong with those parameters that are constant, or returns "".
func (l Law) ParamFault(b *Builder) (fault string) {
	l.eachParam(func(p Param, i int, value expr.Expr) {
		if want := p.domain.fault(value.Offset); fault == "" && value.IsConst() && want != "" && (l.Distribution != Interval || math.IsNaN(value.Offset)) {
			name := p.Name
			if p.Rank > 0 {
				name = fmt.Sprintf("element %d of %s", i+1, name)
			}
			fault = fmt.Sprintf("%s of %s is %s, but must be %s", name, l.Name, Number(value.Offset), want)
		}
	})
	if fault != "" {
		return fault
	}
	switch n, ends := l.Size(), l.Support(b); {
	case ends.Lower.IsConst() && ends.Upper.IsConst() && !(ends.Lower.Offset < ends.Upper.Offset || l.IsDiscrete() && ends.Lower == ends.Upper):
		return fmt.Sprintf("no value lies between the lower bound %s and the upper bound %s", Number(ends.Lower.Offset), Number(ends.Upper.Offset))
	case l.Shape == Vector && math.IsNaN(b.LogDet(l.Params[n:][:n*n]).Offset), l.Shape == Precision && math.IsNaN(b.LogDet(l.Params[:n]).Offset):
		return fmt.Sprintf("the matrix given to %s is not symmetric and positive definite", l.Name)
	case l.Shape == Precision && l.Params[n].IsConst() && l.Params[n].Offset <= float64(Side(n)-1):
		return fmt.Sprintf("k of dwish is %s, but must be above %d", Number(l.Params[n].Offset), Side(n)-1)
	case (l.Distribution == Categorical || l.Distribution == Dirichlet) && !slices.ContainsFunc(l.Params, func(w expr.Expr) bool { return !w.Is(0) }):
		return fmt.Sprintf("every weight of %s is 0", l.Name)
	}
	return ""
}

// fault says what x should be, or returns "" if it lies in the domain.
func (d domain) fault(x float64) string {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return "a finite number"
	case (d == positive || d == shape) && x <= 0:
		return "positive"
	case (d == nonNegative || d == shapeOrZero) && x < 0:
		return "at least 0"
	case d == probability && (x < 0 || x > 1):
		return "between 0 and 1"
	case d == count && (x < 0 || x != math.Floor(x)):
		return "a whole number, at least 0"
	}
	return ""
}

// ValueFault finds a constant element of x that the law cannot give, and says why.
// It returns "" if there is none.
func (l Law) ValueFault(b *Builder, x []expr.Expr) (element int, fault string) {
	ends := l.Support(b)
	lower, upper := b.Range(ends.Lower).Lower, b.Range(ends.Upper).Upper
	for i, e := range x {
		switch value := e.Offset; {
		case !e.IsConst():
		case math.IsNaN(value) || math.IsInf(value, 0):
			return i, l.Name + " gives only finite numbers"
		case l.IsDiscrete() && value != math.Floor(value):
			return i, l.Name + " gives only whole numbers"
		case value < lower:
			return i, fmt.Sprintf("this %s gives nothing below %s", l.Name, Number(lower))
		case value > upper:
			return i, fmt.Sprintf("this %s gives nothing above %s", l.Name, Number(upper))
		}
	}
	if l.IsScalar() || slices.ContainsFunc(x, func(e expr.Expr) bool { return !e.IsConst() }) {
		return 0, ""
	}
	switch total, n := b.Add(x...).Offset, l.Params[len(l.Params)-1]; {
	case l.Shape == Counts && n.IsConst() && total != n.Offset:
		return 0, fmt.Sprintf("the counts add up to %s and n of dmulti is %s", Number(total), Number(n.Offset))
	case l.Shape == Proportions && math.Abs(total-1) > 1e-4:
		return 0, fmt.Sprintf("the proportions add up to %s, not 1", Number(total))
	case l.Shape == Precision && math.IsNaN(b.LogDet(x).Offset):
		return 0, errNotDefinite.Error()
	}
	return 0, ""
}

// Number writes a number for a message.
func Number(x float64) string { return strconv.FormatFloat(x, 'g', 10, 64) }
