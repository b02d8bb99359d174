// Package gaussian completes the square, symbolically, in a set of unknowns.
//
// Given Σ weight·residual², with residuals linear in the unknowns, it finds the
// unknowns' joint normal distribution as expressions in everything else. That
// serves to draw them together, to integrate them out, and to standardise them.
// It works by sparse QR and never forms X'X, whose cancellation would silently
// spoil a posterior where one precision dwarfs another.
package gaussian

import (
	"slices"

	"github.com/hastings/hastings/model/expr"
)

// System is a sum of squares in triangular form.
type System struct {
	g        *expr.Graph
	unknowns []expr.ID
	// pivots has one row for each unknown, whose first entry is that unknown with
	// coefficient 1. Its other entries are of later pivots.
	pivots []*row
	// rest is the rows that no unknown is left in.
	rest []*row
}

// row is weight·(Σ entries + constant)².
type row struct {
	weight, constant expr.Expr
	entries          []entry
}

type entry struct {
	column int
	coef   expr.Expr
}

// Complete returns the system for some rows. It returns false if a residual is not
// linear in the unknowns, if they do not determine every unknown, or if the work
// would add more than budget to the graph.
func Complete(g *expr.Graph, unknowns []expr.ID, rows []expr.Row, budget int) (*System, bool) {
	e := eliminator{System: &System{g: g, unknowns: unknowns}, limit: g.Size() + budget, uses: make([][]*row, len(unknowns))}
	dependence, atZero, columns := g.DependenceOn(unknowns), g.NewSubstitution(0), map[expr.ID]int{}
	atZero.Skip = func(id expr.ID) bool { return !dependence.Depends(id) }
	for column, id := range unknowns {
		columns[id] = column
		atZero.Set(id, expr.Const(0))
	}
	for _, given := range rows {
		coefs, linear := dependence.Coefficients(given.Residual)
		if !linear || dependence.Any(given.Weight) || g.Size() > e.limit {
			return nil, false
		}
		r := &row{weight: given.Weight, constant: atZero.Apply(given.Residual)}
		for _, c := range coefs {
			r.put(columns[c.Atom], c.Value)
		}
		e.add(r)
	}
	return e.System, e.eliminate()
}

func (r *row) put(column int, coef expr.Expr) {
	if !coef.Is(0) {
		r.entries = append(r.entries, entry{column, coef})
	}
}

// AddLogVolume adds the log of the Jacobian of [System.Solve]: -½·log det(precision).
func (s *System) AddLogVolume(sum *expr.Sum) {
	for _, p := range s.pivots {
		sum.Add(s.g.Log(p.weight).Times(-0.5))
	}
}

// AddLogIntegral adds the log of the integral of exp(-½·Σ weight·residual²) over
// the unknowns, less a constant.
func (s *System) AddLogIntegral(sum *expr.Sum) {
	s.AddLogVolume(sum)
	for _, r := range s.rest {
		sum.Add(s.g.Mul(r.weight, s.g.Square(r.constant)).Times(-0.5))
	}
}

// Solve returns the value of each unknown, given a standard normal value for each.
func (s *System) Solve(standard []expr.Expr) []expr.Expr {
	g, values := s.g, make([]expr.Expr, len(s.unknowns))
	for _, p := range slices.Backward(s.pivots) {
		var sum expr.Sum
		sum.Add(g.Mul(standard[p.entries[0].column], g.InverseSqrt(p.weight)))
		sum.Add(p.constant.Neg())
		for _, e := range p.entries[1:] {
			sum.Add(g.Mul(e.coef, values[e.column]).Neg())
		}
		values[p.entries[0].column] = g.Close(&sum)
	}
	return values
}

// Standardise undoes Solve: it returns the standard values in terms of the unknowns.
func (s *System) Standardise() []expr.Expr {
	g, standard := s.g, make([]expr.Expr, len(s.unknowns))
	for _, p := range s.pivots {
		var sum expr.Sum
		sum.Add(p.constant)
		for _, e := range p.entries {
			sum.Add(g.Mul(e.coef, expr.Of(s.unknowns[e.column])))
		}
		standard[p.entries[0].column] = g.Mul(g.Close(&sum), g.Unary(expr.Sqrt, p.weight))
	}
	return standard
}
