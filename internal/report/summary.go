package report

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

var endings = map[pb.StopReason]string{
	pb.StopReason_STOP_REASON_ESS:       " They have the ESS asked for.",
	pb.StopReason_STOP_REASON_CAP:       " That is the cap, and they are short of the ESS asked for.",
	pb.StopReason_STOP_REASON_GAVE_UP:   " The ESS asked for is out of reach.",
	pb.StopReason_STOP_REASON_TIME:      " The time is up.",
	pb.StopReason_STOP_REASON_CANCELLED: " The run was interrupted.",
}

// Summary writes the statistics of a run, or of saved draws if start is nil. It
// leaves out the warnings.
func Summary(out io.Writer, start *pb.Start, s *pb.Summary) error {
	w := bufio.NewWriter(out)
	fmt.Fprintln(w, Extent(start, s))
	if s.Draws > 0 {
		writeStatistics(w, "", s.Values, s.Probabilities)
		writeStatistics(w, "estimate", s.Estimates, s.Probabilities)
	}
	for _, m := range s.Marginals {
		writeMarginal(w, m)
	}
	if remarks := Remarks(s); len(remarks) > 0 {
		fmt.Fprintln(w)
		for _, remark := range remarks {
			paragraph(w, "", remark)
		}
	}
	return w.Flush()
}

// Extent says how many draws there are, and why. Start is nil for saved draws.
func Extent(start *pb.Start, s *pb.Summary) string {
	text := Count(s.Chains, "chain") + " of " + Count(s.Draws, "draw")
	if start != nil {
		text += fmt.Sprintf(", from seed %d", start.Seed)
	}
	return text + "." + endings[s.Reason]
}

// AboutOneChain reports whether a summary's note concerns a single chain.
func AboutOneChain(note string) bool { return strings.HasPrefix(note, "Chain ") }

func writeStatistics(w io.Writer, heading string, values []*pb.Statistics, probabilities []float64) {
	if len(values) > 0 {
		fmt.Fprintln(w)
		table(Table(heading, values, probabilities)).write(w, 1)
	}
}

// Table gives the cells of a summary: the headings, then a row for each value.
func Table(heading string, values []*pb.Statistics, probabilities []float64) [][]string {
	header := []string{heading, "mean", "mcse", "sd"}
	for _, p := range probabilities {
		header = append(header, significant(100*p, 10)+"%")
	}
	rows := table{append(header, "rhat", "ess_bulk", "ess_tail")}
	for _, v := range values {
		scale := spread(v)
		// A long run earns the mean more digits, down to the first of its error.
		row := []string{v.Name, toScale(v.Mean, min(v.Sd, 100*nonzero(v.McseMean))), toScale(v.McseMean, 10*v.McseMean), toScale(v.Sd, v.Sd)}
		for _, q := range v.Quantiles {
			row = append(row, toScale(q, scale))
		}
		rows = append(rows, append(row, fixed(v.Rhat, 3), fixed(v.EssBulk, 0), fixed(v.EssTail, 0)))
	}
	return rows
}

// spread is the scale of a value's draws, which heavy tails do not inflate.
func spread(v *pb.Statistics) float64 {
	if len(v.Quantiles) == 0 {
		return v.Sd
	}
	return min(v.Sd, nonzero(slices.Max(v.Quantiles)-slices.Min(v.Quantiles)))
}

// nonzero makes a scale that is 0 or undefined lose to any other under min.
func nonzero(scale float64) float64 {
	if scale > 0 {
		return scale
	}
	return math.Inf(1)
}

const (
	mostMarginalRows = 41
	longestBar       = 40
)

