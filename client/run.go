package client

import (
	"context"
	"errors"
	"io"
	"slices"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

// Run is a run held in memory.
type Run struct {
	Start *pb.Start
	// Chains holds each chain's draws, one after another, each with a value for
	// every column of the plan.
	Chains [][]float64
	// Summary is nil if the run did not finish. Look at its Trustworthy before using the draws.
	Summary *pb.Summary
}

// Collect runs a request to its end. With an error, it returns what had come
// by then, if anything had.
func (c *Client) Collect(ctx context.Context, request *pb.SampleRequest) (*Run, error) {
	var run *Run
	for event, err := range c.Events(ctx, request) {
		if err != nil {
			return run, err
		}
		switch e := event.Event.(type) {
		case *pb.SampleResponse_Start:
			run = &Run{Start: e.Start, Chains: make([][]float64, e.Start.Chains)}
		case *pb.SampleResponse_Draws:
			chain := &run.Chains[e.Draws.Chain-1]
			*chain = append(*chain, e.Draws.Values.GetValues()...)
		case *pb.SampleResponse_Summary:
			run.Summary = e.Summary
		}
	}
	return run, nil
}

// Draws returns each chain's draws of one column, such as "beta[1]", or nil if
// there is no such column.
func (r *Run) Draws(name string) [][]float64 {
	columns := Columns(r.Start)
	column := slices.Index(columns, name)
	if column < 0 {
		return nil
	}
	draws := make([][]float64, len(r.Chains))
	for k, chain := range r.Chains {
		draws[k] = make([]float64, len(chain)/len(columns))
		for i := range draws[k] {
			draws[k][i] = chain[i*len(columns)+column]
		}
	}
	return draws
}

// batchValues is about how many values SummarizeChains sends in a message.
const batchValues = 1 << 16

// SummarizeChains has the server summarise draws that the caller holds, laid out
// as in [Run.Chains].
func (c *Client) SummarizeChains(ctx context.Context, setup *pb.SummarizeSetup, chains [][]float64) (*pb.SummarizeResponse, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.Summarize(ctx)
	if err != nil {
		return nil, err
	}
	err = stream.Send(&pb.SummarizeRequest{Part: &pb.SummarizeRequest_Setup{Setup: setup}})
	width := max(len(setup.Columns), 1)
	for k, chain := range chains {
		for values := range slices.Chunk(chain, max(batchValues/width, 1)*width) {
			if err == nil {
				draws := &pb.Draws{Chain: uint32(k + 1), Values: &pb.Values{Values: values}}
				err = stream.Send(&pb.SummarizeRequest{Part: &pb.SummarizeRequest_Draws{Draws: draws}})
			}
		}
	}
	// io.EOF means that the server has ended the call, and its answer says why.
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return stream.CloseAndRecv()
}
