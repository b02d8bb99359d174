package diag

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func judged(values int) []Column {
	columns := make([]Column, values)
	for j := range columns {
		columns[j].Name = fmt.Sprintf("x[%d]", j+1)
	}
	return columns
}

// asRows turns the chains of each value into the rows of each chain.
func asRows(values int, chainsOf func(j int) [][]float64) (rows [][]float64) {
	for j := range values {
		for k, chain := range chainsOf(j) {
			if j == 0 {
				rows = append(rows, make([]float64, values*len(chain)))
			}
			for i, v := range chain {
				rows[k][i*values+j] = v
			}
		}
	}
	return rows
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func filled(config Config, rows [][]float64) *Tracker {
	config.Chains = len(rows)
	tracker := must(NewTracker(config))
	for k, chain := range rows {
		tracker.Add(k, chain)
	}
	return tracker
}

func summarise(tb testing.TB, config Config, rows [][]float64) *Summary {
	return must(filled(config, rows).Summary(tb.Context()))
}

// smallMemory leaves room for about 800 draws of one value in each of four chains.
const smallMemory = 1 << 20

func TestTrackerAgreesWithDescribe(t *testing.T) {
	rng := seeded(1)
	values := [][][]float64{autoregressive(rng, 3, 501, 0.3), autoregressive(rng, 3, 501, 0.8), autoregressive(rng, 3, 501, 0)}
	columns := judged(3)
	columns[1].Role, columns[2].Role = Ignored, Described
	rows := asRows(3, func(j int) [][]float64 { return values[j] })
	rows[1] = append(rows[1], 7, 7, 7) // a draw that the other chains lack
	s := summarise(t, Config{Columns: columns, Quantiles: []float64{0.1}}, rows)
	if s.Draws != 501 || s.Stride != 1 || len(s.Values) != 2 || s.Values[1].Name != "x[3]" {
		t.Fatalf("the summary is %+v", s)
	}
	compare(t, "first", flatten(s.Values[0]), flatten(Describe(values[0], []float64{0.1})), 0)
	compare(t, "third", flatten(s.Values[1]), flatten(Describe(values[2], []float64{0.1})), 0)
}

func TestThinnedSummary(t *testing.T) {
	chains := mapped(autoregressive(seeded(2), 4, 50_003, 0.5), func(v float64) float64 { return v + 1e9 })
	for _, extra := range []int{0, 9000} {
		fed := slices.Clone(chains)
		fed[2] = append(slices.Clone(fed[2]), make([]float64, extra)...)
		s := summarise(t, Config{Columns: judged(1), Memory: smallMemory}, fed)
		if s.Stride == 1 || s.Draws > 50_003 || s.Draws < 49_000 || extra == 0 && s.Draws != 50_003 {
			t.Fatalf("stride %d and %d draws", s.Stride, s.Draws)
		}
		var all []float64
		thinned := make([][]float64, 4)
		for k, chain := range chains {
			for i, v := range chain[:s.Draws] {
				if all = append(all, v-1e9); i%s.Stride == 0 {
					thinned[k] = append(thinned[k], v)
				}
			}
		}
		got := flatten(s.Values[0])
		want := flatten(Describe(thinned, s.Probabilities))
		want[0], want[1], want[2], want[3] = stat.Mean(all, nil)+1e9, stat.StdDev(all, nil), got[2], got[3]
		compare(t, "thinned", got, want, 1e-12)
		if math.Abs(got[0]-want[0]) > 2e-7 {
			t.Errorf("the mean is %v, want %v", got[0], want[0])
		}
	}
}

func TestSummaryDoesNotDependOnBatching(t *testing.T) {
	rng := seeded(3)
	rows := asRows(3, func(int) [][]float64 { return autoregressive(rng, 4, 9001, 0.7) })
	config := Config{Columns: judged(3), Chains: 4, Memory: smallMemory}
	config.Columns[1].Role = LogLikelihood
	want := summarise(t, config, rows)

	tracker := must(NewTracker(config))
	for slices.ContainsFunc(rows, func(r []float64) bool { return len(r) > 0 }) {
		k := rng.IntN(4)
		n := min(3*rng.IntN(1<<rng.IntN(11)), len(rows[k]))
		tracker.Add(k, rows[k][:n])
		if rows[k] = rows[k][n:]; rng.IntN(20) == 0 {
			must(tracker.Progress(t.Context()))
			must(tracker.Summary(t.Context()))
		}
	}
	got := must(tracker.Summary(t.Context()))
	if a, b := fmt.Sprint(got.Values, *got.Criteria), fmt.Sprint(want.Values, *want.Criteria); a != b || got.Stride == 1 {
		t.Errorf("in pieces: %s\nwhole: %s", a, b)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	const values = 20
	tracker := must(NewTracker(Config{Columns: judged(values), Chains: 2, Memory: smallMemory}))
	rows := make([]float64, 1000*values)
	for i := range 2000 {
		tracker.Add(i%2, rows)
		bytes := 0
		for _, h := range tracker.chains {
			bytes += 8*cap(h.buffer.data) + 16*cap(h.batches.sums)
		}
		if bytes > smallMemory/3 {
			t.Fatalf("%d bytes after %d batches", bytes, i)
		}
	}
}

func TestProgressIsCloseToSummary(t *testing.T) {
	for _, phi := range []float64{0, 0.99} {
		tracker := filled(Config{Columns: judged(1)}, autoregressive(seeded(4), 4, 40_000, phi))
		rough, exact := must(tracker.Progress(t.Context())).Values[0], must(tracker.Summary(t.Context())).Values[0]
		// About 600 batch means give an ESS to within 12%.
		if !near(rough.Mean, exact.Mean, 1e-9) || !near(rough.BulkESS, exact.BulkESS, 0.4) || !near(rough.RHat, exact.RHat, 0.01) {
			t.Errorf("phi %v: progress %+v, summary %+v", phi, rough, exact)
		}
	}
}

func TestCriteriaMatchR(t *testing.T) {
	r := readReference(t)
	columns := slices.Repeat([]Column{{Role: LogLikelihood}}, 6)
	s := summarise(t, Config{Columns: columns}, slices.Collect(slices.Chunk([]float64(r.Likelihood), 40*6)))
	list := func(c Criteria) []float64 {
		return []float64{c.MeanDeviance, c.DIC, c.DICPenalty, c.WAIC, c.WAICPenalty, c.WAICError, float64(c.Influential)}
	}
	if !slices.EqualFunc(list(*s.Criteria), list(r.Criteria), func(a, b float64) bool { return near(a, b, 1e-11) }) {
		t.Errorf("got %+v, want %+v", *s.Criteria, r.Criteria)
	}
	if kinds(s.Warnings) != "unreliable-waic" || len(s.Values) > 0 {
		t.Errorf("the summary is %+v", s)
	}
}

func TestBadConfigIsRefused(t *testing.T) {
	beta := []Column{{Name: "beta[1]"}}
	for want, config := range map[string]Config{
		"chains: there must be at least one, not 0":                  {},
		"quantiles: a probability must lie between 0 and 1, not NaN": {Chains: 1, Quantiles: []float64{math.NaN()}},
		"ess: must be positive, not -1":                              {Chains: 1, ESS: -1},
		"ess: no value is monitored":                                 {Chains: 1, ESS: 5},
		"ess_of: names beta, but no ESS":                             {Chains: 1, Columns: beta, ESSOf: []string{"beta"}},
		"bata is not a monitored value; did you mean beta?":          {Chains: 1, Columns: beta, ESS: 5, ESSOf: []string{"bata"}},
		"but may use 1024 MiB":                                       {Chains: 4, Columns: beta, ESS: math.MaxInt},
		"ask for fewer values or chains":                             {Chains: math.MaxInt, Columns: beta},
	} {
		_, err := NewTracker(config)
		if _, ok := errors.AsType[*ConfigError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSummaryCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := filled(Config{Columns: judged(1)}, [][]float64{{1, 2}}).Summary(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
