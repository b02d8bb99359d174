package model_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/sampler"
)

// Any text is either refused or sampled. None panics.
func FuzzModel(f *testing.F) {
	for _, path := range append(must(filepath.Glob("testdata/posteriors/*.bug"))(f), "testdata/functions.bug") {
		f.Add(readText(f, path), false)
	}
	f.Add(`var q[2]; data { z ~ dnorm(x, 1) } model { for (i in 1:2-1) { q[i] ~ dflat() I(0,) }; a ~ dpois(z^2); b ~ dpois(1); x ~ dsum(a, b) }`, true)
	data := arrays(f, `{"X": [[1, 2], [0, 1], [3, 0], [2, 2], [1, 0], [0, 0], [4, 1], [2, 1], [1, 1], [0, 3], [2, 0], [1, 3]], "x": 1,
		"y": [1, 0, 2, 1, 1, null, 2, 0, 1, 1, 0, 2], "w": [1, 2, 0.5, 1.5], "group": [1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4],
		"R": [[2, 0.5], [0.5, 1]], "v": [2, -1, 0.5], "M": [[1, 2, 0.5], [4, -1, 3]]}`)
	f.Fuzz(func(t *testing.T, text string, gibbs bool) {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		m, err := model.Compile(ctx, "m.bug", text, data, model.Limits{MaxElements: 5000, MaxNodes: 200_000})
		if err != nil {
			return
		}
		req := sampler.Request{Warmup: new(3), Criteria: gibbs}
		if gibbs {
			req.Move.Method = sampler.Gibbs
		}
		plan, err := m.Plan(ctx, req)
		if err != nil {
			return
		}
		err = sampler.Run(ctx, plan, sampler.Options{Chains: 1, Draws: 3, Warmup: req.Warmup}, func(sampler.Event) error { return nil })
		if crash := new(sampler.PanicError); errors.As(err, &crash) {
			t.Fatalf("%v\n%s", crash, crash.Stack)
		}
	})
}
