// Package htmlreport writes a run's verdict, summary and plots as one page of
// HTML and SVG, which needs no script and no other file.
package htmlreport

import (
	"bufio"
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hastings/hastings/diag"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/report"
)

// Run is what a page is made from.
type Run struct {
	// Title names the target, or the files of draws.
	Title string
	// Start is nil for saved draws.
	Start   *pb.Start
	Summary *pb.Summary
	Record  *Record
	// Notes say how saved draws were read.
	Notes []string
	// DivergencesKnown means that saved draws say which of them diverged.
	DivergencesKnown bool
	// Truth is nil unless the target has one unknown, which TruthOf names.
	Truth   LogDensity
	TruthOf string
}

const (
	// Up to shortTable values are listed at once, and up to longTable on request.
	shortTable = 40
	longTable  = 2000
)

//go:embed page.html page.css
var templates embed.FS

// Write writes the page. If the draws disagree with the truth, it first adds that
// to the warnings and the verdict of the run's summary.
func Write(out io.Writer, run *Run) error {
	// Parsing here, not at start-up, spares the runs that write no report.
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"plain": report.Plain, "grouped": report.Grouped[int],
		"across":    func(at float64) string { return fmt.Sprintf("%.1f%%", 100*at) },
		"up":        func(at float64) string { return fmt.Sprintf("%.1f%%", 100-100*at) },
		"multiline": func(text string) bool { return strings.Contains(text, "\n") },
		"next":      func(i int) int { return i + 1 },
	}).ParseFS(templates, "*")
	if err != nil {
		return err
	}
	w := bufio.NewWriter(out)
	if err := t.Execute(w, newPage(run)); err != nil {
		return err
	}
	return w.Flush()
}

type page struct {
	Title, Extent               string
	Verdict                     verdict
	Plan, Remarks, ChainRemarks []string
	GoodRHat, GoodESS           float64
	// Table has all the values, or the worst if FullTable is there for the rest.
	Table, FullTable, Estimates *table
	Overview                    *plot
	Marginals                   []*plot
	Legend                      []key
	Values                      []valuePlots
	Pairs                       *pairs
	// Omissions say what the plots leave out.
	Omissions []string
}

// key is an entry of the legend.
type key struct{ Class, Label string }

type valuePlots struct {
	Anchor, Name string
	Facts        []fact
	Remarks      []string
	Plots        []*plot
}

func newPage(run *Run) *page {
	s := run.Summary
	p := &page{Title: run.Title, Extent: report.Extent(run.Start, s), Plan: run.Start.GetPlan().GetSteps(), GoodRHat: diag.GoodRHat, GoodESS: diag.GoodESS}
	for _, remark := range slices.Concat(run.Notes, report.Remarks(s)) {
		if report.AboutOneChain(remark) {
			p.ChainRemarks = append(p.ChainRemarks, remark)
		} else {
			p.Remarks = append(p.Remarks, remark)
		}
	}
	for _, m := range s.Marginals {
		if plot := marginal(m); plot != nil {
			p.Marginals = append(p.Marginals, plot)
		}
	}
	if s.Draws > 0 {
		p.addValues(run)
	}
	p.Verdict = newVerdict(run)
	return p
}

// addValues adds the tables and the plots.
func (p *page) addValues(run *Run) {
	record, columns := run.Record, map[string]int{}
	for j, column := range record.columns {
		columns[column.Name] = j
	}
	worst := worstFirst(run.Summary, func(name string) bool {
		j, recorded := columns[name]
		return recorded && record.columns[j].Fixed
	})
	recorded := slices.DeleteFunc(slices.Clone(worst), func(s *pb.Statistics) bool { _, found := columns[s.Name]; return !found })

	var plotted []*value
	anchors := map[string]string{}
	for i, s := range shortlist(recorded) {
		v := record.value(columns[s.Name], s)
		plotted, anchors[v.Name] = append(plotted, v), "value-"+strconv.Itoa(i+1)
		p.Values = append(p.Values, v.plots(anchors[v.Name], p.findTruth(run, v)))
	}
	p.addTables(run.Summary, worst, anchors)
	p.addLegend(run, plotted)
	p.addOmissions(run, plotted)

	var paired []*value
	for _, s := range record.suspects(recorded, columns) {
		paired = append(paired, record.value(columns[s.Name], s))
	}
	for _, v := range plotted {
		if !slices.ContainsFunc(paired, func(other *value) bool { return other.column == v.column }) {
			paired = append(paired, v)
		}
	}
	p.Pairs = newPairs(slices.DeleteFunc(paired, func(v *value) bool { return !v.varies() }), record.divergences())
}

