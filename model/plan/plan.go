// Package plan decides how to sample a model, and compiles that decision.
//
// A named sampler runs on the plain model. For auto, a series of rewrites first
// takes out of the chain whatever can be drawn exactly or integrated out.
package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/hastings/hastings/internal/spell"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
	"github.com/hastings/hastings/sampler"
)

// The rewrites, each of which a request can turn off.
const (
	formulas    = "formulas"
	statistics  = "sufficient-statistics"
	forward     = "forward"
	censoring   = "censoring"
	summing     = "sum-out"
	integrating = "integrate"
	conjugacy   = "conjugacy"
	nonCentring = "non-centre"
	shuffling   = "shuffle"
)

// Rewrites lists the names that [sampler.Request.Without] takes.
var Rewrites = []string{formulas, statistics, forward, censoring, summing, integrating, conjugacy, nonCentring, shuffling}

// gibbsBurnIn is the default number of warm-up sweeps.
const gibbsBurnIn = 500

// planner builds one plan. It uses up its graph.
type planner struct {
	*posterior
	plan   sampler.Plan
	req    sampler.Request
	starts *starts
	// marginalsOf is the element behind each of the plan's Marginals.
	marginalsOf []sampler.Element

	// whole is the block of all the unknowns, if one kernel moves them all. The
	// chain's state is then its coordinates, and otherwise the unknowns themselves.
	whole     *block
	newKernel func(env *sampler.Env, state []float64) (sampler.Kernel, []float64, error)

	// later guards the graph once chains are running, for what is compiled only when needed.
	later sync.Mutex
}

// New plans how to sample a model. It uses up the graph.
func New(g *graph.Graph, req sampler.Request) (plan *sampler.Plan, err error) {
	defer expr.Recover(&err)
	if err := checkRequest(req); err != nil {
		return nil, err
	}
	p := newPlanner(g, req)
	p.listVariables()
	p.describeData()
	if p.starts, err = p.readStarts(); err != nil {
		return nil, err
	}
	// The kernels come before the outputs, so that what is monitored cannot change a chain's path.
	if err := p.planKernel(); err != nil {
		return nil, err
	}
	if p.HasReduced {
		p.plan.Steps = slices.Insert(p.plan.Steps, 1, "Reduce normal nodes with linear means to their sufficient statistics.")
	}
	p.starts.compile()
	outputs, err := p.planColumns()
	if err != nil {
		return nil, err
	}
	marginals, err := p.planMarginals()
	if err != nil {
		return nil, err
	}
	recorder := p.compileOverState(p.complete(outputs))
	p.plan.ChainBytes = p.chainBytes
	p.plan.NewChain = func(env *sampler.Env) (*sampler.Chain, error) { return p.newChain(env, recorder, marginals) }
	return &p.plan, nil
}

func newPlanner(g *graph.Graph, req sampler.Request) *planner {
	p := &planner{req: req, plan: sampler.Plan{Warnings: slices.Clone(g.Warnings)}}
	p.posterior, g.Plain = newPosterior(g, p.uses(statistics)), !p.uses(formulas)
	return p
}

func checkRequest(req sampler.Request) error {
	for _, name := range req.Without {
		if !slices.Contains(Rewrites, name) {
			return sampler.Refuse("without", "%q is none of the rewrites %v%s", name, Rewrites, spell.Hint(name, Rewrites))
		}
	}
	return req.CheckSampler()
}

func (p *planner) uses(rewrite string) bool { return !slices.Contains(p.req.Without, rewrite) }

func (p *planner) say(format string, args ...any) {
	p.plan.Steps = append(p.plan.Steps, fmt.Sprintf(format, args...))
}

func (p *planner) planKernel() error {
	move := p.req.Move
	switch {
	case move.Method == sampler.Direct:
		return p.planDirect()
	case move.Method == sampler.Gibbs || len(p.req.Blocks) > 0 || p.req.RandomScan:
		return p.planSweep(func(s *sweep) error {
			if err := s.addRequested(p.req.Blocks); err != nil {
				return err
			}
			return s.addClassical()
		})
	case move.Method == sampler.Slice && move.SliceWidth == 0:
		return p.planSweep(func(s *sweep) error { return s.addSingly(s.freeWhere(anyUnknown), false) })
	case move.Method == sampler.Auto && move.Proposal == nil && move.Form == sampler.FormByMethod:
		return p.planAuto()
	}
	return p.planWhole()
}

// planDirect allows only plans whose draws are independent.
func (p *planner) planDirect() error {
	p.removeLeavesAndSay()
	return p.planSweep(func(s *sweep) error {
		if unknowns := s.freeWhere(anyUnknown); len(unknowns) > 0 && !s.addAllAtOnce(unknowns) {
			return sampler.Refuse("sampler", "the posterior of %s has no closed form that direct could draw from; use auto", p.describe(unknowns))
		}
		return nil
	})
}

func (p *planner) removeLeavesAndSay() {
	simulated, integrated := p.removeLeaves(p.uses(forward), p.uses(censoring))
	if p.uses(censoring) {
		integrated = append(integrated, p.integrateLatent()...)
	}
	if len(simulated) > 0 {
		p.say("Simulate %s forward, outside the chain, as no data depend on them.", p.describe(simulated))
	}
	if len(integrated) > 0 {
		p.say("Integrate the censored %s out, leaving the probability of each interval.", p.describe(integrated))
	}
}

