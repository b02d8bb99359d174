package plan

import (
	"fmt"
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
	"github.com/hastings/hastings/sampler"
)

// update is one part of a Gibbs sweep.
type update struct {
	unknowns []int
	// how completes the sentence "Update x ...".
	how   string
	exact bool
	new   func(env *sampler.Env, state []float64) (sampler.Kernel, error)
}

// sweep builds the updates of a Gibbs sampler.
type sweep struct {
	*planner
	*neighbours
	updates []update
	// open says which unknowns have no update yet.
	open []bool
}

// maxEnumerated is the most values that an unknown is enumerated over, unless they
// are categories. Past it, a slice sampler needs fewer evaluations.
const maxEnumerated = 64

func (p *planner) newSweep() *sweep {
	return &sweep{planner: p, neighbours: p.findNeighbours(), open: slices.Clone(p.free)}
}

func (s *sweep) add(u update) {
	for _, k := range u.unknowns {
		s.open[k] = false
	}
	s.updates = append(s.updates, u)
}

func (s *sweep) openWhere(test func(graph.Unknown) bool) []int {
	return slices.DeleteFunc(s.freeWhere(test), func(k int) bool { return !s.open[k] })
}

// addRequested adds the blocks that the caller has set.
func (s *sweep) addRequested(blocks []sampler.Block) error {
	for i, b := range blocks {
		field := fmt.Sprintf("blocks[%d]", i)
		unknowns, err := s.selectUnknowns(field, b.Values)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(unknowns, func(k int) bool { return !s.open[k] }); at >= 0 {
			return sampler.Refuse(field, "%s is in an earlier block", s.Unknowns[unknowns[at]].Name())
		}
		wantsExact := b.Move.Method == sampler.Direct || b.Move.Method == sampler.Auto && b.Move.Proposal == nil
		if err := s.checkWhole(field, unknowns, wantsExact || b.Move.Unconstrained()); err != nil {
			return err
		}
		if wantsExact && (s.addJointNormal(unknowns) || s.addIfPlate(unknowns)) {
			continue
		}
		if b.Move.Method == sampler.Direct {
			return sampler.Refuse(field, "the full conditional of %s has no closed form that direct could draw from", s.describe(unknowns))
		}
		if err := s.addBlock(unknowns, b.Move); err != nil {
			return err
		}
	}
	return nil
}

// addIfPlate adds an exact update of some unknowns, if they are one plate that has one.
func (s *sweep) addIfPlate(unknowns []int) bool {
	plates := s.plates(unknowns)
	return len(plates) == 1 && s.addExact(plates[0])
}

// addAllAtOnce adds exact updates of all the unknowns, if these give independent draws.
func (s *sweep) addAllAtOnce(unknowns []int) bool {
	if s.uses(integrating) && s.addJointNormal(unknowns) {
		return true
	}
	joinsNodes := func(scope []int32) bool {
		return len(scope) > 1 && s.Unknowns[scope[0]].Random != s.Unknowns[scope[len(scope)-1]].Random
	}
	if slices.ContainsFunc(s.unknownsIn, joinsNodes) {
		return false
	}
	if slices.ContainsFunc(s.plates(unknowns), func(plate []unit) bool { return !s.addExact(plate) }) {
		s.updates, s.open = nil, slices.Clone(s.free)
		return false
	}
	return true
}

// isIndependent reports whether a sweep forgets the state before it.
func (s *sweep) isIndependent() bool {
	owners := make([]int, len(s.factors))
	for i, u := range s.updates {
		for _, f := range s.around(u.unknowns) {
			if owners[f] != 0 || !u.exact {
				return false
			}
			owners[f] = i + 1
		}
	}
	return !s.req.RandomScan || len(s.updates) < 2
}

// addJointNormal adds a joint draw of some unknowns, if they are jointly normal and that is affordable.
func (s *sweep) addJointNormal(unknowns []int) bool {
	factors := s.factorsAt(s.around(unknowns))
	if len(unknowns) < 2 || slices.ContainsFunc(unknowns, func(k int) bool { return !isUnbounded(s.Unknowns[k]) }) ||
		slices.ContainsFunc(factors, func(f factor) bool {
			return !f.isNormal() && (f.rewritten != nil || f.random.Distribution != bugs.Flat || f.random.Limits != nil)
		}) {
		return false
	}
	system, ok := s.completeSquare(unknowns, factors, &expr.Sum{}, largeBudget)
	if ok {
		s.addDraw(unknowns, s.drawJointly(system, len(unknowns)), "by one draw from their joint normal conditional")
	}
	return ok
}

