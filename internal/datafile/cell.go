package datafile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// words are the cells, in lower case, that stand for a number or for a missing one.
// "None" is not among them: it is as often the name of a treatment.
var words = map[string]float64{
	"true": 1, "false": 0,
	"": math.NaN(), "na": math.NaN(), "n/a": math.NaN(), "#n/a": math.NaN(), "<na>": math.NaN(), "n.a.": math.NaN(),
	"null": math.NaN(), `\n`: math.NaN(), ".": math.NaN(), "-nan": math.NaN(),
}

var (
	groupedWithPoint = pattern(`^[-+]?[1-9]\d{0,2}([,' \x{a0}\x{202f}’]\d{3})+(\.\d*)?$`)
	groupedWithComma = pattern(`^[-+]?[1-9]\d{0,2}([.' \x{a0}\x{202f}’]\d{3})+(,\d*)?$`)
	// A number with a currency, a per cent sign or a bound, or a spreadsheet's error.
	dressedNumber = pattern(`^([-−+(<>≤≥=~'\pZ\p{Sc}\x{fffd}]*[.,]?\d[\d.,'\pZ]*([eE][-+]?\d+)?[-%)\pZ\p{Sc}\x{fffd}]*|#[A-Z/0]+[!?])$`)
	dateOrTime    = pattern(`^(\d{1,4}[-/.](\d\d?|\pL{3})[-/.]\d{1,4}([ T]\d.*)?|\d\d?:\d\d(:[\d.]+)?( ?[AaPp][Mm])?)$`)
)

// parseNumber reads a number in decimal digits, or Inf or NaN.
func parseNumber(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	// Go would also take 1_000 and 0x1p3.
	return x, err == nil && strings.IndexByte(text, '_') < 0 && !strings.ContainsAny(text[:min(3, len(text))], "xX")
}

// parseCell reads a number as a spreadsheet shows it, or one of the words.
func parseCell(text string, mark Decimal) (float64, bool) {
	plain, grouped := text, groupedWithPoint
	if mark == Comma {
		plain, grouped = strings.Replace(text, ",", ".", 1), groupedWithComma
	}
	if text != "" && (mark != Comma || !strings.Contains(text, ".")) {
		if x, ok := parseNumber(plain); ok {
			return x, true
		}
	}
	if x, ok := words[strings.ToLower(text)]; ok {
		return x, true
	}
	if rest, ok := strings.CutPrefix(text, "−"); ok {
		return parseCell("-"+rest, mark)
	}
	if !grouped().MatchString(text) {
		return 0, false
	}
	return parseNumber(strings.Map(func(r rune) rune {
		switch {
		case r == '-' || '0' <= r && r <= '9':
			return r
		case r == '.' && mark != Comma || r == ',' && mark == Comma:
			return '.'
		}
		return -1
	}, text))
}

// cells turns the entries of one variable into numbers. Text gets provisional
// codes until finish has seen whether the variable is text or numbers.
type cells struct {
	mark  Decimal
	codes map[string]int
	texts []text // by provisional code

	numbers int // how many entries were numbers
}

// text is a distinct entry, with where it was first seen, in the reader's own terms.
type text struct {
	text  string
	place int
}

// value returns the number for an entry.
func (c *cells) value(entry string, place int) float64 {
	if code, ok := c.codes[entry]; ok {
		return float64(code)
	}
	if x, ok := parseCell(entry, c.mark); ok {
		if !math.IsNaN(x) {
			c.numbers++
		}
		return x
	}
	if composed := norm.NFC.String(entry); composed != entry {
		return c.value(composed, place) // é is one label, however its accent is stored
	}
	if c.codes == nil {
		c.codes = map[string]int{}
	}
	entry = strings.Clone(entry) // or it would keep its whole line alive
	c.codes[entry] = len(c.texts)
	c.texts = append(c.texts, text{entry, place})
	return float64(len(c.texts) - 1)
}

// areDates reports whether the entries are all dates or times of day.
func (c *cells) areDates() bool {
	return c.numbers == 0 && len(c.texts) > 0 && !slices.ContainsFunc(c.texts, func(t text) bool { return !dateOrTime().MatchString(t.text) })
}

// finish codes an array of text from 1, in alphabetical order. It refuses a
// mixture of text and numbers. lineOf turns a place into a line.
func (c *cells) finish(r *reader, array *Array, lineOf func(place int) int) error {
	if len(c.texts) == 0 {
		return nil
	}
	name := usableName(array.Name)
	// A few such labels are usual, as in the age bands "<18", "18-64" and "65+".
	dressed := slices.DeleteFunc(slices.Clone(c.texts), func(t text) bool { return !dressedNumber().MatchString(t.text) })
	if 2*len(dressed) >= len(c.texts) {
		return r.errorf(lineOf(dressed[0].place), "%s has %s, which is not a plain number with a decimal %s; write the number alone, or NA if it is missing",
			name, quote(dressed[0].text), cmp.Or(c.mark, Point))
	}
	if first := c.texts[0]; c.numbers > 0 {
		return r.errorf(lineOf(first.place), "%s has the text %s among numbers; correct it, write NA if it is missing, or start every label with a letter",
			name, quote(first.text))
	}
	for _, t := range c.texts {
		array.Levels = append(array.Levels, t.text)
	}
	slices.SortFunc(array.Levels, func(a, b string) int {
		return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(b, a))
	})
	final := make([]float64, len(c.texts))
	for i, level := range array.Levels {
		final[c.codes[level]] = float64(i + 1)
	}
	for i, code := range array.Values {
		if !math.IsNaN(code) {
			array.Values[i] = final[int(code)]
		}
	}
	return nil
}

func describeLevels(levels []string) string {
	const most = 20
	var parts []string
	for i, level := range levels {
		if i < most-1 || i == len(levels)-1 {
			parts = append(parts, fmt.Sprintf("%d = %s", i+1, quote(level)))
		} else if i == most-1 {
			parts = append(parts, "...")
		}
	}
	return strings.Join(parts, ", ")
}

// lookalikeLevels returns two levels that differ only in letter case, spaces or full stops, if there are any.
func lookalikeLevels(levels []string) (a, b string, found bool) {
	seen := map[string]string{}
	for _, level := range levels {
		key := strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || !unicode.IsGraphic(r) {
				return -1
			}
			return unicode.ToLower(r)
		}, strings.TrimRight(norm.NFKC.String(level), "."))
		if other, ok := seen[key]; ok {
			return other, level, true
		}
		seen[key] = level
	}
	return "", "", false
}
