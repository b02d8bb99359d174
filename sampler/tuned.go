package sampler

import (
	"math"
	"slices"
)

// prepareTuned gives the recipe for a move that builds its own proposal in warm-up.
func prepareTuned(move Move, space Space, warmup *int) (*Recipe, error) {
	r := &tunedRecipe{move: move, space: space, length: openEnded, integer: slices.Contains(space.Integer, true)}
	if warmup != nil {
		r.length = *warmup
	}
	r.smooth = space.Smooth && !r.integer
	recipe, dim := &Recipe{New: r.newAuto}, space.Dim()
	switch {
	case move.MaxTreeDepth < 0 || move.MaxTreeDepth > deepestTree:
		return nil, Refuse("max_tree_depth", "%d is not from 1 to %d", move.MaxTreeDepth, deepestTree)
	case move.Metric < MetricBySize || move.Metric > LowRankMetric:
		return nil, Refuse("metric", "%d is not a known metric", move.Metric)
	case move.Metric == DenseMetric && dim > maxDenseDim:
		return nil, Refuse("metric", "a dense metric takes up to %d coordinates, and there are %d; use the low-rank one", maxDenseDim, dim)
	case move.Method == NUTS && !r.smooth:
		return nil, Refuse("sampler", "nuts needs continuous unknowns and a gradient; try auto or slice")
	case move.Method == NUTS:
		recipe.Name = "NUTS, with a metric learnt from draws and gradients"
	case move.Method == Independence && dim > maxModeDim:
		return nil, Refuse("sampler", "a tailored independence proposal takes up to %d coordinates, and there are %d; try auto", maxModeDim, dim)
	case move.Method == Independence:
		recipe.Name = "independence Metropolis-Hastings, from t distributions fitted to the target"
	case move.Method != Auto:
		recipe.Name = "random-walk Metropolis, with its scale and covariance tuned in warm-up"
		recipe.New = func(env *Env, density Density, start []float64) (Kernel, error) {
			return r.newWalk(env, density, start, r.length), nil
		}
	case r.smooth && (space.Conditional || dim > maxModeDim):
		recipe.Name = "Hamiltonian Monte Carlo, with a metric learnt from draws and gradients"
	case r.smooth:
		recipe.Name = "Hamiltonian Monte Carlo or a fitted proposal, whichever does better in warm-up"
	case space.Conditional || r.integer || dim > maxDenseWalk:
		recipe.Name = "slice sampling of each coordinate in turn"
		recipe.New = func(_ *Env, density Density, _ []float64) (Kernel, error) { return r.newSlice(density), nil }
	default:
		recipe.Name = "local moves, mixed with a tailored independence proposal if that pays in warm-up"
	}
	return recipe, nil
}

// tunedRecipe is what the chains of a tuned move share.
type tunedRecipe struct {
	move            Move
	space           Space
	length          int // of warm-up
	smooth, integer bool
	search          sharedSearch
}

// withoutGradient hides a gradient that the space does not vouch for.
type withoutGradient struct{ Density }

// findPeaks climbs from the chain's start and, unless NUTS was asked for, from scattered points.
func (r *tunedRecipe) findPeaks(env *Env, density Density, start []float64) (peaks []*peak, unfinished bool) {
	dim := len(start)
	scatter, canScatter := density.(Disperser)
	if !r.smooth {
		density = withoutGradient{density}
	}
	if r.space.Conditional || r.integer || !r.smooth && dim > maxRoughModeDim {
		return nil, false
	}
	own := approach(density, tamed(density, start))
	if dim > maxModeDim {
		return []*peak{own}, false
	}
	own = summit(env, density, own.onward(density))
	if !canScatter || r.move.Method == NUTS {
		return []*peak{own}, false
	}
	search := r.search.forSeed(env.Seed)
	modes, unfinished := search.find(env, density, scatter, own)
	if len(modes) == 0 {
		return []*peak{search.higherGround(env.Chain, own)}, false
	}
	return choosePeaks(density, own, modes, env.Chain), unfinished
}

func (r *tunedRecipe) newAuto(env *Env, density Density, start []float64) (Kernel, error) {
	peaks, unfinished := r.findPeaks(env, density, start)
	if r.hasOneSmoothMode(peaks) {
		if warped, mode := fitWarps(env, density.(Smooth), peaks[0]); warped != nil {
			inner := r.newAutoAt(env, warped, mode.x, []*peak{mode}, unfinished)
			return &warpedKernel{inner, warped, State{X: slices.Clone(mode.x)}, make([]float64, len(start))}, nil
		}
	}
	return r.newAutoAt(env, density, start, peaks, unfinished), nil
}

