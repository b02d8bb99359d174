package plan

import (
	"fmt"
	"slices"

	"github.com/hastings/hastings/model/graph"
)

// describe names some unknowns: an array by its name, and a part of one by its elements or their count.
func (p *posterior) describe(unknowns []int) string {
	chosen := map[*graph.Variable][]int{}
	for _, k := range slices.Sorted(slices.Values(unknowns)) {
		v := p.Unknowns[k].Random.Variable()
		chosen[v] = append(chosen[v], k)
	}
	var names []string
	for _, v := range p.Variables {
		switch some := chosen[v]; {
		case len(some) == 0:
		case len(some) == p.countUnknowns(v):
			names = append(names, v.Name)
		case len(some) > 3:
			names = append(names, fmt.Sprintf("%d elements of %s", len(some), v.Name))
		default:
			for _, k := range some {
				names = append(names, p.Unknowns[k].Name())
			}
		}
	}
	return graph.Abridge(names)
}

func (p *posterior) countUnknowns(v *graph.Variable) (count int) {
	for _, u := range p.Unknowns {
		if u.Random != nil && u.Random.Variable() == v {
			count++
		}
	}
	return count
}

// describeData says which nodes are observed, so that a missing array is noticed.
func (p *planner) describeData() {
	counts := map[*graph.Variable]int{}
	for _, r := range p.Randoms {
		if r.Constrained && r.Variable().HasData() {
			counts[r.Variable()] += len(r.Value) - len(unknownsOf(r))
		}
	}
	var names []string
	for _, v := range p.Variables {
		switch n := counts[v]; {
		case n > 0 && v.Size() == 1:
			names = append(names, v.Name)
		case n == v.Size() && n > 0:
			names = append(names, fmt.Sprintf("%s (%d values)", v.Name, n))
		case n > 0:
			names = append(names, fmt.Sprintf("%s (%d of %d values)", v.Name, n, v.Size()))
		}
	}
	if len(names) == 0 {
		p.say("No node is observed.")
		return
	}
	p.say("Observed: %s.", graph.Abridge(names))
}

// describeSweep tells each kind of update once.
func (p *planner) describeSweep(s *sweep) {
	var order []string
	groups, counts := map[string][]int{}, map[string]int{}
	for _, u := range s.updates {
		if groups[u.how] == nil {
			order = append(order, u.how)
		}
		groups[u.how], counts[u.how] = append(groups[u.how], u.unknowns...), counts[u.how]+1
	}
	switch {
	case s.isIndependent():
	case p.req.RandomScan:
		p.say("Gibbs sampling, in %d blocks picked at random.", len(s.updates))
	case len(s.updates) > 1:
		p.say("Gibbs sampling, in %d blocks taken in turn.", len(s.updates))
	}
	for _, how := range order {
		p.say("Update %s %s.", p.describe(groups[how]), how)
	}
	if s.isIndependent() {
		p.say("The draws are exact and independent, and need no warm-up.")
	}
}
