package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxNameLength keeps every message that quotes a name short.
const maxNameLength = 200

type tokenKind int

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	symbolToken
	badToken // its text says what is wrong
)

type token struct {
	kind       tokenKind
	text       string
	value      float64 // of a number
	pos        Pos
	startsLine bool
}

// String describes the token for a message.
func (t token) String() string {
	if t.kind == endToken {
		return "the end of the text"
	}
	return strconv.Quote(shorten(t.text, 40))
}

func (t token) is(text string) bool { return t.text == text && t.kind != badToken }

// symbols lists each symbol before any that is a prefix of it.
var symbols = []string{
	"(", ")", "[", "]", ",", "<<-", "<-", "<=", "<", "~", "{", "}", "+", "-", "**", "*", "/", ":", ";", "^",
	"==", "=", "!=", "!", ">=", ">", "&&", "&", "||", "|", "%*%", "%/%", "%%", "%_%",
}

// lookalikes are the characters that word processors and PDF files put in
// place of the language's own.
var lookalikes = map[rune]string{
	'−': "-", '–': "-", '—': "-", '‐': "-", '∼': "~", '˜': "~", '～': "~",
	'←': "<-", '×': "*", '∗': "*", 'ˆ': "^", '≤': "<=", '≥': ">=",
}

// scanner splits a text into tokens. A copy of it can read ahead.
type scanner struct {
	source *source
	offset int
}

func (s *scanner) rest() string { return s.source.text[s.offset:] }

func (s *scanner) scan() token {
	from := s.offset
	s.skipBlanks()
	t := token{pos: Pos{s.source, s.offset}, startsLine: strings.ContainsAny(s.source.text[from:s.offset], "\r\n")}
	rest := s.rest()
	r, _ := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		// An error at the end is easier to place just after the last token.
		t.pos.offset = from
	case strings.HasPrefix(rest, "/*"):
		s.offset += len(rest)
		t.kind, t.text = badToken, "this comment has no closing */"
	case unicode.IsLetter(r):
		t.kind, t.text = nameToken, s.take(isNamePart)
		if len(t.text) > maxNameLength {
			t.kind, t.text = badToken, fmt.Sprintf("the name %v is longer than the limit of %d bytes", t, maxNameLength)
		}
	case isDigit(r) || r == '.' && len(rest) > 1 && isDigit(rune(rest[1])):
		s.number(&t)
	default:
		t.kind, t.text = s.symbol()
	}
	return t
}

// Names lists, in alphabetical order, the words of a text that could name a
// variable. The text need not parse.
func Names(text string) (names []string) {
	s := scanner{source: newSource("", text)}
	for word, next := s.scan(), s.scan(); word.kind != endToken; word, next = next, s.scan() {
		if word.kind == nameToken && !next.is("(") {
			names = append(names, word.text)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// skipBlanks passes white space and comments, and stops at a comment with no end.
func (s *scanner) skipBlanks() {
	for {
		s.take(unicode.IsSpace)
		switch rest := s.rest(); {
		case strings.HasPrefix(rest, "#"):
			s.take(isInLine)
		case strings.HasPrefix(rest, "/*"):
			length := strings.Index(rest[2:], "*/")
			if length < 0 {
				return
			}
			s.offset += length + len("/**/")
		default:
			return
		}
	}
}

// take passes and returns the longest run of characters that match.
func (s *scanner) take(match func(rune) bool) string {
	run := s.rest()
	if end := strings.IndexFunc(run, func(r rune) bool { return !match(r) }); end >= 0 {
		run = run[:end]
	}
	s.offset += len(run)
	return run
}

// number takes any letters that follow too, so that 2x is an error and not two tokens.
func (s *scanner) number(t *token) {
	mantissa := s.take(isNamePart)
	if rest := s.rest(); strings.ContainsAny(mantissa[len(mantissa)-1:], "eE") && rest != "" && (rest[0] == '-' || rest[0] == '+') {
		s.offset++
		s.take(isNamePart)
	}
	t.kind, t.text = numberToken, s.source.text[t.pos.offset:s.offset]
	digits := strings.TrimSuffix(t.text, "L") // R's mark of an integer
	var err error
	if t.value, err = strconv.ParseFloat(digits, 64); err == nil && !strings.ContainsAny(digits, "xX_") {
		return
	}
	if t.value > 0 && err != nil {
		t.kind, t.text = badToken, fmt.Sprintf("the number %v is too large", t)
	} else {
		t.kind, t.text = badToken, fmt.Sprintf("%v is not a number, and a name must start with a letter", t)
	}
}

func (s *scanner) symbol() (tokenKind, string) {
	rest := s.rest()
	if strings.HasPrefix(rest, "//") {
		s.take(isInLine)
		return badToken, "a comment starts with #, not //"
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(rest, symbol) {
			s.offset += len(symbol)
			return symbolToken, symbol
		}
	}
	r, size := utf8.DecodeRuneInString(rest)
	s.offset += size
	switch {
	case r == utf8.RuneError && size == 1:
		return badToken, fmt.Sprintf("the byte 0x%02X is not UTF-8 text; save the model as plain text in UTF-8", rest[0])
	case r == '"' || r == '\'':
		return badToken, "a model has no quoted text; the file should hold the model alone, with no R code around it"
	case r == '%':
		return badToken, "unknown operator; those with a % are %*%, %% and %/%"
	case lookalikes[r] != "":
		return badToken, fmt.Sprintf("unexpected character %#U; type %s in its place", r, lookalikes[r])
	}
	return badToken, fmt.Sprintf("unexpected character %#U", r)
}

func isDigit(r rune) bool    { return '0' <= r && r <= '9' }
func isInLine(r rune) bool   { return r != '\n' && r != '\r' }
func isNamePart(r rune) bool { return unicode.IsLetter(r) || isDigit(r) || r == '.' || r == '_' }
