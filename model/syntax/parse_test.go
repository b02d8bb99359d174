package syntax

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode"
)

// grouped writes e with parentheses around every operation.
func grouped(e Expr) string {
	switch e := e.(type) {
	case *Unary:
		return "(" + e.Op + grouped(e.X) + ")"
	case *Binary:
		return "(" + grouped(e.X) + e.Op + grouped(e.Y) + ")"
	case *Paren:
		return grouped(e.X)
	}
	return Format(e)
}

// Where JAGS 4.3 can evaluate one of these, it groups it so. The rest are as in R.
var groupings = map[string]string{
	"-a^2":            "(-(a^2))",
	"2^3^2":           "(2^(3^2))",
	"2**-1*3":         "((2^(-1))*3)",
	"2^-1^2":          "(2^(-(1^2)))",
	"2^1:3":           "((2^1):3)",
	"1:2^2":           "(1:(2^2))",
	"-2:3":            "((-2):3)",
	"1:k-1":           "((1:k)-1)",
	"k+1:n*2":         "(k+((1:n)*2))",
	"1:3%*%1:3":       "((1:3)%*%(1:3))",
	"2*x%*%x^2":       "(2*(x%*%(x^2)))",
	"-7%%4/2%/%a":     "(((-7)%%4)/(2%/%a))",
	"a-b-c/d/e":       "((a-b)-((c/d)/e))",
	"a- -b*+c":        "(a-((-b)*c))",
	"a||b&&!c==d+1":   "(a||(b&&(!(c==(d+1)))))",
	"!a & b | c<=d":   "(((!a)&&b)||(c<=d))",
	"(a<b)!=(c>=d)":   "((a<b)!=(c>=d))",
	"1.E-3+.5e+1-2L":  "((0.001+5)-2)",
	"x[,i+1,]*y.z_[]": "(x[,i + 1,]*y.z_[])",
	"f()+g(1,sd=T)":   "(f()+g(1, sd = T))",
}

