package graph

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/syntax"
)

// OverColumns evaluates expressions whose variables are the columns of some draws,
// named like beta[2]. Column i is the graph's input i.
func OverColumns(ctx context.Context, expressions []syntax.Expr, columns []string, opts Options) (g *expr.Graph, values []expr.Expr, err error) {
	defer expr.Recover(&err)
	b := newBuilder(ctx, nil, opts, false)
	indices := make([][]int, len(columns))
	variables := make([]*Variable, len(columns))
	for i, column := range columns {
		var name string
		name, indices[i] = splitName(column)
		if v := b.variable(name); !v.hasDims || len(v.Dims) == len(indices[i]) {
			variables[i], v.hasDims, v.declared = v, true, finished
			v.Dims = append(v.Dims, make([]int, len(indices[i])-len(v.Dims))...)
			for k, index := range indices[i] {
				v.Dims[k] = max(v.Dims[k], index)
			}
		}
	}
	// One finished statement owns all the columns.
	b.statements = []*statement{{state: []progress{finished}}}
	for i, v := range variables {
		input := b.NewInput(expr.Reals, false)
		if v == nil {
			continue
		}
		if v.values == nil {
			size := b.sizeOf(v.Name, v.Dims)
			v.values, v.owners = make([]expr.Expr, size), make([]instance, size)
		}
		offset := 0
		for k, index := range indices[i] {
			offset = offset*v.Dims[k] + index - 1
		}
		v.values[offset], v.owners[offset] = input, instance{from: 1}
	}
	b.overColumns = true
	for _, node := range expressions {
		b.attempt(func() {
			value := resolver{builder: b}.resolve(node).eval(nil)
			if !value.IsScalar() {
				fail(node.Pos(), "%s has %d values, and an estimate must have one", syntax.Format(node), value.Len())
			}
			values = append(values, value.Scalar)
		})
	}
	return b.Graph.Graph, values, b.errors.Err()
}

var indexedColumn = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.+)\[([1-9]\d{0,8}(?:, ?[1-9]\d{0,8}){0,11})\]$`)
})

func splitName(column string) (name string, indices []int) {
	match := indexedColumn().FindStringSubmatch(column)
	if match == nil {
		return column, nil
	}
	for text := range strings.SplitSeq(match[2], ",") {
		index, _ := strconv.Atoi(strings.TrimSpace(text))
		indices = append(indices, index)
	}
	return match[1], indices
}

// NamesIn lists the names that some expressions use. A name has its subscripts where
// they are plain numbers, so that only what is needed has to be recorded.
func NamesIn(expressions []syntax.Expr) (names []string) {
	isComputed := func(e syntax.Expr) bool { _, plain := e.(*syntax.Number); return !plain }
	for _, e := range expressions {
		syntax.Walk(e, func(node syntax.Expr) bool {
			index := asIndex(node)
			if index == nil {
				return true
			}
			if _, isBuiltIn := builtInConstants[index.Name]; isBuiltIn {
				return true
			}
			if len(index.Subscripts) > 0 && !slices.ContainsFunc(index.Subscripts, isComputed) {
				names = append(names, syntax.Format(index))
			} else {
				names = append(names, index.Name)
			}
			return true
		})
	}
	return names
}
