package graph

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hastings/hastings/internal/spell"
	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/syntax"
)

var missing = math.NaN()

// maxRank is the most dimensions that an array may have.
const maxRank = 12

// reference is a variable with its subscripts, on either side of a relation.
type reference struct {
	*builder
	node       *syntax.Index
	variable   *Variable // nil if nothing has the name
	subscripts []formula // with no eval where empty; none at all for a bare name
	// plain holds each subscript that is a positive whole number, or minus the place of one that is a counter.
	plain  []int
	uses   uint32
	site   uint32
	warned bool
}

func (r resolver) reference(node *syntax.Index) *reference {
	if r.counter(node.Name) >= 0 {
		fail(node.At, "%s is a loop counter here, and has no elements", node.Name)
	}
	if len(node.Subscripts) > maxRank {
		fail(node.At, "an array may have at most %d dimensions", maxRank)
	}
	ref := &reference{builder: r.builder, node: node, variable: r.variables[node.Name], site: r.newSite()}
	if ref.variable != nil {
		ref.variable.used = true
	}
	for _, subscript := range node.Subscripts {
		var f formula
		if subscript != nil {
			f = r.resolve(subscript)
		}
		ref.subscripts = append(ref.subscripts, f)
		if name, ok := subscript.(*syntax.Name); ok && r.counter(name.Name) >= 0 {
			ref.plain = append(ref.plain, -r.counter(name.Name))
		} else if n, ok := subscript.(*syntax.Number); ok && n.Value >= 1 && n.Value == float64(int32(n.Value)) {
			ref.plain = append(ref.plain, int(n.Value))
		}
	}
	ref.uses = usesOf(ref.subscripts)
	return ref
}

// axis is what one subscript picks: the indices in list or, if that is nil, count indices from first.
type axis struct {
	first, count int
	list         []int
	// random is the subscript if the data do not fix it. The axis then holds all that it can pick.
	random expr.Expr
}

func (a *axis) at(i int) int {
	if a.list != nil {
		return a.list[i]
	}
	return a.first + i
}

// axisOf evaluates a subscript that is not empty.
func axisOf(f *formula, counters []int32) axis {
	value := f.eval(counters)
	if value.IsScalar() {
		if !value.Scalar.IsConst() {
			return axis{random: value.Scalar}
		}
		return axis{first: asInteger(f.node, value.Scalar.Offset, "an index"), count: 1}
	}
	if isRange(f.node) && len(value.Items) > 0 {
		return axis{first: int(value.Items[0].Offset), count: len(value.Items)}
	}
	list := make([]int, len(value.Items))
	for i, item := range value.Items {
		if !item.IsConst() {
			fail(f.node.Pos(), "%s is random, and only a single index may be", syntax.Format(f.node))
		}
		list[i] = asInteger(f.node, item.Offset, "an index")
	}
	return axis{count: len(list), list: list}
}

// extents returns the variable's dimensions, as many as there are subscripts.
func (r *reference) extents() []int {
	v := r.variable
	if v == nil {
		fault := "neither defined in the model nor given in the data"
		if r.overColumns {
			fault = "not among the variables"
		}
		fail(r.node.At, "%s is %s%s", r.node.Name, fault, spell.Hint(r.node.Name, slices.Sorted(maps.Keys(r.variables))))
	}
	if !v.hasDims {
		r.declare(v, r.node.At)
	}
	if len(r.subscripts) == len(v.Dims) || len(r.subscripts) == 0 {
		return v.Dims
	}
	// A data file cannot always tell a scalar from a vector of one, or a column from a vector.
	dims := slices.Clone(v.Dims)
	for len(dims) < len(r.subscripts) && v.Size() == 1 {
		dims = append(dims, 1)
	}
	for len(dims) > len(r.subscripts) && slices.Contains(dims, 1) {
		dims = slices.Delete(dims, slices.Index(dims, 1), slices.Index(dims, 1)+1)
	}
	if len(dims) != len(r.subscripts) {
		fail(r.node.At, "%s is %s, but has %s here", v.Name, bugs.Describe(v.Dims), plural(len(r.subscripts), "subscript"))
	}
	return dims
}

