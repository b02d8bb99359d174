package dist

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/hastings/hastings/internal/special"
)

// maxZ is the most standard errors that a statistic may be off. A sound
// generator exceeds it about once in 150,000 checks.
const maxZ = 4.5

// checkFit is Pearson's test of draws against d, in cells cut at d's quantiles.
func checkFit(t *testing.T, what string, d Univariate, n int, draw func() float64) {
	t.Helper()
	probabilities := []float64{20 / float64(n), 0.01, 0.99, 1 - 20/float64(n)}
	for i := range 19 {
		probabilities = append(probabilities, float64(i+1)/20)
	}
	slices.Sort(probabilities)
	_, upper := d.Support()
	var cuts, expected []float64
	reached := 0.0
	for _, p := range probabilities {
		// Draws are rounded to floats, so keep the cuts where those are dense.
		x := min(max(d.Quantile(p), -1e300), 1e300)
		if !d.Discrete() && math.Abs(x) < 1e-300 {
			x = 1e-300
		}
		if !d.Discrete() && upper-x < 1e-13*math.Abs(upper) && special.IsFinite(upper) {
			x = upper - 1e-13*math.Abs(upper)
		}
		if count := float64(n) * math.Exp(d.LogCDF(x)); count-reached >= 10 && float64(n)-count >= 10 {
			cuts, expected, reached = append(cuts, x), append(expected, count-reached), count
		}
	}
	expected = append(expected, float64(n)-reached)
	observed := make([]float64, len(expected))
	for i := range n {
		x := draw()
		if i < 5000 && !special.IsFinite(d.LogDensity(x)) {
			t.Errorf("%s: the draw %v has log density %v", what, x, d.LogDensity(x))
			return
		}
		cell, _ := slices.BinarySearch(cuts, x)
		observed[cell]++
	}
	pearson, df := 0.0, float64(max(len(cuts), 1))
	for i, e := range expected {
		pearson += (observed[i] - e) * (observed[i] - e) / e
	}
	// Wilson and Hilferty's cube root makes the statistic nearly normal.
	if z := (math.Cbrt(pearson/df) - 1 + 2/(9*df)) / math.Sqrt(2/(9*df)); !(z < maxZ) {
		t.Errorf("%s: chi-square is %.1f on %v degrees of freedom", what, pearson, df)
	}
}

func checkMean(t *testing.T, what string, want float64, n int, draw func() float64) {
	t.Helper()
	total, squares := 0.0, 0.0
	for range n {
		e := draw() - want
		total, squares = total+e, squares+e*e
	}
	if !(math.Abs(total) <= maxZ*math.Sqrt(squares)) {
		t.Errorf("%s has mean %v, want %v", what, want+total/float64(n), want)
	}
}

func TestDrawsFitTheirFamily(t *testing.T) {
	texts := []string{
		"normal(0, 1, lower=-0.5, upper=1.2)", "normal(0, 1, lower=0.2, upper=0.9)", "normal(3, 2, upper=2)",
		"gamma(1, 1)", "student_t(1.5, 0, 1)", "categorical([5, 0, 1, 2, 90], upper=4)", "discrete_uniform(-1e15, 1e15)",
		"hypergeometric(1e7, 2e7, 5e6, 2)", "poisson(1e15)", "uniform(1e-12, 2e-12)",
		"mixture([0.3, 0.7], normal(0, 1), normal(5, 1))", "mixture([1, 1], poisson(1), binomial(30, 0.9), lower=4, upper=23)",
		"mixture([1, 2], normal(-30, 1), normal(30, 1), lower=-1, upper=1)", "mixture([1, 1], uniform(0, 1), uniform(3, 5))",
	}
	for _, ref := range readReferences(t, "scipy", "mpmath") {
		texts = append(texts, ref.text)
	}
	for _, text := range texts {
		d, rng, n := mustUnivariate(t, text), seeded(), 100_000
		if cut, ok := d.(*truncated); ok && cut.mass < -4 {
			n = 4000 // These are drawn by inversion, which is slower.
			if _, ok := cut.base.(*normal); ok {
				n = 100_000
			}
		}
		checkFit(t, text, d, n, func() float64 { return d.Rand(rng) })
	}
}

