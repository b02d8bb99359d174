package expr

import (
	"math"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/special"
	"github.com/hastings/hastings/internal/vec"
)

// Op is the operation of a node.
type Op uint8

// The operations.
const (
	Input    Op = iota + 1
	Constant    // a constant that is the argument of another operation
	Linear      // a weighted sum of the arguments, plus a constant
	Select      // the argument after the first that the first picks, counting from 0
	Call        // a [Function] of the arguments
	Part        // one result of a Call that has several
	Total       // the sum of one operation over all the arguments, or over the pairs from their two halves

	Square
	Reciprocal
	Sqrt
	Exp
	Log
	Logistic // 1/(1 + exp(-x))
	Softplus // log(1 + exp(x))
	Log1mExp // log(1 - exp(x))
	LogGamma
	Phi // the standard normal distribution function
	LogPhi
	Probit
	Abs
	Step   // 1 if x ≥ 0, otherwise 0
	IsZero // 1 if x = 0, otherwise 0
	Floor
	Trunc
	Require // 0 if x ≥ 0, otherwise -∞: the log of a constraint's indicator
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Asinh
	Acosh

	Mul
	Div
	Pow
	Min
	Max
	Mod
	LogAddExp // log(exp(a) + exp(b)), where NaN counts as -∞
	opCount
)

// IsUnary reports whether op is described in [Unaries].
func (op Op) IsUnary() bool { return op >= Square && op < Mul }

// IsBinary reports whether op is described in [Binaries].
func (op Op) IsBinary() bool { return op >= Mul }

// Unary is a function of one number.
type Unary struct {
	Value func(x float64) float64
	// Slope is the derivative at x, where the value is y. It is nil for a step function.
	Slope func(x, y float64) float64
	// Values and Slopes do the same for whole arrays, where there is a faster way than a loop.
	Values func(dst, x []float64)
	Slopes func(dst, x, y []float64)
	// Sum adds up the values, for the operations that a Total can hold.
	Sum func(x []float64) float64

	image      Range
	increasing bool
	integer    bool
}

// Unaries describes each unary operation.
var Unaries = [opCount]Unary{
	Square: {
		Value: func(x float64) float64 { return x * x }, Slope: func(x, _ float64) float64 { return 2 * x },
		Values: func(dst, x []float64) { vec.Mul(dst, x, x) }, Slopes: func(dst, x, _ []float64) { vec.Add(dst, x, x) },
		Sum: func(x []float64) float64 { return vec.Dot(x, x) },
	},
	Reciprocal: {
		Value: func(x float64) float64 { return 1 / x }, Slope: func(_, y float64) float64 { return -y * y },
		Values: vec.Reciprocal, Slopes: func(dst, _, y []float64) { vec.Affine(dst, y, -1, 0); vec.Mul(dst, dst, y) },
		image: Reals,
	},
	Sqrt: {
		Value: math.Sqrt, Slope: func(_, y float64) float64 { return 0.5 / y },
		Values: vec.Sqrt, Slopes: func(dst, _, y []float64) { vec.Add(dst, y, y); vec.Reciprocal(dst, dst) },
		image: NonNegative, increasing: true,
	},
	Exp: {
		Value: math.Exp, Slope: func(_, y float64) float64 { return y },
		Values: vec.Exp, image: NonNegative, increasing: true,
	},
	Log: {
		Value: special.Log, Slope: func(x, _ float64) float64 { return 1 / x },
		Values: vec.Log, Slopes: func(dst, x, _ []float64) { vec.Reciprocal(dst, x) }, Sum: vec.SumLog,
		image: Reals, increasing: true,
	},
	Logistic: {
		Value: logistic, Slope: func(_, y float64) float64 { return y * (1 - y) },
		Values: vec.Logistic, Slopes: func(dst, _, y []float64) { vec.Affine(dst, y, -1, 1); vec.Mul(dst, dst, y) },
		image: Unit, increasing: true,
	},
	Softplus: {
		Value: special.Softplus, Slope: func(x, _ float64) float64 { return logistic(x) },
		Values: vec.Softplus, Slopes: func(dst, x, _ []float64) { vec.Logistic(dst, x) }, Sum: vec.SumSoftplus,
		image: NonNegative, increasing: true,
	},
	Log1mExp: {Value: special.Log1mExp, Slope: func(x, y float64) float64 { return -math.Exp(x - y) }, image: NonPositive},
	LogGamma: {
		Value: special.LogGamma, Slope: func(x, _ float64) float64 { return special.Digamma(x) },
		Values: vec.LogGamma, Slopes: func(dst, x, _ []float64) { vec.Digamma(dst, x) }, image: Reals,
	},
	LogPhi: {
		Value: special.LogPhi, Slope: func(x, y float64) float64 { return math.Exp(logNormalDensity(x) - y) },
		Values: vec.LogPhi, Slopes: logPhiSlopes, image: NonPositive,
	},
	Phi:     {Value: phi, Slope: func(x, _ float64) float64 { return math.Exp(logNormalDensity(x)) }, image: Unit, increasing: true},
	Probit:  {Value: dist.Probit, Slope: func(_, y float64) float64 { return math.Exp(-logNormalDensity(y)) }, image: Reals},
	Abs:     {Value: math.Abs, Slope: func(x, _ float64) float64 { return math.Copysign(1, x) }},
	Step:    {Value: func(x float64) float64 { return flag(x >= 0) }, image: Unit, increasing: true, integer: true},
	IsZero:  {Value: func(x float64) float64 { return flag(x == 0) }, image: Unit, integer: true},
	Floor:   {Value: math.Floor, image: Reals, increasing: true, integer: true},
	Trunc:   {Value: math.Trunc, image: Reals, increasing: true, integer: true},
	Require: {Value: require, image: NonPositive},
	Sin:     {Value: math.Sin, Slope: func(x, _ float64) float64 { return math.Cos(x) }, image: Range{-1, 1}},
	Cos:     {Value: math.Cos, Slope: func(x, _ float64) float64 { return -math.Sin(x) }, image: Range{-1, 1}},
	Tan:     {Value: math.Tan, Slope: func(_, y float64) float64 { return 1 + y*y }, image: Reals},
	Asin:    {Value: math.Asin, Slope: func(x, _ float64) float64 { return 1 / math.Sqrt(1-x*x) }, image: Reals, increasing: true},
	Acos:    {Value: math.Acos, Slope: func(x, _ float64) float64 { return -1 / math.Sqrt(1-x*x) }, image: Range{0, math.Pi}},
	Atan:    {Value: math.Atan, Slope: func(x, _ float64) float64 { return 1 / (1 + x*x) }, image: Reals, increasing: true},
	Sinh:    {Value: math.Sinh, Slope: func(x, _ float64) float64 { return math.Cosh(x) }, image: Reals, increasing: true},
	Cosh:    {Value: math.Cosh, Slope: func(x, _ float64) float64 { return math.Sinh(x) }, image: NonNegative},
	Asinh:   {Value: math.Asinh, Slope: func(x, _ float64) float64 { return 1 / math.Hypot(x, 1) }, image: Reals, increasing: true},
	Acosh:   {Value: math.Acosh, Slope: func(x, _ float64) float64 { return 1 / math.Sqrt(x*x-1) }, image: NonNegative},
}

