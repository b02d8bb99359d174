package graph

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/syntax"
	"github.com/hastings/hastings/sampler"
)

// Options adjusts how a graph is built.
type Options struct {
	// MaxElements limits the elements of all arrays together, and the passes through loops.
	MaxElements int
	// MaxNodes limits the expression graph.
	MaxNodes int
	// IgnoreObservations treats every random node as unobserved, which leaves the prior.
	IgnoreObservations bool
}

// builder unrolls one block of a model.
type builder struct {
	*Graph
	opts Options
	// looseRanges reads 1:k-1 as WinBUGS does, and sawLooseRange says where that matters.
	looseRanges   bool
	sawLooseRange syntax.Pos
	// overColumns is set if the variables are the columns of some draws.
	overColumns bool

	variables  map[string]*Variable
	statements []*statement
	errors     syntax.ErrorList
	sites      uint32
	elements   int // counted against MaxElements, as are passes
	passes     int

	active []instance // the relations that are being defined, the innermost last
	base   int        // how many of them lie outside the innermost call of settling

	operands []bugs.Value // a stack of the arguments of functions

	spareExprs   []expr.Expr
	spareRandoms []Random
}

// Build unrolls a model. Faults in it are returned as a [syntax.ErrorList].
func Build(ctx context.Context, file *syntax.File, data map[string]sampler.Array, opts Options) (*Graph, error) {
	g, loose, err := build(ctx, file, data, opts, false)
	if !errors.As(err, new(syntax.ErrorList)) || loose.Line() == 0 {
		return g, err
	}
	g, _, looseErr := build(ctx, file, data, opts, true)
	if looseErr != nil {
		return nil, err
	}
	g.Warnings = append(g.Warnings, fmt.Sprintf("%s: a range such as 1:k-1 was read as WinBUGS reads it, 1:(k-1), "+
		"because the model fails with the reading of JAGS and R, (1:k)-1. Add the brackets to be sure.", loose))
	return g, nil
}

func build(ctx context.Context, file *syntax.File, data map[string]sampler.Array, opts Options, looseRanges bool) (g *Graph, loose syntax.Pos, err error) {
	defer expr.Recover(&err)
	b := newBuilder(ctx, data, opts, looseRanges)
	if len(file.Data) > 0 {
		// A data block may simulate. Its generator is fixed, so that the target does not depend on the seed.
		b.Rand = rand.New(rand.NewPCG(1, 1))
		if b.unroll(file.Vars, file.Data); len(b.errors) > 0 {
			return nil, b.sawLooseRange, b.errors.Err()
		}
		b.keepAsData()
	}
	if b.unroll(file.Vars, file.Model); len(b.errors) == 0 {
		b.absorbIntervals()
		b.solveSums()
		b.listVariables()
		b.checkUnusedData()
	}
	if len(b.errors) > 0 {
		return nil, b.sawLooseRange, b.errors.Err()
	}
	return b.Graph, loose, nil
}

func newBuilder(ctx context.Context, data map[string]sampler.Array, opts Options, looseRanges bool) *builder {
	b := &builder{
		Graph: &Graph{Builder: bugs.NewBuilder(expr.NewGraph(ctx, opts.MaxNodes))},
		opts:  opts, looseRanges: looseRanges, variables: map[string]*Variable{},
	}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		v := b.variable(name)
		v.Dims, v.hasDims, v.data = data[name].Dims, true, data[name].Values
		if size := b.sizeOf(name, v.Dims); size != len(v.data) {
			expr.Abort(sampler.Refuse("data", "%s is %s, but has %d values", name, bugs.Describe(v.Dims), len(v.data)))
		}
	}
	return b
}

func (b *builder) variable(name string) *Variable {
	v := b.variables[name]
	if v == nil {
		v = &Variable{Variable: sampler.Variable{Name: name}}
		b.variables[name] = v
	}
	return v
}

// unroll defines every relation of a block.
func (b *builder) unroll(declarations []*syntax.Index, block []syntax.Stmt) {
	b.nameTargets(block)
	b.resolveBlock(block, nil)
	for _, declaration := range declarations {
		b.attempt(func() { b.declareDims(declaration) })
	}
	if len(b.errors) > 0 {
		return
	}
	for _, s := range b.statements {
		b.attempt(func() { b.declare(s.target, s.node.Pos()) })
	}
	for _, s := range b.statements {
		b.attempt(func() {
			b.declare(s.target, s.node.Pos())
			for k := range s.state {
				b.settle(instance{s.number, int32(k)})
			}
		})
	}
}

// keepAsData turns what the data block defined into data for the model block.
func (b *builder) keepAsData() {
	for _, s := range b.statements {
		if _, random := s.node.(*syntax.Stochastic); random && s.target.data == nil {
			b.Warnings = append(b.Warnings, fmt.Sprintf("%s: the data block simulates %s, with the same draws in every run.", s.node.Pos(), s.target.Name))
		}
	}
	for _, v := range b.variables {
		if v.owners != nil {
			data := make([]float64, len(v.owners))
			for offset := range data {
				data[offset] = missing
				if e, ok := v.Element(offset); ok {
					data[offset] = e.Offset
				}
			}
			*v = Variable{Variable: v.Variable, data: data, hasDims: true, used: true}
		}
	}
	b.statements, b.Randoms, b.Rand = nil, nil, nil
}

// failure is the panic that abandons a statement. One with no message follows
// from a failure that has been reported already.
type failure struct {
	pos     syntax.Pos
	message string
}

func fail(pos syntax.Pos, format string, args ...any) {
	panic(failure{pos, fmt.Sprintf(format, args...)})
}

// attempt runs some work, and records its failure so that others can be found too.
func (b *builder) attempt(work func()) {
	if b.errors.Full() {
		return
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			if r.message != "" {
				b.errors.Add(r.pos, "%s", r.message)
			}
			for _, in := range b.active {
				*b.state(in) = failed
			}
			b.active, b.base = nil, 0
		default:
			panic(r)
		}
	}()
	work()
}

func (b *builder) tooLarge(format string, args ...any) {
	expr.Abort(&sampler.LimitError{Limit: "max-elements", Message: fmt.Sprintf(format, args...)})
}

// sizeOf counts an array against the limit, before anything is allocated for it.
func (b *builder) sizeOf(name string, dims []int) int {
	size := 1.0
	for _, n := range dims {
		size *= float64(n)
	}
	if size < 0 || float64(b.elements)+size > float64(b.opts.MaxElements) {
		b.tooLarge("%s is %s, and the model's arrays may have %d elements in all", name, bugs.Describe(dims), b.opts.MaxElements)
	}
	b.elements += int(size)
	return int(size)
}

// store returns room for n expressions that live as long as the graph.
func (b *builder) store(n int) []expr.Expr {
	if n > len(b.spareExprs) {
		b.spareExprs = make([]expr.Expr, max(n, min(4096, 16+4*len(b.Randoms))))
	}
	room := b.spareExprs[:n:n]
	b.spareExprs = b.spareExprs[n:]
	return room
}

func (b *builder) newRandom(r Random) *Random {
	if len(b.spareRandoms) == 0 {
		b.spareRandoms = make([]Random, min(1024, 8+len(b.Randoms)))
	}
	stored := &b.spareRandoms[0]
	*stored, b.spareRandoms, b.Randoms = r, b.spareRandoms[1:], append(b.Randoms, stored)
	return stored
}
