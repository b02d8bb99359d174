package bugs

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hastings/hastings/model/expr"
)

// Function is a function or an operator of the language. Either it is Scalar, and
// applies to arrays element by element, or it takes whole arrays.
type Function struct {
	Min, Max int // the number of arguments
	Scalar   func(b *Builder, x []expr.Expr) expr.Expr
	Array    func(b *Builder, args []Value) (Value, error)
}

const anyNumber = math.MaxInt

func of1(f func(b *Builder, x expr.Expr) expr.Expr) *Function {
	return &Function{Min: 1, Max: 1, Scalar: func(b *Builder, x []expr.Expr) expr.Expr { return f(b, x[0]) }}
}

func of2(f func(b *Builder, x, y expr.Expr) expr.Expr) *Function {
	return &Function{Min: 2, Max: 2, Scalar: func(b *Builder, x []expr.Expr) expr.Expr { return f(b, x[0], x[1]) }}
}

func unary(op expr.Op) *Function {
	return of1(func(b *Builder, x expr.Expr) expr.Expr { return b.Unary(op, x) })
}

func binary(op expr.Op) *Function {
	return of2(func(b *Builder, x, y expr.Expr) expr.Expr { return b.Binary(op, x, y) })
}

// truth is 1 if x is not 0.
func (b *Builder) truth(x expr.Expr) expr.Expr { return b.Equal(x, zero).Complement() }

// Operators holds the operators, with "neg" for unary minus and "%*% t" for x %*% t(y). A range is not among them.
var Operators = map[string]*Function{
	"neg":   of1(func(_ *Builder, x expr.Expr) expr.Expr { return x.Neg() }),
	"!":     unary(expr.IsZero),
	"*":     binary(expr.Mul),
	"/":     binary(expr.Div),
	"^":     binary(expr.Pow),
	"%%":    binary(expr.Mod),
	"%/%":   of2(func(b *Builder, x, y expr.Expr) expr.Expr { return b.Unary(expr.Floor, b.Div(x, y)) }),
	"%*%":   {Min: 2, Max: 2, Array: matrixProduct},
	"%*% t": {Min: 2, Max: 2, Array: productWithTranspose},
	"==":    of2((*Builder).Equal),
	"!=":    of2(func(b *Builder, x, y expr.Expr) expr.Expr { return b.Equal(x, y).Complement() }),
	">=":    of2((*Builder).AtLeast),
	"<=":    of2(func(b *Builder, x, y expr.Expr) expr.Expr { return b.AtLeast(y, x) }),
	">":     of2(func(b *Builder, x, y expr.Expr) expr.Expr { return b.AtLeast(y, x).Complement() }),
	"<":     of2(func(b *Builder, x, y expr.Expr) expr.Expr { return b.AtLeast(x, y).Complement() }),
	"&&":    of2(func(b *Builder, x, y expr.Expr) expr.Expr { return b.Mul(b.truth(x), b.truth(y)) }),
	"||":    of2(func(b *Builder, x, y expr.Expr) expr.Expr { return b.Binary(expr.Max, b.truth(x), b.truth(y)) }),
}

// Links gives the inverse of each function that may stand on the left of `<-`.
var Links = map[string]string{"log": "exp", "logit": "ilogit", "probit": "phi", "cloglog": "icloglog"}

