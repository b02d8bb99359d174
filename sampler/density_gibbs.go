package sampler

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/dist"
)

// gibbsBurnIn is the default warm-up of a sweep whose blocks need no tuning.
const gibbsBurnIn = 500

// closedForms gives the distribution of coordinate i given the rest of x.
type closedForms func(x []float64, i int) (dist.Univariate, error)

// knownConditional is a full conditional that can be drawn exactly.
type knownConditional struct {
	coords []int
	// draw writes new values for the coordinates. If it is nil there is one
	// coordinate, whose conditional has a closed form.
	draw func(rng *rand.Rand, x, dst []float64)
}

func (t *densityTarget) hasClosedForm(i int) bool {
	place, ok := t.owner[i]
	return ok && t.conditionals[place].draw == nil
}

func (t *densityTarget) addConditional(c knownConditional) {
	for _, i := range c.coords {
		t.owner[i] = len(t.conditionals)
	}
	t.conditionals = append(t.conditionals, c)
}

// withinBounds truncates a conditional to its variable's bounds, if they are tighter.
func withinBounds(u dist.Univariate, lower, upper float64) dist.Univariate {
	if from, to := u.Support(); from < lower || to > upper {
		if truncated, err := dist.Truncate(u, lower, upper); err == nil {
			return truncated
		}
	}
	return u
}

// exactUpdate replaces some coordinates by a draw from their full conditional.
type exactUpdate struct {
	knownConditional
	density *plainDensity
	values  []float64
}

func (k *exactUpdate) Step(rng *rand.Rand, s *State, t *Transition) error {
	space := &k.density.space
	k.density.env.Spend(k.density.cost)
	if k.draw != nil {
		k.draw(rng, s.X, k.values)
	} else {
		i := k.coords[0]
		u, err := k.density.closedForm(s.X, i)
		if err != nil {
			return Refuse("target", "the conditional of %s at %s: %v", space.Names[i], space.describePoint(s.X), err)
		}
		if from, to := u.Support(); from < space.Lower[i] || to > space.Upper[i] {
			k.values[0] = dist.RandBetween(rng, u, space.Lower[i], space.Upper[i])
		} else {
			k.values[0] = u.Rand(rng)
		}
	}
	for j, i := range k.coords {
		if !space.holds(i, k.values[j]) {
			return Refuse("target", "the conditional of %s at %s gave %g, which is outside its support",
				space.Names[i], space.describePoint(s.X), k.values[j])
		}
		s.X[i] = k.values[j]
	}
	t.Acceptance, t.Accepted = 1, true
	return nil
}

func (k *exactUpdate) Persist(*Archive) {}

// densitySweep collects the blocks of a Gibbs sampler on a density target.
type densitySweep struct {
	*densityPlan
	warmup  *int
	covered []bool
	// linked has the same label for proportions of a simplex that a path of blocks joins.
	linked []int
	blocks []func(env *Env, whole *view, start []float64) (Kernel, error)
}

func (p *densityPlan) planGibbs(req Request) error {
	if req.Move.Proposal != nil {
		return Refuse("proposal", "gibbs has no proposal of its own; give %v to a block", req.Move.Proposal)
	}
	scan := "each block in turn"
	if req.RandomScan {
		scan = "blocks picked at random"
	}
	p.BurnIn, p.Steps = gibbsBurnIn, []string{"Gibbs sampling, which updates " + scan + "."}
	n := p.space.Dim()
	sweep := &densitySweep{densityPlan: p, warmup: req.Warmup, covered: make([]bool, n), linked: allCoordinates(n)}
	for _, b := range req.Blocks {
		coords, err := p.selectCoordinates("blocks", b.Values)
		if err != nil {
			return err
		}
		if err := sweep.add(coords, b.Move); err != nil {
			return err
		}
	}
	if err := sweep.addRest(req.Move); err != nil {
		return err
	}
	const mostSteps = 12
	if more := len(p.Steps) - mostSteps; more > 1 {
		p.Steps = append(p.Steps[:mostSteps], fmt.Sprintf("There are %d more blocks.", more))
	}
	p.newKernel = func(env *Env, whole *view, start []float64) (Kernel, error) {
		kernels := make([]Kernel, len(sweep.blocks))
		for i, build := range sweep.blocks {
			var err error
			if kernels[i], err = build(env, whole, start); err != nil {
				return nil, err
			}
		}
		return NewGibbs(kernels, req.RandomScan), nil
	}
	return nil
}