func (s *sweep) addDraw(unknowns []int, draws []expr.Expr, how string) {
	code := s.compile(draws, nil)
	s.add(update{unknowns, how, true, func(env *sampler.Env, _ []float64) (sampler.Kernel, error) {
		return &exactDraw{unknowns, code.NewMachine(env)}, nil
	}})
}

// unit is the unknowns of one node that are yet to be updated, or a single element of them.
type unit []int

// plates divides some unknowns into sets of nodes that come from one statement and
// share no factor. Those are independent given the rest, and are updated at once.
func (s *sweep) plates(unknowns []int) (plates [][]unit) {
	for _, group := range s.byStatement(unknowns) {
		var units []unit
		for len(group) > 0 {
			n := 1
			for n < len(group) && s.Unknowns[group[n]].Random == s.Unknowns[group[0]].Random {
				n++
			}
			units, group = append(units, group[:n:n]), group[n:]
		}
		plates = append(plates, s.colour(units)...)
	}
	return plates
}

func (s *sweep) colour(units []unit) (plates [][]unit) {
	takenBy := map[int32]int{}
	for len(units) > 0 {
		var plate []unit
		mark := len(plates) + 1
		s.Spend(len(units) / 8)
		units = slices.DeleteFunc(units, func(u unit) bool {
			for _, k := range u {
				if slices.ContainsFunc(s.factorsOf[k], func(f int32) bool { return takenBy[f] == mark }) {
					return false
				}
			}
			for _, f := range s.around(u) {
				takenBy[f] = mark
			}
			plate = append(plate, u)
			return true
		})
		plates = append(plates, plate)
	}
	return plates
}

// addExact adds an exact draw of a plate, if there is one.
func (s *sweep) addExact(units []unit) bool {
	unknowns, nodes := slices.Concat(units...), make([]*graph.Random, len(units))
	isLeaf, isWhole, isFinite := true, true, true
	for i, u := range units {
		r := s.Unknowns[u[0]].Random
		own := s.factorsAt(s.around(u))
		_, states := s.states(u[0])
		nodes[i], isWhole = r, isWhole && len(u) == len(unknownsOf(r))
		isLeaf = isLeaf && len(own) == 1 && own[0].rewritten == nil && !r.Constrained && r.Distribution != bugs.Flat
		isFinite = isFinite && r.IsDiscrete() && (states <= maxEnumerated || r.Distribution == bugs.Categorical)
	}
	var draws []expr.Expr
	switch {
	case isLeaf && isWhole:
		for _, r := range nodes {
			draws = append(draws, s.drawFromPrior(r)...)
		}
		s.addDraw(unknowns, draws, "by drawing from the prior, as nothing depends on it")
		return true
	case isFinite:
		s.addPlate(unknowns, "by enumerating the full conditional", true, newEnumeration)
		return true
	case nodes[0].Shape == bugs.Vector:
		return s.addJointNormal(unknowns)
	case !s.uses(conjugacy) || nodes[0].IsDiscrete():
		return false
	}
	laws, family, ok := s.conjugate(nodes, s.logDensity(s.factorsAt(s.around(unknowns))))
	for i, law := range laws {
		if ok {
			draws = append(draws, s.ownPart(nodes[i], law.Draw(s.Builder))...)
		}
	}
	if ok {
		s.addDraw(unknowns, draws, fmt.Sprintf("by drawing from the conjugate %s conditional", family))
	}
	return ok
}

func (s *sweep) addPlate(unknowns []int, how string, exact bool, kernel func(*blockDensity) sampler.Kernel) {
	// A slice sampler would crawl near a pole at a bound, so bounded reals are transformed.
	b := s.newPlate(s.neighbours, unknowns, s.Unknowns[unknowns[0]].Random.IsScalar())
	s.add(update{unknowns, how, exact, func(env *sampler.Env, _ []float64) (sampler.Kernel, error) { return kernel(b.open(env)), nil }})
}

