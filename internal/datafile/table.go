package datafile

import (
	"slices"
	"strconv"
	"strings"
)

// table gathers rows into arrays, for CSV and rectangular files. A column y or
// y[] is a vector, and columns X[,1] and X[,2], or X[1] and X[2], are a matrix.
type table struct {
	*reader
	columns   []tableColumn
	variables []*tableVariable
	rows      int
}

type tableColumn struct {
	variable *tableVariable // nil if the column has no name
	offset   int            // within one row of the variable
}

type tableVariable struct {
	Array
	cells cells
	width int // values in a row
}

var indexedHeading = pattern(`^(.*[^ ]) *\[ *,?((?: *[1-9]\d{0,8} *,)* *[1-9]\d{0,8})? *\]$`)

// splitHeading splits X[,2,1] or X[2,1] into X and the indices that follow the row's.
func splitHeading(heading string) (name string, indices []int) {
	match := indexedHeading().FindStringSubmatch(heading)
	if match == nil {
		return heading, nil
	}
	for _, digits := range strings.FieldsFunc(match[2], func(r rune) bool { return r == ',' || r == ' ' }) {
		index, _ := strconv.Atoi(digits) // the pattern allows nothing else
		indices = append(indices, index)
	}
	return match[1], indices
}

// misplacedIndex matches X[1,] and X[,0], which are not just names with a unit such as "mass [g]".
var misplacedIndex = pattern(`\[[\d, ]*\]$`)

// newTable starts a table with the headings on the given line, and room for the given rows.
func (r *reader) newTable(headings []string, line int, mark Decimal, rows int) (*table, error) {
	t := &table{reader: r, columns: make([]tableColumn, len(headings))}
	byName, seen := map[string]*tableVariable{}, map[string]bool{}
	indices := make([][]int, len(headings))
	for i, heading := range headings {
		if heading == "" {
			continue
		}
		var name string
		if name, indices[i] = splitHeading(heading); misplacedIndex().MatchString(name) || len(indices[i]) >= maxDepth {
			return nil, r.errorf(line, "cannot place the column %s; the rows are the first index and the others count from 1, as in X[,1]", quote(heading))
		}
		v := byName[usableName(name)]
		if v == nil {
			v = &tableVariable{Array: Array{Name: name, Dims: make([]int, 1+len(indices[i]))}, cells: cells{mark: mark}}
			byName[usableName(name)], t.variables = v, append(t.variables, v)
		}
		element := elementName(usableName(name), indices[i])
		if seen[element] || len(v.Dims) != 1+len(indices[i]) {
			return nil, r.errorf(line, "the column %s clashes with an earlier one for %s; rename one of them", quote(heading), usableName(name))
		}
		for d, index := range indices[i] {
			v.Dims[d+1] = max(v.Dims[d+1], index)
		}
		seen[element], v.columns, t.columns[i].variable = true, append(v.columns, indices[i]), v
	}
	width := 0
	for _, v := range t.variables {
		v.width = elements(v.Dims[1:])
		width = min(width+v.width, r.room()+1)
	}
	// The rows are a guess, so trust it only as far as the text could fill them.
	rows = min(rows, min(r.room(), len(r.text))/max(width, 1))
	for _, v := range t.variables {
		v.Values = make([]float64, 0, rows*v.width)
	}
	for i, column := range t.columns {
		if column.variable != nil {
			t.columns[i].offset = columnOffset(column.variable.Dims[1:], indices[i])
		}
	}
	return t, nil
}

// addRow adds an entry for each column.
func (t *table) addRow(entries []string, line int) error {
	for _, v := range t.variables {
		if err := t.reserve(v.width, v.Name); err != nil {
			return err
		}
		v.Values = appendMissing(v.Values, v.width)
	}
	for i, column := range t.columns {
		if v := column.variable; v != nil {
			v.Values[t.rows*v.width+column.offset] = v.cells.value(entries[i], line)
		}
	}
	t.rows++
	return nil
}

// finish returns the table's arrays. Its header was on the given line.
func (t *table) finish(line int) (*Set, error) {
	if t.rows == 0 {
		return nil, t.errorf(line, "no rows follow the header")
	}
	set := &Set{}
	for _, v := range t.variables {
		v.Dims[0] = t.rows
		if v.cells.areDates() {
			t.notef("%s is left out, as it holds dates or times such as %s; to use it, give numbers", quote(v.Name), quote(v.cells.texts[0].text))
			continue
		}
		if t.ignores(v.Name) {
			continue
		}
		if err := v.cells.finish(t.reader, &v.Array, func(line int) int { return line }); err != nil {
			return nil, err
		}
		if err := t.keep(set, &v.Array); err != nil {
			return nil, err
		}
	}
	return set, nil
}

// splitRows makes a set of each row of a table's arrays.
func splitRows(set *Set, rows int) ([]*Set, error) {
	sets := make([]*Set, rows)
	for row := range sets {
		sets[row] = &Set{}
		for _, a := range set.Arrays {
			width := len(a.Values) / rows
			part := &Array{Name: a.Name, Dims: a.Dims[1:], Values: slices.Clip(a.Values[row*width : (row+1)*width]), file: a.file}
			if err := sets[row].add(part); err != nil {
				return nil, err
			}
		}
	}
	return sets, nil
}
