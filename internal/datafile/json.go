package datafile

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// json reads an object of arrays, or for start values an array of such objects.
func (r *reader) json() ([]*Set, error) {
	r.text = quoteNonFinite(r.text)
	// Given a bytes.Buffer, the decoder reads in place.
	j := &jsonReader{reader: r, decoder: jsontext.NewDecoder(bytes.NewBuffer(r.text), jsontext.AllowDuplicateNames(true))}
	sets, err := j.document()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, r.errorf(r.lineAt(int(syntax.ByteOffset)), "not valid JSON: %v", syntax.Err)
	}
	return sets, err
}

// quoteNonFinite puts quotes around NaN and Infinity. JSON has no such words,
// but Python writes them and CmdStan reads them.
func quoteNonFinite(text []byte) []byte {
	if !bytes.Contains(text, []byte("NaN")) && !bytes.Contains(text, []byte("Inf")) {
		return text
	}
	var quoted []byte
	copied, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == 'N' || c == 'I'):
			start := len(bytes.TrimSuffix(text[:i], []byte("-")))
			if word := nonFinite().Find(text[start:]); word != nil {
				quoted = append(slices.Grow(quoted, len(text)-copied), text[copied:start]...)
				quoted = strconv.AppendQuote(quoted, string(word))
				copied = start + len(word)
				i = copied - 1
			}
		}
	}
	return append(quoted, text[copied:]...)
}

var nonFinite = pattern(`\A-?(?:NaN|Infinity|Inf)`)

type jsonReader struct {
	*reader
	decoder *jsontext.Decoder

	// The variable being read.
	array *Array
	cells cells
	rank  int   // -1 until a number or an empty array shows it
	path  []int // the indices of the part being read
}

func (j *jsonReader) offset() int { return int(j.decoder.InputOffset()) }

// refuse returns an error about the next value, or the syntax error if there is no such value.
func (j *jsonReader) refuse(format string, args ...any) error {
	if _, err := j.decoder.ReadToken(); err != nil {
		return err
	}
	return j.errorf(j.lineAt(j.offset()), format, args...)
}

// each reads the brackets of an array or object, and calls item for each entry between them.
func (j *jsonReader) each(closing jsontext.Kind, item func() error) error {
	_, err := j.decoder.ReadToken()
	for err == nil && j.decoder.PeekKind() != closing {
		err = item()
	}
	if err == nil {
		_, err = j.decoder.ReadToken()
	}
	return err
}

func (j *jsonReader) document() (sets []*Set, err error) {
	object := func() error {
		if j.decoder.PeekKind() != '{' {
			return j.refuse(`expected an object with an entry for each variable, such as {"N": 2, "y": [1, 0]}`)
		}
		set := &Set{}
		sets = append(sets, set)
		return j.each('}', func() error { return j.variable(set) })
	}
	if j.starts && j.decoder.PeekKind() == '[' {
		err = j.each(']', object)
	} else {
		err = object()
	}
	if err != nil {
		return nil, err
	}
	if _, err := j.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, j.errorf(j.lineAt(j.offset()), "more text follows the JSON value; the file should hold just one")
	}
	return sets, nil
}

func (j *jsonReader) variable(set *Set) error {
	key, err := j.decoder.ReadToken()
	if err != nil {
		return err
	}
	name := key.String()
	if j.ignores(name) {
		return j.decoder.SkipValue()
	}
	// The commas before the next variable's colon give the size, so the values are allocated once.
	ahead, _, _ := bytes.Cut(bytes.TrimLeft(j.text[j.offset():], ": \t\r\n"), []byte(":"))
	size := min(bytes.Count(ahead, []byte(","))+1, j.room())
	j.array, j.cells, j.rank = &Array{Name: name, Values: make([]float64, 0, size)}, cells{}, -1
	if err := j.part(); err != nil {
		return err
	}
	if err := j.cells.finish(j.reader, j.array, j.lineAt); err != nil {
		return err
	}
	return j.keep(set, j.array)
}

func (j *jsonReader) element() string { return elementName(usableName(j.array.Name), j.path) }

// part reads a number, or an array of parts of equal size.
func (j *jsonReader) part() error {
	switch kind, depth := j.decoder.PeekKind(), len(j.path); {
	case kind == '{':
		return j.refuse("%s is an object; give a number, or arrays of numbers", j.element())
	case kind == '[' && depth == maxDepth:
		return j.refuse("%s has more than the limit of %d dimensions", usableName(j.array.Name), maxDepth)
	case kind == '[' && depth != j.rank:
		return j.row()
	case kind == '[' || j.rank >= 0 && depth != j.rank:
		return j.refuse("%s is nested unlike the elements before it, which have %d indices", j.element(), j.rank)
	default:
		j.rank = depth
		return j.number()
	}
}

func (j *jsonReader) row() error {
	depth := len(j.path)
	if depth == len(j.array.Dims) {
		j.array.Dims = append(j.array.Dims, -1)
	}
	j.path = append(j.path, 0)
	if err := j.each(']', func() error { j.path[depth]++; return j.part() }); err != nil {
		return err
	}
	length, size := j.path[depth], &j.array.Dims[depth]
	j.path = j.path[:depth]
	if *size >= 0 && length != *size {
		return j.errorf(j.lineAt(j.offset()), "%s has length %d, but the rows before it have length %d; fill short rows with null", j.element(), length, *size)
	}
	if *size = length; j.rank < 0 {
		j.rank = depth + 1
	}
	return nil
}

func (j *jsonReader) number() error {
	raw, err := j.decoder.ReadValue()
	if err != nil {
		return err
	}
	if err := j.reserve(1, j.array.Name); err != nil {
		return err
	}
	var x float64
	switch raw[0] {
	case 'n':
		x = math.NaN()
	case 't', 'f':
		x = j.cells.value(string(raw), j.offset())
	case '"':
		entry, err := jsontext.AppendUnquote(nil, raw)
		if err != nil {
			return err
		}
		x = j.cells.value(strings.TrimSpace(string(entry)), j.offset())
	default:
		if x, err = strconv.ParseFloat(string(raw), 64); err != nil {
			return j.errorf(j.lineAt(j.offset()), "%s is %s, which is too large", j.element(), quote(string(raw)))
		}
		j.cells.numbers++
	}
	j.array.Values = append(j.array.Values, x)
	return nil
}
