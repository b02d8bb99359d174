package sampler

import (
	"fmt"
	"math/rand/v2"

	"github.com/hastings/hastings/internal/vec"
)

// metric is a square root A of a covariance, so that x = A z takes a standard
// normal to something like the target. It is either a full matrix or
//
//	A = diag(scale) (I + U diag(stretch) U'),
//
// where U has a few orthonormal columns, or none.
type metric struct {
	full           []float64 // by row; if not empty, it overrides the rest
	scale          []float64
	basis, stretch []float64 // U is by column
	along, spare   []float64 // scratch
}

func newMetric(dim int) *metric {
	m := &metric{}
	carve(dim, &m.scale, &m.along, &m.spare)
	vec.Fill(m.scale, 1)
	return m
}

// addColoured adds size·A z to x.
func (m *metric) addColoured(x []float64, size float64, z []float64) {
	if len(m.full) > 0 {
		clear(m.spare)
		vec.MatTVec(m.spare, m.full, z)
	} else {
		vec.Mul(m.spare, m.scale, m.stretched(m.spare, z))
	}
	vec.AddScaled(x, size, m.spare)
}

// pull sets force to A' gradient, which is the gradient with respect to z.
func (m *metric) pull(force, gradient []float64) {
	if len(m.full) > 0 {
		clear(force)
		vec.MatVec(force, m.full, gradient)
		return
	}
	vec.Mul(force, m.scale, gradient)
	m.stretched(force, force)
}

// stretched returns (I + U diag(stretch) U') z, in dst unless that is z itself.
func (m *metric) stretched(dst, z []float64) []float64 {
	if len(m.stretch) == 0 {
		return z
	}
	along := m.along[:len(m.stretch)]
	clear(along)
	vec.MatTVec(along, m.basis, z)
	vec.Mul(along, along, m.stretch)
	copy(dst, z)
	vec.MatVec(dst, m.basis, along)
	return dst
}

// covariance returns A A'.
func (m *metric) covariance() []float64 {
	dim := len(m.scale)
	covariance, z := identityMatrix(dim), make([]float64, dim)
	for i := range dim {
		row := rowOf(covariance, i, dim)
		m.pull(z, row)
		row[i] = 0
		m.addColoured(row, 1, z)
	}
	return covariance
}

// multiplyOut turns the metric into a full matrix if that is quicker to apply.
func (m *metric) multiplyOut() {
	d, rank := len(m.scale), len(m.stretch)
	if rank == 0 || d > 2*rank+12 {
		return
	}
	m.full = make([]float64, d*d)
	for i, scale := range m.scale {
		row := rowOf(m.full, i, d)
		row[i] = scale
		m.stretched(row, row)
	}
	m.basis, m.stretch = nil, nil
}

// work is roughly the nanoseconds that it takes to apply the metric both ways.
func (m *metric) work() int { return 50 + len(m.scale) + (len(m.full)+2*len(m.basis))/4 }

func (m *metric) String() string {
	switch {
	case len(m.full) > 0:
		return "a dense metric"
	case len(m.stretch) > 0:
		return fmt.Sprintf("a diagonal metric with a correction of rank %d", len(m.stretch))
	}
	return "a diagonal metric"
}

func (m *metric) persist(a *Archive) {
	d, rank, full := len(m.scale), len(m.stretch), len(m.full) > 0
	if d <= maxDenseDim {
		a.Bool(&full)
		a.Count(&rank, d)
	} else {
		a.Count(&rank, maxRank)
	}
	if a.Restoring() {
		m.full, m.basis, m.stretch = nil, make([]float64, d*rank), make([]float64, rank)
		if full {
			m.full = make([]float64, d*d)
		}
	}
	for _, part := range [][]float64{m.full, m.scale, m.basis, m.stretch} {
		a.Floats(part)
	}
}

func fillNormal(rng *rand.Rand, z []float64) {
	for i := range z {
		z[i] = rng.NormFloat64()
	}
}
