package htmlreport

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

func TestRecordIgnoresBatching(t *testing.T) {
	f := fixture{names: []string{"a", "b"}, chains: 64, draws: 5001, fill: func(rng *rand.Rand, _, _ int, row []float64) bool {
		row[0], row[1] = rng.NormFloat64(), rng.Float64()
		return row[1] < 0.1
	}}
	atOnce, inPieces, all := NewRecord(f.columns(), f.chains), NewRecord(f.columns(), f.chains), f.chain(0)
	atOnce.Add(all)
	for from := 0; from < f.draws; from += 37 {
		n := min(37, f.draws-from)
		inPieces.Add(&pb.Draws{Chain: 1, Iteration: uint64(from + 1), Count: uint32(n), Divergent: all.Divergent,
			Values: &pb.Values{Values: all.Values.Values[2*from:][:2*n]}})
	}
	if !reflect.DeepEqual(atOnce, inPieces) {
		t.Error("the records differ")
	}
	c := &atOnce.chains[0]
	if c.stride != 4 || len(c.diverged) != 1251 || len(c.divergent) > 2*mostDivergent || c.divergences != len(all.Divergent) {
		t.Fatalf("stride %d, %d spans, %d of %d divergences", c.stride, len(c.diverged), len(c.divergent)/2, c.divergences)
	}
	draws := c.column(all.Values.Values, 0)
	for i := range c.diverged {
		span := draws[4*i : min(4*i+4, f.draws)]
		if got, want := [3]float64{c.first[2*i], c.low[2*i], c.high[2*i]}, [3]float64{span[0], slices.Min(span), slices.Max(span)}; got != want {
			t.Fatalf("span %d has first, low and high %v, want %v", i, got, want)
		}
		if c.diverged[i] != (c.low[2*i+1] < 0.1) {
			t.Fatalf("span %d is wrongly marked %v", i, c.diverged[i])
		}
	}
	if most := slices.Max(c.column(c.divergent, 1)); most >= 0.1 {
		t.Errorf("a draw with b = %v is kept as divergent", most)
	}
}

func TestRecordOfTooManyValuesKeepsEveryVariable(t *testing.T) {
	var f fixture
	for i := range 20_000 {
		f.names = append(f.names, fmt.Sprintf("b[%d]", i+1))
	}
	f.names = append(f.names, "tau", ".energy")
	columns := f.columns()
	columns[len(columns)-1].Role = pb.ColumnRole_COLUMN_ROLE_TRACE
	r := NewRecord(columns, 4)
	if held := len(r.columns) * 4 * r.chains[0].capacity; held > recordBudget || held < recordBudget/2 {
		t.Errorf("the record can hold %d draws", held)
	}
	if last := r.columns[len(r.columns)-1].Name; last != "tau" {
		t.Errorf("the last column recorded is %s", last)
	}
}
