package plan

import (
	"math"
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/gaussian"
	"github.com/hastings/hastings/model/graph"
)

// Normal effects with an unknown precision form a funnel with it. They are
// replaced by their standardised values under an approximate full conditional:
// the prior times a normal stand-in for the likelihood. Where the data say little
// this is the non-centred form, where they say much it is the centred one, and in
// between it beats both. Any approximation gives an exact change of variables.

// effects is the hierarchical normal unknowns of a block, in its coordinates.
type effects struct {
	*posterior
	block    *block
	unknowns []int
	nodes    []expr.ID
	prior    []expr.Row
}

// standardise returns a block with its effects standardised, and which those are.
// The function states gives a few valid states, if there are any.
func (p *posterior) standardise(b *block, factors []factor, states func() [][]float64) (*block, []int) {
	// The spread of the effects' means follows their precision too, so they are taken along if that is affordable.
	for _, withMeans := range [...]bool{true, false} {
		e := p.findEffects(b, factors, withMeans)
		if !slices.ContainsFunc(e.unknowns, func(k int) bool { return p.isEffect(p.Unknowns[k].Random) }) {
			continue
		}
		if recast, ok := e.standardise(states); ok {
			return recast, e.unknowns
		}
	}
	return b, nil
}

// withEffectsAsSquares writes the priors of vector effects as sums of squares, like the rows that standardise them.
func (p *posterior) withEffectsAsSquares(factors []factor) []factor {
	isVectorEffect := func(f factor) bool { return f.rewritten == nil && len(f.random.Value) > 1 && p.isEffect(f.random) }
	if !slices.ContainsFunc(factors, isVectorEffect) {
		return factors
	}
	written := slices.Clone(factors)
	for i, f := range factors {
		if !isVectorEffect(f) {
			continue
		}
		r, n := f.random, len(f.random.Value)
		var sum expr.Sum
		for _, row := range p.rowsOf(factors[i:i+1], &sum) {
			sum.Add(p.Mul(row.Weight, p.Square(row.Residual)).Times(-0.5))
		}
		for j, mean := range r.Params[:n] {
			sum.Add(p.RequireOrder(p.Mul(r.Params[n+j*n+j], p.Square(mean)), expr.Const(1/(leastSpread*leastSpread))))
		}
		written[i].rewritten = new(p.Close(&sum))
	}
	return written
}

// leastSpread is the least sd of an element of a vector effect, as a share of its mean. Below it the
// element's residual is all rounding, which the correlations magnify in the others into false modes.
const leastSpread = 1e-13

// strongData is over twice the strength, 0.45, that effects would get from their errors alone.
const strongData = 1

// standardise returns the new block, or false if it cannot be done. It leaves in e only the unknowns that it has changed.
func (e *effects) standardise(states func() [][]float64) (*block, bool) {
	size := func(b *block) int { return len(e.Reach([]expr.Expr{b.logDensity}, nil)) }
	before := size(e.block)
	budget := 20_000 + 300*len(e.prior) + 5*before
	system, ok := gaussian.Complete(e.Graph.Graph, e.nodes, e.prior, budget)
	if !ok {
		return nil, false
	}
	starts := states()
	if len(starts) == 0 {
		return nil, false
	}
	coupled, separate, strength := e.standIns(e.pilot(e.recast(system), starts))
	// Rows that keep the linear predictors follow the other unknowns, but crossed effects make them costly.
	dataReduced := e.HasReduced
	coupled, e.HasReduced = e.ReduceRows(coupled), dataReduced
	for i, rows := range [...][]expr.Row{coupled, separate} {
		e.Site = expr.Subsite(e.SiteOf(e.nodes[0]), i)
		system, ok := gaussian.Complete(e.Graph.Graph, e.nodes, append(rows, e.prior...), budget)
		if !ok {
			continue
		}
		recast := e.recast(system)
		after := size(recast)
		switch {
		case strength > strongData && after > 6*before:
			// Strong data leave the effects no funnel, so there a costly change of variables does not pay.
			return e.standardiseMeans(slices.Concat(separate, e.prior), budget), true
		case i > 0 || after < 3*before+40*len(e.nodes)+500:
			return recast, true
		}
	}
	return nil, false
}

// standardiseMeans leaves the effects centred, and standardises their means given them.
// The mean of an autoregression, for one, has a funnel of its own with the correlation.
func (e *effects) standardiseMeans(rows []expr.Row, budget int) *block {
	e.unknowns = slices.DeleteFunc(e.unknowns, func(k int) bool { return e.isEffect(e.Unknowns[k].Random) })
	e.nodes = e.block.nodesFor(e.unknowns)
	if system, ok := gaussian.Complete(e.Graph.Graph, e.nodes, rows, budget); ok && len(e.nodes) > 0 {
		return e.recast(system)
	}
	e.unknowns = nil
	return e.block
}

