package htmlreport

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hastings/hastings/diag"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/report"
)

// verdict is the first thing that the page says.
type verdict struct {
	// Level is its class in the style sheet.
	Level, Headline, Explanation string
	Facts                        []fact
	Warnings                     []*pb.Warning
}

// fact is a figure that bears on the verdict.
type fact struct {
	Label, Figure, Detail string
	Poor                  bool
}

func newVerdict(run *Run) verdict {
	warnings := slices.Clone(run.Summary.Warnings)
	for _, message := range run.Start.GetPlan().GetWarnings() {
		warnings = append(warnings, &pb.Warning{Message: message})
	}
	v := verdict{Level: "good", Headline: "No sign of trouble", Facts: facts(run), Warnings: warnings,
		Explanation: "The draws pass every check of convergence. No such check can find a region that no chain visited."}
	slices.SortStableFunc(v.Warnings, func(a, b *pb.Warning) int { return graveness(b) - graveness(a) })
	switch {
	case !run.Summary.Trustworthy:
		v.Level, v.Headline = "bad", "Do not trust these draws"
		v.Explanation = "They may not represent the target, so any estimate on this page could be wrong by more than its stated error."
	case len(warnings) > 0:
		v.Level, v.Headline = "fair", "Treat these draws with caution"
		v.Explanation = "They fall short of some checks, though not by enough to reject them. Look into each before you rely on the estimates."
	case slices.ContainsFunc(v.Facts, func(f fact) bool { return f.Poor }):
		v.Explanation += " The marked figures are within what chance, or the ESS asked for, allows."
	}
	return v
}

func graveness(w *pb.Warning) int {
	if w.Grave {
		return 1
	}
	return 0
}

func facts(run *Run) []fact {
	var all []fact
	worst := func(label string, sign float64, decimals int, of func(*pb.Statistics) float64, poor func(float64) bool) {
		defined := slices.DeleteFunc(slices.Clone(run.Summary.Values), func(s *pb.Statistics) bool { return math.IsNaN(of(s)) })
		if len(defined) > 0 {
			s := slices.MaxFunc(defined, func(a, b *pb.Statistics) int { return cmp.Compare(sign*of(a), sign*of(b)) })
			all = append(all, fact{label, figure(of(s), decimals), s.Name, poor(of(s))})
		}
	}
	worst("Largest R-hat", 1, 3, (*pb.Statistics).GetRhat, poorRHat)
	worst("Least bulk ESS", -1, 0, (*pb.Statistics).GetEssBulk, poorESS)
	worst("Least tail ESS", -1, 0, (*pb.Statistics).GetEssTail, poorESS)
	divergent, known := uint64(run.Record.divergences()), run.DivergencesKnown
	var counted uint64 // unlike the record, this has the steps that thinning dropped
	for _, chain := range run.Summary.Status {
		counted, known = counted+chain.GetNuts().GetDivergent(), known || chain.Nuts != nil
	}
	if divergent = max(divergent, counted); known || divergent > 0 {
		all = append(all, fact{"Divergences", report.Grouped(divergent), "after warm-up", divergent > 0})
	}
	return all
}

// undefined stands for a statistic that has no value.
const undefined = "–"

// figure writes an R-hat or an ESS.
func figure(v float64, decimals int) string {
	switch {
	case math.IsNaN(v):
		return undefined
	case math.IsInf(v, 1):
		return "∞"
	case decimals == 0:
		return report.Grouped(uint64(math.Round(v)))
	case v >= 100:
		return number(v, 2)
	}
	return fmt.Sprintf("%.*f", decimals, v)
}

func poorRHat(rHat float64) bool { return rHat > diag.GoodRHat }
func poorESS(ess float64) bool   { return ess < diag.GoodESS }

// disagreement warns if the draws stray further from the truth than chance allows.
func disagreement(v *value, t *truth) *pb.Warning {
	// By Kolmogorov's limit, independent draws pass 2.5/sqrt(n) less than once in
	// 100,000 runs. The rest allows for the quadrature.
	gap, at := t.distance(v)
	if math.IsNaN(v.EssBulk) || gap <= 2.5/math.Sqrt(lower(v.effectiveDraws(), v.EssTail))+0.02 {
		return nil
	}
	return &pb.Warning{Kind: "wrong-distribution", Grave: true, Message: fmt.Sprintf(
		"The draws do not follow the true density: %.0f%% of them have %s at most %s, where %.0f%% should. "+
			"The chains may have missed a mode or a tail. Try other start values, a wider proposal or another sampler.",
		100*v.shareUpTo(at), v.Name, number(at, 4), 100*t.cdf(at))}
}
