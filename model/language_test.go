package model_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/hastings/hastings/sampler"
)

// Each model has a value v whose mean and sd are known in closed form.
func TestFormsOfTheLanguage(t *testing.T) {
	root, half := math.Sqrt, math.Sqrt(2/math.Pi)
	for name, c := range map[string]struct {
		model, data string
		mean, sd    float64
	}{
		"statements in any order":   {`v <- x[n]; for (i in 2:n) { x[i] ~ dnorm(x[i - 1], 1) }; x[1] <- 3; n <- 2 * 5`, ``, 3, 3},
		"a deep backward recursion": {`for (i in 1:49999) { x[i] <- x[i + 1] + e }; x[50000] <- 0; e ~ dnorm(1, 1); v <- x[1] / 49999`, ``, 1, 1},
		"ragged and empty loops":    {`for (i in 1:3) { for (j in (i + 1):3) { x[i, j] ~ dnorm(j, 1) } }; v <- x[1, 2] + sum(x[1:2, 3])`, ``, 8, root(3)},
		"a loop over a vector":      {`for (i in c(2, 4)) { x[i] ~ dexp(i) }; v <- x[4]`, ``, 0.25, 0.25},
		"a counter hides data":      {`for (i in 1:2) { x[i] ~ dnorm(i, 1) }; v <- x[2] + i`, `{"i": 10}`, 12, 1},
		"rows of unstated length":   {`for (i in 1:2) { x[i, ] <- i * c(1, 2, 3) }; v ~ dnorm(x[2, 3] + (!x[1, 1]) + 7 %% 4 + 7 %/% 2, 1)`, ``, 12, 1},
		"named arguments":           {`a ~ dnorm(sd = 3, mean = 1); b ~ dgamma(4, scale = 2); v <- a + b`, ``, 9, 5},
		"a covariance":              {`x ~ dmnorm.vcov(c(1, 2), S); v <- x[2]`, `{"S": [[1, 1], [1, 4]]}`, 2, 2},
		"a partly observed vector":  {`x ~ dmnorm.vcov(c(1, 2), S); v <- x[2]`, `{"S": [[1, 1], [1, 4]], "x": [3, null]}`, 4, root(3)},
		"partly observed counts":    {`x ~ dmulti(c(1, 1, 2), 10); v <- x[3]`, `{"x": [4, null, null]}`, 4, root(4.0 / 3)},
		"latent counts":             {`x ~ dmulti(c(1, 1, 2), 2); y ~ dbern(x[1] / 2); v <- x[3]`, `{"y": 1}`, 0.5, 0.5},
		"a bound that a label sets": {`z ~ dbern(0.5); v ~ dunif(0, 1 + 2 * z); y ~ dbern(v / 3)`, `{"y": 1}`, 5.0 / 3, root(3.5 - 25.0/9)},
		"very wide bounds":          {`v ~ dunif(-1e15, 1e15); y ~ dlogis(v, 100)`, `{"y": -1.03}`, -1.03, math.Pi / 100 / root(3)},
		"one very wide bound":       {`v ~ dnorm(0, 1) T(-1e20, 0); y ~ dbern(0.5 + 1e-9 * ilogit(v))`, `{"y": 1}`, -half, root(1 - half*half)},
		"an outer product":          {`x <- c(1, 3); S <- x %*% t(x); v ~ dnorm(S[1, 2] + t(x) %*% x, 1)`, ``, 13, 1},
		"effects whose shape may be invalid": {`v ~ dunif(-1, 1); for (i in 1:2) { g[i] ~ dgamma(v, 1); y[i] ~ dpois(g[i]) }`, `{"y": [0, 0]}`,
			1/math.Log(4) - 1.0/3, root(1/math.Log(4)/math.Log(4) - 4.0/9)},
		"a sum of vectors":          {`a ~ dmulti(c(1, 1), 2); b ~ dmulti(c(1, 3), 2); y ~ dsum(a, b); v <- a[1]`, `{"y": [1, 3]}`, 0.75, root(3.0 / 16)},
		"a bound that is unknown":   {`v ~ dunif(0, 1); x ~ dunif(0, v); y ~ dbern(x)`, `{"y": 1}`, 2.0 / 3, root(1.0 / 18)},
		"a structural zero":         {`p ~ ddirch(c(1, 0, 1)); y ~ dcat(p); v <- p[3]`, `{"y": 3}`, 2.0 / 3, root(1.0 / 18)},
		"missing data":              {`v ~ dflat(); for (i in 1:3) { y[i] ~ dnorm(v, 2) }`, `{"y": [1, null, 2]}`, 1.5, 0.5},
		"a flat prior with a bound": {`v ~ dflat() T(0,); y ~ dnorm(v, 1)`, `{"y": 0}`, half, root(1 - half*half)},
		"a data block":              {`data { z <- log(y) } model { v ~ dflat(); for (i in 1:length(z)) { z[i] ~ dnorm(v, 2) } }`, `{"y": [1, 1]}`, 0, 0.5},
		"a sum of counts":           {`v ~ dpois(2); b ~ dpois(6); y ~ dsum(v, b)`, `{"y": 12}`, 3, 1.5},
		"a sum of reals":            {`v ~ dnorm(0, 1); b ~ dnorm(0, 1); y ~ dsum(v, b)`, `{"y": 3}`, 1.5, root(0.5)},
		"a discrete interval":       {`v ~ dbin(0.5, 3); y ~ dinterval(v, c(0, 2))`, `{"y": 1}`, 1.5, 0.5},
		"a random cutpoint":         {`v ~ dunif(0, 1); t ~ dunif(0, 1); y ~ dinterval(t, v)`, `{"y": 0}`, 2.0 / 3, root(1.0 / 18)},
		"censoring":                 {`v ~ dgamma(2, 1); t ~ dexp(v) I(3,)`, ``, 0.5, root(2) / 4},
		"truncation":                {`v ~ dgamma(2, 1); t ~ dexp(v) T(3,)`, `{"t": 4}`, 1.5, root(3) / 2},
		"the ones trick":            {`v ~ dunif(0, 1); one ~ dbern(v^2)`, `{"one": 1}`, 0.75, root(3.0 / 80)},
		"a bound from the data":     {`v ~ dpar(3, 1); y ~ dunif(0, v)`, `{"y": 2}`, 8.0 / 3, root(8.0 / 9)},
		"an index out of range":     {`v ~ dpois(1); y ~ dnorm(x[v], 1)`, `{"x": [0, 0], "y": 0}`, 4.0 / 3, root(2.0 / 9)},
		"an exact quotient":         {`k ~ dcat(c(1, 1)); v <- trunc(49 * k / 49) + equals(3 * k / 10, 0.3)`, ``, 2, 0},
		"a scaled gamma":            {`t ~ dscaled.gamma(2, 1000000); y ~ dbern(0.5 + 0 * t); v <- 1 / sqrt(t)`, `{"y": 1}`, 2 * half, 2 * root(1-half*half)},
		"a normal mixture":          {`v ~ dnormmix(c(-1, 3), c(1, 1), c(3, 1))`, ``, 0, 2},
		"a multivariate t":          {`x ~ dmt(c(1, 2), R, 12); v <- x[2]`, `{"R": [[2, 1], [1, 2]]}`, 2, root(0.8)},
		"a huge mean": {`v ~ dflat(); b ~ dflat(); for (i in 1:20) { y[i] ~ dnorm(1e9 + v + b * (i - 10.5), 5) }`,
			`{"y": [1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9,1e9]}`, 0, 0.1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := compile(t, c.model, c.data)
			for _, req := range []sampler.Request{{}, using(sampler.Gibbs), using(sampler.Slice)} {
				req.Monitors = []string{"v"}
				f := sample(t, m, req, sampler.Options{Seed: 1, ESS: 2000})
				if c.sd > 0 {
					f.mustMatch(t, "v", moments{c.mean, c.sd})
				} else if all := slices.Concat(f.draws["v"]...); slices.Min(all) != c.mean || slices.Max(all) != c.mean {
					t.Errorf("v runs from %v to %v, want %v", slices.Min(all), slices.Max(all), c.mean)
				}
			}
		})
	}
}

