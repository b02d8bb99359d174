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
	// Checkpoints holds the latest of each chain, if the request asked for them.
	Checkpoints []*pb.Checkpoint
}

// Collect runs a request to its end. With an error, it returns what had come
// by then, if anything had.
func (c *Client) Collect(ctx context.Context, request *pb.SampleRequest) (*Run, error) {
	var run Run
	err := run.gather(ctx, c, request)
	if run.Start == nil {
		return nil, err
	}
	return &run, err
}

// Extend takes a run further from its checkpoints, with no new warm-up. The
// request must be the one that began it, but for its rule for stopping: its Draws
// is the new total. That request must have set FinalCheckpoints.
func (c *Client) Extend(ctx context.Context, run *Run, request *pb.SampleRequest) error {
	if len(run.Checkpoints) == 0 {
		return errors.New("the run has no checkpoints: its request must set FinalCheckpoints")
	}
	r := shallowCopy(request)
	r.Seed, r.Chains, r.FinalCheckpoints = &run.Start.Seed, &run.Start.Chains, true
	r.Resume, r.Received = slices.Clone(run.Checkpoints), nil
	if width := len(run.Start.Plan.GetColumns()); width > 0 {
		for _, chain := range run.Chains {
			r.Received = append(r.Received, uint64(len(chain)/width))
		}
	}
	return run.gather(ctx, c, r)
}

func (r *Run) gather(ctx context.Context, c *Client, request *pb.SampleRequest) error {
	for event, err := range c.Events(ctx, request) {
		if err != nil {
			return err
		}
		switch e := event.Event.(type) {
		case *pb.SampleResponse_Start:
			if r.Start, r.Summary = e.Start, nil; r.Chains == nil {
				r.Chains = make([][]float64, e.Start.Chains)
			}
		case *pb.SampleResponse_Draws:
			r.add(e.Draws, request)
		case *pb.SampleResponse_Checkpoint:
			older := func(c *pb.Checkpoint) bool { return c.Chain == e.Checkpoint.Chain }
			r.Checkpoints = append(slices.DeleteFunc(r.Checkpoints, older), e.Checkpoint)
		case *pb.SampleResponse_Summary:
			r.Summary = e.Summary
		}
	}
	return nil
}

// mostValuesAhead bounds the room made for draws that may never come, as a run can be cancelled.
const mostValuesAhead = 1 << 27

// add makes room for a whole chain if its length is known, and otherwise doubles
// it. Growing by a quarter, as append does, would copy each value four times.
func (r *Run) add(draws *pb.Draws, request *pb.SampleRequest) {
	chain, values := &r.Chains[draws.Chain-1], draws.Values.GetValues()
	if need := len(*chain) + len(values); need > cap(*chain) {
		room := max(need, 2*len(*chain))
		if request.Draws != nil && request.Ess == nil && request.TimeBudget == nil {
			whole := uint64(*request.Draws) * uint64(len(r.Start.Plan.GetColumns()))
			room = int(min(whole, uint64(max(room, mostValuesAhead/len(r.Chains)))))
		}
		*chain = append(make([]float64, 0, max(room, need)), *chain...)
	}
	*chain = append(*chain, values...)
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
