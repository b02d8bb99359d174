package bugs

import (
	"math"

	"github.com/hastings/hastings/model/expr"
)

// The common univariate densities are written out here, although package dist
// defines them, because the graph cannot see inside a call. Written out, their
// constants fold, their links cancel and their sufficient statistics show.
// A test holds each formula to its family.

// terms is a log density that is being written.
type terms struct {
	*Builder
	sum *expr.Sum
}

func (t terms) add(all ...expr.Expr) {
	for _, e := range all {
		t.sum.Add(e)
	}
}

// power adds the log of x^k.
func (t terms) power(x, k expr.Expr) { t.AddLogPower(t.sum, x, k) }

// trials adds the log of p^successes·(1-p)^failures.
func (t terms) trials(successes, failures, p expr.Expr) {
	t.power(p, successes)
	t.power(p.Complement(), failures)
}

func (t terms) requireEqual(a, b expr.Expr) {
	t.add(t.Unary(expr.Require, t.Unary(expr.Abs, t.Sub(a, b)).Neg()))
}

func (b *Builder) logGamma(x expr.Expr) expr.Expr { return b.Unary(expr.LogGamma, x) }

func (b *Builder) logFactorial(x expr.Expr) expr.Expr { return b.logGamma(x.Plus(1)) }

func normalFormula(t terms, x, p []expr.Expr) {
	mu, tau := p[0], p[1]
	t.add(t.Log(tau).Plus(-logTwoPi).Times(0.5), t.Mul(tau, t.Square(t.Sub(x[0], mu))).Times(-0.5))
}

func normalSurvival(b *Builder, x expr.Expr, p []expr.Expr) expr.Expr {
	return b.Unary(expr.LogPhi, b.Mul(b.Sub(p[0], x), b.Unary(expr.Sqrt, p[1])))
}

func normalCDF(b *Builder, x expr.Expr, p []expr.Expr) expr.Expr {
	return normalSurvival(b, x.Neg(), []expr.Expr{p[0].Neg(), p[1]})
}

func logNormalFormula(t terms, x, p []expr.Expr) {
	normalFormula(t, []expr.Expr{t.Log(x[0])}, p)
	t.add(t.Log(x[0]).Neg())
}

func studentFormula(t terms, x, p []expr.Expr) {
	mu, tau, k := p[0], p[1], p[2]
	t.add(t.Log(tau).Times(0.5))
	t.student(t.Mul(tau, t.Square(t.Sub(x[0], mu))), k, 1)
}

// student adds the log density of a standard t in n dimensions, at a squared distance from 0.
func (t terms) student(squared, k expr.Expr, n float64) {
	half := k.Plus(n).Times(0.5)
	t.add(t.logGamma(half), t.logGamma(k.Times(0.5)).Neg(), t.Log(k.Times(math.Pi)).Times(-n/2))
	t.power(t.Div(squared, k).Plus(1), half.Neg())
}

// scaledGammaFormula is the density of a precision whose standard deviation is a half t with scale s.
func scaledGammaFormula(t terms, x, p []expr.Expr) {
	s, df := p[0], p[1]
	t.student(t.Reciprocal(t.Mul(x[0], t.Square(s))), df, 1)
	t.add(t.Log(s).Neg(), t.Log(x[0]).Times(-1.5))
}

func drawScaledGamma(b *Builder, p []expr.Expr, _ int) []expr.Expr {
	half := p[1].Times(0.5)
	precision := Law{Distribution: Gamma, Params: []expr.Expr{half, half}}.Draw(b)[0]
	return []expr.Expr{b.Div(precision, b.Square(b.Mul(p[0], b.StandardNormal())))}
}

func laplaceFormula(t terms, x, p []expr.Expr) {
	mu, tau := p[0], p[1]
	t.add(t.Log(tau.Times(0.5)), t.Mul(tau, t.Unary(expr.Abs, t.Sub(x[0], mu))).Neg())
}

func logisticFormula(t terms, x, p []expr.Expr) {
	z := t.Mul(p[1], t.Sub(x[0], p[0]))
	t.add(t.Log(p[1]), z, t.Unary(expr.Softplus, z).Times(-2))
}

func uniformFormula(t terms, _, p []expr.Expr) { t.add(t.Log(t.Sub(p[1], p[0])).Neg()) }

func gammaFormula(t terms, x, p []expr.Expr) {
	shape, rate := p[0], p[1]
	t.power(rate, shape)
	t.power(x[0], shape.Plus(-1))
	t.add(t.Mul(rate, x[0]).Neg(), t.logGamma(shape).Neg())
}

