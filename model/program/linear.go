package program

import (
	"cmp"
	"slices"

	"github.com/hastings/hastings/internal/special"
	"github.com/hastings/hastings/internal/vec"
	"github.com/hastings/hastings/model/expr"
)

// linear computes a weighted sum in each lane: a linear predictor.
type linear struct {
	lanes
	offsets weights
	// shared is the slots that many lanes use, such as regression coefficients.
	// Their weights form a matrix, stored a tile at a time and then by column.
	shared []int32
	matrix []float64
	// layers hold the terms that differ from lane to lane, such as random effects.
	layers []layer
}

type layer struct {
	x     operand
	coefs weights
}

// weights is a constant for each lane, or one for all if each is nil.
type weights struct {
	all  float64
	each []float64
}

func newWeights(each []float64) weights {
	if slices.ContainsFunc(each, func(c float64) bool { return c != each[0] }) {
		return weights{each: each}
	}
	return weights{all: each[0]}
}

func (s *linear) block(w window) []float64 { return s.matrix[w.lo*len(s.shared) : w.hi*len(s.shared)] }

func (s *linear) forward(m *Machine) {
	shared := m.buffers[1][:len(s.shared)]
	check := 0.0
	for k, slot := range s.shared {
		shared[k] = m.values[slot]
		check += shared[k]
	}
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		y, layers := s.of(m.values, w), s.layers
		switch {
		case s.offsets.each != nil:
			copy(y, s.offsets.each[w.lo:w.hi])
		case len(layers) > 0 && layers[0].coefs.each == nil:
			vec.Affine(y, m.read(&layers[0].x, w, m.buffers[0]), layers[0].coefs.all, s.offsets.all)
			layers = layers[1:]
		default:
			vec.Fill(y, s.offsets.all)
		}
		for i := range layers {
			l := &layers[i]
			if x := m.read(&l.x, w, m.buffers[0]); l.coefs.each == nil {
				vec.AddScaled(y, l.coefs.all, x)
			} else {
				vec.AddProduct(y, l.coefs.each[w.lo:w.hi], x)
			}
		}
		switch {
		case len(shared) == 0:
		case special.IsFinite(check):
			vec.MatVec(y, s.block(w), shared)
		default:
			// An infinity must not reach the lanes in which its weight is 0.
			for i, c := range s.block(w) {
				y[i%len(y)] += special.Product(c, shared[i/len(y)])
			}
		}
	}
}

func (s *linear) backward(m *Machine) {
	shared := m.buffers[1][:len(s.shared)]
	clear(shared)
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		adjoints := s.of(m.adjoints, w)
		if len(shared) > 0 {
			vec.MatTVec(shared, s.block(w), adjoints)
		}
		for i := range s.layers {
			switch l := &s.layers[i]; {
			case !l.x.varies:
			case l.coefs.each == nil:
				m.passScaled(&l.x, w, l.coefs.all, adjoints)
			default:
				m.pass(&l.x, w, l.coefs.each[w.lo:w.hi], adjoints)
			}
		}
	}
	for k, slot := range s.shared {
		m.adjoints[slot] += shared[k]
	}
}

// term is a slot and its weight in a sum.
type term struct {
	slot int32
	coef float64
}

