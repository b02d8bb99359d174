package model_test

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/sampler"
)

// failure returns the first error on the way from a text to a started chain.
func failure(t *testing.T, text, data string, req sampler.Request) error {
	m, err := model.Compile(t.Context(), "m.bug", text, arrays(t, data), model.Limits{})
	if err != nil {
		return err
	}
	plan, err := m.Plan(t.Context(), req)
	if err != nil {
		return err
	}
	_, err = plan.NewChain(sampler.NewEnv(t.Context(), 1, 0))
	return err
}

func mustFail(t *testing.T, err error, pattern string) {
	t.Helper()
	if err == nil || !regexp.MustCompile("(?s)"+pattern).MatchString(err.Error()) {
		t.Errorf("got the error %v\nwant one like %s", err, pattern)
	}
}

func TestFaultsInAModelNameTheirPlaceAndCause(t *testing.T) {
	for _, c := range [][3]string{
		{`y ~ dnorm(0, taau); tau ~ dgamma(1, 1)`, ``, `m.bug:1:14: taau is neither defined.*did you mean tau`},
		{"a ~ dnrom(0, 1)\nb <- lgo(a)\nc ~ dnorm(1)", ``, `1:5: .*mean dnorm.*2:6: .*mean log.*3:5: dnorm takes 2 arguments`},
		{`a ~ dnorm(b, 1); b <- 2 * a`, ``, `depends on itself`},
		{`for (i in 1:900) { x[i] <- x[i + 1] }; x[901] <- x[1]`, ``, `depends on itself`},
		{`for (i in 1:3) { y[i] ~ dnorm(x[i], 1) }`, `{"x": [1, 2]}`, `x\[3\] is out of range: x is a vector of 2`},
		{`y ~ dnorm(x[2], 1)`, `{"x": [1, null]}`, `x\[2\] is missing from the data`},
		{`x[1] <- 1; x[3] <- 1; y ~ dnorm(sum(x), 1)`, ``, `x\[2\] is used here, but never defined`},
		{`y ~ dnorm(x[1.5], 1)`, `{"x": [1, 2]}`, `1.5 is 1.5, but an index must be a whole number`},
		{`y ~ dnorm(x[1], 1)`, `{"x": [[1, 2], [3, 4]]}`, `x is a 2 × 2 matrix, but has 1 subscript`},
		{`for (i in 1:2) { a ~ dnorm(0, 1) }`, ``, `a is defined again.*lack an index`},
		{"y <- log(x)\ny ~ dnorm(0, 1)", `{"x": 2}`, `y is also defined on line 1.*data \{ \} block`},
		{`a ~ dnorm(0, 1); y <- 2 * a`, `{"y": 3}`, `y is 3 in the data, but the model computes it`},
		{`n ~ dpois(3); for (i in 1:n) { y[i] ~ dnorm(0, 1) }`, ``, `n is random, but a range must be fixed`},
		{`k ~ dcat(c(1, 1)); y[k] ~ dnorm(0, 1)`, `{"y": [1, 2]}`, `k is random, but an index on the left`},
		{`for (i in 1:length(y)) { y[i] ~ dnorm(0, 1) }`, ``, `y is not in the data, and its size is needed here`},
		{`z ~ dbern(0.5); y ~ dnorm(x[z], 1)`, `{"x": [1, 2]}`, `z may run from 0 to 1, but this index of x runs from 1 to 2; did you mean to add 1`},
		{`y ~ dnorm(0, -1)`, ``, `for y, tau of dnorm is -1, but must be positive`},
		{`y ~ dcat(c(1, -1))`, ``, `element 2 of p of dcat is -1`},
		{`y ~ dunif(2, 1)`, ``, `no value lies between the lower bound 2 and the upper bound 1`},
		{`y ~ dnorm(x, 1)`, `{"x": [1, 2]}`, `mu of dnorm must be a single value, but is a vector of 2`},
		{`y[1:3] ~ dmnorm(c(0, 0), R)`, `{"R": [[1, 0], [0, 1]]}`, `y\[1:3\] is a vector of 3, but this dmnorm gives 2 values`},
		{`y ~ dmnorm(c(0, 0), R)`, `{"R": [[1, 2], [2, 1]]}`, `not symmetric and positive definite`},
		{`p ~ dbeta(1, 1); y ~ dbin(p, 5)`, `{"y": 6}`, `y is 6, but this dbin gives nothing above 5`},
		{`r ~ dexp(1); y ~ dpois(r)`, `{"y": 2.5}`, `y is 2.5, but dpois gives only whole numbers`},
		{`p ~ ddirch(c(1, 1)); y ~ dmulti(p, 4)`, `{"y": [1, 2]}`, `the counts add up to 3 and n of dmulti is 4`},
		{`p ~ ddirch(c(1, 1, 1))`, `{"p": [0.2, null, null]}`, `observed whole or not at all`},
		{`y ~ dmnorm(c(0, 0), R) T(0,)`, `{"R": [[1, 0], [0, 1]]}`, `T\(,\) cannot be used with dmnorm`},
		{`y ~ dnorm(0, spread = 2)`, ``, `dnorm takes no argument named spread`},
		{`a ~ dnorm(0, 1); b <- cut(a)`, ``, `cut is not supported`},
		{`sqrt(a) <- 2`, ``, `sqrt cannot stand on the left`},
		{`a <- x %*% x`, `{"x": [[1, 2, 3], [4, 5, 6]]}`, `cannot multiply a 2 × 3 matrix by a 2 × 3 matrix`},
		{`mu ~ dnorm(0, 1); for (i in 1:2) { height[i] ~ dnorm(mu, 1) }`, `{"Height": [1, 2]}`, `height is not observed, and the data have Height`},
		{`y ~ dnorm(0, 1)`, `{"y": 1}`, `nothing to sample`},
		{`a ~ dunif(0, 1); y ~ dunif(0, a)`, `{"y": 2}`, `y is 2, but this dunif gives nothing above 1`},
		{`a ~ dunif(0, 1); y ~ dpois(-a)`, `{"y": 2}`, `1:18: no valid start was found: y is 2, but lambda of dpois is -[.\de-]+, but must be at least 0`},
		{`z ~ dbern(0.5); y ~ dbern(z); w ~ dbern(1 - z)`, `{"y": 1, "w": 1}`, `no value of z is possible`},
	} {
		mustFail(t, failure(t, c[0], c[1], sampler.Request{}), c[2])
	}
}

