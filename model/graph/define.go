package graph

import (
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/syntax"
)

// The order of a model's statements means nothing, so an element is defined when
// it is first read. A recursion can run backwards through a million elements. To
// keep the Go stack short, a definition that lies too deep unwinds to settling,
// which finishes the waiting ones from the innermost outwards.

const maxDepth = 200

type tooDeep struct{}

func (b *builder) state(in instance) *progress { return &b.statements[in.from-1].state[in.k] }

// lookUp returns an element's value, or false if nothing defines it.
func (b *builder) lookUp(v *Variable, offset int, neededAt syntax.Pos) (expr.Expr, bool) {
	if !v.isGiven(offset) || b.opts.IgnoreObservations {
		b.declare(v, neededAt)
	}
	if v.isGiven(offset) {
		return expr.Const(v.data[offset]), true
	}
	if v.owners == nil || v.owners[offset].from == 0 {
		return expr.Expr{}, false
	}
	switch owner := v.owners[offset]; *b.state(owner) {
	case pending:
		b.begin(owner)
		if len(b.active) > b.base+maxDepth {
			panic(tooDeep{})
		}
		b.finish()
	case begun:
		fail(neededAt, "%s depends on itself: the model has a cycle", v.ElementName(offset))
	case failed:
		panic(failure{})
	case finished:
	}
	return v.values[offset], true
}

func (b *builder) begin(in instance) { *b.state(in), b.active = begun, append(b.active, in) }

// finish defines the innermost active instance.
func (b *builder) finish() {
	in := b.active[len(b.active)-1]
	s := b.statements[in.from-1]
	if b.Spend(1); s.distribution == nil {
		b.assign(s, in.k, s.value.eval(s.countersOf(in.k)))
	} else {
		b.defineRandom(s, in.k)
	}
	s.state[in.k], b.active = finished, b.active[:len(b.active)-1]
}

func (b *builder) settle(in instance) {
	if *b.state(in) == pending {
		b.settling(func() {
			if *b.state(in) == pending {
				b.begin(in)
				b.finish()
			}
		})
	}
}

// settling runs work to its end, starting it again each time that it goes too deep.
func (b *builder) settling(work func()) {
	outer, floor, operands := b.base, len(b.active), len(b.operands)
	for {
		b.base, b.operands = len(b.active), b.operands[:operands]
		if len(b.active) > floor {
			completes(b.finish)
		} else if completes(work) {
			b.base = outer
			return
		}
	}
}

func completes(work func()) bool {
	defer func() {
		if r := recover(); r != nil && r != (tooDeep{}) {
			panic(r)
		}
	}()
	work()
	return true
}

func (b *builder) assign(s *statement, k int32, value bugs.Value) {
	v := s.target
	offsets, shape := s.left.offsets(make([]int, 0, 1), s.countersOf(k))
	if !value.IsScalar() || !value.Scalar.IsConst() {
		checkShape(s, offsets, shape, value)
	}
	for i, offset := range offsets {
		e := value.At(i)
		if v.isGiven(offset) && !e.Is(v.data[offset]) {
			fail(s.node.Pos(), "%s is %s in the data, but the model computes it. Only a node with a distribution can be observed",
				v.ElementName(offset), bugs.Number(v.data[offset]))
		}
		v.set(offset, e)
	}
}

func (b *builder) lawOf(s *statement, counters []int32) bugs.Law {
	base := len(b.operands)
	for _, arg := range s.args {
		value := arg.eval(counters)
		b.operands = append(b.operands, value)
	}
	law, err := bugs.NewLaw(s.distribution, b.operands[base:], b.store)
	if b.operands = b.operands[:base]; err != nil {
		fail(s.node.(*syntax.Stochastic).Dist.At, "%v", err)
	}
	ends := func(bounds *[2]formula) bugs.Ends {
		var ends [2]expr.Expr
		for i, f := range bounds {
			value := f.eval(counters)
			if ends[i] = value.Scalar; !value.IsScalar() {
				fail(f.node.Pos(), "%s is %s, but a bound must be a single value", syntax.Format(f.node), bugs.Describe(value.Dims))
			}
		}
		return bugs.Ends{Lower: ends[0], Upper: ends[1]}
	}
	if s.truncation != nil {
		law = law.Restricted(b.Builder, ends(s.truncation))
	}
	// Censoring is a part of the observations.
	if s.censoring != nil && s.target.ignored == nil {
		law = b.censored(law, ends(s.censoring))
	}
	return law
}

// censored adds censoring to a law. Where all is constant that is the same as
// truncation, which leaves the law normalised.
func (b *builder) censored(law bugs.Law, ends bugs.Ends) bugs.Law {
	censored := law.Censored(b.Builder, ends)
	if slices.ContainsFunc(censored.Parents(), func(e expr.Expr) bool { return !e.IsConst() }) {
		return censored
	}
	return law.Restricted(b.Builder, ends)
}

func (b *builder) defineRandom(s *statement, k int32) {
	v, counters := s.target, s.countersOf(k)
	law := b.lawOf(s, counters)
	offsets, shape := s.left.offsets(make([]int, 0, 1), counters)
	b.Site = s.site
	if n := len(offsets); s.byElement && n > 1 && len(law.Params) == n*len(s.args) {
		for i := range offsets {
			part := Random{Law: law, from: s, instance: k, part: int32(i + 1)}
			part.Params = nil
			for terms := range slices.Chunk(law.Params, n) {
				part.Params = append(part.Params, terms[i])
			}
			b.addRandom(part, offsets[i:i+1])
		}
		return
	}
	if len(offsets) != law.Size() {
		fail(s.node.Pos(), "%s is %s, but this %s gives %s", v.spanName(offsets), bugs.Describe(shape), law.Name, plural(law.Size(), "value"))
	}
	if fault := law.ParamFault(b.Builder); fault != "" {
		fail(s.node.Pos(), "for %s, %s", v.spanName(offsets), fault)
	}
	b.addRandom(Random{Law: law, from: s, instance: k}, offsets)
}

// addRandom gives a node its value, from the data or as new unknowns.
func (b *builder) addRandom(r Random, offsets []int) {
	s, v, law := r.from, r.Variable(), r.Law
	value, given := b.store(len(offsets)), 0
	for i, offset := range offsets {
		if value[i] = expr.Const(missing); v.isGiven(offset) {
			value[i], given = expr.Const(v.data[offset]), given+1
		}
	}
	r.Value, r.Constrained = value, given > 0
	switch isFunction := law.Distribution == bugs.Interval || law.Distribution == bugs.Sum; {
	case given == len(offsets):
		b.newRandom(r)
	case b.Rand != nil && law.Distribution == bugs.Flat:
		fail(s.node.Pos(), "a data block cannot draw from dflat")
	case b.Rand != nil || isFunction:
		copy(value, law.Draw(b.Builder))
	case law.Shape == bugs.Counts:
		b.splitCounts(r, offsets)
	default:
		b.addUnknowns(b.newRandom(r), offsets)
	}
	if i, fault := law.ValueFault(b.Builder, value); fault != "" {
		fail(s.node.Pos(), "%s is %s, but %s", v.ElementName(offsets[i]), bugs.Number(value[i].Offset), fault)
	}
	for i, offset := range offsets {
		v.set(offset, value[i])
	}
}
