package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/hastings/hastings/internal/special"
)

var specials = []float64{
	0, math.Copysign(0, -1), 1, -1, math.NaN(), math.Inf(1), math.Inf(-1), 5e-324, -5e-324, 1e-310, 0x1p-1022,
	math.MaxFloat64, -math.MaxFloat64, 709, 710, -709, -740, -745, -746, 1e-20, -1e-20, 40, -40, math.Sqrt2,
}

// elementwise pairs each function with its formula for one element, where d is
// what dst held before.
var elementwise = []struct {
	name    string
	ulps    float64
	run     func(dst, a, b []float64)
	formula func(d, a, b float64) float64
}{
	{"Fill", 0, func(d, _, _ []float64) { Fill(d, 3) }, func(_, _, _ float64) float64 { return 3 }},
	{"Affine", 0, func(d, a, _ []float64) { Affine(d, a, 0.5, 3) }, func(_, a, _ float64) float64 { return a/2 + 3 }},
	{"Add", 0, Add, func(_, a, b float64) float64 { return a + b }},
	{"Sub", 0, Sub, func(_, a, b float64) float64 { return a - b }},
	{"Mul", 0, Mul, func(_, a, b float64) float64 { return special.Product(a, b) }},
	{"PlainMul", 0, PlainMul, func(_, a, b float64) float64 { return a * b }},
	{"Div", 0, Div, func(_, a, b float64) float64 { return a / b }},
	{"AddProduct", 0, AddProduct, func(d, a, b float64) float64 { return d + float64(special.Product(a, b)) }},
	{"AddScaled", 0, func(d, a, _ []float64) { AddScaled(d, -1, a) }, func(d, a, _ float64) float64 { return d - a }},
	{"Reciprocal", 0, func(d, a, _ []float64) { Reciprocal(d, a) }, func(_, a, _ float64) float64 { return 1 / a }},
	{"Sqrt", 0, func(d, a, _ []float64) { Sqrt(d, a) }, func(_, a, _ float64) float64 { return math.Sqrt(a) }},
	{"Exp", 2, func(d, a, _ []float64) { Exp(d, a) }, func(_, a, _ float64) float64 { return math.Exp(a) }},
	{"Log", 2, func(d, a, _ []float64) { Log(d, a) }, func(_, a, _ float64) float64 { return special.Log(a) }},
	{"Logistic", 4, func(d, a, _ []float64) { Logistic(d, a) }, func(_, a, _ float64) float64 { return logistic(a, math.Exp(-math.Abs(a))) }},
	{"Softplus", 4, func(d, a, _ []float64) { Softplus(d, a) }, func(_, a, _ float64) float64 { return special.LogAddExp(a, 0) }},
	{"Slope", 4, func(d, a, _ []float64) { SumSoftplusSlope(d, a) }, func(_, a, _ float64) float64 { return logistic(a, math.Exp(-math.Abs(a))) }},
	{"LogGamma", 500, func(d, a, _ []float64) { LogGamma(d, a) }, func(_, a, _ float64) float64 { return special.LogGamma(a) }},
	{"Digamma", 500, func(d, a, _ []float64) { Digamma(d, a) }, func(_, a, _ float64) float64 { return digamma(a) }},
	{"LogPhi", 500, func(d, a, _ []float64) { LogPhi(d, a) }, func(_, a, _ float64) float64 { return special.LogPhi(a) }},
	{"Share", 4, func(d, a, b []float64) { SumLogAddExp(d, a, b) }, func(_, a, b float64) float64 { return logistic(a-b, math.Exp(-math.Abs(a-b))) }},
	{"LogAddExp", 4, LogAddExp, func(_, a, b float64) float64 { return special.LogAddExp(a, b) }},
}

func digamma(x float64) float64 {
	if x > 0 {
		return special.Digamma(x)
	}
	return math.NaN()
}

func TestSumLogAddExpMatchesTermByTerm(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{0, 1, 2, 3, 7, 3000} {
		a, b, want := randomValues(rng, n, 0), randomValues(rng, n, 0), 0.0
		for i := range a {
			if i%5 == 1 {
				a[i] = math.Inf(-1)
			}
			want += special.LogAddExp(a[i], b[i])
		}
		if got := SumLogAddExp(nil, a, b); math.Abs(got-want) > 1e-12*(1+math.Abs(want)) || got != SumLogAddExp(make([]float64, n), a, b) {
			t.Errorf("%d terms add up to %v, want %v", n, got, want)
		}
	}
}