// emitSums lowers a batch of Linear nodes.
func (c *compiler) emitSums(ids []expr.ID, r lanes) {
	if r.n < minLanes {
		for lane, id := range ids {
			_, offset := c.g.Coefs(id)
			c.emitRow(r.out+lane, &offset, c.terms(nil, id))
		}
		return
	}
	s := &linear{lanes: r}
	own := c.extractShared(s, ids)
	depth := layerDepth(own)
	slots, coefs, offsets := make([][]int32, depth), make([][]float64, depth), make([]float64, r.n)
	for k := range depth {
		slots[k], coefs[k] = make([]int32, r.n), make([]float64, r.n)
	}
	c.add(s, 10+r.n*(1+len(s.shared)+4*depth)/6)
	var row []term
	for lane, id := range ids {
		_, offsets[lane] = c.g.Coefs(id)
		if own[lane] == 0 {
			continue
		}
		row = c.terms(row[:0], id)
		for k, t := range row[:min(depth, len(row))] {
			slots[k][lane], coefs[k][lane] = t.slot, t.coef
		}
		if len(row) > depth {
			c.emitRow(r.out+lane, nil, row[depth:])
		}
	}
	s.offsets = newWeights(offsets)
	for k := range depth {
		s.layers = append(s.layers, layer{c.operandAt(slots[k]), newWeights(coefs[k])})
	}
	for _, id := range ids {
		for _, arg := range c.g.Args(id) {
			c.info[c.place.Get(arg)].uses = 0
		}
	}
}

// extractShared fills in the matrix, and returns how many other terms each lane has.
// It leaves a node's uses at -1 - k if the node is column k.
func (c *compiler) extractShared(s *linear, ids []expr.ID) []int32 {
	for _, id := range ids {
		for _, arg := range c.g.Args(id) {
			// A column costs an eighth as much a lane as gathering does.
			if info := &c.info[c.place.Get(arg)]; info.uses >= 0 {
				if info.uses++; int(info.uses) >= max(minLanes-1, s.n/6) {
					s.shared = append(s.shared, c.slot(arg))
					info.uses = -int32(len(s.shared))
				}
			}
		}
	}
	c.needScratch(len(s.shared))
	s.matrix = make([]float64, s.n*len(s.shared))
	own := make([]int32, s.n)
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		block := s.block(w)
		for lane, id := range ids[w.lo:w.hi] {
			coefs, _ := c.g.Coefs(id)
			for k, arg := range c.g.Args(id) {
				if uses := c.info[c.place.Get(arg)].uses; uses < 0 {
					block[int(-1-uses)*w.len()+lane] = coefs[k]
				} else {
					own[w.lo+lane]++
				}
			}
		}
	}
	return own
}

// layerDepth is the number of terms a lane that are worth array operations.
func layerDepth(own []int32) int {
	for depth := range longRow {
		longer := 0
		for _, n := range own {
			if int(n) > depth {
				longer++
			}
		}
		if 3*longer < len(own) {
			return depth
		}
	}
	return 0
}

// terms appends the terms of a sum that are not in the matrix, in order of slot.
func (c *compiler) terms(row []term, id expr.ID) []term {
	coefs, _ := c.g.Coefs(id)
	for k, arg := range c.g.Args(id) {
		if c.info[c.place.Get(arg)].uses >= 0 {
			row = append(row, term{c.slot(arg), coefs[k]})
		}
	}
	slices.SortFunc(row, func(a, b term) int { return cmp.Compare(a.slot, b.slot) })
	return row
}

// emitRow sets one slot to an offset plus some terms or, with no offset, adds the terms to it.
func (c *compiler) emitRow(out int, offset *float64, row []term) {
	var loose []term
	var runs [][]term
	for len(row) > 0 {
		n := 1
		for n < len(row) && row[n].slot == row[0].slot+int32(n) {
			n++
		}
		if n >= longRow {
			runs = append(runs, row[:n])
		} else {
			loose = append(loose, row[:n]...)
		}
		row = row[n:]
	}
	if len(loose) >= 2*longRow {
		runs, loose = append(runs, loose), nil
	}
	c.emitScalarSum(out, offset, loose)
	for _, run := range runs {
		slots, coefs := make([]int32, len(run)), make([]float64, len(run))
		for k, t := range run {
			slots[k], coefs[k] = t.slot, t.coef
		}
		c.needScratch(min(len(run), tile))
		c.add(&inner{lanes{n: len(run)}, out, c.operandAt(slots), coefs}, 8+len(run)/4)
	}
}
