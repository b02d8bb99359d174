package model_test

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/hastings/hastings/diag"
	"github.com/hastings/hastings/internal/datafile"
	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/sampler"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func readText(t testing.TB, path string) string { return string(must(os.ReadFile(path))(t)) }

// arrays reads data given as JSON.
func arrays(t testing.TB, text string) map[string]sampler.Array {
	t.Helper()
	data := map[string]sampler.Array{}
	if text == "" {
		return data
	}
	for _, a := range must(datafile.Read("data.json", []byte(text), datafile.Options{}))(t).Arrays {
		data[a.Name] = sampler.Array{Dims: a.Dims, Values: a.Values}
	}
	return data
}

func compile(t testing.TB, text, data string) *model.Model {
	t.Helper()
	return must(model.Compile(t.Context(), "model.bug", text, arrays(t, data), model.Limits{}))(t)
}

func using(method sampler.Method) sampler.Request {
	return sampler.Request{Move: sampler.Move{Method: method}}
}

// fit is a finished run.
type fit struct {
	*sampler.Plan
	summary *sampler.Summary
	// draws holds each sent column, by chain.
	draws map[string][][]float64
}

func runPlan(t testing.TB, plan *sampler.Plan, opts sampler.Options) (*fit, error) {
	opts = opts.WithDefaults()
	f := &fit{Plan: plan, draws: map[string][][]float64{}}
	var sent [][][]float64
	for _, c := range plan.Columns {
		if c.Sent {
			f.draws[c.Name] = make([][]float64, opts.Chains)
			sent = append(sent, f.draws[c.Name])
		}
	}
	return f, sampler.Run(t.Context(), plan, opts, func(e sampler.Event) error {
		switch e := e.(type) {
		case *sampler.Draws:
			for i, x := range e.Values {
				chains := sent[i%len(sent)]
				chains[e.Chain] = append(chains[e.Chain], x)
			}
		case *sampler.Summary:
			f.summary = e
		}
		return nil
	})
}

func sample(t testing.TB, m *model.Model, req sampler.Request, opts sampler.Options) *fit {
	t.Helper()
	opts.Warmup = req.Warmup
	f := must(runPlan(t, must(m.Plan(t.Context(), req))(t), opts))(t)
	// Chains that do not mix have errors so wide that they would match anything.
	if opts.ESS > 0 && f.summary.Reason != sampler.ESSReached {
		t.Errorf("%v did not reach its ESS: %v", req.Move.Method, f.summary.Warnings)
	}
	return f
}

func (f *fit) mustSay(t testing.TB, phrase string) {
	t.Helper()
	if words := strings.Join(f.Steps, "\n"); !strings.Contains(words, phrase) {
		t.Errorf("the plan does not say %q:\n%s", phrase, words)
	}
}

// moments is a reference mean and sd, each with its Monte Carlo error.
type moments [4]float64

func (f *fit) mustMatch(t testing.TB, name string, want moments) {
	t.Helper()
	if f.draws[name] == nil {
		t.Fatalf("%s has no draws", name)
	}
	got := diag.Describe(f.draws[name], nil)
	if got.SD == 0 && want[1] < 0.05 {
		return // an event too rare to have been seen
	}
	if !(math.Abs(got.Mean-want[0]) < stattest.MaxZ*math.Hypot(got.MeanError, want[2])+want[1]*1e-3) {
		t.Errorf("%s has mean %.5g ± %.2g, want %.5g", name, got.Mean, got.MeanError, want[0])
	}
	// The sd of a value with few states follows from its mean, and its error is then poorly estimated.
	if !f.hasFewStates(name) && !(math.Abs(got.SD-want[1]) < stattest.MaxZ*math.Hypot(got.SDError, want[3])) {
		t.Errorf("%s has sd %.5g ± %.2g, want %.5g", name, got.SD, got.SDError, want[1])
	}
}

func (f *fit) hasFewStates(name string) bool {
	for _, chain := range f.draws[name] {
		for _, x := range chain {
			if x != math.Floor(x) || x < 0 || x > 3 {
				return false
			}
		}
	}
	return true
}

// reference is what testdata/jags.R writes.
type reference struct {
	Functions struct {
		Data   json.RawMessage
		Values []float64
	}
	Posteriors map[string]struct {
		Data    json.RawMessage
		Moments map[string]moments
	}
}

func readReference(t testing.TB) (r reference) {
	t.Helper()
	if err := json.Unmarshal([]byte(readText(t, "testdata/jags.json")), &r); err != nil {
		t.Fatal(err)
	}
	return r
}
