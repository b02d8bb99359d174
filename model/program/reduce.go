package program

import (
	"math"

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
	n := len(args)
	if op.IsBinary() {
		n /= 2
	}
	c.needScratch(min(n, tile))
	switch op {
	case expr.LogAddExp:
		c.add(&logSumTotal{lanes{c.reserve(n), n}, out, c.operandOf(args[:n]), new(c.operandOf(args[n:]))}, 20+n)
	case expr.Softplus:
		c.add(&logSumTotal{lanes{c.reserve(n), n}, out, c.operandOf(args), nil}, 20+n)
	default:
		c.add(&total{lanes{n: n}, out, &expr.Unaries[op], c.operandOf(args)}, 10+n/2)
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

// logSumTotal adds up log(exp(a) + exp(b)), where a nil b is 0. Its lanes keep a's
// share of each term, which is its slope, and comes almost free with the sum.
type logSumTotal struct {
	lanes
	sum int
	a   operand
	b   *operand
}

func (s *logSumTotal) forward(m *Machine) {
	sum := 0.0
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		var b, shares []float64
		if s.b != nil {
			b = m.read(s.b, w, m.buffers[1])
		}
		if m.sloping {
			shares = s.of(m.values, w)
		}
		a := m.read(&s.a, w, m.buffers[0])
		part := vec.SumLogAddExp(shares, a, b)
		if b != nil && math.IsNaN(part) {
			part = sumAroundNaN(s.of(m.values, w), a, b)
		}
		sum += part
	}
	m.values[s.sum] = sum
}

// sumAroundNaN is the slow way, in which NaN stands for no mass.
func sumAroundNaN(shares, a, b []float64) (sum float64) {
	f := &expr.Binaries[expr.LogAddExp]
	for i := range a {
		term := f.Value(a[i], b[i])
		shares[i], _ = f.Slopes(a[i], b[i], term)
		sum += term
	}
	return sum
}

func (s *logSumTotal) backward(m *Machine) {
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		shares := s.of(m.values, w)
		if m.passScaled(&s.a, w, m.adjoints[s.sum], shares); s.b != nil {
			rest := m.buffers[0][:w.len()]
			vec.Affine(rest, shares, -1, 1)
			m.passScaled(s.b, w, m.adjoints[s.sum], rest)
		}
	}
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
	for w := s.first(); w.lo < s.n; w = s.next(w) {
		m.passScaled(&s.x, w, m.adjoints[s.sum], s.coefs[w.lo:w.hi])
	}
}
