package catalog

import (
	"context"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hastings/hastings/sampler"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestEntriesAreDescribedHereAndInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../docs/catalogue.md")
	if err != nil {
		t.Fatal(err)
	}
	c := New()
	for _, name := range c.Names() {
		entry, _ := c.Lookup(name)
		if entry.Description == "" || !strings.Contains(string(page), "`"+name) {
			t.Errorf("%s lacks a description, or a place in the docs", name)
		}
		for _, p := range entry.Parameters {
			if p.Description == "" || p.Domain.Contains != nil && !p.Domain.Contains(p.Default) {
				t.Errorf("%s of %s lacks a description or a valid default", p.Name, name)
			}
		}
	}
}

func TestRegisterRefusesBadNames(t *testing.T) {
	c := New()
	for name, want := range map[string]string{"banana": "taken", "gamma": "taken", "mixture": "taken", "a-b": "letters", "": "letters"} {
		wantError(t, c.RegisterTarget(name, "", sampler.Custom{}), want)
	}
	wantError(t, c.Register(Entry{Name: "empty"}), "no Build")
}

func TestTargetRefusesBadArguments(t *testing.T) {
	type parameters = map[string]float64
	type data = map[string]sampler.Array
	one, square := sampler.Array{Values: []float64{1}}, sampler.Array{Dims: []int{2, 2}, Values: make([]float64, 4)}
	for _, test := range []struct {
		name string
		args Args
		want string
	}{
		{"banana", Args{Parameters: parameters{"curvture": 1}}, "no parameter curvture; did you mean curvature?"},
		{"banana", Args{Parameters: parameters{"curvature": math.NaN()}}, "curvature must be finite, not NaN"},
		{"banana", Args{Parameters: parameters{"sd": 0}}, "sd must be above 0, not 0"},
		{"funnel", Args{Parameters: parameters{"dimension": 2.5}}, "dimension must be a whole number from 2 to 10000, not 2.5"},
		{"two_modes", Args{Parameters: parameters{"weight": 1}}, "weight must be strictly between 0 and 1, not 1"},
		{"ring", Args{Data: data{"y": one}}, "ring takes no data, but y is given"},
		{"linear_regression", Args{Data: data{"y": one, "X": square}}, "y and X must agree in their dimension N, but have 1 and 2"},
		{"conversion", Args{}, "conversion needs trials (the number of trials in each arm), but no data are given"},
		{"conversion", Args{Data: data{"trials": one, "wins": one}}, "needs successes (the number of successes in each arm), but the data hold only trials, wins"},
		{"conversion", Args{Data: data{"trials": square, "successes": one}}, "trials (the number of trials in each arm) must be a vector, but has dimensions [2 2]"},
		{"conversion", Args{Data: data{"trials": one, "successes": one, "prior_failures": one}}, "give it as conversion(prior_failures=...)"},
	} {
		entry, _ := New().Lookup(test.name)
		_, err := entry.Target(t.Context(), test.args)
		wantError(t, err, test.want)
	}
}

func folderWith(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestLoadFolderReadsTheOpeningComments(t *testing.T) {
	var c Catalog
	err := c.LoadFolder(folderWith(t, map[string]string{"notes.txt": "not a model", "mine.jags": `## A model. Note: it is mine.
# data X[N, K]: a matrix
# data n: a count
# parameter scale=2.5: a scale
# monitor: a, b[1,2]
model {
  # Not part of the description.
  a ~ dnorm(0, scale)
}`}))
	if err != nil {
		t.Fatal(err)
	}
	got, _ := c.Lookup("mine")
	got.Build = nil
	want := Entry{
		Name: "mine", Description: "A model. Note: it is mine.", OptionalData: []string{"a", "model", "scale"},
		Data:       []Input{{"X", "a matrix", []string{"N", "K"}}, {"n", "a count", nil}},
		Parameters: []Parameter{{Name: "scale", Description: "a scale", Default: 2.5}},
		Monitors:   []string{"a", "b[1,2]"},
	}
	if !reflect.DeepEqual(got, want) || len(c.Names()) != 1 {
		t.Errorf("got %+v among %v, want %+v", got, c.Names(), want)
	}
}

func TestLoadFolderRefusals(t *testing.T) {
	const valid = "model { a ~ dnorm(0, 1) }"
	for want, files := range map[string]map[string]string{
		"no file ends in .bug":                 {"a.txt": valid},
		"broken.bug:1:13:":                     {"broken.bug": "model { a ~ }"},
		"banana.bug: the name banana is taken": {"banana.bug": valid},
		"default of s must be a number, not x": {"a.bug": "# parameter s = x: a scale\n" + valid},
	} {
		wantError(t, New().LoadFolder(folderWith(t, files)), want)
	}
}

func TestBuildGetsOnlyTheDataThatTheEntryLists(t *testing.T) {
	var got []string
	entry := Entry{Data: []Input{{Name: "y"}}, OptionalData: []string{"w", "absent"}, Build: func(_ context.Context, args Args) (sampler.Target, error) {
		got = slices.Sorted(maps.Keys(args.Data))
		return nil, nil
	}}
	one := sampler.Array{Values: []float64{1}}
	_, err := entry.Target(t.Context(), Args{Data: map[string]sampler.Array{"y": one, "w": one, "salary": one}})
	if err != nil || !slices.Equal(got, []string{"w", "y"}) {
		t.Errorf("got %v, %v", got, err)
	}
}
