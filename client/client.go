// Package client calls a Hastings server from Go.
//
// [Client.Events] iterates over a run as it happens, [Client.Collect] gathers a
// whole run, and an [Expectation] estimates E[h(X)] as the draws go by.
package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

// Client is a connection to a server. It has the generated methods too, such as
// Inspect and Evaluate. It is safe for concurrent use.
type Client struct {
	pb.SamplerServiceClient
}

// New returns a client that uses the caller's connection.
func New(conn grpc.ClientConnInterface) *Client {
	return &Client{pb.NewSamplerServiceClient(conn)}
}

// Dial returns a connection to the server at host:port, for [New]. It is in
// plain text unless the options give credentials. The caller closes it.
func Dial(address string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	return grpc.NewClient(address, append([]grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDisableServiceConfig(), // which would cost a DNS query
	}, options...)...)
}

// Events starts a run and iterates over its events: one start, then draws and
// diagnostics, then one summary. An event that spans messages comes whole, and
// each is the caller's to keep. Leaving the loop cancels the run.
//
// An error comes last, and carries the server's gRPC status. After
// InvalidArgument, the draws that came before are void.
func (c *Client) Events(ctx context.Context, request *pb.SampleRequest) iter.Seq2[*pb.SampleResponse, error] {
	return func(yield func(*pb.SampleResponse, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := c.Sample(ctx, request)
		if err != nil {
			yield(nil, err)
			return
		}
		Receive(stream)(yield)
	}
}

// Receive is [Client.Events] for a call that the caller has made, and will
// cancel. It holds no reference to the request, whose data may be large.
func Receive(stream grpc.ServerStreamingClient[pb.SampleResponse]) iter.Seq2[*pb.SampleResponse, error] {
	return func(yield func(*pb.SampleResponse, error) bool) {
		var order sequence
		for {
			event, err := receiveWhole(stream)
			if err == nil {
				err = order.check(event)
			}
			switch {
			case err == nil && yield(event, nil):
				continue
			case errors.Is(err, io.EOF) && !order.summarised:
				yield(nil, errors.New("the server ended the run without a summary"))
			case err != nil && !errors.Is(err, io.EOF):
				yield(nil, err)
			}
			return
		}
	}
}

func receiveWhole(stream grpc.ServerStreamingClient[pb.SampleResponse]) (*pb.SampleResponse, error) {
	event, err := stream.Recv()
	for err == nil && event.Continued {
		var piece *pb.SampleResponse
		if piece, err = stream.Recv(); err == nil {
			event.Continued = false
			proto.Merge(event, piece)
		}
	}
	return event, err
}

// sequence checks that draws fit the start event and follow one another, so
// that callers can index by them.
type sequence struct {
	start      *pb.Start
	draws      map[uint32]uint64 // so far, by chain
	summarised bool
}

func (s *sequence) check(event *pb.SampleResponse) error {
	if s.start == nil {
		if s.start, s.draws = event.GetStart(), map[uint32]uint64{}; s.start == nil {
			return errors.New("the server began the run without a start event")
		}
	}
	s.summarised = s.summarised || event.GetSummary() != nil
	d := event.GetDraws()
	if d == nil {
		return nil
	}
	width := len(s.start.GetPlan().GetColumns())
	if d.Chain < 1 || d.Chain > s.start.Chains || d.Iteration != s.draws[d.Chain]+1 || len(d.Values.GetValues()) != int(d.Count)*width {
		return fmt.Errorf("the server sent draws that do not fit the run: %d values as %d draws from iteration %d of chain %d",
			len(d.Values.GetValues()), d.Count, d.Iteration, d.Chain)
	}
	s.draws[d.Chain] += uint64(d.Count)
	return nil
}

// Rows iterates over a batch of draws. Each has a value for every column of the plan.
func Rows(draws *pb.Draws) iter.Seq[[]float64] {
	values := draws.GetValues().GetValues()
	return slices.Chunk(values, max(len(values)/max(int(draws.GetCount()), 1), 1))
}

// Columns lists the names of a draw's values.
func Columns(start *pb.Start) []string {
	var names []string
	for _, column := range start.GetPlan().GetColumns() {
		names = append(names, column.Name)
	}
	return names
}

// Text returns the target that text names: a distribution such as
// "gamma(shape=3, rate=1)", or a catalogue entry such as "banana(curvature=0.1)".
func Text(text string) *pb.Target {
	return &pb.Target{Kind: &pb.Target_Text{Text: text}}
}

// Model returns the target for a BUGS model and its data. Errors refer to the model by name.
func Model(name, text string, data map[string]*pb.Array) *pb.Target {
	return &pb.Target{Kind: &pb.Target_Model{Model: &pb.Model{Name: name, Text: text}}, Data: data}
}
