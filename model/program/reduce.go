package program

import (
	"github.com/hastings/hastings/internal/vec"
	"github.com/hastings/hastings/model/expr"
)

// total adds up a function over the lanes of an operand, into one slot.
type total struct {
	lanes
	sum int
	f   *expr.Unary
	x   operand
}

func (c *compiler) emitTotal(id expr.ID, out int) {
	args, op := c.g.Args(id), expr.Op(c.g.Detail(id))
	s := total{lanes: lanes{n: len(args)}, sum: out, f: &expr.Unaries[op], x: c.operandOf(args)}
	c.needScratch(min(s.n, tile))
	if op == expr.Softplus {
		s.out = c.reserve(s.n)
		c.add(&softplusTotal{s}, 20+s.n)
	} else {
		c.add(&s, 10+s.n/2)
	}
}

func (s *total) forward(m *Machine) {
	sum := 0.0
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		sum += s.f.Sum(m.read(&s.x, w, m.buffers[0]))
	}
	m.values[s.sum] = sum
}

func (s *total) backward(m *Machine) {
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		slopes := m.buffers[1][:w.len()]
		s.f.Slopes(slopes, m.read(&s.x, w, m.buffers[0]), nil)
		m.passScaled(&s.x, w, m.adjoints[s.sum], slopes)
	}
}

// softplusTotal keeps its slopes in its lanes, as they come almost free with the sum.
type softplusTotal struct{ total }

func (s *softplusTotal) forward(m *Machine) {
	if !m.sloping {
		s.total.forward(m)
		return
	}
	sum := 0.0
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		sum += vec.SumSoftplusSlope(s.of(m.values, w), m.read(&s.x, w, m.buffers[0]))
	}
	m.values[s.sum] = sum
}

func (s *softplusTotal) backward(m *Machine) {
	all := window{0, s.n}
	m.passScaled(&s.x, all, m.adjoints[s.sum], s.of(m.values, all))
}

// inner adds the inner product of an operand and some constants to one slot.
type inner struct {
	lanes
	sum   int
	x     operand
	coefs []float64
}

func (s *inner) forward(m *Machine) {
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		m.values[s.sum] += vec.Dot(s.coefs[w.lo:w.hi], m.read(&s.x, w, m.buffers[0]))
	}
}

func (s *inner) backward(m *Machine) {
	m.passScaled(&s.x, window{0, s.n}, m.adjoints[s.sum], s.coefs)
}
