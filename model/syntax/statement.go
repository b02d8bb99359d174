package syntax

// block parses { statements }.
func (p *parser) block() []Stmt {
	p.descend()
	open := p.expect("{")
	body := p.statements()
	if !p.accept("}") {
		p.fail(open.pos, `this "{" is never closed`)
	}
	p.accept(";")
	p.nesting--
	return body
}

// statements parses up to a closing brace or the end, and carries on after errors.
func (p *parser) statements() []Stmt {
	var list []Stmt
	for !p.token.is("}") && p.token.kind != endToken {
		if p.errors.Full() {
			panic(abandoned{})
		}
		start := p.token.pos
		ok := p.attempt(func() {
			if p.token.is("{") {
				list = append(list, p.block()...)
			} else if !p.accept(";") {
				list = append(list, p.statement())
			}
		})
		if !ok {
			p.skipStatement(start)
		}
	}
	return list
}

// skipStatement passes the rest of the faulty statement that began at start.
func (p *parser) skipStatement(start Pos) {
	for braces := 0; p.token.kind != endToken; p.advance() {
		switch {
		case p.token.is("{"):
			braces++
		case p.token.is("}") && braces > 0:
			braces--
		case braces > 0 || p.token.pos == start:
		case p.token.is("}") || p.token.is(";") || p.token.startsLine && p.looksLikeStatement():
			return
		}
	}
}

// looksLikeStatement reports whether a loop or a relation seems to start here,
// and not the second line of a long statement.
func (p *parser) looksLikeStatement() bool {
	if p.token.kind != nameToken || p.token.is("else") {
		return false
	}
	if p.token.is("for") || p.token.is("if") {
		return true
	}
	ahead := p.scanner
	for t := ahead.scan(); t.kind != endToken && !t.startsLine; t = ahead.scan() {
		if t.is("~") || t.is("<-") || t.is("<<-") || t.is("=") && p.brackets <= 0 {
			return true
		}
	}
	return false
}

func (p *parser) statement() Stmt {
	if p.token.kind != nameToken {
		p.unexpected("a statement")
	}
	switch next := p.peek(); {
	case p.token.is("for") && next.is("("):
		return p.loop()
	case p.token.is("for") && next.kind == nameToken:
		p.fail(next.pos, "a loop is written for (i in 1:N) { ... }, with parentheses")
	case p.token.is("if") && next.is("("):
		p.fail(p.token.pos, "a model has no if statement; choose between values with ifelse(condition, a, b)")
	case p.token.is("while") && next.is("("):
		p.fail(p.token.pos, "a model has no while loop; use for (i in 1:N)")
	case p.token.is("const") && next.kind == nameToken:
		p.fail(p.token.pos, "a model has no const section; give the constants with the data")
	case next.is("("):
		return p.linked()
	}
	target := p.target()
	if p.accept("~") {
		return p.stochastic(target)
	}
	return &Deterministic{Target: target, Value: p.assigned(target)}
}

func (p *parser) loop() *For {
	p.descend()
	loop := &For{At: p.expect("for").pos}
	p.expect("(")
	loop.Counter = p.name("the name of a loop counter")
	p.expect("in")
	loop.Over = p.expr()
	p.expect(")")
	if p.token.is("{") {
		loop.Body = p.block()
	} else {
		loop.Body = []Stmt{p.statement()}
	}
	p.nesting--
	return loop
}

func (p *parser) target() Expr { return p.variable(p.name("the name of a variable")) }

// linked parses `link(target) <- value`.
func (p *parser) linked() *Deterministic {
	link := p.name("a link function")
	p.expect("(")
	target := p.target()
	if !p.accept(")") {
		p.fail(link.At, "a statement starts with a variable, or a link function of one variable such as logit(p)")
	}
	if p.token.is("~") {
		p.fail(link.At, "a link function cannot stand before ~; write z ~ ... and then %s(%s) <- z", link.Name, brief(target))
	}
	return &Deterministic{Link: link, Target: target, Value: p.assigned(target)}
}

// assigned parses `<- value`.
func (p *parser) assigned(target Expr) Expr {
	switch {
	case p.token.is("<<-"):
		p.fail(p.token.pos, "write <- in place of <<-")
	case p.token.is("<") && p.peek().is("-"):
		p.fail(p.token.pos, "write <- with no space in it")
	case !p.accept("<-") && !p.accept("="):
		p.unexpected(`"~" or "<-" after ` + brief(target))
	}
	if (p.token.is("function") || p.token.is("nimbleCode")) && p.peek().is("(") {
		p.fail(p.token.pos, "this is R code; the file should hold the model alone, as model { ... }")
	}
	return p.expr()
}

// stochastic parses what follows `target ~`.
func (p *parser) stochastic(target Expr) *Stochastic {
	s := &Stochastic{Target: target}
	if p.atBounds() { // NIMBLE's T(dnorm(0, 1), lower, upper)
		letter := p.advance()
		p.expect("(")
		s.Dist = p.distribution()
		p.expect(",")
		p.bounds(s, letter)
	} else {
		s.Dist = p.distribution()
	}
	// Models kept in R functions have ; or %_% before the bounds, so that R can parse them.
	for p.accept(";") || p.accept("%_%") || p.atBounds() {
		if p.atBounds() {
			letter := p.advance()
			p.expect("(")
			p.bounds(s, letter)
		}
	}
	if precedence[p.token.text] > 0 {
		p.fail(p.token.pos, "a distribution cannot be part of an expression; give the random value a name, and compute with that")
	}
	return s
}

func (p *parser) distribution() *Call {
	name := p.name("a distribution")
	if !p.token.is("(") {
		return &Call{At: name.At, Name: name.Name} // as in x ~ dflat
	}
	return p.call(name)
}

func (p *parser) atBounds() bool {
	return (p.token.is("T") || p.token.is("I") || p.token.is("C")) && p.peek().is("(")
}

// bounds parses `lower, upper)`.
func (p *parser) bounds(s *Stochastic, letter token) {
	b := &Bounds{At: letter.pos, Letter: letter.text}
	if !p.token.is(",") {
		b.Lower = p.expr()
	}
	if p.token.is(")") {
		p.fail(p.token.pos, "%[1]s needs a comma: write %[1]s(lower, ) or %[1]s(, upper)", b.Letter)
	}
	if p.expect(","); !p.token.is(")") {
		b.Upper = p.expr()
	}
	p.expect(")")
	slot := &s.Censoring
	if b.Letter == "T" {
		slot = &s.Truncation
	}
	if *slot != nil {
		p.fail(b.At, "%s already has bounds from %s(,)", brief(s.Target), (*slot).Letter)
	}
	*slot = b
}
