package model_test

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/sampler"
)

// With x in the data every value is folded while compiling. With x random, each is computed by a program.
func TestFunctionsMatchJAGS(t *testing.T) {
	want, text := readReference(t).Functions, readText(t, "testdata/functions.bug")
	data := arrays(t, string(want.Data))
	for _, isRandom := range []bool{false, true} {
		req := sampler.Request{Monitors: []string{"f"}, Move: sampler.Move{Method: sampler.Slice}}
		if isRandom {
			text = strings.Replace(text, "model {", "model { x ~ dunif(0.6, 0.8)", 1)
			req.Starts = []map[string]sampler.Array{{"x": data["x"]}}
			delete(data, "x")
		}
		m := must(model.Compile(t.Context(), "functions.bug", text, data, model.Limits{}))(t)
		chain := must(must(m.Plan(t.Context(), req))(t).NewChain(sampler.NewEnv(t.Context(), 1, 0)))(t)
		got := make([]float64, len(want.Values))
		chain.Record(nil, chain.State.X, got)
		for i, x := range want.Values {
			if !(math.Abs(got[i]-x) < 1e-9*(1+math.Abs(x))) {
				t.Errorf("random %v: f[%d] = %.12g, JAGS has %.12g", isRandom, i+1, got[i], x)
			}
		}
	}
}

// Each posterior is sampled by auto, by auto without each rewrite that changes its plan, and by Gibbs.
func TestPosteriorsMatchJAGS(t *testing.T) {
	for name, want := range readReference(t).Posteriors {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := readText(t, "testdata/posteriors/"+name+".bug")
			m, values := compile(t, text, string(want.Data)), slices.Sorted(maps.Keys(want.Moments))
			check := func(label string, req sampler.Request, ess int) {
				t.Run(label, func(t *testing.T) {
					req.Monitors = values
					f := sample(t, m, req, sampler.Options{Seed: 1, ESS: ess, Draws: 100 * ess})
					if phrase := regexp.MustCompile("# " + label + ": (.*)").FindStringSubmatch(text); phrase != nil {
						f.mustSay(t, phrase[1])
					}
					for _, value := range values {
						f.mustMatch(t, value, want.Moments[value])
					}
				})
			}
			check("auto", sampler.Request{}, 5000)
			check("gibbs", using(sampler.Gibbs), 2000)
			usual := must(m.Plan(t.Context(), sampler.Request{}))(t).Steps
			for _, rewrite := range model.Rewrites() {
				req := sampler.Request{Without: []string{rewrite}}
				// Without the shuffle, the unsorted values cannot mix.
				if rewrite != "shuffle" && !slices.Equal(must(m.Plan(t.Context(), req))(t).Steps, usual) {
					check(fmt.Sprint("without ", rewrite), req, 4000)
				}
			}
		})
	}
}
