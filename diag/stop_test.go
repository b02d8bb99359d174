package diag

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// process gives the next draw of one value in one chain, from the last.
type process func(rng *rand.Rand, chain int, last float64) float64

func mixing(phi float64) process {
	return func(rng *rand.Rand, _ int, last float64) float64 {
		return phi*last + math.Sqrt(1-phi*phi)*rng.NormFloat64()
	}
}

func constant(*rand.Rand, int, float64) float64                { return 1 }
func constantApart(_ *rand.Rand, chain int, _ float64) float64 { return float64(chain % 2) }
func twoModes(rng *rand.Rand, chain int, _ float64) float64 {
	return float64(chain%2*10) + rng.NormFloat64()
}
func overflowing(rng *rand.Rand, _ int, _ float64) float64     { return math.Exp(400 * rng.NormFloat64()) }
func roundingNoise(_ *rand.Rand, chain int, _ float64) float64 { return 1 + float64(chain)*0x1p-52 }
func oneStuck(rng *rand.Rand, chain int, _ float64) float64 {
	return float64(min(chain, 1)) * rng.NormFloat64()
}

// rareLabel is nearly always 0, but stays a while when it is 1.
func rareLabel(rng *rand.Rand, _ int, last float64) float64 {
	if rng.Float64() < 0.0001+0.95*last {
		return 1
	}
	return 0
}

// runToStop feeds four chains to a tracker until it says stop, and returns the counts at which it checked.
func runToStop(t *testing.T, seed uint64, config Config, values ...process) (Decision, *Summary, []int) {
	t.Helper()
	if config.Chains = 4; config.Columns == nil {
		config.Columns = judged(len(values))
	}
	tracker, rng := must(NewTracker(config)), seeded(seed)
	last := make([]float64, 4*len(values))
	for checks := []int{0}; ; {
		next := tracker.NextCheck()
		for k := range 4 {
			var rows []float64
			for range next - checks[len(checks)-1] {
				row := last[k*len(values):][:len(values)]
				for j, step := range values {
					row[j] = step(rng, k, row[j])
				}
				rows = append(rows, row...)
			}
			if early := must(tracker.Check(t.Context())); early != Continue || tracker.NextCheck() != next {
				t.Fatalf("the rule acted with chain %d short of %d draws", k, next)
			}
			tracker.Add(k, rows)
		}
		checks = append(checks, next)
		if decision := must(tracker.Check(t.Context())); decision != Continue {
			return decision, must(tracker.Summary(t.Context())), checks[1:]
		}
	}
}

// kinds lists the kinds of some warnings, the grave ones in capitals.
func kinds(warnings []Warning) string {
	var all []string
	for _, w := range warnings {
		if all = append(all, string(w.Kind)); w.Grave {
			all[len(all)-1] = strings.ToUpper(string(w.Kind))
		}
	}
	return strings.Join(all, " ")
}

func TestStopsSoonAfterTheESS(t *testing.T) {
	for _, phi := range []float64{-0.3, 0, 0.8, 0.98} {
		const runs = 4
		var overshoot, checked float64
		for seed := range uint64(runs) {
			decision, s, checks := runToStop(t, seed, Config{ESS: 4000}, mixing(phi/2), mixing(phi), mixing(phi))
			least := math.Inf(1)
			for _, v := range s.Values {
				if least = min(least, v.BulkESS); v.BulkESS < 4000 || v.TailESS < 400 || v.RHat > 1.01 {
					t.Errorf("phi %v: stopped at %+v", phi, v)
				}
			}
			if decision != Reached || len(s.Warnings) > 0 || s.Draws != checks[len(checks)-1] {
				t.Errorf("phi %v: decision %v after %v, with %+v", phi, decision, checks, s)
			}
			overshoot += least / 4000 / runs
			checked += float64(len(checks)) / runs
		}
		t.Logf("phi %v: %.2f times the ESS, after %.1f checks", phi, overshoot, checked)
		if overshoot > 1.15 || checked > 9 {
			t.Errorf("phi %v: the rule is wasteful", phi)
		}
	}
}