// near allows an error of some units in the last place of size.
func near(got, want, ulps, size float64) bool {
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return got == want || math.IsNaN(got) && math.IsNaN(want)
	}
	size = math.Abs(size)
	return math.Abs(got-want) <= ulps*max(size-math.Nextafter(size, 0), 5e-324)
}

// randomValues mixes ordinary numbers with a share of special ones.
func randomValues(rng *rand.Rand, n int, share float64) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = rng.NormFloat64() * math.Exp(2*rng.NormFloat64())
		if rng.Float64() < share {
			v[i] = specials[rng.IntN(len(specials))]
		}
	}
	return v
}

func TestElementwiseMatchesFormula(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, f := range elementwise {
		for trial := range 71 * 60 {
			n := trial % 71
			dst, a, b := randomValues(rng, n+4, 0.2), randomValues(rng, n+4, 0.3), randomValues(rng, n+4, 0.3)
			dst = [][]float64{dst, a, b}[rng.IntN(3)]
			oldDst, oldA, oldB := slices.Clone(dst), slices.Clone(a), slices.Clone(b)
			f.run(dst[:n], a[:n], b[:n])
			for i, got := range dst {
				want := oldDst[i] // beyond n, nothing may change
				if i < n {
					want = f.formula(oldDst[i], oldA[i], oldB[i])
				}
				size := want
				if f.name == "LogAddExp" || f.ulps == 500 { // their terms can cancel
					size = max(math.Abs(want), 1)
				}
				if !near(got, want, f.ulps, size) {
					t.Fatalf("%s(%v, %v), element %d of %d = %v, want %v", f.name, oldA[i], oldB[i], i, n, got, want)
				}
			}
		}
	}
}

func TestKnownValues(t *testing.T) {
	for _, c := range []struct {
		f       func(dst, a []float64)
		x, want float64
	}{
		{Exp, 1, math.E}, {Log, 10, math.Ln10}, {Log, 5e-324, -1074 * math.Ln2}, {Softplus, 0, math.Ln2},
		{Softplus, -100, 3.720075976020836e-44}, {Logistic, -100, 3.720075976020836e-44}, {Softplus, 800, 800},
		{Logistic, math.Ln2, 2.0 / 3}, {LogGamma, 11, 15.104412573075516},
	} {
		got := []float64{c.x}
		if c.f(got, got); !near(got[0], c.want, 2, c.want) {
			t.Errorf("at %v: got %v, want %v", c.x, got[0], c.want)
		}
	}
	got := []float64{0, math.Inf(-1), 2}
	if Mul(got, got, []float64{math.NaN(), 0, 3}); !slices.Equal(got, []float64{0, 0, 6}) {
		t.Errorf("a zero factor did not win: %v", got)
	}
}

func TestReductionsMatchTermByTerm(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, f := range []struct {
		name  string
		floor float64 // the size of a term, for rounding, is at least this
		run   func(a, b []float64) float64
		term  func(a, b float64) float64
	}{
		{"Sum", 0, func(a, _ []float64) float64 { return Sum(a) }, func(a, _ float64) float64 { return a }},
		{"Dot", 0, Dot, special.Product},
		{"SumLog", 1, func(a, _ []float64) float64 { return SumLog(a) }, func(a, _ float64) float64 { return special.Log(a) }},
		{"SumSoftplus", 0, func(a, _ []float64) float64 { return SumSoftplus(a) }, func(a, _ float64) float64 { return special.LogAddExp(a, 0) }},
		{"SumSoftplusSlope", 0, func(a, b []float64) float64 { return SumSoftplusSlope(b, a) }, func(a, _ float64) float64 { return special.LogAddExp(a, 0) }},
	} {
		for trial := range 75 * 80 {
			n := trial % 75
			if n > 70 {
				n = []int{factorsPerLog, factorsPerLog + 1, 2500, 5003}[n-71]
			}
			a, b := randomValues(rng, n, 0), randomValues(rng, n, 0)
			switch rng.IntN(5) {
			case 0: // the largest factors that a product can meet
				Fill(a, []float64{0, math.Nextafter(2, 0)}[rng.IntN(2)])
			case 1:
				Fill(a, -200)
			case 2, 3:
				Mul(a, a, a)
			}
			for range min(n, rng.IntN(3)) {
				i := rng.IntN(n)
				a[i], b[i] = specials[rng.IntN(11)], specials[rng.IntN(11)]
			}
			var want, size float64
			for i := range a {
				want += f.term(a[i], b[i])
				size += math.Abs(f.term(a[i], b[i])) + f.floor
			}
			if got := f.run(a, b); !near(got, want, float64(n+4), size) {
				t.Fatalf("%s of %d elements = %v, want %v", f.name, n, got, want)
			}
		}
	}
}

