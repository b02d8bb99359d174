package plan

import (
	"slices"

	"github.com/hastings/hastings/model/expr"
)

// Discrete unknowns with few values are summed out by variable elimination. For a
// mixture that is a sum over labels, and for a hidden Markov or capture-recapture
// model it is the forward algorithm, or its equivalent in rounds. They are drawn back
// in the reverse order, which is backward sampling. An infinite sum is never attempted.

const (
	// maxStates is the most values that an unknown may have to be summed over.
	maxStates = 400
	// maxEntries is the most joint values that one sum may range over.
	maxEntries = 1024
	// maxScope is the most unknowns that so many entries can be of.
	maxScope = 10
	// maxSummedWork is the most entries in all. Past it, Gibbs updates cost less.
	maxSummedWork = 1_000_000
	// A sum is not taken over leastSwitches unknowns of one factor that are each in
	// widelyUsed such factors, with over maxSwitchEntries among them.
	leastSwitches, widelyUsed, maxSwitchEntries = 3, 8, 1024
)

// table is a factor's log density at each joint value of the discrete unknowns in
// its scope, the last running fastest.
type table struct {
	scope   []int32
	entries []expr.Expr
	origin  factor
	// parts is the tables that were joined, and over which unknown they were summed. An original table has none.
	parts  []*table
	over   int32
	joined bool
	// depth is the length of the longest series of sums that leads to the table.
	depth int32
}

type summer struct {
	*posterior
	scopes   *scopes
	tablesOf [][]*table // each unknown
	// inRounds is set if the sums go in rounds, each of which is one array operation.
	inRounds bool
	fix      *expr.Substitution
}

// states returns an unknown's least value and the number of its values, which may be infinite.
func (p *posterior) states(unknown int) (least, count float64) {
	r := p.Range(p.value(unknown))
	return r.Lower, r.Upper - r.Lower + 1
}

func (p *posterior) stateCount(unknown int32) int {
	_, count := p.states(int(unknown))
	return int(count)
}

// entryCount is the number of joint values, or any number above maxEntries if there are more.
func (p *posterior) entryCount(scope []int32) int {
	count := 1
	for _, k := range scope {
		if count *= p.stateCount(k); count > maxEntries || len(scope) > maxScope {
			return maxEntries + 1
		}
	}
	return count
}

// sumOut removes what discrete unknowns it can, and returns them.
func (p *posterior) sumOut() (summed []int) {
	s := &summer{posterior: p}
	candidates := s.findCandidates()
	if len(candidates) == 0 {
		return nil
	}
	originals := make([]*table, len(p.factors))
	for i, f := range p.factors {
		originals[i] = &table{scope: s.scopes.ofFactor(f), origin: f}
	}
	results, ok := s.chooseOrder(originals, candidates)
	if !ok {
		return nil
	}
	s.fix = p.NewSubstitution(0)
	dependence := p.DependenceOn(p.nodesOf(candidates))
	s.fix.Skip = func(id expr.ID) bool { return !dependence.Depends(id) }
	p.factors = p.factors[:0]
	for _, t := range originals {
		if !t.joined {
			p.factors = append(p.factors, t.origin)
		}
	}
	for _, t := range results {
		s.sum(t)
		if summed = append(summed, int(t.over)); !t.joined {
			p.factors = append(p.factors, factor{t.origin.random, new(s.lookUp(t.scope, t.entries))})
		}
	}
	return summed
}

// findCandidates lists the unknowns with few values that are in no factor with too many joint values.
func (s *summer) findCandidates() []int {
	candidates := slices.DeleteFunc(s.freeWhere(isDiscrete), func(k int) bool { _, count := s.states(k); return !(count <= maxStates) })
	if len(candidates) == 0 {
		return nil
	}
	s.scopes = s.scopesOver(candidates, maxScope)
	entangled, count := s.NewAncestry(), len(candidates)
	var joint [][]int32
	for _, f := range s.factors {
		scope := s.scopes.ofFactor(f)
		if s.entryCount(scope) > maxEntries {
			f.eachUse(entangled.Add)
		}
		if len(scope) >= leastSwitches {
			joint = append(joint, scope)
		}
	}
	switches := s.findSwitches(joint)
	candidates = slices.DeleteFunc(candidates, func(k int) bool { return switches[k] || entangled.Has(s.Unknowns[k].Node) })
	if len(candidates) < count {
		s.scopes = s.scopesOver(candidates, maxScope)
	}
	return candidates
}

