package htmlreport

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

func TestVerdicts(t *testing.T) {
	run := independent(1000, (*rand.Rand).NormFloat64).run(t)
	run.Start.Plan = &pb.Plan{Steps: []string{"Draw x directly."}}
	wantText(t, render(t, run), "No sign of trouble", "4 chains of 1,000 draws, from seed 7.", "<li>Draw x directly.</li>",
		fmt.Sprintf("<td>%.3f</td>", run.Summary.Values[0].Rhat), "Trace", "Density", "Ranks by chain", "Autocorrelation")
	run.Start.Plan.Warnings = []string{"y is unused."}
	wantText(t, render(t, run), "with caution", "<b>Warning:</b> y is unused.")
	run.Summary.Trustworthy, run.Summary.Warnings = false, []*pb.Warning{{Message: "Mild."}, {Message: "Grave.", Grave: true}}
	wantText(t, render(t, run), "Do not trust", "<ul><li><b>Serious:</b> Grave.")
}

func TestManyValuesComeWorstFirstOnASmallPage(t *testing.T) {
	f := fixture{chains: 4, draws: 400, fixed: true, fill: func(rng *rand.Rand, k, i int, row []float64) bool {
		slow := 0.95*row[700] + rng.NormFloat64()
		for j := range row {
			row[j] = rng.NormFloat64()
		}
		row[0], row[700], row[800] = 3, slow, row[800]+float64(k)
		if i == 5 {
			row[900] = math.Inf(1)
		}
		return row[500] < -2.5
	}}
	for j := range 1000 {
		f.names = append(f.names, fmt.Sprintf("b[%d]", j))
	}
	f.names[333] = "tau"
	run := f.run(t)
	p := newPage(run)
	var names []string
	for _, v := range p.Values {
		names = append(names, v.Name)
	}
	if !slices.Equal(names[:3], []string{"b[900]", "b[800]", "b[700]"}) || slices.Contains(names, "b[0]") ||
		!slices.Contains(names, "tau") || p.Table.Rows[1].Name != "b[800]" {
		t.Errorf("the values plotted are %v", names)
	}
	// The value that explains the divergences mixes well, yet leads the pairs.
	panel := p.Pairs.Rows[0][0]
	marks, draws := find(t, panel, dots, "divergent"), find(t, panel, dots, "draws")
	if p.Pairs.Sides[0].Name != "b[500]" || len(marks.x) != run.Record.divergences() || slices.Max(marks.x) >= -2.5 || len(draws.x) != pairedDraws {
		t.Errorf("the pairs start with %s, and mark %v", p.Pairs.Sides[0].Name, marks.x)
	}
	text := render(t, run)
	wantText(t, text, "Only 20 of 1,000 values are plotted", "All 1,000 values", "<th>b[0]</th>",
		"Infinite or not a number: 4 of 1,600 draws", "A dot for each of 998 values")
	if len(text) > 1<<20 {
		t.Errorf("the page has %d bytes", len(text))
	}
}

func TestPairsKeepDrawsTogether(t *testing.T) {
	p := newPage(fixture{names: []string{"a", "b"}, chains: 2, draws: 2000, fill: func(rng *rand.Rand, _, _ int, row []float64) bool {
		row[0] = rng.NormFloat64()
		row[1] = -row[0]
		return rng.IntN(4) == 0
	}}.run(t)).Pairs
	panel := p.Rows[0][0]
	for _, l := range panel.Layers {
		if !slices.EqualFunc(l.x, l.y, func(x, y float64) bool { return x == -y }) {
			t.Errorf("the %s are out of step", l.Class)
		}
	}
	if panel.Title != "-1.00" || p.Divergent >= p.Divergences {
		t.Errorf("the correlation is %s, with %d of %d divergences", panel.Title, p.Divergent, p.Divergences)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const text = `"><b id=user>a & b</b>`
	f := fixture{names: []string{text, text + "2"}, chains: 2, draws: 50, fill: func(rng *rand.Rand, _, _ int, row []float64) bool {
		row[0], row[1] = rng.Float64(), rng.Float64()
		return false
	}}
	run := f.run(t)
	run.Title, run.Notes, run.Start.Plan = text, []string{text}, &pb.Plan{Steps: []string{text}, Warnings: []string{text + "\n  ^"}}
	run.Summary.Estimates = run.Summary.Values
	run.Summary.Marginals = []*pb.Marginal{{Name: text, Grid: []float64{1}, Density: []float64{1}, Lower: []float64{1}, Upper: []float64{1}}}
	page := render(t, run)
	wantText(t, page, "<h1>&#34;&gt;&lt;b id=user&gt;a &amp; b&lt;/b&gt;</h1>")
	if found := regexp.MustCompile(`<b id=user|<script|https?:|url\(|src=`).FindString(page); found != "" {
		t.Errorf("the page has %q", found)
	}
}

// Whatever the draws, the page has no undefined coordinate or label.
func TestAwkwardDraws(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	pools := [][]float64{
		{3}, {0.1}, {nan}, {inf, -inf}, {nan, 2}, {inf, 0.5, 1}, {0, 5e-324}, {1, math.Nextafter(1, 2)}, {1e300},
		{-math.MaxFloat64, math.MaxFloat64}, {0, 1 << 51}, {1e-300, 1, 1e300}, {0, 0, 0, 0, 0, 0, 1},
	}
	for _, pool := range pools {
		for _, size := range [][2]int{{1, 1}, {1, 2}, {2, 3}, {3, 200}} {
			for _, blur := range []float64{0, 1} {
				f := fixture{names: []string{"x", "y"}, chains: size[0], draws: size[1], fill: func(rng *rand.Rand, _, _ int, row []float64) bool {
					row[0], row[1] = pool[rng.IntN(len(pool))]*(1-blur*rng.Float64()), rng.Float64()
					return rng.IntN(5) == 0
				}}
				run := f.run(t)
				if size[0] != 3 {
					run.Truth = pointwise(func(x float64) float64 { return -x * x })
				}
				_, page, _ := strings.Cut(render(t, run), `<section id="values">`)
				wantText(t, page, "<h3>x</h3>")
				if found := regexp.MustCompile(`.{0,40}(NaN|Inf\b|Zgotmpl)`).FindString(page); found != "" {
					t.Errorf("%v from %v, blurred by %v, gives %q", size, pool, blur, found)
				}
			}
		}
	}
}

func TestConstantsAndUnequalChainsAreExplained(t *testing.T) {
	f := independent(300, func(*rand.Rand) float64 { return 2.5 })
	run := f.run(t)
	run.Record.Add(&pb.Draws{Chain: 2, Iteration: 301, Count: 1, Values: &pb.Values{Values: []float64{2.5}}})
	run.Start = nil
	wantText(t, render(t, run), "Every draw is 2.5.", "The chains differ in length", "do not say whether any diverged")
}
