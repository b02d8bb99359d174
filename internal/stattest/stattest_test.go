package stattest

import (
	"math"
	"math/rand/v2"
	"testing"
)

type faultCount int

func (*faultCount) Helper()                 {}
func (f *faultCount) Errorf(string, ...any) { *f++ }

// autoregression has a standard normal distribution, before its shift and scale.
func autoregression(rho, shift, scale float64) []float64 {
	rng, x, draws := Rand(1), 0.0, make([]float64, 100_000)
	for i := range draws {
		x = rho*x + math.Sqrt(1-rho*rho)*rng.NormFloat64()
		draws[i] = shift + scale*x
	}
	return draws
}

func TestChecksTellRightFromWrong(t *testing.T) {
	normal := func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
	for name, c := range map[string]struct {
		draws []float64
		wrong bool
	}{
		"right":        {autoregression(0.9, 0, 1), false},
		"shifted":      {autoregression(0.9, 0.12, 1), true},
		"too wide":     {autoregression(0.9, 0, 1.08), true},
		"hardly moves": {autoregression(0.99999, 0, 1), true},
	} {
		var moments, shape faultCount
		Moments(&moments, "x", c.draws, 0, 1)
		CDF(&shape, "x", c.draws, normal)
		if (moments > 0) != c.wrong || (shape > 0) != c.wrong {
			t.Errorf("%s: %d faults in the moments and %d in the shape", name, moments, shape)
		}
	}
}

func TestJointCatchesAWrongPosterior(t *testing.T) {
	for variance, wrong := range map[float64]bool{0.5: false, 0.55: true} {
		var theta, y float64
		var faults faultCount
		Joint{
			Prior:      func(rng *rand.Rand) { theta = rng.NormFloat64() },
			Data:       func(rng *rand.Rand) { y = theta + rng.NormFloat64() },
			Update:     func(rng *rand.Rand) { theta = y/2 + math.Sqrt(variance)*rng.NormFloat64() },
			Statistics: func() []float64 { return []float64{theta, theta * theta, theta * y} },
		}.Check(&faults, Rand(1), 50_000)
		if (faults > 0) != wrong {
			t.Errorf("posterior variance %v: %d faults", variance, faults)
		}
	}
}

func TestMatrixTellsInvarianceFromReversibility(t *testing.T) {
	rng, uniform := Rand(1), []float64{1. / 3, 1. / 3, 1. / 3}
	rotation := EstimateMatrix(3, 10_000, func(from int) int { return (from + rng.IntN(2)) % 3 })
	rotation.CheckInvariant(t, uniform)
	if rotation.Reversible(uniform) {
		t.Error("a rotation passed as reversible")
	}
	var faults faultCount
	if rotation.CheckInvariant(&faults, []float64{0.37, 0.33, 0.3}); faults == 0 {
		t.Error("a wrong distribution passed as invariant")
	}
}
