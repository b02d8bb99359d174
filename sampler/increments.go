package sampler

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/hastings/hastings/dist"
)

// increments is the random walk y = x + scale·z, whose Hastings ratio is q(−z)/q(z).
//
// An integer coordinate takes the step rounded. The ratio still holds: rounding is
// an odd function, so −z is exactly the draw that leads back.
type increments struct {
	source    Source
	symmetric bool
	integer   []bool
	scale     float64
	z         []float64
}

func (p *increments) Propose(rng *rand.Rand, x, y []float64) float64 {
	p.source.Rand(rng, p.z)
	for i, z := range p.z {
		step := p.scale * z
		if p.integer[i] {
			step = math.Round(step)
		}
		y[i] = x[i] + step
	}
	if p.symmetric {
		return 0
	}
	forward := p.source.LogDensity(p.z)
	for i := range p.z {
		p.z[i] = -p.z[i]
	}
	return p.source.LogDensity(p.z) - forward
}

func prepareIncrements(move Move, space Space) (*Recipe, error) {
	symmetric := dist.IsSymmetric(move.Proposal)
	if move.Method == Metropolis && !symmetric {
		return nil, Refuse("proposal", "metropolis needs increments that are symmetric about 0, and %v is not; "+
			"random-walk applies the Hastings correction", move.Proposal)
	}
	if err := checkIncrements(move, space); err != nil {
		return nil, err
	}
	name := "random-walk Metropolis-Hastings"
	if symmetric {
		name = "random-walk Metropolis"
	}
	name += fmt.Sprintf(" with increments from %v", move.Proposal)
	if move.Tune {
		name += ", rescaled in warm-up"
	}
	return &Recipe{Name: name, New: func(_ *Env, density Density, _ []float64) (Kernel, error) {
		n := space.Dim()
		walk := &increments{
			source: newSource(move.Proposal, n), symmetric: symmetric,
			integer: space.Integer, scale: 1, z: make([]float64, n),
		}
		kernel := NewMH(density, walk, n)
		if !move.Tune {
			return kernel, nil
		}
		return &rescaledWalk{MH: kernel, walk: walk, aim: cmp.Or(move.TargetAcceptance, bestWalkAcceptance(n))}, nil
	}}, nil
}

// bestWalkAcceptance falls from 0.44 in one dimension to 0.234 in many.
func bestWalkAcceptance(dim int) float64 { return 0.234 + (0.44-0.234)/float64(dim) }

// The scale moves freely for the first of these counts, and has settled by the second.
const (
	rescaleSearchSteps = 200
	rescaleWarmSteps   = 1000
)

// rescaledWalk tunes the scale of a caller's increments by stochastic approximation.
type rescaledWalk struct {
	*MH
	walk   *increments
	aim    float64
	warmed int
}

func (k *rescaledWalk) Warm(rng *rand.Rand, s *State, t *Transition) (bool, error) {
	err := k.Step(rng, s, t)
	if k.warmed < rescaleWarmSteps {
		k.warmed++
		gain := 1 / (1 + float64(max(0, k.warmed-rescaleSearchSteps))/8)
		k.walk.scale *= math.Exp(gain * (t.Acceptance - k.aim))
	}
	return k.warmed == rescaleWarmSteps, err
}

func (k *rescaledWalk) Freeze() { k.warmed = rescaleWarmSteps }

func (k *rescaledWalk) Persist(a *Archive) {
	a.Count(&k.warmed, rescaleWarmSteps)
	persistScale(a, &k.walk.scale)
}

func (k *rescaledWalk) Report(r *Report) {
	r.Notes = append(r.Notes, fmt.Sprintf("Warm-up multiplied the increments by %.2g.", k.walk.scale))
}

// autoregressive is the proposal y = a + B(x − a) + z (Tierney, 1994).
type autoregressive struct {
	source Source
	centre []float64 // a
	matrix []float64 // B by row, or one value for a multiple of the identity
	z      []float64
}

func (p *autoregressive) Propose(rng *rand.Rand, x, y []float64) float64 {
	p.source.Rand(rng, p.z)
	forward := p.source.LogDensity(p.z)
	for i := range y {
		y[i] = p.mean(x, i) + p.z[i]
	}
	for i := range y {
		p.z[i] = x[i] - p.mean(y, i)
	}
	return p.source.LogDensity(p.z) - forward
}

// mean is coordinate i of a + B(x − a).
func (p *autoregressive) mean(x []float64, i int) float64 {
	if len(p.matrix) == 1 {
		return p.centre[i] + p.matrix[0]*(x[i]-p.centre[i])
	}
	sum := p.centre[i]
	for j, b := range p.matrix[i*len(x) : (i+1)*len(x)] {
		sum += b * (x[j] - p.centre[j])
	}
	return sum
}

func (m Move) centreOf(i int) float64 {
	if len(m.Centre) == 0 {
		return 0
	}
	return m.Centre[i%len(m.Centre)]
}

func prepareAutoregressive(move Move, space Space) (*Recipe, error) {
	if err := checkAutoregressive(move, space); err != nil {
		return nil, err
	}
	n := space.Dim()
	centre := make([]float64, n)
	for i := range centre {
		centre[i] = move.centreOf(i)
	}
	return &Recipe{
		Name: fmt.Sprintf("Metropolis-Hastings with autoregressive candidates and innovations from %v", move.Proposal),
		New: func(_ *Env, density Density, _ []float64) (Kernel, error) {
			proposal := &autoregressive{
				source: newSource(move.Proposal, n), centre: centre, matrix: move.Matrix, z: make([]float64, n),
			}
			return NewMH(density, proposal, n), nil
		},
	}, nil
}
