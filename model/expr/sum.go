package expr

import (
	"cmp"
	"math"
	"slices"

	"github.com/hastings/hastings/internal/special"
)

// Sum gathers the terms of a sum, so that a long one becomes a single node.
// The zero Sum is 0.
type Sum struct {
	terms  []term
	offset float64
}

type term struct {
	node ID
	coef float64
}

// Add adds e to the sum.
func (s *Sum) Add(e Expr) {
	s.offset += e.Offset
	if !e.IsConst() {
		s.terms = append(s.terms, term{e.Node, e.Scale})
	}
}

// merge sorts the terms, joins those of one node, and drops those that cancel.
func (s *Sum) merge() {
	byNode := func(a, b term) int { return cmp.Compare(a.node, b.node) }
	if !slices.IsSortedFunc(s.terms, byNode) {
		slices.SortFunc(s.terms, byNode)
	}
	kept := s.terms[:0]
	for i := 0; i < len(s.terms); {
		t := s.terms[i]
		for i++; i < len(s.terms) && s.terms[i].node == t.node; i++ {
			t.coef += s.terms[i].coef
		}
		if t.coef != 0 {
			kept = append(kept, t)
		}
	}
	s.terms = kept
}

// Close returns the value of a sum, and empties it.
func (g *Graph) Close(s *Sum) Expr {
	s.merge()
	terms, offset := s.terms, s.offset+0
	s.terms, s.offset = s.terms[:0], 0
	switch {
	case len(terms) == 0 || !special.IsFinite(offset):
		return Const(offset)
	case len(terms) == 1:
		return Expr{Node: terms[0].node, Scale: terms[0].coef, Offset: offset}
	}
	g.ids, g.numbers = g.ids[:0], g.numbers[:0]
	for _, t := range terms {
		g.ids, g.numbers = append(g.ids, t.node), append(g.numbers, t.coef)
	}
	g.numbers = append(g.numbers, offset)
	id := g.intern(node{op: Linear}, g.ids, g.numbers)
	if value, ok := g.assumed[id]; ok {
		return value
	}
	return Of(id)
}

// Add returns the sum of the terms.
func (g *Graph) Add(terms ...Expr) Expr {
	for _, e := range terms {
		g.scratch.Add(e)
	}
	return g.Close(&g.scratch)
}

// cancelled returns the sum of the terms with short sums among them opened, if
// that lets some cancel, as it does in q[1] + (q[2] - q[1]) + (1 - q[2]).
func (g *Graph) cancelled(terms ...Expr) Expr {
	var opened Sum
	for _, e := range terms {
		if e.IsConst() || g.Op(e.Node) != Linear || len(g.Args(e.Node)) > 2*minShared {
			opened.Add(e)
			continue
		}
		coefs, offset := g.Coefs(e.Node)
		opened.offset += e.Offset + e.Scale*offset
		for i, arg := range g.Args(e.Node) {
			opened.Add(Of(arg).Times(e.Scale * coefs[i]))
		}
	}
	if opened.merge(); len(opened.terms) <= len(terms) {
		return g.Close(&opened)
	}
	return g.Add(terms...)
}

// Sub returns a - b.
func (g *Graph) Sub(a, b Expr) Expr { return g.Add(a, b.Neg()) }

// Dot returns the inner product of a and b.
func (g *Graph) Dot(a, b []Expr) Expr {
	var room [16]term
	sum := Sum{terms: room[:0]}
	g.AddDot(&sum, 1, a, b)
	return g.Close(&sum)
}

// AddDot adds a multiple of the inner product of a and b to a sum.
func (g *Graph) AddDot(sum *Sum, weight float64, a, b []Expr) {
	for i := range a {
		sum.Add(g.Mul(a[i], b[i]).Times(weight))
	}
}

// LogSumExp returns the log of the sum of the exponentials of the terms, where NaN stands for no mass.
func (g *Graph) LogSumExp(terms []Expr) Expr {
	terms = slices.DeleteFunc(slices.Clone(terms), func(e Expr) bool { return e.Is(math.Inf(-1)) || math.IsNaN(e.Offset) })
	switch half := len(terms) / 2; len(terms) {
	case 0:
		return Const(math.Inf(-1))
	case 1:
		return terms[0]
	default:
		return g.Binary(LogAddExp, g.LogSumExp(terms[:half]), g.LogSumExp(terms[half:]))
	}
}
