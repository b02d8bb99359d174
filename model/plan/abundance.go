package plan

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
)

// A Poisson count N that is seen only as the size of some binomials, as in an
// N-mixture model, is summed out in closed form. Write N = most + m, where most is
// the largest observation. The density is then its value at m = 0, times
// w^m/m!·P(m)/P(0), where w = λ·Π(1 - p) and P is a polynomial that the data fix.
// Written in falling factorials, P(m) = Σ c[k]·m(m-1)…(m-k+1), the infinite sum
// over m is the finite one exp(w)·Σ c[k]·w^k. To draw m back, pick a term k and
// add a Poisson(w) count.

// maxDegree is the most terms that such a sum may have.
const maxDegree = 3000

func isPoissonCount(u graph.Unknown) bool {
	return u.Random.Distribution == bugs.Poisson && u.Random.Limits == nil && !u.Random.Constrained
}

// sumOutCounts takes such counts out of the chain, and returns them.
func (p *posterior) sumOutCounts() (summed []int) {
	candidates := p.freeWhere(isPoissonCount)
	if len(candidates) == 0 {
		return nil
	}
	// A count that anything else depends on is entangled.
	entangled, places := p.NewAncestry(), map[int][]int32{}
	for i, f := range p.factors {
		r := f.random
		if k, ok := p.sizeOf(f); ok {
			places[k] = append(places[k], int32(i))
			entangled.Add(r.Params[0])
		} else if f.rewritten == nil && r.Distribution == bugs.Poisson && !r.Constrained {
			entangled.Add(r.Parents()...)
		} else {
			f.eachUse(entangled.Add)
		}
	}
	functions := series{}
	for i, f := range p.factors {
		if f.rewritten != nil || f.random == nil || f.random.IsObserved() {
			continue
		}
		k, _ := f.random.Unknowns()
		if _, is := slices.BinarySearch(candidates, k); !is || len(places[k]) == 0 || entangled.Has(p.Unknowns[k].Node) {
			continue
		}
		if marginal, ok := p.sumOutCount(functions, k, p.factorsAt(places[k])); ok {
			summed, p.factors[i].rewritten = append(summed, k), &marginal
			for _, place := range places[k] {
				p.factors[place] = factor{}
			}
		}
	}
	p.factors = slices.DeleteFunc(p.factors, func(f factor) bool { return f.random == nil })
	return summed
}

// sizeOf returns the unknown that is the size of a factor, if that is an observed binomial.
func (p *posterior) sizeOf(f factor) (int, bool) {
	if r := f.random; f.rewritten == nil && r.Distribution == bugs.Binomial && r.Limits == nil && r.Value[0].IsConst() {
		return p.Unknown(r.Params[1])
	}
	return 0, false
}

func (p *posterior) sumOutCount(functions series, k int, children []factor) (expr.Expr, bool) {
	prior := p.Unknowns[k].Random
	seen, degree := make([]float64, len(children)), 0.0
	p.Site = prior.Site()
	missed := prior.Params[0]
	for j, f := range children {
		seen[j], missed = f.random.Value[0].Offset, p.Mul(missed, f.random.Params[0].Complement())
		degree += seen[j]
	}
	slices.Sort(seen)
	most := expr.Const(seen[len(seen)-1])
	if degree -= most.Offset; degree > maxDegree {
		return expr.Expr{}, false
	}
	p.Spend(int(degree * degree / 50))
	args := append([]expr.Expr{missed}, termRatios(seen)...)
	var sum expr.Sum
	sum.Add(p.Call(functions.get(len(args), false), args...)[0])
	sum.Add(missed)
	sum.Add(p.RequireOrder(prior.Params[0], expr.Const(bugs.MaxShape)))
	prior.AddLogDensity(p.Builder, &sum, []expr.Expr{most})
	for _, f := range children {
		p.Site = f.random.Site()
		bugs.Law{Distribution: bugs.Binomial, Params: []expr.Expr{f.random.Params[0], most}}.AddLogDensity(p.Builder, &sum, f.random.Value)
	}
	p.remove([]int{k}, func() []expr.Expr {
		p.Site = prior.Site()
		unseen := bugs.Law{Distribution: bugs.Poisson, Params: []expr.Expr{missed}}.Draw(p.Builder)[0]
		return []expr.Expr{p.Add(most, p.Call(functions.get(len(args), true), args...)[0], unseen)}
	})
	return p.Close(&sum), true
}

// termRatios returns c[k]/c[k-1] for the observations, which are in increasing order.
func termRatios(seen []float64) []expr.Expr {
	most, logs := seen[len(seen)-1], []float64{0}
	for _, y := range seen[:len(seen)-1] {
		for a := most - y + 1; a <= most; a++ {
			// Multiplying by m + a takes the k-th falling factorial to the next, plus k + a times itself.
			logs = append(logs, math.Inf(-1))
			for k := len(logs) - 1; k >= 0; k-- {
				if logs[k] += math.Log(float64(k) + a); k > 0 {
					logs[k] = expr.Binaries[expr.LogAddExp].Value(logs[k], logs[k-1])
				}
			}
		}
	}
	ratios := make([]expr.Expr, len(logs)-1)
	for k := range ratios {
		ratios[k] = expr.Const(math.Exp(logs[k+1] - logs[k]))
	}
	return ratios
}

// series holds the functions of w and the ratios: the log of Σ c[k]·w^k/c[0], and a draw of k.
type series map[seriesKey]*expr.Function

type seriesKey struct {
	args   int
	random bool
}

func (s series) get(args int, random bool) *expr.Function {
	key := seriesKey{args, random}
	if s[key] == nil {
		s[key] = &expr.Function{Results: 1, Range: expr.NonNegative, Random: random, Integer: random, Cost: 20 + 2*args, New: func() expr.Routine {
			if random {
				return seriesTerm{}
			}
			return logSeries{}
		}}
	}
	return s[key]
}

// addTerms returns the log of the sum, and the mean of k over its terms.
func addTerms(w float64, ratios []float64) (logSum, mean float64) {
	term, sum, moment := 1.0, 1.0, 0.0
	for k, ratio := range ratios {
		term *= ratio * w
		if sum, moment = sum+term, moment+float64(k+1)*term; sum > 1e200 {
			logSum, term, moment, sum = logSum+math.Log(sum), term/sum, moment/sum, 1
		}
	}
	return logSum + math.Log(sum), moment / sum
}

type logSeries struct{}

func (logSeries) Forward(_ *rand.Rand, args, results []float64) {
	results[0], _ = addTerms(args[0], args[1:])
}

func (logSeries) Backward(args, _, weights, slopes []float64) {
	clear(slopes)
	if _, mean := addTerms(args[0], args[1:]); mean > 0 {
		slopes[0] = weights[0] * mean / args[0]
	}
}

type seriesTerm struct{}

func (seriesTerm) Forward(rng *rand.Rand, args, results []float64) {
	logSum, _ := addTerms(args[0], args[1:])
	k, logShare := 0, -logSum
	for u := rng.Float64() - math.Exp(logShare); u > 0 && k+1 < len(args); u -= math.Exp(logShare) {
		k++
		logShare += math.Log(args[k] * args[0])
	}
	results[0] = float64(k)
}
