package sampler

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/internal/special"
)

// densityTarget is a target that is known only by its density: a distribution, or
// a Go function.
type densityTarget struct {
	variables []Variable
	space     Space
	// open returns one chain's own functions.
	open func() densityFuncs
	// conditionals are the full conditionals that can be drawn exactly.
	conditionals []knownConditional
	// owner gives the place in conditionals of each coordinate that is there.
	owner map[int]int
	// hasDensity and hasGradient say which functions open gives.
	hasDensity, hasGradient bool
	// felt is the space less any bounds that are too remote to be worth transforming away.
	felt Space
	// alpha is set for a Dirichlet, every block of which can be drawn exactly.
	alpha []float64
}

// densityFuncs are on the original scale. Any but scatter may be nil.
type densityFuncs struct {
	logDensity func(x []float64) float64
	gradient   func(x, grad []float64) float64
	// scatter writes a possible start. The more attempts have failed, the further it looks.
	scatter func(rng *rand.Rand, x []float64, attempt int)
	// closedForm gives the conditional of a coordinate that is among the target's conditionals.
	closedForm closedForms
}

func (t *densityTarget) Joint(ctx context.Context) (Space, Density, error) {
	if !t.hasDensity {
		return Space{}, nil, errNoDensity("evaluating the target")
	}
	// The caller has no Guard, and cancels between evaluations.
	return t.space, offer(t.newDensity(NewEnv(context.WithoutCancel(ctx), 0, 0)), t.space), nil
}

func errNoDensity(need string) error {
	return Refuse("sampler", "%s needs a log density, and this target has only full conditionals", need)
}

// plainDensity is one chain's density on the original scale. It answers for what a
// caller's function may not: bounds, values that are not numbers, and cancellation.
type plainDensity struct {
	densityFuncs
	env   *Env
	space Space
	// constrained lists the coordinates that have a bound or must be whole.
	constrained []int
	cost        int
}

func (t *densityTarget) newDensity(env *Env) *plainDensity {
	d := &plainDensity{densityFuncs: t.open(), env: env, space: t.space, cost: 20 * t.space.Dim()}
	for i := range t.space.Names {
		// A distribution knows its own support.
		if t.space.family == nil && (t.space.Integer[i] || t.space.bounded(i)) {
			d.constrained = append(d.constrained, i)
		}
	}
	return d
}

func (s Space) bounded(i int) bool {
	return special.IsFinite(s.Lower[i]) || special.IsFinite(s.Upper[i])
}

// holds reports whether coordinate i can take the value.
func (s Space) holds(i int, value float64) bool {
	return value >= s.Lower[i] && value <= s.Upper[i] && special.IsFinite(value) && (!s.Integer[i] || value == math.Floor(value))
}

func (d *plainDensity) admits(x []float64) bool {
	d.env.Spend(d.cost)
	for _, i := range d.constrained {
		if !d.space.holds(i, x[i]) {
			return false
		}
	}
	return true
}

// orNoMass turns NaN into minus infinity. So it does a pole, which holds no mass
// but would hold a chain for ever.
func orNoMass(logDensity float64) float64 {
	if logDensity < math.Inf(1) {
		return logDensity
	}
	return math.Inf(-1)
}

func (d *plainDensity) LogDensity(x []float64) float64 {
	if !d.admits(x) {
		return math.Inf(-1)
	}
	return orNoMass(d.logDensity(x))
}

func (d *plainDensity) Gradient(x, grad []float64) float64 {
	clear(grad)
	if !d.admits(x) {
		return math.Inf(-1)
	}
	return orNoMass(d.gradient(x, grad))
}

func (d *plainDensity) Disperse(rng *rand.Rand, x []float64) {
	d.scatter(rng, x, rng.IntN(2*nearAttempts))
}

// fullDensity has every method that a kernel may look for.
type fullDensity interface {
	Smooth
	Disperser
}

// gradientFree hides a Gradient method that has nothing behind it.
type gradientFree struct {
	Density
	Disperser
}

func offer(d fullDensity, space Space) Density {
	if space.Smooth {
		return d
	}
	return gradientFree{d, d}
}

// view is a target's density as one kernel sees it: some of the coordinates,
// perhaps transformed, with the others held where Enter found them.
type view struct {
	density *plainDensity
	chart   chart
	// The point on the original scale and its gradient, which a chain's views share.
	x, grad []float64
}

func (v *view) LogDensity(z []float64) float64 {
	logJacobian := v.chart.toOriginal(z, v.x)
	return orNoMass(v.density.LogDensity(v.x) + logJacobian)
}

func (v *view) Gradient(z, grad []float64) float64 {
	logJacobian := v.chart.toOriginal(z, v.x)
	logDensity := v.density.Gradient(v.x, v.grad)
	v.chart.pullBack(z, v.x, v.grad, grad)
	return orNoMass(logDensity + logJacobian)
}

func (v *view) Disperse(rng *rand.Rand, z []float64) {
	v.density.Disperse(rng, v.grad)
	v.chart.toFree(v.grad, z)
	if !allFiniteNumbers(z) {
		clear(z)
	}
}

func (v *view) Enter(whole, part []float64) {
	copy(v.x, whole)
	v.chart.hold(whole)
	v.chart.toFree(whole, part)
}

func (v *view) Leave(part, whole []float64) { v.chart.toOriginal(part, whole) }

// subspace describes some of the coordinates, on their original scale.
func (s Space) subspace(coords []int) Space {
	if len(coords) == s.Dim() && slices.IsSorted(coords) {
		return s
	}
	sub := Space{Smooth: s.Smooth, Conditional: len(coords) < s.Dim()}
	for _, i := range coords {
		sub.Names, sub.Integer = append(sub.Names, s.Names[i]), append(sub.Integer, s.Integer[i])
		sub.Lower, sub.Upper = append(sub.Lower, s.Lower[i]), append(sub.Upper, s.Upper[i])
	}
	return sub
}

func allCoordinates(n int) []int {
	coords := make([]int, n)
	for i := range coords {
		coords[i] = i
	}
	return coords
}
