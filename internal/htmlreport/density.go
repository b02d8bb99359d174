package htmlreport

import (
	"cmp"
	"math"
	"slices"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

const (
	// mostBars is the most integers that get a bar each.
	mostBars = 60
	// curvePoints is the resolution of a chain's density.
	curvePoints = 120
	// atomShare of the draws at one whole number is a point mass, not a density.
	atomShare = 0.05
)

// window is the range that the picture of the distribution covers: that of the
// draws, less any long tails, and widened to take in the bulk of the truth.
func (v *value) window(s scale, t *truth) (from, to float64) {
	from, to = v.sorted[0], v.sorted[len(v.sorted)-1]
	if low, high := v.quantile(0.05), v.quantile(0.95); s != (logScale{}) && low < high && (!v.discrete || to-from >= mostBars) {
		reach := 0.75*high - 0.75*low
		from, to = max(from, low-reach), min(to, high+reach)
	}
	if t != nil {
		if low := t.quantile(0.05); low > 0 || s != (logScale{}) {
			from = min(from, low)
		}
		to = max(to, t.quantile(0.95))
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
	if v.discrete || from == to {
		p = v.probabilities(from, to, t)
	} else {
		p = v.density(s, from, to, t)
	}
	if outside := 1 - v.shareUpTo(to) + v.shareBelow(from); outside > 1e-9 {
		p.notef("%s of the draws lie beyond this range.", percent(outside))
	}
	return p
}

// probabilities draws a bar for each integer, or for each run of them if they are many.
func (v *value) probabilities(from, to float64, t *truth) *plot {
	p := &plot{Kind: "density", Title: "Probability"}
	width := math.Ceil((to - from + 1) / mostBars)
	bars := layer{Shape: boxes, Class: "pooled"}
	var centres []float64
	for i := range int((to-from)/width) + 1 {
		left := from + float64(i)*width
		centre := left + (width-1)/2
		bars.addBox(centre-0.42*width, 0, centre+0.42*width, (v.shareUpTo(left+width-1)-v.shareBelow(left))/width)
		centres = append(centres, centre)
	}
	p.add(bars)
	top := slices.Max(bars.y2)
	for k, c := range v.coloured() {
		marks := layer{Shape: dots, Class: c.class(), y: make([]float64, len(centres))}
		for _, centre := range centres {
			marks.x = append(marks.x, centre+0.7*width*((float64(k)+0.5)/float64(len(v.coloured()))-0.5))
		}
		for _, x := range c.kept {
			if bar := math.Floor((x - from) / width); bar >= 0 && bar < float64(len(centres)) {
				marks.y[int(bar)] += 1 / width / float64(len(c.kept))
			}
		}
		if len(v.chains) > 1 {
			p.add(marks)
			top = max(top, slices.Max(marks.y))
		}
	}
	if t != nil {
		steps := layer{Shape: line, Class: "truth exact"}
		for _, centre := range centres {
			mean := (t.cdf(centre+(width-1)/2) - t.cdf(centre-(width+1)/2)) / width
			steps.x, steps.y = append(steps.x, centre-width/2, centre+width/2, math.NaN()), append(steps.y, mean, mean, mean)
			top = max(top, mean)
		}
		p.add(steps)
	}
	if width > 1 {
		p.notef("Each bar is the mean over %s integers.", number(width, 15))
	}
	p.X, p.Y = countAxis(from-0.5, from+float64(len(centres))*width-0.5, 5, 0.01), heightAxis(top)
	return p
}

func heightAxis(top float64) axis {
	if !(top > 0) || !finite(top) {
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
		for _, c := range v.coloured() {
			curve := g.smooth(c.kept, bandwidth, from == v.sorted[0], to == v.sorted[len(v.sorted)-1])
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
		narrowest = min(narrowest, g.share(sorted[i+third])-g.share(sorted[i]))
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
// range. An end at which the draws stop may be a bound, so the kernels reflect there.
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

// marginal draws a density that the server averaged from full conditionals.
func marginal(m *pb.Marginal) *plot {
	order := make([]int, 0, len(m.Grid))
	for i := range m.Grid {
		if finite(m.Grid[i]) && finite(m.Density[i]) {
			order = append(order, i)
		}
	}
	if len(order) == 0 {
		return nil
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(m.Grid[a], m.Grid[b]) })
	curve, edges := layer{Shape: line, Class: "c1 estimate"}, layer{Shape: band, Class: "c1 interval"}
	bars, whiskers, top := layer{Shape: boxes, Class: "pooled"}, layer{Shape: line, Class: "c1 estimate"}, 0.0
	for _, i := range order {
		x, y := m.Grid[i], m.Density[i]
		low, high := lower(y, m.Lower[i]), higher(y, m.Upper[i])
		curve.x, curve.y = append(curve.x, x), append(curve.y, y)
		edges.x, edges.y, edges.y2 = append(edges.x, x), append(edges.y, low), append(edges.y2, high)
		bars.addBox(x-0.42, 0, x+0.42, y)
		whiskers.x, whiskers.y = append(whiskers.x, x, x, math.NaN()), append(whiskers.y, low, high, 0)
		top = max(top, high)
	}
	from, to := curve.x[0], curve.x[len(order)-1]
	p := &plot{Kind: "marginal", Title: "Density of " + m.Name, X: newAxis(linearScale{}, from, to, 5, 0.02), Y: heightAxis(top)}
	if p.Layers = []layer{edges, curve}; len(order) == 1 {
		p.Layers[1].Shape = dots
	}
	if m.Discrete {
		p.Title, p.X, p.Layers = "Probability of "+m.Name, countAxis(from-0.5, to+0.5, 5, 0.01), []layer{bars, whiskers}
	}
	if !m.Exact {
		p.notef("The conditionals were normalised numerically.")
	}
	return p
}
