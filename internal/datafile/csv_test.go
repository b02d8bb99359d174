package datafile

import (
	"fmt"
	"strings"
	"testing"
)

const xy = "x[2]=[1.5 3] y[2]=[2 -4]"

var csvExamples = []example{
	{text: "x,y\n1.5,2\n3,-4\n", want: xy},
	{text: "\ufeffx, y\r\n1.5, \"2\"\r\n3 ,−4", want: xy},
	{text: "\xff\xfex\x00\t\x00y\x00\n\x001\x00\t\x002\x00", want: "x[1]=[1] y[1]=[2]"},
	{text: "x;y\n1,5;2\n3;-4\n", want: xy, note: "decimal comma"},
	{text: "x,y\n\"1,5\",2\n3,-4\n", want: xy, note: "decimal comma"},
	{text: "x\ty\n1.5\t2\n3\t-4\n", want: xy},
	{text: "  x   y \n1.5   2\n  3  -4 \n", want: xy},
	{text: "sep=|\nx|y\n1.5|2\n3|-4\n", want: xy},
	{text: "x,y,,\n1.5,2,,\n,,,\n\n3,-4,,\n,,,\n", want: xy, note: "empty rows are skipped, the first on line 3"},
	{text: "Trial 7,\n,\nx,y\n1.5,2\n3,-4\n", want: xy, note: "the header is on line 3"},
	{text: "Trial, second year, 2020\nx;y\n1.5;2\n3;-4\n", want: xy},
	{text: ",x,y\n0,1.5,2\n1,3,-4\n", want: xy, note: "first column is left out"},
	{text: "day,x,y\n1/2/2020,1.5,2\n13/2/2020,3,-4\n", want: xy, note: `"day" is left out`},
	{text: "x\n1,5\n2\n", want: "x[2]=[1.5 2]"},
	{text: "city\nNew York\nSan Juan\n", want: "city[2]=[1 2][New York San Juan]"},
	{text: "a,b,c,d,e\nNA,,#N/A,.,nan\nTRUE,false,1,1,1\n", want: "a[2]=[NaN 1] b[2]=[NaN 0] c[2]=[NaN 1] d[2]=[NaN 1] e[2]=[NaN 1]"},
	{text: "Mass [g],2nd\n1,2\n", want: "Mass.g[1]=[1] X2nd[1]=[2]", note: `"Mass [g]" is named Mass.g`},
	{text: "x[1],y,x[2]\n11,1,12\n21,2,22\n", want: "x[2 2]=[11 12 21 22] y[2]=[1 2]"},
	{text: "X[,2],\"X[,1]\"\n12,11\n22,21\n", want: "X[2 2]=[11 12 21 22]"},

	{text: "g,n\nNone,1\ndrug,2\n,3\nNone,4\n", want: "g[4]=[2 1 NaN 2][drug None] n[4]=[1 2 3 4]", note: `1 = "drug", 2 = "None"`},
	{text: "t[1],t[2]\nB,C\nA,B\n", want: "t[2 2]=[2 3 1 2][A B C]"},
	{text: "g\ncafe\u0301\ncafé\n", want: "g[2]=[1 1][café]"},
	{text: "g\nmale\nMale\n", want: "g[2]=[1 2][male Male]", note: `both "male" and "Male"`},
	{text: "age\n<18\n18-64\n65+\n", want: "age[3]=[3 1 2][18-64 65+ <18]"},
	{text: "x,y\n1,1\n2,1O\n3,3\n", refusal: `:3: y has the text "1O" among numbers`},
	{text: "x,y\n1,1_0\n2,0x10\n3,3\n", refusal: `"1_0" among numbers`},
	{text: "x,y\n1,5%\n2,7%\n", refusal: `:2: y has "5%", which is not a plain number`},
	{text: "x,y\n1,$5\n2,$7\n", refusal: `"$5"`},

	{text: "x,y\n\"1,200\",2.5\n", want: "x[1]=[1200] y[1]=[2.5]"},
	{text: "x;y\n1.200;2,5\n", want: "x[1]=[1200] y[1]=[2.5]"},
	{text: "x,y\n1.200,\"2\"\n", want: "x[1]=[1.2] y[1]=[2]"},
	{text: "x;y\n1.200;2\n", opts: Options{Decimal: Comma}, want: "x[1]=[1200] y[1]=[2]"},
	{text: "x;y\n1.200;2\n", opts: Options{Decimal: Point}, want: "x[1]=[1.2] y[1]=[2]"},
	{text: "x;y\n1.200;2\n", refusal: `:2: "1.200" is 1.2 with a decimal point, but 1200 with a decimal comma`},
	{text: "x,y\n\"1,200\",2\n", refusal: "--decimal"},
	{text: "x;y\n1,5;2\n2.5;3\n", refusal: `:3: x has "2.5"`},

	{text: "1,2\n3,4\n", refusal: `:1: expected a header with a name for each column, found "1"`},
	{text: "a,1\nb,2\n", refusal: "expected a header"},
	{text: "x,,z\n1,2,3\n4,5,6\n", refusal: `:2: cell 2 is "2", but the header on line 1 has no name for it`},
	{text: "x,y\n1,5,2\n3,4\n", refusal: `:2: cell 3 is "2"`},
	{text: "x,y\n1,2\n3,4\n5", refusal: ":4: the row that starts \"5\" has 1 of the 2 cells"},
	{text: "x\n1\n\n2\n", refusal: ":3: an empty row in the only column"},
	{text: "g,y\na,1\nb,2\nTotal,3\n", refusal: ":4: the last row starts with \"Total\""},
	{text: "g,h\na,b\ng,h\na,b\n", refusal: ":3: the header comes again"},
	{text: "x,x\n1,2\n", refusal: "clashes"},
	{text: "x,y\n1,\"2\n3,4\n", refusal: ":2: extraneous or missing \""},
	{text: "x,y\n", refusal: "no rows"},
	{text: " \n", refusal: "empty"},
	{text: "PK\x03\x04\x00\x00", refusal: "save a workbook as CSV"},
}

