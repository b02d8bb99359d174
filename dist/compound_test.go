package dist

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/hastings/hastings/internal/special"
)

func TestMultivariateDensitiesMatchClosedForms(t *testing.T) {
	// The matrix has determinant 7, and the point is at squared distance q from the centre.
	x, q := []float64{2, 1}, (2*1-2*1*3+4*9)/7.0
	for text, want := range map[string]float64{
		"multivariate_normal([1, -2], [[4, 1], [1, 2]])":                                                math.Exp(-q/2) / (2 * math.Pi * math.Sqrt(7)),
		"multivariate_normal([1, -2], [[4, 0], [0, 9]])":                                                math.Exp(-1.25/2) / (2 * math.Pi * 6),
		"multivariate_t(5, [1, -2], [[4, 1], [1, 2]])":                                                  math.Pow(1+q/5, -3.5) / (2 * math.Pi * math.Sqrt(7)),
		"multivariate_t(1e15, [1, -2], [[4, 1], [1, 2]])":                                               math.Exp(-q/2) / (2 * math.Pi * math.Sqrt(7)),
		"product(exponential(3), poisson(2))":                                                           3 * math.Exp(-6) * 2 * math.Exp(-2),
		"mixture([1, 3], product(uniform(0, 4), uniform(0, 2)), product(uniform(1, 3), uniform(0, 5)))": 0.25/8 + 0.75/10,
	} {
		checkNear(t, text, mustParse(t, text).LogDensity(x), math.Log(want), 1e-13)
	}
	d := mustParse(t, "dirichlet([2, 3, 4])")
	checkNear(t, "dirichlet", d.LogDensity([]float64{0.2, 0.3, 0.5}), math.Log(40320.0/12*0.2*0.09*0.125), 1e-13)
	checkNear(t, "dirichlet off the simplex", d.LogDensity([]float64{0.2, 0.3, 0.6}), -inf, 0)
	checkNear(t, "dirichlet with a negative part", d.LogDensity([]float64{-0.2, 0.7, 0.5}), -inf, 0)
	checkNear(t, "dirichlet with huge shapes", mustParse(t, "dirichlet([2e12, 6e12])").LogDensity([]float64{0.25, 0.75}),
		mustUnivariate(t, "beta(2e12, 6e12)").LogDensity(0.25), 1e-12)
	checkNear(t, "t of dimension 1", mustParse(t, "multivariate_t(3, [1], [[4]])").LogDensity(x[:1]),
		mustUnivariate(t, "student_t(3, 1, 2)").LogDensity(x[0]), 1e-13)
}

func TestMultivariateDensityOfNaNOrInfinity(t *testing.T) {
	for _, text := range append(compounds, "dirichlet([1, 2, 3])") {
		d := mustParse(t, text)
		for _, v := range []float64{math.NaN(), inf, -inf} {
			checkNear(t, fmt.Sprint(text, " at ", v), d.LogDensity(slices.Repeat([]float64{v}, d.Dim())), -inf, 0)
		}
	}
}

// A projection a'X of a normal or t vector is normal or t, with variance or squared scale a'Σa.
func TestProjectionsOfMultivariateDraws(t *testing.T) {
	const dense, diagonal = "[1, -2, 0], [[4, 1, -1], [1, 2, 0.5], [-1, 0.5, 3]])", "[1, -2, 0], [[4, 0, 0], [0, 2, 0], [0, 0, 3]])"
	for text, projection := range map[string]string{
		"multivariate_normal(" + dense:                                          fmt.Sprintf("normal(-3, %v)", math.Sqrt(19)),
		"multivariate_normal(" + diagonal:                                       fmt.Sprintf("normal(-3, %v)", math.Sqrt(15)),
		"multivariate_t(3, " + dense:                                            fmt.Sprintf("student_t(3, -3, %v)", math.Sqrt(19)),
		"multivariate_t(0.5, " + diagonal:                                       fmt.Sprintf("student_t(0.5, -3, %v)", math.Sqrt(15)),
		"product(normal(1, 2), multivariate_normal([-2, 0], [[2, 1], [1, 3]]))": fmt.Sprintf("normal(-3, %v)", math.Sqrt(11)),
		"mixture([1, 3], product(normal(0, 2), normal(0, 1), normal(0, 1)), multivariate_normal(" + dense + ")": fmt.Sprintf("mixture([1, 3], normal(0, 3), normal(-3, %v))", math.Sqrt(19)),
	} {
		d, rng, x := mustParse(t, text), seeded(), make([]float64, 3)
		checkFit(t, text, mustUnivariate(t, projection), 100_000, func() float64 {
			d.Rand(rng, x)
			return x[0] + 2*x[1] - x[2]
		})
	}
}