// The formulas must agree with the families that they stand in for, and their
// gradients with differences, also where a parameter leaves its domain.
func TestFormulasMatchTheirFamilies(t *testing.T) {
	for _, law := range []string{
		"dnorm(a, b)", "dnorm(a, b) T(0.2,)", "dnorm(a, b) T(, 3)", "dnorm(a, b) T(0.5, 4)", "dlnorm(a, b) T(0.5,)", "dt(a, b, 3 * b)",
		"ddexp(a, b)", "dlogis(a, b)", "dunif(a - 3, b + 1)", "dexp(b) T(0.5,)", "dgamma(a, b)", "dgamma(a, b) T(, 5)", "dchisqr(b)",
		"dweib(a, b) T(0.5,)", "dpar(a, b)", "dbeta(a, b)", "df(a, b)", "dgen.gamma(a, b, 2)", "dbern(a)", "dbin(a, 4)", "dbin(ilogit(b), 4) T(1, 3)",
		"dpois(b)", "dnegbin(a, b)", "dbetabin(a, b, 3)", "dcat(c(a, b, 1))", "dhyper(4, 3, 2, b)",
	} {
		text, data := "a ~ dflat(); b ~ dflat(); y ~ "+law, `{"y": 1}`
		if law == "dbeta(a, b)" {
			data = `{"y": 0.3}`
		}
		_, fast, err := compile(t, text, data).Joint(t.Context())
		must(0, err)(t)
		plain := plainDensity(t, text, data)
		for _, x := range [][]float64{{0.3, 0.8}, {0.9, 0.4}, {2.5, 0.7}, {-0.5, 0.7}, {0.5, -0.7}} {
			grad := make([]float64, 2)
			got, want := fast.(sampler.Smooth).Gradient(x, grad), plain(x)
			if got != want && !(math.Abs(got-want) < 1e-12*(1+math.Abs(want))) {
				t.Errorf("%s at %v: the formula gives %v, and the family %v", law, x, got, want)
			}
			for i := 0; i < 2 && !math.IsInf(want, -1); i++ {
				above, below := slices.Clone(x), slices.Clone(x)
				above[i], below[i] = x[i]+1e-6, x[i]-1e-6
				if slope := (plain(above) - plain(below)) / 2e-6; !(math.Abs(grad[i]-slope) < 1e-6*(1+math.Abs(slope))) {
					t.Errorf("%s at %v: slope %d is %v, want %v", law, x, i, grad[i], slope)
				}
			}
		}
	}
}

