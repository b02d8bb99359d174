package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxErrors is the most errors that an [ErrorList] holds.
	MaxErrors = 10
	// excerptReach is how many characters an excerpt shows on each side of the caret.
	excerptReach = 70
)

// source is a text with the offset at which each of its lines starts.
type source struct {
	name, text string
	lineStarts []int
}

func newSource(name, text string) *source {
	text = strings.TrimPrefix(text, "\ufeff")
	s := &source{name: name, text: text, lineStarts: []int{0}}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			s.lineStarts = append(s.lineStarts, i+1)
		}
	}
	return s
}

// Pos is a place in a text. The zero Pos is no place, and has line 0.
type Pos struct {
	source *source
	offset int
}

// Line returns the line number, from 1.
func (p Pos) Line() int {
	if p.source == nil {
		return 0
	}
	line, _ := slices.BinarySearch(p.source.lineStarts, p.offset+1)
	return line
}

// Column returns the number of the character in its line, from 1.
func (p Pos) Column() int {
	before, _ := p.splitLine()
	return utf8.RuneCountInString(before) + 1
}

// String returns the position as model.bug:3:17.
func (p Pos) String() string {
	if p.source == nil {
		return "model"
	}
	return fmt.Sprintf("%s:%d:%d", printable(p.source.name), p.Line(), p.Column())
}

// splitLine returns the text of p's line before p, and from p on.
func (p Pos) splitLine() (before, after string) {
	if p.source == nil {
		return "", ""
	}
	before, after = p.source.text[p.source.lineStarts[p.Line()-1]:p.offset], p.source.text[p.offset:]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	return before, after
}

// excerpt returns p's line and a line with a caret under p, each after a line
// break, or "" if the line is blank.
func (p Pos) excerpt() string {
	before, after := p.splitLine()
	before, after = strings.TrimLeft(before, " \t"), strings.TrimRight(after, " \t")
	if before == "" && after == "" {
		return ""
	}
	if runes := []rune(before[max(0, len(before)-utf8.UTFMax*(excerptReach+1)):]); len(runes) > excerptReach {
		before = "..." + string(runes[len(runes)-excerptReach:])
	}
	before = printable(before)
	indent := strings.Repeat(" ", utf8.RuneCountInString(before))
	return "\n    " + before + printable(shorten(after, excerptReach)) + "\n    " + indent + "^"
}

// shorten cuts text to at most n characters and an ellipsis.
func shorten(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i] + "..."
		}
	}
	return text
}

// printable replaces, one for one, the characters that a terminal would act on.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsGraphic(r):
			return utf8.RuneError
		}
		return r
	}, text)
}

// Error is a fault at one place in a model.
type Error struct {
	Pos     Pos
	Message string
}

// Errorf returns an [Error] at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// Error returns `model.bug:3:17: message`, then the source line and a caret.
func (e *Error) Error() string { return e.Pos.String() + ": " + e.Message + e.Pos.excerpt() }

// ErrorList is several faults, reported together. Its zero value is empty.
type ErrorList []*Error

// Add records a fault, unless the list is full or has one at that place already.
func (l *ErrorList) Add(pos Pos, format string, args ...any) {
	if !l.Full() && !slices.ContainsFunc(*l, func(e *Error) bool { return e.Pos == pos }) {
		*l = append(*l, Errorf(pos, format, args...))
	}
}

// Full reports whether there is no point in looking for more faults.
func (l ErrorList) Full() bool { return len(l) >= MaxErrors }

// Err returns the list in the order of the text, or nil if it is empty.
func (l ErrorList) Err() error {
	if len(l) == 0 {
		return nil
	}
	slices.SortStableFunc(l, func(a, b *Error) int { return cmp.Compare(a.Pos.offset, b.Pos.offset) })
	return l
}

// Error returns the faults, one after another.
func (l ErrorList) Error() string {
	lines := make([]string, len(l))
	for i, e := range l {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}
