package plan

import (
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
)

// A full conditional is read off its log density. If that is a·log x - b·x, with a
// and b free of x, it is a gamma, whichever prior and children gave rise to it. So
// one rule for each conjugate family covers all pairs, and every child is checked:
// a single term of another form makes the rule fail.

// rule finds the full conditionals of a plate of nodes, given the sum of their log densities.
type rule struct {
	name  string
	apply func(p *posterior, plate []*graph.Random, logDensity expr.Expr) ([]bugs.Law, bool)
}

// conjugate returns the full conditional of each node of a plate, and its family's name.
func (p *posterior) conjugate(plate []*graph.Random, logDensity expr.Expr) (laws []bugs.Law, name string, ok bool) {
	var rules []rule
	switch plate[0].Shape {
	case bugs.Real:
		rules = []rule{{"normal", normalRule}, {"gamma", gammaRule}, {"beta", betaRule}}
	case bugs.Proportions:
		rules = []rule{{"Dirichlet", dirichletRule}}
	case bugs.Precision:
		rules = []rule{{"Wishart", wishartRule}}
	case bugs.Integer, bugs.Vector, bugs.Counts:
	}
	for _, r := range rules {
		p.Site = expr.Subsite(plate[0].Site(), len(r.name))
		if laws, ok = r.apply(p, plate, logDensity); ok {
			return laws, r.name, true
		}
	}
	return nil, "", false
}

// coefficients returns, for each node, the coefficient in the log density of each
// of its statistics. It fails if the nodes enter in any other way.
func (p *posterior) coefficients(plate []*graph.Random, logDensity expr.Expr, statistics func(x []expr.Expr) []expr.Expr) ([][]expr.Expr, bool) {
	all := make([][]expr.Expr, len(plate))
	var atoms, unknowns []expr.ID
	for i, r := range plate {
		all[i] = statistics(r.Value)
		for _, s := range all[i] {
			if !s.IsConst() {
				atoms = append(atoms, s.Node)
			}
		}
		unknowns = append(unknowns, p.nodesOf(unknownsOf(r))...)
	}
	// The unknowns are atoms too, so that any use of them outside the statistics shows.
	found, linear := p.DependenceOn(append(unknowns, atoms...)).Coefficients(logDensity)
	coefs := map[expr.ID]expr.Expr{}
	for _, id := range atoms {
		coefs[id] = expr.Const(0)
	}
	for _, c := range found {
		if _, isStatistic := coefs[c.Atom]; !isStatistic {
			return nil, false
		}
		coefs[c.Atom] = c.Value
	}
	for _, stats := range all {
		for j, s := range stats {
			stats[j] = coefs[s.Node]
		}
	}
	return all, linear
}

// bounded restricts a scalar conditional to the bounds of its node.
func (p *posterior) bounded(r *graph.Random, d *bugs.Distribution, params ...expr.Expr) bugs.Law {
	bounds := p.Range(r.Value[0])
	return bugs.Law{Distribution: d, Params: params}.Restricted(p.Builder, bugs.Ends{Lower: expr.Const(bounds.Lower), Upper: expr.Const(bounds.Upper)})
}

// isProper reports whether a parameter of a conditional is sure to be positive:
// by its range, or because the node has one of the priors that keep it so.
func (p *posterior) isProper(r *graph.Random, param expr.Expr, priors ...string) bool {
	bounds := p.Range(param)
	return bounds.Lower > 0 || bounds.Upper > 0 && slices.Contains(priors, r.Distribution.Name)
}

func (p *posterior) allWithin(plate []*graph.Random, bounds expr.Range) bool {
	return !slices.ContainsFunc(plate, func(r *graph.Random) bool {
		own := p.Range(r.Value[0])
		return own.Lower < bounds.Lower || own.Upper > bounds.Upper
	})
}

// normalRule reads the precision off the second derivative, and the mean off the first at 0.
func normalRule(p *posterior, plate []*graph.Random, logDensity expr.Expr) ([]bugs.Law, bool) {
	nodes := make([]expr.ID, len(plate))
	for i, r := range plate {
		nodes[i] = r.Value[0].Node
	}
	slopes, ok := p.DependenceOn(nodes).Derivatives(logDensity)
	if !ok || len(slopes) != len(plate) {
		return nil, false
	}
	// The nodes are independent given the rest, so one derivative of the sum gives every curvature.
	var sum expr.Sum
	atZero := p.NewSubstitution(0)
	for _, slope := range slopes {
		sum.Add(slope.Value)
		atZero.Set(slope.Atom, expr.Const(0))
	}
	curvatures, ok := p.coefficients(plate, p.Close(&sum), slices.Clone)
	if !ok {
		return nil, false
	}
	laws := make([]bugs.Law, len(plate))
	for i, r := range plate {
		precision := p.collected(curvatures[i][0].Neg())
		if !p.isProper(r, precision, "dnorm") {
			return nil, false
		}
		laws[i] = p.bounded(r, bugs.Normal, p.Mul(p.collected(atZero.Apply(slopes[i].Value)), p.Reciprocal(precision)), precision)
	}
	return laws, true
}

