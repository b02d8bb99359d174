package datafile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

// sampleRows is how many rows are looked at to find the separator and the header.
const sampleRows = 100

// separatorHint is the first line by which Excel is told the separator.
var separatorHint = pattern(`\A"?sep=([,;|\t])"?\r?\n`)

// sheet is a file of separated values, with its layout worked out.
type sheet struct {
	*reader
	comment    rune // starts a line to be skipped, if not 0
	separator  rune
	mark       Decimal
	headings   []string
	headerLine int
	title      *row // the first row above the header, if any
}

type row struct {
	line  int
	cells []string
}

func (r row) isEmpty() bool { return !slices.ContainsFunc(r.cells, isFilled) }

func isFilled(cell string) bool { return cell != "" }

func (r *reader) openSheet(comment rune) (*sheet, error) {
	s := &sheet{reader: r, comment: comment}
	if hint := separatorHint().FindSubmatch(r.text); hint != nil {
		s.separator, s.headerLine = rune(hint[1][0]), 1
	} else {
		s.separator = s.findSeparator()
	}
	if err := s.findHeader(); err != nil {
		return nil, err
	}
	return s, s.findDecimal()
}

// errStop ends a scan early.
var errStop = errors.New("stop")

// scan calls visit on each row below the header. The cells are trimmed, and their slice is reused.
func (s *sheet) scan(separator rune, visit func(row) error) error {
	in := csv.NewReader(bytes.NewReader(s.text))
	in.Comma, in.Comment, in.FieldsPerRecord, in.ReuseRecord = separator, s.comment, -1, true
	in.TrimLeadingSpace = separator != '\t' // which it would trim too
	for {
		cells, err := in.Read()
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return s.errorf(syntax.StartLine, `%v; put a cell that has a quote or a separator in quotes, and write its own quotes as ""`, syntax.Err)
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		line, _ := in.FieldPos(0)
		if line <= s.headerLine {
			continue
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		if err := visit(row{line, cells}); errors.Is(err, errStop) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// sample returns the first rows that are not empty, as far as they can be read.
func (s *sheet) sample(separator rune) ([]row, error) {
	var rows []row
	err := s.scan(separator, func(r row) error {
		if !r.isEmpty() {
			rows = append(rows, row{r.line, joinBrackets(r.cells, separator)})
		}
		if len(rows) == sampleRows {
			return errStop
		}
		return nil
	})
	return rows, err
}

var (
	openBracket  = pattern(`\[[\d, ]*$`)
	closeBracket = pattern(`^\d*\]?$`)
)

// joinBrackets copies cells, and mends a heading such as X[,1] that was typed with no quotes.
func joinBrackets(cells []string, separator rune) []string {
	var joined []string
	for _, cell := range cells {
		last := len(joined) - 1
		if separator == ',' && last >= 0 && len(joined[last]) < 200 && strings.Contains(joined[last], "[") &&
			openBracket().MatchString(joined[last]) && closeBracket().MatchString(cell) {
			joined[last] += "," + cell
		} else {
			joined = append(joined, cell)
		}
	}
	return joined
}

// findSeparator returns the separator that splits the most rows into equally many cells.
func (s *sheet) findSeparator() rune {
	// A lone column is read with tabs, which keeps its decimal commas whole.
	best, bestScore := '\t', 0
	for _, separator := range "\t;,| " {
		rows, _ := s.sample(separator) // the wrong separator can make quotes look wrong
		if separator == '\t' && isLoneColumn(rows) {
			break
		}
		counts, score := map[int]int{}, 0
		for _, r := range rows {
			if separator == ' ' { // spaces at the end of a line separate nothing
				r.cells = slices.DeleteFunc(r.cells, func(cell string) bool { return cell == "" })
			}
			if len(r.cells) > 1 {
				counts[len(r.cells)]++
				score = max(score, counts[len(r.cells)])
			}
		}
		// Labels have spaces in them, so spaces separate only if nothing else does and every row agrees.
		if score > bestScore && (separator != ' ' || bestScore == 0 && score == len(rows)) {
			best, bestScore = separator, score
		}
	}
	return best
}

// isLoneColumn reports whether the rows are one name, and then one number each.
func isLoneColumn(rows []row) bool {
	for i, r := range rows {
		_, withPoint := parseCell(r.cells[0], Point)
		_, withComma := parseCell(r.cells[0], Comma)
		if len(r.cells) > 1 || i == 0 && !isName(r.cells[0]) || i > 0 && !withPoint && !withComma {
			return false
		}
	}
	return len(rows) > 1
}

// findHeader takes the first row that names every column in use. Only the first
// column can do without, as R and pandas put row names there.
func (s *sheet) findHeader() error {
	rows, err := s.sample(s.separator)
	if err != nil {
		return err
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return strings.HasPrefix(r.cells[0], "# ") })
	if len(rows) == 0 {
		return s.errorf(0, "the file has no header")
	}
	used := usedColumns(rows)
	at := slices.IndexFunc(rows, func(r row) bool {
		return !slices.ContainsFunc(used, func(i int) bool { return (i > 0 || len(used) == 1) && (i >= len(r.cells) || r.cells[i] == "") })
	})
	// Only text can be passed over as a title, or a row of data might be lost.
	header := rows[max(at, 0)]
	for _, r := range rows[:max(at, 0)] {
		if slices.ContainsFunc(header.cells, isNumeric) && len(r.cells) > 1 {
			header = r // it lacks a name, which the first row of data will show
		}
	}
	if i := slices.IndexFunc(header.cells, isNumeric); i >= 0 {
		return s.errorf(header.line, "expected a header with a name for each column, found %s; the columns of a matrix are named as y[,1]", quote(header.cells[i]))
	}
	if s.headings, s.headerLine = header.cells, header.line; header.line != rows[0].line {
		s.title = &rows[0]
	}
	return nil
}

// usedColumns returns the columns that are filled in at least half of the rows.
func usedColumns(rows []row) []int {
	var counts, used []int
	for _, r := range rows {
		for i, cell := range r.cells {
			if i == len(counts) {
				counts = append(counts, 0)
			}
			if cell != "" {
				counts[i]++
			}
		}
	}
	for i, count := range counts {
		if 2*count >= len(rows) {
			used = append(used, i)
		}
	}
	return used
}

func isNumeric(cell string) bool {
	return strings.ContainsAny(cell, "0123456789") && dressedNumber().MatchString(cell)
}

// findDecimal looks for a cell that is a number with only one of the two marks.
func (s *sheet) findDecimal() error {
	if s.mark = s.opts.Decimal; s.mark != "" {
		return nil
	}
	if s.separator == ',' && bytes.IndexByte(s.text, '"') < 0 {
		s.mark = Point
		return nil
	}
	var unclear error
	err := s.scan(s.separator, func(r row) error {
		for _, cell := range r.cells {
			if !strings.ContainsAny(cell, ".,") {
				continue
			}
			x, withPoint := parseCell(cell, Point)
			y, withComma := parseCell(cell, Comma)
			switch {
			case withPoint && !withComma:
				s.mark = Point
				return errStop
			case withComma && !withPoint:
				s.mark = Comma
				return errStop
			// Semicolons come from the places where a point can mark thousands.
			case unclear == nil && withPoint && !same(x, y) && (s.separator == ';' || strings.Contains(cell, ",")):
				unclear = s.errorf(r.line, "%s is %v with a decimal point, but %v with a decimal comma; say which with --decimal point or --decimal comma", quote(cell), x, y)
			}
		}
		return nil
	})
	if err != nil || s.mark != "" {
		return err
	}
	s.mark = Point
	return unclear
}

// eachRow calls visit on each row that is not empty, once it is known to fit the header.
func (s *sheet) eachRow(visit func(row) error) error {
	width := len(s.headings)
	for s.headings[width-1] == "" {
		width--
	}
	s.headings = s.headings[:width]
	return s.scan(s.separator, func(r row) error {
		if r.isEmpty() {
			return nil
		}
		if len(r.cells) < width {
			return s.errorf(r.line, "the row that starts %s has %d of the %d cells that the header on line %d has; complete it or remove it",
				quote(r.cells[0]), len(r.cells), width, s.headerLine)
		}
		for i := 1; i < len(r.cells); i++ {
			if r.cells[i] != "" && (i >= width || s.headings[i] == "") {
				return s.errorf(r.line, "cell %d is %s, but the header on line %d has no name for it; name every column, and put quotes around a cell that holds the separator",
					i+1, quote(r.cells[i]), s.headerLine)
			}
		}
		return visit(r)
	})
}
