package expr

import "slices"

// Dependence knows which nodes are computed from a chosen set of nodes, the atoms.
// It is how conjugacy is found: a conditional is a gamma, say, if its log density
// is linear in the atoms x and log x and depends on x in no other way.
type Dependence struct {
	g       *Graph
	atoms   Table[bool]
	first   ID
	state   Table[int8] // 0 if not yet known, otherwise 1 or -1
	pending []ID
}

// DependenceOn returns the dependence on the given atoms.
func (g *Graph) DependenceOn(atoms []ID) *Dependence {
	d := &Dependence{g: g, first: g.count + 1}
	for _, id := range atoms {
		*d.atoms.At(id), *d.state.At(id) = true, 1
		d.first = min(d.first, id)
	}
	return d
}

// Depends reports whether a node is an atom or is computed from one.
func (d *Dependence) Depends(root ID) bool {
	if root < d.first {
		return false
	}
	for d.pending = append(d.pending, root); len(d.pending) > 0; {
		top := len(d.pending) - 1
		state := d.state.At(d.pending[top])
		if *state == 0 {
			*state = d.examine(d.pending[top])
		}
		if *state != 0 {
			d.pending = d.pending[:top]
		}
	}
	return d.state.Get(root) > 0
}

// examine gives a node's state, or 0 after queueing the arguments that it waits for.
func (d *Dependence) examine(id ID) int8 {
	result := int8(-1)
	for _, arg := range d.g.Args(id) {
		switch state := d.state.Get(arg); {
		case state > 0:
			return 1
		case state == 0 && arg >= d.first:
			d.pending, result = append(d.pending, arg), 0
		}
	}
	return result
}

// Any reports whether any of the expressions depends on an atom.
func (d *Dependence) Any(all ...Expr) bool {
	return slices.ContainsFunc(all, func(e Expr) bool { return d.Depends(e.Node) })
}

// Between lists, in increasing order, the nodes that lead from the atoms to root.
func (d *Dependence) Between(root Expr) []ID {
	nodes := d.g.Reach([]Expr{root}, func(id ID) bool { return !d.atoms.Get(id) && d.Depends(id) })
	return slices.DeleteFunc(nodes, func(id ID) bool { return !d.Depends(id) })
}

// Derivative is the derivative of something with respect to an atom.
type Derivative struct {
	Atom  ID
	Value Expr
}

// Derivatives differentiates e, and lists the atoms that it uses in increasing
// order. It fails unless e is a polynomial in them, or a choice among polynomials.
func (d *Dependence) Derivatives(e Expr) ([]Derivative, bool) {
	g := d.g
	nodes := d.Between(e)
	g.Spend(len(nodes))
	weights := make([]Sum, len(nodes))
	pass := func(to ID, weight func() Expr) {
		if at, found := slices.BinarySearch(nodes, to); found {
			weights[at].Add(weight())
		}
	}
	pass(e.Node, func() Expr { return Const(e.Scale) })
	var found []Derivative
	site := g.Site
	defer func() { g.Site = site }()
	for i, id := range slices.Backward(nodes) {
		g.Site = Subsite(site, int(g.SiteOf(id)))
		weight, args := g.Close(&weights[i]), g.Args(id)
		switch op := g.Op(id); {
		case d.atoms.Get(id):
			found = append(found, Derivative{id, weight})
		case op == Linear:
			coefs, _ := g.Coefs(id)
			for k, arg := range args {
				pass(arg, func() Expr { return weight.Times(coefs[k]) })
			}
		case op == Square:
			pass(args[0], func() Expr { return g.Mul(weight, g.Arg(id, 0)).Times(2) })
		case op == Mul:
			pass(args[0], func() Expr { return g.Mul(weight, g.Arg(id, 1)) })
			pass(args[1], func() Expr { return g.Mul(weight, g.Arg(id, 0)) })
		case op == Select && !d.Depends(args[0]):
			for k, option := range args[1:] {
				pass(option, func() Expr { return g.Mul(g.Equal(g.Arg(id, 0), Const(float64(k))), weight) })
			}
		default:
			return nil, false
		}
	}
	slices.Reverse(found)
	return found, true
}

// Coefficients is like Derivatives, but fails unless e is linear in the atoms.
func (d *Dependence) Coefficients(e Expr) ([]Derivative, bool) {
	found, ok := d.Derivatives(e)
	return found, ok && !slices.ContainsFunc(found, func(c Derivative) bool { return d.Depends(c.Value.Node) })
}

// Restrict drops the terms of a sum that do not depend on the atoms.
func (d *Dependence) Restrict(e Expr) Expr {
	if !d.Depends(e.Node) {
		return Expr{}
	}
	if d.g.Op(e.Node) != Linear {
		return e
	}
	var sum Sum
	coefs, _ := d.g.Coefs(e.Node)
	for i, arg := range d.g.Args(e.Node) {
		if d.Depends(arg) {
			sum.Add(Of(arg).Times(e.Scale * coefs[i]))
		}
	}
	return d.g.Close(&sum)
}
