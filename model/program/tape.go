package program

import (
	"slices"

	"github.com/hastings/hastings/model/expr"
)

// tape is a run of scalar instructions: a model's few hyperparameters, or a recursion.
type tape struct {
	code []instruction
}

// instruction computes slot out from slots a and b.
type instruction struct {
	kind       instructionKind
	op         expr.Op
	out, a, b  int32
	ca, cb, c0 float64
}

type instructionKind uint8

const (
	startSum    instructionKind = iota // out = c0 + ca·a + cb·b
	continueSum                        // out += ca·a + cb·b
	addProduct                         // out += ca·a·b
	multiply                           // out = a·b
	applyUnary                         // out = op(a)
	applyBinary                        // out = op(a, b)
)

// openTape returns the latest step, if it is a tape.
func (c *compiler) openTape() (t *tape) {
	if n := len(c.phase.steps); n > 0 {
		t, _ = c.phase.steps[n-1].(*tape)
	}
	return t
}

func (c *compiler) record(in instruction, cost int) {
	c.fusable = false
	t := c.openTape()
	if t == nil {
		t = &tape{}
		c.add(t, 2)
	}
	t.code = append(t.code, in)
	c.phase.cost += cost
}

func (c *compiler) emitScalar(id expr.ID, out int) {
	op, args := c.g.Op(id), c.g.Args(id)
	in := instruction{kind: applyBinary, op: op, out: int32(out), a: c.slot(args[0]), b: c.slot(args[len(args)-1])}
	if op == expr.Square || op == expr.Mul && c.g.Detail(id) != expr.ZeroWins {
		in.kind = multiply
	} else if op.IsUnary() {
		in.kind = applyUnary
	}
	c.record(in, 1+laneCost(op, false))
	c.fusable = in.kind == multiply && c.info[c.place.Get(id)].users == 1
}

func (c *compiler) emitScalarSum(out int, offset *float64, terms []term) {
	// A product that was made just now, for this sum alone, need not pass through
	// memory. That halves the wait at each step of a linear recursion.
	if t := c.openTape(); t != nil && c.fusable {
		product := t.code[len(t.code)-1]
		if at := slices.IndexFunc(terms, func(t term) bool { return t.slot == product.out }); at >= 0 {
			product.kind, product.out, product.ca = addProduct, int32(out), terms[at].coef
			t.code, terms = t.code[:len(t.code)-1], slices.Delete(terms, at, at+1)
			defer c.record(product, 1)
		}
	}
	for ; offset != nil || len(terms) > 0; terms = terms[min(2, len(terms)):] {
		var pair [2]term
		copy(pair[:], terms)
		in := instruction{kind: continueSum, out: int32(out), a: pair[0].slot, ca: pair[0].coef, b: pair[1].slot, cb: pair[1].coef}
		if offset != nil {
			in.kind, in.c0, offset = startSum, *offset, nil
		}
		c.record(in, 2)
	}
}

func (t *tape) forward(m *Machine) {
	v := m.values
	for i := range t.code {
		in := &t.code[i]
		switch a, b := v[in.a], v[in.b]; in.kind {
		case startSum:
			v[in.out] = in.c0 + in.ca*a + in.cb*b
		case continueSum:
			v[in.out] += in.ca*a + in.cb*b
		case addProduct:
			v[in.out] += in.ca * a * b
		case multiply:
			v[in.out] = a * b
		case applyUnary:
			v[in.out] = expr.Unaries[in.op].Value(a)
		case applyBinary:
			v[in.out] = expr.Binaries[in.op].Value(a, b)
		}
	}
}

func (t *tape) backward(m *Machine) {
	v, adjoints := m.values, m.adjoints
	for i := len(t.code) - 1; i >= 0; i-- {
		in := &t.code[i]
		weight := adjoints[in.out]
		if weight == 0 {
			continue
		}
		var da, db float64
		switch in.kind {
		case startSum, continueSum:
			da, db = in.ca, in.cb
		case addProduct:
			da, db = in.ca*v[in.b], in.ca*v[in.a]
		case multiply:
			da, db = v[in.b], v[in.a]
		case applyUnary:
			if slope := expr.Unaries[in.op].Slope; slope != nil {
				adjoints[in.a] += weight * slope(v[in.a], v[in.out])
			}
			continue
		case applyBinary:
			da, db = expr.Binaries[in.op].Slopes(v[in.a], v[in.b], v[in.out])
		}
		adjoints[in.a] += weight * da
		adjoints[in.b] += weight * db
	}
}
