package htmlreport

import (
	"cmp"
	"math"
	"slices"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/special"
)

// marginal draws a density that the server averaged from full conditionals.
func marginal(m *pb.Marginal) *plot {
	order := make([]int, 0, len(m.Grid))
	for i := range m.Grid {
		if special.IsFinite(m.Grid[i]) && special.IsFinite(m.Density[i]) {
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
