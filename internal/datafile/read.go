// Package datafile reads data, start values and saved draws: JSON, R's dump and
// dput, the list and rectangular files of BUGS, and CSV as spreadsheets save it.
//
// A file that can be read in two ways is refused, with the line, the value and the fix.
package datafile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// DefaultMaxElements is the most values that a file may hold unless [Options] say otherwise.
	DefaultMaxElements = 100_000_000
	// maxDepth limits the dimensions of an array and the nesting of R's calls.
	maxDepth = 32
)

// Order says which index runs fastest in the listed values of an array.
type Order string

// The orders, as the flag --array-order spells them.
const (
	ByRow    Order = "row"    // the last index, as in BUGS
	ByColumn Order = "column" // the first index, as in R
)

// Decimal is the mark between the whole and the fractional part of a number.
type Decimal string

// The decimal marks, as the flag --decimal spells them.
const (
	Point Decimal = "point"
	Comma Decimal = "comma"
)

// Options settle what a file can leave open. The zero value refuses such files.
type Options struct {
	// Order is used for an array in a list that either BUGS or R could have written.
	Order Order
	// Decimal is the decimal mark of a CSV file. If empty, its numbers must show it.
	Decimal Decimal
	// MaxElements limits the values in one file. 0 means [DefaultMaxElements].
	MaxElements int
}

// Validate returns an error if an option has a value that it cannot take.
func (o Options) Validate() error {
	if o.Order != "" && o.Order != ByRow && o.Order != ByColumn {
		return &Error{File: "--array-order", Message: "must be row or column, not " + quote(string(o.Order))}
	}
	if o.Decimal != "" && o.Decimal != Point && o.Decimal != Comma {
		return &Error{File: "--decimal", Message: "must be point or comma, not " + quote(string(o.Decimal))}
	}
	return nil
}

// Error is the type of every error from this package. It means that the input is refused.
type Error struct {
	File    string
	Line    int // 0 if no one line is at fault
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Read reads a data file. The name's extension helps to tell the format.
func Read(name string, content []byte, opts Options) (*Set, error) {
	r := &reader{file: name, opts: opts}
	parts, err := r.read(content)
	if err != nil {
		return nil, err
	}
	set := &Set{Notes: r.notes}
	for _, part := range parts {
		if err := set.Merge(part); err != nil {
			return nil, err
		}
	}
	if len(set.Arrays) == 0 {
		return nil, r.errorf(0, "the file holds no data")
	}
	return set, nil
}

// ReadStarts reads start values: one set for all chains, or one for each. The
// first set has the notes.
func ReadStarts(name string, content []byte, opts Options) ([]*Set, error) {
	r := &reader{file: name, opts: opts, starts: true}
	sets, err := r.read(content)
	if err != nil {
		return nil, err
	}
	if len(sets) == 0 {
		return nil, r.errorf(0, "the file holds no start values")
	}
	sets[0].Notes = r.notes
	return sets, nil
}

// paddedGroup matches 10,000, which is surely not the vector of 10 and 0.
var paddedGroup = pattern(`,0\d`)

// ParseAssignment reads data given in a flag: N=10, x=1,2,3, or a value written
// as in JSON or R, such as x=[[1,2],[3,4]], x=c(1,NA) or x=1:5.
func ParseAssignment(text string) (*Set, error) {
	label := quote(text)
	name, value, _ := strings.Cut(text, "=")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if !isName(name) || value == "" {
		return nil, &Error{File: label, Message: "expected a name and a value, such as N=10 or x=1,2,3"}
	}
	if paddedGroup().MatchString(value) {
		return nil, &Error{File: label, Message: "a comma separates the elements of a vector; write numbers with no mark for thousands"}
	}
	content := name + " <- " + value
	if strings.HasPrefix(value, "[") {
		content = `{"` + name + `":` + value + "}"
	} else if strings.Contains(value, ",") && !strings.Contains(value, "(") {
		content = name + " <- c(" + value + ")"
	}
	set, err := Read(label, []byte(content), Options{})
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.Line = 0
	}
	return set, err
}

// reader holds what the readers of all formats share.
type reader struct {
	file     string
	opts     Options
	starts   bool // the file holds start values
	text     []byte
	reserved int
	notes    []string
}

// The openings that tell a format, after any comments.
const opening = `\A(?:\s|#[^\n]*\n)*`

var (
	jsonOpening        = pattern(`\A\s*[{\[]`)
	listOpening        = pattern(opening + `(?:list|structure)\s*\(`)
	dumpOpening        = pattern(opening + "[\"'`]?[\\pL\\d._]+[\"'`]?\\s*(?:<-|=[^,;|])")
	rectangularOpening = pattern(opening + `[\pL\d._]+ *\[ *(?:,[\d, ]*)?\]\s`)
)

