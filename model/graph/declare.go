package graph

import (
	"math"
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/syntax"
)

// declareDims takes a variable's dimensions from a `var` line. It does nothing if
// the block does not define the variable, or if only the model block can tell them.
func (b *builder) declareDims(node *syntax.Index) {
	v := b.variables[node.Name]
	if v == nil || v.hasDims || len(v.statements) == 0 || slices.Contains(node.Subscripts, nil) {
		return
	}
	dims := make([]int, len(node.Subscripts))
	for k, subscript := range node.Subscripts {
		extent := resolver{builder: b}.resolve(subscript)
		b.settling(func() { dims[k] = asInteger(subscript, b.known(extent, nil, "a dimension"), "a dimension") })
		if dims[k] < 0 {
			fail(subscript.Pos(), "%s is %d, but a dimension cannot be negative", syntax.Format(subscript), dims[k])
		}
	}
	if len(dims) > 0 {
		v.Dims, v.hasDims = dims, true
		b.sizeOf(v.Name, dims)
	}
}

// declare finds a variable's dimensions, and the instance that defines each element.
// It runs when first needed, since loop bounds and indices can use other variables.
func (b *builder) declare(v *Variable, neededAt syntax.Pos) {
	switch v.declared {
	case finished:
		return
	case failed:
		panic(failure{})
	case begun:
		if v.data == nil && v.statements[0].distribution != nil && len(v.statements[0].loops) > 0 {
			fail(neededAt, "%s is not in the data, and its size is needed here", v.Name)
		}
		fail(neededAt, "%s depends on itself: the model has a cycle", v.Name)
	case pending:
	}
	v.declared = begun
	defer func() {
		if v.declared != finished {
			v.declared = failed
		}
	}()
	if len(v.statements) > 0 {
		b.settling(func() {
			for _, s := range v.statements {
				s.counters, s.state = s.counters[:0], s.state[:0]
				b.enumerate(s, make([]int32, 0, len(s.loops)))
			}
			if !v.hasDims {
				b.inferDims(v)
			}
			b.assignOwners(v)
		})
	}
	v.declared = finished
}

// enumerate lists the instances of a statement that begin with the given counters.
func (b *builder) enumerate(s *statement, counters []int32) {
	if len(counters) == len(s.loops) {
		s.counters, s.state = append(s.counters, counters...), append(s.state, pending)
		return
	}
	l := s.loops[len(counters)]
	var over axis
	if l.last.eval != nil {
		from, to := b.rangeOf(l.first, l.last, counters)
		over = axis{first: from, count: max(0, to-from+1)}
	} else if over = axisOf(&l.first, counters); !over.random.IsConst() {
		fail(l.node.At, "%s is random, but a loop must be fixed by the data", syntax.Format(l.node.Over))
	}
	if b.passes += over.count; b.passes > b.opts.MaxElements {
		b.tooLarge("%s: the model's loops make more than %d passes", l.node.At, b.opts.MaxElements)
	}
	b.Charge(over.count * 5 * len(s.loops))
	for i := range over.count {
		b.enumerate(s, append(counters, int32(over.at(i))))
	}
}

// inferDims makes a variable just large enough for all that defines it.
func (b *builder) inferDims(v *Variable) {
	var dims []int
	for _, s := range v.statements {
		for k := range s.state {
			reach := b.reachOf(s, s.countersOf(int32(k)), dims)
			if len(dims) > 0 && len(reach) != len(dims) {
				fail(s.node.Pos(), "%s has %s here, and %d elsewhere", v.Name, plural(len(reach), "dimension"), len(dims))
			}
			dims = reach
		}
	}
	if dims == nil {
		dims = make([]int, len(v.statements[0].left.subscripts))
	}
	b.sizeOf(v.Name, dims)
	v.Dims, v.hasDims = dims, true
}

// reachOf widens dims to hold what one instance defines. An empty subscript, or a
// bare name, takes its extent from the right side.
func (b *builder) reachOf(s *statement, counters []int32, dims []int) []int {
	subscripts := s.left.subscripts
	if len(subscripts) == 0 {
		return b.shapeOfRight(s, counters)
	}
	if len(dims) != len(subscripts) {
		dims = make([]int, len(subscripts))
	}
	var open []int // the subscripts that span more than one element
	isEmpty := func(k int) bool { return subscripts[k].eval == nil }
	for k := range subscripts {
		if isEmpty(k) {
			open = append(open, k)
			continue
		}
		a := axisOf(&subscripts[k], counters)
		for i := range a.count {
			dims[k] = max(dims[k], a.at(i))
		}
		if a.count > 1 {
			open = append(open, k)
		}
	}
	if !slices.ContainsFunc(open, isEmpty) {
		return dims
	}
	shape := b.shapeOfRight(s, counters)
	for i, k := range open {
		if dims[k] = max(dims[k], 1); len(shape) == len(open) && isEmpty(k) {
			dims[k] = max(dims[k], shape[i])
		}
	}
	return dims
}

func (b *builder) shapeOfRight(s *statement, counters []int32) []int {
	switch {
	case s.distribution == nil:
		return slices.Clone(s.value.eval(counters).Dims)
	case s.distribution.IsScalar() && !s.byElement:
		return nil
	}
	return slices.Clone(s.args[0].eval(counters).Dims)
}

// These are roughly the memory of an element, and of a random node beyond its elements.
const (
	bytesPerElement = 32
	bytesPerRandom  = 160
)

func (b *builder) assignOwners(v *Variable) {
	b.Charge(bytesPerElement * v.Size())
	v.owners = make([]instance, v.Size())
	for _, s := range v.statements {
		if s.distribution != nil {
			b.Charge(bytesPerRandom * len(s.state))
		}
		for k := range int32(len(s.state)) {
			b.Spend(1)
			for _, offset := range s.offsets(k) {
				if earlier := v.owners[offset]; earlier.from != 0 {
					b.failTwice(s, b.statements[earlier.from-1], offset)
				}
				v.owners[offset] = instance{s.number, k}
			}
		}
	}
	if b.opts.IgnoreObservations && b.Rand == nil && v.data != nil {
		v.ignored, v.data = v.data, slices.Clone(v.data)
		for offset, owner := range v.owners {
			if owner.from != 0 && b.statements[owner.from-1].distribution != nil {
				v.data[offset] = missing
			}
		}
	}
	if v.data == nil || slices.ContainsFunc(v.data, math.IsNaN) {
		v.values = make([]expr.Expr, v.Size())
	}
}

func (b *builder) failTwice(s, earlier *statement, offset int) {
	name := s.target.ElementName(offset)
	switch {
	case s == earlier:
		fail(s.node.Pos(), "%s is defined again on each pass through the loop; does it lack an index?", name)
	case (s.distribution == nil) != (earlier.distribution == nil):
		fail(s.node.Pos(), "%s is also defined on line %d. To observe a function of the data, compute it in a data { } block", name, earlier.node.Pos().Line())
	}
	fail(s.node.Pos(), "%s is also defined on line %d", name, earlier.node.Pos().Line())
}

func checkShape(s *statement, offsets, left []int, right bugs.Value) {
	if len(offsets) != right.Len() || len(left) == len(right.Dims) && !slices.Equal(left, right.Dims) || len(left) > 1 && len(right.Dims) == 1 {
		fail(s.node.Pos(), "%s is %s, but the right side is %s", s.target.spanName(offsets), bugs.Describe(left), bugs.Describe(right.Dims))
	}
}
