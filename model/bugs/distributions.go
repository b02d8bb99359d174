package bugs

import (
	"maps"
	"math"
	"slices"

	"github.com/hastings/hastings/model/expr"
)

// Distribution is the BUGS spelling of a family.
type Distribution struct {
	Name   string
	Params []Param
	Shape  Shape

	aliases []string
	// family names the family in package dist, and native gives its parameters, if they differ.
	family string
	native func(b *Builder, p []expr.Expr) []expr.Expr
	// support gives the bounds of a value. If it is nil there are none.
	support func(b *Builder, p []expr.Expr) (lower, upper expr.Expr)
	// formula, if set, writes out the log density for valid parameters and a value in the support.
	formula func(t terms, x, p []expr.Expr)
	// logSurvival, if set, writes out log P(X > x), and logCDF its complement.
	logSurvival, logCDF func(b *Builder, x expr.Expr, p []expr.Expr) expr.Expr
	// draw is set for a distribution with no univariate family.
	draw func(b *Builder, p []expr.Expr, size int) []expr.Expr
}

// Shape is the kind of value that a distribution gives.
type Shape int

// The shapes.
const (
	Real        Shape = iota
	Integer           // a whole number
	Vector            // of reals
	Proportions       // that add up to 1
	Precision         // a symmetric positive definite matrix
	Counts            // that add up to a total
)

// Param is a parameter of a distribution.
type Param struct {
	Name   string
	Rank   int // 0 for a scalar, 1 for a vector, 2 for a matrix
	domain domain
}

type domain int

const (
	anyReal domain = iota
	positive
	shape // positive, and no more than MaxShape if it is random
	shapeOrZero
	nonNegative
	probability
	count
)

// MaxShape is the greatest value with any mass of a random shape parameter, such as
// the degrees of freedom of a t. By then a family equals its limit to eleven digits,
// and further on, rounding in the gamma functions would make false modes.
const MaxShape = 1e11

func scalar(name string, d domain) Param { return Param{Name: name, domain: d} }
func vector(name string, d domain) Param { return Param{Name: name, Rank: 1, domain: d} }
func matrix(name string) Param           { return Param{Name: name, Rank: 2} }

var (
	mu  = scalar("mu", anyReal)
	tau = scalar("tau", positive)
)

// The distributions that other stages name.
var (
	Normal = &Distribution{
		Name: "dnorm", Params: []Param{mu, tau}, family: "normal", native: precisionToSD, formula: normalFormula,
		logSurvival: normalSurvival, logCDF: normalCDF,
	}
	LogNormal = &Distribution{
		Name: "dlnorm", Params: []Param{mu, tau}, family: "log_normal", native: precisionToSD, support: fromZero, formula: logNormalFormula,
		logSurvival: func(b *Builder, x expr.Expr, p []expr.Expr) expr.Expr { return normalSurvival(b, b.Log(x), p) },
	}
	Gamma = &Distribution{
		Name: "dgamma", Params: []Param{scalar("shape", shape), scalar("rate", positive)},
		family: "gamma", support: fromZero, formula: gammaFormula,
	}
	Beta = &Distribution{
		Name: "dbeta", Params: []Param{scalar("a", shape), scalar("b", shape)},
		family: "beta", support: zeroToOne, formula: betaFormula,
	}
	Binomial = &Distribution{
		Name: "dbin", aliases: []string{"dbinom"}, Params: []Param{scalar("p", probability), scalar("n", count)}, Shape: Integer,
		family: "binomial", native: reordered(1, 0), support: zeroToLast, formula: binomialFormula,
	}
	Poisson = &Distribution{
		Name: "dpois", Params: []Param{scalar("lambda", nonNegative)}, Shape: Integer,
		family: "poisson", support: fromZero, formula: poissonFormula,
	}
	Categorical = &Distribution{
		Name: "dcat", Params: []Param{vector("p", nonNegative)}, Shape: Integer, family: "categorical", formula: categoricalFormula,
		support: func(_ *Builder, p []expr.Expr) (_, _ expr.Expr) { return one, expr.Const(float64(len(p))) },
	}
	Multinomial = &Distribution{
		Name: "dmulti", aliases: []string{"dmultinom"}, Params: []Param{vector("p", nonNegative), scalar("n", count)}, Shape: Counts,
		support: fromZero, formula: multinomialFormula, draw: drawMultinomial,
	}
	Dirichlet = &Distribution{
		Name: "ddirch", aliases: []string{"ddirich"}, Params: []Param{vector("alpha", shapeOrZero)}, Shape: Proportions,
		support: zeroToOne, formula: dirichletFormula, draw: drawDirichlet,
	}
	Wishart = &Distribution{
		Name: "dwish", Params: []Param{matrix("R"), scalar("k", shape)}, Shape: Precision,
		formula: wishartFormula, draw: drawWishart,
	}
	MultivariateNormal = &Distribution{
		Name: "dmnorm", Params: []Param{vector("mu", anyReal), matrix("Omega")}, Shape: Vector,
		formula: multinormalFormula, draw: drawMultinormal,
	}
	// Flat is improper, and cannot be drawn from.
	Flat = &Distribution{Name: "dflat", formula: func(terms, []expr.Expr, []expr.Expr) {}}
	// Interval and Sum are functions whose value can be observed.
	Interval = &Distribution{
		Name: "dinterval", Params: []Param{scalar("t", anyReal), vector("cutpoints", anyReal)}, Shape: Integer, formula: intervalFormula,
		support: func(_ *Builder, p []expr.Expr) (_, _ expr.Expr) { return zero, expr.Const(float64(len(p) - 1)) },
		draw:    func(b *Builder, p []expr.Expr, _ int) []expr.Expr { return []expr.Expr{b.interval(p[0], p[1:])} },
	}
	Sum = &Distribution{
		Name: "sum", aliases: []string{"dsum"}, Params: []Param{vector("terms", anyReal)},
		formula: func(t terms, x, p []expr.Expr) { t.requireEqual(x[0], t.Add(p...)) },
		draw:    func(b *Builder, p []expr.Expr, _ int) []expr.Expr { return []expr.Expr{b.Add(p...)} },
	}
)

