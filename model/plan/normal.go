package plan

import (
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/gaussian"
	"github.com/hastings/hastings/model/graph"
)

// Unknowns that appear only in the means of normal nodes, and linearly there, are
// jointly normal given the rest: regression coefficients, random effects, the
// states of a linear time series.

func (f factor) isNormal() bool { return f.rewritten == nil && f.random.IsNormal() }

// isUnbounded reports whether an unknown has a normal or a flat prior over all reals.
func isUnbounded(u graph.Unknown) bool {
	r := u.Random
	return r.IsNormal() && r.Distribution != bugs.LogNormal || r.Distribution == bugs.Flat && r.Limits == nil
}

// rowsOf writes normal factors as rows, and adds the rest of their density to a sum.
func (p *posterior) rowsOf(factors []factor, constant *expr.Sum) (rows []expr.Row) {
	for _, f := range factors {
		if p.Site = f.random.Site(); f.isNormal() {
			rows = f.random.Rows(p.Builder, rows, constant, f.random.Value)
		}
	}
	return rows
}

// linearSet lists the free unknowns that are jointly normal given the rest. Unless
// throughChoices is set, it leaves out those that a random index picks among.
func (p *posterior) linearSet(throughChoices bool) []int {
	candidates := p.freeWhere(isUnbounded)
	dependence, banned := p.DependenceOn(p.nodesOf(candidates)), p.NewAncestry()
	var means []expr.Expr
	for _, f := range p.factors {
		switch r, n := f.random, len(f.random.Value); {
		case f.isNormal():
			banned.Add(r.Params[n:]...)
			means = append(append(means, r.Params[:n]...), r.Value...)
		case f.rewritten != nil || r.Distribution != bugs.Flat || r.Limits != nil:
			f.eachUse(banned.Add)
		}
	}
	if !slices.ContainsFunc(candidates, func(k int) bool { return !banned.Has(p.Unknowns[k].Node) }) {
		return nil
	}
	means = slices.DeleteFunc(means, func(e expr.Expr) bool { return !dependence.Any(e) })
	linear := linearAmong(p.Graph.Graph, p.nodesOf(candidates), means, banned, throughChoices)
	return slices.DeleteFunc(candidates, func(k int) bool { return !linear.Depends(p.Unknowns[k].Node) })
}

// linearAmong bans candidates until the expressions are linear in the rest, and returns the dependence on those.
func linearAmong(g *expr.Graph, candidates []expr.ID, expressions []expr.Expr, banned *expr.Ancestry, throughChoices bool) *expr.Dependence {
	allowed := func() *expr.Dependence {
		candidates = slices.DeleteFunc(candidates, banned.Has)
		return g.DependenceOn(candidates)
	}
	nodes := g.Reach(expressions, func(id expr.ID) bool { return !banned.Has(id) })
	for _, id := range nodes {
		switch op := g.Op(id); {
		case op == expr.Select && throughChoices:
			banned.Add(g.Arg(id, 0))
		case op != expr.Input && op != expr.Linear && op != expr.Mul:
			banned.Add(expr.Of(id))
		}
	}
	// Of two factors in a product, the one made first is more likely to be shared, and so the smaller loss.
	dependence := allowed()
	for _, id := range nodes {
		if args := g.Args(id); g.Op(id) == expr.Mul && !banned.Has(args[1]) && !banned.Has(args[0]) && dependence.Depends(args[0]) && dependence.Depends(args[1]) {
			banned.Add(expr.Of(min(args[0], args[1])))
		}
	}
	return allowed()
}

// isHierarchical reports whether a node is normal with a precision that is not known.
func isHierarchical(r *graph.Random) bool {
	return r.IsNormal() && slices.ContainsFunc(r.Params[len(r.Value):], func(e expr.Expr) bool { return !e.IsConst() })
}

