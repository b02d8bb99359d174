package datafile

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// rText reads any sequence of R's assignments, lists, and BUGS's rectangular
// tables. Each list is a part of its own, as it is a chain in a file of start values.
func (r *reader) rText() ([]*Set, error) {
	p := &rParser{reader: r, rScanner: newRScanner(string(r.text))}
	var lists []*Set
	loose := &Set{}
	for p.token.text != "" {
		var sets []*Set
		var err error
		switch p.variable, p.assigned = "", false; {
		case p.accept(";"):
		case p.token.isName() && p.next.text == "[":
			err = p.rectangular(loose)
		default:
			sets, err = p.statement(loose)
		}
		if err != nil {
			return nil, err
		}
		lists = append(lists, sets...)
	}
	if len(lists) == 0 {
		return []*Set{loose}, nil
	}
	if !r.starts {
		return append(lists, loose), nil
	}
	for _, chain := range lists {
		if err := chain.Merge(loose); err != nil {
			return nil, err
		}
	}
	return lists, nil
}

// statement reads `name <- vector` into loose, or returns the sets of a list.
func (p *rParser) statement(loose *Set) ([]*Set, error) {
	var name string
	if p.assigned = p.token.isName() && (p.next.text == "<-" || p.next.text == "="); p.assigned {
		name = p.advance().unquoted()
		p.variable = usableName(name)
		p.advance()
	} else if !p.atCall() {
		return nil, p.unexpected("name <- value, list(...) or a header such as y[]")
	}
	v, err := p.value()
	switch {
	case err != nil:
		return nil, err
	case v.isList:
		return p.sets(v)
	case !p.assigned:
		return nil, p.errorf(v.line, "these values have no name; write name <- before them")
	}
	return nil, p.store(loose, name, v)
}

// sets turns a list of variables into a set, or a list of lists of start values into several.
func (p *rParser) sets(list *rValue) ([]*Set, error) {
	chains := []rItem{{value: list}}
	if p.starts && len(list.items) > 0 && !slices.ContainsFunc(list.items, func(item rItem) bool { return !item.value.isList }) {
		chains = list.items
	}
	sets := make([]*Set, len(chains))
	for i, chain := range chains {
		sets[i] = &Set{}
		for _, item := range chain.value.items {
			if item.name == "" || item.value.isList {
				return nil, p.errorf(item.value.line, "each entry of the list must be a name and its numbers, as in list(N = 2, y = c(1, 0))")
			}
			if err := p.store(sets[i], item.name, item.value); err != nil {
				return nil, err
			}
		}
	}
	return sets, nil
}

func (p *rParser) store(set *Set, name string, v *rValue) error {
	if p.ignores(name) {
		return nil
	}
	array := &Array{Name: name, Dims: v.dims, Values: v.numbers, Levels: v.levels}
	if v.dims == nil && (!v.scalar || v.levels != nil) {
		array.Dims = []int{len(v.numbers)}
	}
	if err := p.codeStrings(array, v); err != nil {
		return err
	}
	// The order is of no account unless two dimensions have several elements.
	if len(v.dims) > 1 && len(v.numbers) > slices.Max(v.dims) {
		order := cmp.Or(v.order, p.opts.Order)
		if order == "" {
			return p.errorf(v.line, "the values of %s could be listed by row, as BUGS does, or by column, as R does; say which with --array-order row or --array-order column", usableName(name))
		}
		if order == ByColumn {
			array.Values = toRowOrder(array.Values, v.dims)
		}
	}
	return p.keep(set, array)
}

// codeStrings puts numbers in the places of a vector's strings.
func (p *rParser) codeStrings(array *Array, v *rValue) error {
	if v.strings == nil {
		return nil
	}
	var entries cells
	rest := v.strings
	for i, x := range array.Values {
		if math.IsNaN(x) {
			continue
		}
		if len(rest) == 0 {
			return p.errorf(v.strings[0].line, "%s has the text %s among numbers; write NA if it is missing", usableName(array.Name), quote(v.strings[0].unquoted()))
		}
		array.Values[i], rest = entries.value(strings.TrimSpace(rest[0].unquoted()), rest[0].line), rest[1:]
	}
	return entries.finish(p.reader, array, func(line int) int { return line })
}

// toRowOrder returns by row the values of an array that is listed by column.
func toRowOrder(values []float64, dims []int) []float64 {
	strides := make([]int, len(dims))
	for d := range dims {
		strides[d] = elements(dims[d+1:])
	}
	byRow, indices, at := make([]float64, len(values)), make([]int, len(dims)), 0
	for _, x := range values {
		byRow[at] = x
		for d, size := range dims {
			at += strides[d]
			if indices[d]++; indices[d] < size {
				break
			}
			indices[d], at = 0, at-size*strides[d]
		}
	}
	return byRow
}

// rectangular reads a header such as `r[,1] n[,1] na[]` and its rows, up to END.
func (p *rParser) rectangular(into *Set) error {
	header := p.token.line
	headings := p.fields()
	t, err := p.newTable(headings, header, Point, 0)
	if err != nil {
		return err
	}
	for p.token.text != "" && !p.accept("END") {
		line := p.token.line
		entries := p.fields()
		if len(entries) != len(headings) {
			return p.errorf(line, "the row has %d values, but the header on line %d has %d; write NA for a missing value, and END after the last row", len(entries), header, len(headings))
		}
		if i := slices.IndexFunc(entries, func(entry string) bool { return strings.Contains(entry, ",") }); i >= 0 {
			return p.errorf(line, "%s has a comma; separate values with spaces, and write decimals with a point", quote(entries[i]))
		}
		if err := t.addRow(entries, line); err != nil {
			return err
		}
	}
	set, err := t.finish(header)
	if err != nil {
		return err
	}
	return into.Merge(set)
}

// fields returns the rest of the line, split at the spaces that are not within brackets.
func (p *rParser) fields() []string {
	var fields []string
	start, end, inBrackets := 0, -1, false
	for line := p.token.line; p.token.line == line && p.token.text != "" && (p.token.text != "END" || fields == nil); {
		t := p.advance()
		if fields == nil || t.offset != end && !inBrackets && t.text != "[" {
			start, fields = t.offset, append(fields, "")
		}
		end, inBrackets = t.offset+len(t.text), t.text == "[" || inBrackets && t.text != "]"
		if fields[len(fields)-1] = p.source[start:end]; start == t.offset {
			fields[len(fields)-1] = t.unquoted()
		}
	}
	return fields
}
