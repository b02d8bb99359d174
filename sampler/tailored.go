package sampler

import (
	"math"
	"math/rand/v2"
)

// candidatesPerBatch is how many candidates are drawn at once, so that their
// proposal densities are worked out by vector operations.
const candidatesPerBatch = 32

// tailoredProposal draws independent candidates from a mixture of t distributions.
//
// In an integer coordinate it rounds them. The chain's integer then stands for a real
// that is uniform within a half of it, which is drawn afresh for each Hastings ratio.
type tailoredProposal struct {
	mixture  tMixture
	integers []int

	points, logs       []float64 // the batch, a coordinate at a time, and log q of each
	left               int       // candidates of the batch not yet used
	current, candidate float64   // log q at each
	known              bool      // whether current is up to date
	z, scratch         []float64
}

func newTailoredProposal(space Space) *tailoredProposal {
	dim := space.Dim()
	return &tailoredProposal{
		integers: integerCoordinates(space), z: make([]float64, dim),
		points: make([]float64, dim*candidatesPerBatch), logs: make([]float64, candidatesPerBatch),
		scratch: make([]float64, (dim+1)*candidatesPerBatch),
	}
}

func integerCoordinates(space Space) (indices []int) {
	for i, integer := range space.Integer {
		if integer {
			indices = append(indices, i)
		}
	}
	return indices
}

func (p *tailoredProposal) Propose(rng *rand.Rand, x, y []float64) float64 {
	if !p.known || len(p.integers) > 0 {
		copy(y, x)
		for _, i := range p.integers {
			y[i] += rng.Float64() - 0.5
		}
		var one [1]float64
		p.mixture.logDensities(one[:], y, p.scratch)
		p.current, p.known = one[0], true
	}
	if p.left == 0 {
		for i := range p.logs {
			p.mixture.draw(rng, y, p.z)
			for j, v := range y {
				p.points[j*candidatesPerBatch+i] = v
			}
		}
		p.mixture.logDensities(p.logs, p.points, p.scratch)
		p.left = candidatesPerBatch
	}
	p.left--
	for j := range y {
		y[j] = p.points[j*candidatesPerBatch+p.left]
	}
	p.round(y)
	p.candidate = p.logs[p.left]
	return p.current - p.candidate
}

func (p *tailoredProposal) round(x []float64) {
	for _, i := range p.integers {
		x[i] = math.Floor(x[i] + 0.5)
	}
}

func (p *tailoredProposal) Reset([]float64) { p.known = false }
func (p *tailoredProposal) Accept()         { p.current = p.candidate }

func (p *tailoredProposal) persist(a *Archive) {
	persistMixture(a, &p.mixture, len(p.z), 2*maxModes)
	a.Count(&p.left, candidatesPerBatch)
	a.Floats(p.points)
	a.Floats(p.logs)
}
