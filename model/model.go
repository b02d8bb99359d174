// Package model compiles a BUGS model and its data into a [sampler.Target].
//
// The stages are its subpackages: syntax parses the text, graph unrolls it over
// the data into the expressions of package expr, plan decides how to sample, and
// program turns the expressions that the plan needs into array operations.
package model

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/hastings/hastings/model/graph"
	"github.com/hastings/hastings/model/plan"
	"github.com/hastings/hastings/model/syntax"
	"github.com/hastings/hastings/sampler"
)

// Limits bounds the size of a model. A limit of 0 takes its default.
type Limits struct {
	// MaxElements limits the elements of all arrays together, and the passes through loops.
	MaxElements int
	// MaxNodes limits the operations that the model is compiled to, and the work of compiling them.
	MaxNodes int
}

// The default limits allow a regression with some millions of rows.
const (
	DefaultMaxElements = 100_000_000
	DefaultMaxNodes    = 200_000_000
)

func (l Limits) options() graph.Options {
	const most = 1<<31 - 1 // nodes are numbered in 32 bits
	return graph.Options{
		MaxElements: min(cmp.Or(l.MaxElements, DefaultMaxElements), most),
		MaxNodes:    min(cmp.Or(l.MaxNodes, DefaultMaxNodes), most),
	}
}

// Model is a checked model with its data. It is safe for concurrent use.
type Model struct {
	file   *syntax.File
	data   map[string]sampler.Array
	limits Limits
	// spare is the graph that checked the model. Planning uses a graph up, so only the first plan has it.
	spare atomic.Pointer[graph.Graph]
}

// Compile checks a model against its data, which it keeps and does not change.
// The name, such as model.bug, is for messages. Faults in the model are
// returned as a [syntax.ErrorList].
func Compile(ctx context.Context, name, text string, data map[string]sampler.Array, limits Limits) (*Model, error) {
	file, err := syntax.Parse(name, text)
	if err != nil {
		return nil, err
	}
	g, err := graph.Build(ctx, file, data, limits.options())
	if err != nil {
		return nil, err
	}
	m := &Model{file: file, data: data, limits: limits}
	m.spare.Store(g)
	return m, nil
}

// Rewrites lists the names that [sampler.Request.Without] takes.
func Rewrites() []string { return slices.Clone(plan.Rewrites) }

func (m *Model) graph(ctx context.Context, ignoreObservations bool) (*graph.Graph, error) {
	if g := m.spare.Swap(nil); g != nil && !ignoreObservations {
		g.SetContext(ctx)
		return g, nil
	}
	opts := m.limits.options()
	opts.IgnoreObservations = ignoreObservations
	return graph.Build(ctx, m.file, m.data, opts)
}

// Plan decides how to sample the model. The context must last as long as the plan is in use.
func (m *Model) Plan(ctx context.Context, req sampler.Request) (*sampler.Plan, error) {
	g, err := m.graph(ctx, req.Predictive == sampler.PriorPredictive)
	if err != nil {
		return nil, err
	}
	return plan.New(g, req)
}

// Joint gives the model's normalised log density over all its unknowns.
func (m *Model) Joint(ctx context.Context) (sampler.Space, sampler.Density, error) {
	g, err := m.graph(ctx, false)
	if err != nil {
		return sampler.Space{}, nil, err
	}
	return plan.Joint(g)
}
