package sampler

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hastings/hastings/internal/vec"
	"gonum.org/v1/gonum/mathext"
)

// knownTarget is the image of a standard normal under a known map, so that any draw
// can be taken back to one whose law is known exactly.
type knownTarget struct {
	name string
	dim  int
	// logDensity also writes the gradient.
	logDensity func(x, gradient []float64) float64
	// standardise overwrites x with values that are independent standard normals under the target.
	standardise func(x []float64)
	start       float64 // how far out chains begin
}

// countedDensity is one chain's copy of a known target.
type countedDensity struct {
	knownTarget
	scratch           []float64
	values, gradients int
}

func (d *countedDensity) LogDensity(x []float64) float64 {
	d.values++
	return d.evaluate(x, d.scratch)
}

func (d *countedDensity) Gradient(x, gradient []float64) float64 {
	d.gradients++
	return d.evaluate(x, gradient)
}

func (d *countedDensity) evaluate(x, gradient []float64) float64 {
	if v := d.logDensity(x, gradient); !math.IsNaN(v) {
		return v
	}
	return math.Inf(-1)
}

func (d *countedDensity) Disperse(rng *rand.Rand, x []float64) {
	for i := range x {
		x[i] = max(d.start, 2) * (2*rng.Float64() - 1)
	}
}

func normalScore(p float64) float64 { return -math.Sqrt2 * math.Erfcinv(2*p) }
func normalMass(z float64) float64  { return math.Erfc(-z/math.Sqrt2) / 2 }

// scaledChain is an autoregression with correlation rho, whose scales run
// geometrically from 1/ratio to ratio.
func scaledChain(dim int, rho, ratio float64) knownTarget {
	scale, noise := make([]float64, dim), math.Sqrt(1-rho*rho)
	for i := range scale {
		scale[i] = math.Pow(ratio, 2*float64(i)/float64(max(dim-1, 1))-1)
	}
	innovation := func(x []float64, i int) float64 {
		if i == 0 {
			return x[0] / scale[0]
		}
		return (x[i]/scale[i] - rho*x[i-1]/scale[i-1]) / noise
	}
	return knownTarget{
		name: fmt.Sprintf("normal(%d,%g,%g)", dim, rho, ratio), dim: dim,
		logDensity: func(x, g []float64) (sum float64) {
			for i := range x {
				z := innovation(x, i)
				sum -= z * z / 2
				if g[i] = -z / scale[i]; i > 0 {
					g[i] /= noise
					g[i-1] += z * rho / scale[i-1] / noise
				}
			}
			return sum
		},
		standardise: func(x []float64) {
			for i := dim - 1; i >= 0; i-- {
				x[i] = innovation(x, i)
			}
		},
	}
}

// sharedFactor is a normal whose coordinates all have a common part, with the given
// standard deviation along their diagonal.
func sharedFactor(dim int, sd float64) knownTarget {
	n := float64(dim)
	return knownTarget{
		name: fmt.Sprintf("factor(%d,%g)", dim, sd), dim: dim,
		logDensity: func(x, g []float64) float64 {
			vec.Affine(g, x, -1, (1-1/(sd*sd))*vec.Sum(x)/n)
			return vec.Dot(x, g) / 2
		},
		standardise: func(x []float64) { vec.Affine(x, x, 1, (1/sd-1)*vec.Sum(x)/n) },
	}
}

// independentCopies repeats a univariate density, given with its slope and CDF.
func independentCopies(name string, dim int, f func(x float64) (log, slope, cdf float64)) knownTarget {
	return knownTarget{
		name: fmt.Sprintf("%s(%d)", name, dim), dim: dim,
		logDensity: func(x, g []float64) (sum float64) {
			for i, v := range x {
				log, slope, _ := f(v)
				sum, g[i] = sum+log, slope
			}
			return sum
		},
		standardise: func(x []float64) {
			for i, v := range x {
				_, _, p := f(v)
				x[i] = normalScore(p)
			}
		},
	}
}

// heavyTails is Student's t with 2 degrees of freedom, which has no variance.
func heavyTails(dim int) knownTarget {
	return independentCopies("t2", dim, func(x float64) (float64, float64, float64) {
		return -1.5 * math.Log(2+x*x), -3 * x / (2 + x*x), 0.5 + x/(2*math.Sqrt(2+x*x))
	})
}

// logExponential is skewed, with one long tail and one steep one.
func logExponential(dim int) knownTarget {
	return independentCopies("skewed", dim, func(x float64) (float64, float64, float64) {
		e := math.Exp(x)
		return x - e, 1 - e, -math.Expm1(-e)
	})
}

// logGamma is mildly skewed, as the posterior of a rate is after so many events.
func logGamma(dim int, shape float64) knownTarget {
	return independentCopies("log-gamma", dim, func(x float64) (float64, float64, float64) {
		e := math.Exp(x)
		return shape*x - e, shape - e, mathext.GammaIncReg(shape, min(e, 1e6))
	})
}

// walledNormal has no mass below 0.
func walledNormal(dim int) knownTarget {
	return independentCopies("walled", dim, func(x float64) (float64, float64, float64) {
		if x < 0 {
			return math.Inf(-1), 0, 0
		}
		return -x * x / 2, -x, 2*normalMass(x) - 1
	})
}

func bentNormal(bend float64) knownTarget {
	return knownTarget{
		name: fmt.Sprintf("banana(%g)", bend), dim: 2,
		logDensity: func(x, g []float64) float64 {
			z := x[1] - bend*x[0]*x[0]
			g[0], g[1] = -x[0]+2*bend*x[0]*z, -z
			return -(x[0]*x[0] + z*z) / 2
		},
		standardise: func(x []float64) { x[1] -= bend * x[0] * x[0] },
	}
}