func (p *posterior) collected(e expr.Expr) expr.Expr {
	if e.IsConst() || len(p.Args(e.Node)) < 6 {
		return e
	}
	var sum expr.Sum
	sum.Add(e)
	return p.Collect(&sum, p.reduce)
}

// statistics returns the sufficient statistics of the gamma or the beta family.
func (p *posterior) statistics(d *bugs.Distribution) func(x []expr.Expr) []expr.Expr {
	return func(x []expr.Expr) []expr.Expr {
		if d == bugs.Beta {
			return []expr.Expr{p.Log(x[0]), p.Log(x[0].Complement())}
		}
		return []expr.Expr{p.Log(x[0]), x[0]}
	}
}

// gammaRule: log density = (shape - 1)·log x - rate·x.
func gammaRule(p *posterior, plate []*graph.Random, logDensity expr.Expr) ([]bugs.Law, bool) {
	if !p.allWithin(plate, expr.NonNegative) {
		return nil, false
	}
	coefs, ok := p.coefficients(plate, logDensity, p.statistics(bugs.Gamma))
	laws := make([]bugs.Law, len(plate))
	for i := 0; ok && i < len(plate); i++ {
		shape, rate := coefs[i][0].Plus(1), coefs[i][1].Neg()
		ok = p.isProper(plate[i], shape, "dgamma", "dexp", "dchisqr") && p.isProper(plate[i], rate, "dgamma", "dexp", "dchisqr")
		laws[i] = p.bounded(plate[i], bugs.Gamma, shape, rate)
	}
	return laws, ok
}

// betaRule: log density = (a - 1)·log x + (b - 1)·log(1 - x).
func betaRule(p *posterior, plate []*graph.Random, logDensity expr.Expr) ([]bugs.Law, bool) {
	if !p.allWithin(plate, expr.Unit) {
		return nil, false
	}
	coefs, ok := p.coefficients(plate, logDensity, p.statistics(bugs.Beta))
	laws := make([]bugs.Law, len(plate))
	for i := 0; ok && i < len(plate); i++ {
		a, b := coefs[i][0].Plus(1), coefs[i][1].Plus(1)
		ok = p.isProper(plate[i], a, "dbeta", "dunif") && p.isProper(plate[i], b, "dbeta", "dunif")
		laws[i] = p.bounded(plate[i], bugs.Beta, a, b)
	}
	return laws, ok
}

// dirichletRule: log density = Σ (alpha[k] - 1)·log x[k].
func dirichletRule(p *posterior, plate []*graph.Random, logDensity expr.Expr) ([]bugs.Law, bool) {
	coefs, ok := p.coefficients(plate, logDensity, func(x []expr.Expr) []expr.Expr {
		logs := make([]expr.Expr, len(x))
		for k := range x {
			logs[k] = p.Log(x[k])
		}
		return logs
	})
	laws := make([]bugs.Law, len(plate))
	for i := 0; ok && i < len(plate); i++ {
		for k, x := range plate[i].Value {
			if !x.IsConst() {
				coefs[i][k] = coefs[i][k].Plus(1)
			}
		}
		laws[i] = bugs.Law{Distribution: bugs.Dirichlet, Params: coefs[i]}
	}
	return laws, ok
}

// wishartRule: log density = (k - n - 1)/2·log det X - trace(R·X)/2.
func wishartRule(p *posterior, plate []*graph.Random, logDensity expr.Expr) ([]bugs.Law, bool) {
	coefs, ok := p.coefficients(plate, logDensity, func(x []expr.Expr) []expr.Expr { return append(slices.Clone(x), p.LogDet(x)) })
	laws := make([]bugs.Law, len(plate))
	for i := 0; ok && i < len(plate); i++ {
		params := coefs[i]
		size := len(params) - 1
		n := bugs.Side(size)
		for at := range size {
			// An element off the diagonal stands in two places, so its coefficient is -R[i,j] already.
			if params[at] = params[at].Neg(); at/n == at%n {
				params[at] = params[at].Times(2)
			}
		}
		params[size] = params[size].Times(2).Plus(float64(n + 1))
		laws[i] = bugs.Law{Distribution: bugs.Wishart, Params: params}
	}
	return laws, ok
}
