package client

import (
	"fmt"

	"github.com/hastings/hastings/diag"
	pb "github.com/hastings/hastings/gen/hastings/v1"
)

// Draw is one draw of a chain.
type Draw struct {
	// Values has a value for every column of the plan.
	Values  []float64
	columns map[string]int
}

// Value returns the value of a column, such as "beta[1]". It panics if the run has no such column.
func (d Draw) Value(name string) float64 {
	column, found := d.columns[name]
	if !found {
		panic(fmt.Sprintf("client: the run has no column %q", name))
	}
	return d.Values[column]
}

// Expectation estimates E[h(X)] and its Monte Carlo error while a run goes by,
// in a few kilobytes a chain. It is not safe for concurrent use.
type Expectation struct {
	h         func(Draw) float64
	columns   map[string]int
	estimator diag.Estimator
	batch     []float64
}

// NewExpectation returns an estimator of the mean of h, for one run.
func NewExpectation(h func(Draw) float64) *Expectation {
	return &Expectation{h: h, columns: map[string]int{}}
}

// Observe takes the next event of the run. It must be given them all, from the start.
func (e *Expectation) Observe(event *pb.SampleResponse) {
	for i, name := range Columns(event.GetStart()) {
		e.columns[name] = i
	}
	if draws := event.GetDraws(); draws != nil {
		e.batch = e.batch[:0]
		for row := range Rows(draws) {
			e.batch = append(e.batch, e.h(Draw{row, e.columns}))
		}
		e.estimator.Add(int(draws.Chain), e.batch...)
	}
}

// Estimate gives the estimate from the draws so far.
func (e *Expectation) Estimate() diag.Estimate { return e.estimator.Estimate() }
