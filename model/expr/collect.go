package expr

import (
	"cmp"
	"container/heap"
	"slices"
)

// Collect returns the value of a long sum, such as a log likelihood, in a form
// that is cheap to evaluate. Nested sums are opened, so that Σ yᵢ·(xᵢ·β) becomes
// (Σ yᵢxᵢ)·β, and a factor that many terms share is taken outside them. With
// reduce, a sum of many squares of few unknowns becomes a sum of few squares.
// Together these find the sufficient statistics.
func (g *Graph) Collect(s *Sum, reduce bool) Expr {
	g.open(s)
	if g.factor(s, reduce) {
		g.open(s)
	}
	if reduce {
		g.reduceSquares(s)
	}
	return g.Close(s)
}

// open replaces each Linear term by its own terms, and merges them.
func (g *Graph) open(s *Sum) {
	var coefs Table[float64]
	var queued Table[bool]
	var sums latestFirst
	add := func(id ID, c float64) {
		*coefs.At(id) += c
		if g.Op(id) == Linear && !queued.Get(id) {
			*queued.At(id) = true
			heap.Push(&sums, id)
		}
	}
	for _, t := range s.terms {
		add(t.node, t.coef)
	}
	// A sum is opened after all that use it, and so only once.
	for len(sums) > 0 {
		id := sums[0]
		sums.dropFirst()
		weight := coefs.Get(id)
		*coefs.At(id) = 0
		inner, offset := g.Coefs(id)
		s.offset += weight * offset
		for i, arg := range g.Args(id) {
			add(arg, weight*inner[i])
		}
	}
	s.terms = s.terms[:0]
	for id, c := range coefs.All() {
		if c != 0 {
			s.terms = append(s.terms, term{id, c})
		}
	}
}

// latestFirst is a heap of nodes with the greatest ID on top.
type latestFirst []ID

func (h latestFirst) Len() int           { return len(h) }
func (h latestFirst) Less(i, j int) bool { return h[i] > h[j] }
func (h latestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *latestFirst) Push(id any)       { *h = append(*h, id.(ID)) }
func (h *latestFirst) Pop() any          { *h = (*h)[:len(*h)-1]; return nil }
func (h *latestFirst) dropFirst()        { heap.Pop(h) }

// factor turns Σ a·bᵢ into a·Σ bᵢ, and reports whether it found any such terms.
func (g *Graph) factor(s *Sum, reduce bool) bool {
	var uses Table[int32]
	for _, t := range s.terms {
		if g.Op(t.node) == Mul {
			for _, arg := range g.Args(t.node) {
				*uses.At(arg)++
			}
		}
	}
	var shared []ID
	groups := map[ID]*Sum{}
	kept := s.terms[:0]
	for _, t := range s.terms {
		if g.Op(t.node) != Mul {
			kept = append(kept, t)
			continue
		}
		common, other := g.Args(t.node)[0], g.Args(t.node)[1]
		if uses.Get(other) > uses.Get(common) {
			common, other = other, common
		}
		if uses.Get(common) < minShared || g.Op(common) == Constant {
			kept = append(kept, t)
			continue
		}
		if groups[common] == nil {
			groups[common], shared = &Sum{}, append(shared, common)
		}
		groups[common].Add(g.view(other).Times(t.coef))
	}
	s.terms = kept
	site := g.Site
	for _, common := range shared {
		g.Site = Subsite(site, int(g.SiteOf(common)))
		s.Add(g.Mul(g.view(common), g.Collect(groups[common], reduce)))
	}
	g.Site = site
	return len(shared) > 0
}

// minShared is the fewest terms for which taking out a factor, or making a Total, pays.
const minShared = 6

// Fuse joins the terms of e that apply one operation with one weight into Total
// nodes, which need one logarithm for many terms. It hides their form from
// further analysis, so it comes last.
func (g *Graph) Fuse(e Expr) Expr {
	if e.IsConst() || g.Op(e.Node) != Linear {
		return e
	}
	coefs, offset := g.Coefs(e.Node)
	sum := Sum{offset: offset}
	var fusable []term
	for i, id := range g.Args(e.Node) {
		switch op := g.Op(id); {
		case op == LogAddExp || op.IsUnary() && Unaries[op].Sum != nil:
			fusable = append(fusable, term{id, coefs[i]})
		case op == Mul:
			sum.Add(g.Mul(g.fuseLong(g.Arg(id, 0)), g.fuseLong(g.Arg(id, 1))).Times(coefs[i]))
		default:
			sum.Add(Of(id).Times(coefs[i]))
		}
	}
	compare := func(a, b term) int {
		return cmp.Or(cmp.Compare(g.Op(a.node), g.Op(b.node)), cmp.Compare(g.SiteOf(a.node), g.SiteOf(b.node)), cmp.Compare(a.coef, b.coef))
	}
	if !slices.IsSortedFunc(fusable, compare) {
		slices.SortStableFunc(fusable, compare)
	}
	for len(fusable) > 0 {
		n := 1
		for n < len(fusable) && compare(fusable[0], fusable[n]) == 0 {
			n++
		}
		if n < minShared {
			sum.terms = append(sum.terms, fusable[:n]...)
		} else {
			sum.Add(g.total(fusable[:n]))
		}
		fusable = fusable[n:]
	}
	return g.Close(&sum).Times(e.Scale).Plus(e.Offset)
}

// fuseLong fuses a sum that factor made, and leaves other factors alone.
func (g *Graph) fuseLong(e Expr) Expr {
	if e.IsConst() || len(g.Args(e.Node)) < minShared || !g.Op(g.Args(e.Node)[0]).IsUnary() {
		return e
	}
	return g.Fuse(e)
}

func (g *Graph) total(terms []term) Expr {
	args := make([]ID, len(terms)*len(g.Args(terms[0].node)))
	for i, t := range terms {
		for k, arg := range g.Args(t.node) {
			args[k*len(terms)+i] = arg
		}
	}
	return Of(g.intern(node{op: Total, detail: int32(g.Op(terms[0].node))}, args, nil)).Times(terms[0].coef)
}
