package datafile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Array is a named scalar or array of numbers.
type Array struct {
	Name   string
	Dims   []int     // empty for a scalar
	Values []float64 // by row: the last index runs fastest. NaN marks a missing element
	Levels []string  // if the values were text, the text that 1, 2, ... stand for

	file    string
	limit   int     // on the values of its file
	columns [][]int // if it came from a table, the indices of each column given
}

// Set is the arrays of one or more files. Its zero value is empty.
type Set struct {
	Arrays []*Array // in the order read
	Notes  []string // what the user should be told, such as how text was coded

	positions map[string]int
}

// Lookup returns the array with the given name, or nil.
func (s *Set) Lookup(name string) *Array {
	if i, ok := s.positions[name]; ok {
		return s.Arrays[i]
	}
	return nil
}

// Merge adds the arrays and notes of other. A name in both must have the same
// values in both, but tables can give different columns of one array.
func (s *Set) Merge(other *Set) error {
	for _, array := range other.Arrays {
		if err := s.add(array); err != nil {
			return err
		}
	}
	s.Notes = append(s.Notes, other.Notes...)
	return nil
}

func (s *Set) add(b *Array) error {
	a := s.Lookup(b.Name)
	if a == nil {
		if s.positions == nil {
			s.positions = map[string]int{}
		}
		s.positions[b.Name] = len(s.Arrays)
		s.Arrays = append(s.Arrays, b)
		return nil
	}
	joined, difference := reconcile(a, b)
	if difference != "" {
		return &Error{File: b.file, Message: fmt.Sprintf("%s is given twice, here and earlier in %s, with %s", b.Name, a.file, difference)}
	}
	s.Arrays[s.positions[b.Name]] = joined
	return nil
}

// reconcile returns the array that a and b describe together, or how b differs from a.
func reconcile(a, b *Array) (joined *Array, difference string) {
	switch {
	case !slices.Equal(a.Levels, b.Levels):
		return nil, "different text values"
	case a.columns != nil && b.columns != nil && len(a.Dims) == len(b.Dims) && a.Dims[0] == b.Dims[0]:
		return joinColumns(a, b)
	case !slices.Equal(a.Dims, b.Dims) && (len(a.Values) != 1 || len(b.Values) != 1):
		return nil, fmt.Sprintf("different sizes: %s and %s", shape(b.Dims), shape(a.Dims))
	}
	for i, x := range a.Values {
		if !same(x, b.Values[i]) {
			return nil, clash(elementName(a.Name, indicesAt(a.Dims, i)), b.Values[i], x)
		}
	}
	return a, ""
}

// joinColumns puts together the columns that two tables give of one array.
func joinColumns(a, b *Array) (joined *Array, difference string) {
	joined = &Array{Name: a.Name, Dims: slices.Clone(a.Dims), Levels: a.Levels, file: a.file, limit: a.limit}
	for i, size := range b.Dims {
		joined.Dims[i] = max(joined.Dims[i], size)
	}
	// Wide one way and long another, two small arrays can span a huge one.
	size := elements(joined.Dims)
	if size > a.limit {
		return nil, fmt.Sprintf("columns that make it %s, past the limit of %d values", shape(joined.Dims), a.limit)
	}
	joined.Values = appendMissing(nil, size)
	given := map[int]bool{}
	for _, part := range []*Array{a, b} {
		for _, indices := range part.columns {
			from, fromStride := columnOffset(part.Dims[1:], indices), elements(part.Dims[1:])
			to, toStride := columnOffset(joined.Dims[1:], indices), elements(joined.Dims[1:])
			for row := range joined.Dims[0] {
				x, at := part.Values[row*fromStride+from], row*toStride+to
				if given[to] && !same(x, joined.Values[at]) {
					return nil, clash(elementName(a.Name, indicesAt(joined.Dims, at)), x, joined.Values[at])
				}
				joined.Values[at] = x
			}
			given[to] = true
			joined.columns = append(joined.columns, indices)
		}
	}
	return joined, ""
}

func same(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }

func clash(element string, x, y float64) string {
	return strings.ReplaceAll(fmt.Sprintf("%v and %v", x, y), "NaN", "NA") + " for " + element
}

// elements returns the product of dims, or a number past any limit if that overflows.
func elements(dims []int) int {
	product := 1.0
	for _, size := range dims {
		product = min(product*float64(size), math.MaxInt>>10)
	}
	return int(product)
}

func appendMissing(values []float64, n int) []float64 {
	values = slices.Grow(values, n)
	for range n {
		values = append(values, math.NaN())
	}
	return values
}

// columnOffset returns the offset by row of the element with the given indices, which count from 1.
func columnOffset(dims, indices []int) int {
	offset := 0
	for i, index := range indices {
		offset = offset*dims[i] + index - 1
	}
	return offset
}

// indicesAt is the inverse of columnOffset.
func indicesAt(dims []int, offset int) []int {
	indices := make([]int, len(dims))
	for i, size := range slices.Backward(dims) {
		indices[i], offset = offset%size+1, offset/size
	}
	return indices
}

func elementName(name string, indices []int) string {
	if len(indices) == 0 {
		return name
	}
	return name + "[" + joinInts(indices, ",") + "]"
}

func shape(dims []int) string {
	if len(dims) == 0 {
		return "a single number"
	}
	return joinInts(dims, " x ")
}

func joinInts(list []int, separator string) string {
	texts := make([]string, len(list))
	for i, n := range list {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, separator)
}
