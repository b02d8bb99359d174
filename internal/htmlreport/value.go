package htmlreport

import (
	"math"
	"slices"

	"github.com/hastings/hastings/diag"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/special"
)

// value is the recorded draws of one column.
type value struct {
	*pb.Statistics
	column int
	fixed  bool
	chains []valueChain
	// stride is the thinning of the chains' draws.
	stride int
	// sorted pools the finite draws of the chains.
	sorted []float64
	// least and most are the finite extremes of all the draws, thinned out or not.
	least, most      float64
	draws, nonFinite int
	discrete         bool
}

type valueChain struct {
	*chainRecord
	number int // from 0
	// kept is cut to the length of the shortest chain, so that all weigh alike.
	kept []float64
}

func (r *Record) value(column int, statistics *pb.Statistics) *value {
	v := &value{Statistics: statistics, column: column, fixed: r.columns[column].Fixed, least: math.NaN(), most: math.NaN()}
	numbers, shortest := r.align(), math.MaxInt
	for _, k := range numbers {
		shortest = min(shortest, len(r.chains[k].diverged))
	}
	for _, k := range numbers {
		c := valueChain{chainRecord: &r.chains[k], number: k}
		c.kept = c.column(c.first, column)[:shortest]
		v.chains, v.stride, v.sorted = append(v.chains, c), c.stride, append(v.sorted, c.kept...)
		v.draws, v.nonFinite = v.draws+c.draws, v.nonFinite+c.nonFinite[column]
		low, high := c.extremes(column)
		for i := range low {
			v.least, v.most = lower(v.least, low[i]), higher(v.most, high[i])
		}
	}
	v.sorted = finiteOnly(v.sorted)
	slices.Sort(v.sorted)
	v.discrete = (v.fixed || v.least < v.most) && !slices.ContainsFunc(v.sorted, func(x float64) bool { return !whole(x) })
	return v
}

func finiteOnly(draws []float64) []float64 {
	return slices.DeleteFunc(draws, func(x float64) bool { return !special.IsFinite(x) })
}

// extremes gives the least and the greatest draw of a column in each span.
func (c *chainRecord) extremes(column int) (low, high []float64) {
	if c.stride == 1 {
		draws := c.column(c.first, column)
		return draws, draws
	}
	return c.column(c.low, column), c.column(c.high, column)
}

// varies reports whether there is a distribution to draw.
func (v *value) varies() bool { return len(v.sorted) > 0 && v.least < v.most }

func (v *value) quantile(p float64) float64 { return diag.Quantile(v.sorted, p) }

// shareBelow is the share of the finite draws that are less than x.
func (v *value) shareBelow(x float64) float64 {
	below, _ := slices.BinarySearch(v.sorted, x)
	return float64(below) / float64(len(v.sorted))
}

// shareUpTo is the share of the finite draws that are at most x.
func (v *value) shareUpTo(x float64) float64 { return v.shareBelow(math.Nextafter(x, math.Inf(1))) }

// rank is the mean rank of x among the draws, on a scale from 0 to 1.
func (v *value) rank(x float64) float64 { return (v.shareBelow(x) + v.shareUpTo(x)) / 2 }

// effectiveDraws is about the number of independent draws that sorted is worth.
func (v *value) effectiveDraws() float64 {
	if n := float64(len(v.sorted)); !(v.EssBulk < n) {
		return n
	}
	return v.EssBulk
}

// spansFactor reports whether the draws are positive, skewed and, but for the
// share p at each end, spread over more than the given factor.
func (v *value) spansFactor(factor, p float64) bool {
	low, median, high := v.quantile(p), v.quantile(0.5), v.quantile(1-p)
	return !v.discrete && v.least >= 0 && low > 0 && high > factor*low && high-median > 3*(median-low)
}

// bulkScale suits the middle of the draws.
func (v *value) bulkScale() scale {
	if v.spansFactor(1000, 0.05) {
		return logScale{}
	}
	return linearScale{}
}

// lowestOn is the given draw, unless it has underflowed to 0 and the scale cannot show that.
func (v *value) lowestOn(s scale, draw float64) float64 {
	if s == (logScale{}) && draw == 0 {
		return v.sorted[slices.IndexFunc(v.sorted, func(x float64) bool { return x > 0 })]
	}
	return draw
}

// fullAxis spans all the draws.
func (v *value) fullAxis(s scale, ticks int, margin float64) axis {
	if v.discrete && s == (linearScale{}) {
		return countAxis(v.least-jitter, v.most+jitter, ticks, margin)
	}
	return newAxis(s, v.lowestOn(s, v.least), v.most, ticks, margin)
}

// heavyTail is how many times the range of the draws exceeds that of their middle
// 90% before a linear scale would flatten the middle to a line.
const heavyTail = 15

// fullScale shows the middle of the draws together with their extremes.
func (v *value) fullScale() scale {
	middle := v.quantile(0.95) - v.quantile(0.05)
	heavy := middle > 0 && v.most-v.least > heavyTail*middle
	switch {
	case v.bulkScale() == logScale{}, heavy && v.spansFactor(10, 0.05):
		return logScale{}
	case heavy:
		unit := math.Pow(10, math.Floor(math.Log10(middle/2)))
		return tailScale{centre: math.Round(v.quantile(0.5)/unit/10) * unit * 10, unit: unit}
	}
	return linearScale{}
}