// read returns the parts of a file, which for start values are its chains.
func (r *reader) read(content []byte) ([]*Set, error) {
	if err := r.decode(content); err != nil {
		return nil, err
	}
	switch extension := strings.ToLower(filepath.Ext(r.file)); {
	case extension == ".csv" || extension == ".tsv":
		return r.csv()
	case extension == ".json" || jsonOpening().Match(r.text):
		return r.json()
	case extension == ".r" || listOpening().Match(r.text) || rectangularOpening().Match(r.text):
		return r.rText()
	case dumpOpening().Match(r.text) && !separatorHint().Match(r.text):
		return r.rText()
	}
	return r.csv()
}

// decode sets the text to the content in UTF-8, with a \n at the end of each line.
func (r *reader) decode(content []byte) error {
	if err := r.opts.Validate(); err != nil {
		return err
	}
	// Every byte-order mark starts this high, and the transform copies the whole file.
	if len(content) > 0 && content[0] >= 0xEF {
		var err error
		if content, _, err = transform.Bytes(textunicode.BOMOverride(transform.Nop), content); err != nil {
			return r.errorf(0, "%v; save the file as UTF-8", err)
		}
	}
	if bytes.IndexByte(content, 0) >= 0 {
		return r.errorf(0, "this is not UTF-8 text; save a workbook as CSV, or R objects with dump()")
	}
	if bytes.IndexByte(content, '\n') < 0 && bytes.IndexByte(content, '\r') >= 0 {
		content = bytes.ReplaceAll(content, []byte("\r"), []byte("\n"))
	}
	if r.text = content; len(bytes.TrimSpace(content)) == 0 {
		return r.errorf(0, "the file is empty")
	}
	return nil
}

func (r *reader) errorf(line int, format string, args ...any) error {
	return &Error{File: r.file, Line: line, Message: fmt.Sprintf(format, args...)}
}

func (r *reader) notef(format string, args ...any) {
	r.notes = append(r.notes, r.file+": "+fmt.Sprintf(format, args...))
}

// lineAt returns the number of the line that holds a byte of the text.
func (r *reader) lineAt(offset int) int {
	return 1 + bytes.Count(r.text[:min(offset, len(r.text))], []byte("\n"))
}

func (r *reader) limit() int { return cmp.Or(r.opts.MaxElements, DefaultMaxElements) }

// room returns how many more values the file may hold.
func (r *reader) room() int { return r.limit() - r.reserved }

// reserve counts n values against the limit, before they are allocated.
func (r *reader) reserve(n int, name string) error {
	if n > r.room() {
		return r.errorf(0, "%s takes the file past the limit of %d values", name, r.limit())
	}
	r.reserved += n
	return nil
}

// ignores reports whether name is one of JAGS's settings for its random numbers.
func (r *reader) ignores(name string) bool {
	const note = ": .RNG.name, .RNG.seed and .RNG.state are ignored; --seed sets the random numbers"
	if name != ".RNG.name" && name != ".RNG.seed" && name != ".RNG.state" {
		return false
	}
	if len(r.notes) == 0 || r.notes[0] != r.file+note {
		r.notes = append([]string{r.file + note}, r.notes...)
	}
	return true
}

// keep adds an array to a set, under a name that a model can use.
func (r *reader) keep(set *Set, array *Array) error {
	if name := usableName(array.Name); name != array.Name {
		r.notef("%s is named %s in the model", quote(array.Name), name)
		array.Name = name
	}
	if array.Levels != nil {
		if r.starts || len(array.Dims) == 0 && len(array.Levels) == 1 {
			return r.errorf(0, "%s must be a number, not text", array.Name)
		}
		r.notef("%s is text, coded %s", array.Name, describeLevels(array.Levels))
		if a, b, found := lookalikeLevels(array.Levels); found {
			r.notef("%s has both %s and %s, which get different codes; if they mean the same, spell them alike", array.Name, quote(a), quote(b))
		}
	}
	array.file, array.limit = r.file, r.limit()
	return set.add(array)
}

func isNamePart(r rune) bool {
	return unicode.IsLetter(r) || '0' <= r && r <= '9' || r == '.' || r == '_'
}

func isName(text string) bool { return usableName(text) == text }

// usableName turns "Body mass (g)" into Body.mass.g, and "2nd" into X2nd.
func usableName(text string) string {
	name := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !isNamePart(r) }), ".")
	if strings.IndexFunc(name, unicode.IsLetter) != 0 {
		return "X" + name
	}
	return name
}

// quote makes text from a file safe and short enough for a message.
func quote(text string) string {
	const most = 40
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "..."
	}
	return strconv.Quote(text)
}
