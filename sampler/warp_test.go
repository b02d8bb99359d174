package sampler

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestWarpsInvertAndHaveTheirGradients(t *testing.T) {
	d := &warpedDensity{
		target: &countedDensity{knownTarget: logExponential(3), scratch: make([]float64, 3)}, x: make([]float64, 3),
		warps: []warp{{0, 0.3, 1.5, [2]float64{0.7, -0.4}}, {2, -1, 0.5, [2]float64{0, 2}}},
	}
	carve(2, &d.slopes, &d.rates)
	rng := rand.New(rand.NewPCG(1, 1))
	var v, x, back, gradient []float64
	carve(3, &v, &x, &back, &gradient)
	for range 200 {
		fillNormal(rng, v)
		d.place(x, v)
		d.locate(back, x)
		height := d.Gradient(v, gradient)
		for i := range v {
			const h = 1e-7
			nearby := slices.Clone(v)
			nearby[i] += h
			if slope := (d.LogDensity(nearby) - height) / h; math.Abs(back[i]-v[i]) > 1e-12 || math.Abs(slope-gradient[i]) > 1e-5*(1+math.Abs(slope)) {
				t.Fatalf("at %v: came back to %v; the gradient is %v, but the slope in %d is %v", v, back, gradient, i, slope)
			}
		}
	}
}

func TestOnlyLongTailsAreWarped(t *testing.T) {
	warpsOf := func(target knownTarget) []warp {
		if k, ok := newTunedChain(t, tunedCase{target: target}.recipe(t, nil), target, 1, 0).Adaptive.(*warpedKernel); ok {
			return k.density.warps
		}
		return nil
	}
	if warps := warpsOf(scaledChain(4, 0.9, 100)); warps != nil {
		t.Errorf("a normal has the warps %v", warps)
	}
	// Below its mode the log of an exponential has fallen by 3.5²/2 at 7.12, which is 3.5 + bend·3.5²/2.
	warps := warpsOf(logExponential(2))
	if len(warps) != 2 || math.Abs(warps[1].bends[0]-0.59) > 0.06 || warps[1].bends[1] >= 0 {
		t.Errorf("a skewed target has the warps %v", warps)
	}
}
