package service

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/grpc"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/wire"
	"github.com/hastings/hastings/sampler"
)

// pieceSize leaves ample room under wire.MaxMessage for what a piece repeats.
const pieceSize = wire.MaxMessage / 2

// Sample plans a run, announces it, and sends each of its events.
func (s *samplerService) Sample(request *pb.SampleRequest, stream grpc.ServerStreamingServer[pb.SampleResponse]) error {
	plan, options, run, err := s.prepare(stream.Context(), request)
	if err != nil {
		return err
	}
	send := func(event *pb.SampleResponse) error {
		pieces := wire.Split(event, pieceSize)
		for i, piece := range pieces {
			piece.Continued = i < len(pieces)-1
			if err := stream.Send(piece); err != nil {
				return err
			}
		}
		return nil
	}
	start := &pb.Start{Seed: options.Seed, Chains: uint32(options.Chains), Plan: packPlan(plan, options.Trace), Arithmetic: sampler.Arithmetic()}
	start.Plan.Warnings = slices.Concat(plan.Warnings, arithmeticWarnings(options.Resume))
	if err := send(&pb.SampleResponse{Event: &pb.SampleResponse_Start{Start: start}}); err != nil {
		return err
	}
	packer := newPacker(plan)
	drain, forget := s.drain(options)
	defer forget()
	options.Drain = drain
	err = sampler.Run(stream.Context(), plan, options, func(event sampler.Event) error {
		if snapshot, ok := event.(*sampler.Snapshot); ok {
			return send(&pb.SampleResponse{Event: &pb.SampleResponse_Checkpoint{Checkpoint: packCheckpoint(snapshot, run)}})
		}
		return send(packer.pack(event))
	})
	if errors.Is(err, sampler.ErrDrained) {
		return errStopping
	}
	return err
}

// inspectedColumns is the most columns that Inspect lists.
const inspectedColumns = 10_000

// Inspect plans a run and stops there.
func (s *samplerService) Inspect(ctx context.Context, request *pb.InspectRequest) (*pb.InspectResponse, error) {
	plan, options, _, err := s.prepare(ctx, request.Request)
	if err != nil {
		return nil, err
	}
	packed := packPlan(plan, options.Trace)
	response := &pb.InspectResponse{Plan: packed, ColumnCount: uint64(len(packed.Columns))}
	packed.Columns = packed.Columns[:min(len(packed.Columns), inspectedColumns)]
	return response, checkSize(response, "the start of a run gives the same plan in pieces")
}
