package diag

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestGoodDrawsAreTrusted(t *testing.T) {
	rng := seeded(1)
	for _, c := range []struct {
		chains, draws, values, runs int
		phi                         float64
	}{{4, 1000, 500, 2, 0.8}, {1, 1000, 50, 20, 0.3}, {4, 10, 3, 200, 0}, {1, 20, 1, 200, 0}, {4, 100, 5, 100, 0}} {
		for range c.runs {
			rows := asRows(c.values, func(int) [][]float64 { return autoregressive(rng, c.chains, c.draws, c.phi) })
			if s := summarise(t, Config{Columns: judged(c.values)}, rows); !s.Trustworthy() {
				t.Errorf("%+v: %v", c, s.Warnings)
			}
		}
	}
}

func TestWarningNamesTheWorstValues(t *testing.T) {
	rng := seeded(2)
	shifts := []float64{0, 1, 3, 1.2, 2, 1.5}
	s := summarise(t, Config{Columns: judged(6)}, asRows(6, func(j int) [][]float64 {
		chains := autoregressive(rng, 4, 1000, 0)
		chains[0] = mapped(chains[:1], func(v float64) float64 { return v + shifts[j] })[0]
		return chains
	}))
	w := s.Warnings[0]
	at := func(part string) int { return strings.Index(w.Message, part) }
	if w.Kind != HighRHat || !w.Grave || at("x[3] (1.") < 0 || at("x[5]") < at("x[3]") || at("x[6]") < at("x[5]") || at("and 2 more") < 0 {
		t.Errorf("the warning is %+v", w)
	}
}

func TestVerdictOnShortAndSlowRuns(t *testing.T) {
	for _, c := range []struct {
		draws int
		phi   float64
		want  string
	}{{0, 0, "FEW-DRAWS"}, {3, 0, "few-draws"}, {1000, 0, ""}, {1000, 0.92, "high-rhat low-ess"}, {1000, 0.998, "HIGH-RHAT LOW-ESS"}} {
		if s := summarise(t, Config{Columns: judged(1)}, autoregressive(seeded(3), 4, c.draws, c.phi)); kinds(s.Warnings) != c.want {
			t.Errorf("%+v: %v", c, s.Warnings)
		}
	}
}

func TestMoves(t *testing.T) {
	for _, c := range []struct {
		divergent, saturated int
		acceptance, phi      float64
		want                 string
	}{
		{acceptance: 0.8, phi: 0.5},
		{acceptance: 0.8, divergent: 100, want: "divergences"},
		{acceptance: 0.8, divergent: 300, want: "DIVERGENCES"},
		{acceptance: 0.8, saturated: 2000, want: "tree-depth"},
		{acceptance: 0.8, phi: 0.9, want: "low-ebfmi"},
		{acceptance: 1e-9, want: "STUCK"},
	} {
		const steps = 20_000
		var m Moves
		for i, energy := range autoregressive(seeded(4), 1, steps, c.phi)[0] {
			m.Add(c.acceptance, c.acceptance > 0.5)
			m.AddTrajectory(2+i%2, i < c.saturated, i < c.divergent, 1e9+energy)
		}
		if got := kinds(JudgeMoves([]Moves{m})); got != c.want {
			t.Errorf("%+v: warnings %q", c, got)
		}
		// E-BFMI is 2(1 - r) for the lag-1 correlation r, whose variance is (1 - phi^2)/steps.
		tolerance := 4 * 2 * math.Sqrt((1-c.phi*c.phi)/steps)
		if math.Abs(m.EBFMI()-2*(1-c.phi)) > tolerance || !near(m.AcceptanceRate(), c.acceptance, 1e-9) || m.MeanTreeDepth() != 2.5 || m.Deepest != 3 {
			t.Errorf("%+v: E-BFMI %v from %+v", c, m.EBFMI(), m)
		}
	}
}

func TestOneOfManyChainsCannotRestApart(t *testing.T) {
	chains := slices.Repeat([][]float64{make([]float64, 100)}, 200)
	chains[7] = slices.Repeat([]float64{1}, 100)
	if s := summarise(t, Config{Columns: []Column{{Name: "z", Fixed: true}}}, chains); s.Trustworthy() {
		t.Errorf("the summary is %+v", s)
	}
}
