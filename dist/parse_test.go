package dist

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
)

var spellings = map[string]string{
	" gamma ( rate = 1e0,shape=+3 ,\n upper=9 ) ":     "gamma(shape=3, rate=1, upper=9)",
	"normal(0, sd=.1, upper=Inf, lower=-inf)":         "normal(mean=0, sd=0.1, lower=-inf, upper=inf)",
	"uniform(-1, 0.30000000000000004)":                "uniform(lower=-1, upper=0.30000000000000004)",
	"multivariate_normal([1,2], [[1,0.5],[0.5,1]])":   "multivariate_normal(mean=[1, 2], covariance=[[1, 0.5], [0.5, 1]])",
	"product(f(1, 2), product(poisson(1e-12)))":       "product(f(df1=1, df2=2), poisson(mean=1e-12))",
	"mixture(chi_square(1), weights=[2], lower=1)":    "mixture(weights=[2], lower=1, chi_square(df=1))",
	"mixture([0, 1], bernoulli(1), categorical([1]))": "mixture(weights=[0, 1], bernoulli(p=1), categorical(weights=[1]))",
}

func TestStringIsCanonical(t *testing.T) {
	for text, want := range spellings {
		if got, again := mustParse(t, text).String(), mustParse(t, want).String(); got != want || again != want {
			t.Errorf("%q reads back as %s and then %s, want %s", text, got, again, want)
		}
	}
}

var refusals = map[string]string{
	"":                                    "column 1: expected a name, as in normal(mean=0, sd=1), found the end",
	"gama(shape=1, rate=1)":               `column 1: unknown family "gama"; did you mean gamma?`,
	"mixtrue([1], normal(0, 1))":          "did you mean mixture?",
	"normal(mean=0, sd=-1)":               "column 16: normal: sd must be a positive, finite number, not -1",
	"normal(0, nan)":                      "sd must be a positive, finite number, not NaN",
	"normal(maen=0, sd=1)":                `column 8: normal: unknown parameter "maen"; did you mean mean?`,
	"gamma(shape=1, theta=2)":             "the parameters are shape, rate, lower, upper",
	"gamma(shape=1)":                      "rate is missing",
	"gamma":                               "shape is missing",
	"gamma(1, shape=1)":                   "column 10: gamma: shape is given twice",
	"gamma(rate=1, 2)":                    "argument 2 needs a name, as it follows a named one",
	"exponential(1, 2)":                   "argument 2 needs a name",
	"normal(mean=[1, 2], sd=1)":           "mean must be a single number, not a vector of length 2",
	"normal(0, 1":                         `column 12: expected "," or ")", found the end`,
	"normal(0, 1) x":                      `column 14: expected the end, found "x"`,
	"normal(mean=−1, sd=1)":               `column 13: expected a number, found "−"`,
	"normal(mean=1/2, sd=1)":              `column 14: expected "," or ")", found "/"`,
	"normal(mu, 1)":                       `column 8: normal takes numbers, not "mu"`,
	"normal(1e999, 1)":                    "column 8: the number 1e999 is too large",
	"binomial(n=2.5, p=0.5)":              "n must be a whole number from 0 to 2^53, not 2.5",
	"uniform(2, 2)":                       "lower is 2 and upper is 2",
	"hypergeometric(2, 3, 6, 1)":          "m1 must be at most n1 + n2, which is 5, not 6",
	"categorical([1, -2])":                "weights[2] must be a finite number, 0 or more, not -2",
	"categorical([0, 0])":                 "weights must have a positive, finite sum, not 0",
	"categorical([])":                     "its size must be from 1 to 10000",
	"dirichlet([3])":                      "alpha must have at least 2 elements",
	"dirichlet([1, 2], lower=0)":          `unknown parameter "lower"`,
	"normal(0, 1, lower=2, upper=1)":      "lower must be at most upper, but they are 2 and 1",
	"normal(0, 1, upper=nan)":             "column 14: normal: lower must be at most upper",
	"normal(0, 1, lower=1, upper=1)":      "there is no probability between lower=1 and upper=1",
	"gamma(1, 1, upper=-1)":               "column 13: gamma: there is no probability",
	"normal(0, 1, lower=1e9)":             "too far into the tail",
	"multivariate_normal([0], [[1, 0]])":  "covariance must be a square matrix such as [[1, 0], [0, 1]], not a 1 by 2 matrix",
	"multivariate_normal([0, 0], [[1]])":  "covariance is a 1 by 1 matrix, but mean has length 2",
	"multivariate_normal([0], [[[1]]])":   `column 28: expected a number, found "["`,
	"multivariate_t(3, [0], [[0]])":       "scale[1,1] must be positive, not 0",
	"product()":                           "at least one part",
	"product(1, normal(0, 1))":            "argument 1 needs a name",
	"product(normal(0, 1), beta(1, b=2))": "column 31: beta: unknown parameter",
	"mixture(normal(0, 1))":               "weights is missing",
	"mixture([1, 1], normal(0, 1))":       "weights has length 2, but the number of parts is 1",
	"mixture([0], normal(0, 1))":          "weights must have a positive, finite sum",

	"multivariate_normal([0, 0], [[1, 0], [0]])":                          "column 38: this is a vector of length 1, but the one before is a vector of length 2",
	"multivariate_normal([0, 0], [[1, 0], [inf, 1]])":                     "covariance[2,1] must be a finite number, not +Inf",
	"multivariate_normal([0, 0], [[1, 0.5], [0.2, 1]])":                   "covariance must be symmetric, but [1,2] is 0.5 and [2,1] is 0.2",
	"multivariate_normal([0, 0], [[1, 2], [2, 1]])":                       "covariance must be positive definite, and [[1, 2], [2, 1]] is not",
	"product(normal(0, 1), dirichlet([1, 1]))":                            "part 2 is a Dirichlet distribution",
	"mixture([1, 1], normal(0, 1), poisson(1))":                           "discrete in coordinate 1",
	"mixture([1, 1], normal(0, 1), dirichlet([1, 1]))":                    "part 2 has dimension 2, but part 1 has 1",
	"mixture([1, 1], dirichlet([1, 1]), product(beta(1, 1), beta(1, 1)))": "is a Dirichlet distribution, and the other is not",
}

