package service

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hastings/hastings/dist"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/sampler"
)

// buildDistribution builds the distribution in a field of the request, and blames any fault on that field.
func buildDistribution(ctx context.Context, field string, d *pb.Distribution) (dist.Distribution, error) {
	built, err := unpackDistribution(ctx, d, 0)
	switch {
	case err == nil:
		return built, nil
	case ctx.Err() != nil, errors.As(err, new(*sampler.LimitError)):
		return nil, err
	}
	return nil, sampler.Refuse(field, "%v", err)
}

// unpackDistribution builds a distribution that lies depth deep in mixtures and products.
func unpackDistribution(ctx context.Context, d *pb.Distribution, depth int) (dist.Distribution, error) {
	var bounds []dist.Arg
	if d.Lower != nil {
		bounds = append(bounds, dist.Arg{Name: "lower", Values: []float64{*d.Lower}})
	}
	if d.Upper != nil {
		bounds = append(bounds, dist.Arg{Name: "upper", Values: []float64{*d.Upper}})
	}
	switch d.Kind.(type) {
	case *pb.Distribution_Text, *pb.Distribution_Mixture, *pb.Distribution_Product:
		if len(bounds) > 0 {
			return nil, errors.New("lower and upper apply to a family: put them in the text, or on each part")
		}
		return unpackCompound(ctx, d, depth)
	}
	if err := sampler.Charge(ctx, parameterCopies*proto.Size(d)); err != nil {
		return nil, err
	}
	message := d.ProtoReflect()
	family := message.WhichOneof(message.Descriptor().Oneofs().ByName("kind"))
	args, err := unpackParameters(message.Get(family).Message())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", family.Name(), err)
	}
	return dist.Make(string(family.Name()), append(args, bounds...))
}

func unpackCompound(ctx context.Context, d *pb.Distribution, depth int) (dist.Distribution, error) {
	if text, isText := d.Kind.(*pb.Distribution_Text); isText {
		// Text beyond the limit is refused unread.
		if err := sampler.Charge(ctx, numeralBytes*min(len(text.Text), dist.MaxText)); err != nil {
			return nil, err
		}
		return dist.Parse(text.Text)
	}
	if depth >= dist.MaxDepth {
		return nil, fmt.Errorf("mixtures and products nest more than %d deep", dist.MaxDepth)
	}
	var parts []dist.Distribution
	for i, packed := range append(d.GetMixture().GetParts(), d.GetProduct().GetParts()...) {
		part, err := unpackDistribution(ctx, packed, depth+1)
		if err != nil {
			return nil, fmt.Errorf("parts[%d]: %w", i, err)
		}
		parts = append(parts, part)
	}
	if mixture := d.GetMixture(); mixture != nil {
		return dist.Mixture(mixture.Weights, parts)
	}
	return dist.Product(parts)
}

// unpackParameters reads any family's message, whose fields are named after the
// parameters: a number, a list of numbers, or a list of rows.
func unpackParameters(family protoreflect.Message) (args []dist.Arg, err error) {
	fields := family.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if !family.Has(field) {
			continue
		}
		arg := dist.Arg{Name: string(field.Name())}
		switch value := family.Get(field); {
		case !field.IsList():
			arg.Values = []float64{value.Float()}
		case field.Message() == nil:
			arg.Dims = []int{value.List().Len()}
			for j := range value.List().Len() {
				arg.Values = append(arg.Values, value.List().Get(j).Float())
			}
		default:
			if arg.Dims, arg.Values, err = unpackMatrix(value.List()); err != nil {
				return nil, fmt.Errorf("%s: %w", arg.Name, err)
			}
		}
		args = append(args, arg)
	}
	return args, nil
}

func unpackMatrix(rows protoreflect.List) (dims []int, values []float64, err error) {
	for i := range rows.Len() {
		row := rows.Get(i).Message().Interface().(*pb.Vector).GetValues()
		if i == 0 {
			dims = []int{rows.Len(), len(row)}
		}
		if len(row) != dims[1] {
			return nil, nil, fmt.Errorf("row %d has %d values, but row 1 has %d", i+1, len(row), dims[1])
		}
		values = append(values, row...)
	}
	return dims, values, nil
}