func TestCSV(t *testing.T) {
	checkRead(t, "data.csv", csvExamples)
	checkRead(t, "data.txt", csvExamples)
}

const stanRows = "lp__,accept_stat__,divergent__,b.1.2,s\n-9,1,1,9,9\n-8,1,0,8,8\n%s-1,0.9,0,1,2\n-2,0.8,1,inf,4\n# Elapsed Time: 0.1 seconds\n"

var drawExamples = []example{
	{text: ".chain,.iteration,a.1,\"b[1,2]\"\n2,1,5,6\n1,1,1,NaN\n1,2,3,4\n", want: "[a.1 b[1,2]] [[1 NaN 3 4] [5 6]]"},
	{text: "mu;tau\n0,5;1\n", want: "[mu tau] [[0.5 1]]"},
	{
		text: "# method = sample (Default)\n#   save_warmup = true\n" + fmt.Sprintf(stanRows, "# Adaptation terminated\n# 1.1, 0.9\n"),
		want: "[lp__ b[1,2] s] [[-1 1 2 -2 +Inf 4]]", note: "1 of the transitions diverged",
	},
	{
		text: "# num_warmup = 3\n# save_warmup = 1\n# thin = 2\n" + fmt.Sprintf(stanRows, ""),
		want: "[lp__ b[1,2] s] [[-1 1 2 -2 +Inf 4]]", note: "2 saved warm-up draws",
	},
	{text: "# num_warmup = 1\n# save_warmup = false\nlp__,s\n1,2\n", want: "[lp__ s] [[1 2]]"},
	{text: "# num_warmup = 1\n# save_warmup = 1\n# algorithm = fixed_param\nlp__,s\n0,2\n", want: "[lp__ s] [[0 2]]"},
	{text: "# method = optimize\nlp__,s\n1,2\n", refusal: "no Markov chain"},
	{text: ".chain,.iteration,a\n1,2,0\n1,1,0\n", refusal: ":3: chain 1 has iteration 1 after 2"},
	{text: ".chain,a\n1,0\n1,x\n", refusal: `:3: the column "a" has "x"`},
	{text: ".chain,a,b\n1,0,0\n1,0", refusal: ":3: the row"},
	{text: ".chain,a\n", refusal: "no draws"},
}

func TestReadDraws(t *testing.T) {
	for _, e := range drawExamples {
		if d, err := ReadDraws("draws.csv", []byte(e.text), e.opts); err != nil {
			e.check(t, "", nil, err)
		} else {
			e.check(t, fmt.Sprint(d.Names, d.Chains), d.Notes, nil)
		}
	}
}

func TestMergeDraws(t *testing.T) {
	for _, e := range []example{
		{text: "a\n1\n2|a\n3\n4", want: "[a] [[1 2] [3 4]]"},
		{text: "a\n1\n2|b\n3\n4", refusal: "1: the columns are not those of 0"},
		{text: "a\n1\n2|a\n1\n2", refusal: "count twice"},
	} {
		var all Draws
		var err error
		for i, text := range strings.Split(e.text, "|") {
			draws, readErr := ReadDraws(fmt.Sprint(i), []byte(text), Options{})
			if readErr != nil {
				t.Fatal(readErr)
			}
			err = all.Merge(draws)
		}
		e.check(t, fmt.Sprint(all.Names, all.Chains), nil, err)
	}
}
