package sampler

import (
	"math"
	"slices"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/special"
)

// Prepare checks a move against a space, and returns the recipe for its kernel.
// The caller has already transformed the space if the move is [Move.Unconstrained].
// Direct and Gibbs need more than a density, so each target makes those itself.
func Prepare(move Move, space Space, warmup *int) (*Recipe, error) {
	if err := move.Check(); err != nil {
		return nil, err
	}
	recipe, err := chooseRecipe(move, space, warmup)
	if err != nil {
		return nil, err
	}
	return charged(recipe, move, space), nil
}

func chooseRecipe(move Move, space Space, warmup *int) (*Recipe, error) {
	switch {
	case move.Method == Direct:
		return nil, Refuse("sampler", "direct needs a generator of its own, and %s has none", space.describe())
	case move.Method == Gibbs:
		return nil, Refuse("sampler", "gibbs cannot be the kernel of a block; divide %s into smaller blocks", space.describe())
	case move.Method == Rejection:
		return prepareRejection(move, space)
	case move.Method == Slice:
		return prepareSlice(move, space), nil
	case move.Proposal != nil:
		return prepareProposal(move, space)
	}
	if move.Form == Independent {
		move.Method = Independence
	} else if move.Form == Increments && move.Method != Metropolis {
		move.Method = RandomWalk
	}
	return prepareTuned(move, space, warmup)
}

// Check refuses settings that are out of range, or that the sampler would ignore.
func (m Move) Check() error {
	if m.Method < Auto || m.Method > NUTS {
		return Refuse("sampler", "%v is not a sampler", m.Method)
	}
	if err := m.checkRanges(); err != nil {
		return err
	}
	if err := m.checkForm(); err != nil {
		return err
	}
	return m.checkRelevance()
}

func (m Move) checkRanges() error {
	switch {
	case !(m.TargetAcceptance >= 0 && m.TargetAcceptance < 1):
		return Refuse("target_acceptance", "%v is not between 0 and 1", m.TargetAcceptance)
	case m.SliceWidth < 0 || !special.IsFinite(m.SliceWidth):
		return Refuse("slice_width", "%v is not a positive width", m.SliceWidth)
	case m.LogConstant != nil && !special.IsFinite(*m.LogConstant):
		return Refuse("envelope_constant", "%v is not positive and finite", math.Exp(*m.LogConstant))
	case !allFiniteNumbers(m.Centre):
		return Refuse("centre", "%v is not finite", m.Centre)
	case !allFiniteNumbers(m.Matrix):
		return Refuse("matrix", "%v is not finite", m.Matrix)
	}
	return nil
}

func (m Move) checkForm() error {
	var fits bool
	switch m.Form {
	case FormByMethod:
		fits = true
	case Increments:
		fits = m.is(Auto, MetropolisHastings, Metropolis, RandomWalk)
	case Independent, AcceptReject:
		fits = m.is(Auto, MetropolisHastings, Independence)
	case Autoregressive:
		fits = m.is(Auto, MetropolisHastings)
	}
	switch {
	case !fits:
		return Refuse("form", "%v does not take the form %v; metropolis-hastings takes them all", m.Method, m.Form)
	case m.Proposal == nil && (m.Form == Autoregressive || m.Form == AcceptReject):
		return Refuse("proposal", "the form %v needs a proposal", m.Form)
	case m.Proposal == nil && m.LogConstant != nil:
		return Refuse("envelope_constant", "%g is a multiple of the proposal, and none is given", math.Exp(*m.LogConstant))
	}
	return nil
}

func (m Move) checkRelevance() error {
	given := m.Proposal != nil
	hastings := m.is(Auto, Metropolis, MetropolisHastings, RandomWalk, Independence)
	nuts := m.is(NUTS) || m.is(Auto) && !given
	for _, setting := range []struct {
		field     string
		set, used bool
		scope     string
	}{
		{"proposal", given, hastings || m.is(Rejection), "rejection and the Metropolis-Hastings samplers, for a whole target or one block"},
		{"centre", len(m.Centre) > 0, m.Form == Autoregressive, "the autoregressive form"},
		{"matrix", len(m.Matrix) > 0, m.Form == Autoregressive, "the autoregressive form"},
		{"envelope_constant", m.LogConstant != nil, m.is(Rejection) || m.Form == AcceptReject, "rejection and the accept-reject form"},
		{"transform", m.Transform, m.Unconstrained(), "samplers that run a Markov chain"},
		{"tune", m.Tune, hastings && (!given || m.form() == Increments), "random-walk increments"},
		{"target_acceptance", m.TargetAcceptance != 0, nuts || hastings && (!given || m.Tune), "nuts, built proposals, and given increments with tune set"},
		{"slice_width", m.SliceWidth != 0, m.is(Slice), "slice"},
		{"max_tree_depth", m.MaxTreeDepth != 0, nuts, "nuts"},
		{"metric", m.Metric != MetricBySize, nuts, "nuts"},
	} {
		if setting.set && !setting.used {
			return Refuse(setting.field, "%v would ignore this setting here; it applies to %s", m.Method, setting.scope)
		}
	}
	return nil
}

func (m Move) is(methods ...Method) bool { return slices.Contains(methods, m.Method) }

func (m Move) form() Form {
	switch {
	case m.Form != FormByMethod:
		return m.Form
	case m.Method == Independence:
		return Independent
	default:
		return Increments
	}
}

// proposalBurnIn is the default warm-up for a caller's proposal, about which
// nothing is known.
const proposalBurnIn = 1000

func prepareProposal(move Move, space Space) (*Recipe, error) {
	if err := checkDimension(move.Proposal, space); err != nil {
		return nil, err
	}
	if move.Method == Auto && move.Form == FormByMethod && !dist.IsSymmetric(move.Proposal) {
		return nil, Refuse("sampler", "%v is not symmetric about 0, so auto cannot tell what it is for: "+
			"choose random-walk for increments, independence for candidates, or rejection for an envelope", move.Proposal)
	}
	prepare := prepareCandidates
	if move.form() == Increments {
		prepare = prepareIncrements
	} else if move.form() == Autoregressive {
		prepare = prepareAutoregressive
	}
	recipe, err := prepare(move, space)
	if err != nil {
		return nil, err
	}
	recipe.BurnIn = proposalBurnIn
	if move.form() == Independent {
		recipe.Candidates = func() Source { return newSource(move.Proposal, space.Dim()) }
	}
	if move.Transform {
		recipe.Name += ", on the unconstrained scale"
	}
	return recipe, nil
}

func prepareSlice(move Move, space Space) *Recipe {
	return &Recipe{
		Name:   "slice sampling, a coordinate at a time",
		BurnIn: 2 * sliceWarmSteps,
		New: func(_ *Env, density Density, _ []float64) (Kernel, error) {
			return &coordinateSlice{slicer: newSlicer(space, move.SliceWidth), target: density}, nil
		},
	}
}

func allFiniteNumbers(xs []float64) bool {
	return !slices.ContainsFunc(xs, func(x float64) bool { return !special.IsFinite(x) })
}