// A full conditional is normalised, so it is right if it is in proportion to the joint density.
func TestConditionalsFollowTheJointDensity(t *testing.T) {
	rng := seeded()
	for _, text := range compounds[:6] {
		d := mustParse(t, text)
		conditionals, ok := AsConditionals(d)
		if !ok {
			t.Fatalf("%s has no conditionals", text)
		}
		x := make([]float64, d.Dim())
		d.Rand(rng, x)
		for i := range x {
			joint, conditional := alongCoordinate(d, x, i), conditionals.Conditional(x, i)
			for range 5 {
				v := conditional.Rand(rng)
				checkNear(t, fmt.Sprint(text, " coordinate ", i), conditional.LogDensity(v)-conditional.LogDensity(x[i]), joint(v)-joint(x[i]), 1e-12)
			}
		}
	}
	for _, text := range []string{compounds[6], "product(normal(0, 1), " + compounds[6] + ")", "dirichlet([1, 2])"} {
		if _, ok := AsConditionals(mustParse(t, text)); ok {
			t.Errorf("%s claims to have conditionals", text)
		}
	}
}

func TestUnivariateMixtureMatchesClosedForms(t *testing.T) {
	d := mustUnivariate(t, "mixture(weights=[1, 0, 3], uniform(0, 1), normal(0, 1), exponential(2, lower=3))")
	lower, upper := d.Support()
	checkNear(t, "lower end", lower, 0, 0)
	checkNear(t, "upper end", upper, inf, 0)
	checkNear(t, "density", d.LogDensity(4), math.Log(0.75*2)-2, 1e-14)
	checkNear(t, "density in the gap", d.LogDensity(2), -inf, 0)
	checkNear(t, "CDF", d.LogCDF(0.5), math.Log(0.125), 1e-14)
	checkNear(t, "survival", d.LogSurvival(1003), math.Log(0.75)-2000, 1e-14)
	checkNear(t, "quantile", d.Quantile(0.625), 3+math.Ln2/2, 1e-12)
	checkNear(t, "quantile below the gap", d.Quantile(0.2), 0.8, 1e-12)
	checkNear(t, "mass across the gap", LogMass(d, 0.5, 3.5), math.Log(0.125+0.75*(1-1/math.E)), 1e-14)
	valley := mustUnivariate(t, "mixture([1, 1], normal(-40, 1), normal(40, 1))")
	checkNear(t, "mass between far modes", LogMass(valley, -2, 2), special.LogPhi(-38), 1e-14)
}

func TestTruncate(t *testing.T) {
	once, err := Truncate(mustUnivariate(t, "exponential(1, upper=900)"), 800, inf)
	if err != nil {
		t.Fatal(err)
	}
	checkNear(t, "density", once.LogDensity(801), -1, 1e-12)
	checkNear(t, "density outside", once.LogDensity(901), -inf, 0)
	checkNear(t, "median", once.Quantile(0.5), 800+math.Ln2, 1e-14)
	counts := mustUnivariate(t, "poisson(2)")
	checkNear(t, "bounds are inclusive", LogMass(counts, 1, 2), math.Log(4)-2, 1e-14)
	checkNear(t, "no integer in range", LogMass(counts, 1.2, 1.8), -inf, 0)
	if x := RandBetween(seeded(), counts, 1.2, 1.8); !math.IsNaN(x) {
		t.Errorf("a draw from an empty range is %v", x)
	}
	if lower, upper := mustUnivariate(t, "categorical([1, 0, 1, 1, 0, 1], lower=2, upper=5)").Support(); lower != 3 || upper != 4 {
		t.Errorf("the support is from %v to %v, want 3 to 4", lower, upper)
	}
}

