package datafile

import (
	"bytes"
	"slices"
	"strings"
)

// summaryLabel starts the row that people put under a table.
var summaryLabel = pattern(`(?i)^(grand total|totals?|sum|mean|average):?$`)

// csv reads a table with a header. Start values have a row for each chain if
// there is a .chain column or only one row.
func (r *reader) csv() ([]*Set, error) {
	s, err := r.openSheet(0)
	if err != nil {
		return nil, err
	}
	if s.title != nil {
		r.notef("the header is on line %d; the text above it, from %s, is skipped", s.headerLine, quote(strings.Join(s.title.cells, " ")))
	}
	if s.mark == Comma && r.opts.Decimal == "" {
		r.notef("the numbers are read with a decimal comma")
	}
	if s.headings[0] == "" {
		r.notef("the first column is left out, as it has no name")
	}
	headings := slices.Clone(s.headings)
	for i, heading := range headings {
		if r.starts && isCounter(heading) {
			headings[i] = ""
		}
	}
	t, err := r.newTable(headings, s.headerLine, s.mark, bytes.Count(r.text, []byte("\n")))
	if err != nil {
		return nil, err
	}
	if err := s.fill(t); err != nil {
		return nil, err
	}
	set, err := t.finish(s.headerLine)
	if err != nil {
		return nil, err
	}
	if r.starts && (t.rows == 1 || s.counter(chainColumn) >= 0) {
		return splitRows(set, t.rows)
	}
	return []*Set{set}, nil
}

// fill adds the sheet's rows to a table.
func (s *sheet) fill(t *table) error {
	var label string
	chainAt, chains := s.counter(chainColumn), map[string]bool{}
	nextLine, lastLine, firstGap := 0, 0, 0
	err := s.eachRow(func(r row) error {
		if firstGap == 0 && t.rows > 0 && r.line > nextLine {
			firstGap = nextLine
		}
		label, lastLine, nextLine = r.cells[0], r.line, r.line+1
		for _, cell := range r.cells {
			nextLine += strings.Count(cell, "\n")
		}
		if len(s.headings) == 1 && (firstGap > 0 || t.rows == 0 && r.line > s.headerLine+1) {
			return s.errorf(max(firstGap, s.headerLine+1), "an empty row in the only column could be a missing value; write NA there, or remove the row")
		}
		if t.rows > 0 && slices.Equal(r.cells, s.headings) {
			return s.errorf(r.line, "the header comes again; remove this row")
		}
		if s.starts && chainAt >= 0 {
			if chains[r.cells[chainAt]] {
				return s.errorf(r.line, "this is a second row for chain %s; start values have one row for each", quote(r.cells[chainAt]))
			}
			chains[r.cells[chainAt]] = true
		}
		return t.addRow(r.cells, r.line)
	})
	if err != nil {
		return err
	}
	if firstGap > 0 {
		s.notef("empty rows are skipped, the first on line %d; write NA in a row that is missing", firstGap)
	}
	if v := t.columns[0].variable; summaryLabel().MatchString(label) && (v == nil || v.cells.texts[v.cells.codes[label]].place == lastLine) {
		return s.errorf(lastLine, "the last row starts with %s, so it looks like a summary of the others; remove it, or label it otherwise", quote(label))
	}
	return nil
}
