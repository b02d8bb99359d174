package diag

import (
	"fmt"
	"math"

	"github.com/hastings/hastings/internal/vec"
	"gonum.org/v1/gonum/stat"
)

// Criteria compares models by their expected fit to new data, on the scale of
// the deviance: smaller is better. The forms are those of Gelman, Hwang and
// Vehtari (2014), "Understanding predictive information criteria for Bayesian models".
type Criteria struct {
	// MeanDeviance is the mean of -2 times the log likelihood.
	MeanDeviance float64
	// DIC is MeanDeviance plus DICPenalty, which is half the variance of the
	// deviance. This form needs no point estimate, so it suits discrete unknowns too.
	DIC, DICPenalty float64
	// WAIC is -2 times the log pointwise predictive density, plus twice
	// WAICPenalty: the sum of the variances of the observations' log likelihoods.
	WAIC, WAICPenalty float64
	// WAICError is the standard error that comes of the sample of observations.
	WAICError float64
	// Influential counts the observations whose own penalty is above 0.4.
	Influential int
}

// influentialPenalty is where Vehtari, Gelman and Gabry (2017) found WAIC to fail.
const influentialPenalty = 0.4

// likelihood accumulates the log likelihoods along one chain.
type likelihood struct {
	draws float64
	// Each has an element for each observation. moments has another, for their total.
	moments []running
	// The sum of the likelihoods is scaled * exp(peak).
	peak, scaled, scratch []float64
}

const floatsPerObservation = 6

// running is the sums of a series about its first term.
type running struct {
	origin float64
	sums
}

func (r *running) add(v float64, first bool) {
	if first {
		r.origin = v
	}
	d := v - r.origin
	r.sums = r.plus(sums{d, d * d})
}

func (l *likelihood) allocate(n int) {
	l.moments = make([]running, n+1)
	l.peak, l.scaled, l.scratch = make([]float64, n), make([]float64, n), make([]float64, n)
	vec.Fill(l.peak, -math.MaxFloat64)
}

func (l *likelihood) add(rows []float64, width int, columns []int) {
	n := len(columns)
	if n == 0 {
		return
	}
	if l.moments == nil {
		l.allocate(n)
	}
	for ; len(rows) > 0; rows = rows[width:] {
		total := 0.0
		for i, column := range columns {
			v := rows[column]
			total += v
			l.moments[i].add(v, l.draws == 0)
			if v > l.peak[i] {
				l.scaled[i] *= math.Exp(l.peak[i] - v)
				l.peak[i] = v
			}
			l.scratch[i] = v - l.peak[i]
		}
		l.moments[n].add(total, l.draws == 0)
		vec.Exp(l.scratch, l.scratch)
		vec.Add(l.scaled, l.scaled, l.scratch)
		l.draws++
	}
}

// criteria pools all the draws of chains that each have some.
func criteria(chains []history) *Criteria {
	draws := 0.0
	for k := range chains {
		draws += chains[k].likelihood.draws
	}
	moments := func(i int) (mean, variance float64) {
		origin := chains[0].likelihood.moments[i].origin
		var all sums
		for k := range chains {
			l := &chains[k].likelihood
			all = all.plus(l.moments[i].about(origin-l.moments[i].origin, l.draws))
		}
		return origin + all.first/draws, all.about(all.first/draws, draws).second / (draws - 1)
	}

	var c Criteria
	pointwise := make([]float64, len(chains[0].likelihood.peak))
	for i := range pointwise {
		peak, scaled := math.Inf(-1), 0.0
		for k := range chains {
			peak = max(peak, chains[k].likelihood.peak[i])
		}
		for k := range chains {
			l := &chains[k].likelihood
			scaled += l.scaled[i] * math.Exp(l.peak[i]-peak)
		}
		_, penalty := moments(i)
		pointwise[i] = -2 * (peak + math.Log(scaled/draws) - penalty)
		c.WAICPenalty += penalty
		if penalty > influentialPenalty {
			c.Influential++
		}
	}
	c.WAIC = vec.Sum(pointwise)
	c.WAICError = math.Sqrt(float64(len(pointwise)) * stat.Variance(pointwise, nil))
	mean, variance := moments(len(pointwise))
	c.MeanDeviance, c.DICPenalty = -2*mean, 2*variance
	c.DIC = c.MeanDeviance + c.DICPenalty
	return &c
}

func (c *Criteria) warnings(observations int) []Warning {
	if c.Influential == 0 {
		return nil
	}
	return []Warning{{Kind: UnreliableWAIC, Message: fmt.Sprintf(
		"WAIC may be unreliable: the log likelihood has a variance above %g for %d of the %d observations. "+
			"Save the pointwise log likelihood and use leave-one-out cross-validation instead.",
		influentialPenalty, c.Influential, observations)}}
}
