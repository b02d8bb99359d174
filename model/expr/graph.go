package expr

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/sampler"
)

// Graph is a growing set of nodes. It is not safe for concurrent use.
//
// Its methods return no errors. When it outgrows its limit or its context ends,
// they unwind to a deferred [Recover].
type Graph struct {
	// Site labels the nodes made from now on. Nodes with one site and one
	// operation become the lanes of one array operation.
	Site uint32
	// HasReduced records that [Graph.ReduceRows] has found sufficient statistics.
	HasReduced bool
	// Rand, if set, makes a random function of constants be drawn at once.
	Rand *rand.Rand

	ctx       context.Context
	size, max int
	// charged is the size whose memory has been reserved, and nextCheck the size at which to do so again.
	charged, nextCheck int

	count     ID
	nodes     nodeList
	args      sharing
	coefs     arena[float64]
	index     index
	functions []*Function
	inputs    int
	assumed   map[ID]Expr
	scratch   Sum
	ids       []ID
	numbers   []float64
}

type node struct {
	op          Op
	integer     bool
	rests       bool  // see MayRest
	detail      int32 // an input's number, a function's, a part's, or the operation that a total sums
	site        uint32
	arity       int32
	args, coefs span
	bounds      Range
}

// NewGraph returns an empty graph that may hold maxSize nodes and edges.
func NewGraph(ctx context.Context, maxSize int) *Graph {
	return &Graph{ctx: ctx, max: maxSize, assumed: map[ID]Expr{}, nodes: nodeList{new(page[node])}}
}

// SetContext replaces the context that cancels work on the graph.
func (g *Graph) SetContext(ctx context.Context) { g.ctx = ctx }

// abort is the panic that carries an error to Recover.
type abort struct{ err error }

// Recover turns the unwinding of a [Graph] into an error. It must be deferred.
func Recover(err *error) {
	switch r := recover().(type) {
	case nil:
	case abort:
		*err = r.err
	default:
		panic(r)
	}
}

// Abort unwinds to [Recover] with err.
func Abort(err error) { panic(abort{err}) }

// Spend counts work or memory against the graph's limit, and checks for cancellation.
func (g *Graph) Spend(size int) {
	if g.size += size; g.size < g.nextCheck {
		return
	}
	g.nextCheck = min(g.size+1<<12, g.max+1)
	if g.size > g.max {
		Abort(&sampler.LimitError{Limit: "max-nodes", Message: fmt.Sprintf("the model needs more than %d operations", g.max)})
	}
	g.Charge(0)
}

// bytesPerSize is roughly the memory behind each unit that is spent.
const bytesPerSize = 30

// Charge reserves memory, beyond that of the graph so far, from whoever is counting
// it. It unwinds if that is refused or the work is cancelled, and may yield the core.
func (g *Graph) Charge(bytes int) {
	if err := sampler.Charge(g.ctx, bytes+bytesPerSize*(g.size-g.charged)); err != nil {
		Abort(err)
	}
	g.charged = g.size
}

// Size is all that has been spent so far.
func (g *Graph) Size() int { return g.size }

// Op returns a node's operation.
func (g *Graph) Op(id ID) Op { return g.nodes.At(id).op }

// Args returns a node's arguments. The caller must not change them.
func (g *Graph) Args(id ID) []ID {
	n := g.nodes.At(id)
	return g.args.get(n.args, n.arity)
}

// Coefs returns the coefficient of each argument of a Linear node, and its constant term.
func (g *Graph) Coefs(id ID) (coefs []float64, offset float64) {
	n := g.nodes.At(id)
	all := g.coefs.get(n.coefs, n.arity+1)
	return all[:n.arity], all[n.arity]
}

// Value returns the value of a Constant node.
func (g *Graph) Value(id ID) float64 { return g.coefs.get(g.nodes.At(id).coefs, 1)[0] }

// Detail returns the number of an Input or a Part, or the operation that a Total sums.
func (g *Graph) Detail(id ID) int { return int(g.nodes.At(id).detail) }

// SiteOf returns the site at which a node was made.
func (g *Graph) SiteOf(id ID) uint32 { return g.nodes.At(id).site }

