package drawcsv

import (
	"bytes"
	"encoding/csv"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
)

func TestLayout(t *testing.T) {
	var out strings.Builder
	w, err := NewWriter(&out, []string{"a[1,2]", "=1+1"}, 2, "")
	if err != nil {
		t.Fatal(err)
	}
	check(t, w.Write(1, 2, []float64{math.Inf(1), math.Inf(-1), math.NaN(), 12000000}))
	check(t, w.Write(0, 3, []float64{0.1, 0, 0.1, 0, 0.1, math.Copysign(0, -1)}))
	check(t, w.Finish())
	want := `.chain,.iteration,"a[1,2]",'=1+1
1,1,0.1,0
1,2,0.1,0
1,3,0.1,-0
2,1,Inf,-Inf
2,2,NaN,12000000
`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestDrawsReadBackExactlyAndInOrder(t *testing.T) {
	const chains, width = 3, 4
	rng := rand.New(rand.NewPCG(1, 2))
	var out bytes.Buffer
	folder := t.TempDir()
	w, err := NewWriter(&out, []string{"a", "b", "c", "d"}, chains, folder)
	if err != nil {
		t.Fatal(err)
	}
	w.room = 3 * blockSize // so that some text is held and some spilled
	w.texts = make([][]byte, 3)
	written := make([][]float64, chains)
	for range 200 {
		chain, count := rng.IntN(chains), rng.IntN(200)*(1+15*rng.IntN(2)*rng.IntN(2))
		values := make([]float64, count*width)
		for i := range values {
			if values[i] = math.Float64frombits(rng.Uint64()); i >= width && i/width%3 == 0 {
				values[i] = values[i-width]
			}
		}
		check(t, w.Write(chain, count, values))
		written[chain] = append(written[chain], values...)
	}
	if w.scratch == nil {
		t.Fatal("nothing was spilled")
	}
	check(t, w.Finish())
	w.Close()
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}

	rows, err := csv.NewReader(&out).ReadAll()
	check(t, err)
	rows = rows[1:]
	for chain, values := range written {
		for i := range len(values) / width {
			row := rows[0]
			rows = rows[1:]
			if row[0] != strconv.Itoa(chain+1) || row[1] != strconv.Itoa(i+1) {
				t.Fatalf("draw %d of chain %d is labelled %v", i+1, chain+1, row[:2])
			}
			for j, want := range values[i*width : (i+1)*width] {
				got, err := strconv.ParseFloat(row[2+j], 64)
				if err != nil || !sameBits(got, want) && !math.IsNaN(want) {
					t.Fatalf("%v was written as %s", want, row[2+j])
				}
			}
		}
	}
	if len(rows) > 0 {
		t.Errorf("%d rows too many", len(rows))
	}
}

func TestFormattingAllocatesNothingForAValue(t *testing.T) {
	w, values := normalDraws(t)
	w.texts = make([][]byte, 2)
	allocations := func(values []float64) float64 {
		return testing.AllocsPerRun(20, func() { _ = w.Write(0, len(values)/10, values) })
	}
	if half, whole := allocations(values[:len(values)/2]), allocations(values); whole > half {
		t.Errorf("%v allocations for a batch, and %v for half of it", whole, half)
	}
}

func BenchmarkWrite(b *testing.B) {
	w, values := normalDraws(b)
	for b.Loop() {
		check(b, w.Write(0, len(values)/10, values))
	}
	b.ReportMetric(float64(b.N*len(values))/b.Elapsed().Seconds(), "values/s")
}

func normalDraws(t testing.TB) (*Writer, []float64) {
	rng := rand.New(rand.NewPCG(3, 4))
	values := make([]float64, 10_000)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	w, err := NewWriter(io.Discard, make([]string, 10), 1, "")
	check(t, err)
	return w, values
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