// isEffect reports whether a node is unobserved and normal, perhaps between fixed bounds, with an unknown precision.
func (p *posterior) isEffect(r *graph.Random) bool {
	if r.IsObserved() || r.Constrained || r.Limits == nil {
		return !r.IsObserved() && !r.Constrained && isHierarchical(r)
	}
	ends := r.Support(p.Builder)
	return r.Distribution == bugs.Normal && !r.Params[1].IsConst() && ends.Lower.IsConst() && ends.Upper.IsConst()
}

func (p *posterior) findEffects(b *block, factors []factor, withMeans bool) *effects {
	means := p.NewAncestry()
	for _, f := range factors {
		if r := f.random; withMeans && f.rewritten == nil && r.Limits == nil && p.isEffect(r) {
			means.Add(r.Params[:len(r.Value)]...)
		}
	}
	isMean := func(r *graph.Random) bool {
		return r.IsNormal() && r.Distribution != bugs.LogNormal && !r.Constrained && means.Has(r.Value[0].Node)
	}
	var nodes []*graph.Random
	var rows [][]expr.Row
	var candidates []expr.ID
	var residuals []expr.Expr
	banned := p.NewAncestry()
	for _, f := range factors {
		r := f.random
		if f.rewritten != nil || !p.isEffect(r) && !isMean(r) || slices.ContainsFunc(unknownsOf(r), func(k int) bool { _, has := b.place[k]; return !has }) {
			continue
		}
		own := p.priorRows(b, r)
		for _, row := range own {
			banned.Add(row.Weight)
			residuals = append(residuals, row.Residual)
		}
		nodes, rows, candidates = append(nodes, r), append(rows, own), append(candidates, b.nodesFor(unknownsOf(r))...)
	}
	linear := linearAmong(p.Graph.Graph, candidates, residuals, banned, true)
	e := &effects{posterior: p, block: b}
	for i, r := range nodes {
		if own := b.nodesFor(unknownsOf(r)); !slices.ContainsFunc(own, func(id expr.ID) bool { return !linear.Depends(id) }) {
			e.unknowns, e.nodes, e.prior = append(e.unknowns, unknownsOf(r)...), append(e.nodes, own...), append(e.prior, rows[i]...)
		}
	}
	return e
}

// priorRows writes a node's prior in the block's coordinates. For a bounded node
// it is the normal that matches near the mean, or a standard deviation inside a bound.
func (p *posterior) priorRows(b *block, r *graph.Random) []expr.Row {
	if p.Site = r.Site(); r.Limits == nil {
		rows := r.Rows(p.Builder, nil, &expr.Sum{}, r.Value)
		for i, row := range rows {
			rows[i] = expr.Row{Weight: b.rewrite(row.Weight), Residual: b.rewrite(row.Residual)}
		}
		return rows
	}
	bounds, v := p.Range(r.Value[0]), expr.Of(b.nodesFor(unknownsOf(r))[0])
	if p.hasFarBounds(r.Support(p.Builder)) {
		bounds = expr.Reals
	}
	width := bounds.Upper - bounds.Lower
	spread := p.Binary(expr.Min, p.InverseSqrt(b.rewrite(r.Params[1])), expr.Const(width/4))
	centre := p.Binary(expr.Max, spread.Plus(bounds.Lower), p.Binary(expr.Min, b.rewrite(r.Params[0]), spread.Neg().Plus(bounds.Upper)))
	// The slope is that of the unknown against its coordinate.
	var at, slope expr.Expr
	switch above, below := centre.Plus(-bounds.Lower), centre.Neg().Plus(bounds.Upper); {
	case width < math.Inf(1):
		at, slope = p.Sub(p.Log(above), p.Log(below)), p.Mul(above, below).Times(1/width)
	case !above.IsConst():
		at, slope = p.Log(above), above
	case !below.IsConst():
		at, slope = p.Log(below), below
	default:
		at, slope = centre, expr.Const(1)
	}
	return []expr.Row{{Weight: p.Square(p.Div(slope, spread)), Residual: p.Sub(v, at)}}
}

// recast returns the block with the effects standardised by a system.
func (e *effects) recast(system *gaussian.System) *block {
	old := e.block
	b, c := *old, *old.coordinates
	b.coordinates, c.nodes, c.inverse = &c, slices.Clone(c.nodes), slices.Clone(c.inverse)
	toUnknowns := e.NewSubstitution(1)
	for i, id := range old.nodes {
		toUnknowns.Set(id, old.inverse[i])
	}
	standard := toUnknowns.ApplyAll(system.Standardise())
	for i, k := range e.unknowns {
		c.inverse[c.place[k]], standard[i] = standard[i], e.NewInput(expr.Reals, false)
		c.nodes[c.place[k]] = standard[i].Node
	}
	s := e.NewSubstitution(0)
	for i, value := range system.Solve(standard) {
		s.Set(e.nodes[i], value)
	}
	c.values, c.rewrite = s.ApplyAll(old.values), func(x expr.Expr) expr.Expr { return s.Apply(old.rewrite(x)) }
	c.moved = s.Apply
	var sum expr.Sum
	sum.Add(s.Apply(old.logDensity))
	system.AddLogVolume(&sum)
	b.logDensity = e.Collect(&sum, false)
	return &b
}