var distributions = []*Distribution{
	Normal, LogNormal, Gamma, Beta, Binomial, Poisson, Categorical, Multinomial, Dirichlet, Wishart, MultivariateNormal, Flat, Interval, Sum,
	{
		Name: "dt", Params: []Param{mu, tau, scalar("k", shape)}, family: "student_t", formula: studentFormula,
		native: func(b *Builder, p []expr.Expr) []expr.Expr { return []expr.Expr{p[2], p[0], b.InverseSqrt(p[1])} },
	},
	{Name: "ddexp", Params: []Param{mu, tau}, family: "laplace", native: rateToScale, formula: laplaceFormula},
	{Name: "dlogis", Params: []Param{mu, tau}, family: "logistic", native: rateToScale, formula: logisticFormula},
	{
		Name: "dunif", Params: []Param{scalar("a", anyReal), scalar("b", anyReal)}, family: "uniform", formula: uniformFormula,
		support: func(_ *Builder, p []expr.Expr) (_, _ expr.Expr) { return p[0], p[1] },
	},
	{
		Name: "dexp", Params: []Param{scalar("rate", positive)}, family: "exponential", support: fromZero,
		formula:     func(t terms, x, p []expr.Expr) { gammaFormula(t, x, []expr.Expr{one, p[0]}) },
		logSurvival: func(b *Builder, x expr.Expr, p []expr.Expr) expr.Expr { return b.Mul(p[0], x).Neg() },
	},
	{
		Name: "dchisqr", aliases: []string{"dchisq"}, Params: []Param{scalar("k", shape)}, family: "chi_square", support: fromZero,
		formula: func(t terms, x, p []expr.Expr) { gammaFormula(t, x, []expr.Expr{p[0].Times(0.5), expr.Const(0.5)}) },
	},
	{
		Name: "dweib", aliases: []string{"dweibull"}, Params: []Param{scalar("v", positive), scalar("lambda", positive)},
		family: "weibull", support: fromZero, formula: weibullFormula, logSurvival: weibullSurvival,
		native: func(b *Builder, p []expr.Expr) []expr.Expr {
			return []expr.Expr{p[0], b.Exp(b.Div(b.Log(p[1]), p[0]).Neg())}
		},
	},
	{
		Name: "dpar", Params: []Param{scalar("alpha", positive), scalar("c", positive)}, family: "pareto", formula: paretoFormula,
		support: func(_ *Builder, p []expr.Expr) (_, _ expr.Expr) { return p[1], infinity },
	},
	{Name: "df", Params: []Param{scalar("n", positive), scalar("m", positive)}, family: "f", support: fromZero},
	{
		Name: "dgen.gamma", aliases: []string{"dggamma"}, family: "generalised_gamma", support: fromZero,
		Params: []Param{scalar("r", positive), scalar("lambda", positive), scalar("b", positive)},
	},
	{
		Name: "dbern", Params: []Param{scalar("p", probability)}, Shape: Integer, family: "bernoulli", support: zeroToOne,
		formula: func(t terms, x, p []expr.Expr) { t.trials(x[0], x[0].Complement(), p[0]) },
	},
	{
		Name: "dnegbin", aliases: []string{"dnbinom"}, Params: []Param{scalar("p", probability), scalar("r", shapeOrZero)}, Shape: Integer,
		family: "negative_binomial", native: reordered(1, 0), support: fromZero, formula: negativeBinomialFormula,
	},
	{
		Name: "dbetabin", Params: []Param{scalar("a", positive), scalar("b", positive), scalar("n", count)}, Shape: Integer,
		family: "beta_binomial", native: reordered(2, 0, 1), support: zeroToLast,
	},
	{
		Name: "dhyper", Shape: Integer, family: "hypergeometric",
		Params: []Param{scalar("n1", count), scalar("n2", count), scalar("m1", count), scalar("psi", positive)},
		support: func(b *Builder, p []expr.Expr) (_, _ expr.Expr) {
			return b.Binary(expr.Max, zero, b.Sub(p[2], p[1])), b.Binary(expr.Min, p[0], p[2])
		},
	},
	{
		Name: "dscaled.gamma", Params: []Param{scalar("s", positive), scalar("df", shape)},
		support: fromZero, formula: scaledGammaFormula, draw: drawScaledGamma,
	},
	{
		Name: "dnormmix", Params: []Param{vector("mu", anyReal), vector("tau", positive), vector("p", nonNegative)},
		formula: normalMixtureFormula, draw: drawNormalMixture,
	},
	{
		Name: "dmt", Params: []Param{vector("mu", anyReal), matrix("Omega"), scalar("k", shape)}, Shape: Vector,
		formula: multivariateTFormula, draw: drawMultivariateT,
	},
}

