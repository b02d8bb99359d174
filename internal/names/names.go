// Package names reads lists of a model's values, such as "a, b[2], c[1,2]".
package names

import "strings"

// Split cuts lists at the commas that lie outside brackets, and drops empty items.
func Split(lists ...string) []string {
	var items []string
	for _, list := range lists {
		depth, start := 0, 0
		cut := func(end int) {
			if item := strings.TrimSpace(list[start:end]); item != "" {
				items = append(items, item)
			}
			start = end + 1
		}
		for i, c := range list {
			switch {
			case c == '[' || c == '(':
				depth++
			case c == ']' || c == ')':
				depth--
			case c == ',' && depth <= 0:
				cut(i)
			}
		}
		cut(len(list))
	}
	return items
}
