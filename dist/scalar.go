package dist

import "math/rand/v2"

// scalar presents a Univariate as a Distribution of dimension 1.
type scalar struct {
	spec
	d Univariate
}

// newScalar also truncates d to the bounds in s.
func newScalar(s spec, d Univariate) (Distribution, error) {
	lower, upper := s.bounds()
	d, err := truncate(s.name, d, lower, upper)
	if err != nil {
		return nil, err
	}
	return &scalar{s, d}, nil
}

func (s *scalar) Bounds(int) (lower, upper float64, integer bool) {
	lower, upper = s.d.Support()
	return lower, upper, s.d.Discrete()
}

func (s *scalar) Gradient(x, grad []float64) float64 {
	grad[0] = s.d.Slope(x[0])
	return s.d.LogDensity(x[0])
}

func (s *scalar) Dim() int                              { return 1 }
func (s *scalar) LogDensity(x []float64) float64        { return s.d.LogDensity(x[0]) }
func (s *scalar) Rand(rng *rand.Rand, dst []float64)    { dst[0] = s.d.Rand(rng) }
func (s *scalar) Conditional([]float64, int) Univariate { return s.d }
func (s *scalar) Clone() Distribution                   { return &scalar{s.spec, s.d.Clone()} }

// AsUnivariate returns the Univariate behind a distribution of dimension 1. The
// two share their scratch space.
func AsUnivariate(d Distribution) (Univariate, bool) {
	c, ok := AsConditionals(d)
	if !ok || d.Dim() != 1 {
		return nil, false
	}
	return c.Conditional([]float64{0}, 0), true
}

// Conditionals gives a distribution's exact full conditionals, for Gibbs sampling.
type Conditionals interface {
	// Conditional is the distribution of coordinate i given the other
	// coordinates of x. It allocates nothing, and is valid until the next call.
	Conditional(x []float64, i int) Univariate
}

// AsConditionals returns the full conditionals of a univariate distribution, a
// multivariate normal or t, or a product of those. They share d's scratch space.
func AsConditionals(d Distribution) (Conditionals, bool) {
	if p, ok := d.(*product); ok {
		for _, factor := range p.factors {
			if _, ok := AsConditionals(factor); !ok {
				return nil, false
			}
		}
	}
	c, ok := d.(Conditionals)
	return c, ok
}