// completeSquare returns the joint distribution of unknowns that are linear in
// some factors, and adds the rest of those factors to a sum. It gives up if that
// costs more than the budget for factors of their size.
func (p *posterior) completeSquare(unknowns []int, factors []factor, constant *expr.Sum, budget func(size int) int) (*gaussian.System, bool) {
	rows := p.rowsOf(factors, constant)
	if p.reduce {
		rows = p.ReduceRows(rows)
	}
	size := 0
	for _, row := range rows {
		size += 2
		if !row.Residual.IsConst() {
			size += len(p.Args(row.Residual.Node))
		}
	}
	return gaussian.Complete(p.Graph.Graph, p.nodesOf(unknowns), rows, min(budget(size), maxSquareWork))
}

// hasWideMean reports whether a factor is a regression on too many predictors for
// the small budget, which saves finding that out by trying.
func (p *posterior) hasWideMean(f factor) bool {
	const widest = 15
	return f.isNormal() && !f.random.Params[0].IsConst() && len(p.Args(f.random.Params[0].Node)) > widest
}

func smallBudget(size int) int { return 1000 + 10*size }

func largeBudget(size int) int { return 100_000 + 40*size }

// seriesBudget is the further work that time series are worth. That of a state grows with the
// square of its lags, but a season or a smooth trend mixes very slowly if it stays in the chain.
func (p *posterior) seriesBudget(unknowns []int) (budget int) {
	const mostLags, workPerPair = 32, 150
	scopes := p.scopesOver(unknowns, mostLags)
	for _, k := range unknowns {
		r := p.Unknowns[k].Random
		scope := scopes.ofFactor(factor{random: r})
		isLag := func(j int32) bool {
			other := p.Unknowns[j].Random
			return other != r && other.Variable() == r.Variable()
		}
		if slices.ContainsFunc(scope, isLag) {
			budget += workPerPair * len(scope) * len(scope)
		}
	}
	if budget > maxSquareWork/2 {
		return 0
	}
	return budget
}

// maxSquareWork bounds the memory that one attempt to complete a square may take.
const maxSquareWork = 20_000_000

// drawJointly returns a new draw of a system's unknowns.
func (p *posterior) drawJointly(system *gaussian.System, count int) []expr.Expr {
	standard := make([]expr.Expr, count)
	for i := range standard {
		standard[i] = p.StandardNormal()
	}
	return system.Solve(standard)
}

// withoutMeansOfEffects drops from a set the means of the effects outside it.
// Those stay together, so that the effects can be standardised.
func (p *posterior) withoutMeansOfEffects(unknowns []int) []int {
	if len(unknowns) == 0 {
		return nil
	}
	means := p.NewAncestry()
	isMean := func(k int) bool { return means.Has(p.Unknowns[k].Node) }
	for _, k := range slices.Backward(p.freeWhere(func(u graph.Unknown) bool { return p.isEffect(u.Random) })) {
		if _, inside := slices.BinarySearch(unknowns, k); !inside || isMean(k) {
			means.Add(p.Unknowns[k].Random.Params...)
		}
	}
	return slices.DeleteFunc(unknowns, isMean)
}

// integrateNormals takes jointly normal unknowns out of the chain, and returns them.
func (p *posterior) integrateNormals() []int {
	unknowns := p.withoutMeansOfEffects(p.linearSet(true))
	if len(unknowns) == 0 {
		return nil
	}
	// A plain regression is nearly normal, and easy as it is. A hierarchy is a funnel, and worth more.
	budget := smallBudget
	if slices.ContainsFunc(unknowns, func(k int) bool { return isHierarchical(p.Unknowns[k].Random) }) {
		series := p.seriesBudget(unknowns)
		budget = func(size int) int { return largeBudget(size) + series }
	} else if slices.ContainsFunc(p.factors, p.hasWideMean) {
		return nil
	}
	before := slices.Clone(p.factors)
	taken := p.take(p.DependenceOn(p.nodesOf(unknowns)))
	var marginal expr.Sum
	system, ok := p.completeSquare(unknowns, taken, &marginal, budget)
	if !ok {
		p.factors = before
		return nil
	}
	system.AddLogIntegral(&marginal)
	p.factors = append(p.factors, factor{taken[0].random, new(p.Collect(&marginal, p.reduce))})
	site := p.Site
	p.remove(unknowns, func() []expr.Expr {
		p.Site = expr.Subsite(site, len(unknowns))
		return p.drawJointly(system, len(unknowns))
	})
	return unknowns
}
