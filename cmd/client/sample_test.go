package main

import (
	"context"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hastings/hastings/catalog"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/sampler"
	"github.com/hastings/hastings/service"
)

// The posterior of each a[i,j] is normal, with mean y[i,j]/2 and variance 1/2.
var matrixModel = map[string]string{
	"m.bug":  "# caf\xe9, in Latin-1\nmodel { for (i in 1:N) { for (j in 1:2) { a[i,j] ~ dnorm(0, 1); y[i,j] ~ dnorm(a[i,j], 1) } } }",
	"d.csv":  "left,right\n2,4\n6,8\n10,12\n",
	"d.json": `{"y": [[2, 4], [6, 8], [10, 12]]}`,
}

func TestAModelAndItsDataGiveItsPosterior(t *testing.T) {
	inFolder(t, matrixModel)
	for _, data := range []string{"--data d.json", "--data d.csv --bind y=left,right", "--set y=[[2,4],[6,8],[10,12]]"} {
		r := hastings(t, exitDone, "sample m.bug --set N=3 --monitor 'a[1,2],a[3,1]' --ess 1000 --seed 1 --out out.csv "+data)
		wantText(t, r.stdout, "4 chains of", "from seed 1. They have the ESS asked for.", "a[1,2]", "ess_bulk")
		text := read(t, "out.csv")
		if !strings.HasPrefix(text, `.chain,.iteration,"a[1,2]","a[3,1]"`+"\n1,1,") || r.stderr != "" {
			t.Fatalf("%s: the file starts %.60q, and the errors are %q", data, text, r.stderr)
		}
		for j, mean := range []float64{2, 5} {
			var draws []float64
			for _, row := range rowsOf(t, text)[1:] {
				v, err := strconv.ParseFloat(row[2+j], 64)
				check(t, err)
				draws = append(draws, v)
			}
			stattest.Moments(t, data, draws, mean, math.Sqrt(0.5))
		}
	}
}

func TestOneSeedGivesOneOutputFromAnyServer(t *testing.T) {
	inFolder(t, nil)
	const line = "sample banana --ess 3000 --seed 5 --estimate 'x[1] > 0' "
	embedded := hastings(t, exitDone, line+"--out a.csv")
	remote := hastings(t, exitDone, line+"--out b.csv --server "+startServer(t, service.Config{}))
	piped := hastings(t, exitDone, line+"--out -")
	if embedded != remote || read(t, "a.csv") != read(t, "b.csv") || piped.stdout != read(t, "a.csv") || piped.stderr != embedded.stdout {
		t.Errorf("the outputs differ:\n%v\n%v\n%v", embedded, remote, piped.stderr)
	}
}

func TestSummaryOfTheFileIsThatOfTheRun(t *testing.T) {
	inFolder(t, nil)
	const statistics = " --json --estimate 'x[1] * x[2]' --quantiles 0.1,0.9"
	want := hastings(t, exitDone, "sample ring --seed 1 --trace --out out.csv"+statistics).summary(t)
	got := hastings(t, exitDone, "summary out.csv"+statistics).summary(t)
	equal := func(a, b *pb.Statistics) bool { return proto.Equal(a, b) }
	if !slices.EqualFunc(got.Values, want.Values, equal) || !slices.EqualFunc(got.Estimates, want.Estimates, equal) || len(got.Estimates[0].Quantiles) != 2 {
		t.Errorf("got %v\nwant %v", got, want)
	}
	wantText(t, hastings(t, exitUntrusted, "summary out.csv --ess 1e5").stderr, "Warning:")
}

func TestSummaryJoinsCmdStanFiles(t *testing.T) {
	const header = "# model = m\nlp__,accept_stat__,b.1,b.2\n"
	inFolder(t, map[string]string{"1.csv": header + "-1,1,1,10\n-2,1,2,20\n", "2.csv": header + "-1,1,3,30\n-2,1,6,60\n"})
	s := hastings(t, exitDone, "summary 1.csv 2.csv --monitor b --estimate 'b[2] - b[1]' --json").summary(t)
	if s.Chains != 2 || len(s.Values) != 2 || s.Values[1].Name != "b[2]" || s.Values[1].Mean != 30 || s.Estimates[0].Mean != 27 {
		t.Errorf("got %v", s)
	}
}

func TestEachChainCanHaveItsStart(t *testing.T) {
	inFolder(t, map[string]string{"1.json": `{"x": -3}`, "2.R": "x <- 4"})
	r := hastingsUntil(t.Context(), "sample normal(0,1) --sampler metropolis --proposal normal(0,1e-300) --chains 2 --draws 1 --warmup 0 --inits 1.json --inits 2.R --out -")
	if want := ".chain,.iteration,x\n1,1,-3\n2,1,4\n"; r.stdout != want {
		t.Errorf("got %v, want %q", r, want)
	}
}

