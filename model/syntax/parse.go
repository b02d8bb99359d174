package syntax

import (
	"regexp"
	"strings"
)

// These limits bound the height of a tree, so that code may recurse over it.
const (
	// MaxNesting limits how deep loops, brackets and signs lie within one another.
	MaxNesting = 200
	// MaxOperators limits the binary operators of one statement.
	MaxOperators = 20_000
)

// Parse parses a model. The name, such as model.bug, is for messages. Any error
// is an [ErrorList].
func Parse(name, text string) (*File, error) {
	p := newParser(name, text)
	file := &File{Start: Pos{source: p.scanner.source}}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, ErrorList{Errorf(file.Start, "the text is in UTF-16; save the model in UTF-8")}
	}
	p.attempt(func() { p.file(file) })
	if len(p.errors) == 0 {
		return file, nil
	}
	if at := stanBlock.FindStringSubmatchIndex(p.scanner.source.text); at != nil {
		return nil, ErrorList{Errorf(Pos{p.scanner.source, at[2]}, "this looks like a Stan program; write the model in the BUGS language, as for JAGS")}
	}
	return nil, p.errors.Err()
}

var stanBlock = regexp.MustCompile(`(?m)^[ \t]*(parameters|transformed data|generated quantities)\s*\{`)

// ParseExpr parses a text that holds one expression. Any error is an [ErrorList].
func ParseExpr(name, text string) (Expr, error) {
	p := newParser(name, text)
	var e Expr
	ok := p.attempt(func() {
		if e = p.expr(); p.token.kind != endToken {
			p.unexpected("an operator or the end of the expression")
		}
	})
	if !ok {
		return nil, p.errors
	}
	return e, nil
}

type parser struct {
	scanner   scanner
	token     token // the next one to be parsed
	errors    ErrorList
	nesting   int
	operators int // so far in this statement
	brackets  int // ( and [ open in this statement
}

func newParser(name, text string) *parser {
	p := &parser{scanner: scanner{source: newSource(name, text)}}
	p.advance()
	return p
}

// advance moves on by one token, and returns the one passed.
func (p *parser) advance() token {
	passed := p.token
	switch passed.text {
	case "(", "[":
		p.brackets++
	case ")", "]":
		p.brackets--
	}
	p.token = p.scanner.scan()
	return passed
}

// peek returns the token after the next.
func (p *parser) peek() token {
	ahead := p.scanner
	return ahead.scan()
}

func (p *parser) accept(text string) bool {
	found := p.token.is(text)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(text string) token {
	if !p.token.is(text) {
		p.unexpected(`"` + text + `"`)
	}
	return p.advance()
}

func (p *parser) name(what string) *Name {
	if p.token.kind != nameToken {
		p.unexpected(what)
	}
	t := p.advance()
	return &Name{At: t.pos, Name: t.text}
}

// abandoned is the panic that unwinds the parser from an error to [parser.attempt].
type abandoned struct{}

func (p *parser) fail(pos Pos, format string, args ...any) {
	p.errors.Add(pos, format, args...)
	panic(abandoned{})
}

func (p *parser) unexpected(wanted string) {
	if p.token.kind == badToken {
		p.fail(p.token.pos, "%s", p.token.text)
	}
	p.fail(p.token.pos, "expected %s, found %v", wanted, p.token)
}

// attempt runs parse, and reports whether it got to its end.
func (p *parser) attempt(parse func()) (ok bool) {
	nesting := p.nesting
	p.operators, p.brackets = 0, 0
	defer func() {
		p.nesting = nesting
		if r := recover(); r != nil && r != (abandoned{}) {
			panic(r)
		}
	}()
	parse()
	return true
}

// descend counts a level of nesting, which the caller undoes.
func (p *parser) descend() {
	if p.nesting++; p.nesting > MaxNesting {
		p.fail(p.token.pos, "loops and brackets are nested deeper than the limit of %d", MaxNesting)
	}
}

// file parses: [model NAME;] [var ...] [data {...}] model {...}, where the model
// can also be a block with no heading, or statements with no block.
func (p *parser) file(file *File) {
	p.title()
	for p.token.is("var") && p.peek().kind == nameToken {
		file.Vars = append(file.Vars, p.declarations()...)
	}
	if p.token.is("data") && p.peek().is("{") {
		p.advance()
		file.Data = p.block()
	}
	if p.title(); p.token.is("{") {
		file.Model = p.block()
	} else {
		file.Model = p.statements()
	}
	switch {
	case p.token.is("}"):
		p.fail(p.token.pos, `this "}" closes nothing`)
	case p.token.is("data") && p.peek().is("{"):
		p.fail(p.token.pos, "the data block must come before the model")
	case p.token.is("list") || strings.EqualFold(p.token.text, "data"):
		p.fail(p.token.pos, "data follow the model; put them in a file of their own")
	case p.token.kind != endToken && len(p.errors) == 0:
		p.unexpected(`nothing after the "}" that ends the model`)
	case len(file.Model) == 0 && len(p.errors) == 0:
		p.fail(file.Start, "the model has no statements")
	}
}

// title passes `model`, `model;` or `model name;`, unless model is a variable.
func (p *parser) title() {
	if next := p.peek(); !strings.EqualFold(p.token.text, "model") || next.kind != nameToken && !next.is("{") && !next.is(";") {
		return
	}
	p.advance()
	if next := p.peek(); p.token.kind == nameToken && (next.is("{") || next.is(";")) {
		p.advance()
	}
	p.accept(";")
}

func (p *parser) declarations() []*Index {
	var vars []*Index
	for p.expect("var"); ; {
		name := p.name("the name of a variable")
		declared := &Index{At: name.At, Name: name.Name}
		if p.token.is("[") {
			declared.Subscripts = p.subscripts()
		}
		for _, size := range declared.Subscripts {
			if size == nil {
				p.fail(name.At, "the declaration of %s must give the size of each dimension", name.Name)
			}
		}
		if vars = append(vars, declared); !p.accept(",") {
			p.accept(";")
			return vars
		}
	}
}