// plainDensity returns the log density of a model whose unknowns have no bounds, with no formulas.
func plainDensity(t *testing.T, text, data string) func([]float64) float64 {
	req := sampler.Request{Move: sampler.Move{Method: sampler.RandomWalk}, Without: []string{"formulas"}}
	plan := must(compile(t, text, data).Plan(t.Context(), req))(t)
	return must(plan.NewChain(sampler.NewEnv(t.Context(), 1, 0)))(t).LogDensity
}

func TestGradientsOfMatrixFunctions(t *testing.T) {
	m := compile(t, `for (k in 1:4) { x[k] ~ dnorm(0, 1) }
		S[1, 1:2] <- c(2 + x[1]^2, x[2]); S[2, 1:2] <- c(x[2], exp(x[3]) + 1); P <- inverse(S); s <- sort(x)
		y ~ dmt(s[2:3], P + S, 4); w ~ dnorm(logdet(S) + P[1, 2], 1)`, `{"y": [1, 2], "w": 1}`)
	_, density, err := m.Joint(t.Context())
	must(0, err)(t)
	x, grad := []float64{0.7, -0.4, 0.2, -1}, make([]float64, 4)
	density.(sampler.Smooth).Gradient(x, grad)
	for i := range x {
		above, below := slices.Clone(x), slices.Clone(x)
		above[i], below[i] = x[i]+1e-6, x[i]-1e-6
		if slope := (density.LogDensity(above) - density.LogDensity(below)) / 2e-6; !(math.Abs(grad[i]-slope) < 1e-7) {
			t.Errorf("slope %d is %v, want %v", i, grad[i], slope)
		}
	}
}