// functions is keyed by a function's spellings, separated by spaces.
var functions = splitKeys(map[string]*Function{
	"abs":                unary(expr.Abs),
	"exp":                unary(expr.Exp),
	"log":                unary(expr.Log),
	"sqrt":               unary(expr.Sqrt),
	"pow":                Operators["^"],
	"equals":             Operators["=="],
	"step":               unary(expr.Step),
	"trunc":              unary(expr.Trunc),
	"floor":              unary(expr.Floor),
	"ilogit expit":       unary(expr.Logistic),
	"phi iprobit":        unary(expr.Phi),
	"probit":             unary(expr.Probit),
	"loggam lgamma":      unary(expr.LogGamma),
	"logfact lfactorial": of1((*Builder).logFactorial),
	"sin":                unary(expr.Sin),
	"cos":                unary(expr.Cos),
	"tan":                unary(expr.Tan),
	"asin arcsin":        unary(expr.Asin),
	"acos arccos":        unary(expr.Acos),
	"atan arctan":        unary(expr.Atan),
	"sinh":               unary(expr.Sinh),
	"cosh":               unary(expr.Cosh),
	"asinh arcsinh":      unary(expr.Asinh),
	"acosh arccosh":      unary(expr.Acosh),
	"pmin":               binary(expr.Min),
	"pmax":               binary(expr.Max),

	"tanh":          of1(func(b *Builder, x expr.Expr) expr.Expr { return b.Unary(expr.Logistic, x.Times(2)).Times(2).Plus(-1) }),
	"atanh arctanh": of1(func(b *Builder, x expr.Expr) expr.Expr { return b.Logit(x.Plus(1).Times(0.5)).Times(0.5) }),
	"logit":         of1((*Builder).Logit),
	"cloglog":       of1(func(b *Builder, x expr.Expr) expr.Expr { return b.Log(b.Log(x.Complement()).Neg()) }),
	"icloglog":      of1(func(b *Builder, x expr.Expr) expr.Expr { return b.Exp(b.Exp(x).Neg()).Complement() }),
	"round":         of1((*Builder).round),
	"ceiling":       of1(func(b *Builder, x expr.Expr) expr.Expr { return b.Unary(expr.Floor, x.Neg()).Neg() }),
	"ifelse": {Min: 3, Max: 3, Scalar: func(b *Builder, x []expr.Expr) expr.Expr {
		return b.Select(b.truth(x[0]), x[2], x[1])
	}},

	"sum":        overAll(0, func(b *Builder, x []expr.Expr) expr.Expr { return b.Add(x...) }),
	"prod":       overAll(0, product),
	"min":        overAll(1, func(b *Builder, x []expr.Expr) expr.Expr { return b.fold(expr.Min, x) }),
	"max":        overAll(1, func(b *Builder, x []expr.Expr) expr.Expr { return b.fold(expr.Max, x) }),
	"mean":       overOne(1, mean),
	"sd":         overOne(2, standardDeviation),
	"inprod":     {Min: 2, Max: 2, Array: innerProduct},
	"c":          {Min: 1, Max: anyNumber, Array: concatenate},
	"rep":        {Min: 2, Max: 2, Array: repeat},
	"sort":       {Min: 1, Max: 1, Array: sortValues},
	"order":      {Min: 1, Max: 1, Array: order},
	"rank":       {Min: 1, Max: 2, Array: rank},
	"ranked":     {Min: 2, Max: 2, Array: ranked},
	"interp.lin": {Min: 3, Max: 3, Array: interpolate},
	"inverse":    {Min: 1, Max: 1, Array: inverse},
	"logdet":     {Min: 1, Max: 1, Array: logDet},
	"t":          {Min: 1, Max: 1, Array: transpose},
})

func splitKeys(table map[string]*Function) map[string]*Function {
	split := map[string]*Function{}
	for names, f := range table {
		for name := range strings.FieldsSeq(names) {
			split[name] = f
		}
	}
	return split
}

// Logit returns log(p/(1-p)).
func (b *Builder) Logit(p expr.Expr) expr.Expr {
	if p.IsBare() && b.Op(p.Node) == expr.Logistic {
		return b.Arg(p.Node, 0)
	}
	return b.Sub(b.Log(p), b.Log(p.Complement()))
}

// round takes halves upwards, as JAGS does.
func (b *Builder) round(x expr.Expr) expr.Expr {
	if b.IsInteger(x) {
		return x
	}
	return b.Unary(expr.Floor, x.Plus(0.5))
}

// LookupFunction finds a function by name. Beside those in the table, a
// distribution dfoo has the functions dfoo, pfoo, qfoo and logdensity.foo.
func LookupFunction(name string) *Function {
	if f := functions[name]; f != nil {
		return f
	}
	for _, prefix := range [...]string{"logdensity.", "d", "p", "q"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			if d, label := LookupDistribution("d" + rest); d != nil && label == "" && d != Interval && d != Sum {
				return distributionFunction(prefix, d)
			}
		}
	}
	return nil
}

// FunctionNames lists the functions in the table.
func FunctionNames() []string { return slices.Sorted(maps.Keys(functions)) }
