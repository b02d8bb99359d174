package sampler

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hastings/hastings/dist"
)

// FromDistribution returns a distribution as a target. Its variable is x, or
// x[1], x[2], ... Chains start at draws from it.
func FromDistribution(d dist.Distribution) Target {
	d = d.Clone()
	x := Variable{Name: "x"}
	if d.Dim() > 1 {
		x.Dims = []int{d.Dim()}
	}
	t := &densityTarget{variables: []Variable{x}, space: Space{family: d}, owner: map[int]int{}, hasDensity: true, hasGradient: true}
	_, exact := dist.AsConditionals(d)
	for i := range d.Dim() {
		lower, upper, integer := d.Bounds(i)
		t.space.add(x.ElementName(i), lower, upper, integer)
		if exact {
			t.addConditional(knownConditional{coords: []int{i}})
		}
	}
	t.space.Smooth = !slices.Contains(t.space.Integer, true)
	t.felt = t.space.withoutRemoteBounds()
	t.alpha, _ = dist.DirichletAlpha(d)
	t.open = func() densityFuncs {
		own := d.Clone()
		conditionals, _ := dist.AsConditionals(own)
		return densityFuncs{
			logDensity: own.LogDensity,
			gradient:   own.Gradient,
			scatter:    func(rng *rand.Rand, x []float64, _ int) { own.Rand(rng, x) },
			closedForm: func(x []float64, i int) (dist.Univariate, error) { return conditionals.Conditional(x, i), nil },
		}
	}
	return t
}

// withoutRemoteBounds drops each bound that is very far from a distribution's
// draws, as the log of the distance to it would round their differences away.
func (s Space) withoutRemoteBounds() Space {
	const draws, remote = 32, 1e6
	if s.simplex() {
		return s
	}
	rng, x := setUpRand(), make([]float64, s.Dim())
	least, most := slices.Clone(s.Upper), slices.Clone(s.Lower)
	for range draws {
		s.family.Rand(rng, x)
		for i, v := range x {
			least[i], most[i] = min(least[i], v), max(most[i], v)
		}
	}
	s.Lower, s.Upper = slices.Clone(s.Lower), slices.Clone(s.Upper)
	for i := range x {
		far := remote * (most[i] - least[i])
		if least[i]-s.Lower[i] > far && !s.Integer[i] {
			s.Lower[i] = math.Inf(-1)
		}
		if s.Upper[i]-most[i] > far && !s.Integer[i] {
			s.Upper[i] = math.Inf(1)
		}
	}
	return s
}

func (s *Space) add(name string, lower, upper float64, integer bool) {
	s.Names, s.Integer = append(s.Names, name), append(s.Integer, integer)
	s.Lower, s.Upper = append(s.Lower, lower), append(s.Upper, upper)
}

func familyName(d dist.Distribution) string {
	name, _, _ := strings.Cut(d.String(), "(")
	return name
}

// direct draws from a distribution's own generator.
type direct struct{ dist.Distribution }

func (k direct) Step(rng *rand.Rand, s *State, t *Transition) error {
	k.Rand(rng, s.X)
	s.forgetDensity()
	t.Acceptance, t.Accepted = 1, true
	return nil
}

// fill does the work of a step for each point in dst.
func (k direct) fill(rng *rand.Rand, s *State, dst []float64) {
	if single, ok := dist.AsUnivariate(k.Distribution); ok {
		for i := range dst {
			dst[i] = single.Rand(rng)
		}
	} else {
		for x := range slices.Chunk(dst, len(s.X)) {
			k.Rand(rng, x)
		}
	}
	copy(s.X, dst[len(dst)-len(s.X):])
	s.forgetDensity()
}

func (k direct) Persist(*Archive) {}

// dirichletShares is the conditional of some proportions of a Dirichlet: they
// keep their sum, and share it as a Dirichlet with their own weights.
func dirichletShares(alpha []float64, coords []int) knownConditional {
	return knownConditional{coords: coords, draw: func(rng *rand.Rand, x, dst []float64) {
		total := 0.0
		for j, i := range coords {
			dst[j], total = alpha[i], total+x[i]
		}
		dist.RandDirichlet(rng, dst, dst)
		for j := range dst {
			dst[j] *= min(total, 1)
		}
	}}
}

// checkSampleable refuses a distribution that only its own generator can do
// justice to. A sampler that works from the density would silently lose the part
// of it that floating point cannot tell from an edge.
func checkSampleable(space Space, method Method) error {
	if space.family == nil {
		return nil
	}
	const tolerated = 1 // of probeCount draws
	rng, family, x := setUpRand(), space.family.Clone(), make([]float64, space.Dim())
	lost := 0
	for range min(probeCount, 1+(1<<18)/len(x)) {
		family.Rand(rng, x)
		if i := space.onEdge(x); i >= 0 {
			if lost++; lost > tolerated {
				return Refuse("sampler", "too much of the target's mass is within rounding error of %s = %g "+
					"for %v, or any envelope, to find it; use direct", space.Names[i], x[i], method)
			}
		}
	}
	return nil
}

// edgeWatch does the same for a density with no generator, by watching a chain's draws.
type edgeWatch struct{ draws, onEdge int }

func (w *edgeWatch) watch(env *Env, space Space, x []float64) {
	w.draws++
	if i := space.onEdge(x); i >= 0 {
		if w.onEdge++; w.onEdge > 1+w.draws/10_000 {
			env.Abort(Refuse("target", "too much of its mass is within rounding error of %s = %g to be sampled; "+
				"write the density on a log or logit scale", space.Names[i], x[i]))
		}
	}
}

// onEdge finds a real coordinate of x that is all but on one of its bounds, or
// returns −1. The largest proportion of a simplex may round to 1 without harm.
func (s Space) onEdge(x []float64) int {
	near := func(a, b float64) bool { return math.Abs(a-b) <= max(nearest, 0x1p-52*math.Abs(a)) }
	for i, v := range x {
		if !s.Integer[i] && (math.Abs(v) > 1/nearest || near(v, s.Lower[i]) || near(v, s.Upper[i]) && !s.simplex()) {
			return i
		}
	}
	return -1
}
