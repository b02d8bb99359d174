package htmlreport

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hastings/hastings/diag"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/wire"
)

// fixture describes a run by the rule for its draws.
type fixture struct {
	names         []string
	chains, draws int
	fixed         bool
	// fill writes draw i of chain k, both from 0, over the draw before. It reports a divergence.
	fill func(rng *rand.Rand, k, i int, row []float64) (diverged bool)
}

// independent is a fixture of one value, x.
func independent(draws int, draw func(*rand.Rand) float64) fixture {
	return fixture{names: []string{"x"}, chains: 4, draws: draws, fill: func(rng *rand.Rand, _, _ int, row []float64) bool {
		row[0] = draw(rng)
		return false
	}}
}

func (f fixture) columns() (columns []*pb.Column) {
	for _, name := range f.names {
		columns = append(columns, &pb.Column{Name: name, Role: pb.ColumnRole_COLUMN_ROLE_MONITORED, Fixed: f.fixed})
	}
	return columns
}

func (f fixture) chain(k int) *pb.Draws {
	rng, row := rand.New(rand.NewPCG(7, uint64(k))), make([]float64, len(f.names))
	draws := &pb.Draws{Chain: uint32(k + 1), Iteration: 1, Count: uint32(f.draws), Values: &pb.Values{}}
	for i := range f.draws {
		if f.fill(rng, k, i, row) {
			draws.Divergent = append(draws.Divergent, uint64(i+1))
		}
		draws.Values.Values = append(draws.Values.Values, row...)
	}
	return draws
}

func (f fixture) run(t *testing.T) *Run {
	t.Helper()
	var columns []diag.Column
	for _, name := range f.names {
		columns = append(columns, diag.Column{Name: name, Fixed: f.fixed})
	}
	tracker, err := diag.NewTracker(diag.Config{Columns: columns, Chains: f.chains})
	check(t, err)
	run := &Run{Title: "test", Start: &pb.Start{Seed: 7}, Record: NewRecord(f.columns(), f.chains), TruthOf: "x"}
	for k := range f.chains {
		draws := f.chain(k)
		tracker.Add(k, draws.Values.Values)
		run.Record.Add(draws)
	}
	summary, err := tracker.Summary(t.Context())
	check(t, err)
	run.Summary = wire.Summary(summary, columns)
	return run
}

// first is the fixture's first value.
func (f fixture) first(t *testing.T) *value {
	run := f.run(t)
	return run.Record.value(0, run.Summary.Values[0])
}

func pointwise(logDensity func(float64) float64) LogDensity {
	return func(points []float64) (logs []float64, _ error) {
		for _, x := range points {
			logs = append(logs, logDensity(x))
		}
		return logs, nil
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

// find returns the plot's first layer of a shape and class.
func find(t *testing.T, p *plot, s shape, class string) layer {
	t.Helper()
	i := slices.IndexFunc(p.Layers, func(l layer) bool { return l.Shape == s && l.Class == class })
	if i < 0 {
		t.Fatalf("%s has no %s of class %s", p.Title, s, class)
	}
	return p.Layers[i]
}

func render(t *testing.T, run *Run) string {
	t.Helper()
	var text strings.Builder
	check(t, Write(&text, run))
	return text.String()
}

func wantText(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, text := range want {
		if !strings.Contains(got, text) {
			t.Errorf("%q is missing", text)
		}
	}
}
