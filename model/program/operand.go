package program

import (
	"slices"

	"github.com/hastings/hastings/internal/vec"
)

// lanes is the slots that an array operation writes.
type lanes struct{ out, n int }

// window is the lanes from lo up to hi: one tile.
type window struct{ lo, hi int }

func (l lanes) first() window { return window{0, min(tile, l.n)} }

func (l lanes) next(w window) window { return window{w.hi, min(w.hi+tile, l.n)} }

func (w window) len() int { return w.hi - w.lo }

func (l lanes) of(memory []float64, w window) []float64 { return memory[l.out+w.lo : l.out+w.hi] }

// operand says where each lane of an array operation finds an argument.
type operand struct {
	layout layout
	varies bool // it may depend on the varying inputs
	at     int
	index  []int32
	runs   [][]run // for each tile
	data   []float64
}

type layout uint8

const (
	adjoining layout = iota // side by side, from slot at
	repeated                // all in slot at
	scattered               // in the slots of index
	piecewise               // in runs, as the two indices of a table give
	constants               // in data, which all chains share
)

// run is some neighbouring lanes of a tile whose slots are side by side, or are all one.
type run struct {
	window
	at       int
	repeated bool
}

// minRun is the least mean length for which runs beat gathering.
const minRun = 10

// findRuns divides each tile into runs. It returns nil if they are too short.
func findRuns(slots []int32) (runs [][]run) {
	count := 0
	for part := range slices.Chunk(slots, tile) {
		var own []run
		for lo := 0; lo < len(part); {
			r := run{window: window{lo, lo + 1}, at: int(part[lo]), repeated: lo+1 < len(part) && part[lo+1] == part[lo]}
			for r.hi < len(part) && (r.repeated && part[r.hi] == part[lo] || !r.repeated && part[r.hi] == part[r.hi-1]+1) {
				r.hi++
			}
			if count++; count*minRun > len(slots) {
				return nil
			}
			own, lo = append(own, r), r.hi
		}
		runs = append(runs, own)
	}
	return runs
}

// read returns the operand's values in a window, in the buffer if they have to be copied.
func (m *Machine) read(o *operand, w window, buffer []float64) []float64 {
	switch o.layout {
	case adjoining:
		return m.values[o.at+w.lo : o.at+w.hi]
	case constants:
		return o.data[w.lo:w.hi]
	case repeated:
		vec.Fill(buffer[:w.len()], m.values[o.at])
	case scattered:
		vec.Gather(buffer[:w.len()], m.values, o.index[w.lo:w.hi])
	case piecewise:
		for _, r := range o.runs[w.lo/tile] {
			if r.repeated {
				vec.Fill(buffer[r.lo:r.hi], m.values[r.at])
			} else {
				copy(buffer[r.lo:r.hi], m.values[r.at:])
			}
		}
	}
	return buffer[:w.len()]
}

// pass adds a·b to the operand's adjoints in a window. It uses the last buffer.
func (m *Machine) pass(o *operand, w window, a, b []float64) {
	switch o.layout {
	case adjoining:
		vec.AddProduct(m.adjoints[o.at+w.lo:o.at+w.hi], a, b)
	case repeated:
		m.adjoints[o.at] += vec.Dot(a, b)
	case scattered, piecewise:
		product := m.buffers[3][:len(a)]
		vec.Mul(product, a, b)
		m.passScaled(o, w, 1, product)
	case constants:
	}
}

// passScaled is like pass, for a finite number s in place of a.
func (m *Machine) passScaled(o *operand, w window, s float64, b []float64) {
	if s == 0 {
		return
	}
	switch o.layout {
	case adjoining:
		vec.AddScaled(m.adjoints[o.at+w.lo:o.at+w.hi], s, b)
	case repeated:
		m.adjoints[o.at] += s * vec.Sum(b)
	case scattered:
		vec.ScatterAdd(m.adjoints, o.index[w.lo:w.hi], s, b)
	case piecewise:
		for _, r := range o.runs[w.lo/tile] {
			if r.repeated {
				m.adjoints[r.at] += s * vec.Sum(b[r.lo:r.hi])
			} else {
				vec.AddScaled(m.adjoints[r.at:][:r.len()], s, b[r.lo:r.hi])
			}
		}
	case constants:
	}
}
