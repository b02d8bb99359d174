package diag

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// coverage counts the 95% intervals that hold the truth.
type coverage struct{ trials, covered float64 }

func (c *coverage) add(estimate, standardError, truth float64) {
	if c.trials++; math.Abs(estimate-truth) <= 1.96*standardError {
		c.covered++
	}
}

func (c *coverage) check(t *testing.T, name string) {
	t.Helper()
	rate := c.covered / c.trials
	t.Logf("%s: %.3f", name, rate)
	if math.Abs(rate-0.95) > 3.5*math.Sqrt(0.95*0.05/c.trials) {
		t.Errorf("intervals for %s cover %.3f of the time", name, rate)
	}
}

func TestEstimatorIntervalsCover(t *testing.T) {
	rng := seeded(1)
	for name, c := range map[string]struct {
		lengths []int
		phi     float64
	}{
		"equal chains":   {[]int{1500, 1500, 1500, 1500}, 0.8},
		"unequal chains": {[]int{3000, 1100, 5}, 0.5},
		"one antithetic": {[]int{3000}, -0.5},
	} {
		var mean, probability coverage
		for range 800 {
			var x, positive Estimator
			for k, n := range c.lengths {
				chain := autoregressive(rng, 1, n, c.phi)
				x.Add(k, chain[0]...)
				positive.Add(k, mapped(chain, func(v float64) float64 { return max(math.Copysign(1, v), 0) })[0]...)
			}
			a, b := x.Estimate(), positive.Estimate()
			mean.add(a.Mean, a.Error, 0)
			probability.add(b.Mean, b.Error, 0.5)
		}
		mean.check(t, "the mean of "+name)
		probability.check(t, "a probability in "+name)
	}
}

func TestSummaryIntervalsCover(t *testing.T) {
	rng := seeded(2)
	for name, c := range map[string]struct {
		memory int
		phi    float64
	}{"all the draws": {0, 0.6}, "a thinned buffer": {smallMemory / 4, 0.6}} {
		var mean, sd coverage
		for range 800 {
			s := summarise(t, Config{Columns: judged(1), Memory: c.memory}, autoregressive(rng, 4, 1500, c.phi))
			if (s.Stride > 1) != (c.memory > 0) {
				t.Fatalf("%s: stride %d", name, s.Stride)
			}
			mean.add(s.Values[0].Mean, s.Values[0].MeanError, 0)
			sd.add(s.Values[0].SD, s.Values[0].SDError, 1)
		}
		mean.check(t, "the mean of "+name)
		sd.check(t, "the sd of "+name)
	}
}

func TestEstimatorIsExactAndBounded(t *testing.T) {
	var e Estimator
	if got := e.Estimate(); got.Draws != 0 || !math.IsNaN(got.Mean) {
		t.Errorf("an empty estimator gives %+v", got)
	}
	chains := autoregressive(seeded(3), 2, 200_001, 0.5)
	for k, chain := range chains {
		for _, v := range chain {
			e.Add(10*k, 1e-12*v)
		}
	}
	mean, sd := stat.MeanStdDev(slices.Concat(chains...), nil)
	got := e.Estimate()
	if !near(got.Mean, 1e-12*mean, 1e-9) || !near(got.SD, 1e-12*sd, 1e-12) || got.Draws != 400_002 || !near(got.ESS, 400_002.0/3, 0.5) {
		t.Errorf("got %+v, want mean %v and sd %v", got, 1e-12*mean, 1e-12*sd)
	}
	if held := len(e.chains[0].sums); held > mostBatches {
		t.Errorf("a chain holds %d batches", held)
	}
}
