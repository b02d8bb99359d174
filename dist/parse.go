package dist

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Parse reads a distribution such as gamma(shape=3, rate=1, upper=9). Vectors
// are written [1, 2], and matrices [[1, 0], [0, 1]]. Leading arguments may go
// without their names. mixture(weights=[...], a(...), b(...)) and
// product(a(...), b(...)) combine distributions. An error gives the column.
func Parse(text string) (Distribution, error) {
	p := parser{text: text}
	c, err := p.whole()
	if err != nil {
		return nil, err
	}
	return p.build(c)
}

// ParseCall reads a name and its arguments in the syntax of Parse, without
// giving them a meaning. The brackets may be left out if there are no arguments.
func ParseCall(text string) (name string, args []Arg, err error) {
	p := parser{text: text}
	c, err := p.whole()
	if err != nil {
		return "", nil, err
	}
	return c.name, c.args, p.refuseParts(c)
}

// call is a parsed name(...), with the offsets of its pieces in the text.
type call struct {
	name   string
	at     int
	args   []Arg
	argsAt []int
	parts  []call
}

type parser struct {
	text string
	at   int
	// items counts the calls and arguments read so far.
	items int
}

func (p *parser) build(c call) (Distribution, error) {
	var d Distribution
	var err error
	if c.name == mixtureName || c.name == productName {
		parts := make([]Distribution, len(c.parts))
		for i, part := range c.parts {
			if parts[i], err = p.build(part); err != nil {
				return nil, err
			}
		}
		d, err = combine(c, parts)
	} else {
		if _, known := Lookup(c.name); known && len(c.parts) > 0 {
			return nil, p.refuseParts(c)
		}
		d, err = Make(c.name, c.args)
	}
	if err != nil {
		return nil, p.errorAt(c.blame(err), err)
	}
	return d, nil
}

func combine(c call, parts []Distribution) (Distribution, error) {
	if c.name == mixtureName {
		return makeMixture(c.args, parts)
	}
	if _, err := bind(productName, nil, nil, c.args); err != nil {
		return nil, err
	}
	return Product(parts)
}

// blame gives the offset of the named argument that err is about, or else of the call.
func (c call) blame(err error) int {
	if fault, ok := errors.AsType[*ParamError](err); ok {
		for i, arg := range slices.Backward(c.args) {
			if arg.Name == fault.Param {
				return c.argsAt[i]
			}
		}
	}
	return c.at
}

func (p *parser) refuseParts(c call) error {
	if len(c.parts) == 0 {
		return nil
	}
	return p.errorAt(c.parts[0].at, fmt.Errorf("%.60s takes numbers, not %.60q", c.name, c.parts[0].name))
}

func (p *parser) whole() (call, error) {
	if len(p.text) > MaxText {
		return call{}, fmt.Errorf("the text has %d bytes, and the limit is %d", len(p.text), MaxText)
	}
	c, err := p.call(0)
	if p.skipSpace(); err == nil && p.at < len(p.text) {
		err = p.expected("the end")
	}
	return c, err
}

func (p *parser) call(depth int) (call, error) {
	c := call{at: p.skipSpace()}
	if depth > MaxDepth {
		return c, p.errorAt(c.at, fmt.Errorf("mixtures and products nest more than %d deep", MaxDepth))
	}
	if c.name = p.peekWord(); !isName(c.name) {
		return c, p.expected("a name, as in normal(mean=0, sd=1)")
	}
	p.at += len(c.name)
	if !p.take('(') {
		return c, nil
	}
	err := p.list(')', func() error { return p.argument(&c, depth) })
	return c, err
}

// argument reads name=value, a value, or a nested call.
func (p *parser) argument(c *call, depth int) error {
	start, name := p.skipSpace(), p.peekWord()
	if p.items++; p.items > 10*MaxParts {
		return p.errorAt(start, fmt.Errorf("there are more than %d arguments", 10*MaxParts))
	}
	p.at += len(name)
	if !isName(name) || !p.take('=') {
		p.at = start
		if _, err := strconv.ParseFloat(name, 64); err != nil && isName(name) {
			part, err := p.call(depth + 1)
			c.parts = append(c.parts, part)
			return err
		}
		name = ""
	}
	arg := Arg{Name: name}
	var err error
	arg.Dims, err = p.value(&arg.Values, 0)
	c.args, c.argsAt = append(c.args, arg), append(c.argsAt, start)
	return err
}

// value reads a number or a bracketed array, appends its elements, and returns its shape.
func (p *parser) value(values *[]float64, rank int) ([]int, error) {
	if rank == 2 || !p.take('[') {
		word := p.peekWord()
		x, err := strconv.ParseFloat(word, 64)
		if errors.Is(err, strconv.ErrRange) {
			return nil, p.errorAt(p.at, fmt.Errorf("the number %.60s is too large", word))
		}
		if err != nil {
			return nil, p.expected("a number")
		}
		p.at += len(word)
		*values = append(*values, x)
		return nil, nil
	}
	var shape []int
	n := 0
	err := p.list(']', func() error {
		start := p.skipSpace()
		dims, err := p.value(values, rank+1)
		if err == nil && n > 0 && !slices.Equal(dims, shape) {
			return p.errorAt(start, fmt.Errorf("this is %s, but the one before is %s", describeShape(dims), describeShape(shape)))
		}
		shape, n = dims, n+1
		return err
	})
	return append([]int{n}, shape...), err
}

// list reads items separated by commas, up to and including the closing bracket.
func (p *parser) list(closing byte, item func() error) error {
	for first := true; !p.take(closing); first = false {
		if !first && !p.take(',') {
			return p.expected(fmt.Sprintf(`"," or "%c"`, closing))
		}
		if err := item(); err != nil {
			return err
		}
	}
	return nil
}

// skipSpace moves to the next token, and returns its offset.
func (p *parser) skipSpace() int {
	p.at = len(p.text) - len(strings.TrimLeft(p.text[p.at:], " \t\r\n"))
	return p.at
}

func (p *parser) take(c byte) bool {
	if p.skipSpace() < len(p.text) && p.text[p.at] == c {
		p.at++
		return true
	}
	return false
}

// peekWord returns the name or number that comes next, if any.
func (p *parser) peekWord() string {
	rest := p.text[p.skipSpace():]
	end := strings.IndexFunc(rest, func(r rune) bool { return !isLetter(r) && !strings.ContainsRune("0123456789.+-", r) })
	if end < 0 {
		return rest
	}
	return rest[:end]
}

func isLetter(r rune) bool    { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r == '_' }
func isName(word string) bool { return word != "" && isLetter(rune(word[0])) }

func (p *parser) expected(what string) error {
	found := "the end"
	if word := p.peekWord(); word != "" {
		found = fmt.Sprintf("%.60q", word)
	} else if p.at < len(p.text) {
		found = fmt.Sprintf("%.1q", p.text[p.at:])
	}
	return p.errorAt(p.at, fmt.Errorf("expected %s, found %s", what, found))
}

func (p *parser) errorAt(offset int, err error) error {
	return fmt.Errorf("column %d: %w", utf8.RuneCountInString(p.text[:offset])+1, err)
}
