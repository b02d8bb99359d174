package main

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/hastings/hastings/catalog"
	"github.com/hastings/hastings/sampler"
	"github.com/hastings/hastings/service"
)

func TestOnlyTheValuesThatAModelNamesAreSent(t *testing.T) {
	inFolder(t, map[string]string{
		"m.bug": "# by salary\rmodel { /* not\n age # */ for (i in 1:2) { y[i] ~ dnorm(größe.2_b[i], 1) } }",
		"d.csv": "y,größe.2_b,größe,Y,salary,age,patient\n1,2,3,4,5,6,Ann\n1,2,3,4,5,6,Bob\n",
	})
	var targets catalog.Catalog
	check(t, targets.LoadFolder("."))
	check(t, targets.Register(catalog.Entry{Name: "in_go", Data: []catalog.Input{{Name: "y"}}, OptionalData: []string{"age"},
		Build: func(context.Context, catalog.Args) (sampler.Target, error) { return nil, nil }}))
	// The first server is down, which must not stop the command from learning the names.
	servers := " --server " + deadAddress(t) + " --server " + startServer(t, service.Config{Catalog: &targets})
	for line, want := range map[string]string{
		"m.bug":                            "größe.2_b y",
		"linear_regression --bind X=age,Y": "X y",
		"conversion(prior_failures=2)":     "",
		"normal(0,1)":                      "",
		"m" + servers:                      "größe.2_b y",
		"in_go" + servers:                  "age y",
		"unknown" + servers:                "",
	} {
		var s sampleCommand
		var command cobra.Command
		addFlags(&command, s.groups()...)
		check(t, command.ParseFlags(words(line+" --data d.csv")))
		request, err := s.build(command.Flags().Arg(0), io.Discard)
		check(t, err)
		server, disconnect, err := s.server.connect()
		check(t, err)
		check(t, withholdUnused(t.Context(), server, request.Target))
		disconnect()
		sent := slices.DeleteFunc(slices.Sorted(maps.Keys(request.Target.Data)), func(name string) bool {
			return !slices.ContainsFunc(request.Target.Data[name].Values, func(v float64) bool { return v != 0 })
		})
		if got := strings.Join(sent, " "); got != want {
			t.Errorf("%s: the values of %q are sent, want %q", line, got, want)
		}
	}
}

func TestWithheldDataStillGetTheirHints(t *testing.T) {
	inFolder(t, map[string]string{
		"m.bug":     "model { mu ~ dnorm(0, 1); for (i in 1:2) { height[i] ~ dnorm(mu, weight[i]) } }",
		"ok.csv":    "height,weight,salary\n1,2,3\n1,2,3\n",
		"paid.csv":  "height,weight,salary\n1,2,4\n1,2,4\n",
		"left.csv":  "Height,weight\n1,2\n1,2\n",
		"right.csv": "height,Weight\n1,2\n1,2\n",
	})
	const line = "sample m.bug --seed 1 --data "
	server := " --server " + startServer(t, service.Config{})
	wantText(t, hastings(t, exitRefused, line+"left.csv"+server).stderr, "height is not observed, and the data have Height")
	wantText(t, hastings(t, exitRefused, line+"right.csv"+server).stderr, "did you mean Weight?")
	wantText(t, hastings(t, exitDone, line+"ok.csv --state run.state"+server).stderr, "does not use these data: salary.")
	// Neither a withheld value nor the kind of server is part of what a checkpoint rests on.
	wantText(t, hastings(t, exitDone, line+"paid.csv --state run.state").stderr, "Going on from run.state")
}