func mustParseExpr(t *testing.T, text string) Expr {
	t.Helper()
	e, err := ParseExpr("test", text)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestPrecedence(t *testing.T) {
	for text, want := range groupings {
		e := mustParseExpr(t, text)
		if got := grouped(e); got != want {
			t.Errorf("%s is read as %s, want %s", text, got, want)
		}
		if got := grouped(mustParseExpr(t, Format(e))); got != want {
			t.Errorf("%s is printed as %s, which is read as %s", text, Format(e), got)
		}
	}
}

func TestParenthesesAreKeptAndAdded(t *testing.T) {
	if got := Format(mustParseExpr(t, "(1:k)-1000000")); got != "(1:k) - 1000000" {
		t.Errorf("got %s", got)
	}
	built := &Binary{Op: "^", X: &Number{Value: -2}, Y: mustParseExpr(t, "k-1")}
	if got := Format(built); got != "(-2)^(k - 1)" {
		t.Errorf("got %s", got)
	}
}

func TestWalk(t *testing.T) {
	var names []string
	Walk(mustParseExpr(t, "-(a) + x[,b] * f(c) + skip(d)"), func(e Expr) bool {
		if name, ok := e.(*Name); ok {
			names = append(names, name.Name)
		}
		call, ok := e.(*Call)
		return !ok || call.Name != "skip"
	})
	if got := strings.Join(names, ""); got != "abc" {
		t.Errorf("visited %s, want abc", got)
	}
}

func outline(list []Stmt) string {
	var b strings.Builder
	for _, s := range list {
		switch s := s.(type) {
		case *For:
			fmt.Fprintf(&b, "for %s %s {%s}", s.Counter.Name, Format(s.Over), outline(s.Body))
		case *Deterministic:
			if s.Link != nil {
				b.WriteString(s.Link.Name + " ")
			}
			fmt.Fprintf(&b, "%s <- %s;", Format(s.Target), Format(s.Value))
		case *Stochastic:
			fmt.Fprintf(&b, "%s ~ %s", Format(s.Target), Format(s.Dist))
			if t := s.Truncation; t != nil {
				fmt.Fprintf(&b, " truncated(%s,%s)", Format(t.Lower), Format(t.Upper))
			}
			if c := s.Censoring; c != nil {
				fmt.Fprintf(&b, " censored(%s,%s)", Format(c.Lower), Format(c.Upper))
			}
			b.WriteString(";")
		}
	}
	return b.String()
}

var models = map[string]string{
	"model { a ~ dflat() }":                     "a ~ dflat();",
	"model; { a ~ dflat }":                      "a ~ dflat();",
	"model rats; var a; { a = 1; };":            "var a a <- 1;",
	"MODEL rats { a <- 1 }":                     "a <- 1;",
	"model; a <- 1 b <- 2":                      "a <- 1;b <- 2;",
	"model <- var data[1] <- model":             "model <- var;data[1] <- model;",
	"var x[N,2], s\ndata{N<-2}model{s<-x[1,2]}": "var x[N,2] var s data N <- 2; s <- x[1,2];",

	"\ufeff# caf\xe9\r\na <- 1 /* b <- 2\r\n*/ # \x00\rc <-\u00a03": "a <- 1;c <- 3;",

	"logit(p[i, ]) <- a\n  + b\n  - c\nlog(q) = 1":        "logit p[i,] <- a + b - c;log q <- 1;",
	"for (t in c(1, 3)) for (c in x[]) { { T[t] <- c } }": "for t c(1, 3) {for c x[] {T[t] <- c;}}",
	"for (i in 1:0) {}":                   "for i 1:0 {}",
	"a ~ d(1) T(0,)\nT ~ d(1)\nI[1] <- T": "a ~ d(1) truncated(0,);T ~ d(1);I[1] <- T;",
	"a ~ d(1)I(,u[i]) b ~ d(1)\n C(l,u)":  "a ~ d(1) censored(,u[i]);b ~ d(1) censored(l,u);",
	"a ~ d(1) C(c,) T(,)":                 "a ~ d(1) truncated(,) censored(c,);",
	"a ~ d(1);T(0,1); b ~ d(1) %_% I(0,)": "a ~ d(1) truncated(0,1);b ~ d(1) censored(0,);",
	"a ~ T(dnorm(0, sd = 2), 0, )":        "a ~ dnorm(0, sd = 2) truncated(0,);",
	"a ~ dnorm(mean = 0, 1)":              "a ~ dnorm(mean = 0, 1);",
}

func TestStatements(t *testing.T) {
	for text, want := range models {
		file, err := Parse("model.bug", text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		}
		var got string
		for _, v := range file.Vars {
			got += "var " + Format(v) + " "
		}
		if file.Data != nil {
			got += "data " + outline(file.Data) + " "
		}
		if got += outline(file.Model); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func faultyModels(t testing.TB) []string {
	t.Helper()
	content, err := os.ReadFile("testdata/errors.txt")
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`\n---\r?\n`).Split(string(content), -1)[1:]
}

func TestErrors(t *testing.T) {
	for _, text := range faultyModels(t) {
		_, err := Parse("model.bug", text)
		list, _ := errors.AsType[ErrorList](err)
		for i, line := range strings.Split(text, "\n") {
			_, expectation, expected := strings.Cut(strings.TrimSpace(line), "### ")
			column, message, _ := strings.Cut(expectation, " ")
			var got []string
			for _, e := range list {
				if e.Pos.Line() == i+1 {
					got = append(got, fmt.Sprint(e.Pos.Column(), " ", e.Message))
				}
			}
			if expected != (got != nil) || expected && (len(got) > 1 || !strings.HasPrefix(got[0], column+" ") || !strings.Contains(got[0], message)) {
				t.Errorf("%s\n\tgot %q", line, got)
			}
		}
	}
}

func TestErrorLayout(t *testing.T) {
	file, err := Parse("model.bug", "model {\r\n\tμ <-\tb + c # \x1b[2J\r\n}")
	if err != nil {
		t.Fatal(err)
	}
	statement := file.Model[0].(*Deterministic)
	var list ErrorList
	list.Add(statement.Value.(*Binary).Y.Pos(), "%s is unknown", "c")
	list.Add(statement.Pos(), "first")
	list.Add(statement.Pos(), "at the same place")
	const want = "model.bug:2:2: first\n    μ <- b + c # \ufffd[2J\n    ^\n" +
		"model.bug:2:11: c is unknown\n    μ <- b + c # \ufffd[2J\n             ^"
	if got := list.Err().Error(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestCaretOnALongLine(t *testing.T) {
	terms := strings.Repeat("é + ", 1000)
	_, err := ParseExpr("estimate", terms+"? + "+terms)
	lines := strings.Split(err.Error(), "\n")
	if !strings.HasPrefix(lines[0], "estimate:1:4001: ") || len(lines[1]) > 300 || []rune(lines[1])[len(lines[2])-1] != '?' {
		t.Errorf("got\n%v", err)
	}
}

func TestLimits(t *testing.T) {
	if _, err := Parse("m", strings.Repeat("a <- b"+strings.Repeat(" + c[1] * -d", 2000)+"\n", 10)); err != nil {
		t.Errorf("long sums: %v", err)
	}
	const n = 100_000
	for text, want := range map[string]string{
		"a <- " + strings.Repeat("(", n):        "nested deeper",
		"a <- " + strings.Repeat("-", n):        "nested deeper",
		"a <- " + strings.Repeat("x[", n):       "nested deeper",
		"a <- " + strings.Repeat("2^", n):       "nested deeper",
		strings.Repeat("for (i in a) ", n):      "nested deeper",
		strings.Repeat("{", n):                  "nested deeper",
		"a <- " + strings.Repeat("1+", n) + "1": "20000 operators",
		strings.Repeat("a", n) + " <- 1":        "longer than",
		strings.Repeat("a <- ?\n", n):           "unexpected character",
		"\xff\xfea\x00":                         "UTF-16",
		"a <- \xe9":                             "not UTF-8",
	} {
		_, err := Parse("m", text)
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 400*MaxErrors {
			t.Errorf("%.20q: got %.500v, want a short error with %q", text, err, want)
		}
	}
}

// FuzzParse checks that errors are safe to print, and that a printed expression reads back the same.
func FuzzParse(f *testing.F) {
	for _, text := range faultyModels(f) {
		f.Add(text)
	}
	for _, seeds := range []map[string]string{groupings, models} {
		for text := range seeds {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("m", text)
		if (file == nil) == (err == nil) {
			t.Fatalf("got %v and %v", file, err)
		}
		if err != nil && strings.ContainsFunc(err.Error(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("the error has a control character: %q", err)
		}
		// Printing can add parentheses, and so pass the limit on nesting.
		if e, err := ParseExpr("e", text); err == nil && len(text) < MaxNesting/2 {
			if again := mustParseExpr(t, Format(e)); Format(again) != Format(e) {
				t.Errorf("%s reads back as %s", Format(e), Format(again))
			}
		}
	})
}
