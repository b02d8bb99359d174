package sampler

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/hastings/hastings/dist"
)

// probeCount is how many draws a check looks at where bounds alone cannot decide.
const probeCount = 4096

// setUpRand is the generator for checks and set-up, whose results must not vary
// with the seed or with the chain that happens to do the work.
func setUpRand() *rand.Rand { return rand.New(rand.NewPCG(1970, 1953)) }

func checkDimension(proposal dist.Distribution, space Space) error {
	if n := proposal.Dim(); n != 1 && n != space.Dim() {
		return Refuse("proposal", "%v has %d coordinates, but %s has %d", proposal, n, space.describe(), space.Dim())
	}
	return nil
}

// checkCoverage refuses an independence proposal or an envelope (the role) that
// could never offer some part of the target.
func checkCoverage(role string, q dist.Distribution, space Space) error {
	if space.simplex() && !dist.IsSimplex(q) {
		return Refuse("proposal", "the %s %v never lands on the target's support, a simplex; use a dirichlet", role, q)
	}
	if dist.IsSimplex(q) && !space.simplex() {
		return Refuse("proposal", "the %s %v lies on a simplex, and so misses the rest of the target's support", role, q)
	}
	for i, name := range space.Names {
		j := i % q.Dim()
		lower, upper, integer := q.Bounds(j)
		if integer != space.Integer[i] {
			return Refuse("proposal", "the %s %v gives %s, but the support of %s is %s",
				role, q, numberKind(integer), name, numberKind(space.Integer[i]))
		}
		from, to := space.Lower[i], space.Upper[i]
		switch {
		case lower > from || upper < to:
			return Refuse("proposal", "the %s %v misses part of the target's support: it spans %g to %g, and %s spans %g to %g",
				role, q, lower, upper, name, from, to)
		case dist.Covers(q, j, from, to):
		case space.family == nil || dist.Covers(space.family, i, from, to):
			return Refuse("proposal", "the %s %v has a gap within the support of %s, from %g to %g", role, q, name, from, to)
		}
	}
	if space.family == nil {
		return nil
	}
	// Where both have gaps, or the gaps are joint ones, only the points themselves can tell.
	rng, x := setUpRand(), make([]float64, space.Dim())
	target, source := space.family.Clone(), newSource(q, space.Dim())
	for range probeCount {
		target.Rand(rng, x)
		if math.IsInf(source.LogDensity(x), -1) && space.interior(x) {
			return Refuse("proposal", "the %s %v misses part of the target's support, at %s", role, q, space.describePoint(x))
		}
	}
	return nil
}

func numberKind(integer bool) string {
	if integer {
		return "integers"
	}
	return "real numbers"
}

// checkIncrements refuses a random walk that could not go everywhere and come back.
func checkIncrements(move Move, space Space) error {
	q := move.Proposal
	if space.simplex() {
		return Refuse("proposal", "increments from %v leave the target's support, a simplex; set transform", q)
	}
	for i, name := range space.Names {
		_, _, integer := q.Bounds(i % q.Dim())
		if integer && !space.Integer[i] {
			return Refuse("proposal", "the integer increments %v cannot reach the whole support of %s, which is continuous", q, name)
		}
		if integer && move.Tune {
			return Refuse("tune", "the integer increments %v cannot be rescaled; give continuous ones, which are rounded", q)
		}
	}
	steps, reversible := probeSteps(move, space)
	if !reversible {
		return Refuse("proposal", "the increments %v cannot be reversed: they need support on both sides of 0", q)
	}
	locked := ""
	for i, name := range space.Names {
		switch s := steps[i]; {
		case space.Lower[i] == space.Upper[i]:
		case !s.moved:
			return Refuse("proposal", "the increments %v cannot reach the whole support of %s: its steps round to 0 or overshoot its range", q, name)
		case s.divisor > 1:
			return Refuse("proposal", "the increments %v cannot reach the whole support of %s: its reversible steps are all multiples of %g", q, name, s.divisor)
		case s.spacing > 1 && locked != "":
			return Refuse("proposal", "the increments %v cannot reach the whole support: %s and %s would keep in step; allow an increment of 0", q, locked, name)
		case s.spacing > 1:
			locked = name
		}
	}
	return nil
}

// stepPattern sums up the reversible steps of one coordinate.
type stepPattern struct {
	moved bool
	// For an integer: the greatest common divisors of the steps and of their differences.
	divisor, spacing, first float64
}

