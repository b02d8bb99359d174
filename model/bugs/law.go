package bugs

import (
	"math"
	"slices"

	"github.com/hastings/hastings/model/expr"
)

// Law is a distribution with its parameters and any bounds: the right side of a `~`.
type Law struct {
	*Distribution
	// Params holds the parameters end to end, a matrix by row.
	Params []expr.Expr
	// Limits is nil if there are none.
	Limits *Limits
}

// Limits restricts a univariate law. Both kinds rule out values beyond their
// ends, and truncation also divides the density by the mass between them.
type Limits struct {
	Truncation, Censoring Ends
}

// Ends is an interval, with both ends included.
type Ends struct{ Lower, Upper expr.Expr }

// Unbounded is the ends that rule out nothing.
var Unbounded = Ends{infinity.Neg(), infinity}

// Intersect returns the ends of what lies within both x and y.
func (b *Builder) Intersect(x, y Ends) Ends {
	return Ends{b.Binary(expr.Max, x.Lower, y.Lower), b.Binary(expr.Min, x.Upper, y.Upper)}
}

// Restricted returns the law, truncated further.
func (l Law) Restricted(b *Builder, ends Ends) Law {
	limits := l.limits()
	limits.Truncation = b.Intersect(limits.Truncation, ends)
	l.Limits = &limits
	return l
}

// Censored returns the law, censored further.
func (l Law) Censored(b *Builder, ends Ends) Law {
	limits := l.limits()
	limits.Censoring = b.Intersect(limits.Censoring, ends)
	l.Limits = &limits
	return l
}

// Uncensored returns the law without its censoring.
func (l Law) Uncensored() Law {
	if l.Limits != nil {
		l.Limits = &Limits{l.Limits.Truncation, Unbounded}
	}
	return l
}

func (l Law) limits() Limits {
	if l.Limits == nil {
		return Limits{Unbounded, Unbounded}
	}
	return *l.Limits
}

// IsNormalised reports whether the density integrates to 1 whatever the parameters are.
func (l Law) IsNormalised() bool {
	return l.Distribution != Flat && l.limits().Censoring == Unbounded
}

// Parents lists every expression that the law depends on.
func (l Law) Parents() []expr.Expr {
	if l.Limits == nil {
		return l.Params
	}
	t, c := l.Limits.Truncation, l.Limits.Censoring
	return append(slices.Clip(l.Params), t.Lower, t.Upper, c.Lower, c.Upper)
}

// Rewritten returns the law with a substitution applied to its parents.
func (l Law) Rewritten(s *expr.Substitution) Law {
	all := s.ApplyAll(l.Parents())
	if l.Params = all[:len(l.Params)]; l.Limits != nil {
		ends := all[len(l.Params):]
		l.Limits = &Limits{Ends{ends[0], ends[1]}, Ends{ends[2], ends[3]}}
	}
	return l
}

// Size is the number of elements in a value.
func (l Law) Size() int {
	switch n := len(l.Params); l.Shape {
	case Vector:
		// A mean and a matrix, and perhaps one parameter more.
		return int(math.Sqrt(float64(n)))
	case Proportions:
		return n
	case Precision, Counts:
		return n - 1
	case Real, Integer:
	}
	return 1
}

// natural is the support before any limits.
func (l Law) natural(b *Builder) Ends {
	if l.support == nil {
		return Unbounded
	}
	lower, upper := l.support(b, l.Params)
	return Ends{lower, upper}
}

// Support returns the bounds on each element of a value.
func (l Law) Support(b *Builder) Ends {
	if l.Limits == nil {
		return l.natural(b)
	}
	return b.Intersect(l.natural(b), b.Intersect(l.Limits.Truncation, l.Limits.Censoring))
}

// Range returns bounds on a value that hold whatever the parents are.
func (l Law) Range(b *Builder) expr.Range {
	ends := l.Support(b)
	r := expr.Range{Lower: b.Range(ends.Lower).Lower, Upper: b.Range(ends.Upper).Upper}
	if l.IsDiscrete() {
		return expr.Range{Lower: math.Ceil(r.Lower), Upper: math.Floor(r.Upper)}
	}
	return r
}

// eachParam calls visit with every element of every parameter.
func (l Law) eachParam(visit func(p Param, element int, value expr.Expr)) {
	scalars, vectors := 0, 0
	for _, p := range l.Distribution.Params {
		if p.Rank == 0 {
			scalars++
		} else {
			vectors++
		}
	}
	rest := l.Params
	for _, p := range l.Distribution.Params {
		n := 1
		switch {
		case p.Rank == 0:
		case l.Shape == Vector:
			n = int(math.Pow(float64(l.Size()), float64(p.Rank)))
		default:
			n = (len(l.Params) - scalars) / vectors
		}
		for i, value := range rest[:n] {
			visit(p, i, value)
		}
		rest = rest[n:]
	}
}

func (t terms) requireWhole(x expr.Expr) {
	if !t.IsInteger(x) {
		t.requireEqual(x, t.Unary(expr.Floor, x))
	}
}