func betaFormula(t terms, x, p []expr.Expr) {
	a, b := p[0], p[1]
	t.trials(a.Plus(-1), b.Plus(-1), x[0])
	t.add(t.logGamma(t.Add(a, b)), t.logGamma(a).Neg(), t.logGamma(b).Neg())
}

func weibullFormula(t terms, x, p []expr.Expr) {
	v, lambda := p[0], p[1]
	t.power(x[0], v.Plus(-1))
	t.add(t.Log(v), t.Log(lambda), weibullSurvival(t.Builder, x[0], p))
}

func weibullSurvival(b *Builder, x expr.Expr, p []expr.Expr) expr.Expr {
	return b.Mul(p[1], b.Binary(expr.Pow, x, p[0])).Neg()
}

func paretoFormula(t terms, x, p []expr.Expr) {
	alpha, c := p[0], p[1]
	t.add(t.Log(alpha))
	t.power(c, alpha)
	t.power(x[0], alpha.Plus(1).Neg())
}

func binomialFormula(t terms, x, p []expr.Expr) {
	n := p[1]
	failures := t.Sub(n, x[0])
	t.trials(x[0], failures, p[0])
	t.add(t.logFactorial(n), t.logFactorial(x[0]).Neg(), t.logFactorial(failures).Neg())
}

func poissonFormula(t terms, x, p []expr.Expr) {
	t.power(p[0], x[0])
	t.add(p[0].Neg(), t.logFactorial(x[0]).Neg())
}

func negativeBinomialFormula(t terms, x, p []expr.Expr) {
	r := p[1]
	t.trials(r, x[0], p[0])
	// At x = 0 the coefficient is 1, even for r = 0, where the gamma functions are infinite.
	coefficient := t.Add(t.logGamma(t.Add(x[0], r)), t.logGamma(r).Neg(), t.logFactorial(x[0]).Neg())
	t.add(t.Select(t.Equal(x[0], zero), coefficient, zero))
}

func categoricalFormula(t terms, x, p []expr.Expr) {
	t.add(t.Log(t.Select(x[0].Plus(-1), p...)), t.Log(t.SumOfWeights(p)).Neg())
}

func normalMixtureFormula(t terms, x, p []expr.Expr) {
	k := len(p) / 3
	parts := make([]expr.Expr, k)
	for i := range parts {
		part := terms{t.Builder, &expr.Sum{}}
		normalFormula(part, x, []expr.Expr{p[i], p[k+i]})
		part.add(t.Log(p[2*k+i]))
		parts[i] = t.Close(part.sum)
	}
	t.add(t.LogSumExp(parts), t.Log(t.SumOfWeights(p[2*k:])).Neg())
}

func drawNormalMixture(b *Builder, p []expr.Expr, _ int) []expr.Expr {
	k := len(p) / 3
	label := Law{Distribution: Categorical, Params: p[2*k:]}.Draw(b)[0].Plus(-1)
	return Law{Distribution: Normal, Params: []expr.Expr{b.Select(label, p[:k]...), b.Select(label, p[k:2*k]...)}}.Draw(b)
}

// interval is the number of cutpoints strictly below t.
func (b *Builder) interval(t expr.Expr, cutpoints []expr.Expr) expr.Expr {
	var below expr.Sum
	for _, c := range cutpoints {
		below.Add(b.AtLeast(c, t).Complement())
	}
	return b.Close(&below)
}

func intervalFormula(t terms, x, p []expr.Expr) {
	value, cutpoints := p[0], p[1:]
	t.RequireSorted(t.sum, cutpoints)
	lower, upper := IntervalEnds(int(x[0].Offset), cutpoints)
	t.add(t.RequireOrder(lower, value), t.Unary(expr.Require, t.Equal(lower, value).Neg()), t.RequireOrder(value, upper))
}

// RequireSorted adds to a log density the constraint that some values do not decrease.
func (b *Builder) RequireSorted(sum *expr.Sum, values []expr.Expr) {
	for i := 1; i < len(values); i++ {
		sum.Add(b.RequireOrder(values[i-1], values[i]))
	}
}

// IntervalEnds returns the ends of the interval (lower, upper] that has k cutpoints below it.
func IntervalEnds(k int, cutpoints []expr.Expr) (lower, upper expr.Expr) {
	lower, upper = infinity.Neg(), infinity
	if k > 0 {
		lower = cutpoints[k-1]
	}
	if k < len(cutpoints) {
		upper = cutpoints[k]
	}
	return lower, upper
}
