package bugs

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/vec"
	"github.com/hastings/hastings/model/expr"
)

// asymmetry is the squared gap that two mirrored elements may have, as a share of their diagonal's
// product. Data are often rounded, and computed matrices symmetric only to rounding.
const asymmetry = 1e-12

// requireSymmetric adds the constraint for a matrix of which only one triangle is read.
func (b *Builder) requireSymmetric(sum *expr.Sum, a []expr.Expr, n int) {
	if _, isInverse := b.inverseOf(a); isInverse {
		return
	}
	for i := range n {
		for j := range i {
			if gap := b.Sub(a[i*n+j], a[j*n+i]); !gap.Is(0) {
				sum.Add(b.RequireOrder(b.Square(gap), b.Mul(a[i*n+i], a[j*n+j]).Times(asymmetry)))
			}
		}
	}
}

// factorise overwrites a matrix with its Cholesky factor, and reports whether it
// was symmetric and positive definite.
func factorise(a []float64, n int) bool {
	for i := range n {
		for j := range i {
			if gap := a[i*n+j] - a[j*n+i]; gap*gap > asymmetry*a[i*n+i]*a[j*n+j] {
				return false
			}
		}
	}
	return dist.Cholesky(a, n)
}

// definite does the work on a symmetric positive definite matrix.
type definite struct {
	n                             int
	matrix, factor, inverse, work []float64
	// Many nodes often share a matrix, so what is known of the last one is kept.
	isValid, isInverted bool
}

func newDefinite(n int) definite {
	room := make([]float64, 4*n*n)
	return definite{n: n, matrix: room[:n*n], factor: room[n*n:][:n*n], inverse: room[2*n*n:][:n*n], work: room[3*n*n:]}
}

func (d *definite) set(a []float64) bool {
	if !slices.Equal(d.matrix, a) {
		copy(d.matrix, a)
		copy(d.factor, a)
		d.isValid, d.isInverted = factorise(d.factor, d.n), false
	}
	return d.isValid
}

func (d *definite) inverted() []float64 {
	if !d.isInverted {
		dist.Invert(d.inverse, d.factor, d.n, d.work)
	}
	d.isInverted = true
	return d.inverse
}

func (d *definite) logDet() float64 {
	for i := range d.n {
		d.work[i] = d.factor[i*d.n+i]
	}
	return 2 * vec.SumLog(d.work[:d.n])
}

// leastPivot is the least share of a diagonal element that its row may leave unexplained: 16
// rounding errors. Below it, a quadratic form that is summed term by term can round to a huge
// negative number, and so make a false mode. A higher limit would cut off real posteriors.
const leastPivot = 0x1p-48

func (d *definite) isAllButSingular() bool {
	for at := 0; at < len(d.matrix); at += d.n + 1 {
		if d.factor[at]*d.factor[at] < leastPivot*d.matrix[at] {
			return true
		}
	}
	return false
}

// covarianceRoutine takes residuals r and then a covariance S, and gives r'·inverse(S)·r
// and log det S from one factorisation, with no inverse.
type covarianceRoutine struct{ definite }

func (r *covarianceRoutine) Forward(_ *rand.Rand, args, results []float64) {
	if !r.set(args[r.n:]) {
		invalidate(results)
		return
	}
	white := args[:r.n]
	dist.SolveLower(r.factor, r.n, white)
	results[0], results[1] = vec.Dot(white, white), r.logDet()
}

func (r *covarianceRoutine) Backward(args, _, weights, slopes []float64) {
	n, solved := r.n, r.work[:r.n]
	r.set(args[n:])
	inverse := r.inverted()
	clear(solved)
	vec.MatVec(solved, inverse, args[:n])
	vec.Affine(slopes[:n], solved, 2*weights[0], 0)
	vec.Affine(slopes[n:], inverse, weights[1], 0)
	for i, x := range solved {
		vec.AddScaled(slopes[n+i*n:][:n], -weights[0]*x, solved)
	}
}

type logDetRoutine struct {
	definite
	// isKnown means that the matrix is data, so no chain can move it towards a false mode.
	isKnown bool
}

func (r *logDetRoutine) Forward(_ *rand.Rand, a, results []float64) {
	if !r.set(a) || !r.isKnown && r.isAllButSingular() {
		invalidate(results)
		return
	}
	results[0] = r.logDet()
}

