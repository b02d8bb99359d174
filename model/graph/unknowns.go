package graph

import (
	"math"
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
)

func isMissing(e expr.Expr) bool { return math.IsNaN(e.Offset) }

// addUnknowns makes an unknown of each missing element of a node's value.
func (b *builder) addUnknowns(r *Random, offsets []int) {
	if r.Constrained && (r.Shape == bugs.Proportions || r.Shape == bugs.Precision) {
		fail(r.Pos(), "%s is partly in the data, but a %s node must be observed whole or not at all", r.Name(), r.Distribution.Name)
	}
	r.first = int32(len(b.Unknowns))
	bounds, side := r.Range(b.Builder), bugs.Side(len(r.Value))
	for i := range r.Value {
		row, column := i/side, i%side
		switch {
		case !isMissing(r.Value[i]):
			continue
		case r.Shape == bugs.Proportions && r.Params[i].Is(0):
			r.Value[i] = expr.Const(0)
			continue
		case r.Shape == bugs.Precision && column < row:
			r.Value[i] = r.Value[column*side+row]
			continue
		case r.Shape == bugs.Precision && column == row:
			r.Value[i] = b.NewInput(expr.NonNegative, false)
		default:
			r.Value[i] = b.NewInput(bounds, r.IsDiscrete())
		}
		b.Unknowns = append(b.Unknowns, Unknown{r.Value[i].Node, r, offsets[i]})
		r.count++
	}
	if r.Shape == bugs.Proportions {
		b.Assume(b.Add(r.Value...), expr.Const(1))
	}
}

// splitCounts writes a multinomial with missing counts as a binomial for each
// count given those before it, the observed ones first. The last is what is left.
func (b *builder) splitCounts(whole Random, offsets []int) {
	counts, weights, left := whole.Value, whole.Params, whole.Params[len(whole.Value)]
	order := make([]int, 0, len(counts))
	for _, wanted := range [2]bool{false, true} {
		for i := range counts {
			if isMissing(counts[i]) && weights[i].Is(0) {
				counts[i] = expr.Const(0)
			}
			if isMissing(counts[i]) == wanted {
				order = append(order, i)
			}
		}
	}
	rest := make([]expr.Expr, len(order)+1)
	for k, i := range slices.Backward(order) {
		rest[k] = b.Add(rest[k+1], weights[i])
	}
	most := b.Range(left).Upper
	for k, i := range order {
		if k == len(order)-1 && isMissing(counts[i]) {
			counts[i] = left
			break
		}
		part := whole
		share := b.Mul(weights[i], b.Reciprocal(rest[k]))
		part.Law = bugs.Law{Distribution: bugs.Binomial, Params: []expr.Expr{share, left}}
		part.Value, part.part, part.Constrained = counts[i:i+1], int32(i+1), !isMissing(counts[i])
		if r := b.newRandom(part); !part.Constrained {
			b.addUnknowns(r, offsets[i:])
			b.Narrow(counts[i].Node, expr.Range{Upper: most})
		}
		left = b.Sub(left, counts[i])
	}
}

// absorbIntervals turns each observed dinterval of an unknown between constant
// cutpoints into bounds on that unknown, which is what it means.
func (b *builder) absorbIntervals() {
	b.Randoms = slices.DeleteFunc(b.Randoms, func(r *Random) bool {
		if r.Distribution != bugs.Interval || slices.ContainsFunc(r.Params[1:], func(c expr.Expr) bool { return !c.IsConst() }) {
			return false
		}
		k, ok := b.Unknown(r.Params[0])
		if !ok || !b.Unknowns[k].Random.HasFamily() {
			return false
		}
		censored := b.Unknowns[k].Random
		lower, upper := bugs.IntervalEnds(int(r.Value[0].Offset), r.Params[1:])
		if censored.IsDiscrete() {
			lower = expr.Const(math.Floor(lower.Offset) + 1)
		}
		censored.Law, censored.hasInterval = censored.Censored(b.Builder, bugs.Ends{Lower: lower, Upper: upper}), true
		if fault := censored.ParamFault(b.Builder); fault != "" {
			b.errors.Add(r.Pos(), "%s is %s, but then for %s %s", r.Name(), bugs.Number(r.Value[0].Offset), censored.Name(), fault)
		}
		b.Narrow(r.Params[0].Node, censored.Range(b.Builder))
		return true
	})
}

// solveSums replaces one term of each observed dsum by the total less the other
// terms. A chain could not move if it had to keep to the sum by chance.
func (b *builder) solveSums() {
	var solved []int
	var solutions []expr.Expr
	for _, r := range b.Randoms {
		if r.Distribution != bugs.Sum {
			continue
		}
		// The last unknown follows the others, so the graph stays in order.
		last, isReal := -1, false
		for _, term := range r.Params {
			if k, ok := b.Unknown(term); ok && b.Unknowns[k].Random.IsScalar() && !slices.Contains(solved, k) {
				last = max(last, k)
			}
			isReal = isReal || !b.IsInteger(term)
		}
		var others expr.Expr
		if last >= 0 {
			others = b.Add(append(slices.Clone(r.Params), expr.Of(b.Unknowns[last].Node).Neg())...)
		}
		if last < 0 || b.usesUnknownFrom(others, last) || isReal && b.Unknowns[last].Random.IsDiscrete() {
			if isReal && !b.Add(r.Params...).IsConst() {
				b.errors.Add(r.Pos(), "to observe the sum %s, its last-defined unknown must be a continuous node that is a term of no other dsum", r.Name())
			}
			continue
		}
		solved, solutions = append(solved, last), append(solutions, b.Sub(r.Value[0], others))
		r.Params = r.Value
	}
	if len(solved) > 0 {
		b.replaceUnknowns(solved, solutions)
	}
}

// usesUnknownFrom reports whether e depends on the unknown with the given number, or on a later one.
func (b *builder) usesUnknownFrom(e expr.Expr, number int) bool {
	return slices.ContainsFunc(b.Reach([]expr.Expr{e}, nil), func(id expr.ID) bool { return b.Op(id) == expr.Input && b.Detail(id) >= number })
}

// replaceUnknowns rewrites the whole graph. Each solution uses only earlier unknowns.
func (b *builder) replaceUnknowns(numbers []int, solutions []expr.Expr) {
	s := b.NewSubstitution(0)
	order := make([]int, len(numbers))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return numbers[i] - numbers[j] })
	for _, i := range order {
		u := &b.Unknowns[numbers[i]]
		s.Set(u.Node, s.Apply(solutions[i]))
		u.Random.count, u.Random.Constrained, u.Random = 0, true, nil
	}
	for _, r := range b.Randoms {
		r.Law, r.Value = r.Rewritten(s), s.ApplyAll(r.Value)
	}
	for _, v := range b.variables {
		if v.values != nil {
			v.values = s.ApplyAll(v.values)
		}
	}
}
