package expr

import "slices"

// Substitution rewrites expressions with some nodes replaced. Transforming a
// parameter, fixing a label at one value and drawing a prediction are all this.
type Substitution struct {
	// Skip, if set, names nodes that are known to be unaffected, to save the search.
	Skip func(ID) bool

	g       *Graph
	variant int
	done    Table[int32] // 0 if not yet seen, -1 if unchanged, otherwise 1 + a place in values
	values  []Expr
	seen    []ID
	pending []ID
	args    []Expr
}

// NewSubstitution returns a substitution that replaces nothing yet. Those with
// different variants make nodes for different array operations.
func (g *Graph) NewSubstitution(variant int) *Substitution {
	return &Substitution{g: g, variant: variant}
}

// Reset forgets all replacements, at a cost in proportion to the work done since the last.
func (s *Substitution) Reset(variant int) {
	for _, id := range s.seen {
		*s.done.At(id) = 0
	}
	s.variant, s.seen, s.values = variant, s.seen[:0], s.values[:0]
}

func (s *Substitution) mark(id ID, state int32) {
	*s.done.At(id), s.seen = state, append(s.seen, id)
}

// Set replaces a node. It must come before any Apply that reaches the node.
func (s *Substitution) Set(id ID, value Expr) {
	s.values = append(s.values, value)
	s.mark(id, int32(len(s.values)))
}

// Apply returns e with the replacements made, and simplified anew.
func (s *Substitution) Apply(e Expr) Expr {
	if e.IsConst() || len(s.values) == 0 {
		return e
	}
	site := s.g.Site
	// An explicit stack, as a recursion in the model can be a million steps deep.
	for s.pending = append(s.pending, e.Node); len(s.pending) > 0; {
		id := s.pending[len(s.pending)-1]
		if s.done.Get(id) != 0 || s.visit(id) {
			s.pending = s.pending[:len(s.pending)-1]
		}
	}
	s.g.Site = site
	return s.value(e.Node).Times(e.Scale).Plus(e.Offset)
}

// ApplyAll applies the substitution to each expression.
func (s *Substitution) ApplyAll(all []Expr) []Expr {
	applied := make([]Expr, len(all))
	for i, e := range all {
		applied[i] = s.Apply(e)
	}
	return applied
}

// visit rewrites a node and returns true, or queues the arguments that it waits for.
func (s *Substitution) visit(id ID) bool {
	if s.Skip != nil && s.Skip(id) {
		s.mark(id, -1)
		return true
	}
	changed, waiting := false, len(s.pending)
	for _, arg := range s.g.Args(id) {
		state := s.done.Get(arg)
		if changed = changed || state > 0; state == 0 {
			s.pending = append(s.pending, arg)
		}
	}
	switch {
	case len(s.pending) > waiting:
		slices.Reverse(s.pending[waiting:]) // so that the new nodes keep the order of the old, and arrays line up
		return false
	case changed:
		s.rebuild(id)
	default:
		s.mark(id, -1)
	}
	return true
}

func (s *Substitution) value(id ID) Expr {
	if state := s.done.Get(id); state > 0 {
		return s.values[state-1]
	}
	return s.g.view(id)
}

func (s *Substitution) rebuild(id ID) {
	g := s.g
	g.Site = Subsite(g.SiteOf(id), s.variant)
	s.args = s.args[:0]
	for _, arg := range g.Args(id) {
		s.args = append(s.args, s.value(arg))
	}
	switch op := g.Op(id); {
	case op == Linear:
		coefs, offset := g.Coefs(id)
		for i, c := range coefs {
			s.args[i] = s.args[i].Times(c)
		}
		s.Set(id, g.Add(append(s.args, Const(offset))...))
	case op == Select:
		s.Set(id, g.Select(s.args[0], s.args[1:]...))
	case op == Total:
		s.Set(id, g.apply(Total, g.Detail(id), s.args...))
	case op == Call:
		// The results are stored in a row, where the call's parts find them.
		results := g.Call(g.Function(id), s.args...)
		s.Set(id, results[0])
		s.values = append(s.values, results[1:]...)
	case op == Part:
		s.Set(id, s.values[int(s.done.Get(g.Args(id)[0]))-1+g.Detail(id)])
	case op.IsUnary():
		s.Set(id, g.Unary(op, s.args[0]))
	default:
		s.Set(id, g.Binary(op, s.args[0], s.args[1]))
	}
}
