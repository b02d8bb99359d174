package service

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/stattest"
)

func statistics(t *testing.T, s *pb.Summary, name string) *pb.Statistics {
	t.Helper()
	for _, v := range slices.Concat(s.Values, s.Estimates) {
		if v.Name == name {
			return v
		}
	}
	t.Fatalf("the summary lacks %s", name)
	return nil
}

func wantMean(t *testing.T, s *pb.Summary, name string, want float64) {
	t.Helper()
	if v := statistics(t, s, name); !(math.Abs(v.Mean-want) <= stattest.MaxZ*v.McseMean) {
		t.Errorf("%s has mean %v ± %v, want %v", name, v.Mean, v.McseMean, want)
	}
}

// wantExpectations samples a target and checks the means of some expressions.
func wantExpectations(t *testing.T, target *pb.Target, want map[string]float64) *pb.Summary {
	t.Helper()
	r := &pb.SampleRequest{Target: target, Seed: new(uint64(1)), Ess: new(uint32(4000))}
	for expression := range want {
		r.Estimates = append(r.Estimates, expression)
	}
	s := collect(t, connect(t, Config{}), r).Summary
	for expression, mean := range want {
		wantMean(t, s, expression, mean)
	}
	if !s.Trustworthy {
		t.Errorf("got the warnings %v", s.Warnings)
	}
	return s
}