func (r *logDetRoutine) Backward(a, _, weights, slopes []float64) {
	r.set(a)
	vec.Affine(slopes, r.inverted(), weights[0], 0)
}

type inverseRoutine struct{ definite }

func (r *inverseRoutine) Forward(_ *rand.Rand, a, results []float64) {
	if !r.set(a) {
		invalidate(results)
		return
	}
	copy(results, r.inverted())
}

// Backward is -Y·W·Y, for the inverse Y and the weights W.
func (r *inverseRoutine) Backward(_, y, weights, slopes []float64) {
	n := r.n
	clear(r.work)
	clear(slopes)
	for i := range n {
		vec.MatVec(r.work[i*n:][:n], y, weights[i*n:][:n])
	}
	for i := range n {
		vec.MatVec(slopes[i*n:][:n], r.work, y[i*n:][:n])
	}
	vec.Affine(slopes, slopes, -1, 0)
}

type choleskyRoutine struct{ definite }

func (r *choleskyRoutine) Forward(_ *rand.Rand, a, results []float64) {
	if !r.set(a) {
		invalidate(results)
		return
	}
	copy(results, r.factor)
}

// onDefinite calls a routine whose arguments are a matrix, perhaps after a vector.
func (b *Builder) onDefinite(purpose string, a []expr.Expr, results int, wrap func(definite) expr.Routine) []expr.Expr {
	n := int(math.Sqrt(float64(len(a))))
	return b.Call(b.function(functionKey{purpose: purpose, size: n}, func() expr.Function {
		return expr.Function{Results: results, Range: expr.Reals, Cost: 30 + n*n*(4+n/16), New: func() expr.Routine { return wrap(newDefinite(n)) }}
	}), a...)
}

// LogDet returns the log determinant of a matrix, or NaN unless it is symmetric and positive definite.
func (b *Builder) LogDet(a []expr.Expr) expr.Expr {
	if inverted, ok := b.inverseOf(a); ok {
		return b.LogDet(inverted).Neg()
	}
	if factor, known, ok := splitMultiple(a); ok {
		logDet := b.onDefinite("known logdet", known, 1, func(d definite) expr.Routine { return &logDetRoutine{d, true} })[0]
		return b.Add(logDet, b.Log(factor).Times(float64(Side(len(a)))))
	}
	return b.onDefinite("logdet", a, 1, func(d definite) expr.Routine { return &logDetRoutine{d, false} })[0]
}

// splitMultiple writes a matrix as a factor times constants, if it is one, as tau * K is.
func splitMultiple(a []expr.Expr) (factor expr.Expr, known []expr.Expr, ok bool) {
	node := a[0].Node
	if slices.ContainsFunc(a, func(e expr.Expr) bool { return !e.Is(0) && (e.Node != node || node != 0 && e.Offset != 0) }) {
		return factor, nil, false
	}
	if node == 0 {
		return one, a, true
	}
	sign := math.Copysign(1, a[0].Scale)
	known = make([]expr.Expr, len(a))
	for i, e := range a {
		known[i] = expr.Const(sign * e.Scale)
	}
	return expr.Of(node).Times(sign), known, true
}

// Inverse returns the inverse of a matrix, or NaN unless it is symmetric and positive definite.
func (b *Builder) Inverse(a []expr.Expr) []expr.Expr {
	if len(a) == 1 {
		return []expr.Expr{b.Reciprocal(a[0])}
	}
	if inverted, ok := b.inverseOf(a); ok {
		return inverted
	}
	return b.onDefinite("inverse", a, len(a), func(d definite) expr.Routine { return &inverseRoutine{d} })
}

// inverseOf returns m if a is Inverse(m).
func (b *Builder) inverseOf(a []expr.Expr) ([]expr.Expr, bool) {
	var call expr.ID
	for i, e := range a {
		if !e.IsBare() || b.Op(e.Node) != expr.Part || b.Detail(e.Node) != i || i > 0 && b.Args(e.Node)[0] != call {
			return nil, false
		}
		call = b.Args(e.Node)[0]
	}
	if b.Function(call) != b.functions[functionKey{purpose: "inverse", size: Side(len(a))}] {
		return nil, false
	}
	m := make([]expr.Expr, len(a))
	for i := range m {
		m[i] = b.Arg(call, i)
	}
	return m, true
}