func (r *tunedRecipe) newAutoAt(env *Env, density Density, start []float64, peaks []*peak, unfinished bool) *autoKernel {
	dim := len(start)
	k := &autoKernel{env: env, target: density, space: r.space, method: r.move.Method, peaks: peaks, unfinished: unfinished}
	if len(k.peaks) > 0 && k.peaks[0].normal != nil {
		heaviest := slices.MaxFunc(k.peaks, byMass).logMass
		for _, p := range k.peaks {
			k.modes = append(k.modes, newTPart(p.normal, bodyDF(dim), max(math.Exp(p.logMass-heaviest), 0.01)))
		}
		k.modes = k.modes.normalised()
	}
	if dim <= maxModeDim {
		k.proposal = newTailoredProposal(r.space)
		k.jump = NewMH(density, k.proposal, dim)
		k.last, k.scratch, k.shares = make([]float64, dim), make([]float64, dim), make([]float64, len(k.modes))
	}
	if r.hasOneSmoothMode(peaks) && peaks[0].regular {
		k.fitGuide(density.(Smooth))
	}
	if k.guide == nil && r.worthTailoring(k.peaks) {
		k.tailor(k.modes)
	}
	if r.move.Method == Independence && k.modes != nil {
		return k // no pilot run is needed
	}
	length := r.length
	switch {
	case length != openEnded:
		length /= max(len(k.peaks), 1)
	case k.guide != nil:
		length = guidedWarmup
	case k.quality.excellent():
		length = briefWarmup
	}
	for i := range max(len(k.peaks), 1) {
		var p *peak
		if len(k.peaks) > 0 {
			p = k.peaks[i]
		}
		k.locals = append(k.locals, r.newLocal(env, density, start, p, length))
	}
	return k
}

// hasOneSmoothMode reports whether auto can study the target's shape from a single mode.
func (r *tunedRecipe) hasOneSmoothMode(peaks []*peak) bool {
	return r.smooth && r.move.Method == Auto && len(peaks) == 1 && peaks[0].normal != nil
}

// worthTailoring reports whether a proposal fitted at the peaks is needed, or might
// beat local moves. It cannot beat a gradient in many dimensions, or on a normal
// target in more than a very few.
func (r *tunedRecipe) worthTailoring(peaks []*peak) bool {
	switch {
	case len(peaks) == 0 || peaks[0].normal == nil || r.move.Method == NUTS:
		return false
	case len(peaks) > 1 || r.move.Method == Independence || !r.smooth:
		return true
	}
	return r.space.Dim() <= maxTailoredDim && (!peaks[0].close || r.space.Dim() <= 3)
}

// newLocal builds the local move for the neighbourhood of a peak, which may be nil.
func (r *tunedRecipe) newLocal(env *Env, density Density, start []float64, p *peak, length int) localMove {
	if smooth, ok := density.(Smooth); ok && r.smooth && r.move.Method != Independence {
		k := newTunedNUTS(env, smooth, r.space, r.move, length)
		if p != nil {
			k.startFrom(p)
		}
		return k
	}
	if len(start) == 1 && r.move.Method == Auto {
		return scalarSlice{r.newSlice(density)}
	}
	k := r.newWalk(env, density, start, length)
	if k.repeats = 2 * len(start); p != nil {
		k.startFrom(p)
	}
	return k
}

func (r *tunedRecipe) newWalk(env *Env, density Density, start []float64, length int) *tunedWalk {
	k := newTunedWalk(env, density, r.space, r.move.TargetAcceptance, length)
	copy(k.mean, start)
	// With little or no warm-up, the scales at the start are the best there will be.
	if !r.integer && !r.space.Conditional && len(start) <= maxDenseWalk {
		c := newClimber(density, start)
		c.probe()
		copy(k.metric.scale, c.scale)
	}
	return k
}

func (r *tunedRecipe) newSlice(density Density) *coordinateSlice {
	return &coordinateSlice{slicer: newSlicer(r.space, 0), target: density}
}

// scalarSlice is the local move in one dimension, where slice sampling is reversible
// and copes with heavier tails than a random walk does.
type scalarSlice struct{ *coordinateSlice }

func (scalarSlice) price() (effective, step float64) { return 5, 3 }
func (scalarSlice) String() string                   { return "slice sampling" }
