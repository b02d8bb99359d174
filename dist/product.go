package dist

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const productName = "product"

// Product joins independent distributions into one vector, in the order given.
func Product(parts []Distribution) (Distribution, error) {
	if err := checkParts(productName, parts); err != nil {
		return nil, err
	}
	if len(parts) == 1 {
		return parts[0].Clone(), nil
	}
	factors := cloneAll(parts)
	p := &product{spec: spec{name: productName, parts: factors}, factors: factors, starts: []int{0}}
	for i, part := range parts {
		if IsSimplex(part) {
			return nil, fmt.Errorf("product: part %d is a Dirichlet distribution, whose coordinates sum to 1; write a model to combine it with others", i+1)
		}
		p.starts = append(p.starts, p.starts[i]+part.Dim())
	}
	if p.Dim() > MaxDim {
		return nil, fmt.Errorf("product: the dimension is %d, and the limit is %d", p.Dim(), MaxDim)
	}
	return p, nil
}

// checkParts applies the limits on a mixture or product.
func checkParts(name string, parts []Distribution) error {
	if len(parts) == 0 {
		return fmt.Errorf("%s: there must be at least one part, such as normal(mean=0, sd=1)", name)
	}
	switch leaves, depth := measure(parts); {
	case leaves > MaxParts:
		return fmt.Errorf("%s: there are %d parts in all, and the limit is %d", name, leaves, MaxParts)
	case depth > MaxDepth:
		return fmt.Errorf("%s: mixtures and products nest more than %d deep", name, MaxDepth)
	}
	return nil
}

func measure(parts []Distribution) (leaves, depth int) {
	for _, part := range parts {
		n, d := measure(specOf(part).parts)
		leaves, depth = leaves+max(n, 1), max(depth, d+1)
	}
	return leaves, depth
}

func cloneAll(parts []Distribution) []Distribution {
	clones := make([]Distribution, len(parts))
	for i, part := range parts {
		clones[i] = part.Clone()
	}
	return clones
}

// product has the density Π f_k(x_k), where x_k is x[starts[k]:starts[k+1]].
type product struct {
	spec
	factors []Distribution
	starts  []int
}

func (p *product) Dim() int                           { return p.starts[len(p.factors)] }
func (p *product) Clone() Distribution                { return &product{p.spec, cloneAll(p.factors), p.starts} }
func (p *product) slice(x []float64, k int) []float64 { return x[p.starts[k]:p.starts[k+1]] }

// factorOf finds the factor that holds coordinate i, and its first coordinate.
func (p *product) factorOf(i int) (factor Distribution, start int) {
	next, _ := slices.BinarySearch(p.starts, i+1)
	return p.factors[next-1], p.starts[next-1]
}

func (p *product) Bounds(i int) (lower, upper float64, integer bool) {
	factor, start := p.factorOf(i)
	return factor.Bounds(i - start)
}

func (p *product) Conditional(x []float64, i int) Univariate {
	factor, start := p.factorOf(i)
	if c, ok := factor.(Conditionals); ok {
		return c.Conditional(x[start:start+factor.Dim()], i-start)
	}
	return nil
}

func (p *product) LogDensity(x []float64) float64 {
	total := 0.0
	for k, factor := range p.factors {
		total += factor.LogDensity(p.slice(x, k))
	}
	return total
}

func (p *product) Gradient(x, grad []float64) float64 {
	total := 0.0
	for k, factor := range p.factors {
		total += factor.Gradient(p.slice(x, k), p.slice(grad, k))
	}
	return total
}

func (p *product) Rand(rng *rand.Rand, dst []float64) {
	for k, factor := range p.factors {
		factor.Rand(rng, p.slice(dst, k))
	}
}
