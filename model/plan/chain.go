package plan

import (
	"math/rand/v2"
	"sync"

	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/program"
	"github.com/hastings/hastings/sampler"
)

// stateProgram computes some outputs from a chain's state.
type stateProgram struct{ *program.Program }

func (p *planner) compileOverState(outputs []expr.Expr) stateProgram {
	if p.whole == nil {
		return stateProgram{p.compile(outputs, nil)}
	}
	for i, e := range outputs {
		outputs[i] = p.whole.rewrite(e)
	}
	return stateProgram{p.compile(outputs, p.whole.nodes)}
}

// open returns a function for one chain. Its result is valid until its next call.
func (s stateProgram) open(meter program.Meter) func(rng *rand.Rand, state []float64) []float64 {
	m := s.NewMachine(meter)
	return func(rng *rand.Rand, state []float64) []float64 {
		m.Rand = rng
		m.Fix(state)
		return m.Eval(state)
	}
}

func (p *planner) newChain(env *sampler.Env, recorder stateProgram, marginals *marginals) (*sampler.Chain, error) {
	state, err := p.starts.find(env)
	if err != nil {
		return nil, err
	}
	kernel, x, err := p.newKernel(env, state)
	if err != nil {
		return nil, err
	}
	record := recorder.open(env)
	logDensity := sync.OnceValue(func() func(*rand.Rand, []float64) []float64 {
		var code stateProgram
		if err := p.withGraph(func() { code = p.compileOverState([]expr.Expr{p.logDensity(p.factors)}) }); err != nil {
			env.Abort(err)
		}
		return code.open(env)
	})
	return &sampler.Chain{
		Kernel: kernel, State: sampler.State{X: x, Stale: true},
		Record:      func(rng *rand.Rand, x, dst []float64) { copy(dst, record(rng, x)) },
		LogDensity:  func(x []float64) float64 { return program.Mass(logDensity()(nil, x)[0]) },
		Conditional: marginals.open(env),
	}, nil
}

// withGraph runs work that needs the graph, from any chain.
func (p *planner) withGraph(work func()) (err error) {
	p.later.Lock()
	defer p.later.Unlock()
	defer expr.Recover(&err)
	work()
	return nil
}
