package plan

import (
	"fmt"
	"slices"

	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/model/expr"
	"github.com/hastings/hastings/model/graph"
	"github.com/hastings/hastings/sampler"
)

const (
	devianceName = "deviance"
	// maxDefaultDiscrete is the most elements that a discrete array has and is still monitored by default.
	maxDefaultDiscrete = 20
)

// listVariables lists the graph's variables, and after them the deviance unless the model has that name.
func (p *planner) listVariables() {
	for _, v := range p.Variables {
		p.plan.Variables = append(p.plan.Variables, v.Variable)
	}
	if p.variableNamed(devianceName) == nil && slices.ContainsFunc(p.Randoms, isObservation) {
		p.plan.Variables = append(p.plan.Variables, sampler.Variable{Name: devianceName, Kind: sampler.Derived})
	}
}

func (p *posterior) variableNamed(name string) *graph.Variable {
	if at := slices.IndexFunc(p.Variables, func(v *graph.Variable) bool { return v.Name == name }); at >= 0 {
		return p.Variables[at]
	}
	return nil
}

func (p *posterior) variableNames() (names []string) {
	for _, v := range p.Variables {
		names = append(names, v.Name)
	}
	return names
}

// isObservation reports whether the data give a node whole. An observed function is a constraint, not an observation.
func isObservation(r *graph.Random) bool {
	return r.IsObserved() && r.Value[0].IsConst() && r.Distribution != bugs.Interval && r.Distribution != bugs.Sum
}

// element returns the value of a selected element, or false if nothing defines it.
func (p *planner) element(e sampler.Element) (expr.Expr, bool) {
	if e.Variable < len(p.Variables) {
		return p.Variables[e.Variable].Element(e.Offset)
	}
	var sum expr.Sum
	for _, r := range p.Randoms {
		if isObservation(r) {
			p.addFactor(&sum, factor{random: r})
		}
	}
	return p.Fuse(p.Collect(&sum, p.reduce)).Times(-2), true
}

// selectDefined resolves some patterns, and leaves out the gaps in partly defined arrays.
func (p *planner) selectDefined(field string, patterns []string) (defined []sampler.Element, err error) {
	for _, pattern := range patterns {
		elements, err := sampler.Select(field, p.plan.Variables, []string{pattern})
		if err != nil {
			return nil, err
		}
		count := len(elements)
		elements = slices.DeleteFunc(elements, func(e sampler.Element) bool {
			if e.Variable == len(p.Variables) {
				return false
			}
			_, ok := p.element(e)
			return !ok
		})
		if len(elements) == 0 && count > 0 {
			return nil, sampler.Refuse(field, "the model does not define %s", pattern)
		}
		defined = append(defined, elements...)
	}
	return defined, nil
}

// selectUnknowns resolves patterns that must name unobserved random nodes.
func (p *planner) selectUnknowns(field string, patterns []string) (unknowns []int, err error) {
	for _, pattern := range patterns {
		elements, err := p.selectDefined(field, []string{pattern})
		if err != nil {
			return nil, err
		}
		count := len(unknowns)
		for _, e := range elements {
			if k, ok := p.unknownAt(e); ok {
				unknowns = append(unknowns, k)
			}
		}
		if len(unknowns) == count {
			return nil, sampler.Refuse(field, "%s is not an unobserved random node", pattern)
		}
	}
	if len(unknowns) == 0 {
		return nil, sampler.Refuse(field, "it names no values")
	}
	slices.Sort(unknowns)
	return slices.Compact(unknowns), nil
}

func (p *planner) unknownAt(e sampler.Element) (int, bool) {
	if e.Variable == len(p.Variables) || !p.Variables[e.Variable].IsRandom(e.Offset) {
		return 0, false
	}
	value, _ := p.element(e)
	return p.Unknown(value)
}

// defaultMonitors is the unobserved random nodes, less large discrete arrays if there is anything else.
func (p *planner) defaultMonitors() []sampler.Element {
	var small, large []sampler.Element
	for i, v := range p.Variables {
		var elements []sampler.Element
		discrete := true
		for offset := 0; v.Kind == sampler.Unknown && offset < v.Size(); offset++ {
			if value, _ := v.Element(offset); v.IsRandom(offset) && !v.IsIgnored(offset) {
				elements, discrete = append(elements, sampler.Element{Variable: i, Offset: offset}), discrete && p.IsInteger(value)
			}
		}
		if discrete && len(elements) > maxDefaultDiscrete {
			large = append(large, elements...)
		} else {
			small = append(small, elements...)
		}
	}
	if len(small) == 0 {
		return large
	}
	return small
}