func checkRefusal(t *testing.T, text, want string) {
	t.Helper()
	if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.80s gives the error %v, want %s", text, err, want)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range refusals {
		checkRefusal(t, text, want)
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string {
		return strings.Repeat("mixture([1], ", depth) + "normal(0, 1)" + strings.Repeat(")", depth)
	}
	deepest := mustParse(t, nested(MaxDepth))
	if _, err := Mixture([]float64{1}, []Distribution{deepest}); err == nil {
		t.Error("Mixture nests past MaxDepth")
	}
	checkRefusal(t, nested(100_000), "nest more than 16 deep")
	checkRefusal(t, "product("+strings.Repeat("poisson(1), ", MaxParts)+"poisson(1))", "there are 1001 parts in all")
	checkRefusal(t, "product("+strings.Repeat("a,", 1_000_000)+"a)", "more than 10000 arguments")
	checkRefusal(t, "categorical(["+strings.Repeat("1,", MaxDim)+"1])", "its size must be from 1 to 10000")
	checkRefusal(t, strings.Repeat(" ", MaxText+1), "the limit is 8388608")
}

func TestParamErrorSurvivesParse(t *testing.T) {
	_, err := Parse("product(normal(0, 1), gamma(2, -1))")
	if fault, ok := errors.AsType[*ParamError](err); !ok || fault.Family != "gamma" || fault.Param != "rate" {
		t.Errorf("the error is %#v", err)
	}
}

func TestMakeCopiesAndChecksItsArguments(t *testing.T) {
	alpha := []float64{1, 2}
	d, err := Make("dirichlet", []Arg{{Name: "alpha", Dims: []int{2}, Values: alpha}})
	if alpha[0] = 9; err != nil || d.String() != "dirichlet(alpha=[1, 2])" {
		t.Errorf("Make gives %v and %v", d, err)
	}
	for _, arg := range []Arg{{Dims: []int{3}, Values: alpha}, {Dims: []int{-1}}, {Values: alpha}, {Dims: []int{1, 1, 2}, Values: alpha}} {
		if _, err := Make("dirichlet", []Arg{arg}); err == nil {
			t.Errorf("Make accepts %v", arg)
		}
	}
}

func TestParseCall(t *testing.T) {
	name, args, err := ParseCall("two-modes(3, at=[[1, 2, 3], [4, 5, 6]])")
	want := []Arg{{Values: []float64{3}}, {Name: "at", Dims: []int{2, 3}, Values: []float64{1, 2, 3, 4, 5, 6}}}
	if name != "two-modes" || !reflect.DeepEqual(args, want) || err != nil {
		t.Errorf("ParseCall gives %s, %v and %v", name, args, err)
	}
	if name, args, err := ParseCall("banana"); name != "banana" || args != nil || err != nil {
		t.Errorf("a bare name gives %s, %v and %v", name, args, err)
	}
	if _, _, err := ParseCall("banana(normal(0, 1))"); err == nil {
		t.Error("ParseCall accepts a nested call")
	}
}

// Whatever parses also reads back, and can be drawn from and evaluated.
func FuzzParse(f *testing.F) {
	for _, seeds := range []map[string]string{spellings, refusals} {
		for text := range seeds {
			f.Add(text)
		}
	}
	for _, text := range compounds {
		f.Add(text)
	}
	for _, ref := range readReferences(f, "mpmath") {
		f.Add(ref.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "column ") {
				t.Errorf("%q gives no column", err)
			}
			return
		}
		if again := mustParse(t, d.String()).String(); again != d.String() {
			t.Errorf("%s reads back as %s", d, again)
		}
		x := make([]float64, d.Dim())
		d.Rand(seeded(), x)
		for i, v := range x {
			if lower, upper, integer := d.Bounds(i); !(v >= lower && v <= upper) || integer && v != math.Floor(v) {
				t.Errorf("%s draws %v", d, x)
			}
			Covers(d, i, v, v+1)
		}
		if logDensity := d.LogDensity(x); !(logDensity < inf) {
			t.Errorf("%s has the log density %v at %v", d, logDensity, x)
		}
		IsSymmetric(d)
	})
}