// AddLogDensity adds the normalised log density of x to a sum. Where the
// parameters are invalid the sum is not finite.
func (l Law) AddLogDensity(b *Builder, sum *expr.Sum, x []expr.Expr) {
	t, ends := terms{b, sum}, l.Support(b)
	for _, element := range x {
		t.add(b.RequireOrder(ends.Lower, element), b.RequireOrder(element, ends.Upper))
		if l.IsDiscrete() {
			t.requireWhole(element)
		}
	}
	if l.formula == nil || b.Plain && l.HasFamily() {
		t.add(l.onFamily(b, densityUse, x[0]))
	} else {
		l.requireValid(t)
		l.formula(t, x, l.Params)
	}
	if l.Limits != nil && l.Distribution != Flat {
		l.normalise(t)
	}
}

// leastLogMass is the least that a truncation may leave. Further out, the density
// and the mass cancel so nearly that rounding would make false modes.
const leastLogMass = -1e11

// normalise divides by the mass that the truncation leaves.
func (l Law) normalise(t terms) {
	logMass := l.logMass(t.Builder, l.Limits.Truncation)
	t.add(logMass.Neg(), t.RequireOrder(expr.Const(leastLogMass), logMass))
}

// LogDensity returns the normalised log density of x.
func (l Law) LogDensity(b *Builder, x []expr.Expr) expr.Expr {
	var sum expr.Sum
	l.AddLogDensity(b, &sum, x)
	return b.Close(&sum)
}

// AddLogDensityIfValid is like AddLogDensity for a law with a formula, but takes
// its parameters and x to be valid, and so adds no constraints.
func (l Law) AddLogDensityIfValid(b *Builder, sum *expr.Sum, x []expr.Expr) {
	l.formula(terms{b, sum}, x, l.Params)
	sum.Add(l.logMass(b, l.limits().Truncation).Neg())
}

// requireValid adds a constraint for each parameter that might leave its domain.
// A positive one at 0 needs none: every formula takes its logarithm.
func (l Law) requireValid(t terms) {
	l.eachParam(func(p Param, _ int, value expr.Expr) {
		if p.domain != anyReal {
			t.add(t.Unary(expr.Require, value))
		}
		if p.domain == probability {
			t.add(t.RequireOrder(value, one))
		}
		if (p.domain == shape || p.domain == shapeOrZero) && !value.IsConst() {
			t.add(t.RequireOrder(value, expr.Const(MaxShape)))
		}
		if p.domain == count {
			t.requireWhole(value)
		}
	})
}

// AddLogCensoredMass adds the log probability that a value lies within the
// censoring ends: the law's density with its value integrated out.
func (l Law) AddLogCensoredMass(b *Builder, sum *expr.Sum) {
	t := terms{b, sum}
	l.requireValid(t)
	t.add(l.logMass(b, b.Intersect(l.Limits.Truncation, l.Limits.Censoring)))
	l.normalise(t)
}

// logMass is the log probability, under the family alone, of lying between two ends.
func (l Law) logMass(b *Builder, ends Ends) expr.Expr {
	natural := l.natural(b)
	cutsBelow := b.Range(ends.Lower).Upper > b.Range(natural.Lower).Lower
	cutsAbove := b.Range(ends.Upper).Lower < b.Range(natural.Upper).Upper
	switch {
	case !cutsBelow && !cutsAbove:
		return zero
	case !b.Plain && !cutsAbove && l.logSurvival != nil:
		return l.logSurvival(b, b.Binary(expr.Max, ends.Lower, natural.Lower), l.Params)
	case !b.Plain && !cutsBelow && l.logCDF != nil:
		return l.logCDF(b, ends.Upper, l.Params)
	}
	return l.onFamily(b, massUse, ends.Lower, ends.Upper)
}

// Draw returns a new random value within the law's limits. It is NaN where the
// parameters are invalid.
func (l Law) Draw(b *Builder) []expr.Expr {
	if l.draw != nil {
		return l.draw(b, l.Params, l.Size())
	}
	if ends := l.Support(b); ends != l.natural(b) {
		return []expr.Expr{l.onFamily(b, drawBetweenUse, ends.Lower, ends.Upper)}
	}
	return []expr.Expr{l.onFamily(b, drawUse)}
}

// Typical returns a new random value that makes a sensible start. The width,
// usually 1, says how far from the origin a vague law may go.
func (l Law) Typical(b *Builder, width expr.Expr) []expr.Expr {
	ends := l.Support(b)
	near := func(mean, precision expr.Expr) expr.Expr {
		return Law{Distribution: Normal, Params: []expr.Expr{mean, precision}}.onFamily(b, typicalUse, ends.Lower, ends.Upper, width)
	}
	x := make([]expr.Expr, l.Size())
	switch n := len(x); {
	case l.HasFamily():
		x[0] = l.onFamily(b, typicalUse, ends.Lower, ends.Upper, width)
	case l.Distribution == Flat:
		x[0] = near(zero, expr.Const(1e-6))
	case l.Shape == Vector:
		for i := range x {
			x[i] = near(l.Params[i], l.Params[n+i*n+i])
		}
	case l.Shape == Proportions:
		for i, alpha := range l.Params {
			if !alpha.Is(0) {
				x[i] = alpha.Plus(4)
			}
		}
		return drawDirichlet(b, x, n)
	case l.Shape == Precision:
		side := Side(n)
		for i := range side {
			x[i*side+i] = expr.Const(float64(4 * side))
		}
		return drawWishart(b, append(x, x[0]), n)
	default:
		return l.Draw(b)
	}
	return x
}
