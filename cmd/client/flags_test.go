package main

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/service"
)

func TestFlagsReachTheRequest(t *testing.T) {
	var s sampleCommand
	var command cobra.Command
	addFlags(&command, s.groups()...)
	check(t, command.ParseFlags(words(`--chains 2 --ess 1e3 --ess-of a --max-draws 9 --time 1.5 --open-ended --warmup 0 --thin 3
		--seed 18446744073709551615 --monitor 'a, c[1,2]' --monitor d --summarise e --estimate 'max(a, d)' --quantiles .1,.9
		--marginal a --marginal-grid -1:1:5 --criteria --log-likelihood --predictive prior --trace
		--sampler metropolis-hastings --proposal 'normal(0, 1)' --form accept-reject --centre 1,2 --matrix '[[1, 0], [0, -1]]'
		--envelope-constant 3 --transform --tune --target-acceptance 0.3 --slice-width 2 --max-tree-depth 7 --metric low-rank
		--block 'c[1:2,1], d; sampler=random-walk; proposal=normal(mean=0, sd=2); tune' --block 'a;log-envelope-constant=-1;'
		--random-scan --without x,y --set N=3`)))
	got, err := s.build("banana", io.Discard)
	check(t, err)
	var want pb.SampleRequest
	check(t, protojson.Unmarshal([]byte(`{
		"target": {"text": "banana", "data": {"N": {"values": [3]}}},
		"chains": 2, "ess": 1000, "ess_of": ["a"], "draws": 9, "time_budget": "1.5s", "open_ended": true, "warmup": 0, "thin": 3,
		"seed": "18446744073709551615", "monitors": ["a", "c[1,2]", "d"], "summaries": ["e"], "estimates": ["max(a, d)"], "quantiles": [0.1, 0.9],
		"marginals": ["a"], "marginal_grid": [-1, -0.5, 0, 0.5, 1], "criteria": true, "log_likelihood": true, "predictive": "PREDICTIVE_PRIOR", "trace": true,
		"sampler": {"method": "METHOD_METROPOLIS_HASTINGS", "proposal": {"text": "normal(0, 1)"}, "form": "FORM_ACCEPT_REJECT",
			"centre": [1, 2], "matrix": [1, 0, 0, -1], "envelope_constant": 3, "transform": true, "tune": true,
			"target_acceptance": 0.3, "slice_width": 2, "max_tree_depth": 7, "metric": "METRIC_LOW_RANK"},
		"blocks": [
			{"values": ["c[1:2,1]", "d"], "sampler": {"method": "METHOD_RANDOM_WALK", "proposal": {"text": "normal(mean=0, sd=2)"}, "tune": true}},
			{"values": ["a"], "sampler": {"log_envelope_constant": -1}}],
		"random_scan": true, "without": ["x", "y"]}`), &want))
	if !proto.Equal(got, &want) {
		t.Errorf("got  %v\nwant %v", got, &want)
	}
}

