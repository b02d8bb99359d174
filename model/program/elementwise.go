package program

import (
	"math"

	"github.com/hastings/hastings/internal/special"
	"github.com/hastings/hastings/internal/vec"
	"github.com/hastings/hastings/model/expr"
)

// unary applies a function of one number to each lane.
type unary struct {
	lanes
	f *expr.Unary
	x operand
}

func (s *unary) forward(m *Machine) {
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		x, y := m.read(&s.x, w, m.buffers[0]), s.of(m.values, w)
		if s.f.Values != nil {
			s.f.Values(y, x)
			continue
		}
		for i := range y {
			y[i] = s.f.Value(x[i])
		}
	}
}

func (s *unary) backward(m *Machine) {
	for w := s.first(); w.lo < s.n && s.f.Slope != nil; w = s.next(w) {
		x, y, slopes := m.read(&s.x, w, m.buffers[0]), s.of(m.values, w), m.buffers[1][:w.len()]
		switch {
		case s.f == &expr.Unaries[expr.Exp]:
			slopes = y
		case s.f.Slopes != nil:
			s.f.Slopes(slopes, x, y)
		default:
			for i := range y {
				slopes[i] = s.f.Slope(x[i], y[i])
			}
		}
		m.pass(&s.x, w, s.of(m.adjoints, w), slopes)
	}
}

// binary applies a function of two numbers to each lane.
type binary struct {
	lanes
	op   expr.Op
	a, b operand
}

func (s *binary) forward(m *Machine) {
	f := &expr.Binaries[s.op]
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		a, b, y := m.read(&s.a, w, m.buffers[0]), m.read(&s.b, w, m.buffers[1]), s.of(m.values, w)
		if f.Values != nil {
			f.Values(y, a, b)
			continue
		}
		for i := range y {
			y[i] = f.Value(a[i], b[i])
		}
	}
}

func (s *binary) backward(m *Machine) {
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		a, b := m.read(&s.a, w, m.buffers[0]), m.read(&s.b, w, m.buffers[1])
		da, db := m.buffers[2][:w.len()], m.buffers[3][:w.len()]
		s.slopes(da, db, a, b, s.of(m.values, w))
		// In this order, as pass overwrites the last buffer.
		m.pass(&s.b, w, s.of(m.adjoints, w), db)
		m.pass(&s.a, w, s.of(m.adjoints, w), da)
	}
}

func (s *binary) slopes(da, db, a, b, y []float64) {
	if s.op == expr.LogAddExp {
		vec.Sub(da, a, y)
		vec.Exp(da, da)
		if vec.Affine(db, da, -1, 1); !math.IsNaN(vec.Sum(da)) {
			return
		}
	}
	for i := range y {
		da[i], db[i] = expr.Binaries[s.op].Slopes(a[i], b[i], y[i])
	}
}

// product multiplies two operands. If either is repeated, it is b.
type product struct {
	lanes
	a, b     operand
	multiply func(dst, a, b []float64)
}

func newProduct(l lanes, a, b operand, zeroWins bool) *product {
	if a.layout == repeated {
		a, b = b, a
	}
	if zeroWins {
		return &product{l, a, b, vec.Mul}
	}
	return &product{l, a, b, vec.PlainMul}
}

// scale returns b if it is one ordinary number, with which no zero has to win over an infinity.
func (s *product) scale(m *Machine) (float64, bool) {
	if s.b.layout != repeated {
		return 0, false
	}
	b := m.values[s.b.at]
	return b, b != 0 && special.IsFinite(b)
}

func (s *product) forward(m *Machine) {
	scale, scaled := s.scale(m)
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		if a := m.read(&s.a, w, m.buffers[0]); scaled {
			vec.Affine(s.of(m.values, w), a, scale, 0)
		} else {
			s.multiply(s.of(m.values, w), a, m.read(&s.b, w, m.buffers[1]))
		}
	}
}

func (s *product) backward(m *Machine) {
	scale, scaled := s.scale(m)
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		adjoints := s.of(m.adjoints, w)
		if s.b.varies {
			m.pass(&s.b, w, adjoints, m.read(&s.a, w, m.buffers[0]))
		}
		switch {
		case !s.a.varies:
		case scaled:
			m.passScaled(&s.a, w, scale, adjoints)
		default:
			m.pass(&s.a, w, adjoints, m.read(&s.b, w, m.buffers[0]))
		}
	}
}

// choice picks, in each lane, the option that an index names.
type choice struct {
	lanes
	slots []int32 // for each lane, the index and then the options
	width int
}

// chosen returns the slot that a lane picks, or false if its index is out of range.
func (s *choice) chosen(m *Machine, lane int) (int32, bool) {
	row := s.slots[lane*s.width:][:s.width]
	index := m.values[row[0]]
	if k := int(index); float64(k) == index && k >= 0 && k < s.width-1 {
		return row[k+1], true
	}
	return zeroSlot, false
}

func (s *choice) forward(m *Machine) {
	for lane := range s.n {
		if slot, ok := s.chosen(m, lane); ok {
			m.values[s.out+lane] = m.values[slot]
		} else {
			m.values[s.out+lane] = math.NaN()
		}
	}
}

func (s *choice) backward(m *Machine) {
	for lane := range s.n {
		slot, _ := s.chosen(m, lane)
		m.adjoints[slot] += m.adjoints[s.out+lane]
	}
}
