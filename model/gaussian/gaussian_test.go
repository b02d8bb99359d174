package gaussian_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/gaussian"
	"github.com/hastings/hastings/model/program"
)

// problem is rows whose weights and some of whose coefficients are inputs, with their values.
type problem struct {
	*expr.Graph
	values   []float64
	unknowns []expr.ID
	rows     []expr.Row
}

func (p *problem) input(value float64) expr.Expr {
	p.values = append(p.values, value)
	return p.NewInput(expr.Reals, false)
}

func (p *problem) evaluate(outputs ...expr.Expr) []float64 {
	m := program.Compile(p.Graph, outputs, nil).NewMachine(program.Unmetered)
	m.Fix(p.values)
	return m.Eval(nil)
}

func newProblem(t *testing.T, unknowns int) *problem {
	p := &problem{Graph: expr.NewGraph(t.Context(), 1<<24)}
	for i := range unknowns {
		p.unknowns = append(p.unknowns, p.input(float64(i)-1.5).Node)
	}
	return p
}

func (p *problem) logIntegral(s *gaussian.System) float64 {
	var sum expr.Sum
	s.AddLogIntegral(&sum)
	return p.evaluate(p.Close(&sum))[0]
}

func TestSparseSystemsMatchDenseAlgebra(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		n := 1 + rng.IntN(8)
		p, rows := newProblem(t, n), n+rng.IntN(15)
		design, response := mat.NewDense(rows, n, nil), mat.NewVecDense(rows, nil)
		for i := range rows {
			weight, y := rng.ExpFloat64(), rng.NormFloat64()
			residual := expr.Const(-y)
			for j, id := range p.unknowns {
				a, coef := 1.0, expr.Const(1)
				if i >= n && rng.IntN(2) == 0 {
					// Some coefficients are 0 only at run time, as for a component that no label picks.
					a = float64(rng.IntN(4)-1) * rng.Float64()
					coef = p.input(a)
				}
				if i == j || i >= n && rng.IntN(3) == 0 {
					residual = p.Add(residual, p.Mul(coef, expr.Of(id)))
					design.Set(i, j, a*math.Sqrt(weight))
				}
			}
			response.SetVec(i, y*math.Sqrt(weight))
			p.rows = append(p.rows, expr.Row{Weight: p.input(weight), Residual: residual})
		}
		var precision mat.Dense
		var mean, misfit mat.VecDense
		precision.Mul(design.T(), design)
		if err := mean.SolveVec(design, response); err != nil {
			t.Fatal(err)
		}
		misfit.MulVec(design, &mean)
		misfit.SubVec(&misfit, response)

		s, ok := gaussian.Complete(p.Graph, p.unknowns, p.rows, 1<<20)
		if !ok {
			t.Fatalf("seed %d: no system", seed)
		}
		near := func(what string, got, want float64) {
			if !(math.Abs(got-want) < 1e-9*(1+math.Abs(want))) {
				t.Errorf("seed %d: %s is %v, want %v", seed, what, got, want)
			}
		}
		near("the log integral", p.logIntegral(s), -(math.Log(mat.Det(&precision))+mat.Dot(&misfit, &misfit))/2)
		for j, x := range p.evaluate(s.Solve(make([]expr.Expr, n))...) {
			near("the mean", x, mean.AtVec(j))
		}
		gap, standard := mat.NewVecDense(n, nil), mat.NewVecDense(n, p.evaluate(s.Standardise()...))
		gap.SubVec(mat.NewVecDense(n, p.values[:n]), &mean)
		near("the squared distance", mat.Dot(standard, standard), mat.Inner(gap, &precision, gap))
		for j, x := range p.evaluate(s.Solve(s.Standardise())...) {
			near("the round trip", x, p.values[j])
		}
	}
}

// As the effects' precision grows they merge with their mean, where X'X cancels to nothing.
func TestOnePrecisionMayDwarfAnother(t *testing.T) {
	const groups = 5
	p := newProblem(t, groups+1)
	tight, mean := p.input(1e18), expr.Of(p.unknowns[groups])
	for j, id := range p.unknowns[:groups] {
		p.rows = append(p.rows, expr.Row{Weight: expr.Const(1), Residual: expr.Of(id).Plus(-float64(j))}, expr.Row{Weight: tight, Residual: p.Sub(expr.Of(id), mean)})
	}
	s, _ := gaussian.Complete(p.Graph, p.unknowns, p.rows, 1<<20)
	if got, want := p.logIntegral(s), -(groups*math.Log(1e18)+math.Log(groups)+10)/2; math.Abs(got-want) > 1e-9 {
		t.Errorf("the log integral is %v, want %v", got, want)
	}
}

func TestRefusesWhatIsNotJointlyNormal(t *testing.T) {
	p := newProblem(t, 2)
	a, b, one := expr.Of(p.unknowns[0]), expr.Of(p.unknowns[1]), expr.Const(1)
	for name, extra := range map[string]expr.Row{
		"a product":              {Weight: one, Residual: p.Mul(a, b)},
		"an unknown in a weight": {Weight: p.Exp(a), Residual: b},
		"an undetermined one":    {Weight: one, Residual: a.Plus(1)},
	} {
		if _, ok := gaussian.Complete(p.Graph, p.unknowns, []expr.Row{{Weight: one, Residual: a}, extra}, 1<<20); ok {
			t.Errorf("%s was accepted", name)
		}
	}
}
