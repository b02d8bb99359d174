package datafile

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// rToken is a word or number, a quoted string, or a symbol. At the end of the text it is empty.
type rToken struct {
	text   string // with its quotes, if any
	offset int
	line   int
}

func (t rToken) String() string {
	if t.text == "" {
		return "the end of the text"
	}
	return quote(t.text)
}

func (t rToken) isQuoted() bool {
	return len(t.text) > 1 && strings.IndexByte("\"'`", t.text[0]) >= 0
}

// isName reports whether the token can name a variable or an argument.
func (t rToken) isName() bool {
	first, _ := utf8.DecodeRuneInString(t.text)
	return t.isQuoted() || unicode.IsLetter(first) || first == '.'
}

// unquoted returns the token's text less any quotes.
func (t rToken) unquoted() string {
	if !t.isQuoted() {
		return t.text
	}
	if text, err := strconv.Unquote(t.text); err == nil {
		return text
	}
	return t.text[1 : len(t.text)-1]
}

// rScanner splits R or BUGS data into tokens, and looks two ahead.
type rScanner struct {
	source       string
	offset, line int
	token, next  rToken
}

func newRScanner(source string) rScanner {
	s := rScanner{source: source, line: 1}
	s.advance()
	s.advance()
	return s
}

// advance moves on by one token, and returns the one passed.
func (s *rScanner) advance() rToken {
	passed := s.token
	s.skipBlanks()
	rest := s.source[s.offset:]
	s.token, s.next = s.next, rToken{rest[:tokenLength(rest)], s.offset, s.line}
	s.offset += len(s.next.text)
	if s.next.isQuoted() {
		s.line += strings.Count(s.next.text, "\n")
	}
	return passed
}

func (s *rScanner) accept(text string) bool {
	found := s.token.text == text
	if found {
		s.advance()
	}
	return found
}

func (s *rScanner) skipBlanks() {
	for inComment := false; s.offset < len(s.source); {
		r, size := utf8.DecodeRuneInString(s.source[s.offset:])
		switch {
		case r == '\n':
			s.line++
			inComment = false
		case r == '#':
			inComment = true
		case !inComment && !unicode.IsSpace(r):
			return
		}
		s.offset += size
	}
}

// tokenLength returns the length of the token that starts text. A quote that is
// never closed is a token by itself.
func tokenLength(text string) int {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case strings.HasPrefix(text, "<-"):
		return 2
	case first == '"' || first == '\'' || first == '`':
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case text[0]:
				return i + 1
			}
		}
	case isNamePart(first):
		isNumber := first == '.' || unicode.IsDigit(first)
		for i, r := range text {
			signsExponent := isNumber && (r == '-' || r == '+') && strings.IndexByte("eEpP", text[i-1]) >= 0
			if !isNamePart(r) && !signsExponent {
				return i
			}
		}
		return len(text)
	}
	return size
}