func writeMarginal(w io.Writer, m *pb.Marginal) {
	if len(m.Grid) == 0 {
		return
	}
	kind := "density"
	if m.Discrete {
		kind = "probability"
	}
	step := (len(m.Grid) + mostMarginalRows - 1) / mostMarginalRows
	heading := fmt.Sprintf("The marginal %s of %s, with a 95%% band", kind, m.Name)
	if step > 1 {
		heading += fmt.Sprintf(", at one point in %d (--json gives all %d)", step, len(m.Grid))
	}
	fmt.Fprintln(w)
	paragraph(w, "", heading+":")
	peak, spacing := slices.Max(m.Density), (slices.Max(m.Grid)-slices.Min(m.Grid))/float64(len(m.Grid))
	rows := table{{m.Name, kind, "lower", "upper", ""}}
	for i := 0; i < len(m.Grid); i += step {
		point := toScale(m.Grid[i], 10*spacing)
		if m.Discrete {
			point = fixed(m.Grid[i], 0)
		}
		bar := 0
		if share := m.Density[i] / peak; share > 0 {
			bar = int(math.Round(longestBar * share))
		}
		rows = append(rows, []string{point, toScale(m.Density[i], peak/10), toScale(m.Lower[i], peak/10), toScale(m.Upper[i], peak/10),
			fmt.Sprintf("%-*s", longestBar, strings.Repeat("#", bar))})
	}
	rows.write(w, 0)
}

// Remarks tells, a sentence or two each, the parts of a summary that are not tables.
func Remarks(s *pb.Summary) []string {
	var all []string
	add := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	if c := s.Criteria; c != nil {
		add("DIC %s: mean deviance %s, penalty %s.", fixed(c.Dic, 1), fixed(c.MeanDeviance, 1), fixed(c.DicPenalty, 1))
		add("WAIC %s, with standard error %s: penalty %s.", fixed(c.Waic, 1), fixed(c.WaicSe, 1), fixed(c.WaicPenalty, 1))
	}
	if r := s.Rejection; r != nil && r.Accepted > 0 {
		add("Accept-reject kept %s of %s, a rate of %s. The envelope's constant, %s, was %s.",
			Grouped(r.Accepted), Count(r.Candidates, "candidate"), significant(s.GetAcceptanceRate(), 3), fromLog(r.LogConstant), bases[r.Basis])
		add("The target's normalising constant is %s, with a relative error of %s.", fromLog(r.LogNormaliser), significant(r.LogNormaliserSe, 2))
	} else if rate := s.AcceptanceRate; rate != nil && *rate < 1 {
		add("The acceptance rate was %s.%s", toScale(*rate, min(*rate, 0.5)), trajectories(s.Status))
	}
	all = append(all, s.Notes...)
	if s.Stride > 1 {
		add("The quantiles, R-hat and ESS rest on one draw in %d. The mean, its error and the sd use all.", s.Stride)
	}
	return all
}

var bases = map[pb.Basis]string{
	pb.Basis_BASIS_SEARCHED: "found by search",
	pb.Basis_BASIS_GIVEN:    "given",
	pb.Basis_BASIS_PROVED:   "proved",
}

// fromLog writes a number whose logarithm is given, however large or small.
func fromLog(log float64) string {
	if math.Abs(log) > 500 {
		return "exp(" + fixed(log, 4) + ")"
	}
	return significant(math.Exp(log), 5)
}

// trajectories sums up the chains that ran NUTS.
func trajectories(chains []*pb.ChainStatus) string {
	var divergent uint64
	var depth, ran float64
	lowest := math.Inf(1)
	for _, chain := range chains {
		if t := chain.Nuts; t != nil {
			divergent, depth, ran, lowest = divergent+t.Divergent, depth+t.MeanTreeDepth, ran+1, min(lowest, t.Ebfmi)
		}
	}
	if ran == 0 {
		return ""
	}
	text := fmt.Sprintf(" NUTS had %s, a mean tree depth of %s", Count(divergent, "divergence"), fixed(depth/ran, 1))
	if math.IsNaN(lowest) {
		return strings.Replace(text, ", a mean", " and a mean", 1) + "."
	}
	return text + " and E-BFMI of at least " + fixed(lowest, 2) + "."
}
