// Package client calls a Hastings server from Go.
//
// [Client.Events] iterates over a run as it happens, [Client.Collect] gathers a
// whole run, and an [Expectation] estimates E[h(X)] as the draws go by.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/wire"
)

// Client calls one server, or several replicas. It has the generated methods too,
// such as Inspect and Evaluate, which go to the first. Once its fields are set it
// is safe for concurrent use.
type Client struct {
	pb.SamplerServiceClient
	servers []pb.SamplerServiceClient

	// Calls is the number of calls over which to spread a run's chains. The default
	// is one for each connection. Set it for an address that balances its calls.
	Calls int
	// Patience is how long to go on trying while no server takes a run further.
	// The default is two seconds until the run has started, then [DefaultPatience].
	// If it is negative, a run is one call that is never made again.
	Patience time.Duration
	// OnBreak, if set, is told of each break in a run, one at a time.
	OnBreak func(Break)
}

// New returns a client that uses the caller's connections.
func New(conn grpc.ClientConnInterface, replicas ...grpc.ClientConnInterface) *Client {
	c := &Client{SamplerServiceClient: pb.NewSamplerServiceClient(conn)}
	c.servers = append(c.servers, c.SamplerServiceClient)
	for _, replica := range replicas {
		c.servers = append(c.servers, pb.NewSamplerServiceClient(replica))
	}
	return c
}

// silence is how long a server may say nothing before it is pinged, and again
// before it is taken for lost.
const silence = 20 * time.Second

// Dial returns a connection to the server at host:port, for [New]. It is in
// plain text unless the options give credentials. If the host has several
// addresses, calls take them in turn. The caller closes it.
func Dial(address string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	return grpc.NewClient(address, append([]grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDisableServiceConfig(), // which would cost a DNS query
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff: backoff.Config{BaseDelay: leastPause, Multiplier: 2, Jitter: 0.2, MaxDelay: longestPause}, MinConnectTimeout: silence,
		}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: silence, Timeout: silence}),
		grpc.WithReadBufferSize(wire.BatchBytes),
	}, options...)...)
}

// ListTargets gives the catalogue of the first server that answers. It has a run's
// patience, as a run may wait on it.
func (c *Client) ListTargets(ctx context.Context, request *pb.ListTargetsRequest, options ...grpc.CallOption) (*pb.ListTargetsResponse, error) {
	var stalled time.Time // when the first call failed
	for tried := 0; ; tried++ {
		response, err := c.servers[tried%len(c.servers)].ListTargets(ctx, request, options...)
		if tried == 0 {
			stalled = time.Now()
		}
		if !worthRetrying(err) || time.Since(stalled) > cmp.Or(c.Patience, firstPatience) {
			return response, err
		}
		time.Sleep(leastPause)
	}
}

// Events starts a run and iterates over its events: one start, then draws and
// diagnostics, then one summary. An event that spans messages comes whole, and
// each is the caller's to keep. Leaving the loop cancels the run.
//
// A call that breaks is resumed, and the chains may be spread over several calls.
// Neither changes the draws or the summary. Checkpoints come only if the request
// asks for them. They and the request must not be changed while the run lasts.
//
// An error comes last, and carries the server's gRPC status. After
// InvalidArgument, the draws that came before are void.
func (c *Client) Events(ctx context.Context, request *pb.SampleRequest) iter.Seq2[*pb.SampleResponse, error] {
	if c.Patience < 0 {
		return events(ctx, c, request)
	}
	return func(yield func(*pb.SampleResponse, error) bool) {
		err := newSession(c, request).run(ctx, func(event *pb.SampleResponse) error {
			if !yield(event, nil) {
				return errLeft
			}
			return nil
		})
		if err != nil && !errors.Is(err, errLeft) {
			yield(nil, err)
		}
	}
}

// events makes one call, and iterates over its events.
func events(ctx context.Context, server pb.SamplerServiceClient, request *pb.SampleRequest) iter.Seq2[*pb.SampleResponse, error] {
	return func(yield func(*pb.SampleResponse, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := server.Sample(ctx, request, grpc.ForceCodecV2(wire.Codec{}))
		if err != nil {
			yield(nil, err)
			return
		}
		receive(stream, sequence{request: request})(yield)
	}
}

// contextStatus is a context's error as gRPC would give it.
func contextStatus(ctx context.Context) error { return status.FromContextError(ctx.Err()).Err() }

func receive(stream grpc.ServerStreamingClient[pb.SampleResponse], order sequence) iter.Seq2[*pb.SampleResponse, error] {
	return func(yield func(*pb.SampleResponse, error) bool) {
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
	request    *pb.SampleRequest
	start      *pb.Start
	draws      []uint64 // so far, by chain
	summarised bool
}

func (s *sequence) check(event *pb.SampleResponse) error {
	if s.start == nil {
		if s.start = event.GetStart(); s.start == nil {
			return errors.New("the server began the run without a start event")
		}
		s.draws = heldDraws(s.request, s.start.Chains)
	}
	s.summarised = s.summarised || event.GetSummary() != nil
	d := event.GetDraws()
	if d == nil {
		return nil
	}
	width := len(s.start.GetPlan().GetColumns())
	if d.Chain < 1 || d.Chain > s.start.Chains || d.Iteration != s.draws[d.Chain-1]+1 || len(d.Values.GetValues()) != int(d.Count)*width {
		return fmt.Errorf("the server sent draws that do not fit the run: %d values as %d draws from iteration %d of chain %d",
			len(d.Values.GetValues()), d.Count, d.Iteration, d.Chain)
	}
	s.draws[d.Chain-1] += uint64(d.Count)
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
