package dist

import (
	"cmp"
	"math"
	"slices"
)

// span is a range of values with no gap in it.
type span struct{ lower, upper float64 }

// Covers reports whether coordinate i of d can take every value from lower to
// upper, or every whole number there if it is an integer. Unlike Bounds, it sees
// the gaps in a mixture or a categorical distribution.
func Covers(d Distribution, i int, lower, upper float64) bool {
	if _, _, integer := d.Bounds(i); integer {
		lower, upper = math.Ceil(lower), math.Floor(upper)
	}
	return lower > upper || slices.ContainsFunc(coordinateSpans(d, i), func(s span) bool {
		return s.lower <= lower && upper <= s.upper
	})
}

// coordinateSpans gives the support of coordinate i, in increasing order.
func coordinateSpans(d Distribution, i int) []span {
	lower, upper, integer := d.Bounds(i)
	switch d := d.(type) {
	case *scalar:
		return spansOf(d.d)
	case *product:
		factor, start := d.factorOf(i)
		return coordinateSpans(factor, i-start)
	case *mixture:
		var all []span
		for _, part := range d.components {
			all = append(all, coordinateSpans(part, i)...)
		}
		return merge(all, integer)
	}
	return []span{{lower, upper}}
}

func spansOf(d Univariate) []span {
	switch d := d.(type) {
	case *truncated:
		return d.spans()
	case *scalarMixture:
		return coordinateSpans(d.mixture, 0)
	case *categorical:
		var all []span
		for i, w := range d.weights {
			if w > 0 {
				all = append(all, span{float64(i + 1), float64(i + 1)})
			}
		}
		return merge(all, true)
	}
	lower, upper := d.Support()
	return []span{{lower, upper}}
}

func (t *truncated) spans() []span {
	var kept []span
	for _, s := range spansOf(t.base) {
		s = span{max(s.lower, t.lower), min(s.upper, t.upper)}
		if s.lower < s.upper || s.lower == s.upper && t.Discrete() {
			kept = append(kept, s)
		}
	}
	return kept
}

// merge sorts spans, and joins those with no value between them.
func merge(all []span, integer bool) []span {
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.lower, b.lower) })
	merged := all[:1]
	for _, s := range all[1:] {
		last := &merged[len(merged)-1]
		if s.lower <= last.upper || integer && s.lower == last.upper+1 {
			last.upper = max(last.upper, s.upper)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