// planColumns fills in the plan's columns, and returns the value of each.
func (p *planner) planColumns() (outputs []expr.Expr, err error) {
	var lists [3][]sampler.Element
	for i, patterns := range [...][]string{p.req.Monitors, p.req.Summaries, p.req.Marginals} {
		if lists[i], err = p.selectDefined([...]string{"monitors", "summaries", "marginals"}[i], patterns); err != nil {
			return nil, err
		}
	}
	if len(p.req.Monitors) == 0 && len(p.req.Summaries) == 0 {
		if lists[0] = p.defaultMonitors(); len(lists[0]) == 0 {
			return nil, sampler.Refuse("monitors", "the model has no unobserved random node, so there is nothing to sample; name the values to compute")
		}
	}
	place := map[sampler.Element]int{}
	add := func(elements []sampler.Element, column sampler.Column) {
		for _, e := range elements {
			if _, ok := place[e]; !ok {
				value, _ := p.element(e)
				column.Name, column.Fixed = p.plan.Variables[e.Variable].ElementName(e.Offset), p.MayRest(value)
				place[e], outputs, p.plan.Columns = len(outputs), append(outputs, value), append(p.plan.Columns, column)
			}
		}
	}
	add(lists[0], sampler.Column{Sent: true})
	add(slices.Concat(lists[1], lists[2]), sampler.Column{})
	for _, e := range lists[2] {
		if !slices.Contains(p.plan.Marginals, place[e]) {
			p.plan.Marginals, p.marginalsOf = append(p.plan.Marginals, place[e]), append(p.marginalsOf, e)
		}
	}
	if outputs, err = p.addPointwise(outputs); err != nil {
		return nil, err
	}
	extras, err := p.selectDefined("estimates", p.req.Extras)
	add(extras, sampler.Column{Role: sampler.Extra})
	return outputs, err
}

// addPointwise adds the columns that there is one of for each observation.
func (p *planner) addPointwise(outputs []expr.Expr) ([]expr.Expr, error) {
	req := p.req
	if req.Predictive == sampler.PriorPredictive {
		outputs = p.addIgnored(outputs)
	}
	if !req.LogLikelihood && !req.Criteria && req.Predictive != sampler.PosteriorPredictive {
		return outputs, nil
	}
	observed := p.pointwise()
	if len(observed) == 0 {
		return nil, sampler.Refuse("data", "a log likelihood or a predictive draw needs an observed node, and there is none")
	}
	for _, r := range observed {
		if !req.LogLikelihood && !req.Criteria {
			break
		}
		var term expr.Sum
		if p.Site = r.Site(); r.IsObserved() {
			r.AddLogDensity(p.Builder, &term, r.Value)
		} else {
			r.AddLogCensoredMass(p.Builder, &term)
		}
		outputs = append(outputs, p.Close(&term))
		name := "log_lik." + r.Variable().ElementName(r.Offsets()[0])
		p.plan.Columns = append(p.plan.Columns, sampler.Column{Name: name, Role: sampler.LogLikelihood, Sent: req.LogLikelihood})
	}
	for _, r := range observed {
		if req.Predictive != sampler.PosteriorPredictive || r.Distribution == bugs.Flat {
			continue
		}
		// Censoring is a fact about the data that were seen, and does not bind a replicate.
		p.Site = r.Site()
		offsets := r.Offsets()
		for i, value := range r.Uncensored().Draw(p.Builder) {
			outputs = p.addReplicate(outputs, r.Variable(), offsets[i], value)
		}
	}
	return outputs, nil
}

// pointwise lists the observed and the censored nodes in the order of the text, and warns of other evidence.
func (p *planner) pointwise() (nodes []*graph.Random) {
	var leftOut []string
	// A dinterval of a parameter that has other uses is a constraint.
	latent := newPosterior(p.Graph, false).findLatent()
	for _, r := range p.Randoms {
		switch k, _ := p.latentOf(factor{random: r}); {
		case isObservation(r) || r.IsCensoredDatum():
			nodes = append(nodes, r)
		case latent[k].random == r && !p.Unknowns[k].Random.IsCensoredDatum():
			nodes = append(nodes, p.censoredBy(r, k))
		case r.Constrained:
			leftOut = append(leftOut, r.Name())
		}
	}
	if len(leftOut) > 0 {
		p.plan.Warnings = append(p.plan.Warnings, fmt.Sprintf("The log likelihood, DIC, WAIC and replicates leave out %s, "+
			"which are partly observed or are constraints.", graph.Abridge(leftOut)))
	}
	slices.SortStableFunc(nodes, graph.InTextOrder)
	return nodes
}

// addIgnored adds a replicate of each observation that was ignored, to leave the prior.
func (p *planner) addIgnored(outputs []expr.Expr) []expr.Expr {
	for _, v := range p.Variables {
		for offset := 0; v.HasData() && offset < v.Size(); offset++ {
			if value, _ := v.Element(offset); v.IsIgnored(offset) {
				outputs = p.addReplicate(outputs, v, offset, value)
			}
		}
	}
	return outputs
}

func (p *planner) addReplicate(outputs []expr.Expr, v *graph.Variable, offset int, value expr.Expr) []expr.Expr {
	p.plan.Columns = append(p.plan.Columns, sampler.Column{Name: "rep." + v.ElementName(offset), Role: sampler.Predicted, Sent: true})
	return append(outputs, value)
}