func TestEachConditionHoldsARun(t *testing.T) {
	r := newStopRule(&Config{ESS: 1000, Chains: 4}, nil)
	nan := math.NaN()
	for _, c := range []struct {
		bulk, tail, rHat float64
		passes           bool
	}{{1000, 400, 1.01, true}, {999, 400, 1, false}, {1000, 399, 1, false}, {1000, 400, 1.0101, false}, {1000, nan, 1, true}, {nan, nan, nan, false}} {
		if got := r.shortfall(&finding{Stats: Stats{BulkESS: c.bulk, TailESS: c.tail}, rHat: c.rHat}); (got <= 1) != c.passes {
			t.Errorf("%+v has shortfall %v", c, got)
		}
	}
}

func TestChecksDoNotDependOnCores(t *testing.T) {
	values := slices.Repeat([]process{mixing(0.5)}, 40)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	_, _, want := runToStop(t, 1, Config{ESS: 3000}, values...)
	runtime.GOMAXPROCS(8)
	for range 3 {
		if _, _, got := runToStop(t, 1, Config{ESS: 3000}, values...); !slices.Equal(got, want) {
			t.Errorf("checks at %v on eight cores, %v on one", got, want)
		}
	}
}

func TestWhatHoldsARun(t *testing.T) {
	free, fixed := Column{Name: "z"}, Column{Name: "z", Fixed: true}
	for name, c := range map[string]struct {
		column   Column
		value    process
		config   Config
		decision Decision
		warning  string
	}{
		"fixed constant":        {column: fixed, value: constant, decision: Reached},
		"inferred constant":     {column: free, value: constant, config: Config{InferFixed: true}, decision: Reached},
		"rare label":            {column: fixed, value: rareLabel, decision: Reached},
		"rounding noise":        {column: fixed, value: roundingNoise, decision: Reached},
		"estimate":              {column: Column{Name: "z", Role: Described}, value: twoModes, decision: Reached},
		"free constant":         {column: free, value: constant, decision: Hopeless, warning: "STUCK SHORT-OF-ESS"},
		"constant but apart":    {column: fixed, value: constantApart, decision: Hopeless, warning: "SHORT-OF-ESS HIGH-RHAT LOW-ESS"},
		"one chain stuck":       {column: free, value: oneStuck, decision: Hopeless, warning: "STUCK SHORT-OF-ESS HIGH-RHAT low-ess"},
		"two modes":             {column: free, value: twoModes, decision: Hopeless, warning: "SHORT-OF-ESS HIGH-RHAT LOW-ESS"},
		"overflow":              {column: free, value: overflowing, decision: Hopeless, warning: "NON-FINITE SHORT-OF-ESS"},
		"capped":                {column: free, value: mixing(0.6), config: Config{MaxDraws: 777}, decision: Capped, warning: "SHORT-OF-ESS"},
		"not named, but judged": {column: free, value: twoModes, config: Config{ESSOf: []string{"a"}}, decision: Reached, warning: "HIGH-RHAT LOW-ESS"},
		"named estimate":        {column: Column{Name: "z > 0", Role: Described}, value: twoModes, config: Config{ESSOf: []string{"z>0"}}, decision: Hopeless, warning: "SHORT-OF-ESS"},
	} {
		c.config.ESS, c.config.Columns = 2000, []Column{{Name: "a[1]"}, c.column}
		decision, s, checks := runToStop(t, 1, c.config, mixing(0), c.value)
		if decision != c.decision || kinds(s.Warnings) != c.warning || s.Trustworthy() != (c.warning == "") {
			t.Errorf("%s: decision %v, warnings %v", name, decision, s.Warnings)
		}
		if most := map[Decision]int{Reached: 1000, Capped: 777, Hopeless: 110_000}[decision]; s.Draws > most {
			t.Errorf("%s: checks at %v", name, checks)
		}
	}
}

func TestSlowChainsAreNotGivenUp(t *testing.T) {
	for seed := range uint64(2) {
		if decision, s, checks := runToStop(t, seed, Config{ESS: 400}, mixing(0.9995)); decision != Reached || s.Stride == 1 {
			t.Errorf("decision %v after %v, with stride %d", decision, checks, s.Stride)
		}
	}
}