func (p *planner) planAuto() error {
	p.removeLeavesAndSay()
	// This comes first, as a sum hides the walls of the factors in it.
	singly := p.findRough()
	if p.uses(summing) {
		if summed := append(p.sumOutCounts(), p.sumOut()...); len(summed) > 0 {
			p.say("Sum the discrete %s out, and draw them back for output.", p.describe(summed))
		}
	}
	if p.uses(shuffling) {
		if p.exchangeable = p.findExchangeable(); len(p.exchangeable) > 0 {
			p.say("Shuffle %s for output, as only their sorted values are used.", p.describe(slices.Concat(p.exchangeable...)))
		}
	}
	singly = slices.DeleteFunc(singly, func(k int) bool { return !p.free[k] })
	if p.uses(integrating) && len(singly) <= maxRoughWithIntegration {
		if integrated := p.integrateMixing(); len(integrated) > 0 {
			p.say("Integrate the conjugate %s out, and draw them back for output.", p.describe(integrated))
		}
		if integrated := p.integrateNormals(); len(integrated) > 0 {
			p.say("Integrate the jointly normal %s out, and draw them back for output.", p.describe(integrated))
		}
	}
	unknowns := p.freeWhere(anyUnknown)
	singly = slices.DeleteFunc(singly, func(k int) bool { return !p.free[k] })
	if len(singly) == 0 && len(unknowns) > 0 && !p.mayBeExact() {
		return p.planWhole()
	}
	s := p.newSweep()
	switch {
	case len(unknowns) == 0 || s.addAllAtOnce(unknowns):
	case len(singly) == 0:
		return p.planWhole()
	default:
		if err := s.addAutomatic(singly, p.req.Move); err != nil {
			return err
		}
	}
	return p.planSweepOf(s)
}

// maxRoughWithIntegration is the most unknowns that are updated singly beside an
// integral. Each of them then costs the whole of it.
const maxRoughWithIntegration = 4

// mayBeExact is a quick test that spares most large models a search for neighbours:
// conjugate posteriors are independent only if no factor joins two nodes.
func (p *planner) mayBeExact() bool {
	var uses []expr.Expr
	p.factors[len(p.factors)-1].eachUse(func(all ...expr.Expr) { uses = append(uses, all...) })
	nodes := map[*graph.Random]bool{}
	for _, id := range p.Reach(uses, nil) {
		if k, ok := p.Unknown(expr.Of(id)); ok {
			nodes[p.Unknowns[k].Random] = true
		}
	}
	return len(nodes) < 2
}

func (p *planner) planSweep(fill func(*sweep) error) error {
	s := p.newSweep()
	if err := fill(s); err != nil {
		return err
	}
	return p.planSweepOf(s)
}

func (p *planner) planSweepOf(s *sweep) error {
	p.describeSweep(s)
	if !s.isIndependent() {
		p.plan.BurnIn = gibbsBurnIn
	}
	p.starts.judgeByFactors()
	newSweep := s.kernelFactory(p.req.RandomScan)
	p.newKernel = func(env *sampler.Env, state []float64) (sampler.Kernel, []float64, error) {
		kernel, err := newSweep(env, state)
		return kernel, state, err
	}
	return nil
}

// planWhole moves all the unknowns with one kernel.
func (p *planner) planWhole() error {
	unknowns, move := p.freeWhere(anyUnknown), p.req.Move
	if len(unknowns) == 0 {
		return p.planSweep(func(*sweep) error { return nil })
	}
	if discrete := p.freeWhere(isDiscrete); len(discrete) > 0 && move.Method == sampler.NUTS {
		return sampler.Refuse("sampler", "nuts cannot move the discrete %s; use auto, or gibbs with a nuts block for the rest", p.describe(discrete))
	}
	if err := p.checkWhole("proposal", unknowns, move.Unconstrained()); err != nil {
		return err
	}
	b, recipe, err := p.prepareBlock(unknowns, p.factors, move, false)
	if err != nil {
		return err
	}
	p.whole, p.plan.BurnIn, p.starts.judge = b, recipe.BurnIn, b.judge
	exchangeable := p.exchangeableIn(b)
	p.say("Sample %s by %s.", p.describe(unknowns), recipe.Name)
	p.newKernel = func(env *sampler.Env, state []float64) (sampler.Kernel, []float64, error) {
		density, start := b.open(env), make([]float64, len(b.nodes))
		density.Enter(state, start)
		if recipe.Candidates != nil && len(p.starts.settable) == 0 {
			density.startAmong(rand.New(env.Stream("start among candidates")), recipe.Candidates(), start)
		}
		kernel, err := recipe.New(env, dispersedDensity{density, p.starts.newStarter(env), exchangeable}, start)
		return kernel, start, err
	}
	return nil
}

// prepareBlock compiles a block, and checks that a move suits it.
func (p *planner) prepareBlock(unknowns []int, factors []factor, move sampler.Move, inSweep bool) (*block, *sampler.Recipe, error) {
	written := factors
	nonCentres := (move.Method == sampler.Auto || move.Method == sampler.NUTS) && move.Proposal == nil && p.uses(nonCentring)
	if nonCentres {
		written = p.withEffectsAsSquares(factors)
	}
	b := p.newBlock(unknowns, written, move.Unconstrained())
	if b.space.Conditional = inSweep; nonCentres {
		var standardised []int
		if b, standardised = p.standardise(b, factors, p.starts.pilot); len(standardised) > 0 {
			p.say("Non-centre %s, each as far as its data leave it to the prior.", p.describe(standardised))
		}
	}
	p.compileBlock(b)
	recipe, err := sampler.Prepare(move, b.space, p.req.Warmup)
	return b, recipe, err
}
