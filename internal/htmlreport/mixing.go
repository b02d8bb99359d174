package htmlreport

import (
	"math"
	"slices"
	"strconv"

	"github.com/hastings/hastings/diag"
	"github.com/hastings/hastings/internal/report"
	"github.com/hastings/hastings/internal/special"
)

const (
	// colouredChains is the number of chains that are told apart.
	colouredChains = 8
	// A trace shows every draw of a chain up to this length, and of a longer one
	// at most traceSpans.
	fullTrace  = 1500
	traceSpans = 300
	// A trace with fewer effective draws than this has room for bolder lines.
	fewWiggles = 200
	rankBins   = 20
)

func (c valueChain) class() string { return "c" + strconv.Itoa(c.number%colouredChains+1) }

func (v *value) coloured() []valueChain { return v.chains[:min(len(v.chains), colouredChains)] }

// trace draws each chain against its iteration. Where it cannot show every draw,
// a band shows their range, so that no excursion is hidden.
func (v *value) trace() *plot {
	longest := slices.MaxFunc(v.chains, func(a, b valueChain) int { return a.draws - b.draws })
	p := &plot{Kind: "trace", Title: "Trace", X: countAxis(0, float64(longest.draws), 4, 0.004)}
	if p.Y = v.fullAxis(v.fullScale(), 4, 0.08); v.effectiveDraws() < fewWiggles {
		p.Kind = "trace sparse"
	}
	group := 1
	if longest.draws > fullTrace {
		group = (len(longest.diverged) + traceSpans - 1) / traceSpans
	}
	step := group * v.stride
	var lines []layer
	others, divergences := layer{Shape: band, Class: "others"}, layer{Shape: rug, Class: "divergent"}
	for k, c := range v.chains {
		path, reach, diverged := c.spans(v.column, group)
		divergences.x = append(divergences.x, diverged...)
		if k >= colouredChains {
			others.widen(reach)
			continue
		}
		if lines = append(lines, path); step > 1 {
			p.add(reach)
		}
	}
	if len(others.x) > 0 {
		p.Layers = slices.Insert(p.Layers, 0, others)
	}
	p.Layers = append(p.Layers, lines...)
	if slices.Sort(divergences.x); len(divergences.x) > 0 {
		divergences.x = slices.Compact(divergences.x)
		p.add(divergences)
	}
	if step > 1 {
		p.notef("Lines join one draw in %s. Bands span all draws.", report.Grouped(step))
	}
	return p
}

// spans joins the chain's spans in groups. It gives the first draw of each, their
// range, and the iterations of those that hold a divergence.
func (c valueChain) spans(column, group int) (path, reach layer, diverged []float64) {
	path, reach = layer{Shape: line, Class: c.class()}, layer{Shape: band, Class: c.class()}
	first := c.column(c.first, column)
	low, high := c.extremes(column)
	for from := 0; from < len(first); from += group {
		to, iteration := min(from+group, len(first)), float64(from*c.stride+1)
		path.x, path.y = append(path.x, iteration), append(path.y, first[from])
		least, most := low[from], high[from]
		for i := from; i < to; i++ {
			least, most = lower(least, low[i]), higher(most, high[i])
		}
		if special.IsFinite(least) {
			reach.x, reach.y, reach.y2 = append(reach.x, iteration), append(reach.y, least), append(reach.y2, most)
		}
		if slices.Contains(c.diverged[from:to], true) {
			diverged = append(diverged, iteration)
		}
	}
	if len(path.x) == 1 {
		path.Shape = dots
	}
	return path, reach, diverged
}

// widen makes a band cover another.
func (l *layer) widen(other layer) {
	for i, x := range other.x {
		at, found := slices.BinarySearch(l.x, x)
		if !found {
			l.x, l.y, l.y2 = slices.Insert(l.x, at, x), slices.Insert(l.y, at, other.y[i]), slices.Insert(l.y2, at, other.y2[i])
		}
		l.y[at], l.y2[at] = min(l.y[at], other.y[i]), max(l.y2[at], other.y2[i])
	}
}

