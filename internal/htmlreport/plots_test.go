package htmlreport

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

func TestPathsFollowTheAxes(t *testing.T) {
	p := &plot{X: newAxis(linearScale{}, 10, 20, 4, 0), Y: newAxis(logScale{}, 1, 100, 3, 0)}
	nan := math.NaN()
	for want, l := range map[string]layer{
		"m0 500 750-250m750-250":       {Shape: line, x: []float64{10, 15, 17, 20}, y: []float64{1, 10, nan, 100}},
		"m0 500 0-250 750 0 0 250":     {Shape: boxes, x: []float64{10}, y: []float64{1}, x2: []float64{15}, y2: []float64{10}},
		"m0 500 1500 0 0-500-1500 250": {Shape: band, x: []float64{10, 20}, y: []float64{1, 1}, y2: []float64{10, 100}},
		"m750 250h0m0-750h0":           {Shape: dots, x: []float64{15, 15}, y: []float64{10, math.Inf(1)}},
		"M300 500v-35":                 {Shape: rug, x: []float64{12}},
	} {
		if got := p.Path(l); got != want {
			t.Errorf("the %s is %q, want %q", l.Shape, got, want)
		}
	}
}

func TestTickLabels(t *testing.T) {
	for want, a := range map[string]axis{
		"−0.2 0 0.2 0.4 0.6;":     newAxis(linearScale{}, -0.21, 0.7, 4, 0),
		"0 0.5 1;":                newAxis(linearScale{}, 0.001, 0.999, 2, 0.02),
		"0 1;":                    countAxis(-0.25, 1.25, 4, 0),
		"1e−20 1e−10 1;log scale": newAxis(logScale{}, 1e-25, 5, 3, 0),
		"−0.002 0 0.002;measured from 1000000000": newAxis(linearScale{}, 1e9-0.003, 1e9+0.003, 3, 0),
		"−100 −10 0 10 100;tails compressed":      newAxis(tailScale{unit: 1}, -120, 120, 4, 0),
	} {
		var labels []string
		for _, tick := range a.Ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " ") + ";" + a.Remark(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCrowdedLabelsAreDropped(t *testing.T) {
	p := &plot{Kind: "pair", X: newAxis(linearScale{}, 0.0011, 0.0015, 4, 0.01)}
	if ticks := p.XTicks(); len(ticks) != 5 || ticks[1].Label != "" || ticks[2].Label != "0.0013" {
		t.Errorf("the ticks are %v", ticks)
	}
}

func TestThinnedTraceShowsEveryExcursion(t *testing.T) {
	// One odd draw in a coloured chain, and one in a chain that only the grey band covers.
	f := fixture{names: []string{"x"}, chains: 10, draws: 30_000, fill: func(rng *rand.Rand, k, i int, row []float64) bool {
		row[0] = rng.NormFloat64()
		if i == 12_345 && (k == 1 || k == 9) {
			row[0] = map[int]float64{1: 9, 9: -11}[k]
		}
		return k == 9 && i == 20_001
	}}
	p := f.first(t).trace()
	reach := find(t, p, band, "c2")
	peak := slices.Index(reach.y2, 9)
	if peak < 0 || reach.x[peak] > 12_346 || reach.x[peak+1] <= 12_346 {
		t.Errorf("the band of chain 2 misses its excursion")
	}
	near(t, "the foot of the other chains' band", slices.Min(find(t, p, band, "others").y), -11, 0)
	if p.Y.at(9) > 1 || p.Y.at(-11) < 0 || len(reach.x) > traceSpans {
		t.Errorf("the axis runs from %v to %v, with %d spans", p.Y.low, p.Y.high, len(reach.x))
	}
	if marks := find(t, p, rug, "divergent").x; len(marks) != 1 || math.Abs(marks[0]-20_002) > 100 {
		t.Errorf("divergences are marked at %v", marks)
	}
	wantText(t, p.Notes[0], "one draw in 100.")
}

func TestDensityStopsAtBoundsAndKeepsItsHeight(t *testing.T) {
	p := independent(20_000, func(rng *rand.Rand) float64 { return 2 + rng.Float64()/2 }).first(t).distribution(nil)
	bars := find(t, p, boxes, "pooled")
	if bars.x[0] < 2 || slices.Max(bars.x2) > 2.5 {
		t.Errorf("the bars run from %v to %v", bars.x[0], slices.Max(bars.x2))
	}
	for _, height := range bars.y2 {
		near(t, "a bar", height, 2, 5*2*math.Sqrt(float64(len(bars.x))/80_000))
	}
	curve := find(t, p, line, "c3")
	for i, x := range curve.x {
		// A kernel averages some 3,000 draws, or half as many at a bound.
		if near(t, "the curve", curve.y[i], 2, 5*2/math.Sqrt(1500)); x < 2 || x > 2.5 {
			t.Errorf("the curve reaches %v", x)
		}
	}
}

func TestHeavyTailsLeaveTheMiddleVisible(t *testing.T) {
	v := independent(5000, func(rng *rand.Rand) float64 { return rng.NormFloat64() / rng.NormFloat64() }).first(t)
	p := v.distribution(nil)
	bars, area := find(t, p, boxes, "pooled"), 0.0
	for i := range bars.x {
		area += (bars.x2[i] - bars.x[i]) * bars.y2[i]
	}
	from, to := bars.x[0], slices.Max(bars.x2)
	near(t, "the area", area, (math.Atan(to)-math.Atan(from))/math.Pi, 5*math.Sqrt(0.04/20_000))
	wantText(t, p.Notes[0], percent(1-area)+" of draws lie outside")
	if y := v.trace().Y; to-from > 40 || y.at(1)-y.at(-1) < 0.05 {
		t.Errorf("the density spans %v, and the quartiles %v of the trace", to-from, y.at(1)-y.at(-1))
	}
}

func TestDiscreteValuesGetBars(t *testing.T) {
	for _, unit := range []float64{1, 1.0 / 3} {
		v := independent(5000, func(rng *rand.Rand) float64 { return unit * float64(rng.IntN(2)+rng.IntN(2)) }).first(t)
		bars := find(t, v.distribution(nil), boxes, "pooled")
		if len(bars.x) != 3 {
			t.Fatalf("there are %d bars", len(bars.x))
		}
		for i, want := range []float64{0.25, 0.5, 0.25} {
			near(t, "a bar's centre", (bars.x[i]+bars.x2[i])/2, unit*float64(i), 1e-12)
			near(t, "its height", bars.y2[i], want, 5*math.Sqrt(0.25/20_000))
		}
	}
}

func TestPointMassIsNotADensity(t *testing.T) {
	p := independent(5000, func(rng *rand.Rand) float64 { return float64(rng.IntN(2)) * rng.NormFloat64() }).first(t).distribution(nil)
	near(t, "the peak", slices.Max(find(t, p, boxes, "pooled").y2), 0.5/math.Sqrt(2*math.Pi), 0.04)
	wantText(t, p.Notes[0], "50% of the draws are exactly 0")
}

func TestAutocorrelationOfLongChains(t *testing.T) {
	// The first needs the unthinned opening of the chain, and the second its whole length.
	for _, c := range []struct{ rho, tolerance float64 }{{0.5, 0.04}, {0.99, 0.16}} {
		f := fixture{names: []string{"x"}, chains: 4, draws: 100_000, fill: func(rng *rand.Rand, _, _ int, row []float64) bool {
			row[0] = c.rho*row[0] + rng.NormFloat64()
			return false
		}}
		curve := find(t, f.first(t).autocorrelation(), line, "c1")
		for i, lag := range curve.x {
			near(t, "the autocorrelation", curve.y[i], math.Pow(c.rho, lag), c.tolerance) // five of Bartlett's errors
		}
		if step, last := curve.x[1], slices.Max(curve.x); math.Pow(c.rho, step) < 0.5 || math.Pow(c.rho, last) > 0.05 {
			t.Errorf("for %v the lags run to %v in steps of %v", c.rho, last, step)
		}
	}
}

func TestRanksShowAChainApart(t *testing.T) {
	p := fixture{names: []string{"x"}, chains: 4, draws: 500, fill: func(rng *rand.Rand, k, _ int, row []float64) bool {
		row[0] = rng.Float64() + map[int]float64{2: 5}[k]
		return false
	}}.first(t).ranks()
	bars := find(t, p, boxes, "c3")
	for bin := range bars.x {
		near(t, "a bar of chain 3", bars.y2[bin]-bars.y[bin], map[bool]float64{true: 0.9}[bin >= 15], 1e-9)
	}
	if tick := p.Y.Ticks[2]; tick.Label != "3" || tick.At < p.Y.at(bars.y[19]) || tick.At > p.Y.at(bars.y2[19]) {
		t.Errorf("the label beside chain 3 is %v", tick)
	}
}

func TestMarginalsHaveTheirBands(t *testing.T) {
	m := &pb.Marginal{Name: "a", Grid: []float64{2, 1}, Density: []float64{0.4, 0.6}, Lower: []float64{0.3, 0.5}, Upper: []float64{0.5, 0.7}}
	edges := find(t, marginal(m), band, "c1 interval")
	if got := slices.Concat(edges.x, edges.y, edges.y2); !slices.Equal(got, []float64{1, 2, 0.5, 0.3, 0.7, 0.5}) {
		t.Errorf("the band is %v", got)
	}
	m.Discrete = true
	bars, whiskers := find(t, marginal(m), boxes, "pooled"), find(t, marginal(m), line, "c1 estimate")
	if got := slices.Concat(bars.y2, whiskers.y[:2]); !slices.Equal(got, []float64{0.6, 0.4, 0.5, 0.7}) {
		t.Errorf("the bars and the first whisker are %v", got)
	}
}
