package gaussian

import (
	"cmp"
	"slices"

	"github.com/hastings/hastings/model/expr"
)

// eliminator brings rows to triangular form.
type eliminator struct {
	*System
	limit int
	// uses lists the rows that hold each column. A row that has been merged has no entries.
	uses [][]*row
}

func (e *eliminator) add(r *row) {
	if len(r.entries) == 0 {
		e.rest = append(e.rest, r)
	}
	for _, entry := range r.entries {
		e.uses[entry.column] = append(e.uses[entry.column], r)
	}
}

// eliminate works in rounds. Each takes columns that have few neighbours, to keep
// the rows sparse, and that share no row, so that one array operation serves them
// all. For a time series that is cyclic reduction.
func (e *eliminator) eliminate() bool {
	left, degree := make([]int, len(e.unknowns)), make([]int, len(e.unknowns))
	for column := range left {
		left[column] = column
	}
	site := e.g.Site
	defer func() { e.g.Site = site }()
	takenIn := make([]int, len(left))
	for round := 1; len(left) > 0; round++ {
		least := len(left)
		for _, column := range left {
			if degree[column] = len(e.neighbours(column)); degree[column] == 0 || e.g.Size() > e.limit {
				return false
			}
			least = min(least, degree[column])
		}
		left = slices.DeleteFunc(left, func(column int) bool {
			if degree[column] > 2*least || takenIn[column] == round || e.g.Size() > e.limit {
				return false
			}
			for _, neighbour := range e.neighbours(column) {
				takenIn[neighbour] = round
			}
			e.pivot(column, expr.Subsite(site, round))
			return true
		})
	}
	return true
}

// neighbours lists the columns that share a row with a column, and itself if it has a row.
func (e *eliminator) neighbours(column int) []int {
	e.uses[column] = slices.DeleteFunc(e.uses[column], func(r *row) bool { return r.entries == nil })
	return columnsOf(e.g, e.uses[column])
}

func columnsOf(g *expr.Graph, rows []*row) []int {
	var columns []int
	for _, r := range rows {
		for _, entry := range r.entries {
			columns = append(columns, entry.column)
		}
	}
	g.Spend(len(columns) / 16)
	slices.Sort(columns)
	return slices.Compact(columns)
}

// pivot merges the rows of a column into one. It takes the short rows first, so
// that what is left of them stays short.
func (e *eliminator) pivot(column int, site uint32) {
	rows := e.uses[column]
	slices.SortStableFunc(rows, func(a, b *row) int { return cmp.Compare(len(a.entries), len(b.entries)) })
	var waiting []*row
	for i, r := range rows {
		waiting = append(waiting, r)
		isLast := i == len(rows)-1
		if !isLast && len(rows[i+1].entries) == len(r.entries) {
			continue
		}
		// A row whose coefficient is constant keeps the merged weight from being 0.
		anchor := slices.IndexFunc(waiting, func(r *row) bool { return r.coef(column).IsConst() })
		if anchor > 0 {
			waiting[0], waiting[anchor] = waiting[anchor], waiting[0]
		}
		if isLast || anchor >= 0 && len(waiting) > 1 {
			e.g.Site = expr.Subsite(site, len(r.entries))
			waiting = []*row{e.merge(column, waiting)}
		}
	}
	e.pivots = append(e.pivots, waiting[0])
}

func (r *row) coef(column int) expr.Expr {
	if column == constantColumn {
		return r.constant
	}
	if at := slices.IndexFunc(r.entries, func(e entry) bool { return e.column == column }); at >= 0 {
		return r.entries[at].coef
	}
	return expr.Const(0)
}

const constantColumn = -1

func (r *row) set(column int, value expr.Expr) {
	if column == constantColumn {
		r.constant = value
	} else {
		r.put(column, value)
	}
}

// merge returns one row with coefficient 1 in the column. It adds one row fewer
// than it was given, which lack the column, so that the sum of squares is unchanged.
func (e *eliminator) merge(column int, rows []*row) *row {
	g := e.g
	lead, weighted := make([]expr.Expr, len(rows)), make([]expr.Expr, len(rows))
	for i, r := range rows {
		lead[i] = r.coef(column)
		weighted[i] = g.Mul(r.weight, lead[i])
	}
	merged := &row{weight: g.Dot(weighted, lead), entries: []entry{{column, expr.Const(1)}}}
	left, residual := e.reflection(rows, lead, merged.weight)
	values := make([]expr.Expr, len(rows))
	for _, other := range append(columnsOf(g, rows), constantColumn) {
		if other == column || g.Size() > e.limit {
			continue
		}
		for i, r := range rows {
			values[i] = r.coef(other)
		}
		mean := g.Mul(g.Dot(weighted, values), g.Reciprocal(merged.weight))
		merged.set(other, mean)
		for i, r := range left {
			r.set(other, residual(i+1, values, mean))
		}
	}
	for _, r := range rows {
		r.entries = nil
	}
	for _, r := range left {
		e.add(r)
	}
	return merged
}

// reflection returns empty rows to take the place of all but the first, and the
// rule that gives row i's entry in a column from that column's values and their
// regression on the lead. It is a Householder reflection, or for two rows a Givens rotation.
func (e *eliminator) reflection(rows []*row, lead []expr.Expr, total expr.Expr) ([]*row, func(i int, values []expr.Expr, mean expr.Expr) expr.Expr) {
	g := e.g
	share := g.Mul(rows[0].weight, g.Reciprocal(total))
	if len(rows) == 2 {
		return []*row{{weight: g.Mul(share, rows[1].weight)}}, func(_ int, values []expr.Expr, _ expr.Expr) expr.Expr {
			return g.Sub(g.Mul(lead[0], values[1]), g.Mul(lead[1], values[0]))
		}
	}
	left := make([]*row, len(rows)-1)
	for i := range left {
		left[i] = &row{weight: rows[i+1].weight}
	}
	signed := g.Mul(g.Unary(expr.Sqrt, share), g.Unary(expr.Step, lead[0]).Times(2).Plus(-1))
	shrink := g.Reciprocal(g.Mul(signed, lead[0]).Plus(1))
	var mirror expr.Expr
	return left, func(i int, values []expr.Expr, mean expr.Expr) expr.Expr {
		if i == 1 {
			mirror = g.Mul(g.Add(mean, g.Mul(signed, values[0])), shrink)
		}
		return g.Sub(values[i], g.Mul(lead[i], mirror))
	}
}
