package plan

import (
	"cmp"
	"container/heap"
	"slices"
)

// A sum that waits for the one before it runs a number at a time, at about the cost of
// scalarPenalty lanes of an array operation. Rounds are tried only on a series of leastDepth.
const scalarPenalty, leastDepth = 10, 32

// chooseOrder decides what to sum over and when. It returns the table that each sum
// leaves, with no entries yet, or false if they cost too much.
//
// The smallest sum usually goes first. But along one long chain of states that leaves
// nothing to vectorise, and it is quicker to sum over every other state at once, though
// each sum is larger.
func (s *summer) chooseOrder(originals []*table, candidates []int) (results []*table, ok bool) {
	results, work := s.order(originals, candidates, maxSummedWork)
	depth := deepest(results)
	if depth < leastDepth || len(results) > 3*int(depth) {
		return results, work <= maxSummedWork
	}
	budget := min(work*scalarPenalty/2, maxSummedWork)
	s.inRounds = true
	if rounds, work := s.order(originals, candidates, budget); work <= budget && len(rounds) == len(results) {
		return rounds, true
	}
	s.inRounds = false
	results, _ = s.order(originals, candidates, maxSummedWork)
	return results, true
}

// order takes the smallest sum first, or in rounds the shallowest. It stops if the work passes the budget.
func (s *summer) order(originals []*table, candidates []int, budget int) (results []*table, work int) {
	s.tablesOf = make([][]*table, len(s.Unknowns))
	for _, t := range originals {
		t.joined = false
		s.add(t)
	}
	var queue cheapestFirst
	consider := func(k int32) {
		if c := s.price(k, s.jointScope(k)); c.size <= maxEntries {
			heap.Push(&queue, c)
		}
	}
	for _, k := range candidates {
		consider(int32(k))
	}
	for len(queue) > 0 {
		next := heap.Pop(&queue).(candidate)
		scope := s.jointScope(next.unknown)
		parts := s.tablesOf[next.unknown]
		if len(parts) == 0 || s.price(next.unknown, scope) != next {
			continue
		}
		if work += next.size * len(parts); work > budget {
			return nil, work
		}
		t := &table{scope: scope[:len(scope)-1], parts: slices.Clone(parts), over: next.unknown, depth: 1 + deepest(parts)}
		t.origin.random = s.Unknowns[next.unknown].Random
		for _, part := range parts {
			part.joined = true
		}
		results = append(results, s.add(t))
		for _, k := range t.scope {
			consider(k)
		}
	}
	return results, work
}

func deepest(tables []*table) (depth int32) {
	for _, t := range tables {
		depth = max(depth, t.depth)
	}
	return depth
}

func (s *summer) add(t *table) *table {
	for _, k := range t.scope {
		s.tablesOf[k] = append(s.tablesOf[k], t)
	}
	return t
}

// jointScope lists the unknowns that share a table with k, and then k. It drops k's joined
// tables, but stops at a scope that is too long, as k may be in a table at every step of a series.
func (s *summer) jointScope(k int32) []int32 {
	var scope []int32
	tables, seen := s.tablesOf[k], 0
	for ; seen < len(tables) && len(scope) <= maxScope; seen++ {
		for _, other := range tables[seen].scope {
			if !tables[seen].joined && other != k && !slices.Contains(scope, other) {
				scope = append(scope, other)
			}
		}
	}
	kept := slices.DeleteFunc(tables[:seen], func(t *table) bool { return t.joined })
	s.tablesOf[k] = tables[seen-len(kept):]
	copy(s.tablesOf[k], kept)
	slices.Sort(scope)
	return append(scope, k)
}

// candidate is a sum that could come next.
type candidate struct {
	unknown, round int32
	size           int
}

func (s *summer) price(k int32, scope []int32) candidate {
	c := candidate{unknown: k, size: s.entryCount(scope)}
	if s.inRounds && c.size <= maxEntries {
		c.round = deepest(s.tablesOf[k])
	}
	return c
}

// cheapestFirst breaks ties by taking the latest unknown. Histories that end alike then share their sums.
type cheapestFirst []candidate

func (h cheapestFirst) Len() int      { return len(h) }
func (h cheapestFirst) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h cheapestFirst) Less(i, j int) bool {
	return cmp.Or(int(h[i].round-h[j].round), h[i].size-h[j].size, int(h[j].unknown-h[i].unknown)) < 0
}
func (h *cheapestFirst) Push(c any) { *h = append(*h, c.(candidate)) }
func (h *cheapestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