// Cholesky returns the lower Cholesky factor of a matrix. It has no gradient.
func (b *Builder) Cholesky(a []expr.Expr) []expr.Expr {
	return b.onDefinite("cholesky", a, len(a), func(d definite) expr.Routine { return &choleskyRoutine{d} })
}

var errNotDefinite = errors.New("the matrix is not symmetric and positive definite")

func inverse(b *Builder, args []Value) (Value, error) {
	n, square := args[0].side()
	if !square {
		return Value{}, fmt.Errorf("it needs a square matrix, not %s", Describe(args[0].Dims))
	}
	result := b.Inverse(args[0].Flat())
	if math.IsNaN(result[0].Offset) {
		return Value{}, errNotDefinite
	}
	return Array(result, n, n), nil
}

func logDet(b *Builder, args []Value) (Value, error) {
	if _, square := args[0].side(); !square {
		return Value{}, fmt.Errorf("it needs a square matrix, not %s", Describe(args[0].Dims))
	}
	result := b.LogDet(args[0].Flat())
	if math.IsNaN(result.Offset) {
		return Value{}, errNotDefinite
	}
	return Value{Scalar: result}, nil
}

func transpose(_ *Builder, args []Value) (Value, error) {
	switch a := args[0]; len(a.Dims) {
	case 0, 1:
		return a, nil
	case 2:
		return Array(byColumn(a), a.Dims[1], a.Dims[0]), nil
	}
	return Value{}, fmt.Errorf("it needs a matrix, not %s", Describe(args[0].Dims))
}

// byColumn lists the values with the first index running fastest, as R does.
func byColumn(a Value) []expr.Expr {
	if len(a.Dims) < 2 {
		return a.Flat()
	}
	items := make([]expr.Expr, len(a.Items))
	for i := range items {
		offset, rest := 0, i
		for _, n := range a.Dims {
			offset, rest = offset*n+rest%n, rest/n
		}
		items[i] = a.Items[offset]
	}
	return items
}

// matrixProduct reads a vector as a row or as a column, whichever fits.
func matrixProduct(b *Builder, args []Value) (Value, error) {
	x, y := args[0], args[1]
	inner := x.Len()
	switch {
	case len(x.Dims) == 2:
		inner = x.Dims[1]
	case x.IsScalar() || y.IsScalar():
		inner = 1
	}
	if len(x.Dims) > 2 || len(y.Dims) > 2 || inner == 0 || inner > 1 && (y.IsScalar() || y.Dims[0] != inner) || inner == 1 && len(y.Dims) == 2 {
		return Value{}, fmt.Errorf("it cannot multiply %s by %s", Describe(x.Dims), Describe(y.Dims))
	}
	return multiply(b, x.Flat(), byColumn(y), inner), nil
}

func productWithTranspose(b *Builder, args []Value) (Value, error) {
	x, y := args[0], args[1]
	if len(x.Dims) == 1 && len(y.Dims) == 1 {
		return multiply(b, x.Items, y.Items, 1), nil
	}
	y, err := transpose(b, args[1:])
	if err != nil {
		return Value{}, err
	}
	return matrixProduct(b, []Value{x, y})
}

// multiply returns the inner product of each run of n values in left with each in right.
func multiply(b *Builder, left, right []expr.Expr, n int) Value {
	rows, columns := len(left)/n, len(right)/n
	b.Spend(rows * columns * (1 + n/8))
	items := make([]expr.Expr, 0, rows*columns)
	for row := range slices.Chunk(left, n) {
		for column := range slices.Chunk(right, n) {
			items = append(items, b.Dot(row, column))
		}
	}
	return Array(items, rows, columns)
}

// Describe tells an array's dimensions in words.
func Describe(dims []int) string {
	switch len(dims) {
	case 0:
		return "a single value"
	case 1:
		return fmt.Sprintf("a vector of %d", dims[0])
	}
	text := fmt.Sprint("a ", dims[0])
	for _, n := range dims[1:] {
		text += fmt.Sprint(" × ", n)
	}
	if len(dims) == 2 {
		return text + " matrix"
	}
	return text + " array"
}
