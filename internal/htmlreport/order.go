package htmlreport

import (
	"cmp"
	"math"
	"slices"

	"github.com/hastings/hastings/diag"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/report"
	"github.com/hastings/hastings/internal/special"
)

// worstFirst sorts the values. Those that are fixed may rightly stay put.
func worstFirst(s *pb.Summary, fixed func(name string) bool) []*pb.Statistics {
	stuck := slices.ContainsFunc(s.Warnings, func(w *pb.Warning) bool { return w.Kind == string(diag.Stuck) })
	badnessOf := map[*pb.Statistics]float64{}
	for _, v := range s.Values {
		badnessOf[v] = badness(v, stuck && !fixed(v.Name))
	}
	return slices.SortedStableFunc(slices.Values(s.Values), func(a, b *pb.Statistics) int { return cmp.Compare(badnessOf[b], badnessOf[a]) })
}

// badness is how many times further a value is from convergence than is advised.
// A constant is the worst of all if it is stuck, and otherwise of no interest.
func badness(s *pb.Statistics, mayBeStuck bool) float64 {
	if math.IsNaN(s.Mean) || s.Sd == 0 && mayBeStuck {
		return math.Inf(1)
	}
	worst := 0.0
	// While R-hat is within its limit it is mostly noise, and the ESS orders values better.
	if poorRHat(s.Rhat) {
		worst = (s.Rhat - 1) / (diag.GoodRHat - 1)
	}
	return higher(higher(min(worst, math.MaxFloat64), diag.GoodESS/s.EssBulk), diag.GoodESS/s.EssTail)
}

const (
	shortlisted = 20
	// At least this many of those are the worst of all.
	worstShortlisted = 10
)

// shortlist picks from values that come worst first. It makes room for the worst
// of each variable, so that one large array does not crowd out the rest.
func shortlist(values []*pb.Statistics) []*pb.Statistics {
	chosen, represented := map[*pb.Statistics]bool{}, map[string]bool{}
	for i, v := range values {
		if variable := variableOf(v.Name); i < worstShortlisted || len(chosen) < shortlisted && !represented[variable] {
			chosen[v], represented[variable] = true, true
		}
	}
	for i := 0; i < len(values) && len(chosen) < shortlisted; i++ {
		chosen[values[i]] = true
	}
	return slices.DeleteFunc(slices.Clone(values), func(v *pb.Statistics) bool { return !chosen[v] })
}

// mostMapped bounds the dots in the overview, which keeps the worst.
const mostMapped = 5000

// overview draws the R-hat and the ESS of values, which come worst first.
func overview(values []*pb.Statistics) *plot {
	good, poor := layer{Shape: dots, Class: "c1"}, layer{Shape: dots, Class: "divergent"}
	leastESS, mostESS, leastRHat, mostRHat := diag.GoodESS/2.0, diag.GoodESS*2.0, 1.0, 2*diag.GoodRHat-1
	for _, s := range values[:min(len(values), mostMapped)] {
		ess, l := lower(s.EssBulk, s.EssTail), &good
		if !special.IsFinite(ess) || !special.IsFinite(s.Rhat) {
			continue
		}
		if poorESS(ess) || poorRHat(s.Rhat) {
			l = &poor
		}
		l.x, l.y = append(l.x, ess), append(l.y, s.Rhat)
		leastESS, mostESS, leastRHat, mostRHat = min(leastESS, ess), max(mostESS, ess), min(leastRHat, s.Rhat), max(mostRHat, s.Rhat)
	}
	p := &plot{Kind: "overview", Title: "R-hat against the lesser of bulk and tail ESS",
		X: newAxis(logScale{}, min(leastESS, 100), max(mostESS, 1000), 5, 0.03), Y: newAxis(linearScale{}, leastRHat, mostRHat, 4, 0.06)}
	p.add(layer{Shape: line, Class: "level", x: []float64{diag.GoodESS, diag.GoodESS, math.MaxFloat64}, y: []float64{0, diag.GoodRHat, diag.GoodRHat}})
	p.Layers = slices.DeleteFunc(append(p.Layers, good, poor), func(l layer) bool { return len(l.x) == 0 })
	p.notef("A dot for each of %s. The dashed corner, where R-hat is at most %v and ESS at least %v, holds %s.",
		report.Count(len(good.x)+len(poor.x), "value"), diag.GoodRHat, diag.GoodESS, report.Grouped(len(good.x)))
	return p
}
