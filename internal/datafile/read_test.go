package datafile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// describe writes a set as "N[]=[3] y[2]=[1 NaN]".
func describe(set *Set) string {
	var parts []string
	for _, a := range set.Arrays {
		part := fmt.Sprintf("%s%v=%v", a.Name, a.Dims, a.Values)
		if a.Levels != nil {
			part += fmt.Sprint(a.Levels)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

// An example is a file with what it holds and a part of its notes, or with a part of its refusal.
type example struct {
	text       string
	opts       Options
	want, note string
	refusal    string
}

func (e example) check(t *testing.T, got string, notes []string, err error) {
	t.Helper()
	if e.refusal != "" {
		if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), e.refusal) {
			t.Errorf("%q: got %s, %v; want a refusal with %q", e.text, got, err, e.refusal)
		}
		return
	}
	if err != nil || got != e.want {
		t.Errorf("%q:\n got %s, %v\nwant %s", e.text, got, err, e.want)
	}
	if !strings.Contains(strings.Join(notes, "\n"), e.note) {
		t.Errorf("%q: notes %q lack %q", e.text, notes, e.note)
	}
}

func checkRead(t *testing.T, name string, examples []example) {
	t.Helper()
	for _, e := range examples {
		if set, err := Read(name, []byte(e.text), e.opts); err != nil {
			e.check(t, "", nil, err)
		} else {
			e.check(t, describe(set), set.Notes, nil)
		}
	}
}

var jsonExamples = []example{
	{text: `{"N": 2, "X": [[1, 2, 3], [4, null, 6e1]], "ok": [true, false]}`, want: "N[]=[2] X[2 3]=[1 2 3 4 NaN 60] ok[2]=[1 0]"},
	{text: `{"a": [], "b": [[], []], "c": [[[7]]]}`, want: "a[0]=[] b[2 0]=[] c[1 1 1]=[7]"},
	{text: `{"y": [NaN, -Infinity, Inf, "NA", "-Inf", "2.5", -1], "Info\"NaN": 1}`, want: "y[7]=[NaN -Inf +Inf NaN -Inf 2.5 -1] Info.NaN[]=[1]"},
	{text: "\ufeff" + `{"g": ["b", null, "a"]}`, want: "g[3]=[2 NaN 1][a b]", note: `g is text, coded 1 = "a", 2 = "b"`},
	{text: `{"N": 1, "N": 1}`, want: "N[]=[1]"},
	{text: `{"N": 1, "N": 2}`, refusal: "2 and 1 for N"},
	{text: "{\"X\": [[1, 2],\n[3]]}", refusal: ":2: X[2] has length 1, but the rows before it have length 2"},
	{text: `{"X": [[1], 2]}`, refusal: "X[2] is nested unlike"},
	{text: `{"X": [1, [2]]}`, refusal: "X[2] is nested unlike"},
	{text: `{"X": [[], [[1]]]}`, refusal: "X[2,1] is nested unlike"},
	{text: "{\"y\": [1,\n\"2x\"]}", refusal: `:2: y has the text "2x" among numbers`},
	{text: `{"N": "ten"}`, refusal: "N must be a number"},
	{text: `{"y": [1e999]}`, refusal: `y[1] is "1e999", which is too large`},
	{text: `{"y": {"a": 1}}`, refusal: "y is an object"},
	{text: `[{"y": 1}]`, refusal: "expected an object"},
	{text: "{\"y\": [1,\n2", refusal: ":2: not valid JSON"},
	{text: `{"y": 1} {"z": 2}`, refusal: "more text follows"},
	{text: `{}`, refusal: "holds no data"},
	{text: `{"y":` + strings.Repeat("[", 99), refusal: "limit of 32 dimensions"},
	{text: `{"y": [1, 2], "z": [3, 4]}`, opts: Options{MaxElements: 3}, refusal: "z takes the file past the limit of 3 values"},
}

func TestJSON(t *testing.T) { checkRead(t, "data", jsonExamples) }

const (
	byRow    = "X[2 3]=[1 2 3 4 5 6]"
	byColumn = "X[2 3]=[1 3 5 2 4 6]"
)

var rExamples = []example{
	{text: "# sizes\n\"N\" <-\n2L\n`a.b` = as.integer(c(1, -2)); x <- -1:1", want: "N[]=[2] a.b[2]=[1 -2] x[3]=[-1 0 1]"},
	{text: "list(N = 2, y = c(1.0E+01, -.5, NA), one = c(3))", want: "N[]=[2] y[3]=[10 -0.5 NaN] one[1]=[3]"},
	{text: "list(N = 2)\rlist(M = 3) # both\r", want: "N[]=[2] M[]=[3]"},

	{text: "X <- structure(1:6, .Dim = 2:3)", want: byColumn},
	{text: "X <- structure(.Data = 1:6, .Dim = 2:3)", want: byColumn},
	{text: "d <- list(X = structure(1:6, .Dim = 2:3))", want: byColumn},
	{text: "list(X = structure(1:6, dim = 2:3))", want: byColumn},
	{text: "list(X = structure(.Data = 1:6, .Dim = c(2, 3)))", want: byRow},
	{text: "list(X = structure(.Data = 1:6, .Dim = c(2, 3)))", opts: Options{Order: ByColumn}, want: byRow},
	{text: "list(X = structure(1:6, .Dim = 2:3))", opts: Options{Order: ByRow}, want: byRow},
	{text: "list(X = structure(1:6, .Dim = 2:3))", opts: Options{Order: ByColumn}, want: byColumn},
	{text: "list(X = structure(1:3, .Dim = c(1, 3)))", want: "X[1 3]=[1 2 3]"},
	{text: "list(\nX = structure(1:6, .Dim = 2:3))", refusal: ":2: the values of X could be listed by row"},
	{text: "list(X = structure(.Data = 1:6, dim = 2:3))", refusal: "--array-order"},
	{text: "d <- list(X = structure(.Data = 1:6, .Dim = 2:3))", refusal: "--array-order"},
	{text: "list(N = 1)", opts: Options{Order: "rows"}, refusal: `must be row or column, not "rows"`},

	{text: "X <- structure(1:5, dim = 2:3)", refusal: "X has 5 values, which do not fill its dimensions, 2 x 3"},
	{text: "X <- structure(1:6, .dim = 2:3)", refusal: "write .Dim"},
	{text: "X <- structure(1, dim = c(1e9, 1e9, 1e9))", refusal: "do not fill"},
	{text: "X <- structure(1, dim = 0.5)", refusal: "a dimension of 0.5"},
	{text: "x <- 1:1e12", refusal: "limit of 100000000 values"},
	{text: "x <- 1:NA", refusal: "a range from 1 to NaN"},
	{text: "x <- rnorm(3)", refusal: "rnorm() is not run"},
	{text: "x <- 1 + 2", refusal: `found "+"`},
	{text: "list(y = c(1, 2\n3))", refusal: `:2: expected "," or ")" in y, found "3"`},
	{text: "list(y = c(1, 2o))", refusal: `expected a number or NA in y, found "2o"`},
	{text: `y <- c(1, "a")`, refusal: `the text "a" among numbers`},
	{text: "list(1, 2)", refusal: "must be a name and its numbers"},
	{text: "x <- " + strings.Repeat("c(", 99), refusal: "limit of 32"},

	{text: "r[,1] r[, 2]\tna[] # arms\n1 2 2\n-3 NA 1e-1 # Smith\nEND\n", want: "r[2 2]=[1 2 -3 NaN] na[2]=[2 0.1]"},
	{text: "list(N = 1)\nY[,1,2] Y[,2,1]\n12 21\nEND\nz[]\n5\n", want: "N[]=[1] Y[1 2 2]=[NaN 12 21 NaN] z[1]=[5]"},
	{text: "x[] y[]\n1 2\n3\n4 5 6\nEND", refusal: ":3: the row has 1 values, but the header on line 1 has 2"},
	{text: "x[] y[]\n1,200 2\nEND", refusal: `"1,200" has a comma`},
	{text: "x[] x[]\n1 2\nEND", refusal: "clashes"},
	{text: "x[] y[1,]\n1 2\nEND", refusal: `cannot place the column "y[1,]"`},
	{text: "x[,99999,1] \n1\nEND\nx[,1,99999] \n1\nEND", refusal: "1 x 99999 x 99999, past the limit"},
	{text: "x[,999999999,999999999] \n1\nEND", refusal: "past the limit"},
}

func TestRAndBUGS(t *testing.T) { checkRead(t, "data.txt", rExamples) }

func readTestdata(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestWhatRWrites(t *testing.T) {
	const want = "N[]=[3] y[5]=[1.5 NaN -2e-300 +Inf 0.1] steps[6]=[6 5 4 3 2 1] named[2]=[1 2] flags[3]=[1 NaN 0] none[0]=[] " +
		"group[4]=[1 2 NaN 1][low high] words[4]=[2 3 NaN 1][apple pear Plum] " +
		"M[2 3]=[11 12 13 21 22 23] A[2 3 2]=[111 112 121 122 131 132 211 212 221 222 231 232]"
	for _, name := range []string{"dump.R", "dump-exact.R", "dump-s.R", "dump-list.R", "dput.txt"} {
		checkRead(t, name, []example{{text: readTestdata(t, name), want: want}})
	}
	for _, name := range []string{"frame.txt", "frame.csv", "frame2.csv"} {
		checkRead(t, name, []example{{text: readTestdata(t, name), want: "x[2]=[0.5 2] g[2]=[2 1][a b]"}})
	}
}

func TestMerge(t *testing.T) {
	for _, e := range []example{
		{text: "list(N = 2)|N <- c(2); y <- c(NA, 1)|y\nNA\n1", want: "N[]=[2] y[2]=[NaN 1]"},
		{text: "r[,3] \n13\n23\nEND|r[,1] r[,3]\n11 13\n21 23\nEND", want: "r[2 3]=[11 NaN 13 21 NaN 23]"},
		{text: "r[,1] \n1\nEND|r[,3] \n3\nEND|r[,2] \n2\nEND", want: "r[1 3]=[1 2 3]"},
		{text: "r[,2] \nNA\nEND|r[,2] \n5\nEND", refusal: "1: r is given twice, here and earlier in 0, with 5 and NA for r[1,2]"},
		{text: "r[,1] \n1\nEND|r[,2] \n1\n2\nEND", refusal: "different sizes: 2 x 2 and 1 x 1"},
		{text: `{"X": [[1, 2], [3, 4]]}|X <- structure(1:4, dim = c(2, 2))`, refusal: "3 and 2 for X[1,2]"},
		{text: "g\na\nb|g\na\nc", refusal: "different text values"},
	} {
		var all Set
		var err error
		for i, text := range strings.Split(e.text, "|") {
			set, readErr := Read(fmt.Sprint(i), []byte(text), Options{})
			if readErr != nil {
				t.Fatal(readErr)
			}
			err = errors.Join(err, all.Merge(set))
		}
		e.check(t, describe(&all), nil, err)
	}
}

func TestParseAssignment(t *testing.T) {
	for _, e := range []example{
		{text: "N=10", want: "N[]=[10]"},
		{text: " x = 1, NA,-3", want: "x[3]=[1 NaN -3]"},
		{text: "x=c(1,2)", want: "x[2]=[1 2]"},
		{text: "x=1:3", want: "x[3]=[1 2 3]"},
		{text: "X=[[1,2,3],[4,5,6]]", want: byRow},
		{text: "N", refusal: "such as N=10"},
		{text: "x[1]=2", refusal: "such as N=10"},
		{text: "N=ten", refusal: `"N=ten": expected a number or NA in N, found "ten"`},
		{text: "N=1,000", refusal: "thousands"},
	} {
		if set, err := ParseAssignment(e.text); err != nil {
			e.check(t, "", nil, err)
		} else {
			e.check(t, describe(set), nil, nil)
		}
	}
}

var startExamples = []example{
	{text: `{"mu": 1, ".RNG.name": "base::Mersenne-Twister"}`, want: "mu[]=[1]", note: ".RNG.name"},
	{text: `[{"mu": 1}, {}, {"mu": 3}]`, want: "mu[]=[1] |  | mu[]=[3]"},
	{text: "mu <- 1\n\".RNG.name\" <- \"base::Super-Duper\"\n.RNG.seed <- 7", want: "mu[]=[1]", note: "--seed"},
	{text: "list(list(mu = 1), list(mu = c(NA, 2)))", want: "mu[]=[1] | mu[2]=[NaN 2]"},
	{text: "inits <- list(one = list(mu = 1), two = list(mu = 2))", want: "mu[]=[1] | mu[]=[2]"},
	{text: "list(mu = 1)\nlist(mu = 2)\nb[]\n5\nEND", want: "mu[]=[1] b[1]=[5] | mu[]=[2] b[1]=[5]"},
	{text: ".chain,.iteration,mu,b[1],b[2]\n1,9,0,1,2\n2,9,5,3,4", want: "mu[]=[0] b[2]=[1 2] | mu[]=[5] b[2]=[3 4]"},
	{text: "mu,b[1],b[2]\n0,1,2", want: "mu[]=[0] b[2]=[1 2]"},
	{text: "a,b\n1,2\n3,4", want: "a[2]=[1 3] b[2]=[2 4]"},
	{text: ".chain,mu\n1,0\n1,5", refusal: `:3: this is a second row for chain "1"`},
	{text: `{"z": ["a", "b"]}`, refusal: "z must be a number"},
	{text: `[]`, refusal: "no start values"},
}

func TestReadStarts(t *testing.T) {
	for _, e := range startExamples {
		sets, err := ReadStarts("inits", []byte(e.text), e.opts)
		var chains, notes []string
		for _, set := range sets {
			chains, notes = append(chains, describe(set)), append(notes, set.Notes...)
		}
		e.check(t, strings.Join(chains, " | "), notes, err)
	}
}