func TestIsSymmetric(t *testing.T) {
	for text, want := range map[string]bool{
		"normal(0, 2)": true, "normal(0.5, 2)": false, "student_t(3, 0, 1)": true, "uniform(-6, 6)": true, "uniform(-6, 5)": false,
		"discrete_uniform(-2, 2)": true, "laplace(0, 1, lower=-1, upper=1)": true, "cauchy(0, 1, lower=-1)": false, "gamma(1, 1)": false,
		"multivariate_t(3, [0, 0], [[2, 1], [1, 2]])": true, "multivariate_normal([0, 1], [[2, 1], [1, 2]])": false,
		"product(logistic(0, 1), uniform(-1, 1))": true, "product(normal(1, 1), normal(-1, 1))": false,
		"mixture([1, 5, 1], normal(-2, 1), cauchy(0, 1), normal(2, 1))": true, "mixture([1, 1], uniform(-2, -1), uniform(1, 2))": true,
		"mixture([1, 2], normal(-2, 1), normal(2, 1))": false, "mixture([1, 1], normal(-2, 1), normal(2, 3))": false,
		"mixture([1, 1, 1], normal(-2, 1), normal(2, 1), normal(2, 1))": false, "mixture([1], normal(0, 1), upper=3)": false,
	} {
		if got := IsSymmetric(mustParse(t, text)); got != want {
			t.Errorf("IsSymmetric(%s) = %v", text, got)
		}
	}
}

func TestSimplexes(t *testing.T) {
	for text, want := range map[string]bool{
		"dirichlet([1, 2])": true, "mixture([1, 1], dirichlet([1, 2]), dirichlet([5, 2]))": true, "beta(1, 2)": false, compounds[6]: false,
	} {
		if got := IsSimplex(mustParse(t, text)); got != want {
			t.Errorf("IsSimplex(%s) = %v", text, got)
		}
	}
	if alpha, _ := DirichletAlpha(mustParse(t, "dirichlet([1, 2])")); !slices.Equal(alpha, []float64{1, 2}) {
		t.Errorf("DirichletAlpha = %v", alpha)
	}
}

func TestCovers(t *testing.T) {
	const split = "mixture([1, 1, 0, 1], uniform(0, 1), uniform(3, 5), normal(0, 1), uniform(1, 2))"
	for _, c := range []struct {
		text         string
		i            int
		lower, upper float64
		want         bool
	}{
		{"gamma(1, 1)", 0, 0, inf, true}, {"gamma(1, 1)", 0, -1, 1, false}, {"gamma(1, 1, upper=9)", 0, 0, inf, false},
		{split, 0, 0, 2, true}, {split, 0, 0, 5, false}, {split, 0, 3, 4, true},
		{"product(normal(0, 1), " + split + ")", 0, 0, 5, true}, {"product(normal(0, 1), " + split + ")", 1, 0, 5, false},
		{"categorical([1, 1, 0, 1])", 0, 0.5, 2.5, true}, {"categorical([1, 1, 0, 1])", 0, 1, 4, false},
		{"mixture([1, 1], binomial(3, 0.5), poisson(1, lower=4))", 0, 0, inf, true},
		{"mixture([1, 1], binomial(3, 0.5), poisson(1, lower=5))", 0, 0, inf, false},
	} {
		if got := Covers(mustParse(t, c.text), c.i, c.lower, c.upper); got != c.want {
			t.Errorf("Covers(%s, %d, %v, %v) = %v", c.text, c.i, c.lower, c.upper, got)
		}
	}
}

// The race detector finds any scratch space that clones share.
func TestClonesAreIndependent(t *testing.T) {
	texts := append([]string{"dirichlet([1, 2, 3])"}, compounds...)
	for _, ref := range readReferences(t, "scipy") {
		texts = append(texts, ref.text)
	}
	for _, text := range texts {
		d, totals := mustParse(t, text), [3]float64{}
		var group sync.WaitGroup
		for k, user := range []Distribution{d, d.Clone(), d.Clone().Clone()} {
			group.Go(func() {
				rng, x, grad := seeded(), make([]float64, user.Dim()), make([]float64, user.Dim())
				for range 20 {
					user.Rand(rng, x)
					totals[k] += user.Gradient(x, grad) + grad[0]
				}
			})
		}
		if group.Wait(); totals[1] != totals[0] || totals[2] != totals[0] {
			t.Errorf("%s and its clones give %v", text, totals)
		}
	}
}

func TestCloneKeepsItsFamilyAndParameters(t *testing.T) {
	for _, ref := range readReferences(t, "scipy") {
		if f, params := parametric(t, ref.text); f != nil {
			d := f.New()
			d.Set(params)
			clone := d.Clone()
			d.Set(make([]float64, len(params)))
			checkNear(t, ref.text, clone.LogDensity(ref.rows[0][0]), ref.rows[0][1], 1e-9)
			if got, want := fmt.Sprintf("%T", clone), fmt.Sprintf("%T", d); got != want {
				t.Errorf("the clone of a %s is a %s", want, got)
			}
		}
	}
}
