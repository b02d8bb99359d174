package program

import (
	"slices"

	"github.com/hastings/hastings/internal/vec"
	"github.com/hastings/hastings/model/expr"
)

// call runs a routine once for each lane.
type call struct {
	lanes
	routine       int
	slots         []int32 // each lane's arguments
	args, results int
}

func (c *compiler) emitCall(ids []expr.ID, r lanes) {
	f := c.g.Function(ids[0])
	s := &call{lanes: r, routine: slices.Index(c.p.functions, f), slots: c.argumentSlots(ids), args: len(c.g.Args(ids[0])), results: f.Results}
	if s.routine < 0 {
		s.routine, c.p.functions = len(c.p.functions), append(c.p.functions, f)
	}
	c.needScratch(s.args)
	c.add(s, r.n*(5+f.Cost))
}

// load returns one lane's argument slots and their values.
func (s *call) load(m *Machine, lane int) ([]int32, []float64) {
	slots, args := s.slots[lane*s.args:][:s.args], m.buffers[0][:s.args]
	vec.Gather(args, m.values, slots)
	return slots, args
}

func (s *call) resultsIn(memory []float64, lane int) []float64 {
	return memory[s.out+lane*s.results:][:s.results]
}

func (s *call) forward(m *Machine) {
	routine := m.routines[s.routine]
	for lane := range s.n {
		_, args := s.load(m, lane)
		routine.Forward(m.Rand, args, s.resultsIn(m.values, lane))
	}
}

func (s *call) backward(m *Machine) {
	routine, ok := m.routines[s.routine].(expr.Differentiable)
	slopes := m.buffers[1][:s.args]
	for lane := 0; ok && lane < s.n; lane++ {
		weights := s.resultsIn(m.adjoints, lane)
		if !slices.ContainsFunc(weights, func(w float64) bool { return w != 0 }) {
			continue
		}
		slots, args := s.load(m, lane)
		routine.Backward(args, s.resultsIn(m.values, lane), weights, slopes)
		vec.ScatterAdd(m.adjoints, slots, 1, slopes)
	}
}
