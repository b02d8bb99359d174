package program_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/program"
)

// formula is an expression for each lane, built in a graph and computed directly.
type formula struct {
	build func(g *expr.Graph, x []expr.Expr, lane int) expr.Expr
	value func(x []float64, lane int) float64
}

const inputs = 12

func leaf(rng *rand.Rand) formula {
	pick := func(index func(lane int) int) formula {
		return formula{
			func(_ *expr.Graph, x []expr.Expr, lane int) expr.Expr { return x[index(lane)%inputs] },
			func(x []float64, lane int) float64 { return x[index(lane)%inputs] },
		}
	}
	k := rng.IntN(inputs)
	data := func(lane int) float64 { return float64((lane*7+k)%5-1) / 2 }
	switch rng.IntN(4) {
	case 0:
		return pick(func(int) int { return k })
	case 1:
		return pick(func(lane int) int { return k + lane })
	case 2:
		return pick(func(lane int) int { return k + lane*lane })
	}
	return formula{
		func(_ *expr.Graph, _ []expr.Expr, lane int) expr.Expr { return expr.Const(data(lane)) },
		func(_ []float64, lane int) float64 { return data(lane) },
	}
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// Each pairs a use of the graph, chosen to meet its simplifications, with plain arithmetic.
var operations = []struct {
	build func(g *expr.Graph, a, b expr.Expr) expr.Expr
	value func(a, b float64) float64
}{
	{func(g *expr.Graph, a, b expr.Expr) expr.Expr { return g.Add(a, b.Times(0.5)).Plus(1) }, func(a, b float64) float64 { return a + b/2 + 1 }},
	{(*expr.Graph).Sub, func(a, b float64) float64 { return a - b }},
	{(*expr.Graph).Mul, func(a, b float64) float64 { return a * b }},
	{func(g *expr.Graph, a, b expr.Expr) expr.Expr { return g.Div(a, g.Square(b).Plus(1)) }, func(a, b float64) float64 { return a / (b*b + 1) }},
	{func(g *expr.Graph, a, _ expr.Expr) expr.Expr { return g.Square(a.Times(-0.5)) }, func(a, _ float64) float64 { return a * a / 4 }},
	{func(g *expr.Graph, a, _ expr.Expr) expr.Expr { return g.Unary(expr.Softplus, a) }, func(a, _ float64) float64 { return math.Log1p(math.Exp(a)) }},
	{func(g *expr.Graph, a, _ expr.Expr) expr.Expr { return g.Reciprocal(g.Exp(a).Plus(1).Times(2)) }, func(a, _ float64) float64 { return logistic(-a) / 2 }},
	{
		func(g *expr.Graph, a, b expr.Expr) expr.Expr {
			return g.Log(g.Mul(g.Unary(expr.Logistic, a), g.Unary(expr.Phi, b.Times(0.1)).Complement()))
		},
		func(a, b float64) float64 { return math.Log(logistic(a) * math.Erfc(b/10/math.Sqrt2) / 2) },
	},
	{
		func(g *expr.Graph, a, _ expr.Expr) expr.Expr {
			return g.Log(g.InverseSqrt(g.Square(g.Exp(a)).Times(3)))
		},
		func(a, _ float64) float64 { return -a - math.Log(3)/2 },
	},
	{
		func(g *expr.Graph, a, b expr.Expr) expr.Expr {
			return g.Binary(expr.Pow, g.Square(a).Plus(0.5), g.Unary(expr.Sin, b))
		},
		func(a, b float64) float64 { return math.Pow(a*a+0.5, math.Sin(b)) },
	},
	{func(g *expr.Graph, a, _ expr.Expr) expr.Expr { return g.Log(g.Square(a).Plus(1)) }, func(a, _ float64) float64 { return math.Log(a*a + 1) }},
	{func(g *expr.Graph, a, b expr.Expr) expr.Expr { return g.Binary(expr.Max, a, b) }, math.Max},
	{
		func(g *expr.Graph, a, b expr.Expr) expr.Expr { return g.Binary(expr.LogAddExp, a, b) },
		func(a, b float64) float64 { return math.Log(math.Exp(a) + math.Exp(b)) },
	},
	{
		func(g *expr.Graph, a, b expr.Expr) expr.Expr { return g.Mul(g.Unary(expr.Step, a.Plus(0.1)), b) },
		func(a, b float64) float64 { return b * math.Max(0, math.Copysign(1, a+0.1)) },
	},
}

func randomFormula(rng *rand.Rand, depth int) formula {
	if depth == 0 || rng.IntN(6) == 0 {
		return leaf(rng)
	}
	a, b, op, site := randomFormula(rng, depth-1), randomFormula(rng, depth-1), operations[rng.IntN(len(operations))], rng.Uint32()
	return formula{
		func(g *expr.Graph, x []expr.Expr, lane int) expr.Expr {
			left, right := a.build(g, x, lane), b.build(g, x, lane)
			g.Site = site
			return op.build(g, left, right)
		},
		func(x []float64, lane int) float64 { return op.value(a.value(x, lane), b.value(x, lane)) },
	}
}

// A random formula is summed over lanes, each of which may use the one before. The
// program must give the plain sum and its gradient, however that sum was rewritten.
func TestRandomSumsAndTheirGradients(t *testing.T) {
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 0))
		f, lanes, carry := randomFormula(rng, 3), []int{1, 4, 9, 40, 600}[seed%5], float64(seed%3/2)/2
		weight := func(lane int) float64 { return 1 + float64(lane%2*int(seed%2)) }
		plain := func(x []float64) (sum float64) {
			last := 0.0
			for lane := range lanes {
				last = f.value(x, lane) + carry*math.Sin(last)
				sum += weight(lane) * x[0] * last
			}
			return sum
		}

		g := expr.NewGraph(t.Context(), 1<<24)
		nodes, point, varying := make([]expr.Expr, inputs), make([]float64, inputs), []expr.ID{}
		for i := range nodes {
			nodes[i], point[i] = g.NewInput(expr.Reals, false), rng.NormFloat64()
			if i < inputs-3 {
				varying = append(varying, nodes[i].Node)
			}
		}
		var sum expr.Sum
		var last expr.Expr
		for lane := range lanes {
			own := f.build(g, nodes, lane)
			g.Site = 1
			last = g.Add(own, g.Unary(expr.Sin, last).Times(carry))
			sum.Add(g.Mul(nodes[0], last).Times(weight(lane)))
		}
		m := program.Compile(g, []expr.Expr{g.Fuse(g.Collect(&sum, true))}, varying).NewMachine(program.Unmetered)
		m.Fix(point)
		grad, want := make([]float64, len(varying)), plain(point)
		scale := float64(lanes) + math.Abs(want)
		if got := m.Gradient(point, grad); math.Abs(got-want) > 1e-11*scale || got != m.LogDensity(point) {
			t.Fatalf("seed %d: got %v and %v, want %v", seed, got, m.LogDensity(point), want)
		}
		for i := range grad {
			const h = 1e-6
			point[i] += h
			above := plain(point)
			point[i] -= 2 * h
			slope := (above - plain(point)) / (2 * h)
			if point[i] += h; !(math.Abs(grad[i]-slope) < 1e-6*(scale+math.Abs(slope))) {
				t.Fatalf("seed %d: slope %d is %v, want %v", seed, i, grad[i], slope)
			}
		}
		if n := testing.AllocsPerRun(10, func() { m.Gradient(point, grad) }); n > 0 {
			t.Fatalf("seed %d: an evaluation allocates %v times", seed, n)
		}
	}
}

func TestOnlyATrueZeroWinsOverInfinity(t *testing.T) {
	for _, lanes := range []int{1, 20} {
		g := expr.NewGraph(t.Context(), 1<<20)
		count, big := g.NewInput(expr.NonNegative, true), g.NewInput(expr.Reals, false)
		var outputs []expr.Expr
		for lane := range lanes {
			shifted := big.Plus(float64(lane))
			huge := g.Unary(expr.Cosh, shifted)
			g.Site = 1
			withZero := g.Mul(count, huge)
			g.Site = 2
			withUnderflow := g.Mul(g.Exp(shifted.Neg()), huge)
			g.Site = 3
			// The weight of the infinite input is 0 in the first lane only.
			sum := g.Add(g.Unary(expr.Cosh, big).Times(float64(lane)), count, big)
			outputs = append(outputs, withZero, withUnderflow, sum)
		}
		got := program.Compile(g, outputs, []expr.ID{count.Node, big.Node}).NewMachine(program.Unmetered).Eval([]float64{0, 1000})
		if got[0] != 0 || !math.IsNaN(got[1]) || got[2] != 1000 {
			t.Errorf("%d lanes: got %v, want 0, NaN and 1000", lanes, got[:3])
		}
	}
}
