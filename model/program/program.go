// Package program runs a part of an expression graph as array operations.
//
// Nodes that come from one place in a model and do not depend on each other
// become the lanes of one operation over flat memory. Only a true recursion
// runs element by element. The gradient comes from running the same operations
// in reverse, and nothing is allocated per evaluation.
package program

import (
	"math"
	"math/rand/v2"

	"github.com/hastings/hastings/internal/vec"
	"github.com/hastings/hastings/model/expr"
)

// Program computes some outputs. Its inputs are of two kinds: those that vary
// from one evaluation to the next, and those that stay fixed over many, as the
// other blocks do during a Gibbs update. What depends on fixed inputs alone is
// computed once, by [Machine.Fix].
//
// A Program is read-only. Each chain runs it on a Machine of its own.
type Program struct {
	fixed, varying phase
	outputs        []output
	constants      []constant
	functions      []*expr.Function
	slots          int
	scratch        int // the length of each scratch buffer
}

// phase is the work that follows from one kind of input.
type phase struct {
	inputs []int32 // where each input is found in the caller's vector
	first  int     // the slot of the first input
	steps  []step
	cost   int
}

// step is one array operation, or a run of scalar ones.
type step interface {
	forward(m *Machine)
	// backward passes the adjoints of the step's results to its operands.
	backward(m *Machine)
}

type output struct {
	slot          int32
	scale, offset float64
}

type constant struct {
	slot  int32
	value float64
}

// tile is the number of lanes worked on at once, so that scratch space stays in the fastest cache.
const tile = 512

// Bytes is roughly the memory that each machine needs.
func (p *Program) Bytes() int { return 8 * (2*p.slots + len(p.outputs) + 4*p.scratch) }

// FixedInputs lists the numbers of the inputs that [Machine.Fix] reads.
func (p *Program) FixedInputs() []int32 { return p.fixed.inputs }

// Meter is told of the work that a machine does.
type Meter interface {
	Spend(nanoseconds int)
}

// Unmetered is the meter for work that is too short to need cancelling.
var Unmetered Meter = unmetered{}

type unmetered struct{}

func (unmetered) Spend(int) {}

// Machine is the memory in which one chain runs a program.
type Machine struct {
	// Rand supplies the program's random draws, if it has any.
	Rand *rand.Rand

	p        *Program
	meter    Meter
	values   []float64
	adjoints []float64
	results  []float64
	routines []expr.Routine
	buffers  [4][]float64
	// sloping is set while a forward pass will be followed by a backward one.
	sloping bool
}

// NewMachine returns a machine that reports its work to meter.
func (p *Program) NewMachine(meter Meter) *Machine {
	m := &Machine{p: p, meter: meter, values: make([]float64, p.slots), results: make([]float64, len(p.outputs))}
	for _, c := range p.constants {
		m.values[c.slot] = c.value
	}
	for _, f := range p.functions {
		m.routines = append(m.routines, f.New())
	}
	for i := range m.buffers {
		m.buffers[i] = make([]float64, p.scratch)
	}
	return m
}

// Fix sets the fixed inputs: input number i takes state[i].
func (m *Machine) Fix(state []float64) { m.run(&m.p.fixed, state) }

// Eval sets the varying inputs, in the order given to Compile, and returns the
// outputs. They are valid until the next call.
func (m *Machine) Eval(x []float64) []float64 {
	m.run(&m.p.varying, x)
	for i, out := range m.p.outputs {
		m.results[i] = out.offset + out.scale*m.values[out.slot]
	}
	return m.results
}

// LogDensity returns the first output. Invalid parameters show there as NaN or
// as plus infinity, and mean that the point has no mass.
func (m *Machine) LogDensity(x []float64) float64 { return Mass(m.Eval(x)[0]) }

// Mass returns a log density, or minus infinity if it is not a finite number.
func Mass(logDensity float64) float64 {
	if logDensity < math.Inf(1) {
		return logDensity
	}
	return math.Inf(-1)
}

// Gradient returns LogDensity(x) and writes its gradient.
func (m *Machine) Gradient(x, grad []float64) float64 {
	if m.adjoints == nil {
		m.adjoints = make([]float64, len(m.values))
	}
	m.sloping = true
	logDensity := m.LogDensity(x)
	m.sloping = false

	phase := &m.p.varying
	m.meter.Spend(phase.cost)
	clear(m.adjoints)
	m.adjoints[m.p.outputs[0].slot] = m.p.outputs[0].scale
	for i := len(phase.steps) - 1; i >= 0; i-- {
		phase.steps[i].backward(m)
	}
	clear(grad)
	vec.ScatterAdd(grad, phase.inputs, 1, m.adjoints[phase.first:][:len(phase.inputs)])
	return logDensity
}

func (m *Machine) run(phase *phase, inputs []float64) {
	m.meter.Spend(phase.cost)
	vec.Gather(m.values[phase.first:][:len(phase.inputs)], inputs, phase.inputs)
	for _, s := range phase.steps {
		s.forward(m)
	}
}