// Binary is a function of two numbers.
type Binary struct {
	Value func(a, b float64) float64
	// Slopes are the two partial derivatives where the value is y.
	Slopes func(a, b, y float64) (da, db float64)
	// Values is set where there is a faster way than a loop.
	Values func(dst, a, b []float64)
}

// Binaries describes each binary operation.
var Binaries = [opCount]Binary{
	Mul: {Value: special.Product, Slopes: func(a, b, _ float64) (float64, float64) { return b, a }},
	Div: {
		Value:  func(a, b float64) float64 { return a / b },
		Slopes: func(_, b, y float64) (float64, float64) { return 1 / b, -y / b }, Values: vec.Div,
	},
	Pow: {
		Value: math.Pow,
		Slopes: func(a, b, y float64) (float64, float64) {
			return special.Product(b, math.Pow(a, b-1)), special.Product(y, math.Log(a))
		},
	},
	Min: {Value: math.Min, Slopes: pickedSlopes},
	Max: {Value: math.Max, Slopes: pickedSlopes},
	Mod: {
		Value:  func(a, b float64) float64 { return a - b*math.Floor(a/b) },
		Slopes: func(a, b, _ float64) (float64, float64) { return 1, -math.Floor(a / b) },
	},
	LogAddExp: {
		Value:  logAddExp,
		Slopes: func(a, b, y float64) (float64, float64) { return share(a, y), share(b, y) }, Values: logAddExps,
	},
}

func flag(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

func require(x float64) float64 {
	if x >= 0 {
		return 0
	}
	return math.Inf(-1)
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func phi(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

func logNormalDensity(x float64) float64 { return -x*x/2 - special.LogSqrt2Pi }

func logPhiSlopes(dst, x, y []float64) {
	vec.PlainMul(dst, x, x)
	vec.Affine(dst, dst, -0.5, -special.LogSqrt2Pi)
	vec.Sub(dst, dst, y)
	vec.Exp(dst, dst)
}

func pickedSlopes(a, _, y float64) (float64, float64) { return flag(y == a), flag(y != a) }

func logAddExp(a, b float64) float64 {
	aHasMass, bHasMass := a > math.Inf(-1), b > math.Inf(-1)
	switch {
	case aHasMass && bHasMass:
		// A log density needs no relative accuracy, so this can do without the slow Log1p.
		return max(a, b) + math.Log(1+math.Exp(-math.Abs(a-b)))
	case aHasMass:
		return a
	case bHasMass:
		return b
	}
	return math.Inf(-1)
}

func logAddExps(dst, a, b []float64) {
	if vec.LogAddExp(dst, a, b); !math.IsNaN(vec.Sum(dst)) {
		return
	}
	for i := range dst {
		dst[i] = logAddExp(a[i], b[i])
	}
}

// share is the part of exp(total) that exp(a) makes up.
func share(a, total float64) float64 {
	if a > math.Inf(-1) {
		return math.Exp(a - total)
	}
	return 0
}
