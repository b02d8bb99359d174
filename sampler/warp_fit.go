package sampler

import (
	"math"
	"slices"

	"github.com/hastings/hastings/internal/special"
	"github.com/hastings/hastings/internal/vec"
)

const (
	// warpReach is where, in standard deviations, a warped tail is made to match a normal's.
	warpReach = 3.5
	// A smaller bend than the least is not worth its cost. The most suits the log of an
	// exponential; a longer tail is usually a shelf, whose far edge a bend would only steepen.
	leastBend, mostBend = 0.06, 0.6
)

// fitWarps returns a target with its long tails drawn in, and the peak in those
// coordinates. It returns nil if there are no such tails.
func fitWarps(env *Env, target Smooth, mode *peak) (*warpedDensity, *peak) {
	d, dim := &warpedDensity{target: target, x: slices.Clone(mode.x)}, len(mode.x)
	x, scale, root := slices.Clone(mode.x), slices.Clone(mode.scale), slices.Clone(mode.normal.root)
	for j := range dim {
		row := rowOf(root, j, dim)
		sd := math.Sqrt(vec.Dot(row, row))
		line := profile{target: target, mode: mode, along: make([]float64, dim)}
		vec.Affine(line.along, row, 1/sd, 0)
		below, above := line.bend(-1), line.bend(1)
		if longer := max(below, above); longer >= leastBend {
			// A steep side is eased too, but by no more than the other is drawn in.
			eased := func(bend float64) float64 { return max(min(bend, 2*bend), -longer) }
			d.warps = append(d.warps, warp{j, x[j], sd, [2]float64{eased(below), eased(above)}})
			x[j], scale[j] = 0, scale[j]/sd
			copy(row, line.along)
		}
	}
	if len(d.warps) == 0 {
		return nil, nil
	}
	carve(len(d.warps), &d.slopes, &d.rates)
	moved := &peak{climb: climb{x: x, height: mode.height, scale: scale, ledges: []ledge{{x: x, scale: scale}}}}
	if moved.weigh(env, d, &ellipsoid{centre: x, root: root}); moved.normal == nil {
		return nil, nil
	}
	return d, moved
}

// profile follows the log density out from a mode along one coordinate, with the others near their best.
type profile struct {
	target Smooth
	mode   *peak
	along  []float64 // a unit vector, in the standard coordinates of Laplace's approximation
}

// bend is the one that brings a side of the profile to a normal's height at warpReach.
func (p *profile) bend(side float64) float64 {
	distance := warpReach
	for range 4 {
		ratio := warpReach / math.Sqrt(2*max(p.mode.height-p.height(side*distance), 0))
		if distance *= min(max(ratio, 0.5), 2); ratio < 1.05 {
			break
		}
	}
	return min(2*(distance-warpReach)/(warpReach*warpReach), mostBend)
}

// height is the profile so many standard deviations out. The others take one Newton step from their conditional means.
func (p *profile) height(distance float64) float64 {
	normal := p.mode.normal
	var x, z, gradient, step []float64
	carve(len(p.along), &x, &z, &gradient, &step)
	vec.Affine(z, p.along, distance, 0)
	normal.place(x, z)
	height := p.target.Gradient(x, gradient)
	vec.MatVec(step, normal.root, gradient)
	vec.AddScaled(step, -vec.Dot(step, p.along), p.along)
	if gain := vec.Dot(step, step) / 2; gain > 0.2 && special.IsFinite(gain) {
		vec.Add(z, z, step)
		normal.place(x, z)
		height = max(height, p.target.LogDensity(x))
	}
	return height
}
