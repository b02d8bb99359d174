package datafile

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// rValue is a vector of numbers or of strings, or a list.
type rValue struct {
	line    int
	numbers []float64 // with a 0 in the place of each string
	strings []rToken
	scalar  bool // written as a bare number or string

	isList bool
	items  []rItem

	// From structure().
	dims   []int
	order  Order // empty if BUGS and R would differ
	levels []string
}

type rItem struct {
	name  string // empty if it has none
	value *rValue
}

// rParser reads the part of R that dump and dput write, which takes in BUGS's lists.
type rParser struct {
	*reader
	rScanner
	depth    int
	variable string // the name last seen, for messages
	assigned bool   // reading the right side of name <- value, which BUGS never writes
}

var rConstants = map[string]float64{
	"TRUE": 1, "T": 1, "FALSE": 0, "F": 0,
	"NA": math.NaN(), "NA_real_": math.NaN(), "NA_integer_": math.NaN(), "NA_character_": math.NaN(),
}

func (p *rParser) unexpected(wanted string) error {
	if p.variable != "" {
		wanted += " in " + p.variable
	}
	return p.errorf(p.token.line, "expected %s, found %v", wanted, p.token)
}

// value reads a number, a range, a string or a call.
func (p *rParser) value() (*rValue, error) {
	v := &rValue{line: p.token.line}
	if !p.atCall() {
		err := p.appendTo(v)
		v.scalar = len(v.numbers) == 1
		return v, err
	}
	if p.depth++; p.depth > maxDepth {
		return nil, p.errorf(v.line, "calls are nested deeper than the limit of %d", maxDepth)
	}
	defer func() { p.depth-- }()
	switch function := p.advance(); function.text {
	case "c", "as.integer", "as.numeric", "as.double":
		err := p.arguments(func(string) error { return p.appendTo(v) })
		if function.text == "as.integer" {
			for i, x := range v.numbers {
				v.numbers[i] = math.Trunc(x)
			}
		}
		return v, err
	case "integer", "numeric", "double", "logical", "character":
		return v, p.arguments(func(string) error {
			if !p.accept("0") {
				return p.unexpected("0, the length of an empty vector,")
			}
			return nil
		})
	case "list":
		return v, p.list(v)
	case "structure":
		return p.structure()
	default:
		return nil, p.errorf(v.line, "R code such as %s() is not run; have R write the values with dump() or dput()", usableName(function.text))
	}
}

func (p *rParser) atCall() bool { return p.next.text == "(" && p.token.isName() }

// arguments calls read for each argument in parentheses, with its name if it has one.
func (p *rParser) arguments(read func(name string) error) error {
	p.advance()
	for more := p.token.text != ")"; more; more = p.accept(",") {
		var name string
		if p.next.text == "=" && p.token.isName() {
			name = p.advance().unquoted()
			p.advance()
		}
		if err := read(name); err != nil {
			return err
		}
	}
	if !p.accept(")") {
		return p.unexpected(`"," or ")"`)
	}
	return nil
}

// appendTo reads a value onto the end of a vector. A number allocates nothing.
func (p *rParser) appendTo(v *rValue) error {
	switch {
	case p.atCall():
		part, err := p.value()
		if err != nil {
			return err
		}
		if part.isList || part.dims != nil || part.levels != nil {
			return p.errorf(part.line, "%s has a list or a structure inside a vector; give each its own name", p.variable)
		}
		v.numbers, v.strings = append(v.numbers, part.numbers...), append(v.strings, part.strings...)
		return nil
	case p.accept("NULL"):
		return nil
	case p.token.isQuoted():
		v.strings = append(v.strings, p.advance())
		v.numbers = append(v.numbers, 0)
		return p.reserve(1, p.variable)
	}
	from, err := p.number()
	if err != nil {
		return err
	}
	if !p.accept(":") {
		v.numbers = append(v.numbers, from)
		return p.reserve(1, p.variable)
	}
	line := p.token.line
	to, err := p.number()
	if err != nil {
		return err
	}
	steps := math.Floor(math.Abs(to - from))
	if math.IsNaN(steps) {
		return p.errorf(line, "%s has a range from %v to %v", p.variable, from, to)
	}
	count := int(min(steps, float64(p.room()))) + 1
	if err := p.reserve(count, p.variable); err != nil {
		return err
	}
	v.numbers = slices.Grow(v.numbers, count)
	for i := range count {
		v.numbers = append(v.numbers, from+math.Copysign(float64(i), to-from))
	}
	return nil
}

