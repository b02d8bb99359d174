package sampler

import (
	"context"
	"math"
	"math/rand/v2"
)

// keptStates holds every stride-th state of a chain, for marginal densities.
// When it is full it doubles the stride.
type keptStates struct {
	seen, stride int
	// A row has the value of each marginal, then the state.
	rows [][]float64
}

// The states of one chain take no more than keptFloats, unless the least number of them would.
const (
	keptFloats      = 1 << 21
	leastKeptStates = 32
)

func mostKeptStates(width int) int {
	return max(min(MarginalStates, keptFloats/max(width, 1)), leastKeptStates) &^ 1
}

func (k *keptStates) persist(a *Archive, width int) {
	count := len(k.rows)
	a.Count(&count, mostKeptStates(width))
	a.Count(&k.seen, math.MaxInt)
	a.Count(&k.stride, math.MaxInt)
	a.damaged = a.damaged || k.stride == 0
	if a.restoring && a.Holds(count, width) {
		for range count {
			k.rows = append(k.rows, make([]float64, width))
		}
	}
	for _, row := range k.rows {
		a.Floats(row)
	}
}

func (k *keptStates) add(x, draw []float64, marginals []int) {
	if k.seen++; (k.seen-1)%k.stride != 0 {
		return
	}
	width := len(marginals) + len(x)
	if len(k.rows) == mostKeptStates(width) {
		half := len(k.rows) / 2
		for i := range half {
			k.rows[i] = k.rows[2*i]
		}
		clear(k.rows[half:])
		k.rows, k.stride = k.rows[:half], 2*k.stride
	}
	row := make([]float64, 0, width)
	for _, column := range marginals {
		row = append(row, draw[column])
	}
	k.rows = append(k.rows, append(row, x...))
}

// marginals estimates each of the plan's marginal densities.
func (r *run) marginals(ctx context.Context) ([]Marginal, error) {
	// The chains take turns on this goroutine, so they share one core.
	shared := &turn{cores: r.opts.Cores}
	for _, c := range r.chains {
		c.env.ctx, c.env.turn = ctx, shared
	}
	var all []Marginal
	for i, column := range r.plan.Marginals {
		chains := make([]MarginalChain, len(r.chains))
		for k, c := range r.chains {
			chains[k].Chain = c.chain
			for _, row := range c.kept.rows {
				chains[k].States = append(chains[k].States, row[len(r.plan.Marginals):])
				chains[k].Values = append(chains[k].Values, row[i])
			}
		}
		rng := rand.New(r.chains[0].env.Stream("marginal"))
		err := shared.run(ctx, func() error {
			marginal, err := EstimateMarginal(rng, chains, i, r.opts.MarginalGrid)
			marginal.Name = r.plan.Columns[column].Name
			all = append(all, marginal)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}
