package program

import (
	"slices"

	"github.com/hastings/hastings/model/expr"
)

const (
	// minLanes is the fewest lanes for which an array operation beats scalar ones.
	minLanes = 5
	// longRow is the fewest terms for which a sum is an inner product of its own.
	longRow = 12
	// zeroSlot always holds 0. It pads operands.
	zeroSlot = 0
)

// compiler numbers the nodes that it needs from 0, in the graph's order.
type compiler struct {
	g       *expr.Graph
	p       *Program
	nodes   []expr.ID
	place   expr.Table[int32]
	info    []nodeInfo
	classes []class
	phase   *phase // the one being emitted
	fusable bool   // the latest instruction is a product with one user
}

type nodeInfo struct {
	class, slot int32
	uses        int32 // scratch for lowering sums
	users       uint8 // 0, 1, or 2 for more
	varying     bool
	waitedFor   bool // it is computed by a step
}

// Compile returns a program for the outputs, in which the given inputs vary.
// A random draw always counts as varying.
func Compile(g *expr.Graph, outputs []expr.Expr, varying []expr.ID) *Program {
	c := &compiler{g: g, p: &Program{slots: zeroSlot + 1}, nodes: g.Reach(outputs, nil)}
	g.Spend(len(c.nodes) + 50)
	var position expr.Table[int32]
	for k, id := range varying {
		*position.At(id) = int32(k + 1)
	}
	c.info = make([]nodeInfo, len(c.nodes))
	for i, id := range c.nodes {
		*c.place.At(id) = int32(i)
		op := g.Op(id)
		c.info[i].waitedFor = op != expr.Input && op != expr.Constant && op != expr.Part
		c.info[i].varying = position.Get(id) > 0 || op == expr.Call && g.Function(id).Random
		for _, arg := range g.Args(id) {
			used := &c.info[c.place.Get(arg)]
			used.users, c.info[i].varying = min(used.users+1, 2), c.info[i].varying || used.varying
		}
	}
	for _, out := range outputs {
		if !out.IsConst() {
			c.info[c.place.Get(out.Node)].users = 2
		}
	}
	c.classify()
	batches := c.schedule()
	c.orderLanes(batches, outputs)
	for _, b := range batches {
		first := c.allocate(b)
		if b.op != expr.Input {
			c.emit(b, first)
			continue
		}
		if c.phase = &c.p.fixed; b.varying {
			c.phase = &c.p.varying
		}
		c.phase.first, c.phase.cost = first, 10+len(b.nodes)
		for _, i := range b.nodes {
			at := position.Get(c.nodes[i]) - 1
			if !b.varying {
				at = int32(g.Detail(c.nodes[i]))
			}
			c.phase.inputs = append(c.phase.inputs, at)
		}
	}
	c.p.outputs = make([]output, len(outputs))
	for i, out := range outputs {
		c.p.outputs[i] = output{offset: out.Offset}
		if !out.IsConst() {
			c.p.outputs[i].slot, c.p.outputs[i].scale = c.slot(out.Node), out.Scale
		}
	}
	c.p.varying.cost += len(outputs)
	return c.p
}

// producer returns the place of the node that computes id.
func (c *compiler) producer(id expr.ID) int32 {
	i := c.place.Get(id)
	if c.info[i].class < 0 && c.g.Op(id) == expr.Part {
		return c.place.Get(c.g.Args(id)[0])
	}
	return i
}

// allocate gives a batch's results slots side by side, and returns the first.
func (c *compiler) allocate(b batch) int {
	first, width := c.p.slots, 1
	if b.op == expr.Call {
		width = c.g.Function(c.nodes[b.nodes[0]]).Results
	}
	for _, i := range b.nodes {
		c.info[i].slot = int32(c.reserve(width))
	}
	return first
}

func (c *compiler) reserve(slots int) int {
	c.p.slots += slots
	return c.p.slots - slots
}

// slot returns where the value of a node is kept.
func (c *compiler) slot(id expr.ID) int32 {
	info := &c.info[c.place.Get(id)]
	switch {
	case info.slot != 0:
	case c.g.Op(id) == expr.Part:
		info.slot = c.info[c.producer(id)].slot + int32(c.g.Detail(id))
	default:
		info.slot = int32(c.reserve(1))
		c.p.constants = append(c.p.constants, constant{info.slot, c.g.Value(id)})
	}
	return info.slot
}