func TestUntrustedDrawsAreStillDelivered(t *testing.T) {
	inFolder(t, nil)
	r := hastings(t, exitUntrusted, "sample banana --ess 50000 --max-draws 100 --seed 1 --out out.csv")
	wantText(t, r.stdout, "4 chains of 100 draws", "short of the ESS")
	if wantText(t, r.stderr, "Warning:", "not to be trusted"); len(rowsOf(t, read(t, "out.csv"))) != 401 {
		t.Error("the draws are missing")
	}
}

// offer serves one target, as "custom", and returns the flag that calls it.
func offer(t *testing.T, target sampler.Custom) string {
	var targets catalog.Catalog
	check(t, targets.RegisterTarget("custom", "", target))
	return " --server " + startServer(t, service.Config{Catalog: &targets})
}

func TestARunThatGoesWrongLeavesTheFileAsItWas(t *testing.T) {
	// These go wrong only after many draws have been sent.
	after := func(n int64, then func() float64) sampler.Custom {
		var calls atomic.Int64
		return sampler.Custom{
			Variables: []sampler.Parameter{{Name: "x", Lower: sampler.Bound(0), Upper: sampler.Bound(1)}},
			LogDensity: func([]float64) float64 {
				if calls.Add(1) > n {
					return then()
				}
				return 0
			},
		}
	}
	const long = "sample custom --sampler rejection --proposal uniform(0,1) --envelope-constant 1.5 --draws 1e6 --out out.csv"
	for line, want := range map[string]result{
		long + offer(t, after(300_000, func() float64 { return 1 })):     {status: exitRefused, stderr: "envelope"},
		long + offer(t, after(300_000, func() float64 { panic("bug") })): {status: exitFailure, stderr: "internal error"},
		"sample ring --warmup 4e9 --time 1ms --out out.csv":              {status: exitFailure, stderr: "before the first draw"},
		"sample normal(0,-1) --out out.csv":                              {status: exitRefused, stderr: "sd must be"},
	} {
		inFolder(t, map[string]string{"out.csv": "precious"})
		r := hastings(t, want.status, line)
		wantText(t, r.stderr, want.stderr)
		if files, _ := os.ReadDir("."); read(t, "out.csv") != "precious" || len(files) != 1 || r.stdout != "" {
			t.Errorf("%s: left %v, and printed %q", line, files, r.stdout)
		}
	}
}

// interruptOnceWriting returns a context that ends when draws reach a file in this folder.
func interruptOnceWriting(t *testing.T) context.Context {
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			files, _ := os.ReadDir(".")
			for _, file := range files {
				if info, err := file.Info(); err == nil && info.Size() > 500_000 {
					interrupt()
				}
			}
		}
	}()
	return ctx
}

func TestAnInterruptKeepsTheDrawsSoFar(t *testing.T) {
	// No machine finishes either run before the interrupt.
	for length, want := range map[string]int{"--draws 4e9": exitUntrusted, "--open-ended": exitDone} {
		inFolder(t, nil)
		r := hastingsUntil(interruptOnceWriting(t), "sample normal(3,1) --seed 1 --chains 1 --out out.csv --json "+length)
		if r.status != want {
			t.Fatalf("%s: got %v", length, r)
		}
		s, saved := r.summary(t), hastings(t, exitDone, "summary out.csv --json").summary(t)
		if s.Reason != pb.StopReason_STOP_REASON_CANCELLED || s.Draws < 10_000 || s.Draws != saved.Draws || math.Abs(s.Values[0].Mean-saved.Values[0].Mean) > 1e-12 {
			t.Errorf("%s: got %v\nbut the file has %v", length, s, saved)
		}
	}
}

func TestAnInterruptBeforeAnyDrawWritesNothing(t *testing.T) {
	inFolder(t, nil)
	ctx, interrupt := context.WithCancel(t.Context())
	r := hastingsUntil(ctx, "sample custom --warmup 4e9 --out out.csv"+offer(t, sampler.Custom{LogDensity: func(x []float64) float64 {
		interrupt()
		return -x[0] * x[0]
	}}))
	if files, _ := os.ReadDir("."); r != (result{exitFailure, "", "hastings: interrupted\n"}) || len(files) > 0 {
		t.Errorf("got %v, and the files %v", r, files)
	}
}

func TestAnInterruptedRunKeepsTheServersWarnings(t *testing.T) {
	var partial partialSummary
	check(t, partial.begin(&pb.Start{Chains: 1, Plan: &pb.Plan{}}, nil))
	partial.drawn, partial.latest = true, &pb.Summary{Warnings: []*pb.Warning{{Kind: "divergences", Grave: true}}}
	s, err := partial.summarise(t.Context(), &pb.SampleRequest{OpenEnded: true})
	if check(t, err); s.Trustworthy || s.Warnings[len(s.Warnings)-1].Kind != "divergences" {
		t.Errorf("got %v", s)
	}
}
