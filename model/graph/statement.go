package graph

import (
	"fmt"
	"slices"

	"github.com/hastings/hastings/internal/spell"
	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/syntax"
)

// statement is a relation in the text, with its names resolved. Each pass through
// its loops is one instance of it.
type statement struct {
	node   syntax.Stmt
	number int32 // from 1
	site   uint32
	loops  []*loop
	target *Variable
	// left picks the elements that an instance defines.
	left *reference

	value formula // of a deterministic relation

	distribution          *bugs.Distribution // of a random one
	args                  []formula
	byElement             bool // dsum adds arrays element by element, where sum adds all their elements
	truncation, censoring *[2]formula

	counters []int32 // each instance's values of the loop counters
	state    []progress
}

// instance is one pass through one statement.
type instance struct{ from, k int32 }

type progress uint8

const (
	pending progress = iota
	begun
	finished
	failed
)

type loop struct {
	node *syntax.For
	// A range runs from first to last. Anything else is in first alone.
	first, last formula
}

// maxLoops is the most loops that may lie within one another.
const maxLoops = 32

func (s *statement) countersOf(k int32) []int32 {
	return s.counters[int(k)*len(s.loops):][:len(s.loops)]
}

// offsets lists the elements that an instance defines.
func (s *statement) offsets(k int32) []int {
	offsets, _ := s.left.offsets(make([]int, 0, 1), s.countersOf(k))
	return offsets
}

func targetOf(node syntax.Stmt) *syntax.Index {
	var target syntax.Expr
	switch node := node.(type) {
	case *syntax.Stochastic:
		target = node.Target
	case *syntax.Deterministic:
		target = node.Target
	}
	return asIndex(target)
}

// asIndex returns a name or an indexed name as the latter, and anything else as nil.
func asIndex(e syntax.Expr) *syntax.Index {
	if name, ok := e.(*syntax.Name); ok {
		return &syntax.Index{At: name.At, Name: name.Name}
	}
	index, _ := e.(*syntax.Index)
	return index
}

// nameTargets makes a variable for each name that a block defines, since a use may come first.
func (b *builder) nameTargets(block []syntax.Stmt) {
	for _, node := range block {
		if loop, ok := node.(*syntax.For); ok {
			b.nameTargets(loop.Body)
		} else {
			b.variable(targetOf(node).Name).used = true
		}
	}
}

func (b *builder) resolveBlock(block []syntax.Stmt, loops []*loop) {
	for _, node := range block {
		b.attempt(func() {
			if node, ok := node.(*syntax.For); ok {
				b.resolveBlock(node.Body, append(slices.Clip(loops), b.resolveLoop(node, loops)))
				return
			}
			b.resolveRelation(node, loops)
		})
	}
}

func (b *builder) resolveLoop(node *syntax.For, outer []*loop) *loop {
	if len(outer) == maxLoops {
		fail(node.At, "loops may lie at most %d deep", maxLoops)
	}
	r := resolver{b, outer}
	over := r.regroup(syntax.Unparen(node.Over))
	if span, ok := over.(*syntax.Binary); ok && span.Op == ":" {
		return &loop{node, r.resolve(span.X), r.resolve(span.Y)}
	}
	if arithmetic, ok := over.(*syntax.Binary); ok && (isRange(arithmetic.X) || isRange(arithmetic.Y)) {
		b.Warnings = append(b.Warnings, fmt.Sprintf("%s: in %s the range comes before the arithmetic, as in JAGS and R, where 1:k-1 "+
			"is 0:(k-1). Add brackets if that is not what you mean.", node.At, syntax.Format(over)))
	}
	return &loop{node: node, first: r.resolve(over)}
}

func isRange(e syntax.Expr) bool {
	span, ok := e.(*syntax.Binary)
	return ok && span.Op == ":"
}

func (b *builder) resolveRelation(node syntax.Stmt, loops []*loop) {
	r, target := resolver{b, loops}, targetOf(node)
	if r.counter(target.Name) >= 0 {
		fail(target.At, "%s is a loop counter here, and cannot be defined", target.Name)
	}
	s := &statement{node: node, number: int32(len(b.statements) + 1), site: b.newSite(), loops: loops, left: r.reference(target)}
	s.target = s.left.variable
	switch node := node.(type) {
	case *syntax.Deterministic:
		value := node.Value
		if node.Link != nil {
			inverse, ok := bugs.Links[node.Link.Name]
			if !ok {
				fail(node.Link.At, "%s cannot stand on the left of <-; the links are log, logit, probit and cloglog", node.Link.Name)
			}
			value = &syntax.Call{At: node.Link.At, Name: inverse, Args: []syntax.Expr{value}}
		}
		s.value = r.resolve(value)
	case *syntax.Stochastic:
		s.distribution, s.args = r.distribution(node.Dist)
		s.byElement = node.Dist.Name == "dsum"
		s.truncation, s.censoring = r.bounds(node.Truncation, s.distribution), r.bounds(node.Censoring, s.distribution)
	}
	b.statements, s.target.statements = append(b.statements, s), append(s.target.statements, s)
}

func (b *builder) newSite() uint32 {
	b.sites++
	return b.sites
}

// distribution resolves the right side of a `~`, and puts named arguments in their places.
func (r resolver) distribution(call *syntax.Call) (*bugs.Distribution, []formula) {
	d, lastLabel := bugs.LookupDistribution(call.Name)
	if d == nil {
		fail(call.At, "there is no distribution %s%s", call.Name, spell.Hint(call.Name, bugs.DistributionNames()))
	}
	if len(call.Args) != len(d.Params) && (d != bugs.Sum || len(call.Args) == 0) {
		names := make([]string, len(d.Params))
		for i, p := range d.Params {
			names[i] = p.Name
		}
		fail(call.At, "%s takes %s %v, but has %d", call.Name, plural(len(names), "argument"), names, len(call.Args))
	}
	args := make([]formula, len(call.Args))
	var unlabelled []formula
	for i, arg := range call.Args {
		label := ""
		if call.Labels != nil && call.Labels[i] != nil {
			label = call.Labels[i].Name
		} else if i == len(args)-1 {
			label = lastLabel
		}
		if label == "" {
			unlabelled = append(unlabelled, r.resolve(arg))
			continue
		}
		meaning, ok := d.Labelled(label)
		if !ok || args[meaning.Position].eval != nil {
			fail(arg.Pos(), "%s takes no argument named %s here", call.Name, label)
		}
		if args[meaning.Position] = r.resolve(arg); meaning.Convert != nil {
			args[meaning.Position] = r.apply(call.At, call.Name, meaning.Convert, args[meaning.Position])
		}
	}
	for i := range args {
		if args[i].eval == nil {
			args[i], unlabelled = unlabelled[0], unlabelled[1:]
		}
	}
	return d, args
}

func (r resolver) bounds(node *syntax.Bounds, d *bugs.Distribution) *[2]formula {
	if node == nil || node.Lower == nil && node.Upper == nil {
		return nil
	}
	if !d.HasFamily() && d != bugs.Flat {
		fail(node.At, "%s(,) cannot be used with %s", node.Letter, d.Name)
	}
	ends := [2]formula{constantFormula(bugs.Unbounded.Lower), constantFormula(bugs.Unbounded.Upper)}
	for i, end := range [2]syntax.Expr{node.Lower, node.Upper} {
		if end != nil {
			ends[i] = r.resolve(end)
		}
	}
	return &ends
}

func constantFormula(e expr.Expr) formula {
	return formula{eval: func([]int32) bugs.Value { return bugs.Value{Scalar: e} }}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
