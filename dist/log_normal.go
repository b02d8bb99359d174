package dist

import "math/rand/v2"

func init() {
	register(&Family{
		Name:   "log_normal",
		Doc:    "A positive value whose log is normal, with mean meanlog and standard deviation sdlog.",
		Params: []Param{{Name: "meanlog"}, {Name: "sdlog", Domain: Positive}},
		create: func() Parametric { return new(logNormal) },
	})
}

// logNormal has the density exp(-z²/2) / (x sdlog √(2π)), where z = (log x - meanlog)/sdlog.
type logNormal struct {
	halfLine
	ofLog normal
}

func (d *logNormal) Set(params []float64) bool { return d.ofLog.Set(params) }

func (d *logNormal) LogDensity(x float64) float64 {
	logX := log(x)
	return orImpossible(d.ofLog.LogDensity(logX) - logX)
}

func (d *logNormal) Slope(x float64) float64        { return (d.ofLog.Slope(log(x)) - 1) / x }
func (d *logNormal) Score(x float64, dst []float64) { d.ofLog.Score(log(x), dst) }
func (d *logNormal) Rand(rng *rand.Rand) float64    { return positiveExp(d.ofLog.Rand(rng)) }
func (d *logNormal) LogCDF(x float64) float64       { return d.ofLog.LogCDF(log(max(x, 0))) }
func (d *logNormal) LogSurvival(x float64) float64  { return d.ofLog.LogSurvival(log(max(x, 0))) }
func (d *logNormal) invert(goal tails) float64      { return positiveExp(d.ofLog.invert(goal)) }
func (d *logNormal) Quantile(p float64) float64     { return quantile(d, p) }
func (d *logNormal) Clone() Univariate              { return copyOf(d) }
