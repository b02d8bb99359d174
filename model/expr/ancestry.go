package expr

// Ancestry is a growing set of nodes that holds all that its members are computed from.
type Ancestry struct {
	g       *Graph
	has     Table[bool]
	pending []ID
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
		*a.has.At(id), a.pending = true, append(a.pending, id)
	}
}

// Has reports whether a node is in the set.
func (a *Ancestry) Has(id ID) bool { return a.has.Get(id) }
