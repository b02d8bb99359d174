package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hastings/hastings/catalog"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/spell"
)

// withholdUnused drops the values of the arrays that the model never names, as
// they may be private. Their names stay, for the server's warnings and hints. So
// does the shape of a near miss, by which the server tells a misspelt observation.
//
// The embedded server gets no more than another, so that checkpoints suit both.
func withholdUnused(target *pb.Target) {
	text, known := modelText(target)
	if !known {
		return
	}
	names := namesIn(text)
	for name, array := range target.Data {
		switch _, named := slices.BinarySearch(names, name); {
		case named:
		case spell.Nearest(name, names) != "":
			target.Data[name] = &pb.Array{Dims: array.Dims, Values: make([]float64, len(array.Values))}
		default:
			target.Data[name] = &pb.Array{}
		}
	}
}

// modelText cannot know the models that an operator has added to a server.
func modelText(target *pb.Target) (text string, known bool) {
	if model := target.GetModel(); model != nil {
		return model.Text, true
	}
	entry, _, _ := strings.Cut(target.GetText(), "(")
	return catalog.ReadyModel(strings.TrimSpace(entry))
}

// namesIn lists, in order, the words outside a model's comments.
func namesIn(text string) (names []string) {
	commentOrName := regexp.MustCompile(`#[^\r\n]*|/\*(?s:.*?)\*/|(\pL[\pL\d._]*)`)
	for _, match := range commentOrName.FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			names = append(names, match[1])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
