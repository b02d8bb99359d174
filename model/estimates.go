package model

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
	"github.com/hastings/hastings/model/program"
	"github.com/hastings/hastings/model/syntax"
	"github.com/hastings/hastings/sampler"
)

// Estimates computes expressions, such as `beta[1] > 0`, from the values of a draw.
type Estimates struct{ code *program.Program }

// estimateLimits are far above what an expression over some draws needs.
var estimateLimits = Limits{MaxElements: 10_000_000, MaxNodes: 10_000_000}

// CompileEstimates compiles expressions in the BUGS language over columns with names like beta[2].
func CompileEstimates(ctx context.Context, expressions, columns []string) (*Estimates, error) {
	parsed, err := parseAll(expressions)
	if err != nil {
		return nil, err
	}
	return compileEstimates(ctx, parsed, columns)
}

func parseAll(expressions []string) ([]syntax.Expr, error) {
	parsed := make([]syntax.Expr, len(expressions))
	for i, text := range expressions {
		var err error
		if parsed[i], err = syntax.ParseExpr("estimate", text); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

func compileEstimates(ctx context.Context, parsed []syntax.Expr, columns []string) (_ *Estimates, err error) {
	defer expr.Recover(&err)
	g, values, err := graph.OverColumns(ctx, parsed, columns, estimateLimits.options())
	if err != nil {
		return nil, err
	}
	return &Estimates{program.Compile(g, values, nil)}, nil
}

// NewEvaluator returns a function, for one goroutine, that writes each expression's value at a draw.
func (e *Estimates) NewEvaluator() func(row, dst []float64) { return e.evaluator(program.Unmetered) }

func (e *Estimates) evaluator(meter program.Meter) func(row, dst []float64) {
	m := e.code.NewMachine(meter)
	return func(row, dst []float64) {
		m.Fix(row)
		copy(dst, m.Eval(nil))
	}
}

// PlanWithEstimates is like t.Plan, with a column more for each expression. The
// expressions may use any of the target's variables, monitored or not.
func PlanWithEstimates(ctx context.Context, t sampler.Target, req sampler.Request, expressions []string) (*sampler.Plan, error) {
	if len(expressions) == 0 {
		return t.Plan(ctx, req)
	}
	parsed, err := parseAll(expressions)
	if err != nil {
		return nil, err
	}
	req.Extras = graph.NamesIn(parsed)
	inner, err := t.Plan(ctx, req)
	if err != nil {
		return nil, err
	}
	names, shown := make([]string, len(inner.Columns)), len(inner.Columns)
	for i, c := range slices.Backward(inner.Columns) {
		if names[i] = c.Name; c.Role == sampler.Extra {
			shown = i
		}
	}
	estimates, err := compileEstimates(ctx, parsed, names)
	if err != nil {
		return nil, err
	}
	outer := *inner
	outer.Columns = slices.Clone(inner.Columns[:shown])
	for _, text := range expressions {
		outer.Columns = append(outer.Columns, sampler.Column{Name: text, Role: sampler.Estimated, Fixed: true})
	}
	outer.NewChain = func(env *sampler.Env) (*sampler.Chain, error) {
		chain, err := inner.NewChain(env)
		if err != nil {
			return nil, err
		}
		record, evaluate, row := chain.Record, estimates.evaluator(env), make([]float64, len(names))
		chain.Record = func(rng *rand.Rand, x, dst []float64) {
			record(rng, x, row)
			evaluate(row, dst[copy(dst, row[:shown]):])
		}
		return chain, nil
	}
	return &outer, nil
}
