package expr

import (
	"iter"
	"slices"
)

// Ancestry is a growing set of nodes that holds all that its members are computed from.
type Ancestry struct {
	g       *Graph
	has     Table[bool]
	count   int
	pending []ID
	// descend, if set, says whether to look beneath a node.
	descend func(ID) bool
}

// Reach lists, in increasing order, the nodes that the roots are computed from.
// It does not look beneath a node for which descend, if given, returns false.
func (g *Graph) Reach(roots []Expr, descend func(ID) bool) []ID {
	a := Ancestry{g: g, descend: descend}
	a.Add(roots...)
	return slices.AppendSeq(make([]ID, 0, a.count), a.All())
}

// NewAncestry returns an empty set.
func (g *Graph) NewAncestry() *Ancestry { return &Ancestry{g: g} }

// Add adds some expressions, and all that they are computed from.
func (a *Ancestry) Add(all ...Expr) {
	for _, e := range all {
		for a.visit(e.Node); len(a.pending) > 0; {
			id := a.pending[len(a.pending)-1]
			a.pending = a.pending[:len(a.pending)-1]
			for _, arg := range a.g.Args(id) {
				a.visit(arg)
			}
		}
	}
}

func (a *Ancestry) visit(id ID) {
	if id != 0 && !a.has.Get(id) {
		*a.has.At(id) = true
		if a.count++; a.descend == nil || a.descend(id) {
			a.pending = append(a.pending, id)
		}
	}
}

// Has reports whether a node is in the set.
func (a *Ancestry) Has(id ID) bool { return a.has.Get(id) }

// All yields the nodes in increasing order.
func (a *Ancestry) All() iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for id, has := range a.has.All() {
			if has && !yield(id) {
				return
			}
		}
	}
}
