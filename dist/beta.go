package dist

import "math/rand/v2"

func init() {
	register(&Family{
		Name:   "beta",
		Doc:    "The beta distribution on 0 to 1, with mean alpha/(alpha + beta).",
		Params: []Param{{Name: "alpha", Domain: Positive}, {Name: "beta", Domain: Positive}},
		create: func() Parametric { return new(beta) },
	})
}

// beta has the density x^(a-1) (1-x)^(b-1) / B(a, b), for 0 < x < 1, where a and b are alpha and beta.
type beta struct {
	continuous
	unitBeta
}

func (d *beta) Set(params []float64) bool { return setPositive(params, &d.a, &d.b) }

func (d *beta) LogDensity(x float64) float64 {
	switch {
	case !(x > 0):
		return edgeDensity(x, d.a, log(d.b))
	case x >= 1:
		return edgeDensity(1-x, d.b, log(d.a))
	}
	p := proportionOf(x)
	return d.logKernel(p) - p.logX - p.logY
}

func (d *beta) Support() (lower, upper float64) { return 0, 1 }
func (d *beta) Slope(x float64) float64         { return over(d.a-1, x) - over(d.b-1, 1-x) }
func (d *beta) Score(x float64, dst []float64) {
	dst[0], dst[1] = d.shapeScores(log(x), logComplement(x))
}
func (d *beta) tails(x float64) tails         { return d.unitBeta.tails(proportionOf(min(max(x, 0), 1))) }
func (d *beta) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *beta) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *beta) Quantile(p float64) float64    { return quantile(d, p) }
func (d *beta) Clone() Univariate             { return copyOf(d) }

func (d *beta) Rand(rng *rand.Rand) float64 {
	x, _ := d.rand(rng)
	return inner(x, 0, 1)
}

// rand draws X and 1 - X, each to full precision.
func (d *unitBeta) rand(rng *rand.Rand) (x, y float64) {
	if d.a >= 1 && d.b >= 1 {
		x, y = GammaRand(rng, d.a), GammaRand(rng, d.b)
		return x / (x + y), y / (x + y)
	}
	pair := []float64{d.a, d.b}
	RandDirichlet(rng, pair, pair)
	return pair[0], pair[1]
}