// findTruth gives the value's true distribution, or nil.
func (p *page) findTruth(run *Run, v *value) *truth {
	if run.Truth == nil || v.Name != run.TruthOf || len(v.sorted) == 0 {
		return nil
	}
	t, err := newTruth(v, run.Truth)
	if err != nil {
		p.Omissions = append(p.Omissions, fmt.Sprintf("The true density is not drawn: %v.", err))
		return nil
	}
	if warning := disagreement(v, t); warning != nil {
		run.Summary.Warnings, run.Summary.Trustworthy = append(run.Summary.Warnings, warning), false
	}
	v.discrete = t.discrete
	p.Legend = append(p.Legend, key{"truth", "true distribution"})
	return t
}

func (v *value) plots(anchor string, t *truth) valuePlots {
	all := valuePlots{Anchor: anchor, Name: v.Name}
	all.Facts = slices.DeleteFunc(diagnostics(v.Statistics), func(f fact) bool { return f.Figure == undefined })
	if v.nonFinite > 0 {
		all.Remarks = append(all.Remarks, fmt.Sprintf("Infinite or not a number: %s of %s. The trace runs off the plot or breaks there, and the other plots leave them out.",
			report.Grouped(v.nonFinite), report.Count(v.draws, "draw")))
	}
	switch {
	case v.varies():
		all.Plots = slices.DeleteFunc([]*plot{v.trace(), v.distribution(t), v.ranks(), v.autocorrelation()}, func(p *plot) bool { return p == nil })
	case len(v.sorted) > 0:
		all.Remarks = append(all.Remarks, "Every finite draw is "+number(v.least, 15)+".")
		if v.nonFinite == 0 {
			all.Remarks = []string{"Every draw is " + number(v.least, 15) + "."}
		}
		if t != nil {
			all.Plots = []*plot{v.trace(), v.distribution(t)}
		}
	}
	return all
}

func (p *page) addLegend(run *Run, plotted []*value) {
	if len(plotted) == 0 {
		return
	}
	var keys []key
	for _, c := range plotted[0].coloured() {
		keys = append(keys, key{c.class(), "chain " + strconv.Itoa(c.number+1)})
	}
	keys = append(keys, key{"pooled", "all chains"})
	if run.Record.divergences() > 0 {
		keys = append(keys, key{"divergent", "divergence"})
	}
	p.Legend = append(keys, p.Legend...)
}

func (p *page) addOmissions(run *Run, plotted []*value) {
	say := func(format string, args ...any) { p.Omissions = append(p.Omissions, fmt.Sprintf(format, args...)) }
	values, recorded := len(run.Summary.Values), len(run.Record.columns)
	if recorded < values {
		say("The report has the draws of %s of the %s, and can plot only those.", report.Grouped(recorded), report.Count(values, "value"))
	}
	if len(plotted) < recorded {
		say("Only %d of %s are plotted: the worst, and the worst of other variables. Choose others with --monitor.", len(plotted), report.Count(recorded, "value"))
	}
	if len(plotted) == 0 {
		return
	}
	v := plotted[0]
	if v.stride > 1 {
		say("Densities and ranks rest on one draw in %s.", report.Grouped(v.stride))
	}
	if others := len(v.chains) - colouredChains; others > 0 {
		say("The first %d chains are drawn apart. A grey band in each trace spans the other %s.", colouredChains, report.Grouped(others))
	}
	if slices.ContainsFunc(v.chains, func(c valueChain) bool { return c.draws != v.chains[0].draws }) {
		say("The chains differ in length. Traces show all of each, and the other plots only as much as the shortest has.")
	}
	if run.Start == nil && !run.DivergencesKnown {
		say("The draws do not say whether any diverged. To see divergences, give hastings sample --report, or save the draws with --trace.")
	}
}