// findSwitches marks, in some factors' scopes, unknowns such as the indicators of variable selection.
// A sum over them would repeat the whole likelihood for every combination, and leave a density
// with a mode for each. A Gibbs sweep repeats it only for every value.
func (s *summer) findSwitches(joint [][]int32) []bool {
	uses, entries := make([]int, len(s.Unknowns)), make([]int, len(s.Unknowns))
	for _, scope := range joint {
		count := s.entryCount(scope)
		for _, k := range scope {
			uses[k], entries[k] = uses[k]+1, entries[k]+count
		}
	}
	switches := make([]bool, len(s.Unknowns))
	for _, scope := range joint {
		costly := slices.DeleteFunc(slices.Clone(scope), func(k int32) bool { return uses[k] < widelyUsed || entries[k] <= maxSwitchEntries })
		for _, k := range costly {
			switches[k] = switches[k] || len(costly) >= leastSwitches
		}
	}
	return switches
}

// digits writes the state, from 0, that an entry has for each unknown of a scope.
func (s *summer) digits(scope []int32, entry int, states []int) {
	for i, k := range slices.Backward(scope) {
		n := s.stateCount(k)
		states[i], entry = entry%n, entry/n
	}
}

// fill works out an original table, by fixing its unknowns at each joint value.
func (s *summer) fill(t *table) {
	term, states := s.term(t.origin), make([]int, len(t.scope))
	t.entries = make([]expr.Expr, s.entryCount(t.scope))
	for entry := range t.entries {
		s.digits(t.scope, entry, states)
		s.fix.Reset(entry % maxVariants)
		for i, k := range t.scope {
			least, _ := s.states(int(k))
			s.fix.Set(s.Unknowns[k].Node, expr.Const(least+float64(states[i])))
		}
		t.entries[entry] = s.fix.Apply(term)
	}
}

// sum works out the table that is left by summing over one unknown, and how to draw that unknown back.
func (s *summer) sum(t *table) {
	for _, part := range t.parts {
		if part.entries == nil {
			s.fill(part)
		}
	}
	scope, n := append(slices.Clone(t.scope), t.over), s.stateCount(t.over)
	joint, states := make([]expr.Expr, s.entryCount(scope)), make([]int, len(scope))
	for entry := range joint {
		s.digits(scope, entry, states)
		var sum expr.Sum
		for _, part := range t.parts {
			at := 0
			for _, k := range part.scope {
				at = at*s.stateCount(k) + states[slices.Index(scope, k)]
			}
			sum.Add(part.entries[at])
		}
		s.Site = s.siteOf(t, entry)
		joint[entry] = s.Close(&sum)
	}
	for weights := range slices.Chunk(joint, n) {
		s.Site = s.siteOf(t, len(t.entries))
		t.entries = append(t.entries, s.LogSumExp(weights))
	}
	t.parts = nil
	s.remove([]int{int(t.over)}, func() []expr.Expr {
		s.Site = t.origin.random.Site()
		weights, given := make([]expr.Expr, n), make([]expr.Expr, len(t.entries))
		for state := range weights {
			for i := range given {
				given[i] = joint[i*n+state]
			}
			weights[state] = s.lookUp(t.scope, given)
		}
		least, _ := s.states(int(t.over))
		return []expr.Expr{s.DrawIndex(weights).Plus(least)}
	})
}

// siteOf keeps apart the work for each entry of a small table, so that a plate of
// such tables is computed without gathering.
func (s *summer) siteOf(t *table, entry int) uint32 {
	if entry %= maxVariants; s.inRounds {
		entry += maxVariants * int(t.depth)
	}
	return expr.Subsite(t.origin.random.Site(), entry)
}

// maxVariants bounds the number of array operations that one expression becomes.
const maxVariants = 16

// lookUp returns the entry that the unknowns of a scope pick.
func (s *summer) lookUp(scope []int32, entries []expr.Expr) expr.Expr {
	var at expr.Expr
	for _, k := range scope {
		least, count := s.states(int(k))
		at = s.Add(at.Times(count), s.value(int(k)).Plus(-least))
	}
	return s.Select(at, entries...)
}
