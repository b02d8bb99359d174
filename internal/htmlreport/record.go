package htmlreport

import (
	"cmp"
	"math"
	"slices"
	"strings"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/special"
)

const (
	// recordBudget bounds the draws kept, over all values and chains. Thinned
	// draws take four numbers each, so the record stays within 128 MiB.
	recordBudget = 1 << 22
	// mostKept bounds the draws kept of one value, and leastKept those of one chain.
	mostKept  = 1 << 17
	leastKept = 128
	// mostDivergent bounds the divergent draws kept of one chain.
	mostDivergent = 128
)

// Record keeps what the plots need of a run of any length, in bounded memory.
// What it holds depends on each chain's draws, not on their batches or timing.
type Record struct {
	width   int
	columns []*pb.Column // those recorded
	places  []int        // their places in a draw
	chains  []chainRecord
}

// NewRecord returns an empty record of the monitored columns. If they are too
// many, it takes as many elements of each variable as it can.
func NewRecord(columns []*pb.Column, chains int) *Record {
	r := &Record{width: len(columns), chains: make([]chainRecord, chains)}
	seen, seniority := map[string]int{}, make([]int, len(columns))
	for i, column := range columns {
		if column.Role == pb.ColumnRole_COLUMN_ROLE_MONITORED {
			variable := variableOf(column.Name)
			seen[variable]++
			r.places, seniority[i] = append(r.places, i), seen[variable]
		}
	}
	slices.SortStableFunc(r.places, func(a, b int) int { return cmp.Compare(seniority[a], seniority[b]) })
	r.places = r.places[:min(len(r.places), max(recordBudget/(leastKept*chains), 1))]
	slices.Sort(r.places)
	for _, place := range r.places {
		r.columns = append(r.columns, columns[place])
	}
	values := len(r.places)
	capacity := max(min(recordBudget/max(values, 1), mostKept)/chains, leastKept) &^ 1
	for k := range r.chains {
		r.chains[k] = chainRecord{values: values, capacity: capacity, stride: 1, divergentStride: 1, nonFinite: make([]int, values)}
	}
	return r
}

func variableOf(element string) string {
	variable, _, _ := strings.Cut(element, "[")
	return variable
}

// Add takes the next draws of a chain.
func (r *Record) Add(draws *pb.Draws) {
	if len(r.places) == 0 {
		return
	}
	chain, values, row := &r.chains[draws.Chain-1], draws.Values.GetValues(), make([]float64, len(r.places))
	for i := range int(draws.Count) {
		for j, place := range r.places {
			row[j] = values[i*r.width+place]
		}
		chain.add(row)
		if _, diverged := slices.BinarySearch(draws.Divergent, draws.Iteration+uint64(i)); diverged {
			chain.addDivergent(row)
		}
	}
}

// align thins the chains alike, and returns those that have draws, by number.
func (r *Record) align() (numbers []int) {
	stride := 1
	for k := range r.chains {
		stride = max(stride, r.chains[k].stride)
	}
	for k := range r.chains {
		if chain := &r.chains[k]; chain.draws > 0 {
			for chain.stride < stride {
				chain.halve()
			}
			numbers = append(numbers, k)
		}
	}
	return numbers
}

// chainRecord divides a chain into spans of stride draws, and keeps a row for each.
type chainRecord struct {
	values, capacity int
	draws, stride    int
	// first holds each span's first draw. Once stride is above 1, low and high hold
	// its finite extremes, and opening holds the start of the chain unthinned.
	first, low, high, opening []float64
	diverged                  []bool
	nonFinite                 []int

	// divergent holds one in divergentStride of the divergent draws.
	divergent                    []float64
	divergences, divergentStride int
}

func (c *chainRecord) add(row []float64) {
	if c.draws&(c.stride-1) == 0 {
		if len(c.diverged) == c.capacity {
			c.halve()
		}
		c.first, c.diverged = append(c.first, row...), append(c.diverged, false)
		if c.stride > 1 {
			c.low, c.high = append(c.low, row...), append(c.high, row...)
		}
	}
	c.draws++
	last := len(c.first) - c.values
	for j, v := range row {
		if !special.IsFinite(v) {
			c.nonFinite[j]++
		} else if c.stride > 1 {
			c.low[last+j], c.high[last+j] = lower(c.low[last+j], v), higher(c.high[last+j], v)
		}
	}
}

// halve joins the spans in pairs.
func (c *chainRecord) halve() {
	if c.stride == 1 {
		c.low, c.high, c.opening = slices.Clone(c.first), slices.Clone(c.first), slices.Clone(c.first)
	}
	spans := len(c.diverged)
	joined := (spans + 1) / 2
	for i := range joined {
		a, b := 2*i, min(2*i+1, spans-1)
		c.diverged[i] = c.diverged[a] || c.diverged[b]
		for j := range c.values {
			to, left, right := i*c.values+j, a*c.values+j, b*c.values+j
			c.first[to], c.low[to], c.high[to] = c.first[left], lower(c.low[left], c.low[right]), higher(c.high[left], c.high[right])
		}
	}
	n := joined * c.values
	c.first, c.low, c.high, c.diverged, c.stride = c.first[:n], c.low[:n], c.high[:n], c.diverged[:joined], 2*c.stride
}

// addDivergent notes that the draw just added followed a divergence.
func (c *chainRecord) addDivergent(row []float64) {
	c.diverged[len(c.diverged)-1] = true
	if c.divergences%c.divergentStride == 0 {
		if len(c.divergent) == mostDivergent*c.values {
			for i := range mostDivergent / 2 {
				copy(c.divergent[i*c.values:], c.divergent[2*i*c.values:][:c.values])
			}
			c.divergent, c.divergentStride = c.divergent[:len(c.divergent)/2], 2*c.divergentStride
		}
		c.divergent = append(c.divergent, row...)
	}
	c.divergences++
}

// column picks value j from each of the rows.
func (c *chainRecord) column(rows []float64, j int) []float64 {
	picked := make([]float64, len(rows)/c.values)
	for i := range picked {
		picked[i] = rows[i*c.values+j]
	}
	return picked
}

// lower is the lesser of two numbers, of those that are finite.
func lower(a, b float64) float64 {
	if special.IsFinite(b) && (b < a || !special.IsFinite(a)) {
		return b
	}
	return a
}

func higher(a, b float64) float64 { return -lower(-a, -b) }

func whole(v float64) bool { return v == math.Trunc(v) && math.Abs(v) < 1<<52 }