// axes appends what each subscript picks, after checking it against the dimensions.
func (r *reference) axes(axes []axis, counters []int32, dims []int) []axis {
	inRange := true
	for k, n := range dims {
		a := axis{first: 1, count: n}
		if len(r.subscripts) > 0 && r.subscripts[k].eval != nil {
			a = axisOf(&r.subscripts[k], counters)
		}
		if !a.random.IsConst() {
			possible := r.Range(a.random)
			r.checkRandomIndex(k, a.random, n)
			a.first = int(min(max(1, math.Ceil(possible.Lower)), float64(n+1)))
			a.count = max(0, int(max(0, min(float64(n), possible.Upper)))-a.first+1)
		}
		for i := range a.count {
			if inRange && (a.at(i) < 1 || a.at(i) > n) {
				a, inRange = axis{first: a.at(i), count: 1}, false
				break
			}
		}
		axes = append(axes, a)
	}
	if !inRange {
		indices := make([]int, len(axes))
		for k := range axes {
			indices[k] = max(axes[k].first, 1)
			if axes[k].count > 0 {
				indices[k] = axes[k].at(0)
			}
		}
		fail(r.node.At, "%s is out of range: %s is %s", indexedName(r.node.Name, indices, indices), r.node.Name, bugs.Describe(r.variable.Dims))
	}
	return axes
}

// checkRandomIndex catches mu[z] written for mu[z + 1], which would quietly lose half the mass.
func (r *reference) checkRandomIndex(k int, index expr.Expr, extent int) {
	possible := r.Range(index)
	if r.warned || !r.IsInteger(index) || !(possible.Lower < 1 && !math.IsInf(possible.Lower, 0) || possible.Upper > float64(extent) && !math.IsInf(possible.Upper, 0)) {
		return
	}
	node := r.subscripts[k].node
	fault := fmt.Sprintf("%s may run from %s to %s, but this index of %s runs from 1 to %d",
		syntax.Format(node), bugs.Number(possible.Lower), bugs.Number(possible.Upper), r.node.Name, extent)
	if possible == expr.Unit {
		fail(node.Pos(), "%s; did you mean to add 1?", fault)
	}
	r.warned, r.Warnings = true, append(r.Warnings, fmt.Sprintf("%s: %s. Other values are taken to be impossible.", node.Pos(), fault))
}

// dims is the shape of what the reference picks.
func (r *reference) dims(counters []int32) []int {
	dims := r.extents()
	if len(r.subscripts) == 0 {
		return dims
	}
	return pickedDims(r.axes(nil, counters, dims))
}

// pickedDims leaves out the axes that pick one index.
func pickedDims(axes []axis) (dims []int) {
	for _, a := range axes {
		if a.count != 1 && a.random.IsConst() {
			dims = append(dims, a.count)
		}
	}
	return dims
}

// single returns the offset if the axes pick one element for certain.
func single(axes []axis, dims []int) (offset int, ok bool) {
	for k := range axes {
		if axes[k].count != 1 || !axes[k].random.IsConst() {
			return 0, false
		}
		offset = offset*dims[k] + axes[k].at(0) - 1
	}
	return offset, true
}

// offsetsOf appends the elements that the axes pick, by row. A random axis counts as its first element.
func (b *builder) offsetsOf(offsets []int, axes []axis, dims []int, base int) []int {
	if len(axes) == 0 {
		return append(offsets, base)
	}
	a := &axes[0]
	if !a.random.IsConst() {
		return b.offsetsOf(offsets, axes[1:], dims[1:], base*dims[0])
	}
	b.Spend(a.count / 16)
	for i := range a.count {
		if len(axes) == 1 {
			offsets = append(offsets, base*dims[0]+a.at(i)-1)
			continue
		}
		offsets = b.offsetsOf(offsets, axes[1:], dims[1:], base*dims[0]+a.at(i)-1)
	}
	return offsets
}

