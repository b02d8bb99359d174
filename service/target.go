package service

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hastings/hastings/catalog"
	"github.com/hastings/hastings/dist"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/spell"
	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/sampler"
)

// unpackTarget builds a target, and gives the monitors that the catalogue suggests for it.
func (s *samplerService) unpackTarget(ctx context.Context, t *pb.Target) (target sampler.Target, monitors []string, err error) {
	data, err := unpackArrays("data", t.Data)
	if err != nil {
		return nil, nil, err
	}
	if text, isText := t.Kind.(*pb.Target_Text); isText {
		if t, err = s.readTarget(text.Text); err != nil {
			return nil, nil, err
		}
	}
	switch kind := t.Kind.(type) {
	case *pb.Target_Model:
		if err := s.limits.chargeText(ctx, kind.Model.GetText()); err != nil {
			return nil, nil, err
		}
		target, err = model.Compile(ctx, cmp.Or(kind.Model.GetName(), "model"), kind.Model.GetText(), data, s.limits.Model)
		return target, nil, err
	case *pb.Target_Catalog:
		name := kind.Catalog.GetName()
		entry, found := s.catalog.Lookup(name)
		if !found {
			return nil, nil, sampler.Refuse("target", "the catalogue has no entry %.60q%s", name, spell.Hint(name, s.catalog.Names()))
		}
		target, err = entry.Target(ctx, catalog.Args{Parameters: kind.Catalog.GetParameters(), Data: data, Limits: s.limits.Model})
		return target, entry.Monitors, err
	}
	d, err := buildDistribution(ctx, "target", t.GetDistribution())
	if err != nil {
		return nil, nil, err
	}
	if len(data) > 0 {
		return nil, nil, sampler.Refuse("data", "a distribution takes no data, but %s is given", slices.Min(slices.Collect(maps.Keys(data))))
	}
	return sampler.FromDistribution(d), nil, nil
}

// readTarget tells by its leading name whether text is a distribution or a catalogue entry.
func (s *samplerService) readTarget(text string) (*pb.Target, error) {
	name, _, _ := strings.Cut(text, "(")
	name = strings.TrimSpace(name)
	distributions := dist.Names()
	if slices.Contains(distributions, name) {
		return &pb.Target{Kind: &pb.Target_Distribution{Distribution: &pb.Distribution{Kind: &pb.Distribution_Text{Text: text}}}}, nil
	}
	if _, found := s.catalog.Lookup(name); !found {
		return nil, sampler.Refuse("target", "no family or catalogue entry is called %.60q%s", name, spell.Hint(name, append(distributions, s.catalog.Names()...)))
	}
	_, args, err := dist.ParseCall(text)
	if err != nil {
		return nil, sampler.Refuse("target", "%v", err)
	}
	parameters := map[string]float64{}
	for _, arg := range args {
		switch _, repeated := parameters[arg.Name]; {
		case arg.Name == "":
			return nil, sampler.Refuse("target", "%s: each parameter needs its name, as in name=value", name)
		case len(arg.Dims) > 0:
			return nil, sampler.Refuse("target", "%s: %s must be a single number; arrays go in the data", name, arg.Name)
		case repeated:
			return nil, sampler.Refuse("target", "%s: %s is given twice", name, arg.Name)
		}
		parameters[arg.Name] = arg.Values[0]
	}
	return &pb.Target{Kind: &pb.Target_Catalog{Catalog: &pb.CatalogTarget{Name: name, Parameters: parameters}}}, nil
}

// unpackArrays checks the arrays' shapes. It shares their values, which may be large.
func unpackArrays(field string, packed map[string]*pb.Array) (map[string]sampler.Array, error) {
	arrays := make(map[string]sampler.Array, len(packed))
	for _, name := range slices.Sorted(maps.Keys(packed)) {
		array := sampler.Array{Values: packed[name].GetValues()}
		size := 1.0 // a product of integers could overflow
		for _, n := range packed[name].GetDims() {
			array.Dims, size = append(array.Dims, int(n)), size*float64(n)
		}
		switch {
		case size == float64(len(array.Values)):
		case len(array.Dims) == 0:
			array.Dims = []int{len(array.Values)}
		default:
			return nil, sampler.Refuse(field, "%s has dimensions %v, which need %.0f values, but it has %d", name, array.Dims, size, len(array.Values))
		}
		arrays[name] = array
	}
	return arrays, nil
}

// ListTargets describes the catalogue, the families and the rewrites.
func (s *samplerService) ListTargets(context.Context, *pb.ListTargetsRequest) (*pb.ListTargetsResponse, error) {
	response := &pb.ListTargetsResponse{Rewrites: model.Rewrites()}
	for _, name := range s.catalog.Names() {
		entry, _ := s.catalog.Lookup(name)
		packed := &pb.CatalogEntry{Name: name, Description: entry.Description, OptionalData: entry.OptionalData}
		for _, p := range entry.Parameters {
			packed.Parameters = append(packed.Parameters, &pb.CatalogParameter{Name: p.Name, Description: p.Description, DefaultValue: p.Default})
		}
		for _, input := range entry.Data {
			packed.Data = append(packed.Data, &pb.CatalogData{Name: input.Name, Description: input.Description, Dims: input.Dims})
		}
		response.Entries = append(response.Entries, packed)
	}
	for _, family := range dist.Families() {
		packed := &pb.FamilyEntry{Name: family.Name, Description: family.Doc}
		for _, p := range family.Params {
			packed.Parameters = append(packed.Parameters, p.Name)
		}
		response.Families = append(response.Families, packed)
	}
	return response, nil
}