func (p *rParser) number() (float64, error) {
	sign := 1.0
	if p.accept("-") {
		sign = -1
	} else {
		p.accept("+")
	}
	x, ok := rConstants[p.token.text]
	if !ok {
		var err error
		if x, err = strconv.ParseFloat(strings.TrimSuffix(p.token.text, "L"), 64); err != nil || strings.Contains(p.token.text, "_") {
			return 0, p.unexpected("a number or NA")
		}
	}
	p.advance()
	return sign * x, nil
}

func (p *rParser) list(v *rValue) error {
	v.isList = true
	return p.arguments(func(name string) error {
		if name != "" {
			p.variable = usableName(name)
		}
		item, err := p.value()
		v.items = append(v.items, rItem{name, item})
		return err
	})
}

// structure reads the dimensions and the levels, and passes other attributes.
func (p *rParser) structure() (*rValue, error) {
	line, variable := p.token.line, p.variable
	given := map[string]*rValue{}
	err := p.arguments(func(name string) (err error) {
		if given[name] != nil {
			return p.unexpected("the name of an attribute, such as .Dim =,")
		}
		given[name], err = p.value()
		p.variable = variable
		return err
	})
	if err != nil {
		return nil, err
	}
	either := func(a, b string) *rValue { return cmp.Or(given[a], given[b]) }
	v := either(".Data", "")
	if v == nil || given[".Data"] != nil && given[""] != nil {
		return nil, p.errorf(line, "the structure for %s must have its values first, and a name for all else", variable)
	}
	if levels := either("levels", ".Label"); levels != nil {
		for _, level := range levels.strings {
			v.levels = append(v.levels, level.unquoted())
		}
	}
	if names := either("names", ".Names"); names != nil && len(names.strings) == len(v.items) {
		for i, name := range names.strings {
			v.items[i].name = name.unquoted()
		}
	}
	for name := range given {
		if name != ".Dim" && name != "dim" && strings.EqualFold(strings.Trim(name, ".s"), "dim") {
			return nil, p.errorf(line, "%s has the attribute %s; write .Dim", variable, quote(name))
		}
	}
	switch bugsData, bugsDim := given[".Data"] != nil, given[".Dim"] != nil; {
	case p.assigned && (!bugsData || p.depth == 1), !bugsData && !bugsDim:
		v.order = ByColumn
	case !p.assigned && bugsData && bugsDim:
		v.order = ByRow
	}
	if dims := either(".Dim", "dim"); dims != nil {
		return v, p.setDims(v, dims)
	}
	return v, nil
}

func (p *rParser) setDims(v, dims *rValue) error {
	if v.isList || len(dims.numbers) == 0 || len(dims.numbers) > maxDepth || dims.strings != nil {
		return p.errorf(dims.line, "%s must be a vector with from 1 to %d dimensions", p.variable, maxDepth)
	}
	v.scalar, v.dims = false, nil
	for _, size := range dims.numbers {
		if size != math.Trunc(size) || size < 0 || size > math.MaxInt32 {
			return p.errorf(dims.line, "%s cannot have a dimension of %v", p.variable, size)
		}
		v.dims = append(v.dims, int(size))
	}
	if elements(v.dims) != len(v.numbers) {
		return p.errorf(dims.line, "%s has %d values, which do not fill its dimensions, %s", p.variable, len(v.numbers), shape(v.dims))
	}
	return nil
}
