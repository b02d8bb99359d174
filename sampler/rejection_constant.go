package sampler

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/internal/special"
	"gonum.org/v1/gonum/floats"
)

const (
	// maxEnumerated is the most integers that are checked one by one.
	maxEnumerated = 1 << 16
	// farthest is how far out a search goes: its square is still a float.
	farthest = 1e100
	// leastAcceptance is the rate below which an envelope is refused as hopeless.
	leastAcceptance = 1e-6

	envelopeDraws  = 10_000
	dispersedDraws = 500
	rayCount       = 32
)

// settleConstant finds the least c with f ≤ c·h, or tests the caller's.
func settleConstant(move Move, space Space, f Density) (logC float64, basis Basis, err error) {
	s := &ratioSearch{
		f: f, h: newSource(move.Proposal, space.Dim()), space: space, rng: setUpRand(),
		x: make([]float64, space.Dim()), best: make([]float64, space.Dim()),
		highest: math.Inf(-1), hopeless: math.Inf(1),
	}
	logIntegral := s.sampleEnvelope()
	s.hopeless = logIntegral - math.Log(leastAcceptance)
	// A search stops a little short of the peak, and further short in many dimensions.
	margin := 0.001 * float64(min(space.Dim()*space.Dim(), 50))
	if space.Dim() == 1 && space.Integer[0] && space.Upper[0]-space.Lower[0] < maxEnumerated {
		s.enumerate()
		basis, margin = Proved, 1e-9
	} else {
		s.sampleTarget()
		s.followRays()
		s.approachBounds()
		s.climb()
	}

	logC = s.highest + margin
	point := space.describePoint(s.best)
	switch {
	case math.IsInf(s.highest, 1):
		return 0, 0, Refuse("proposal", "the envelope %v misses part of the target's support, at %s", move.Proposal, point)
	case math.IsInf(logIntegral, -1):
		return 0, 0, Refuse("proposal", "the envelope %v is hopeless: none of %d draws from it has any mass under the target",
			move.Proposal, envelopeDraws)
	case s.highest > s.hopeless:
		return 0, 0, Refuse("proposal", "the envelope %v is too low at %s, where the target is %s times as high: "+
			"it has lighter tails than the target, or fits so badly that fewer than %g of its candidates would be kept",
			move.Proposal, point, formatExp(s.highest), leastAcceptance)
	case move.LogConstant == nil:
		return logC, basis, nil
	}

	logC = *move.LogConstant
	switch {
	case s.highest > logC:
		return 0, 0, errBelowTarget(space, s.best, logC, s.highest-logC)
	case logC > s.hopeless:
		return 0, 0, Refuse("envelope_constant", "with the constant %s the envelope is hopeless: it would keep about %.2g of its candidates, "+
			"and %s is enough", formatExp(logC), math.Exp(logIntegral-logC), formatExp(s.highest+margin))
	case basis == Searched:
		basis = Given
	}
	return logC, basis, nil
}

// ratioSearch looks for the highest log f/h. If the envelope's tails are too light,
// that is far out, and so high that the acceptance rate would be hopeless.
type ratioSearch struct {
	f     Density
	h     Source
	space Space
	rng   *rand.Rand

	x, best []float64
	highest float64
	// hopeless is the height that ends the search, so that the point it names is not absurdly far out.
	hopeless float64
}

// consider returns the log ratio at s.x, less what rounding may have added to it.
func (s *ratioSearch) consider() float64 {
	for i, v := range s.x {
		if s.space.Integer[i] {
			s.x[i] = math.Round(v)
		}
		if math.Abs(v) > searchReach(s.space.Integer[i]) {
			return math.Inf(-1)
		}
	}
	if s.highest > s.hopeless || !s.space.interior(s.x) {
		return math.Inf(-1)
	}
	logF, logH := s.f.LogDensity(s.x), s.h.LogDensity(s.x)
	if !special.IsFinite(logF) || !(logH < math.Inf(1)) {
		return math.Inf(-1)
	}
	ratio := logF - logH
	if special.IsFinite(ratio) {
		ratio -= roundingSlack(logF, logH)
	}
	if ratio > s.highest {
		s.highest = ratio
		copy(s.best, s.x)
	}
	return ratio
}

// sampleEnvelope returns the log of the importance-sampling estimate of f's integral.
func (s *ratioSearch) sampleEnvelope() float64 {
	ratios := make([]float64, envelopeDraws)
	for i := range ratios {
		s.h.Rand(s.rng, s.x)
		ratios[i] = s.consider()
	}
	return floats.LogSumExp(ratios) - math.Log(envelopeDraws)
}

func (s *ratioSearch) sampleTarget() {
	if disperser, ok := s.f.(Disperser); ok {
		for range dispersedDraws {
			disperser.Disperse(s.rng, s.x)
			s.consider()
		}
	}
}

func (s *ratioSearch) enumerate() {
	for i := range int(s.space.Upper[0]-s.space.Lower[0]) + 1 {
		s.x[0] = s.space.Lower[0] + float64(i)
		s.consider()
	}
}

// direction writes the difference of two draws from h, which has h's scale and shape.
func (s *ratioSearch) direction(dst []float64) {
	s.h.Rand(s.rng, dst)
	s.h.Rand(s.rng, s.x)
	floats.Sub(dst, s.x)
}

// followRays looks into the tails, along each axis and in random directions.
func (s *ratioSearch) followRays() {
	n := len(s.x)
	from, direction := slices.Clone(s.best), make([]float64, n)
	for ray := range min(n, rayCount) + min(n*n, rayCount) {
		if ray < min(n, rayCount) {
			clear(direction)
			direction[ray] = 1
		} else {
			s.direction(direction)
		}
		for distance := range ladder(0x1p-8, farthest) {
			for _, sign := range []float64{-1, 1} {
				floats.AddScaledTo(s.x, from, sign*distance, direction)
				s.consider()
			}
		}
	}
}

// approachBounds looks for a target that grows without limit towards an edge.
func (s *ratioSearch) approachBounds() {
	from := slices.Clone(s.best)
	for i := range from {
		for _, bound := range []float64{s.space.Lower[i], s.space.Upper[i]} {
			for share := range ladder(nearest, 1) {
				copy(s.x, from)
				s.x[i] = bound + share*(from[i]-bound)
				s.consider()
			}
		}
	}
}

// climb takes random steps from the best point, longer after a success and shorter
// after a failure. It needs no gradient, and copes with integers, edges and simplexes.
func (s *ratioSearch) climb() {
	direction, length := make([]float64, len(s.x)), 1.0
	for range min(2000*len(s.x), 40_000) {
		s.direction(direction)
		floats.AddScaledTo(s.x, s.best, length, direction)
		if before := s.highest; s.consider() > before {
			length *= 2
		} else if length *= 0.85; length < 1e-14 {
			length = 1
		}
	}
}
