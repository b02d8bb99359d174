package htmlreport

import (
	"math"
	"slices"
)

const (
	// mostBars is the most integers that get a bar each.
	mostBars = 60
	// fewBars have room for a dot for each chain.
	fewBars = 25
)

// hasFewLevels reports whether the draws keep returning to a few numbers, whole or not.
func (v *value) hasFewLevels() bool {
	levels := len(slices.Compact(slices.Clone(v.sorted)))
	return levels <= fewBars && len(v.sorted) >= 20*levels
}

// levelBars draws a bar at each of the levels.
func (v *value) levelBars(levels []float64) *plot {
	from, to := levels[0], levels[len(levels)-1]
	reach := higher(to-from, 1e-9*math.Abs(from))
	if reach == 0 {
		reach = 1
	}
	spacing := reach / 3
	for i := 1; i < len(levels); i++ {
		spacing = max(min(spacing, levels[i]-levels[i-1]), reach/mostBars)
	}
	p, top := v.bars(levels, 1, spacing)
	p.X, p.Y = newAxis(linearScale{}, from-spacing/2, to+spacing/2, 4, 0.01), heightAxis(top)
	return p
}

// integerBars draws a bar for each integer, or for each run of them if they are
// many, and the truth if it is not nil.
func (v *value) integerBars(from, to float64, t *truth) *plot {
	width := math.Ceil((to - from + 1) / mostBars)
	var centres []float64
	for i := range int((to-from)/width) + 1 {
		centres = append(centres, from+float64(i)*width+(width-1)/2)
	}
	p, top := v.bars(centres, width, width)
	if t != nil {
		steps := layer{Shape: line, Class: "truth"}
		for _, centre := range centres {
			mean := (t.cdf(centre+(width-1)/2) - t.cdf(centre-(width+1)/2)) / width
			steps.x, steps.y = append(steps.x, centre-width/2, centre+width/2), append(steps.y, mean, mean)
			top = max(top, mean)
		}
		p.add(steps)
	}
	if width > 1 {
		p.notef("A bar averages %s integers.", number(width, 15))
	}
	p.X, p.Y = countAxis(from-0.5, from+float64(len(centres))*width-0.5, 4, 0.01), heightAxis(top)
	return p
}

// bars starts a plot of the mean probability of the count values about each
// centre, and gives its height. Spacing is the room for a bar.
func (v *value) bars(centres []float64, count, spacing float64) (p *plot, top float64) {
	probabilities := func(draws []float64) []float64 {
		heights := make([]float64, len(centres))
		for _, x := range draws {
			if i, _ := slices.BinarySearch(centres, x-(count-1)/2); i < len(centres) && centres[i] <= x+(count-1)/2 {
				heights[i] += 1 / count / float64(len(draws))
				top = max(top, heights[i])
			}
		}
		return heights
	}
	pooled := layer{Shape: boxes, Class: "pooled"}
	for i, height := range probabilities(v.sorted) {
		pooled.addBox(centres[i]-0.42*spacing, 0, centres[i]+0.42*spacing, height)
	}
	p = &plot{Kind: "density", Title: "Probability", Layers: []layer{pooled}}
	if len(v.chains) == 1 || len(centres) > fewBars {
		return p, top
	}
	for k, c := range v.coloured() {
		marks := layer{Shape: dots, Class: c.class(), y: probabilities(finiteOnly(slices.Clone(c.kept)))}
		for _, centre := range centres {
			marks.x = append(marks.x, centre+0.7*spacing*((float64(k)+0.5)/float64(len(v.coloured()))-0.5))
		}
		p.add(marks)
	}
	return p, top
}
