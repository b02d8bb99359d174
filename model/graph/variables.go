package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hastings/hastings/internal/spell"
	"github.com/hastings/hastings/model/bugs"
	"github.com/hastings/hastings/sampler"
)

// listVariables fills in Graph.Variables, with the kind of each.
func (b *builder) listVariables() {
	for _, s := range b.statements {
		if s == s.target.statements[0] {
			s.target.Kind = b.kindOf(s.target)
			b.Variables = append(b.Variables, s.target)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.variables)) {
		if v := b.variables[name]; len(v.statements) == 0 && v.used {
			v.Kind = sampler.Constant
			b.Variables = append(b.Variables, v)
		}
	}
}

func (b *builder) kindOf(v *Variable) sampler.VariableKind {
	kind := sampler.Constant
	for offset, owner := range v.owners {
		if owner.from == 0 {
			continue
		}
		switch d := b.statements[owner.from-1].distribution; {
		case d != nil && v.isGiven(offset):
			kind = min(kind, sampler.Observed)
		case v.isGiven(offset) || v.values[offset].IsConst():
		case d != nil && d != bugs.Interval && d != bugs.Sum:
			return sampler.Unknown
		default:
			kind = sampler.Derived
		}
	}
	return kind
}

// IsRandom reports whether an element is an unobserved random node, or a part of one.
func (v *Variable) IsRandom(offset int) bool {
	if v.values == nil || v.owners[offset].from == 0 || v.values[offset].IsConst() {
		return false
	}
	at, _ := slices.BinarySearchFunc(v.statements, v.owners[offset].from, func(s *statement, number int32) int { return int(s.number - number) })
	return v.statements[at].distribution != nil
}

// checkUnusedData guards against a misspelt data name, which would leave its node
// unobserved and so give the prior.
func (b *builder) checkUnusedData() {
	var unused []string
	for _, name := range slices.Sorted(maps.Keys(b.variables)) {
		data := b.variables[name]
		if data.used {
			continue
		}
		var candidates []string
		for _, v := range b.Variables {
			if v.Kind == sampler.Unknown && v.data == nil && data.Size() >= v.Size() && (data.Size() == 1) == (v.Size() == 1) {
				candidates = append(candidates, v.Name)
			}
		}
		if meant := spell.Nearest(name, candidates); meant != "" {
			b.errors.Add(b.variables[meant].statements[0].node.Pos(),
				"%s is not observed, and the data have %s, which the model does not use. Rename it if it is %s, and otherwise remove it", meant, name, meant)
		}
		unused = append(unused, name)
	}
	if len(unused) > 0 {
		b.Warnings = append(b.Warnings, fmt.Sprintf("The model does not use these data: %s.", Abridge(unused)))
	}
}

// Abridge joins some names, and counts those that would make the list too long.
func Abridge(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	if len(names) > 1 {
		return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
	}
	return strings.Join(names, "")
}