func TestFaultsInARequestNameTheirField(t *testing.T) {
	const text = `for (j in 1:2) { a[j] ~ dnorm(0, 1) }; n ~ dpois(2); p ~ ddirch(c(1, 1)); s ~ dexp(1)
		d <- 2 * s; gap[2] <- d; y ~ dt(a[1] * a[2] + n + p[1], s, 3)`
	start := func(name string, values ...float64) sampler.Request {
		return sampler.Request{Starts: []map[string]sampler.Array{{name: {Dims: []int{len(values)}, Values: values}}}}
	}
	blocks := func(method sampler.Method, values ...string) (req sampler.Request) {
		for _, value := range values {
			req.Blocks = append(req.Blocks, sampler.Block{Values: []string{value}, Move: sampler.Move{Method: method}})
		}
		return req
	}
	walk := sampler.Move{Method: sampler.RandomWalk, Proposal: must(dist.Parse("normal(0, 1)"))(t)}
	for pattern, req := range map[string]sampler.Request{
		`monitors: .*gapp.*did you mean gap`:          {Monitors: []string{"gapp"}},
		`monitors: the model does not define gap\[1`:  {Monitors: []string{"gap[1]"}},
		`marginals: d is not an unobserved random`:    {Marginals: []string{"d"}},
		`without: .*did you mean forward`:             {Without: []string{"froward"}},
		`sampler: nuts cannot move the discrete n`:    using(sampler.NUTS),
		`sampler: .* no closed form`:                  using(sampler.Direct),
		`proposal: .* ddirch node p\[1:2\]`:           {Move: walk},
		`starts: s is -1, outside its range`:          start("s", -1),
		`starts: n is 1.5, but must be a whole`:       start("n", 1.5),
		`starts: a is a vector of 2 in the model`:     start("a", 1, 2, 3),
		`starts: the proportions .* add up to 0.5`:    start("p", 0.2, 0.3),
		`blocks\[0\]: d is not an unobserved`:         blocks(sampler.Auto, "d"),
		`blocks\[1\]: a\[2\] is in an earlier block`:  blocks(sampler.Slice, "a", "a[2]"),
		`blocks\[0\]: p\[1:2\] must be updated whole`: blocks(sampler.Slice, "p[1]"),
		`blocks\[0\]: .* of s has no closed form`:     blocks(sampler.Direct, "s"),
	} {
		mustFail(t, failure(t, text, `{"y": 1}`, req), pattern)
	}
}

func TestLargeModelsAreRefusedBeforeTheWork(t *testing.T) {
	for text, limit := range map[string]string{
		`for (i in 1:1e12) { y[i] ~ dnorm(0, 1) }`:               "max-elements",
		`for (i in 1:900) { for (j in 1:900) { y[i, j] <- 1 } }`: "max-elements",
		`y[1e9] <- 1`: "max-elements",
		`var y[1e5, 1e5]; model { y[1, 1] <- 1 }`:                       "max-elements",
		`y <- sum(rep(1, 1e15))`:                                        "max-nodes",
		`for (i in 1:5000) { x[i] ~ dnorm(0, 1); s[i] <- sum(x[1:i]) }`: "max-nodes",
	} {
		_, err := model.Compile(t.Context(), "m.bug", text, nil, model.Limits{MaxElements: 100_000, MaxNodes: 100_000})
		if refusal := new(sampler.LimitError); !errors.As(err, &refusal) || refusal.Limit != limit {
			t.Errorf("%s: got %v, want the limit %s", text, err, limit)
		}
	}
}

func TestCompilingCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := model.Compile(ctx, "m.bug", `for (i in 1:1e7) { y[i] ~ dnorm(0, 1) }`, nil, model.Limits{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestOdditiesAreWarnedOf(t *testing.T) {
	req := sampler.Request{Starts: []map[string]sampler.Array{{"d": {Values: []float64{1}}, "muu": {Values: []float64{1}}}}}
	m := compile(t, `mu ~ dnorm(0, 1); d <- 2 * mu; for (i in 1:k-1) { y[i] ~ dnorm(mu, 1) }`, `{"k": 3, "y": [1, 2], "spare": 1}`)
	warnings := strings.Join(must(m.Plan(t.Context(), req))(t).Warnings, "\n")
	for _, want := range []string{"as WinBUGS reads it", "does not use these data: spare", "start value of d is skipped", "did you mean mu"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no warning says %q:\n%s", want, warnings)
		}
	}
}
