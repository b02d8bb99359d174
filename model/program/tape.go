package program

import "github.com/hastings/hastings/model/expr"

// tape is a run of scalar instructions: a model's few hyperparameters, or a recursion.
type tape struct {
	code []instruction
}

// instruction computes slot out from slots a and b.
type instruction struct {
	op         expr.Op
	out, a, b  int32
	ca, cb, c0 float64 // for sums
}

// Sums take two terms an instruction. These two operations of the graph never
// reach a tape as themselves, and lend their numbers.
const (
	startSum    = expr.Linear // out = c0 + ca·a + cb·b
	continueSum = expr.Total  // out += ca·a + cb·b
)

func (c *compiler) record(in instruction, cost int) {
	var t *tape
	if n := len(c.phase.steps); n > 0 {
		t, _ = c.phase.steps[n-1].(*tape)
	}
	if t == nil {
		t = &tape{}
		c.add(t, 2)
	}
	t.code = append(t.code, in)
	c.phase.cost += cost
}

func (c *compiler) emitScalar(id expr.ID, out int) {
	op, args := c.g.Op(id), c.g.Args(id)
	c.record(instruction{op: op, out: int32(out), a: c.slot(args[0]), b: c.slot(args[len(args)-1])}, 1+laneCost(op, false))
}

func (c *compiler) emitScalarSum(out int, offset *float64, terms []term) {
	for ; offset != nil || len(terms) > 0; terms = terms[min(2, len(terms)):] {
		var pair [2]term
		copy(pair[:], terms)
		in := instruction{op: continueSum, out: int32(out), a: pair[0].slot, ca: pair[0].coef, b: pair[1].slot, cb: pair[1].coef}
		if offset != nil {
			in.op, in.c0, offset = startSum, *offset, nil
		}
		c.record(in, 2)
	}
}

func (t *tape) forward(m *Machine) {
	v := m.values
	for i := range t.code {
		in := &t.code[i]
		a, b := v[in.a], v[in.b]
		switch {
		case in.op == startSum:
			v[in.out] = in.c0 + in.ca*a + in.cb*b
		case in.op == expr.Mul:
			v[in.out] = expr.Product(a, b)
		case in.op == continueSum:
			v[in.out] += in.ca*a + in.cb*b
		case in.op.IsBinary():
			v[in.out] = expr.Binaries[in.op].Value(a, b)
		default:
			v[in.out] = expr.Unaries[in.op].Value(a)
		}
	}
}

func (t *tape) backward(m *Machine) {
	v, adjoints := m.values, m.adjoints
	for i := len(t.code) - 1; i >= 0; i-- {
		in := &t.code[i]
		var da, db float64
		weight := adjoints[in.out]
		switch {
		case weight == 0:
			continue
		case in.op == startSum || in.op == continueSum:
			da, db = in.ca, in.cb
		case in.op == expr.Mul:
			da, db = v[in.b], v[in.a]
		case in.op.IsBinary():
			da, db = expr.Binaries[in.op].Slopes(v[in.a], v[in.b], v[in.out])
		default:
			if slope := expr.Unaries[in.op].Slope; slope != nil {
				adjoints[in.a] += weight * slope(v[in.a], v[in.out])
			}
			continue
		}
		adjoints[in.a] += weight * da
		adjoints[in.b] += weight * db
	}
}
