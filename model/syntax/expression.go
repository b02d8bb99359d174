package syntax

// The levels of precedence, from the loosest. They are those of JAGS and R.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	comparisonLevel
	sumLevel
	productLevel
	specialLevel
	rangeLevel
	signLevel
	powerLevel
	operandLevel
)

var precedence = map[string]int{
	"||": orLevel, "|": orLevel,
	"&&": andLevel, "&": andLevel,
	"==": comparisonLevel, "!=": comparisonLevel,
	"<": comparisonLevel, "<=": comparisonLevel, ">": comparisonLevel, ">=": comparisonLevel,
	"+": sumLevel, "-": sumLevel,
	"*": productLevel, "/": productLevel,
	"%*%": specialLevel, "%%": specialLevel, "%/%": specialLevel,
	":": rangeLevel,
	"^": powerLevel, "**": powerLevel,
}

// unchainable says why the operators of a level cannot follow one another.
var unchainable = map[int]string{
	comparisonLevel: "comparisons cannot be chained; write a < b && b < c",
	rangeLevel:      "a range has two ends, as in 1:N, and no step",
}

var synonyms = map[string]string{"|": "||", "&": "&&", "**": "^"}

func (p *parser) expr() Expr {
	e := p.binary(orLevel)
	switch {
	case p.token.is("<-") && p.brackets > 0:
		p.fail(p.token.pos, `found "<-" inside brackets; close them, or write "< -" to compare with a negative number`)
	case p.token.is("=") && p.brackets > 0:
		p.fail(p.token.pos, `found "=" inside brackets; close them, or write "==" to compare`)
	}
	return e
}

// binary parses operands joined by operators of at least the given level.
func (p *parser) binary(loosest int) Expr {
	p.descend()
	x := p.unary()
	for previous := 0; precedence[p.token.text] >= loosest; {
		op := p.advance()
		level := precedence[op.text]
		if level == previous && unchainable[level] != "" {
			p.fail(op.pos, "%s", unchainable[level])
		}
		if p.operators++; p.operators > MaxOperators {
			p.fail(op.pos, "the statement has more than the limit of %d operators; use sum or inprod", MaxOperators)
		}
		if synonym, ok := synonyms[op.text]; ok {
			op.text = synonym
		}
		// Powers alone group from the right.
		x = &Binary{At: op.pos, Op: op.text, X: x, Y: p.binary(min(level+1, powerLevel))}
		previous = level
	}
	p.nesting--
	return x
}

func (p *parser) unary() Expr {
	at := p.token.pos
	switch {
	case p.accept("-"):
		return &Unary{At: at, Op: "-", X: p.binary(signLevel)}
	case p.accept("+"):
		return p.binary(signLevel)
	case p.accept("!"):
		return &Unary{At: at, Op: "!", X: p.binary(notLevel)}
	}
	e := p.operand()
	if p.token.is("[") {
		p.fail(p.token.pos, "only a variable takes an index, as in x[i, j]; give %s a name first", brief(e))
	}
	return e
}

func (p *parser) operand() Expr {
	switch {
	case p.token.kind == numberToken:
		t := p.advance()
		return &Number{At: t.pos, Value: t.value}
	case p.token.is("("):
		open := p.advance()
		e := &Paren{At: open.pos, X: p.expr()}
		p.close(open, ")", `")"`)
		return e
	case p.token.is("if") && p.peek().is("("):
		p.fail(p.token.pos, "a model has no if; write ifelse(condition, a, b)")
	}
	name := p.name("a number, a name or an opening parenthesis")
	if p.token.is("(") {
		return p.call(name)
	}
	return p.variable(name)
}

// variable parses the subscripts, if any, that follow a name.
func (p *parser) variable(name *Name) Expr {
	if !p.token.is("[") {
		return name
	}
	e := &Index{At: name.At, Name: name.Name, Subscripts: p.subscripts()}
	if p.token.is("[") {
		p.fail(p.token.pos, "write all the indices of %[1]s in one pair of brackets, as in %[1]s[i, j]", name.Name)
	}
	return e
}

func (p *parser) subscripts() []Expr {
	open := p.expect("[")
	var list []Expr
	for more := true; more; more = p.accept(",") {
		if p.token.is(",") || p.token.is("]") {
			list = append(list, nil)
		} else {
			list = append(list, p.expr())
		}
	}
	p.close(open, "]", `"," or "]"`)
	return list
}

// call parses the arguments that follow a name.
func (p *parser) call(name *Name) *Call {
	c := &Call{At: name.At, Name: name.Name}
	open := p.expect("(")
	for more := !p.token.is(")"); more; more = p.accept(",") {
		var label *Name
		if p.token.kind == nameToken && p.peek().is("=") {
			label = p.name("the name of an argument")
			p.advance()
			if c.Labels == nil {
				c.Labels = make([]*Name, len(c.Args))
			}
		}
		if c.Labels != nil {
			c.Labels = append(c.Labels, label)
		}
		c.Args = append(c.Args, p.expr())
	}
	p.close(open, ")", `"," or ")"`)
	return c
}

// close passes a closing bracket. If the line ends without it, the opening one is blamed.
func (p *parser) close(open token, bracket, wanted string) {
	if p.accept(bracket) {
		return
	}
	if p.token.kind == endToken || p.token.is("}") || p.token.startsLine && p.looksLikeStatement() {
		p.fail(open.pos, "this %v is never closed", open)
	}
	p.unexpected(wanted)
}
