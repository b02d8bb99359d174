package bugs

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/model/expr"
)

// mahalanobis returns (x - mu)'·Omega·(x - mu), and the log determinant of Omega.
func (b *Builder) mahalanobis(x, p []expr.Expr) (squared, logDet expr.Expr) {
	n := len(x)
	omega, residuals := p[n:][:n*n], make([]expr.Expr, n)
	for i := range n {
		residuals[i] = b.Sub(x[i], p[i])
	}
	if covariance, ok := b.inverseOf(omega); ok && n > maxPairwise {
		both := b.onDefinite("covariance", append(residuals, covariance...), 2, func(d definite) expr.Routine { return &covarianceRoutine{d} })
		return both[0], both[1].Neg()
	}
	var sum expr.Sum
	for i := range n {
		sum.Add(b.Mul(omega[i*n+i], b.Square(residuals[i])))
		if n > maxPairwise {
			sum.Add(b.Mul(residuals[i], b.Dot(omega[i*n:][:i], residuals)).Times(2))
			continue
		}
		for j := range i {
			sum.Add(b.Mul(omega[i*n+j], b.Mul(residuals[i], residuals[j])).Times(2))
		}
	}
	return b.Close(&sum), b.LogDet(omega)
}

// maxPairwise is the greatest dimension for which a quadratic form is written
// term by term, so that a precision which many observations share factors out.
const maxPairwise = 12

func multinormalFormula(t terms, x, p []expr.Expr) {
	squared, logDet := t.mahalanobis(x, p)
	t.add(logDet.Plus(-float64(len(x))*logTwoPi).Times(0.5), squared.Times(-0.5))
}

func multivariateTFormula(t terms, x, p []expr.Expr) {
	squared, logDet := t.mahalanobis(x, p)
	t.add(logDet.Times(0.5))
	t.student(squared, p[len(p)-1], float64(len(x)))
}

// dirichletFormula leaves out the elements whose alpha is 0, which are always 0.
func dirichletFormula(t terms, x, alpha []expr.Expr) {
	for i := range x {
		if alpha[i].Is(0) {
			t.requireEqual(x[i], zero)
			continue
		}
		t.power(x[i], alpha[i].Plus(-1))
		t.add(t.logGamma(alpha[i]).Neg())
	}
	t.add(t.logGamma(t.Add(alpha...)))
}

func multinomialFormula(t terms, x, p []expr.Expr) {
	weights, n := p[:len(x)], p[len(x)]
	for i := range x {
		t.power(weights[i], x[i])
		t.add(t.logFactorial(x[i]).Neg())
	}
	total := t.Add(x...)
	t.requireEqual(total, n)
	t.power(t.SumOfWeights(weights), total.Neg())
	t.add(t.logFactorial(total))
}

func wishartFormula(t terms, x, p []expr.Expr) {
	n, r, k := Side(len(x)), p[:len(x)], p[len(x)]
	size := float64(n)
	t.add(t.RequireOrder(expr.Const(size-1), k), t.Dot(r, x).Times(-0.5))
	t.add(t.Mul(k.Plus(-size-1), t.LogDet(x)).Times(0.5), t.Mul(k, t.LogDet(r).Plus(-size*math.Ln2)).Times(0.5))
	t.add(expr.Const(-size * (size - 1) / 4 * math.Log(math.Pi)))
	for i := range n {
		t.add(t.logGamma(k.Plus(-float64(i)).Times(0.5)).Neg())
	}
}

// Side is the side of a square matrix with the given number of elements.
func Side(elements int) int { return int(math.Round(math.Sqrt(float64(elements)))) }

// routine is a function that has no derivative.
type routine func(rng *rand.Rand, args, results []float64)

func (r routine) Forward(rng *rand.Rand, args, results []float64) { r(rng, args, results) }

// random calls a random function. Its routine gets a scratch buffer twice as long as its arguments.
func (b *Builder) random(purpose string, results int, integer bool, args []expr.Expr, draw func(rng *rand.Rand, args, results, scratch []float64) bool) []expr.Expr {
	size := len(args)
	f := b.function(functionKey{purpose: purpose, size: size}, func() expr.Function {
		return expr.Function{Results: results, Range: expr.Reals, Integer: integer, Random: true, Cost: 20 * (1 + size), New: func() expr.Routine {
			scratch := make([]float64, 2*size)
			return routine(func(rng *rand.Rand, args, results []float64) {
				if slices.ContainsFunc(args, math.IsNaN) || !draw(rng, args, results, scratch) {
					invalidate(results)
				}
			})
		}}
	})
	return b.Call(f, args...)
}

func invalidate(results []float64) {
	for i := range results {
		results[i] = math.NaN()
	}
}

// StandardNormal returns a new draw from the standard normal distribution.
func (b *Builder) StandardNormal() expr.Expr {
	return b.random("normal", 1, false, nil, func(rng *rand.Rand, _, results, _ []float64) bool {
		results[0] = rng.NormFloat64()
		return true
	})[0]
}

// Shuffle returns x in a new random order.
func (b *Builder) Shuffle(x []expr.Expr) []expr.Expr {
	return b.random("shuffle", len(x), false, x, func(rng *rand.Rand, x, shuffled, _ []float64) bool {
		for i := range x {
			j := rng.IntN(i + 1)
			shuffled[i], shuffled[j] = shuffled[j], x[i]
		}
		return true
	})
}

