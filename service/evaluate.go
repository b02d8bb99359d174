package service

import (
	"context"
	"math"
	"slices"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/sampler"
)

const fewerPoints = "send fewer points at a time"

// Evaluate gives a target's log density, and its gradient, at the caller's points.
func (s *samplerService) Evaluate(ctx context.Context, request *pb.EvaluateRequest) (*pb.EvaluateResponse, error) {
	response := &pb.EvaluateResponse{}
	err := compute(ctx, func(ctx context.Context) error {
		target, _, err := s.unpackTarget(ctx, request.Target)
		if err != nil {
			return err
		}
		space, density, err := target.Joint(ctx)
		if err != nil {
			return err
		}
		if err := checkPoints(request, space); err != nil {
			return err
		}
		response.Names = space.Names
		for _, point := range request.Points {
			if err := sampler.Charge(ctx, 0); err != nil {
				return err
			}
			if !request.Gradient {
				response.LogDensities = append(response.LogDensities, density.LogDensity(point.Values))
				continue
			}
			gradient := make([]float64, space.Dim())
			logDensity := density.(sampler.Smooth).Gradient(point.Values, gradient)
			if math.IsInf(logDensity, -1) {
				gradient = nil
			}
			response.LogDensities = append(response.LogDensities, logDensity)
			response.Gradients = append(response.Gradients, &pb.Vector{Values: gradient})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return response, checkSize(response, fewerPoints)
}

func checkPoints(request *pb.EvaluateRequest, space sampler.Space) error {
	numbers := 1 // in the answer, for each point
	if request.Gradient {
		if !space.Smooth {
			return sampler.Refuse("gradient", "this target has none: it has discrete unknowns, or was given without one")
		}
		numbers += space.Dim()
	}
	for i, point := range request.Points {
		if len(point.Values) != space.Dim() {
			return sampler.Refuse("points", "point %d has %d values, but the target has %d unknowns", i+1, len(point.Values), space.Dim())
		}
		if j := slices.IndexFunc(point.Values, math.IsNaN); j >= 0 {
			return sampler.Refuse("points", "in point %d, %s is NaN", i+1, space.Names[j])
		}
	}
	return checkBytes(8*numbers*len(request.Points), fewerPoints)
}
