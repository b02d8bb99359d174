package sampler

// Climb goes uphill from a point with mass, for a bounded number of evaluations. It
// returns a point near a mode, or on the way to one, and the log density there.
func Climb(target Density, start []float64) (x []float64, logDensity float64) {
	if len(start) <= maxModeDim {
		p := approach(target, start).onward(target)
		return p.x, p.height
	}
	c := newClimber(target, start)
	c.ascend(newMetric(len(start)), 50, false)
	return c.x, c.height
}
