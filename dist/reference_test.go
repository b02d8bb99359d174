package dist

import (
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/hastings/hastings/internal/special"
)

// reference is a distribution with rows of x, log density, log CDF, log
// survival and sometimes the probability whose quantile is x.
type reference struct {
	text string
	rows [][]float64
}

func readReferences(t testing.TB, sources ...string) []reference {
	t.Helper()
	var all []reference
	for _, source := range sources {
		content, err := os.ReadFile("testdata/" + source + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(content)) {
			if line[0] != '\t' {
				all = append(all, reference{text: strings.TrimSpace(line)})
				continue
			}
			var row []float64
			for _, field := range strings.Fields(line) {
				v, err := strconv.ParseFloat(field, 64)
				if err != nil {
					t.Fatal(err)
				}
				row = append(row, v)
			}
			all[len(all)-1].rows = append(all[len(all)-1].rows, row)
		}
	}
	return all
}

func mustParse(t testing.TB, text string) Distribution {
	t.Helper()
	d, err := Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return d
}

func mustUnivariate(t testing.TB, text string) Univariate {
	t.Helper()
	d, ok := AsUnivariate(mustParse(t, text))
	if !ok {
		t.Fatalf("%s is not univariate", text)
	}
	return d
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// near reports whether got is within tolerance of want, relative to want if that is above 1.
func near(got, want, tolerance float64) bool {
	return got == want || special.IsFinite(want) && math.Abs(got-want) <= tolerance*max(1, math.Abs(want))
}

func checkNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !near(got, want, tolerance) {
		t.Errorf("%s = %.15g, want %.15g", what, got, want)
	}
}

func TestDensitiesAndTailsMatchReferences(t *testing.T) {
	tolerances := map[string]float64{"mpmath": 1e-10, "jags": 1e-10, "scipy": 1e-9}
	for source, tolerance := range tolerances {
		for _, ref := range readReferences(t, source) {
			d := mustUnivariate(t, ref.text).Clone()
			for _, row := range ref.rows {
				for i, got := range []float64{d.LogDensity(row[0]), d.LogCDF(row[0]), d.LogSurvival(row[0])} {
					if !near(got, row[i+1], tolerance) {
						name := []string{"LogDensity", "LogCDF", "LogSurvival"}[i]
						t.Errorf("%s: %s(%v) = %.14g, but %s has %.14g", ref.text, name, row[0], got, source, row[i+1])
					}
				}
			}
		}
	}
}

func TestQuantilesMatchReferences(t *testing.T) {
	for _, ref := range readReferences(t, "scipy", "jags") {
		d := mustUnivariate(t, ref.text)
		for _, row := range ref.rows {
			if got := d.Quantile(row[4]); !(math.Abs(got-row[0]) <= 1e-9*math.Abs(row[0])) {
				t.Errorf("%s: Quantile(%v) = %v, want %v", ref.text, row[4], got, row[0])
			}
		}
	}
}

func TestQuantilesInvertExtremeTails(t *testing.T) {
	for _, ref := range readReferences(t, "mpmath") {
		d := mustUnivariate(t, ref.text)
		for _, row := range ref.rows {
			x, p, density := row[0], math.Exp(row[2]), math.Exp(row[1])
			if p < 1e-300 || p > 1-1e-9 || x != 0 && math.Abs(x) < 1e-300 {
				continue
			}
			// An error of 1e-10 in log p moves x by this much.
			tolerance := 1e-10*max(1, -row[2])*math.Exp(row[2]-row[1]) + 1e-15*math.Abs(x)
			if d.Discrete() {
				p, tolerance = p-density/2, 0
			}
			if got := d.Quantile(p); !(math.Abs(got-x) <= tolerance) {
				t.Errorf("%s: Quantile(%v) = %v, want %v", ref.text, p, got, x)
			}
		}
	}
}

func TestDiscreteQuantileAtAJump(t *testing.T) {
	for _, text := range []string{"binomial(10, 0.5)", "poisson(4)", "discrete_uniform(-5, 14)", "categorical([1, 1, 1, 1, 1, 1, 1, 1, 1, 1])"} {
		d := mustUnivariate(t, text)
		for k := 1.0; k < 10; k++ {
			p := math.Exp(d.LogCDF(k))
			if at, past := d.Quantile(p), d.Quantile(p+1e-9); at != k || past != k+1 {
				t.Errorf("%s: the quantiles at and just past P(X ≤ %v) are %v and %v", text, k, at, past)
			}
		}
	}
}

func TestEveryUnivariateFamilyHasReferences(t *testing.T) {
	covered := map[string]bool{}
	for _, ref := range readReferences(t, "scipy") {
		covered[specOf(mustParse(t, ref.text)).name] = true
	}
	for _, f := range Families() {
		if f.Univariate() && !covered[f.Name] {
			t.Errorf("testdata/reference.py has no case for %s", f.Name)
		}
	}
}

func TestSpecialFunctions(t *testing.T) {
	const euler = 0.57721566490153286
	checkNear(t, "Digamma(1)", special.Digamma(1), -euler, 1e-14)
	checkNear(t, "Digamma(1/2)", special.Digamma(0.5), -euler-2*math.Ln2, 1e-14)
	checkNear(t, "Digamma(-1/2)", special.Digamma(-0.5), 2-euler-2*math.Ln2, 1e-14)
	checkNear(t, "Digamma(-1/4) - special.Digamma(3/4)", special.Digamma(-0.25)-special.Digamma(0.75), 4, 1e-14)
	checkNear(t, "Digamma(1e-12)", special.Digamma(1e-12), -1e12-euler, 1e-14)
	checkNear(t, "Probit(0.975)", Probit(0.975), 1.959963984540054, 1e-14)
	checkNear(t, "LogPhi(Probit(5e-324))", special.LogPhi(Probit(5e-324)), -1074*math.Ln2, 1e-14)
	if !math.IsNaN(special.Digamma(-3)) || !math.IsNaN(Probit(1.5)) || Probit(0) != -inf || Probit(1) != inf {
		t.Error("Digamma or Probit is wrong at the edge of its domain")
	}
}