// NewInput returns a new unknown that lies in the given range. Inputs are numbered from 0.
func (g *Graph) NewInput(bounds Range, integer bool) Expr {
	g.inputs++
	return Of(g.add(node{op: Input, detail: int32(g.inputs - 1), bounds: bounds, integer: integer}, nil, nil))
}

// Narrow tightens the range of an input.
func (g *Graph) Narrow(input ID, bounds Range) { g.nodes.At(input).bounds = bounds }

// Assume makes value the result of building the sum e from now on. It records an
// identity that the graph cannot see, such as that proportions add up to 1.
func (g *Graph) Assume(e, value Expr) {
	if e.IsBare() && g.Op(e.Node) == Linear {
		g.assumed[e.Node] = value
	}
}

// node returns a node whose value is e.
func (g *Graph) node(e Expr) ID {
	switch {
	case e.IsConst():
		return g.intern(node{op: Constant}, nil, []float64{e.Offset + 0})
	case e.IsBare():
		return e.Node
	}
	return g.intern(node{op: Linear}, []ID{e.Node}, []float64{e.Scale, e.Offset})
}

// view undoes node. No Expr refers to a Constant, or to a Linear of one term.
func (g *Graph) view(id ID) Expr {
	switch n := g.nodes.At(id); {
	case n.op == Constant:
		return Const(g.Value(id))
	case n.op == Linear && n.arity == 1:
		coefs, offset := g.Coefs(id)
		return Expr{Node: g.Args(id)[0], Scale: coefs[0], Offset: offset}
	}
	return Of(id)
}

// Arg returns argument i of a node as an expression.
func (g *Graph) Arg(id ID, i int) Expr { return g.view(g.Args(id)[i]) }

// apply returns the node for an operation, with no simplification.
func (g *Graph) apply(op Op, detail int, args ...Expr) Expr {
	return Of(g.intern(node{op: op, detail: int32(detail)}, g.nodesOf(args), nil))
}

// nodesOf returns a node for each expression, in scratch space.
func (g *Graph) nodesOf(args []Expr) []ID {
	g.ids = g.ids[:0]
	for _, arg := range args {
		g.ids = append(g.ids, g.node(arg))
	}
	return g.ids
}

// intern returns the node like n, which it adds if there is none.
func (g *Graph) intern(n node, args []ID, coefs []float64) ID {
	h := uint64(n.op)<<32 | uint64(uint32(n.detail))
	for _, arg := range args {
		h = mix(h, uint64(arg))
	}
	for _, c := range coefs {
		h = mix(h, math.Float64bits(c))
	}
	hash := uint32(mix(h, 0) >> 32)
	g.index.reserve()
	slot := g.index.first(hash)
	for ; g.index.slots[slot].id != 0; slot = g.index.next(slot) {
		if e := g.index.slots[slot]; e.hash == hash && g.same(e.id, &n, args, coefs) {
			return e.id
		}
	}
	n.bounds, n.integer = g.describe(&n, args, coefs)
	id := g.add(n, args, coefs)
	g.index.put(slot, hash, id)
	return id
}

func (g *Graph) same(id ID, n *node, args []ID, coefs []float64) bool {
	old := g.nodes.At(id)
	sameBits := func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
	return old.op == n.op && old.detail == n.detail && slices.Equal(g.Args(id), args) &&
		slices.EqualFunc(g.coefs.get(old.coefs, int32(len(coefs))), coefs, sameBits)
}

func (g *Graph) add(n node, args []ID, coefs []float64) ID {
	g.Spend(1 + len(args))
	n.rests = g.rests(&n, args, coefs)
	n.site, n.arity, n.args, n.coefs = g.Site, int32(len(args)), g.args.add(args), g.coefs.add(coefs)
	if g.count++; int(g.count>>pageBits) == len(g.nodes) {
		g.nodes = append(g.nodes, new(page[node]))
	}
	*g.nodes.At(g.count) = n
	return g.count
}

func mix(h, x uint64) uint64 {
	h = (h ^ x) * 0x9E3779B97F4A7C15
	return h ^ h>>29
}

// Subsite returns a site of its own for the k-th variant of the work at a site.
func Subsite(site uint32, k int) uint32 { return uint32(mix(uint64(site)<<32, uint64(k)+1) >> 24) }