// ranks stacks a histogram of ranks for each chain, or for each half of a lone one.
func (v *value) ranks() *plot {
	chains, labels := v.coloured(), []string{"1st", "2nd"}
	p := &plot{Kind: "ranks", Title: "Ranks by half", X: newAxis(linearScale{}, 0, 1, 1, 0)}
	if len(chains) == 1 {
		early, late, half := chains[0], chains[0], len(chains[0].kept)/2
		early.kept, late.kept = early.kept[:half], late.kept[half:]
		chains = []valueChain{early, late}
	} else {
		p.Title, labels = "Ranks by chain", nil
		for _, c := range chains {
			labels = append(labels, strconv.Itoa(c.number+1))
		}
	}
	p.X.Ticks = []tick{{0.1, "lowest"}, {0.88, "highest"}}
	p.Y = axis{scale: linearScale{}, high: float64(len(chains))}
	histograms, tallest := make([][]float64, len(chains)), 1.6/rankBins
	for k, c := range chains {
		histograms[k] = diag.RankHistogram(c.kept, v.sorted, rankBins)
		tallest = max(tallest, slices.Max(histograms[k]))
	}
	height := 0.9 / tallest
	for k, c := range chains {
		floor, bars := float64(len(chains)-1-k), layer{Shape: boxes, Class: c.class()}
		for bin, share := range histograms[k] {
			bars.addBox((float64(bin)+0.06)/rankBins, floor, (float64(bin)+0.94)/rankBins, floor+share*height)
		}
		p.add(bars)
		p.addLevel(floor + height/rankBins)
		p.Y.Ticks = append(p.Y.Ticks, tick{p.Y.at(floor + 0.35), labels[k]})
	}
	return p
}

const (
	leastLags = 20
	mostLags  = 150 // that are drawn, of however many
)

// autocorrelation draws each chain's, out to where the ESS says it should have died away.
// It returns nil if no chain has one.
func (v *value) autocorrelation() *plot {
	draws := float64(len(v.chains[0].kept) * v.stride)
	reach := leastLags
	if memory := draws * float64(len(v.chains)) / v.EssBulk; special.IsFinite(memory) {
		reach = max(reach, int(min(3*memory, draws/4)))
	}
	// Thinned draws cannot show short lags, but the opening of the chain can.
	stride, series := v.stride, func(c valueChain) []float64 { return c.kept }
	p := &plot{Kind: "autocorrelation", Title: "Autocorrelation by lag"}
	if stride > 1 && reach < leastLags*stride {
		stride, series = 1, func(c valueChain) []float64 { return c.column(c.opening, v.column) }
		p.notef("Draws 1 to %s.", report.Grouped(len(series(v.chains[0]))))
	}
	lags := max(min(reach/stride, len(series(v.chains[0]))/2), 1)
	lowest, missing := -0.1, 0
	for _, c := range v.coloured() {
		correlations, curve := diag.Autocorrelation(series(c), lags), layer{Shape: line, Class: c.class()}
		for lag := 0; lag < len(correlations); lag += (lags + mostLags - 1) / mostLags {
			curve.x, curve.y = append(curve.x, float64(lag*stride)), append(curve.y, correlations[lag])
			lowest = math.Min(lowest, correlations[lag])
		}
		if correlations == nil {
			missing++
		} else {
			p.add(curve)
		}
	}
	if len(p.Layers) == 0 {
		return nil
	}
	p.X, p.Y = countAxis(0, float64(lags*stride), 3, 0.01), newAxis(linearScale{}, lowest, 1, 3, 0.04)
	if p.addLevel(0); missing > 0 {
		p.notef("Undefined for %s: constant or not finite.", report.Count(missing, "chain"))
	}
	return p
}