// funnelOf has a first coordinate with the given sd, which is the log variance of the rest.
func funnelOf(dim int, sd float64) knownTarget {
	return knownTarget{
		name: fmt.Sprintf("funnel(%d,%g)", dim, sd), dim: dim,
		logDensity: func(x, g []float64) float64 {
			precision, half := math.Exp(-x[0]), float64(dim-1)/2
			squares := precision * vec.Dot(x[1:], x[1:]) / 2
			vec.Affine(g, x, -precision, 0)
			g[0] = -x[0]/(sd*sd) - half + squares
			return -x[0]*x[0]/(2*sd*sd) - half*x[0] - squares
		},
		standardise: func(x []float64) {
			vec.Affine(x[1:], x[1:], math.Exp(-x[0]/2), 0)
			x[0] /= sd
		},
	}
}

// unequalModes has 30% of its mass at -gap with the given sd, and 70% at gap with sd 1.
func unequalModes(dim int, gap, sd float64) knownTarget {
	return knownTarget{
		name: fmt.Sprintf("modes(%d,%g,%g)", dim, gap, sd), dim: dim, start: 2 * gap,
		logDensity: func(x, g []float64) float64 {
			left, right := math.Log(0.3)-float64(dim)*math.Log(sd), math.Log(0.7)
			for _, v := range x {
				left -= (v + gap) * (v + gap) / (2 * sd * sd)
				right -= (v - gap) * (v - gap) / 2
			}
			share := 1 / (1 + math.Exp(right-left))
			for i, v := range x {
				g[i] = -share*(v+gap)/(sd*sd) - (1-share)*(v-gap)
			}
			return max(left, right) + math.Log1p(math.Exp(-math.Abs(left-right)))
		},
		standardise: func(x []float64) { // each by its distribution given those before it
			odds := math.Log(0.3 / 0.7)
			for i, v := range x {
				share, z := 1/(1+math.Exp(-odds)), (v+gap)/sd
				x[i] = normalScore(share*normalMass(z) + (1-share)*normalMass(v-gap))
				odds += ((v-gap)*(v-gap)-z*z)/2 - math.Log(sd)
			}
		},
	}
}

// withSecondPart is a standard normal, except that its first coordinate has a share of its mass in another normal.
func withSecondPart(dim int, share, mean, sd float64) knownTarget {
	return knownTarget{
		name: fmt.Sprintf("two parts(%d,%g,%g,%g)", dim, share, mean, sd), dim: dim,
		logDensity: func(x, g []float64) float64 {
			z := (x[0] - mean) / sd
			first, second := math.Log(1-share)-x[0]*x[0]/2, math.Log(share/sd)-z*z/2
			weight := 1 / (1 + math.Exp(first-second))
			vec.Affine(g, x, -1, 0)
			g[0] = -(1-weight)*x[0] - weight*z/sd
			return max(first, second) + math.Log1p(math.Exp(-math.Abs(first-second))) - vec.Dot(x[1:], x[1:])/2
		},
		standardise: func(x []float64) { x[0] = normalScore((1-share)*normalMass(x[0]) + share*normalMass((x[0]-mean)/sd)) },
	}
}

func (k knownTarget) from(start float64) knownTarget {
	k.name, k.start = fmt.Sprintf("%s from %g", k.name, start), start
	return k
}

func unboundedSpace(dim int, smooth bool) Space {
	return Space{
		Names: make([]string, dim), Integer: make([]bool, dim), Smooth: smooth,
		Lower: slices.Repeat([]float64{math.Inf(-1)}, dim), Upper: slices.Repeat([]float64{math.Inf(1)}, dim),
	}
}

// tunedChain drives a kernel by hand.
type tunedChain struct {
	Adaptive
	density *countedDensity
	source  *rand.PCG
	rng     *rand.Rand
	state   State
	last    Transition
}

func tunedRecipeFor(t testing.TB, move Move, space Space, warmup *int) *Recipe {
	t.Helper()
	recipe, err := prepareTuned(move, space, warmup)
	if err != nil {
		t.Fatal(err)
	}
	return recipe
}

func newTunedChain(t testing.TB, recipe *Recipe, target knownTarget, seed uint64, chain int) *tunedChain {
	t.Helper()
	env := NewEnv(context.Background(), seed, chain)
	c := &tunedChain{
		density: &countedDensity{knownTarget: target, scratch: make([]float64, target.dim)},
		source:  env.Stream("steps"), state: State{X: make([]float64, target.dim), Stale: true},
	}
	c.rng = rand.New(c.source)
	for c.density.Disperse(c.rng, c.state.X); math.IsInf(c.density.LogDensity(c.state.X), 0); {
		c.density.Disperse(c.rng, c.state.X)
	}
	kernel, err := recipe.New(env, c.density, c.state.X)
	if err != nil {
		t.Fatal(err)
	}
	c.Adaptive = kernel.(Adaptive)
	return c
}

func (c *tunedChain) warm() bool {
	c.last = Transition{}
	settled, _ := c.Warm(c.rng, &c.state, &c.last)
	return settled
}

// settle runs the whole warm-up, and returns its length.
func (c *tunedChain) settle() (steps int) {
	for settled := false; !settled; steps++ {
		settled = c.warm()
	}
	c.Freeze()
	return steps
}

func (c *tunedChain) step() {
	c.last = Transition{}
	_ = c.Step(c.rng, &c.state, &c.last)
}

func (c *tunedChain) report() (r Report) {
	c.Adaptive.(Reporter).Report(&r)
	return r
}
