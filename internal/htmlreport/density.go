package htmlreport

import (
	"math"
	"slices"

	"github.com/hastings/hastings/internal/special"
)

const (
	// curvePoints is the resolution of a chain's density.
	curvePoints = 120
	// edge is the share of the range in which to look for a bound.
	edge = 0.03
	// atomShare of the draws at one whole number is a point mass, not a density.
	atomShare = 0.05
)

// window is the range that the picture of the distribution covers: that of the
// draws, less any long tails, and widened to take in the bulk of the truth.
func (v *value) window(s scale, t *truth) (from, to float64) {
	from, to = v.lowestOn(s, v.sorted[0]), v.sorted[len(v.sorted)-1]
	if low, high := v.quantile(0.05), v.quantile(0.95); s != (logScale{}) && low < high && (!v.discrete || to-from >= mostBars) {
		reach := 0.75*high - 0.75*low
		if from < low-2*reach {
			from = low - reach
		}
		if to > high+2*reach {
			to = high + reach
		}
	}
	if t != nil && t.quantile(0.05) < from && (s != logScale{} || t.quantile(0.002) > 0) {
		from = t.quantile(0.002)
	}
	if t != nil && t.quantile(0.95) > to {
		to = t.quantile(0.998)
	}
	if v.discrete {
		return math.Floor(from), math.Ceil(to)
	}
	return from, to
}

// distribution draws the pooled draws, each chain's, and the truth if it is not nil.
func (v *value) distribution(t *truth) *plot {
	s := v.bulkScale()
	from, to := v.window(s, t)
	var p *plot
	switch {
	case v.discrete:
		p = v.integerBars(from, to, t)
	case t == nil && v.hasFewLevels(), from == to:
		return v.levelBars(slices.Compact(slices.Clone(v.sorted)))
	default:
		p = v.density(s, from, to, t)
	}
	if outside := 1 - v.shareUpTo(to) + v.shareBelow(from); outside > 1e-9 {
		p.notef("%s of draws lie outside.", percent(outside))
	}
	return p
}

func heightAxis(top float64) axis {
	if !(top > 0) || !special.IsFinite(top) {
		top = 1
	}
	return newAxis(linearScale{}, 0, min(1.06*top, math.MaxFloat64), 3, 0)
}

// density draws a histogram of all the draws and a smooth curve for each chain.
// On a log scale it is the density of the logarithm to base 10.
func (v *value) density(s scale, from, to float64, t *truth) *plot {
	p := &plot{Kind: "density", Title: "Density", X: newAxis(s, from, to, 4, 0.02)}
	g := grid{scale: s, low: s.forward(from), high: s.forward(to), atom: v.atom()}
	spread := g.spread(v.sorted)
	// The rule of Freedman and Diaconis, for the effective number of draws.
	bins := int(clamp(1/(2.7*spread*math.Pow(v.effectiveDraws(), -1.0/3)), 20, 80))
	bars := layer{Shape: boxes, Class: "pooled"}
	for i, height := range g.histogram(v.sorted, bins, 0) {
		bars.addBox(g.point(float64(i)/float64(bins)), 0, g.point(float64(i+1)/float64(bins)), height)
	}
	p.add(bars)
	top := slices.Max(bars.y2)
	ceiling := 2.5 * top // a stuck chain or a pole must not flatten the rest
	if t == nil && len(v.chains) > 1 {
		// Silverman's rule.
		bandwidth := 0.9 * spread * math.Pow(float64(len(v.chains[0].kept)), -0.2)
		// An end at which the draws stop abruptly is taken for a bound.
		boundedLow := v.shareBelow(from) == 0 && v.shareUpTo(g.point(edge)) > edge/5
		boundedHigh := v.shareUpTo(to) == 1 && v.shareBelow(g.point(1-edge)) < 1-edge/5
		for _, c := range v.coloured() {
			curve := g.smooth(finiteOnly(slices.Clone(c.kept)), bandwidth, boundedLow, boundedHigh)
			curve.Class = c.class()
			p.add(curve)
			top = max(top, slices.Max(curve.y))
		}
	}
	if t != nil {
		curve := t.curve(g)
		p.add(curve)
		top, ceiling = max(top, slices.Max(curve.y)), 1.5*top
	}
	top = min(top, ceiling)
	if !math.IsNaN(g.atom) {
		p.add(layer{Shape: line, Class: "atom", x: []float64{g.atom, g.atom}, y: []float64{0, top}})
		p.notef("%s of the draws are exactly %s, at the upright line.", percent(v.shareUpTo(g.atom)-v.shareBelow(g.atom)), number(g.atom, 15))
	}
	p.Y = heightAxis(top)
	return p
}