// At such a point lambda underflows and t^v overflows, and their product is not 0.
func TestRemotePointsHaveNoFalseMass(t *testing.T) {
	_, density, err := compile(t, `b ~ dnorm(0, 1e-4); v ~ dgamma(1, 1e-4); y ~ dweib(v, exp(b))`, `{"y": 30}`).Joint(t.Context())
	must(0, err)(t)
	if got := density.LogDensity([]float64{-800, 1e6}); got > -1e6 {
		t.Errorf("the log density is %v", got)
	}
}

// The constants of each recursion multiply to far more, or far less, than a float64 can hold.
func TestALongRecursionKeepsItsValue(t *testing.T) {
	for _, test := range []struct {
		step  string
		steps int
		r     float64
		next  func(x, r float64) float64
	}{
		{"x[t - 1] * r / 100", 400, 100.1, func(x, r float64) float64 { return x * r / 100 }},
		{"365 * r * x[t - 1]", 400, 1 / 364.9, func(x, r float64) float64 { return 365 * r * x }},
		{"x[t - 1] / (7 * r)", 900, 0.1428, func(x, r float64) float64 { return x / (7 * r) }},
		{"x[t - 1]^2 / 100", 9, 99.99, func(x, _ float64) float64 { return x * x / 100 }},
	} {
		text := fmt.Sprintf(`r ~ dflat(); x[1] <- r; for (t in 2:%d) { x[t] <- %s }; y ~ dnorm(x[%[1]d], 1)`, test.steps, test.step)
		_, density, err := compile(t, text, `{"y": 0}`).Joint(t.Context())
		must(0, err)(t)
		x := test.r
		for range test.steps - 1 {
			x = test.next(x, test.r)
		}
		if got := math.Sqrt(-2*density.LogDensity([]float64{test.r}) - math.Log(2*math.Pi)); !(math.Abs(got/x-1) < 1e-8) {
			t.Errorf("%s ends at %v, want %v", test.step, got, x)
		}
	}
}

func TestAHugeTermThatIsSwitchedOffLeavesNoTrace(t *testing.T) {
	m := compile(t, `g ~ dbern(p); precision <- g * 1e-6 + (1 - g) * 1e12`, `{"p": 0.5}`)
	f := sample(t, m, sampler.Request{Monitors: []string{"precision"}}, sampler.Options{Seed: 1, Draws: 30})
	if draws := f.draws["precision"][0]; slices.Min(draws) != 1e-6 || slices.Max(draws) != 1e12 {
		t.Errorf("got %v", draws)
	}
}

// With a correlation one rounding error from 1, the terms of the quadratic form cancel to noise of either sign.
func TestASingularCovarianceHasNoFalseMass(t *testing.T) {
	_, density, err := compile(t, `a ~ dflat(); b ~ dflat(); rho ~ dflat()
		S[1, 1:2] <- c(a^2, rho * a * b); S[2, 1:2] <- c(rho * a * b, b^2); y ~ dmnorm.vcov(c(0, 0), S)`, `{"y": [1, 3]}`).Joint(t.Context())
	must(0, err)(t)
	for gap := 0x1p-53; gap < 1e-13; gap *= 1.2 {
		for a := 1e-3; a < 1e-2; a *= 1.01 {
			got := density.LogDensity([]float64{a, 3 * a, 1 - gap})
			if got > 0 || gap > 1e-14 && !(math.Abs(got*2*a*a+1) < 0.1) {
				t.Fatalf("with an sd of %v and a correlation of 1 - %v, the log density is %v", a, gap, got)
			}
		}
	}
}

