package expr

import (
	"cmp"
	"math"
	"slices"
)

// Row is one term of a weighted sum of squares.
type Row struct{ Weight, Residual Expr }

// ReduceRows returns rows with the same sum of Weight·Residual². Where many rows
// have weights in fixed positive ratios, and residuals linear in few nodes, it
// returns no more rows than nodes, by the QR factorisation of their design.
// Unlike X'X, that loses nothing to large means.
func (g *Graph) ReduceRows(rows []Row) []Row {
	var order []Expr
	groups := map[Expr]*design{}
	var reduced []Row
	for _, row := range rows {
		common, ratio := unscaled(row.Weight)
		if row.Weight.IsConst() {
			common, ratio = Const(1), row.Weight.Offset
		}
		if ratio < 0 {
			common, ratio = common.Neg(), -ratio
		}
		if groups[common] == nil {
			groups[common], order = &design{g: g}, append(order, common)
		}
		groups[common].residuals = append(groups[common].residuals, row.Residual)
		groups[common].weights = append(groups[common].weights, ratio)
	}
	site := g.Site
	g.Site = Subsite(site, int(Square))
	for _, common := range order {
		d := groups[common]
		triangle, ok := d.factorise()
		g.HasReduced = g.HasReduced || ok
		for k, row := range triangle {
			if row.weight > 0 {
				reduced = append(reduced, Row{common.Times(row.weight), d.residual(k, row)})
			}
		}
		for i := 0; !ok && i < len(d.weights); i++ {
			reduced = append(reduced, Row{common.Times(d.weights[i]), d.residuals[i]})
		}
	}
	g.Site = site
	return reduced
}

// reduceSquares applies ReduceRows to the squares in a sum.
func (g *Graph) reduceSquares(s *Sum) {
	var rows []Row
	isSquare := func(t term) bool { return g.Op(t.node) == Square }
	for _, t := range s.terms {
		if isSquare(t) {
			rows = append(rows, Row{Const(t.coef), g.Arg(t.node, 0)})
		}
	}
	if reduced := g.ReduceRows(rows); len(reduced) < len(rows) {
		s.terms = slices.DeleteFunc(s.terms, isSquare)
		for _, row := range reduced {
			s.Add(g.Square(row.Residual).Times(row.Weight.Offset))
		}
	}
}

// design is a sparse matrix with a column for each node that the residuals are
// linear in, and then one for their constant terms.
type design struct {
	g         *Graph
	residuals []Expr
	weights   []float64

	columns []ID
	counts  []int
	place   Table[int32] // 1 + a node's place in columns
	entries []term       // of one row
}

// maxOpened is the longest sum that is opened. A longer one, such as the mean of all effects, is a column of its own.
const maxOpened = 300

// expand appends the terms of e, opening nested sums a few levels deep, and returns its constant term.
func (d *design) expand(e Expr, depth int) float64 {
	if e.IsConst() {
		return e.Offset
	}
	if d.g.Op(e.Node) == Linear && depth < 3 && len(d.g.Args(e.Node)) <= maxOpened {
		coefs, offset := d.g.Coefs(e.Node)
		offset = e.Offset + e.Scale*offset
		for i, arg := range d.g.Args(e.Node) {
			offset += d.expand(Expr{Node: arg, Scale: e.Scale * coefs[i]}, depth+1)
		}
		return offset
	}
	d.entries = append(d.entries, term{e.Node, e.Scale})
	return e.Offset
}

// findColumns numbers the columns, the rarest first so that random effects stay
// sparse. It returns the number of entries in the design.
func (d *design) findColumns() (entries int) {
	for _, residual := range d.residuals {
		d.entries = d.entries[:0]
		d.expand(residual, 0)
		for _, e := range d.entries {
			place := d.place.At(e.node)
			if *place == 0 {
				d.columns, d.counts = append(d.columns, e.node), append(d.counts, 0)
				*place = int32(len(d.columns))
			}
			d.counts[*place-1]++
		}
		entries += len(d.entries)
	}
	slices.SortStableFunc(d.columns, func(a, b ID) int { return cmp.Compare(d.counts[d.place.Get(a)-1], d.counts[d.place.Get(b)-1]) })
	for k, id := range d.columns {
		*d.place.At(id) = int32(k + 1)
	}
	return entries
}

// triangularRow is weight·(x[k] + Σ values·x[columns])², for row k of the factor.
type triangularRow struct {
	weight  float64
	columns []int32 // increasing, and greater than k
	values  []float64
}

// factorise rotates each row into a triangle, by Gentleman's Givens rotations
// without square roots. It gives up unless the triangle is much smaller than the design.
func (d *design) factorise() ([]triangularRow, bool) {
	if len(d.weights) < minShared {
		return nil, false
	}
	entries := d.findColumns()
	if 2*len(d.columns) > len(d.weights) {
		return nil, false
	}
	last := int32(len(d.columns))
	t := triangle{rows: make([]triangularRow, last+1), row: make([]float64, last+1), size: make([]float64, last+1)}
	var pattern []int32
	for i, weight := range d.weights {
		pattern, d.entries = append(pattern[:0], last), d.entries[:0]
		t.row[last] = d.expand(d.residuals[i], 0)
		for _, e := range d.entries {
			k := d.place.Get(e.node) - 1
			t.row[k] += e.coef
			t.size[k] = max(t.size[k], math.Abs(e.coef))
			pattern = append(pattern, k)
		}
		slices.Sort(pattern)
		t.absorb(slices.Compact(pattern), weight)
		if t.filled > entries*3/4+2 || t.work > 200*entries {
			return nil, false
		}
		d.g.Spend(1)
	}
	return t.rows, true
}

// triangle is the factor while it is being built.
type triangle struct {
	rows         []triangularRow
	row          []float64 // the row being absorbed; all zero between rows
	size         []float64 // the greatest magnitude in each column so far
	filled, work int
}

// absorb rotates t.row, whose entries lie in pattern, into the triangle.
func (t *triangle) absorb(pattern []int32, weight float64) {
	for len(pattern) > 0 {
		k := pattern[0]
		x, r := t.row[k], &t.rows[k]
		t.row[k], pattern = 0, pattern[1:]
		// What is left of a collinear column is rounding error, and no pivot.
		if x == 0 || weight == 0 || r.weight == 0 && math.Abs(x) < 1e-13*t.size[k] {
			continue
		}
		t.filled += r.include(pattern)
		pattern = r.columns
		t.work += len(pattern)
		total := r.weight + weight*x*x
		cos, sin := r.weight/total, weight*x/total
		r.weight, weight = total, weight*cos
		for j, column := range pattern {
			y := t.row[column]
			t.row[column] = y - x*r.values[j]
			r.values[j] = cos*r.values[j] + sin*y
		}
	}
}

// include makes room for the given columns, and returns how many were new.
func (r *triangularRow) include(columns []int32) (added int) {
	if slices.Equal(r.columns, columns) {
		return 0
	}
	for _, column := range columns {
		if at, found := slices.BinarySearch(r.columns, column); !found {
			r.columns, r.values = slices.Insert(r.columns, at, column), slices.Insert(r.values, at, 0)
			added++
		}
	}
	return added
}

func (d *design) residual(k int, row triangularRow) Expr {
	column := func(j int) Expr {
		if j == len(d.columns) {
			return Const(1)
		}
		return Of(d.columns[j])
	}
	var sum Sum
	sum.Add(column(k))
	for i, j := range row.columns {
		sum.Add(column(int(j)).Times(row.values[i]))
	}
	return d.g.Close(&sum)
}