// addSlices adds slice updates of a plate. A simplex or a matrix is a block of its own.
func (s *sweep) addSlices(units []unit) error {
	if shape := s.Unknowns[units[0][0]].Random.Shape; shape == bugs.Proportions || shape == bugs.Precision {
		for _, u := range units {
			if err := s.addBlock(u, sampler.Move{Method: sampler.Slice}); err != nil {
				return err
			}
		}
		return nil
	}
	for element := 0; len(units) > 0; element++ {
		unknowns := make([]int, len(units))
		for i, u := range units {
			unknowns[i] = u[element]
		}
		s.addPlate(unknowns, "by slice sampling", false, func(p *blockDensity) sampler.Kernel {
			return sampler.NewBlock(p, len(unknowns), sampler.NewPlateSlice(p, p.space))
		})
		units = slices.DeleteFunc(units, func(u unit) bool { return len(u) == element+1 })
	}
	return nil
}

// addSingly gives some unknowns an update each: an exact one where there is one and that is allowed.
func (s *sweep) addSingly(unknowns []int, exact bool) error {
	for _, plate := range s.plates(unknowns) {
		if exact && s.addExact(plate) {
			continue
		}
		if err := s.addSlices(plate); err != nil {
			return err
		}
	}
	return nil
}

func (s *sweep) addBlock(unknowns []int, move sampler.Move) error {
	b, recipe, err := s.prepareBlock(unknowns, s.factorsAt(s.around(unknowns)), move, true)
	if err != nil {
		return err
	}
	s.add(update{unknowns, "by " + recipe.Name, false, func(env *sampler.Env, state []float64) (sampler.Kernel, error) {
		density, start := b.open(env), make([]float64, len(b.nodes))
		density.Enter(state, start)
		kernel, err := recipe.New(env, density, start)
		if err != nil {
			return nil, err
		}
		return sampler.NewBlock(density, len(start), kernel), nil
	}})
	return nil
}

// addClassical completes a textbook Gibbs sampler: linear blocks jointly, and all else a node at a time.
func (s *sweep) addClassical() error {
	if s.uses(conjugacy) {
		s.addJointNormal(slices.DeleteFunc(s.linearSet(false), func(k int) bool { return !s.open[k] }))
	}
	return s.addSingly(s.openWhere(anyUnknown), true)
}

// addAutomatic updates the given unknowns singly, those others that are conjugate
// exactly, and the rest as one smooth block, which copes with their correlations.
func (s *sweep) addAutomatic(singly []int, move sampler.Move) error {
	if err := s.addSingly(singly, true); err != nil {
		return err
	}
	// The parents of a node in the block join it. Apart they would mix slowly.
	above := s.NewAncestry()
	isAbove := func(k int) bool { return above.Has(s.Unknowns[k].Node) }
	if s.uses(conjugacy) {
		s.addJointNormal(slices.DeleteFunc(s.withoutMeansOfEffects(s.linearSet(false)), func(k int) bool { return !s.open[k] }))
	}
	var together []int
	for _, plate := range slices.Backward(s.plates(s.openWhere(anyUnknown))) {
		unknowns := slices.Concat(plate...)
		if slices.ContainsFunc(unknowns, isAbove) || !s.addExact(plate) {
			together = append(together, unknowns...)
			for _, k := range unknowns {
				above.Add(s.Unknowns[k].Random.Parents()...)
			}
		}
	}
	if slices.Sort(together); len(together) < 2 {
		return s.addSingly(together, false)
	}
	return s.addBlock(together, move)
}

// kernelFactory returns what builds one chain's sweep.
func (s *sweep) kernelFactory(randomScan bool) func(*sampler.Env, []float64) (sampler.Kernel, error) {
	updates := s.updates
	return func(env *sampler.Env, state []float64) (sampler.Kernel, error) {
		kernels := make([]sampler.Kernel, len(updates))
		for i, u := range updates {
			var err error
			if kernels[i], err = u.new(env, state); err != nil {
				return nil, err
			}
		}
		return sampler.NewGibbs(kernels, randomScan), nil
	}
}
