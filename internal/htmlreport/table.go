package htmlreport

import (
	"fmt"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/report"
)

// table is the summary as the terminal shows it, with links and marks.
type table struct {
	Caption  string
	Headings []string
	Rows     []row
}

type row struct {
	Name, Anchor string
	Cells        []fact
}

func (p *page) addTables(s *pb.Summary, worst []*pb.Statistics, anchors map[string]string) {
	p.Table = newTable("value", s.Values[:min(len(s.Values), longTable)], s.Probabilities, anchors)
	p.Estimates = newTable("estimate", s.Estimates, s.Probabilities, nil)
	if len(s.Values) <= shortTable {
		return
	}
	p.FullTable, p.Table = p.Table, newTable("value", shortlist(worst), s.Probabilities, anchors)
	p.Table.Caption = fmt.Sprintf("%d of %s: the worst, and the worst of other variables.", shortlisted, report.Count(len(worst), "value"))
	if p.FullTable.Caption = "All " + report.Count(len(worst), "value"); len(worst) > longTable {
		p.FullTable.Caption = fmt.Sprintf("The first %s of %s", report.Grouped(longTable), report.Count(len(worst), "value"))
	}
	p.Overview = overview(worst)
}

func newTable(heading string, values []*pb.Statistics, probabilities []float64, anchors map[string]string) *table {
	if len(values) == 0 {
		return nil
	}
	cells := report.Table(heading, values, probabilities)
	// The last three columns are the diagnostics, which the page spells out and marks.
	estimates := len(cells[0]) - 3
	t := &table{Headings: append(cells[0][:estimates], "R-hat", "bulk ESS", "tail ESS")}
	for i, v := range values {
		r := row{Name: v.Name, Anchor: anchors[v.Name]}
		for _, cell := range cells[i+1][1:estimates] {
			r.Cells = append(r.Cells, fact{Figure: typeset(cell)})
		}
		r.Cells = append(r.Cells, diagnostics(v)...)
		t.Rows = append(t.Rows, r)
	}
	return t
}

func diagnostics(v *pb.Statistics) []fact {
	return []fact{
		{Label: "R-hat", Figure: figure(v.Rhat, 3), Poor: poorRHat(v.Rhat)},
		{Label: "bulk ESS", Figure: figure(v.EssBulk, 0), Poor: poorESS(v.EssBulk)},
		{Label: "tail ESS", Figure: figure(v.EssTail, 0), Poor: poorESS(v.EssTail)},
	}
}

// typeset gives an undefined statistic its dash. Minus signs stay plain, so that they paste as numbers.
func typeset(cell string) string {
	if cell == "-" {
		return undefined
	}
	return cell
}