// DrawIndex returns a new draw, from 0, with probabilities in proportion to exp(logWeights).
func (b *Builder) DrawIndex(logWeights []expr.Expr) expr.Expr {
	weights := make([]expr.Expr, len(logWeights))
	for i, w := range logWeights {
		// NaN stands for invalid parameters, and so for no mass.
		if weights[i] = w; math.IsNaN(w.Offset) {
			weights[i] = infinity.Neg()
		}
	}
	size := len(weights)
	return b.Call(b.function(functionKey{purpose: "index", size: size}, func() expr.Function {
		return expr.Function{Results: 1, Range: expr.Range{Upper: float64(size - 1)}, Integer: true, Random: true, Cost: 15 * size, New: func() expr.Routine {
			return routine(func(rng *rand.Rand, args, results []float64) { results[0] = RandLogIndex(rng, args) })
		}}
	}), weights...)[0]
}

// RandLogIndex draws an index with probabilities in proportion to exp(logWeights),
// which it overwrites. It returns NaN if none has mass.
func RandLogIndex(rng *rand.Rand, logWeights []float64) float64 {
	most := math.Inf(-1)
	for _, w := range logWeights {
		if w > most && w < math.Inf(1) {
			most = w
		}
	}
	if math.IsInf(most, -1) {
		return math.NaN()
	}
	for i, w := range logWeights {
		switch {
		case w == most:
			logWeights[i] = 1
		case w < most:
			logWeights[i] = math.Exp(w - most)
		default:
			logWeights[i] = 0
		}
	}
	return float64(dist.RandIndex(rng, logWeights))
}

// noise returns a draw from the normal distribution with mean 0 and the given precision.
func (b *Builder) noise(omega []expr.Expr, n int) []expr.Expr {
	return b.random("multinormal", n, false, omega, func(rng *rand.Rand, omega, x, _ []float64) bool {
		if !factorise(omega, n) {
			return false
		}
		for i := range x {
			x[i] = rng.NormFloat64()
		}
		dist.SolveLowerT(omega, n, x)
		return true
	})
}

func drawMultinormal(b *Builder, p []expr.Expr, n int) []expr.Expr {
	x := b.noise(p[n:], n)
	for i := range x {
		x[i] = b.Add(p[i], x[i])
	}
	return x
}

func drawMultivariateT(b *Builder, p []expr.Expr, n int) []expr.Expr {
	half := p[len(p)-1].Times(0.5)
	spread := b.InverseSqrt(Law{Distribution: Gamma, Params: []expr.Expr{half, half}}.Draw(b)[0])
	x := b.noise(p[n:][:n*n], n)
	for i := range x {
		x[i] = b.Add(p[i], b.Mul(spread, x[i]))
	}
	return x
}

func drawDirichlet(b *Builder, alpha []expr.Expr, n int) []expr.Expr {
	return b.random("dirichlet", n, false, alpha, func(rng *rand.Rand, alpha, x, _ []float64) bool {
		if slices.Min(alpha) < 0 || slices.Max(alpha) == 0 || math.IsInf(slices.Max(alpha), 1) {
			return false
		}
		dist.RandDirichlet(rng, alpha, x)
		return true
	})
}

func drawMultinomial(b *Builder, p []expr.Expr, n int) []expr.Expr {
	return b.random("multinomial", n, true, p, func(rng *rand.Rand, p, x, _ []float64) bool {
		if slices.Min(p) < 0 || slices.Max(p[:n]) == 0 && p[n] > 0 || math.IsInf(slices.Max(p), 1) || p[n] != math.Floor(p[n]) {
			return false
		}
		dist.RandMultinomial(rng, p[n], p[:n], x)
		return true
	})
}

func drawWishart(b *Builder, p []expr.Expr, size int) []expr.Expr {
	n := Side(size)
	return b.random("wishart", size, false, p, func(rng *rand.Rand, p, x, scratch []float64) bool {
		if p[size] <= float64(n-1) || !factorise(p[:size], n) {
			return false
		}
		dist.RandWishart(rng, p[size], p[:size], n, x, scratch[:size])
		return true
	})
}

// Rows writes a normal law's log density as constant - ½·Σ weight·residual², where the
// residuals are linear in the mean and in x (or its log). It appends the rows.
func (l Law) Rows(b *Builder, rows []expr.Row, constant *expr.Sum, x []expr.Expr) []expr.Row {
	n := len(x)
	if l.Distribution == LogNormal {
		x = []expr.Expr{b.Log(x[0])}
		constant.Add(x[0].Neg())
	}
	// Omega = L·D·L' with L unit lower triangular, worked out in place.
	omega, residuals := slices.Clone(l.Params[n:]), make([]expr.Expr, n)
	for i := range n {
		residuals[i] = b.Sub(x[i], l.Params[i])
	}
	b.requireSymmetric(constant, omega, n)
	for j := range n {
		d, column := omega[j*n+j], make([]expr.Expr, n-j)
		column[0] = one
		for i := j + 1; i < n; i++ {
			column[i-j] = b.Mul(omega[i*n+j], b.Reciprocal(d))
			for k := j + 1; k <= i; k++ {
				omega[i*n+k] = b.Sub(omega[i*n+k], b.Mul(column[i-j], omega[k*n+j]))
			}
		}
		rows = append(rows, expr.Row{Weight: d, Residual: b.Dot(column, residuals[j:])})
		constant.Add(b.Unary(expr.Require, d))
		constant.Add(b.Log(d).Plus(-logTwoPi).Times(0.5))
	}
	return rows
}

// IsNormal reports whether Rows can write the law.
func (l Law) IsNormal() bool {
	if l.Distribution == MultivariateNormal {
		n := l.Size()
		return n <= maxPairwise || n <= 200 && !slices.ContainsFunc(l.Params[n:], func(e expr.Expr) bool { return !e.IsConst() })
	}
	return (l.Distribution == Normal || l.Distribution == LogNormal) && l.Limits == nil
}
