package dist

import "math/rand/v2"

func init() {
	register(&Family{
		Name:   "f",
		Doc:    "The F distribution: the ratio of two chi-square variables, each over its degrees of freedom.",
		Params: []Param{{Name: "df1", Domain: Positive}, {Name: "df2", Domain: Positive}},
		create: func() Parametric { return new(fRatio) },
	})
}

// fRatio has the density p^(df1/2) (1-p)^(df2/2) / (x B(df1/2, df2/2)), for
// x > 0, where p = df1 x / (df1 x + df2).
type fRatio struct {
	halfLine
	// share is the distribution of p.
	share      unitBeta
	df1, df2   float64
	logDFRatio memo
}

func (d *fRatio) Set(params []float64) bool {
	ok := setPositive(params, &d.df1, &d.df2)
	d.share.a, d.share.b = halve(d.df1), halve(d.df2)
	return ok
}

func (d *fRatio) shift() float64         { return d.logDFRatio.ofPair(logRatio, d.df1, d.df2) }
func (d *fRatio) p(x float64) proportion { return proportionFromLogit(log(max(x, 0)) + d.shift()) }

func (d *fRatio) LogDensity(x float64) float64 {
	if !isPositive(x) {
		return edgeDensity(x, d.share.a, 0)
	}
	return d.share.logKernel(d.p(x)) - log(x)
}

func (d *fRatio) Score(x float64, dst []float64) {
	p := d.p(x)
	da, db := d.share.shapeScores(p.logX, p.logY)
	gap := d.share.shortfall(p)
	dst[0], dst[1] = da/2+gap/d.df1, db/2-gap/d.df2
}

func (d *fRatio) Rand(rng *rand.Rand) float64 {
	return positiveExp(LogGammaRand(rng, d.share.a) - LogGammaRand(rng, d.share.b) - d.shift())
}

func (d *fRatio) Slope(x float64) float64       { return over(d.share.shortfall(d.p(x))-1, x) }
func (d *fRatio) tails(x float64) tails         { return d.share.tails(d.p(x)) }
func (d *fRatio) LogCDF(x float64) float64      { return d.tails(x).below }
func (d *fRatio) LogSurvival(x float64) float64 { return d.tails(x).above }
func (d *fRatio) Quantile(p float64) float64    { return quantile(d, p) }
func (d *fRatio) Clone() Univariate             { return copyOf(d) }
