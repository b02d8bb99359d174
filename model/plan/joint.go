package plan

import (
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
	"github.com/hastings/hastings/model/program"
	"github.com/hastings/hastings/sampler"
)

// Joint returns the normalised log density of the plain model, over all its
// unknowns on their original scale, in the order of the model's text. It uses up the graph.
func Joint(g *graph.Graph) (_ sampler.Space, _ sampler.Density, err error) {
	defer expr.Recover(&err)
	p := newPlanner(g, sampler.Request{})
	var unknowns []int
	for _, v := range g.Variables {
		for offset := 0; v.Kind == sampler.Unknown && offset < v.Size(); offset++ {
			value, _ := v.Element(offset)
			if k, ok := g.Unknown(value); ok && v.IsRandom(offset) && g.Unknowns[k].Offset == offset {
				unknowns = append(unknowns, k)
			}
		}
	}
	b := p.newBlock(unknowns, p.factors, false)
	p.compileBlock(b)
	density := b.open(program.Unmetered)
	density.target.Fix(nil)
	return b.space, density, nil
}
