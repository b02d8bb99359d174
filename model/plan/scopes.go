package plan

import (
	"slices"

	"github.com/hastings/hastings/model/expr"
)

// scopes finds which of some chosen unknowns each factor depends on.
type scopes struct {
	*posterior
	// of holds each node's scope, in increasing order. Nodes share these lists.
	of expr.Table[[]int32]
	// most is the length past which a scope is cut short: all that matters then is that it is too long.
	most    int
	scratch []int32
}

func (p *posterior) scopesOver(unknowns []int, most int) *scopes {
	s := &scopes{posterior: p, most: most}
	for _, k := range unknowns {
		*s.of.At(p.Unknowns[k].Node) = []int32{int32(k)}
	}
	for id := range p.ancestry().All() {
		var scope []int32
		for _, arg := range p.Args(id) {
			scope = s.gather(scope, arg)
		}
		if scope != nil {
			*s.of.At(id) = s.union(scope)
		}
	}
	return s
}

// gather notes a node's scope for the next union, and returns the longest so far.
func (s *scopes) gather(longest []int32, id expr.ID) []int32 {
	scope := s.of.Get(id)
	if len(scope) == 0 || len(longest) == len(scope) && &longest[0] == &scope[0] {
		return longest
	}
	if len(scope) > len(longest) {
		longest, scope = scope, longest
	}
	s.scratch = append(s.scratch, scope...)
	return longest
}

func (s *scopes) union(longest []int32) []int32 {
	extra := slices.DeleteFunc(s.scratch, func(k int32) bool { _, has := slices.BinarySearch(longest, k); return has })
	if s.scratch = s.scratch[:0]; len(extra) == 0 || len(longest) > s.most {
		return longest
	}
	all := slices.Concat(longest, extra)
	slices.Sort(all)
	all = slices.Compact(all)
	s.Spend(len(all) / 4)
	return all
}

func (s *scopes) ofFactor(f factor) (scope []int32) {
	f.eachUse(func(all ...expr.Expr) {
		for _, e := range all {
			scope = s.gather(scope, e.Node)
		}
	})
	return s.union(scope)
}

// neighbours links the free unknowns and the factors.
type neighbours struct {
	unknownsIn [][]int32 // each factor
	factorsOf  [][]int32 // each unknown
}

func (p *posterior) findNeighbours() *neighbours {
	n := &neighbours{unknownsIn: make([][]int32, len(p.factors)), factorsOf: make([][]int32, len(p.Unknowns))}
	s := p.scopesOver(p.freeWhere(anyUnknown), len(p.Unknowns))
	for i, f := range p.factors {
		n.unknownsIn[i] = s.ofFactor(f)
		p.Spend(len(n.unknownsIn[i]) / 4)
		for _, k := range n.unknownsIn[i] {
			n.factorsOf[k] = append(n.factorsOf[k], int32(i))
		}
	}
	return n
}

// around lists the places of the factors that depend on any of some unknowns.
func (n *neighbours) around(unknowns []int) []int32 {
	var places []int32
	for _, k := range unknowns {
		places = append(places, n.factorsOf[k]...)
	}
	slices.Sort(places)
	return slices.Compact(places)
}

func (p *posterior) factorsAt(places []int32) []factor {
	factors := make([]factor, len(places))
	for i, place := range places {
		factors[i] = p.factors[place]
	}
	return factors
}