func phi(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

func TestDensitiesHaveTheirClosedForms(t *testing.T) {
	// Γ(1/2, z) and Γ(3/2, z), the upper incomplete gamma functions.
	half := func(z float64) float64 { return math.Sqrt(math.Pi) * math.Erfc(math.Sqrt(z)) }
	threeHalves := func(z float64) float64 { return half(z)/2 + math.Sqrt(z)*math.Exp(-z) }
	for text, want := range map[string]map[string]float64{
		"banana(curvature=0.2, sd=1.5)": {"x[1]^2": 2.25, "x[2]": 0, "x[2]^2": 1 + 2*0.04*math.Pow(1.5, 4), "x[1]^2 * x[2]": -2 * 0.2 * math.Pow(1.5, 4)},
		"funnel(dimension=3, sd=0.8)":   {"v": 0, "v^2": 0.64, "x[2]^2": math.Exp(0.32)},
		// The radius has density r·normal(r), whose mass below 0 is negligible.
		"ring(radius=4, width=0.5)":                         {"sqrt(x[1]^2 + x[2]^2)": 4 + 0.25/4, "x[1]^2": (16 + 3*0.25) / 2, "x[1] * x[2]": 0},
		"correlated_normal(dimension=4, correlation=-0.8)":  {"x[4]^2": 1, "x[1] * x[2]": -0.8, "x[2] * x[4]": 0.64},
		"two_modes(dimension=3, separation=8, weight=0.25)": {"x[1]": -2, "x[1]^2": 17, "x[1] > 0": 0.25*phi(4) + 0.75*phi(-4), "x[3]^2": 1},
		"textbook": {"theta": 2 * half(0.02) / threeHalves(0.02), "theta < 1": threeHalves(2) / threeHalves(0.02)},
	} {
		t.Run(text, func(t *testing.T) { wantExpectations(t, client.Text(text), want) })
	}
}

func withData(text string, data map[string]*pb.Array) *pb.Target {
	target := client.Text(text)
	target.Data = data
	return target
}

func vector(values ...float64) *pb.Array { return &pb.Array{Values: values} }

// The rates are beta(1, 1), beta(2, 1) and beta(3, 1), with distribution functions
// x, x² and x³. Arm k is best with probability k/6, and their maximum is beta(6, 1).
func TestConversionHasItsClosedForms(t *testing.T) {
	s := wantExpectations(t, withData("conversion", map[string]*pb.Array{"trials": vector(0, 1, 2), "successes": vector(0, 1, 2)}), nil)
	for k := 1.0; k <= 3; k++ {
		wantMean(t, s, fmt.Sprintf("rate[%v]", k), k/(k+1))
		wantMean(t, s, fmt.Sprintf("best[%v]", k), k/6)
		wantMean(t, s, fmt.Sprintf("loss[%v]", k), 6.0/7-k/(k+1))
	}
	// For a beta(a, b) rate, the mean of 1/rate is (a + b - 1)/(a - 1).
	s = wantExpectations(t, withData("conversion(prior_successes=2, prior_failures=8)",
		map[string]*pb.Array{"trials": vector(100, 200), "successes": vector(10, 40)}), nil)
	wantMean(t, s, "lift[2]", 42.0/210*109/11-1)
}

func TestAClearWinnerIsNoStuckChain(t *testing.T) {
	s := wantExpectations(t, withData("conversion", map[string]*pb.Array{"trials": vector(1e4, 1e4), "successes": vector(100, 900)}), nil)
	if best, loss := statistics(t, s, "best[2]"), statistics(t, s, "loss[2]"); best.Mean != 1 || loss.Mean != 0 {
		t.Errorf("got %v and %v", best, loss)
	}
}

// gridMeans integrates an unnormalised log density over a box by the midpoint
// rule, and gives the mean of each coordinate.
func gridMeans(logDensity func(x []float64) float64, box ...[2]float64) []float64 {
	const n = 70
	x, means, mass := make([]float64, len(box)), make([]float64, len(box)), 0.0
	for cell := range int(math.Pow(n, float64(len(box)))) {
		for i, side := range box {
			x[i], cell = side[0]+(side[1]-side[0])*(float64(cell%n)+0.5)/n, cell/n
		}
		weight := math.Exp(logDensity(x))
		for i := range x {
			means[i] += weight * x[i]
		}
		mass += weight
	}
	for i := range means {
		means[i] /= mass
	}
	return means
}

func logNormal(x, mean, sd float64) float64 { return -(x-mean)*(x-mean)/(2*sd*sd) - math.Log(sd) }

// Each regression is checked by quadrature on a standardised predictor z, but is
// given that predictor in other units, which its priors must undo.
func TestRegressionsMatchQuadratureInAnyUnits(t *testing.T) {
	const shift, scale = 2e6, 1e3
	z, x := make([]float64, 9), &pb.Array{}
	for i := range z {
		z[i] = float64(i-4) / math.Sqrt(7.5)
		x.Values = append(x.Values, shift+scale*z[i])
	}
	wide := [2]float64{-12, 12}
	fit := func(t *testing.T, name string, y, means []float64, unit float64) *pb.Summary {
		return wantExpectations(t, withData(name, map[string]*pb.Array{"y": vector(y...), "X": x}), map[string]float64{
			"intercept + 2e6 * beta[1]": unit * means[0], "1e3 * beta[1]": unit * means[1],
		})
	}
	t.Run("linear", func(t *testing.T) {
		const unit = 1e-4
		y := []float64{-2, 0, -3, 1, 0, -1, 4, 3, 7} // mean 1, sd √10
		sd := math.Sqrt(10)
		means := gridMeans(func(p []float64) float64 {
			sum := logNormal(p[0], 1, 2.5*sd) + logNormal(p[1], 0, 2.5*sd) - p[2]/sd
			for i := range y {
				sum += logNormal(y[i], p[0]+p[1]*z[i], p[2])
			}
			return sum
		}, wide, wide, [2]float64{0, 14})
		for i := range y {
			y[i] *= unit
		}
		wantMean(t, fit(t, "linear_regression", y, means, unit), "sigma", unit*means[2])
	})
	t.Run("logistic", func(t *testing.T) {
		y := []float64{0, 0, 1, 0, 1, 1, 1, 1, 1}
		fit(t, "logistic_regression", y, gridMeans(func(p []float64) float64 {
			sum := logNormal(p[0], 0, 2.5) + logNormal(p[1], 0, 2.5)
			for i := range y {
				eta := p[0] + p[1]*z[i]
				sum += y[i]*eta - math.Log1p(math.Exp(eta))
			}
			return sum
		}, wide, wide), 1)
	})
	t.Run("poisson", func(t *testing.T) {
		y := []float64{0, 0, 0, 1, 0, 0, 2, 0, 1}
		fit(t, "poisson_regression", y, gridMeans(func(p []float64) float64 {
			sum := logNormal(p[0], math.Log(4.5/9), 2.5) + logNormal(p[1], 0, 2.5)
			for i := range y {
				eta := p[0] + p[1]*z[i]
				sum += y[i]*eta - math.Exp(eta)
			}
			return sum
		}, wide, wide), 1)
	})
}

// With the group means integrated out, each pair's mean and difference are independent normals.
func TestHierarchicalNormalMatchesQuadrature(t *testing.T) {
	y := []float64{1, 3, -2, -1, 4, 6, 0, -3} // mean 1, variance 68/7
	sd := math.Sqrt(68.0 / 7)
	means := gridMeans(func(p []float64) float64 {
		mu, tau, sigma := p[0], p[1], p[2]
		sum := logNormal(mu, 1, 2.5*sd) - tau/sd - sigma/sd
		for pair := range slices.Chunk(y, 2) {
			sum += logNormal((pair[0]+pair[1])/2, mu, math.Sqrt(tau*tau+sigma*sigma/2)) + logNormal(pair[0]-pair[1], 0, math.Sqrt2*sigma)
		}
		return sum
	}, [2]float64{-14, 16}, [2]float64{0, 21}, [2]float64{0, 14})
	wantExpectations(t, withData("hierarchical_normal", map[string]*pb.Array{"y": vector(y...), "group": vector(1, 1, 2, 2, 3, 3, 4, 4)}),
		map[string]float64{"mu + 0": means[0], "tau + 0": means[1], "sigma + 0": means[2]})
}

func TestListTargets(t *testing.T) {
	list, err := connect(t, Config{}).ListTargets(t.Context(), &pb.ListTargetsRequest{})
	check(t, err)
	banana := list.Entries[0]
	regression := list.Entries[slices.IndexFunc(list.Entries, func(e *pb.CatalogEntry) bool { return e.Name == "linear_regression" })]
	if banana.Name != "banana" || banana.Parameters[0].DefaultValue != 0.1 || regression.Data[1].Name != "X" || len(regression.Data[1].Dims) != 2 {
		t.Errorf("got %v and %v", banana, regression)
	}
	if beta := list.Families[1]; beta.Name != "beta" || !slices.Equal(beta.Parameters, []string{"alpha", "beta"}) || len(list.Rewrites) == 0 {
		t.Errorf("got %v, and the rewrites %v", beta, list.Rewrites)
	}
}
