package main

import (
	"context"
	"slices"
	"strings"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/spell"
	"github.com/hastings/hastings/model/syntax"
)

// withholdUnused drops the values of the arrays that the target never names, as
// they may be private. Their names stay, for the server's warnings and hints. So
// does the shape of a near miss, by which the server tells a misspelt observation.
//
// The embedded server gets no more than another, so that checkpoints suit both.
func withholdUnused(ctx context.Context, server *client.Client, target *pb.Target) error {
	if len(target.Data) == 0 {
		return nil
	}
	names, err := namesRead(ctx, server, target)
	if err != nil {
		return err
	}
	for name, array := range target.Data {
		switch {
		case slices.Contains(names, name):
		case spell.Nearest(name, names) != "":
			target.Data[name] = &pb.Array{Dims: array.Dims, Values: make([]float64, len(array.Values))}
		default:
			target.Data[name] = &pb.Array{}
		}
	}
	return nil
}

// namesRead lists the arrays that a target may read. A family reads none.
func namesRead(ctx context.Context, server *client.Client, target *pb.Target) (names []string, err error) {
	if model := target.GetModel(); model != nil {
		return syntax.Names(model.Text), nil
	}
	offer, err := server.ListTargets(ctx, &pb.ListTargetsRequest{})
	name, _, _ := strings.Cut(target.GetText(), "(")
	for _, entry := range offer.GetEntries() {
		if entry.Name == strings.TrimSpace(name) {
			names = entry.OptionalData
			for _, data := range entry.Data {
				names = append(names, data.Name)
			}
		}
	}
	return names, err
}
