// Package spell suggests what a misspelt name was meant to be.
package spell

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that name is most likely a slip for, or "" if
// none is close. Letter case and the choice of separator count for nothing.
func Nearest(name string, candidates []string) string {
	plain := normalise(name)
	best, bestDistance := "", (len(plain)+1)/4+1
	for _, candidate := range candidates {
		other := normalise(candidate)
		if candidate == name || max(len(plain)-len(other), len(other)-len(plain)) > bestDistance {
			continue
		}
		d := levenshtein.ComputeDistance(plain, other)
		if d == 2 && swapsNeighbours(plain, other) {
			d = 1
		}
		if d < bestDistance || d == bestDistance && best != "" && candidate < best {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// Hint returns "; did you mean x?" to end a message with, or "".
func Hint(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}

var separators = strings.NewReplacer(".", "", "_", "", "-", "")

func normalise(name string) string { return separators.Replace(strings.ToLower(name)) }

func swapsNeighbours(a, b string) bool {
	for i := 0; i+1 < len(a) && len(a) == len(b); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
