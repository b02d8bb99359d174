package plan

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/program"
	"github.com/hastings/hastings/sampler"
)

// block is some unknowns that one kernel moves together, as a density in coordinates of their own.
type block struct {
	unknowns []int
	*coordinates
	space      sampler.Space
	logDensity expr.Expr
	// density and leave vary with the coordinates. enter reads the whole state.
	density, enter, leave *program.Program
}

// newBlock returns the block of some unknowns, whose conditional density is the product of the factors.
func (p *posterior) newBlock(unknowns []int, factors []factor, unconstrained bool) *block {
	b := &block{unknowns: unknowns, coordinates: p.chart(unknowns, unconstrained)}
	b.space = p.spaceOf(b.nodes, b.names)
	var sum expr.Sum
	for _, term := range append(b.logJacobians, b.rewrite(p.logDensity(factors))) {
		sum.Add(term)
	}
	b.logDensity = p.Collect(&sum, false)
	return b
}

func (p *posterior) spaceOf(nodes []expr.ID, names []string) sampler.Space {
	space := sampler.Space{Names: names}
	for _, id := range nodes {
		bounds := p.Range(expr.Of(id))
		space.Lower, space.Upper = append(space.Lower, bounds.Lower), append(space.Upper, bounds.Upper)
		space.Integer = append(space.Integer, p.IsInteger(expr.Of(id)))
	}
	space.Smooth = !slices.Contains(space.Integer, true)
	return space
}

func (p *posterior) compileBlock(b *block) { p.compileOutputs(b, p.Fuse(b.logDensity)) }

func (p *posterior) compileOutputs(b *block, outputs ...expr.Expr) {
	b.density, b.enter = p.compile(outputs, b.nodes), p.compile(b.inverse, nil)
	for _, k := range slices.Concat(b.density.FixedInputs(), b.enter.FixedInputs()) {
		// Reading an unknown that a rewrite has taken out of the chain would give a wrong posterior silently.
		if int(k) >= len(p.free) || !p.free[k] {
			panic("plan: a block depends on an unknown that is not in the chain")
		}
	}
	if b.space.Conditional {
		b.leave = p.compile(b.values, b.nodes)
	}
}

// newPlate returns the block of scalar unknowns that are independent given the rest.
// Its density has an output for each.
func (p *posterior) newPlate(n *neighbours, unknowns []int, unconstrained bool) *block {
	b := &block{unknowns: unknowns, coordinates: p.chart(unknowns, unconstrained)}
	b.space = p.spaceOf(b.nodes, b.names)
	b.space.Conditional = true
	dependence, outputs := p.DependenceOn(b.nodes), make([]expr.Expr, len(unknowns))
	for i, k := range unknowns {
		var sum expr.Sum
		sum.Add(b.rewrite(p.logDensity(p.factorsAt(n.factorsOf[k]))))
		sum.Add(b.logJacobians[i])
		if outputs[i] = dependence.Restrict(p.Collect(&sum, false)); len(unknowns) < 4 {
			outputs[i] = p.Fuse(outputs[i])
		}
	}
	p.compileOutputs(b, outputs...)
	return b
}

// checkWhole refuses a block that would have to move a simplex or a matrix in a way that it cannot.
func (p *posterior) checkWhole(field string, unknowns []int, unconstrained bool) error {
	for _, k := range unknowns {
		r := p.Unknowns[k].Random
		if r.Shape != bugs.Proportions && r.Shape != bugs.Precision {
			continue
		}
		if !unconstrained {
			return sampler.Refuse(field, "a proposal on the original scale cannot keep to the constraints of the %s node %s; ask for the transform", r.Distribution.Name, r.Name())
		}
		for _, other := range unknownsOf(r) {
			if _, has := slices.BinarySearch(unknowns, other); !has {
				return sampler.Refuse(field, "%s must be updated whole, and %s is left out", r.Name(), p.Unknowns[other].Name())
			}
		}
	}
	return nil
}

// blockDensity is one chain's view of a block.
type blockDensity struct {
	*block
	target, enter, leave *program.Machine
	// bounded lists the coordinates that have bounds or are integers. The graph has
	// dropped the checks that these make needless, so they are made here.
	bounded []int
}

func (b *block) open(meter program.Meter) *blockDensity {
	d := &blockDensity{block: b, target: b.density.NewMachine(meter), enter: b.enter.NewMachine(meter)}
	if b.leave != nil {
		d.leave = b.leave.NewMachine(meter)
	}
	for i := range b.nodes {
		if b.space.Integer[i] || !math.IsInf(b.space.Lower[i], -1) || !math.IsInf(b.space.Upper[i], 1) {
			d.bounded = append(d.bounded, i)
		}
	}
	return d
}

func (d *blockDensity) allows(x []float64) bool {
	for _, i := range d.bounded {
		if !(x[i] >= d.space.Lower[i] && x[i] <= d.space.Upper[i]) || d.space.Integer[i] && x[i] != math.Floor(x[i]) {
			return false
		}
	}
	return true
}

func (d *blockDensity) LogDensity(x []float64) float64 {
	if !d.allows(x) {
		return math.Inf(-1)
	}
	return d.target.LogDensity(x)
}

func (d *blockDensity) Gradient(x, grad []float64) float64 {
	if !d.allows(x) {
		clear(grad)
		return math.Inf(-1)
	}
	return d.target.Gradient(x, grad)
}

// LogDensities makes a plate a [sampler.Plate].
func (d *blockDensity) LogDensities(x, dst []float64) {
	for i, logDensity := range d.target.Eval(x) {
		if dst[i] = program.Mass(logDensity); !(x[i] >= d.space.Lower[i] && x[i] <= d.space.Upper[i]) {
			dst[i] = math.Inf(-1)
		}
	}
}

// locate writes the coordinates of a state.
func (d *blockDensity) locate(whole, part []float64) {
	d.enter.Fix(whole)
	copy(part, d.enter.Eval(nil))
}

// Enter and Leave make the block a [sampler.Scope].
func (d *blockDensity) Enter(whole, part []float64) {
	d.locate(whole, part)
	d.target.Fix(whole)
}

func (d *blockDensity) Leave(part, whole []float64) {
	d.leave.Fix(whole)
	for i, x := range d.leave.Eval(part) {
		whole[d.unknowns[i]] = x
	}
}

// startAmong replaces a start by one of some candidates, if it soon finds one with mass.
func (d *blockDensity) startAmong(rng *rand.Rand, candidates sampler.Source, start []float64) {
	x := make([]float64, len(start))
	for range 50 {
		if candidates.Rand(rng, x); d.LogDensity(x) > math.Inf(-1) {
			copy(start, x)
			return
		}
	}
}

// judge returns a function for the log density of a state, for a block of all the unknowns.
func (b *block) judge(meter program.Meter) func(state []float64) float64 {
	d, x := b.open(meter), make([]float64, len(b.nodes))
	return func(state []float64) float64 {
		d.Enter(state, x)
		return d.LogDensity(x)
	}
}

// dispersedDensity is a block of all the unknowns, which can therefore suggest points of its own.
type dispersedDensity struct {
	*blockDensity
	starter *starter
	// exchangeable holds the places of coordinates that can be swapped.
	exchangeable [][]int
}

func (d dispersedDensity) Fold(x []float64) { sortSets(x, d.exchangeable) }

func (d dispersedDensity) Disperse(rng *rand.Rand, x []float64) {
	d.locate(d.starter.draw(rng, scatterWidths[rng.IntN(len(scatterWidths))], nil), x)
}

var scatterWidths = [...]float64{0.3, 1, 1, 3, 10, 30}