func TestRefusals(t *testing.T) {
	inFolder(t, map[string]string{
		"bad.bug": "model {\n  a ~ dnorm(0, 1)\n  b ~ dnorm(a, taau) # \x1b[2J\n}", "ok.bug": "model { a ~ dnorm(0, 1) }",
		"d.json": `{"u": [1, 2], "v": [1, 2, 3]}`, "bad.json": "{\n\"u\": [1,",
	})
	server := " --server " + startServer(t, service.Config{})
	for line, want := range map[string]string{
		"sample bad.bug":                           `^bad.bug:3:16: .*taau.*\n.*b ~ dnorm\(a, taau\) # [^\x1b]*$`,
		"sample ok.bug --data bad.json":            `^bad.json:2: `,
		"sample missing.bug":                       `cannot read missing.bug: no such file`,
		"sample models/missing":                    `cannot read models/missing: no such file`,
		"sample ok.bug --data missing.csv":         `cannot read missing.csv`,
		"sample":                                   `give a TARGET`,
		"sample ok.bug d.json":                     `only one TARGET`,
		"sampel ring":                              `unknown command(?s:.*)sample`,
		"sample ring --chain 2":                    `unknown flag: --chain; did you mean --chains\?`,
		"sample ring --draws 0":                    `"0" for "--draws" flag: must be a whole number from 1`,
		"sample ring --seed -1":                    `"-1" for "--seed"`,
		"sample ring --sampler nust":               `did you mean nuts\?`,
		"sample ring --draws 5 --ess 5":            `--draws or --ess, not both`,
		"sample ring --max-draws 5":                `needs --ess`,
		"sample ring --monitor y":                  `^hastings: --monitor: .*y`,
		"sample ring --proposal normal(0)":         `^hastings: --proposal: .*sd is missing`,
		"sample ring --block 'x; slice'":           `"slice" is not a setting`,
		"sample ring --block sampler=slice":        `must start with the block's unknowns`,
		"sample ring --marginal-grid 0:1":          `FROM:TO:COUNT`,
		"sample ring --array-order diagonal":       `diagonal`,
		"sample ring --chains 9 --max-chains 8":    `limit max-chains`,
		"sample ring --max-chains 8" + server:      `--max-chains is the server's to set`,
		"sample ring --calls 2":                    `need --server`,
		"sample ring --server 50051":               `must be HOST:PORT`,
		"sample ring --out no/such/folder.csv":     `cannot write no/such/folder.csv`,
		"sample ok.bug --out ./ok.bug":             `also the input ok.bug`,
		"sample ok.bug --data d.json --out d.json": `also the input d.json`,
		"sample ok.bug --data d.json --bind X=u,v": `vectors of one length, but u has dimensions \[2\] and v has \[3\]`,
		"sample ok.bug --data d.json --bind X=U":   `the data have no U; did you mean u\?`,
		"sample ok.bug --data d.json --bind u=v":   `already have u`,
		"inspect bad.bug":                          `^bad.bug:3:16: `,
		"summary":                                  `at least one FILE`,
		"summary missing.csv":                      `cannot read missing.csv`,
		"targets extra":                            `extra`,
	} {
		if r := hastings(t, exitRefused, line); !regexp.MustCompile(want).MatchString(r.stderr) || r.stdout != "" {
			t.Errorf("hastings %s\nprinted %q and %q, want /%s/", line, r.stdout, r.stderr, want)
		}
	}
}

func TestAServerThatHangsUpIsAFailure(t *testing.T) {
	for _, target := range []string{"ring", "linear_regression --set y=1,2"} {
		wantText(t, hastings(t, exitFailure, "sample "+target+" --patience 50ms --server "+deadAddress(t)).stderr, "the server is unavailable")
	}
}

func TestInspectAndTargets(t *testing.T) {
	inFolder(t, matrixModel)
	wantText(t, hastings(t, exitDone, "inspect m.bug --data d.json --set N=3 --out out.csv").stdout,
		"Unknown:   a[1:3,1:2]\n", "Observed:  y[1:3,1:2]\n", "6 values: a[1,1] ... a[3,2]\n", "\n  1. ")
	if _, err := os.Stat("out.csv"); err == nil {
		t.Error("inspect wrote a file")
	}
	wantText(t, hastings(t, exitDone, "targets").stdout, "banana(curvature=0.1, sd=2)", "data X[N,K]:", "gamma(shape, rate)")
}

func TestTheHelpAndTheDocsAreCurrent(t *testing.T) {
	t.Chdir("../..")
	page := read(t, "docs/command-line.md")
	for _, command := range []*cobra.Command{newSampleCommand(), newSummaryCommand(), newTargetsCommand()} {
		help := hastings(t, exitDone, command.Name()+" --help").stdout
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if name := "--" + flag.Name; !strings.Contains(help, name+" ") || !strings.Contains(page, "`"+name) {
				t.Errorf("%s is missing from the help or the docs", name)
			}
		})
	}
	// Examples that need only the repository's files, and write none, must run.
	example := regexp.MustCompile(`(?m)^(?:hastings|bin/hastings|go run \./cmd/client) ((?:.*\\\n)*.*)`)
	needsMore := regexp.MustCompile(`--server|--out|(^|\s)[\w-]+\.(bug|csv|json)`)
	for _, path := range []string{"README.md", "examples/README.md", "docs/command-line.md", "docs/catalogue.md"} {
		for _, found := range example.FindAllStringSubmatch(read(t, path), -1) {
			if line := strings.ReplaceAll(found[1], "\\\n", " "); !needsMore.MatchString(line) {
				if !strings.HasPrefix(line, "targets") {
					line += " --seed 1"
				}
				hastings(t, exitDone, line)
			}
		}
	}
}
