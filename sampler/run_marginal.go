package sampler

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

func (k *keptStates) add(x, draw []float64, marginals []int) {
	if k.seen++; (k.seen-1)%k.stride != 0 {
		return
	}
	width := len(marginals) + len(x)
	if len(k.rows) == max(min(500, keptFloats/width), leastKeptStates)&^1 {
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