// The constants of a hat and its squeeze matter most at the smallest mean that uses them.
func TestCountsNearTheSwitchOfMethod(t *testing.T) {
	for _, text := range []string{"poisson(10)", "poisson(35)", "binomial(20, 0.5)", "binomial(1000, 0.01)", "binomial(300, 0.7)"} {
		d, rng := mustUnivariate(t, text), seeded()
		checkFit(t, text, d, 1_000_000, func() float64 { return d.Rand(rng) })
	}
}

// Rejection is exact if the hat is above the mass and the squeeze below it. This
// sees errors in their constants that are too small for a test of fit.
func TestHatsCoverTheMass(t *testing.T) {
	check := func(what string, h hat, logMass func(float64) float64) {
		for u := -0.4995; u < 0.5; u += 0.001 {
			k, height, sure := h.at(u)
			if share := math.Exp(logMass(k)) / height; !(share <= 1 && share >= sure) {
				t.Errorf("%s: the mass at %v is %v of the hat, and the squeeze is %v", what, k, share, sure)
				return
			}
		}
	}
	for mean := 10.0; mean < 1e10; mean *= 1 + 0.001*min(mean, 1000) {
		check(fmt.Sprint("poisson ", mean), poissonHat(mean), (&poisson{mean: mean}).LogDensity)
		for _, p := range []float64{1e-4, 0.2, 0.5} {
			d := binomial{trial{p: p}, math.Ceil(mean / p)}
			check(fmt.Sprint("binomial ", d.n, p), binomialHat(d.n, p), d.logMassOverPeak)
		}
	}
}

// Here about half the draws give up on rejection, and the rest come by inversion.
func TestRandBetweenMixesItsMethodsFairly(t *testing.T) {
	for _, ref := range readReferences(t, "scipy") {
		d, rng := mustUnivariate(t, ref.text), seeded()
		lower, upper := d.Quantile(0.95), d.Quantile(0.995)
		want, err := Truncate(d, lower, upper)
		if err != nil {
			t.Fatal(err)
		}
		checkFit(t, ref.text, want, 1000, func() float64 { return RandBetween(rng, d, lower, upper) })
	}
}

func TestLogGammaRandAtATinyShape(t *testing.T) {
	rng := seeded()
	checkMean(t, "log gamma(0.001)", special.Digamma(0.001), 100_000, func() float64 { return LogGammaRand(rng, 0.001) })
	checkFit(t, "GammaRand(0.001)", mustUnivariate(t, "gamma(0.001, 1)"), 100_000, func() float64 { return GammaRand(rng, 0.001) })
}

func TestDirichletMarginsAreBeta(t *testing.T) {
	for _, alpha := range [][]float64{{2, 3, 0.5}, {0.001, 0.002, 0.001}, {0.2, 0, 0.7}, {1e9, 0.01, 4}} {
		rng, x := seeded(), make([]float64, 3)
		for _, i := range []int{0, 2} {
			margin := mustUnivariate(t, fmt.Sprintf("beta(%v, %v)", alpha[i], alpha[1]+alpha[2-i]))
			checkFit(t, fmt.Sprint("dirichlet ", alpha, i), margin, 50_000, func() float64 {
				RandDirichlet(rng, alpha, x)
				if !near(sum(x), 1, 1e-15) || (x[1] == 0) != (alpha[1] == 0) {
					t.Fatalf("RandDirichlet(%v) = %v", alpha, x)
				}
				return inner(x[i], 0, 1)
			})
		}
	}
}

func TestMultinomialMarginsAreBinomial(t *testing.T) {
	rng, weights, counts := seeded(), []float64{2, 0, 5, 3, 0}, make([]float64, 5)
	for _, n := range []float64{0, 7, 1e9} {
		for i, w := range weights {
			text := fmt.Sprintf("binomial(%v, %v)", n, w/10)
			checkFit(t, text, mustUnivariate(t, text), 20_000, func() float64 {
				if RandMultinomial(rng, n, weights, counts); sum(counts) != n {
					t.Fatalf("%v trials gave the counts %v", n, counts)
				}
				return counts[i]
			})
		}
	}
}

func TestRandIndex(t *testing.T) {
	rng, weights := seeded(), []float64{0, 2, 0, 5, 3, 0}
	checkFit(t, "RandIndex", mustUnivariate(t, "categorical([0, 2, 0, 5, 3, 0])"), 50_000, func() float64 {
		return float64(RandIndex(rng, weights) + 1)
	})
	if i := RandIndex(rng, []float64{0, 0}); i != -1 {
		t.Errorf("with no weight the index is %d, want -1", i)
	}
}