// offsets appends to room the elements that the left side of a relation picks, and gives their shape.
func (r *reference) offsets(room []int, counters []int32) (offsets, shape []int) {
	dims := r.extents()
	if offset, ok := r.counted(counters, dims); ok {
		return append(room, offset), nil
	}
	axes := r.axes(make([]axis, 0, 4), counters, dims)
	for k, a := range axes {
		if !a.random.IsConst() {
			fail(r.subscripts[k].node.Pos(), "%s is random, but an index on the left must be fixed by the data", syntax.Format(r.subscripts[k].node))
		}
	}
	return r.offsetsOf(room, axes, dims, 0), pickedDims(axes)
}

// counted is a short cut for the commonest reference, whose subscripts are all
// loop counters or whole numbers, and in range.
func (r *reference) counted(counters []int32, dims []int) (offset int, ok bool) {
	if len(r.plain) != len(dims) || len(r.subscripts) != len(dims) {
		return 0, false
	}
	for k, index := range r.plain {
		if index <= 0 {
			index = int(counters[-index])
		}
		if index < 1 || index > dims[k] {
			return 0, false
		}
		offset = offset*dims[k] + index - 1
	}
	return offset, true
}

// read returns what the right side of a relation picks.
func (r *reference) read(counters []int32) bugs.Value {
	dims := r.extents()
	if offset, ok := r.counted(counters, dims); ok {
		return bugs.Value{Scalar: r.element(offset)}
	}
	var room [4]axis
	axes := r.axes(room[:0], counters, dims)
	if offset, ok := single(axes, dims); ok {
		return bugs.Value{Scalar: r.element(offset)}
	}
	shape, size := pickedDims(axes), 1
	for _, n := range shape {
		size *= n
	}
	r.Spend(size / 16)
	var few [32]int
	offsets := r.offsetsOf(slices.Grow(few[:0], size), axes, dims, 0)
	items := make([]expr.Expr, len(offsets))
	isRandom := slices.ContainsFunc(axes, func(a axis) bool { return !a.random.IsConst() })
	for i, offset := range offsets {
		if isRandom {
			items[i] = r.choose(axes, dims, offset)
		} else {
			items[i] = r.element(offset)
		}
	}
	return bugs.Array(items, shape...)
}

// choose returns the element that the random axes pick, counting from an offset.
// Picking one that is not defined gives NaN, and so has no mass.
func (r *reference) choose(axes []axis, dims []int, offset int) expr.Expr {
	k := slices.IndexFunc(axes, func(a axis) bool { return !a.random.IsConst() })
	if k < 0 {
		if e, ok := r.lookUp(r.variable, offset, r.node.At); ok {
			return e
		}
		return expr.Const(missing)
	}
	stride := 1
	for _, n := range dims[k+1:] {
		stride *= n
	}
	options := make([]expr.Expr, axes[k].count)
	for i := range options {
		options[i] = r.choose(axes[k+1:], dims[k+1:], offset+(axes[k].at(i)-1)*stride)
	}
	r.Site = r.site
	r.Spend(len(options) / 4)
	return r.Select(axes[k].random.Plus(-float64(axes[k].first)), options...)
}

func (r *reference) element(offset int) expr.Expr {
	v := r.variable
	e, ok := r.lookUp(v, offset, r.node.At)
	switch {
	case ok:
	case r.overColumns:
		fail(r.node.At, "%s is not among the draws", v.ElementName(offset))
	case v.data != nil:
		fail(r.node.At, "%s is missing from the data, and the model does not define it", v.ElementName(offset))
	default:
		fail(r.node.At, "%s is used here, but never defined", v.ElementName(offset))
	}
	return e
}

// indexedName writes a name with a range for each index, such as x[2,1:3].
func indexedName(name string, first, last []int) string {
	if len(first) == 0 {
		return name
	}
	parts := make([]string, len(first))
	for k := range parts {
		if parts[k] = strconv.Itoa(first[k]); last[k] != first[k] {
			parts[k] += fmt.Sprint(":", last[k])
		}
	}
	return name + "[" + strings.Join(parts, ",") + "]"
}
