package datafile

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// FuzzRead checks that any content gives either a refusal or arrays of their stated size.
func FuzzRead(f *testing.F) {
	for _, e := range slices.Concat(jsonExamples, rExamples, csvExamples, startExamples, drawExamples) {
		f.Add([]byte(e.text))
	}
	opts := Options{MaxElements: 1000}
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, name := range []string{"data", "data.csv", "data.json", "data.R"} {
			sets, err := ReadStarts(name, content, opts)
			checkRefusal(t, err)
			set, err := Read(name, content, opts)
			if checkRefusal(t, err); err == nil {
				sets = append(sets, set)
			}
			for _, set := range sets {
				for _, a := range set.Arrays {
					if !isName(a.Name) || len(a.Values) != elements(a.Dims) || len(a.Values) > opts.MaxElements {
						t.Errorf("%s: %q has %d values and dimensions %v", name, a.Name, len(a.Values), a.Dims)
					}
				}
			}
		}
		draws, err := ReadDraws("draws.csv", content, opts)
		if checkRefusal(t, err); err == nil {
			for _, chain := range draws.Chains {
				if len(chain) == 0 || len(chain)%len(draws.Names) != 0 {
					t.Errorf("a chain has %d values for %d names", len(chain), len(draws.Names))
				}
			}
		}
		_, err = ParseAssignment("x=" + strings.ReplaceAll(string(content), ":", " ")) // a long range is slow, not wrong
		checkRefusal(t, err)
	})
}

func checkRefusal(t *testing.T, err error) {
	t.Helper()
	if _, ok := errors.AsType[*Error](err); err != nil && (!ok || strings.ContainsAny(err.Error(), "\x1b\n")) {
		t.Errorf("error %q is not a one-line *Error", err)
	}
}

// largeFiles returns one matrix of ten columns in each format, by file name.
func largeFiles(rows int) map[string][]byte {
	rng := rand.New(rand.NewPCG(1, 2))
	lines := make([]string, rows)
	for i := range lines {
		cells := make([]string, 10)
		for j := range cells {
			cells[j] = fmt.Sprint(rng.NormFloat64())
		}
		lines[i] = strings.Join(cells, ",")
	}
	return map[string][]byte{
		"data.json": []byte(`{"X":[[` + strings.Join(lines, "],[") + "]]}"),
		"data.csv":  []byte("X[1],X[2],X[3],X[4],X[5],X[6],X[7],X[8],X[9],X[10]\n" + strings.Join(lines, "\n")),
		"data.txt":  fmt.Appendf(nil, "list(X = structure(.Data = c(%s), .Dim = c(%d, 10)))", strings.Join(lines, ",\n"), rows),
	}
}

func TestFormatsAgreeWithoutAllocatingForEachNumber(t *testing.T) {
	const rows = 10_000 // far more than the sample from which the layout is judged
	var want string
	for name, content := range largeFiles(rows) {
		var set *Set
		var err error
		allocations := testing.AllocsPerRun(1, func() { set, err = Read(name, content, Options{}) })
		if err != nil {
			t.Fatal(err)
		}
		if allocations > 2*rows {
			t.Errorf("%s: %v allocations for %d numbers", name, allocations, 10*rows)
		}
		if got := describe(set); want == "" {
			want = got
		} else if got != want {
			t.Errorf("%s differs from another format", name)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for name, content := range largeFiles(100_000) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Read(name, content, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
