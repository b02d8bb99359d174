package diag

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// numbers is a list that R wrote as text, which can hold NA and Inf.
type numbers []float64

func (n *numbers) UnmarshalText(text []byte) error {
	for field := range strings.FieldsSeq(strings.ReplaceAll(string(text), "NA", "NaN")) {
		v, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return err
		}
		*n = append(*n, v)
	}
	return nil
}

type reference struct {
	Cases map[string]struct {
		Chains   []numbers
		Expected numbers
	}
	Likelihood numbers
	Criteria   Criteria
}

func readReference(t *testing.T) (r reference) {
	t.Helper()
	text, err := os.ReadFile("testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var statisticNames = []string{"mean", "sd", "mean error", "sd error", "R-hat", "bulk ESS", "tail ESS"}

func flatten(s Stats) []float64 {
	return append([]float64{s.Mean, s.SD, s.MeanError, s.SDError, s.RHat, s.BulkESS, s.TailESS}, s.Quantiles...)
}

func near(got, want, relative float64) bool {
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return got == want || math.IsNaN(got) && math.IsNaN(want)
	}
	return math.Abs(got-want) <= relative*math.Abs(want)
}

func compare(t *testing.T, label string, got, want []float64, relative float64) {
	t.Helper()
	for i := range want {
		if !near(got[i], want[i], relative) {
			name := "quantile"
			if i < len(statisticNames) {
				name = statisticNames[i]
			}
			t.Errorf("%s: %s is %v, want %v", label, name, got[i], want[i])
		}
	}
}

// autoregressive makes stationary chains of variance 1 and lag-1 correlation phi.
func autoregressive(rng *rand.Rand, chains, draws int, phi float64) [][]float64 {
	all := make([][]float64, chains)
	for k := range all {
		all[k] = make([]float64, draws)
		x, noise := rng.NormFloat64(), math.Sqrt(1-phi*phi)
		for i := range all[k] {
			x = phi*x + noise*rng.NormFloat64()
			all[k][i] = x
		}
	}
	return all
}

func mapped(chains [][]float64, f func(float64) float64) [][]float64 {
	out := make([][]float64, len(chains))
	for k, chain := range chains {
		for _, v := range chain {
			out[k] = append(out[k], f(v))
		}
	}
	return out
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func TestStatisticsMatchPosterior(t *testing.T) {
	cases := readReference(t).Cases
	if len(cases) == 0 {
		t.Fatal("the reference has no cases")
	}
	for name, c := range cases {
		var chains [][]float64
		for _, chain := range c.Chains {
			chains = append(chains, chain)
		}
		compare(t, name, flatten(Describe(chains, []float64{0, 0.025, 1.0 / 3, 0.5, 0.95, 1})), c.Expected, 1e-9)
	}
}

func TestTooFewDrawsAreUndefined(t *testing.T) {
	for draws := range 4 {
		s := Describe(autoregressive(seeded(1), 4, draws, 0), []float64{0.5})
		if !math.IsNaN(s.RHat) || !math.IsNaN(s.BulkESS) || !math.IsNaN(s.MeanError) || math.IsNaN(s.Mean) != (draws == 0) {
			t.Errorf("%d draws give %+v", draws, s)
		}
	}
	if s := Describe(nil, nil); !math.IsNaN(s.Mean) {
		t.Errorf("no chains give %+v", s)
	}
}

func TestScaleChangesNoDiagnostic(t *testing.T) {
	// An odd count has one middle draw. With two, rounding decides whether they tie when folded.
	chains := autoregressive(seeded(2), 3, 1001, 0.6)
	plain := flatten(Describe(chains, nil))
	for _, scale := range []float64{1e-12, 1e-300, 1e300, -1} {
		want := slices.Clone(plain)
		want[0] *= scale
		for i := 1; i < 4; i++ {
			want[i] *= math.Abs(scale)
		}
		got := flatten(Describe(mapped(chains, func(v float64) float64 { return v * scale }), nil))
		if scale < 0 {
			want = want[:6] // a draw that equals a quantile changes sides
		}
		compare(t, "scaled", got, want, 1e-10)
	}
}

func TestLargeMeanLosesNothing(t *testing.T) {
	// Rounding first makes the shift exact.
	chains := mapped(autoregressive(seeded(3), 4, 1000, 0.6), func(v float64) float64 { return v + 1e9 - 1e9 })
	want := flatten(Describe(chains, nil))
	want[0] += 1e9
	got := flatten(Describe(mapped(chains, func(v float64) float64 { return v + 1e9 }), nil))
	compare(t, "shifted", got, want, 1e-12)
	if got[0] != want[0] {
		t.Errorf("the mean is %v, want %v", got[0], want[0])
	}
}

func TestSortOrdersAnyDraws(t *testing.T) {
	rng := seeded(4)
	for name, draw := range map[string]func() float64{
		"normal":      rng.NormFloat64,
		"cauchy":      func() float64 { return rng.NormFloat64() / rng.NormFloat64() },
		"every scale": func() float64 { return math.Ldexp(2*rng.Float64()-1, rng.IntN(2090)-1066) },
		"full range":  func() float64 { return (2*rng.Float64() - 1) * math.MaxFloat64 },
		"subnormal":   func() float64 { return float64(rng.IntN(99)-50) * math.SmallestNonzeroFloat64 },
		"few values":  func() float64 { return math.Copysign(float64(rng.IntN(3)), rng.NormFloat64()) },
		"clusters":    func() float64 { return float64(rng.IntN(3))*1e6 + 1e-7*rng.Float64() },
	} {
		for _, n := range []int{1, 2, 25, 1000, 30_000} {
			var a analyser
			a.reset(1, n)
			for i := range a.x {
				a.x[i] = draw()
			}
			if !a.sort() || !slices.Equal(a.sorted, slices.Sorted(slices.Values(a.x))) {
				t.Errorf("%d %s draws are not sorted", n, name)
			}
		}
	}
}

func TestEffectiveSizeOfKnownProcess(t *testing.T) {
	const draws, runs = 20_000, 16
	rng := seeded(5)
	for _, phi := range []float64{-0.5, 0, 0.9, 0.99} {
		sizes := make([]float64, runs)
		for i := range sizes {
			sizes[i] = Describe(autoregressive(rng, 4, draws, phi), nil).BulkESS
		}
		mean, sd := stat.MeanStdDev(sizes, nil)
		if want := 4 * draws * (1 - phi) / (1 + phi); math.Abs(mean-want) > 4*sd/math.Sqrt(runs) {
			t.Errorf("phi %v: ESS is %.0f with sd %.0f, want %.0f", phi, mean, sd, want)
		}
	}
}