// atom is a whole number on which all the chains often rest, or NaN.
func (v *value) atom() float64 {
	for p := atomShare / 2; p < 1; p += atomShare {
		x := v.quantile(p)
		if whole(x) && v.shareUpTo(x)-v.shareBelow(x) >= atomShare &&
			!slices.ContainsFunc(v.chains, func(c valueChain) bool { return !slices.Contains(c.kept, x) }) {
			return x
		}
	}
	return math.NaN()
}

// grid divides a range evenly on a linear or a log scale.
type grid struct {
	scale     scale
	low, high float64
	// atom is left out of all densities.
	atom float64
}

func (g grid) share(x float64) float64 { return axis{scale: g.scale, low: g.low, high: g.high}.at(x) }

// point is the inverse of share.
func (g grid) point(share float64) float64 {
	x := g.low*(1-share) + g.high*share
	if g.scale == (logScale{}) {
		return math.Pow(10, x)
	}
	return x
}

// spread is the sd of a normal distribution whose densest third is as wide as
// that of the draws, as a share of the range. Separate modes hardly inflate it.
func (g grid) spread(sorted []float64) float64 {
	sorted = slices.DeleteFunc(slices.Clone(sorted), func(x float64) bool { return x == g.atom })
	narrowest, third := 1.0, len(sorted)/3
	for i := 0; i+third < len(sorted); i += 1 + third/100 {
		narrowest = lower(narrowest, g.share(sorted[i+third])-g.share(sorted[i]))
	}
	return max(narrowest/0.861, 1e-3)
}

// histogram gives the density in each bin, and in some more beyond each end.
func (g grid) histogram(draws []float64, bins, beyond int) []float64 {
	heights := make([]float64, bins+2*beyond)
	each := float64(bins) / 2 / (g.high/2 - g.low/2) / float64(len(draws))
	for _, x := range draws {
		share := g.share(x)
		bin := math.Floor(share*float64(bins)) + float64(beyond)
		if share == 1 {
			bin--
		}
		if x != g.atom && bin >= 0 && bin < float64(len(heights)) {
			heights[int(bin)] += each
		}
	}
	return heights
}

// smooth is a kernel density estimate, with a bandwidth that is a share of the
// range. The kernels reflect at a bound, where the density would otherwise sag.
func (g grid) smooth(draws []float64, bandwidth float64, reflectLow, reflectHigh bool) layer {
	sd := clamp(bandwidth*curvePoints, 0.7, curvePoints/8)
	reach := int(math.Ceil(4 * sd))
	heights := g.histogram(draws, curvePoints, reach)
	for i := range reach {
		if reflectLow {
			heights[reach-1-i] = heights[reach+i]
		}
		if reflectHigh {
			heights[reach+curvePoints+i] = heights[reach+curvePoints-1-i]
		}
	}
	curve := layer{Shape: line}
	for i := range curvePoints {
		var sum, weights float64
		for j, height := range heights[i : i+2*reach+1] {
			z := float64(j-reach) / sd
			weight := math.Exp(-z * z / 2)
			sum, weights = sum+weight*height, weights+weight
		}
		curve.x, curve.y = append(curve.x, g.point((float64(i)+0.5)/curvePoints)), append(curve.y, sum/weights)
	}
	return curve
}