// needScratch makes each scratch buffer at least n long.
func (c *compiler) needScratch(n int) { c.p.scratch = max(c.p.scratch, n) }

func (c *compiler) add(s step, cost int) {
	c.phase.steps, c.phase.cost = append(c.phase.steps, s), c.phase.cost+cost
}

// emit adds the steps that compute a batch into the slots from out.
func (c *compiler) emit(b batch, out int) {
	ids := make([]expr.ID, len(b.nodes))
	for lane, i := range b.nodes {
		ids[lane] = c.nodes[i]
	}
	r := lanes{out, len(ids)}
	c.needScratch(min(len(ids), tile))
	switch {
	case b.op == expr.Linear:
		c.emitSums(ids, r)
	case b.op == expr.Total:
		for lane, id := range ids {
			c.emitTotal(id, out+lane)
		}
	case b.op == expr.Select:
		c.add(&choice{r, c.argumentSlots(ids), b.arity}, 5+2*r.n)
	case b.op == expr.Call:
		c.emitCall(ids, r)
	case len(ids) < minLanes:
		for lane, id := range ids {
			c.emitScalar(id, out+lane)
		}
	case b.op == expr.Mul:
		c.add(newProduct(r, c.argument(ids, 0), c.argument(ids, 1), b.detail == expr.ZeroWins), 5+r.n/2)
	case b.op.IsUnary():
		f := &expr.Unaries[b.op]
		c.add(&unary{r, f, c.argument(ids, 0)}, 5+r.n*laneCost(b.op, f.Values != nil))
	default:
		f := &expr.Binaries[b.op]
		c.add(&binary{r, b.op, c.argument(ids, 0), c.argument(ids, 1)}, 5+r.n*laneCost(b.op, f.Values != nil))
	}
}

// laneCost is roughly the nanoseconds of one lane of an operation.
func laneCost(op expr.Op, vectorised bool) int {
	switch op {
	case expr.Mul, expr.Square, expr.Reciprocal, expr.Abs, expr.Step, expr.IsZero, expr.Require:
		return 1
	}
	if vectorised {
		return 2
	}
	return 15
}

// argumentSlots lists the slots of every argument of every node.
func (c *compiler) argumentSlots(ids []expr.ID) []int32 {
	slots := make([]int32, 0, len(ids)*len(c.g.Args(ids[0])))
	for _, id := range ids {
		for _, arg := range c.g.Args(id) {
			slots = append(slots, c.slot(arg))
		}
	}
	return slots
}

// argument returns the operand made of argument k of each node.
func (c *compiler) argument(ids []expr.ID, k int) operand {
	args := make([]expr.ID, len(ids))
	for lane, id := range ids {
		args[lane] = c.g.Args(id)[k]
	}
	return c.operandOf(args)
}

func (c *compiler) operandOf(args []expr.ID) operand {
	if !slices.ContainsFunc(args, func(id expr.ID) bool { return c.g.Op(id) != expr.Constant }) {
		data := make([]float64, len(args))
		for lane, id := range args {
			data[lane] = c.g.Value(id)
		}
		return operand{layout: constants, data: data}
	}
	slots := make([]int32, len(args))
	for lane, id := range args {
		slots[lane] = c.slot(id)
	}
	return c.operandAt(slots)
}

// operandAt finds the cheapest way to read the given slots.
func (c *compiler) operandAt(slots []int32) operand {
	same, adjacent := true, true
	for lane, slot := range slots {
		same, adjacent = same && slot == slots[0], adjacent && slot == slots[0]+int32(lane)
	}
	o := operand{at: int(slots[0]), varies: int(slices.Max(slots)) >= c.phase.first}
	switch {
	case adjacent:
		o.layout = adjoining
	case same:
		o.layout = repeated
	default:
		if o.layout, o.runs = piecewise, findRuns(slots); o.runs == nil {
			o.layout, o.index = scattered, slots
		}
	}
	return o
}