// The prior is gamma(2, 2), and y'Ky is 2^-48, so tau is gamma(3, 2) although K is all but singular.
func TestAMultipleOfAKnownPrecisionIsConjugate(t *testing.T) {
	m := compile(t, `tau ~ dgamma(2, 2); K[1, 1:2] <- c(1, 1); K[2, 1:2] <- c(1, 1 + 2^-50); y ~ dmnorm(c(0, 0), tau * K)`, `{"y": [2, -2]}`)
	f := sample(t, m, using(sampler.Gibbs), sampler.Options{Seed: 1})
	f.mustSay(t, "conjugate gamma")
	f.mustMatch(t, "tau", moments{1.5, math.Sqrt(3) / 2})
}

// Climbs from scattered starts reach variances of 1e-100, where rounding must make no mode.
func TestNoChainIsCaughtWhereCorrelatedEffectsVanish(t *testing.T) {
	m := compile(t, readText(t, "testdata/posteriors/correlated.bug"), `{"y": [[24, 27], [26, 25], [21, 28], [25, 24], [27, 27], [23, 29]]}`)
	for seed := range uint64(12) {
		for chain, draws := range sample(t, m, sampler.Request{Warmup: new(30)}, sampler.Options{Seed: seed, Draws: 20}).draws["m[1]"] {
			if spread := slices.Max(draws) - slices.Min(draws); !(spread > 0.01) {
				t.Fatalf("from seed %d, chain %d stays at %v", seed, chain, draws[0])
			}
		}
	}
}

// No value falls between the cutpoints, so they can meet. The first is the least but one of four normals.
func TestCutpointsOfAnEmptyCategoryAreUpdatedSingly(t *testing.T) {
	m := compile(t, `for (i in 1:2) { c[i] ~ dnorm(0, 1); z[i] ~ dnorm(0, 1); y[i] ~ dinterval(z[i], c) }`, `{"y": [0, 2]}`)
	f := sample(t, m, sampler.Request{}, sampler.Options{Seed: 1, ESS: 4000})
	f.mustSay(t, "by slice sampling")
	f.mustMatch(t, "c[1]", moments{-0.29701, math.Sqrt(0.36046)})
}

func TestAPrecisionThatIsNotSymmetricHasNoMass(t *testing.T) {
	m := compile(t, `a ~ dunif(0.1, 0.5); P[1, 1:2] <- c(1, a); P[2, 1:2] <- c(-a, 1); u ~ dmnorm(c(0, 0), P); y ~ dnorm(u[1] + u[2], 1)`, `{"y": 1}`)
	for _, without := range [][]string{nil, {"integrate"}, {"integrate", "non-centre"}} {
		_, err := runPlan(t, must(m.Plan(t.Context(), sampler.Request{Without: without}))(t), sampler.Options{Seed: 1})
		mustFail(t, err, "no valid start")
	}
}

// Given that it exceeds c, a normal z of variance v is skew-normal, with the mean v·√(2/π)/√(1 + v).
func TestALatentValueWithOtherUsesStaysInTheChain(t *testing.T) {
	for _, test := range []struct {
		use, data string
		v         float64
	}{
		{``, `{"y": 1}`, 1},
		{`w ~ dinterval(z, c)`, `{"y": 1, "w": 1}`, 1},
		{`w ~ dnorm(z, 1)`, `{"y": 1, "w": 0}`, 0.5},
	} {
		m := compile(t, `c ~ dnorm(0, 1); z ~ dnorm(0, 1); y ~ dinterval(z, c); `+test.use, test.data)
		mean := test.v * math.Sqrt(2/math.Pi/(1+test.v))
		sample(t, m, sampler.Request{}, sampler.Options{Seed: 1, ESS: 4000}).mustMatch(t, "z", moments{mean, math.Sqrt(test.v - mean*mean)})
	}
}

