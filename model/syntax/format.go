package syntax

import (
	"math"
	"strconv"
	"strings"
)

// Format returns e as model text, such as `a[i,j] + exp(-b)`. It adds the
// parentheses that a tree built by hand needs to read back the same.
func Format(e Expr) string {
	var f formatter
	f.expr(e, orLevel)
	return f.String()
}

// brief returns e as text short enough for a message.
func brief(e Expr) string { return shorten(Format(e), 60) }

type formatter struct{ strings.Builder }

// expr writes e, in parentheses if it binds more loosely than the given level.
func (f *formatter) expr(e Expr, loosest int) {
	if levelOf(e) < loosest {
		e = &Paren{X: e}
	}
	switch e := e.(type) {
	case *Number:
		f.WriteString(formatNumber(e.Value))
	case *Name:
		f.WriteString(e.Name)
	case *Index:
		f.WriteString(e.Name)
		if len(e.Subscripts) > 0 {
			f.list("[", ",", "]", e.Subscripts, nil)
		}
	case *Call:
		f.WriteString(e.Name)
		f.list("(", ", ", ")", e.Args, e.Labels)
	case *Unary:
		f.WriteString(e.Op)
		f.expr(e.X, levelOf(e))
	case *Binary:
		f.binary(e)
	case *Paren:
		f.list("(", "", ")", []Expr{e.X}, nil)
	}
}

func (f *formatter) binary(e *Binary) {
	level := precedence[e.Op]
	left, right, op := level, level+1, " "+e.Op+" "
	switch level {
	case powerLevel:
		left, right, op = level+1, signLevel, e.Op
	case rangeLevel:
		left, op = level+1, e.Op
	case comparisonLevel:
		left = level + 1
	}
	f.expr(e.X, left)
	f.WriteString(op)
	f.expr(e.Y, right)
}

func (f *formatter) list(before, between, after string, items []Expr, labels []*Name) {
	f.WriteString(before)
	for i, item := range items {
		if i > 0 {
			f.WriteString(between)
		}
		if labels != nil && labels[i] != nil {
			f.WriteString(labels[i].Name + " = ")
		}
		f.expr(item, orLevel)
	}
	f.WriteString(after)
}

func levelOf(e Expr) int {
	switch e := e.(type) {
	case *Binary:
		return precedence[e.Op]
	case *Unary:
		if e.Op == "!" {
			return notLevel
		}
		return signLevel
	case *Number:
		if e.Value < 0 {
			return signLevel
		}
	}
	return operandLevel
}

// formatNumber writes whole numbers in full, as sizes and indices are read.
func formatNumber(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