func probeSteps(move Move, space Space) (steps []stepPattern, reversible bool) {
	n := space.Dim()
	steps = make([]stepPattern, n)
	rng, source, z := setUpRand(), newSource(move.Proposal, n), make([]float64, n)
	for probe := range probeCount {
		source.Rand(rng, z)
		for i := range z {
			z[i] = -z[i]
		}
		if math.IsInf(source.LogDensity(z), -1) || !allFiniteNumbers(z) {
			continue
		}
		for i, step := range z {
			s := &steps[i]
			if space.Integer[i] && !move.Tune {
				step = math.Round(step)
				if !reversible {
					s.first = step
				}
				s.divisor, s.spacing = commonDivisor(s.divisor, step), commonDivisor(s.spacing, step-s.first)
			}
			s.moved = s.moved || move.Tune || step != 0 && math.Abs(step) <= space.Upper[i]-space.Lower[i]
		}
		reversible = true
		if probe >= 64 && !slices.ContainsFunc(steps, func(s stepPattern) bool { return !s.moved || s.divisor > 1 || s.spacing > 1 }) {
			break
		}
	}
	return steps, reversible
}

func commonDivisor(a, b float64) float64 {
	for b != 0 {
		a, b = b, math.Mod(a, b)
	}
	return math.Abs(a)
}

func checkAutoregressive(move Move, space Space) error {
	q, n := move.Proposal, space.Dim()
	switch {
	case len(move.Centre) > 1 && len(move.Centre) != n:
		return Refuse("centre", "it has %d values, but %s has %d coordinates", len(move.Centre), space.describe(), n)
	case len(move.Matrix) != 1 && len(move.Matrix) != n*n:
		return Refuse("matrix", "it has %d values, and needs 1, or %d by %d", len(move.Matrix), n, n)
	case space.simplex():
		return Refuse("proposal", "autoregressive candidates leave the target's support, a simplex; set transform")
	}
	for i, name := range space.Names {
		least, most, integer := q.Bounds(i % q.Dim())
		if integer || space.Integer[i] {
			return Refuse("form", "autoregressive candidates need real numbers, both in %s and from %v", name, q)
		}
		if dist.Covers(q, i%q.Dim(), math.Inf(-1), math.Inf(1)) {
			continue
		}
		// With any other matrix, a bounded innovation cannot undo a move that starts far out.
		if !isReflection(move.Matrix, n) {
			return Refuse("proposal", "not every move by %v can be reversed: "+
				"its support must be all the real numbers, unless the matrix is -1", q)
		}
		// Each end of the support must reflect to within a step of the other. The
		// offset is NaN, and passes, if both ends are infinite.
		if offset := space.Lower[i] + space.Upper[i] - 2*move.centreOf(i); offset > most || offset < least {
			return Refuse("proposal", "reflection about %g, with innovations from %v, cannot reach the whole support of %s",
				move.centreOf(i), q, name)
		}
	}
	return nil
}

func isReflection(matrix []float64, n int) bool {
	for i, b := range matrix {
		if onDiagonal := i%(n+1) == 0; onDiagonal && b != -1 || !onDiagonal && b != 0 {
			return false
		}
	}
	return true
}

func (s Space) simplex() bool { return s.family != nil && dist.IsSimplex(s.family) }

// interior reports whether x is within the bounds, and off those of a real coordinate.
func (s Space) interior(x []float64) bool {
	for i, v := range x {
		onBound := v == s.Lower[i] || v == s.Upper[i]
		if !(v >= s.Lower[i] && v <= s.Upper[i]) || onBound && !s.Integer[i] {
			return false
		}
	}
	return true
}

// describe names the coordinates, for a message.
func (s Space) describe() string {
	return listBriefly(s.Dim(), func(i int) string { return s.Names[i] })
}

// describePoint gives the coordinates of x, for a message.
func (s Space) describePoint(x []float64) string {
	return listBriefly(len(x), func(i int) string { return fmt.Sprintf("%s = %.8g", s.Names[i], x[i]) })
}

func listBriefly(n int, item func(i int) string) string {
	const most = 6
	var items []string
	for i := range min(n, most) {
		items = append(items, item(i))
	}
	if n > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items, ", "), n-most)
	}
	return strings.Join(items, ", ")
}

// formatExp writes the number that has the given log, even if a float cannot hold it.
func formatExp(log float64) string {
	if math.Abs(log) > 700 {
		return fmt.Sprintf("exp(%.6g)", log)
	}
	return strconv.FormatFloat(math.Exp(log), 'g', 6, 64)
}
