package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// divergentMarks finds what a page draws of its divergences.
var divergentMarks = regexp.MustCompile(`class="(rug|dots) divergent" d="[^"]+"`)

func TestReportMarksDivergencesAndChangesNoDraw(t *testing.T) {
	inFolder(t, nil)
	// Steps this long diverge often.
	const line = "sample 'funnel(dimension=3)' --sampler nuts --target-acceptance 0.3 --draws 300 --seed 1 "
	hastings(t, exitUntrusted, line+"--out plain.csv")
	hastings(t, exitUntrusted, line+"--out draws.csv --report live.html")
	if read(t, "plain.csv") != read(t, "draws.csv") {
		t.Error("--report changes the draws")
	}
	// A trace tells of the divergences by another route, and must give the same marks.
	hastings(t, exitUntrusted, line+"--trace --out traced.csv")
	wantText(t, hastings(t, exitUntrusted, "report traced.csv").stderr, "The report is in traced.html.", "steps diverged")
	live, saved := divergentMarks.FindAllString(read(t, "live.html"), -1), divergentMarks.FindAllString(read(t, "traced.html"), -1)
	if len(live) != 6 || fmt.Sprint(live) != fmt.Sprint(saved) {
		t.Errorf("the run marks %.200s, and its trace %.200s", live, saved)
	}
	if again := hastings(t, exitUntrusted, line+"--report -"); again.stdout != read(t, "live.html") {
		t.Error("the same run gives another page")
	}

	// With thinning, a kept draw answers for the steps since the last.
	thinned := hastings(t, exitUntrusted, strings.Replace(line, "300", "100", 1)+"--thin 3 --report -").stdout
	diverged := map[[2]string]bool{}
	for _, row := range rowsOf(t, read(t, "traced.csv"))[1:] {
		if step, _ := strconv.Atoi(row[1]); row[len(row)-2] == "1" {
			diverged[[2]string{row[0], strconv.Itoa((step - 1) / 3)}] = true
		}
	}
	wantText(t, thinned, fmt.Sprintf("the %d that followed a divergence", len(diverged)))
}

func TestReportOverlaysTheTruthOfOneUnknown(t *testing.T) {
	inFolder(t, map[string]string{"coin.bug": "model { p[1] ~ dbeta(2, 2); y ~ dbin(p[1], 20) }", "zero.json": `{"x": 0}`})
	for line, want := range map[string]bool{
		"'poisson(mean=3)'":                     true,
		"coin.bug --set y=4":                    true,
		"coin.bug --set y=4 --predictive prior": false,
		"banana --ess 400":                      false,
	} {
		page := hastings(t, exitDone, "sample --seed 1 --report - "+line).stdout
		if got := strings.Contains(page, `class="line truth"`); got != want {
			t.Errorf("%s: the truth is drawn: %v", line, got)
		}
	}
	wantText(t, hastings(t, exitDone, "sample coin.bug --set y=4 --marginal p[1] --seed 1 --report -").stdout, "Density of p[1]", "band c1 interval")
	const trapped = "sample 'mixture(weights=[1,1], normal(mean=0,sd=1), normal(mean=50,sd=1))' --seed 1 " +
		"--sampler random-walk --proposal 'normal(mean=0,sd=2)' --inits zero.json --report out.html"
	wantText(t, hastings(t, exitUntrusted, trapped).stderr, "do not follow the true density")
}

func TestReportReadsCmdStan(t *testing.T) {
	files, rng := map[string]string{}, rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"one.csv", "two.csv"} {
		files[name] = "lp__,divergent__,b.1.2,s\n-9,1,1e9,1e9\n# Adaptation terminated\n"
		for i := range 300 {
			files[name] += fmt.Sprintf("%v,%d,%v,%v\n", rng.Float64(), 1-min(i%20, 1), rng.Float64(), rng.Float64())
		}
	}
	inFolder(t, files)
	hastings(t, exitUntrusted, "report one.csv two.csv --monitor b,s --out fit.html")
	page := read(t, "fit.html")
	wantText(t, page, "<h1>one.csv, two.csv</h1>", "2 chains of 300 draws", "<h3>b[1,2]</h3>", "30 of 600 steps diverged", "the 30 that followed")
	if strings.Contains(page, "lp__") {
		t.Error("the page has a value that was not asked for")
	}
}

func TestReportHarmsNoOtherFile(t *testing.T) {
	files := map[string]string{"m.bug": "model { a ~ dnorm(0, 1) }", "old.html": "old", "draws.html": "a\n1\n2\n"}
	inFolder(t, files)
	for line, want := range map[string]string{
		"sample m.bug --report m.bug":                  "also the input",
		"sample m.bug --report both --out ./both":      "a file of its own",
		"sample m.bug --report - --out -":              "a file of its own",
		"sample m.bug --report missing/out.html":       "cannot write missing/out.html",
		"sample m.bug --report=":                       "--report needs the name",
		"sample m.bug --report old.html --monitor zzz": "zzz",
		"report draws.html":                            "also the input",
		"report absent.csv --out old.html":             "absent.csv",
	} {
		wantText(t, hastings(t, exitRefused, line).stderr, want)
	}
	entries, err := os.ReadDir(".")
	check(t, err)
	for _, entry := range entries {
		if text, existed := files[entry.Name()]; !existed || text != read(t, entry.Name()) {
			t.Errorf("%s was written", entry.Name())
		}
	}
}

// cancelOnWrite interrupts a run once its draws have started to come.
type cancelOnWrite struct {
	cancel func()
	writes int
}

func (c *cancelOnWrite) Write(text []byte) (int, error) {
	if c.writes++; c.writes > 1 { // the first is the header
		c.cancel()
	}
	return len(text), nil
}

func TestReportOfAnInterruptedRun(t *testing.T) {
	inFolder(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stderr strings.Builder
	run(ctx, words("sample 'normal(mean=0,sd=1)' --seed 1 --chains 1 --open-ended --out - --report out.html"), &cancelOnWrite{cancel: cancel}, &stderr)
	wantText(t, read(t, "out.html"), "The run was interrupted.", `class="line truth"`)
}
