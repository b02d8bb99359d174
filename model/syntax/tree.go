// Package syntax parses models written in the BUGS language, as JAGS, WinBUGS,
// OpenBUGS and NIMBLE spell it. It knows no distribution or function by name.
package syntax

// File is a parsed model.
type File struct {
	Start Pos      // the beginning of the text, for errors about the model as a whole
	Vars  []*Index // declarations after `var`; a scalar has no subscripts
	Data  []Stmt   // the data block, if any
	Model []Stmt
}

// Node is a statement or an expression.
type Node interface {
	// Pos returns the place that an error about the node should point to.
	Pos() Pos
}

// Stmt is a [*For], [*Stochastic] or [*Deterministic].
type Stmt interface {
	Node
	stmt()
}

// For is `for (Counter in Over) { Body }`.
type For struct {
	At      Pos
	Counter *Name
	Over    Expr
	Body    []Stmt
}

// Stochastic is `Target ~ Dist`, with optional bounds.
type Stochastic struct {
	Target     Expr // a *Name or an *Index
	Dist       *Call
	Truncation *Bounds // T(,), or nil
	Censoring  *Bounds // I(,) or C(,), or nil
}

// Bounds is `T(Lower, Upper)`, or the same with I or C. Either bound can be nil.
type Bounds struct {
	At           Pos
	Letter       string
	Lower, Upper Expr
}

// Deterministic is `Target <- Value` or `Link(Target) <- Value`.
type Deterministic struct {
	Link   *Name // nil if there is none
	Target Expr  // a *Name or an *Index
	Value  Expr
}

// Expr is a [*Number], [*Name], [*Index], [*Call], [*Unary], [*Binary] or [*Paren].
type Expr interface {
	Node
	expr()
}

// Number is a finite literal. A minus sign before it is a [Unary].
type Number struct {
	At    Pos
	Value float64
}

// Name is a variable or a loop counter.
type Name struct {
	At   Pos
	Name string
}

// Index is `Name[Subscripts]`. An empty subscript is nil, so x[] has one.
type Index struct {
	At         Pos
	Name       string
	Subscripts []Expr
}

// Call is a function or a distribution with its arguments.
type Call struct {
	At   Pos
	Name string
	Args []Expr
	// Labels is nil unless an argument is named, as in `sd = 2`. Then it has an
	// entry for each argument, nil for those given by position. Whoever reads
	// Args must honour or refuse the labels: they change what an argument means.
	Labels []*Name
}

// Unary is -X or !X.
type Unary struct {
	At Pos
	Op string
	X  Expr
}

// Binary is `X Op Y`. From the loosest to the tightest, Op is one of
//
//	||   &&   == != < <= > >=   + -   * /   %*% %% %/%   :   ^
//
// The spellings |, & and ** become ||, && and ^.
type Binary struct {
	At   Pos // of the operator
	Op   string
	X, Y Expr
}

// Paren is (X). It tells (1:k)-1 from 1:k-1, which WinBUGS reads as 1:(k-1).
type Paren struct {
	At Pos
	X  Expr
}

// Pos returns the position of the word `for`.
func (s *For) Pos() Pos { return s.At }

// Pos returns the position of the target.
func (s *Stochastic) Pos() Pos { return s.Target.Pos() }

// Pos returns the position of the target.
func (s *Deterministic) Pos() Pos { return s.Target.Pos() }

// Pos returns the position of the number.
func (e *Number) Pos() Pos { return e.At }

// Pos returns the position of the name.
func (e *Name) Pos() Pos { return e.At }

// Pos returns the position of the array's name.
func (e *Index) Pos() Pos { return e.At }

// Pos returns the position of the function's name.
func (e *Call) Pos() Pos { return e.At }

// Pos returns the position of the operator.
func (e *Unary) Pos() Pos { return e.At }

// Pos returns the position of the operator.
func (e *Binary) Pos() Pos { return e.At }

// Pos returns the position of the opening parenthesis.
func (e *Paren) Pos() Pos { return e.At }

func (*For) stmt()           {}
func (*Stochastic) stmt()    {}
func (*Deterministic) stmt() {}

func (*Number) expr() {}
func (*Name) expr()   {}
func (*Index) expr()  {}
func (*Call) expr()   {}
func (*Unary) expr()  {}
func (*Binary) expr() {}
func (*Paren) expr()  {}

// Unparen returns e without the parentheses around it.
func Unparen(e Expr) Expr {
	for {
		paren, ok := e.(*Paren)
		if !ok {
			return e
		}
		e = paren.X
	}
}

// Walk calls visit on e and then, unless that returns false, on each of its
// parts from left to right. It does nothing if e is nil.
func Walk(e Expr, visit func(Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	switch e := e.(type) {
	case *Index:
		for _, subscript := range e.Subscripts {
			Walk(subscript, visit)
		}
	case *Call:
		for _, arg := range e.Args {
			Walk(arg, visit)
		}
	case *Unary:
		Walk(e.X, visit)
	case *Binary:
		Walk(e.X, visit)
		Walk(e.Y, visit)
	case *Paren:
		Walk(e.X, visit)
	}
}
