package sampler

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hastings/hastings/internal/spell"
)

// Element is one scalar among a list of variables.
type Element struct {
	Variable int
	Offset   int // by row
}

// Size is the number of the variable's elements.
func (v Variable) Size() int {
	size := 1
	for _, n := range v.Dims {
		size *= n
	}
	return size
}

// ElementName names the element at an offset by row, such as a[1,2].
func (v Variable) ElementName(offset int) string {
	if len(v.Dims) == 0 {
		return v.Name
	}
	name, stride := append([]byte(v.Name), '['), v.Size()
	for _, n := range v.Dims {
		stride /= n
		name = append(strconv.AppendInt(name, int64(offset/stride%n+1), 10), ',')
	}
	name[len(name)-1] = ']'
	return string(name)
}

// Select finds the elements that patterns such as a, b[2], c[1,2] and d[2:4,] name.
// They come in the order asked, each array by row, without repeats. An error
// blames the given field of the request.
func Select(field string, variables []Variable, patterns []string) ([]Element, error) {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = v.Name
	}
	var elements []Element
	taken := make([][]bool, len(variables))
	for _, pattern := range patterns {
		name, subscripts, indexed := strings.Cut(strings.TrimSpace(pattern), "[")
		name = strings.TrimSpace(name)
		i := slices.Index(names, name)
		if i < 0 {
			return nil, Refuse(field, "there is no variable %q%s", name, spell.Hint(name, names))
		}
		if !indexed {
			subscripts = "]"
		}
		spans, err := variables[i].parseSubscripts(subscripts)
		if err != nil {
			return nil, Refuse(field, "%s: %v", pattern, err)
		}
		if taken[i] == nil {
			taken[i] = make([]bool, variables[i].Size())
		}
		visitOffsets(variables[i].Dims, spans, 0, func(offset int) {
			if !taken[i][offset] {
				taken[i][offset], elements = true, append(elements, Element{i, offset})
			}
		})
	}
	return elements, nil
}

// indexSpan is a range of indices from 1, both ends included.
type indexSpan struct{ first, last int }

// parseSubscripts reads what follows the opening bracket. An empty pair of
// brackets means the whole variable, whatever its rank.
func (v Variable) parseSubscripts(text string) ([]indexSpan, error) {
	text, closed := strings.CutSuffix(text, "]")
	if !closed {
		return nil, fmt.Errorf("the subscripts of %s must end with ]", v.Name)
	}
	parts := strings.Split(text, ",")
	if strings.TrimSpace(text) == "" {
		parts = make([]string, len(v.Dims))
	}
	if len(parts) != len(v.Dims) {
		return nil, fmt.Errorf("the number of subscripts is %d, but %s takes %d", len(parts), v.Name, len(v.Dims))
	}
	spans := make([]indexSpan, len(parts))
	for i, part := range parts {
		var err error
		if spans[i], err = parseIndexSpan(strings.TrimSpace(part), v.Dims[i]); err != nil {
			return nil, err
		}
	}
	return spans, nil
}

func parseIndexSpan(text string, extent int) (indexSpan, error) {
	if text == "" {
		return indexSpan{1, extent}, nil
	}
	from, to, isRange := strings.Cut(text, ":")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.Atoi(strings.TrimSpace(from))
	last, lastErr := strconv.Atoi(strings.TrimSpace(to))
	switch {
	case firstErr != nil || lastErr != nil:
		return indexSpan{}, fmt.Errorf("the subscript %q is not a whole number or a range such as 2:4", text)
	case first > last:
		return indexSpan{}, fmt.Errorf("the range %s is empty", text)
	case first < 1 || last > extent:
		return indexSpan{}, fmt.Errorf("the subscript %s is outside 1:%d", text, extent)
	}
	return indexSpan{first, last}, nil
}

func visitOffsets(dims []int, spans []indexSpan, offset int, visit func(offset int)) {
	if len(dims) == 0 {
		visit(offset)
		return
	}
	for i := spans[0].first; i <= spans[0].last; i++ {
		visitOffsets(dims[1:], spans[1:], offset*dims[0]+i-1, visit)
	}
}
