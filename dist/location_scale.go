package dist

import "github.com/hastings/hastings/internal/special"

// locationScale is embedded in a family of the form X = location + scale·Z.
type locationScale struct {
	continuous
	location, scale float64
	logScale        memo
}

func (d *locationScale) Set(params []float64) bool {
	if len(params) != 2 {
		return false
	}
	d.location, d.scale = params[0], params[1]
	return special.IsFinite(d.location) && isPositive(d.scale)
}

func (d *locationScale) Support() (lower, upper float64) { return -inf, inf }

func (d *locationScale) standardise(x float64) float64 { return (x - d.location) / d.scale }

// place turns a value of Z into a finite value of X.
func (d *locationScale) place(z float64) float64 { return inner(d.location+d.scale*z, -inf, inf) }

// placeSymmetric is place for a symmetric Z, given its quantile function on the log of the lower tail.
func (d *locationScale) placeSymmetric(goal tails, lowerQuantile func(logP float64) float64) float64 {
	if goal.below <= goal.above {
		return d.place(lowerQuantile(goal.below))
	}
	return d.place(-lowerQuantile(goal.above))
}

// rescale turns the log density of Z into that of X.
func (d *locationScale) rescale(logDensity float64) float64 {
	return orImpossible(logDensity - d.logScale.of(log, d.scale))
}

// score writes the derivatives for location and scale, given the slope at x.
func (d *locationScale) score(x, slope float64, dst []float64) {
	dst[0], dst[1] = -slope, -slope*d.standardise(x)-1/d.scale
}

// symmetricTails gives the tails at z of a symmetric Z, from log P(Z > |z|).
func symmetricTails(z, logBeyond float64) tails {
	if z < 0 {
		return tailsBelow(logBeyond)
	}
	return tailsAbove(logBeyond)
}

var locationScaleParams = []Param{{Name: "location"}, {Name: "scale", Domain: Positive}}
