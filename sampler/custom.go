package sampler

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hastings/hastings/dist"
	"github.com/hastings/hastings/internal/special"
)

// Custom is a [Target] that a Go program states. A point x holds the elements of
// all the variables in order, each array by row.
//
// Chains call the functions from several goroutines at once. They must not change
// or keep x, and are never given a point outside the bounds.
type Custom struct {
	// Variables names the coordinates. If empty, there is one real number, x.
	Variables []Parameter
	// LogDensity is the log density up to a constant. NaN counts as no mass. It may
	// be nil if Gradient is given, or if Conditionals cover every coordinate.
	LogDensity func(x []float64) float64
	// Gradient returns the same as LogDensity, and writes its gradient. NUTS needs it.
	Gradient func(x, grad []float64) float64
	// Start writes a random start. If it is nil, starts are scattered within the bounds.
	Start func(rng *rand.Rand, x []float64)
	// Conditionals are exact updates for Gibbs sampling, which Auto then chooses.
	Conditionals []FullConditional
}

// Parameter is a scalar or an array of a [Custom] target.
type Parameter struct {
	Name string
	Dims []int // empty for a scalar
	// Lower and Upper bound every element, inclusively. Nil means no bound; see [Bound].
	Lower, Upper *float64
	Integer      bool
}

// Bound returns a value for the Lower or Upper of a [Parameter].
func Bound(value float64) *float64 { return &value }

// FullConditional is the distribution of some values given all the others. It has
// either a Family and Params, or Draw.
type FullConditional struct {
	// Of names the values, such as "y" or "b[2]".
	Of string
	// Family names the univariate family of a single value, which is truncated to
	// its bounds. Params appends that family's parameters at x to dst.
	Family string
	Params func(x, dst []float64) []float64
	// Draw writes new values to dst, given the point x.
	Draw func(rng *rand.Rand, x, dst []float64)
}

// Plan checks the target and the request, and decides how to sample.
func (c Custom) Plan(ctx context.Context, req Request) (*Plan, error) {
	t, err := c.target()
	if err != nil {
		return nil, err
	}
	return t.Plan(ctx, req)
}

// Joint gives the log density on the original scale.
func (c Custom) Joint(ctx context.Context) (Space, Density, error) {
	t, err := c.target()
	if err != nil {
		return Space{}, nil, err
	}
	return t.Joint(ctx)
}

func (c Custom) target() (*densityTarget, error) {
	if c.LogDensity == nil && c.Gradient == nil && len(c.Conditionals) == 0 {
		return nil, Refuse("target", "it has neither a log density nor full conditionals")
	}
	if len(c.Variables) == 0 {
		c.Variables = []Parameter{{Name: "x"}}
	}
	t := &densityTarget{owner: map[int]int{}, hasDensity: c.LogDensity != nil || c.Gradient != nil, hasGradient: c.Gradient != nil}
	for _, p := range c.Variables {
		if err := t.declare(p); err != nil {
			return nil, err
		}
	}
	t.space.Smooth = c.Gradient != nil && !slices.Contains(t.space.Integer, true)
	t.felt = t.space
	closed := make([]*FullConditional, t.space.Dim())
	for i := range c.Conditionals {
		if err := t.supply(&c.Conditionals[i], closed); err != nil {
			return nil, err
		}
	}
	t.open = func() densityFuncs { return c.funcs(t.space, closed) }
	return t, nil
}

func (t *densityTarget) declare(p Parameter) error {
	lower, upper := math.Inf(-1), math.Inf(1)
	if p.Lower != nil {
		lower = *p.Lower
	}
	if p.Upper != nil {
		upper = *p.Upper
	}
	if p.Integer {
		lower, upper = math.Ceil(lower), math.Floor(upper)
	}
	switch {
	case p.Name == "" || slices.ContainsFunc(t.variables, func(v Variable) bool { return v.Name == p.Name }):
		return Refuse("target", "the variable name %q is empty or used twice", p.Name)
	case len(p.Dims) > 0 && slices.Min(p.Dims) < 1:
		return Refuse("target", "the dimensions %v of %s are not all positive", p.Dims, p.Name)
	case !(lower < upper || p.Integer && lower == upper && special.IsFinite(lower)):
		return Refuse("target", "the bounds %g and %g leave %s no values", lower, upper, p.Name)
	}
	v := Variable{Name: p.Name, Dims: p.Dims}
	t.variables = append(t.variables, v)
	for i := range v.Size() {
		t.space.add(v.ElementName(i), lower, upper, p.Integer)
	}
	return nil
}

// supply adds a caller's conditional, and enters it in closed if it names a family.
func (t *densityTarget) supply(c *FullConditional, closed []*FullConditional) error {
	coords, err := t.selectCoordinates("target", []string{c.Of})
	if err != nil {
		return err
	}
	for _, i := range coords {
		if _, taken := t.owner[i]; taken {
			return Refuse("target", "%s has two conditionals", t.space.Names[i])
		}
	}
	t.addConditional(knownConditional{coords: coords, draw: c.Draw})
	family, known := dist.Lookup(c.Family)
	switch {
	case c.Draw != nil && c.Family == "" && c.Params == nil:
		return nil
	case c.Draw != nil || c.Params == nil:
		return Refuse("target", "the conditional of %s needs either Family and Params, or Draw", c.Of)
	case !known || !family.Univariate():
		return Refuse("target", "the conditional of %s names %q, which is not a univariate family", c.Of, c.Family)
	case len(coords) > 1:
		return Refuse("target", "the family %s gives one value, and %s has %d", c.Family, c.Of, len(coords))
	}
	closed[coords[0]] = c
	return nil
}

// funcs gives one chain its scratch space.
func (c Custom) funcs(space Space, closed []*FullConditional) densityFuncs {
	f := densityFuncs{logDensity: c.LogDensity, gradient: c.Gradient}
	if c.LogDensity == nil && c.Gradient != nil {
		grad := make([]float64, space.Dim())
		f.logDensity = func(x []float64) float64 { return c.Gradient(x, grad) }
	}
	f.scatter = func(rng *rand.Rand, x []float64, attempt int) {
		if c.Start != nil {
			c.Start(rng, x)
		} else {
			scatterWithin(space, rng, x, attempt)
		}
	}
	var params []float64
	members := make([]dist.Parametric, len(closed))
	f.closedForm = func(x []float64, i int) (dist.Univariate, error) {
		if members[i] == nil {
			family, _ := dist.Lookup(closed[i].Family)
			members[i] = family.New()
		}
		if params = closed[i].Params(x, params[:0]); !members[i].Set(params) {
			family, _ := dist.Lookup(closed[i].Family)
			return nil, family.Explain(params)
		}
		return members[i], nil
	}
	return f
}