// addRest gives a block to each coordinate that the caller's blocks left out: an
// exact draw if there is one, and otherwise a slice update. Auto keeps the real
// coordinates that have no exact draw together.
func (g *densitySweep) addRest(move Move) error {
	if g.space.simplex() {
		return g.addSimplexPairs()
	}
	for _, c := range g.conditionals {
		if !slices.ContainsFunc(c.coords, func(i int) bool { return g.covered[i] }) {
			g.addExact(c)
		}
	}
	var together []int
	for i, covered := range g.covered {
		if covered {
			continue
		}
		if move.Method == Auto && !g.space.Integer[i] {
			together = append(together, i)
		} else if err := g.add([]int{i}, Move{Method: Slice}); err != nil {
			return err
		}
	}
	if len(together) == 0 {
		move.Method = Gibbs
		return move.Check()
	}
	return g.add(together, move)
}

// addSimplexPairs lets neighbouring proportions trade, since none can move alone.
// It skips a pair only if the blocks so far already let mass pass between the two.
func (g *densitySweep) addSimplexPairs() error {
	move := Move{Method: Slice}
	if g.alpha != nil {
		move.Method = Direct
	}
	for i := range g.space.Dim() - 1 {
		if g.linked[i] == g.linked[i+1] {
			continue
		}
		if err := g.add([]int{i, i + 1}, move); err != nil {
			return err
		}
	}
	return nil
}

func (g *densitySweep) add(coords []int, move Move) error {
	if err := move.Check(); err != nil {
		return err
	}
	slices.Sort(coords)
	names := g.space.subspace(coords).describe()
	switch {
	case len(coords) == 0:
		return Refuse("blocks", "a block names no values")
	case g.space.simplex() && len(coords) == 1:
		return Refuse("blocks", "%s cannot move alone, as the proportions sum to 1; a block needs two or more", names)
	}
	if move.Method == Direct || move.Method == Auto && move.Proposal == nil {
		if c, ok := g.exactFor(coords); ok {
			g.addExact(c)
			move.Method = Direct
			return move.Check()
		}
	}
	switch {
	case move.Method == Direct:
		return Refuse("blocks", "the conditional of %s has no exact draw; choose another sampler for that block", names)
	case g.space.simplex() && !move.Unconstrained():
		return Refuse("blocks", "a proposal for %s would leave the support, a simplex; set transform", names)
	}
	return g.addKernel(coords, move)
}

func (g *densitySweep) addKernel(coords []int, move Move) error {
	chart, free := g.newChart(coords, move.Unconstrained())
	free.Smooth = g.hasGradient && !slices.Contains(free.Integer, true)
	if move.Method == Auto && move.Proposal == nil && slices.Contains(free.Integer, true) {
		move.Method = Slice
	}
	recipe, err := g.prepare(move, free, g.warmup)
	if err != nil {
		return err
	}
	g.BurnIn = max(g.BurnIn, recipe.BurnIn)
	g.note(coords, recipe.Name)
	g.blocks = append(g.blocks, func(env *Env, whole *view, start []float64) (Kernel, error) {
		part, z := &view{density: whole.density, chart: chart, x: whole.x, grad: whole.grad}, make([]float64, free.Dim())
		part.Enter(start, z)
		kernel, err := recipe.New(env, offer(part, free), z)
		if err != nil {
			return nil, err
		}
		return NewBlock(part, len(z), kernel), nil
	})
	return nil
}

func (g *densitySweep) exactFor(coords []int) (knownConditional, bool) {
	if place, ok := g.owner[coords[0]]; ok && slices.Equal(g.conditionals[place].coords, coords) {
		return g.conditionals[place], true
	}
	if g.alpha != nil {
		return dirichletShares(g.alpha, coords), true
	}
	return knownConditional{}, false
}

func (g *densitySweep) addExact(c knownConditional) {
	g.note(c.coords, "an exact draw from the full conditional")
	g.blocks = append(g.blocks, func(_ *Env, whole *view, _ []float64) (Kernel, error) {
		return &exactUpdate{knownConditional: c, density: whole.density, values: make([]float64, len(c.coords))}, nil
	})
}

// note records that a block updates the coordinates, and how.
func (g *densitySweep) note(coords []int, how string) {
	g.Steps = append(g.Steps, fmt.Sprintf("Update %s by %s.", g.space.subspace(coords).describe(), how))
	for _, i := range coords {
		g.covered[i] = true
		if from, to := g.linked[i], g.linked[coords[0]]; from != to && g.space.simplex() {
			for j := range g.linked {
				if g.linked[j] == from {
					g.linked[j] = to
				}
			}
		}
	}
}