func TestMatrixProducts(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	integers := func(n int) []float64 { // so that sums are exact in any order
		v := make([]float64, n)
		for i := range v {
			v[i] = float64(rng.IntN(99) - 49)
		}
		return v
	}
	for rows := range 71 {
		for columns := range 12 {
			m, x, r := integers(rows*columns), integers(columns+4), integers(rows+4)
			wantR, wantX := slices.Clone(r), slices.Clone(x)
			for k, v := range m {
				wantR[k%rows] += v * x[k/rows]
				wantX[k/rows] += v * r[k%rows]
			}
			gotR, gotX := slices.Clone(r), slices.Clone(x)
			MatVec(gotR[:rows], m, x[:columns])
			MatTVec(gotX[:columns], m, r[:rows])
			if !slices.Equal(gotR, wantR) || !slices.Equal(gotX, wantX) {
				t.Fatalf("%d by %d: got %v and %v, want %v and %v", rows, columns, gotR, gotX, wantR, wantX)
			}
		}
	}
}

func TestGatherAndScatter(t *testing.T) {
	rng, table := rand.New(rand.NewPCG(5, 5)), []float64{1, 2, 3, 4, 5}
	for n := range 70 {
		index, gathered, sums, want := make([]int32, n), make([]float64, n+1), make([]float64, 5), make([]float64, 5)
		for i := range index {
			index[i] = rng.Int32N(5)
			want[index[i]] += 2 * table[index[i]]
		}
		Gather(gathered[:n], table, index)
		if ScatterAdd(sums, index, 2, gathered[:n]); !slices.Equal(sums, want) || gathered[n] != 0 {
			t.Errorf("%v: gathered %v, and scattered %v", index, gathered, sums)
		}
	}
}

func TestIndicesOutOfRangePanic(t *testing.T) {
	panics := func(f func()) (did bool) {
		defer func() { did = recover() != nil }()
		f()
		return false
	}
	values, table := make([]float64, 37), make([]float64, 5, 100)
	for at := range values {
		for _, bad := range []int32{5, -1} {
			index := make([]int32, len(values))
			index[at] = bad
			if !panics(func() { Gather(values, table, index) }) {
				t.Errorf("the index %d at %d was used", bad, at)
			}
		}
	}
}

// avo hands out registers 16 to 31 when it runs short, and only AVX-512 has them.
func TestAssemblyKeepsToSixteenRegisters(t *testing.T) {
	text, err := os.ReadFile("avx2_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`\b[XYZ](1[6-9]|[23]\d)\b|AVX512`).Find(text); found != nil {
		t.Errorf("the assembly uses %s", found)
	}
}

func BenchmarkKernels(b *testing.B) {
	for _, n := range []int{10, 27, 1000} {
		dst, x, m := make([]float64, n), randomValues(rand.New(rand.NewPCG(4, 4)), n, 0), make([]float64, 10*n)
		Logistic(x, x)
		run := func(name string, f func()) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					f()
				}
			})
		}
		for _, f := range elementwise {
			run(f.name, func() { f.run(dst, x, x) })
		}
		run("Dot", func() { Dot(x, x) })
		index := make([]int32, n)
		for i := range index {
			index[i] = int32(i * 7 % n)
		}
		run("Gather", func() { Gather(dst, x, index) })
		run("SumLog", func() { SumLog(x) })
		run("SumSoftplus", func() { SumSoftplus(x) })
		run("MatVec", func() { MatVec(dst, m, x[:10]) })
		run("MatTVec", func() { MatTVec(dst[:10], m, x) })
	}
}