// No single change leads from one of these labels to the other, so Gibbs sampling could not move.
func TestALabelThatSetsDisjointBoundsIsSummedOut(t *testing.T) {
	m := compile(t, `z ~ dbern(0.1); x ~ dunif(z, z + 1); y ~ dnorm(x, 1)`, `{"y": 1}`)
	sample(t, m, sampler.Request{}, sampler.Options{Seed: 2, ESS: 2000}).mustMatch(t, "z", moments{0.1, 0.3})
}

// The climb to a mode ends at the tip of this funnel, where no chain may start.
func TestACentredFunnelIsNotEnteredAtItsTip(t *testing.T) {
	m := compile(t, `for (j in 1:8) { y[j] ~ dnorm(theta[j], 0.01); theta[j] ~ dnorm(mu, 1 / tau^2) }; mu ~ dnorm(0, 0.04); tau ~ dexp(0.2)`,
		`{"y": [28, 8, -3, 7, -1, 1, 18, 12]}`)
	req := sampler.Request{Move: sampler.Move{Method: sampler.NUTS}, Without: []string{"non-centre"}}
	for seed := range uint64(5) {
		for _, tau := range sample(t, m, req, sampler.Options{Seed: seed, Draws: 50}).draws["tau"] {
			if slices.Max(tau) < 1e-3 {
				t.Errorf("seed %d: a chain stays at tau = %v", seed, tau[0])
			}
		}
	}
}

// A large covariance is factorised once and never inverted. That must give what its precision gives.
func TestALargeCovarianceMatchesItsPrecision(t *testing.T) {
	const text = `m ~ dnorm(0, 1); r ~ dexp(1); s ~ dexp(1)
		for (i in 1:15) { for (j in 1:15) { S[i, j] <- exp(-r * (i - j)^2) + s * equals(i, j) } }
		P <- inverse(S)
		for (k in 1:2) { y[k, ] ~ dmnorm(rep(m * k, 15), `
	const data = `{"y": [[1, 2, 0, 1, 3, 2, 1, 0, 0, 1, 2, 2, 1, 0, 1], [0, 1, 1, 2, 0, 0, 1, 3, 2, 2, 1, 0, 1, 1, 2]]}`
	var results [2][]float64
	for i, precision := range []string{"P) }", "(P + t(P)) / 2) }"} {
		_, density, err := compile(t, text+precision, data).Joint(t.Context())
		must(0, err)(t)
		results[i] = make([]float64, 4)
		results[i][3] = density.(sampler.Smooth).Gradient([]float64{0.4, 0.3, 0.7}, results[i][:3])
	}
	if !slices.EqualFunc(results[0], results[1], func(a, b float64) bool { return math.Abs(a-b) < 1e-10*math.Abs(b) }) {
		t.Errorf("got %v and %v", results[0], results[1])
	}
}

func TestOrdinalProbabilitiesNeedOrderedCutpoints(t *testing.T) {
	_, density, err := compile(t, `for (k in 1:3) { c[k] ~ dflat(); logit(q[k]) <- c[k] - b }; b ~ dflat()
		y ~ dcat(c(q[1], q[2] - q[1], q[3] - q[2], 1 - q[3]))`, `{"y": 2}`).Joint(t.Context())
	must(0, err)(t)
	logistic := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	if got, want := density.LogDensity([]float64{-1, 1, 2, 0.5}), math.Log(logistic(0.5)-logistic(-1.5)); math.Abs(got-want) > 1e-14 {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := density.LogDensity([]float64{-1, 1, 0.9, 0.5}); !math.IsInf(got, -1) {
		t.Errorf("a negative probability has the log density %v", got)
	}
}
