package htmlreport

import (
	"fmt"
	"math"
	"strconv"
)

// plot is a picture in the units of its data. The template draws it.
type plot struct {
	// Kind is its class in the style sheet.
	Kind, Title string
	X, Y        axis
	Layers      []layer
	// Notes say what is left out or thinned.
	Notes []string
}

type shape string

const (
	line  shape = "line"  // through the points (x, y), broken at NaN
	dots  shape = "dots"  // at the points (x, y)
	band  shape = "band"  // from y to y2, along x
	boxes shape = "boxes" // with corners (x, y) and (x2, y2)
	rug   shape = "rug"   // marks on the bottom edge, at x
)

// layer is marks of one shape and style.
type layer struct {
	Shape        shape
	Class        string
	x, y, x2, y2 []float64
}

func (p *plot) add(l layer) { p.Layers = append(p.Layers, l) }

func (p *plot) notef(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// addLevel rules a line across a linear plot.
func (p *plot) addLevel(y float64) {
	p.add(layer{Shape: line, Class: "level", x: []float64{p.X.low, p.X.high}, y: []float64{y, y}})
}

// addBox appends to a layer of boxes.
func (l *layer) addBox(left, bottom, right, top float64) {
	l.x, l.y, l.x2, l.y2 = append(l.x, left), append(l.y, bottom), append(l.x2, right), append(l.y2, top)
}

// A plot is drawn on a grid of this size, which the browser stretches.
const (
	gridWidth  = 1500
	gridHeight = 500
	rugHeight  = 35
)

// XTicks are those of X, with only the labels that fit where the plot is narrowest.
func (p *plot) XTicks() []tick {
	switch p.Kind {
	case "pair":
		return p.X.spaced(15)
	case "ranks", "autocorrelation":
		return p.X.spaced(18)
	}
	return p.X.spaced(26)
}

// ViewBox is the grid, as SVG writes it.
func (p *plot) ViewBox() string { return fmt.Sprintf("0 0 %d %d", gridWidth, gridHeight) }

// Path is the SVG path of a layer.
func (p *plot) Path(l layer) string {
	pen := pen{plot: p}
	switch l.Shape {
	case line:
		for i := range l.x {
			pen.draw(l.x[i], l.y[i])
		}
	case band:
		for i := range l.x {
			pen.draw(l.x[i], l.y[i])
		}
		for i := len(l.x) - 1; i >= 0; i-- {
			pen.draw(l.x[i], l.y2[i])
		}
	case boxes:
		for i := range l.x {
			pen.down = false
			for _, corner := range [][2]float64{{l.x[i], l.y[i]}, {l.x[i], l.y2[i]}, {l.x2[i], l.y2[i]}, {l.x2[i], l.y[i]}} {
				pen.draw(corner[0], corner[1])
			}
		}
	case dots:
		for i := range l.x {
			if pen.down = false; pen.draw(l.x[i], l.y[i]) {
				pen.text = append(pen.text, "h0"...)
			}
		}
	case rug:
		for _, x := range l.x {
			pen.text = fmt.Appendf(pen.text, "M%.0f %dv-%d", p.X.at(x)*gridWidth, gridHeight, rugHeight)
		}
	}
	return string(pen.text)
}

// pen writes a path in short, relative steps.
type pen struct {
	plot *plot
	text []byte
	x, y int64
	down bool
}

// draw goes to a point, or lifts the pen if there is no such point. A point far
// outside the plot is brought nearer, but stays outside.
func (p *pen) draw(x, y float64) (drawn bool) {
	across, up := p.plot.X.at(x), p.plot.Y.at(y)
	if math.IsNaN(across) || math.IsNaN(up) {
		p.down = false
		return false
	}
	toX, toY := int64(math.Round(clamp(across, -1, 2)*gridWidth)), int64(math.Round((1-clamp(up, -1, 2))*gridHeight))
	if !p.down {
		p.text = append(p.text, 'm') // further pairs of numbers are lines
	}
	for _, step := range [2]int64{toX - p.x, toY - p.y} {
		if step >= 0 && p.text[len(p.text)-1] != 'm' {
			p.text = append(p.text, ' ')
		}
		p.text = strconv.AppendInt(p.text, step, 10)
	}
	p.x, p.y, p.down = toX, toY, true
	return true
}
