package plan

import (
	"slices"

	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
	"github.com/hastings/hastings/model/program"
)

// posterior is the distribution that a chain samples: a product of factors over
// the free unknowns. It begins as the plain model. A rewrite takes unknowns out
// of it, and says how to draw them back for output.
type posterior struct {
	*graph.Graph
	factors []factor
	// free says which of the graph's unknowns are in the chain.
	free []bool
	// redraws is in the order of removal. Each uses only unknowns that were free after it.
	redraws []redraw
	// exchangeable holds sets of unknowns whose order the chain need not explore.
	exchangeable [][]int
	// reduce allows sums of squares to be reduced to sufficient statistics.
	reduce bool
	// chainBytes adds up the memory that a chain needs for the programs so far.
	chainBytes int
}

// factor is one term of the log density.
type factor struct {
	// random is the node that the factor comes from, or one of them.
	random *graph.Random
	// rewritten, if not nil, stands in place of that node's own density.
	rewritten *expr.Expr
}

// redraw draws some unknowns that the chain leaves out.
type redraw struct {
	unknowns []int
	draw     func() []expr.Expr
}

func newPosterior(g *graph.Graph, reduce bool) *posterior {
	p := &posterior{Graph: g, factors: make([]factor, len(g.Randoms)), free: make([]bool, len(g.Unknowns)), reduce: reduce}
	for i, r := range g.Randoms {
		p.factors[i].random = r
	}
	for k, u := range g.Unknowns {
		p.free[k] = u.Random != nil
	}
	return p
}

func (p *posterior) remove(unknowns []int, draw func() []expr.Expr) {
	for _, k := range unknowns {
		p.free[k] = false
	}
	p.redraws = append(p.redraws, redraw{unknowns, draw})
}

// freeWhere lists the free unknowns that pass a test.
func (p *posterior) freeWhere(test func(u graph.Unknown) bool) (unknowns []int) {
	for k, u := range p.Unknowns {
		if p.free[k] && test(u) {
			unknowns = append(unknowns, k)
		}
	}
	return unknowns
}

func anyUnknown(graph.Unknown) bool { return true }

func isDiscrete(u graph.Unknown) bool { return u.Random.IsDiscrete() }

func unknownsOf(r *graph.Random) []int {
	first, end := r.Unknowns()
	unknowns := make([]int, end-first)
	for i := range unknowns {
		unknowns[i] = first + i
	}
	return unknowns
}

func (p *posterior) nodesOf(unknowns []int) []expr.ID {
	nodes := make([]expr.ID, len(unknowns))
	for i, k := range unknowns {
		nodes[i] = p.Unknowns[k].Node
	}
	return nodes
}

func (p *posterior) valuesOf(unknowns []int) []expr.Expr {
	values := make([]expr.Expr, len(unknowns))
	for i, k := range unknowns {
		values[i] = p.value(k)
	}
	return values
}

func (p *posterior) value(unknown int) expr.Expr { return expr.Of(p.Unknowns[unknown].Node) }

// ownPart picks, from a whole value of a node, the element that belongs to each of its unknowns.
func (p *posterior) ownPart(r *graph.Random, whole []expr.Expr) []expr.Expr {
	first, end := r.Unknowns()
	own := make([]expr.Expr, 0, end-first)
	for i, e := range r.Value {
		if first+len(own) < end && e == p.value(first+len(own)) {
			own = append(own, whole[i])
		}
	}
	return own
}

// drawFromPrior returns a new draw of a node's unknowns from its own law.
func (p *posterior) drawFromPrior(r *graph.Random) []expr.Expr {
	p.Site = r.Site()
	return p.ownPart(r, r.Draw(p.Builder))
}

// eachUse calls visit with the expressions that a factor is computed from.
func (f factor) eachUse(visit func(...expr.Expr)) {
	if f.rewritten != nil {
		visit(*f.rewritten)
		return
	}
	visit(f.random.Parents()...)
	visit(f.random.Value...)
}

func (f factor) dependsOn(d *expr.Dependence) (depends bool) {
	f.eachUse(func(all ...expr.Expr) { depends = depends || d.Any(all...) })
	return depends
}

func (p *posterior) addFactor(sum *expr.Sum, f factor) {
	if p.Site = f.random.Site(); f.rewritten != nil {
		sum.Add(*f.rewritten)
	} else {
		f.random.AddLogDensity(p.Builder, sum, f.random.Value)
	}
}

func (p *posterior) term(f factor) expr.Expr {
	var sum expr.Sum
	p.addFactor(&sum, f)
	return p.Close(&sum)
}

// logDensity returns the sum of some factors.
func (p *posterior) logDensity(factors []factor) expr.Expr {
	var sum expr.Sum
	for _, f := range factors {
		p.addFactor(&sum, f)
	}
	return p.Collect(&sum, p.reduce)
}

// take removes the factors that depend on some unknowns, and returns them.
func (p *posterior) take(d *expr.Dependence) (taken []factor) {
	p.factors = slices.DeleteFunc(p.factors, func(f factor) bool {
		if !f.dependsOn(d) {
			return false
		}
		taken = append(taken, f)
		return true
	})
	return taken
}

// complete rewrites expressions in all the unknowns as expressions in the free
// ones, by drawing the others. It draws only those that are needed.
func (p *posterior) complete(outputs []expr.Expr) []expr.Expr {
	needed := p.NewAncestry()
	needed.Add(outputs...)
	drawn := make([][]expr.Expr, len(p.redraws))
	for i, r := range p.redraws {
		if slices.ContainsFunc(p.nodesOf(r.unknowns), needed.Has) {
			drawn[i] = r.draw()
			needed.Add(drawn[i]...)
		}
	}
	s := p.NewSubstitution(0)
	for i, values := range slices.Backward(drawn) {
		for j, value := range s.ApplyAll(values) {
			s.Set(p.Unknowns[p.redraws[i].unknowns[j]].Node, value)
		}
	}
	return p.shuffled(s.ApplyAll(outputs))
}

// compile returns a program that every chain will run.
func (p *posterior) compile(outputs []expr.Expr, varying []expr.ID) *program.Program {
	code := program.Compile(p.Graph.Graph, outputs, varying)
	p.chainBytes += code.Bytes()
	return code
}

// meter lets the evaluations made while planning be cancelled.
func (p *posterior) meter() program.Meter { return &planningMeter{g: p.Graph.Graph} }

type planningMeter struct {
	g    *expr.Graph
	work int
}

func (m *planningMeter) Spend(nanoseconds int) {
	if m.work += nanoseconds; m.work > 200_000 {
		m.work = 0
		m.g.Charge(0)
	}
}