// Alternative is another way to give a parameter: JAGS's dmnorm.vcov, or NIMBLE's `sd =`.
type Alternative struct {
	Position int
	// Convert gives the usual parameter. It is nil if the value is that already.
	Convert *Function
}

var (
	fromSD       = of1(func(b *Builder, sd expr.Expr) expr.Expr { return b.Reciprocal(b.Square(sd)) })
	fromInverse  = unary(expr.Reciprocal)
	fromVariance = &Function{Min: 1, Max: 1, Array: inverse}
)

var alternatives = map[[2]string]Alternative{
	{"dnorm", "mean"}: {}, {"dnorm", "sd"}: {1, fromSD}, {"dnorm", "var"}: {1, fromInverse},
	{"dlnorm", "meanlog"}: {}, {"dlnorm", "taulog"}: {Position: 1}, {"dlnorm", "sdlog"}: {1, fromSD}, {"dlnorm", "varlog"}: {1, fromInverse},
	{"dt", "sigma"}: {1, fromSD}, {"dt", "df"}: {Position: 2},
	{"dgamma", "scale"}: {1, fromInverse}, {"dexp", "scale"}: {0, fromInverse},
	{"dunif", "min"}: {}, {"dunif", "max"}: {Position: 1}, {"dbeta", "shape1"}: {}, {"dbeta", "shape2"}: {Position: 1},
	{"dbern", "prob"}: {}, {"dcat", "prob"}: {}, {"dbin", "prob"}: {}, {"dbin", "size"}: {Position: 1},
	{"dmulti", "prob"}: {}, {"dmulti", "size"}: {Position: 1}, {"dnegbin", "prob"}: {}, {"dnegbin", "size"}: {Position: 1},
	{"dmnorm", "mean"}: {}, {"dmnorm", "prec"}: {Position: 1}, {"dmnorm", "cov"}: {1, fromVariance},
	{"dwish", "df"}: {Position: 1},
}

// Labelled says what an argument with the given label means.
func (d *Distribution) Labelled(label string) (Alternative, bool) {
	if at := slices.IndexFunc(d.Params, func(p Param) bool { return p.Name == label }); at >= 0 {
		return Alternative{Position: at}, true
	}
	alternative, ok := alternatives[[2]string{d.Name, label}]
	return alternative, ok
}

var spellings = func() map[string]*Distribution {
	all := map[string]*Distribution{"dmnorm.vcov": MultivariateNormal}
	for _, d := range distributions {
		for _, name := range append(d.aliases, d.Name) {
			all[name] = d
		}
	}
	return all
}()

// LookupDistribution finds a distribution by any of its names. The name may imply
// a label for the last argument.
func LookupDistribution(name string) (d *Distribution, lastLabel string) {
	if name == "dmnorm.vcov" {
		lastLabel = "cov"
	}
	return spellings[name], lastLabel
}

// DistributionNames lists every spelling.
func DistributionNames() []string { return slices.Sorted(maps.Keys(spellings)) }

// HasFamily reports whether the distribution is univariate with a known
// distribution function, as truncation needs.
func (d *Distribution) HasFamily() bool { return d.family != "" }

// IsScalar reports whether a value is one number.
func (d *Distribution) IsScalar() bool { return d.Shape == Real || d.Shape == Integer }

// IsDiscrete reports whether the values are whole numbers.
func (d *Distribution) IsDiscrete() bool { return d.Shape == Integer || d.Shape == Counts }

func precisionToSD(b *Builder, p []expr.Expr) []expr.Expr {
	return []expr.Expr{p[0], b.InverseSqrt(p[1])}
}

func rateToScale(b *Builder, p []expr.Expr) []expr.Expr { return []expr.Expr{p[0], b.Reciprocal(p[1])} }

func reordered(order ...int) func(*Builder, []expr.Expr) []expr.Expr {
	return func(_ *Builder, p []expr.Expr) []expr.Expr {
		native := make([]expr.Expr, len(order))
		for i, from := range order {
			native[i] = p[from]
		}
		return native
	}
}

func fromZero(*Builder, []expr.Expr) (_, _ expr.Expr)       { return zero, infinity }
func zeroToOne(*Builder, []expr.Expr) (_, _ expr.Expr)      { return zero, one }
func zeroToLast(_ *Builder, p []expr.Expr) (_, _ expr.Expr) { return zero, p[len(p)-1] }

var logTwoPi = math.Log(2 * math.Pi)
