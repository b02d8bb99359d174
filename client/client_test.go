package client_test

import (
	"context"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/service"
)

func connect(t *testing.T) *client.Client {
	conn, stop, err := service.Embed(service.Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return client.New(conn)
}

// Each step of this chain is x' = 0.8 x + 0.6 z, which is always accepted. The
// variance of the mean of n draws is then (1 + 0.8)/(1 - 0.8)/n.
func TestExpectationKnowsItsError(t *testing.T) {
	const draws = 4 * 50_000
	request := &pb.SampleRequest{
		Target: client.Text("product(normal(0, 1), normal(0, 1))"), Seed: new(uint64(1)), Draws: new(uint32(draws / 4)),
		Sampler: &pb.Sampler{
			Method: pb.Method_METHOD_METROPOLIS_HASTINGS, Form: pb.Form_FORM_AUTOREGRESSIVE, Matrix: []float64{0.8},
			Proposal: &pb.Distribution{Kind: &pb.Distribution_Text{Text: "normal(0, 0.6)"}},
		},
	}
	expectation := client.NewExpectation(func(d client.Draw) float64 { return 5 + d.Values[0] + 2*d.Value("x[2]") })
	for event, err := range connect(t).Events(t.Context(), request) {
		if err != nil {
			t.Fatal(err)
		}
		expectation.Observe(event)
	}
	got, wantError := expectation.Estimate(), math.Sqrt(5*9.0/draws)
	// The error rests on some hundreds of batch means, so it is itself good to about 4%.
	if got.Draws != draws || math.Abs(got.Mean-5) > stattest.MaxZ*wantError || !(math.Abs(got.Error/wantError-1) < stattest.MaxZ*0.04) {
		t.Errorf("got %+v, want a mean of 5 and an error of %v", got, wantError)
	}
}

func TestCollectSortsDrawsByChainAndColumn(t *testing.T) {
	run, err := connect(t).Collect(t.Context(), &pb.SampleRequest{
		Target: client.Text("product(uniform(0, 1), uniform(5, 6))"), Chains: new(uint32(3)), Draws: new(uint32(20_000)),
	})
	if err != nil {
		t.Fatal(err)
	}
	second := run.Draws("x[2]")
	if len(second) != 3 || len(second[2]) != 20_000 || slices.Min(slices.Concat(second...)) < 5 || second[1][7] != run.Chains[1][15] || run.Draws("y") != nil {
		t.Error("the draws are out of place")
	}
}

func TestAnErrorKeepsItsStatus(t *testing.T) {
	c := connect(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Collect(ctx, &pb.SampleRequest{Target: client.Text("ring")}); status.Code(err) != codes.Canceled {
		t.Errorf("got %v", err)
	}
	if _, err := c.Collect(t.Context(), &pb.SampleRequest{}); status.Code(err) != codes.InvalidArgument {
		t.Errorf("got %v", err)
	}
}

// script is a stream that plays some messages.
type script struct {
	grpc.ClientStream
	messages []*pb.SampleResponse
}

func (s *script) Recv() (*pb.SampleResponse, error) {
	if len(s.messages) == 0 {
		return nil, io.EOF
	}
	next := s.messages[0]
	s.messages = s.messages[1:]
	return next, nil
}

func TestABrokenStreamIsAnError(t *testing.T) {
	start := &pb.SampleResponse{Event: &pb.SampleResponse_Start{Start: &pb.Start{Chains: 1, Plan: &pb.Plan{Columns: []*pb.Column{{Name: "x"}}}}}}
	draws := func(chain uint32, iteration uint64, values ...float64) *pb.SampleResponse {
		return &pb.SampleResponse{Event: &pb.SampleResponse_Draws{Draws: &pb.Draws{Chain: chain, Iteration: iteration, Count: 1, Values: &pb.Values{Values: values}}}}
	}
	halfSummary := &pb.SampleResponse{Event: &pb.SampleResponse_Summary{Summary: &pb.Summary{}}, Continued: true}
	for i, test := range []struct {
		messages []*pb.SampleResponse
		want     string
	}{
		{[]*pb.SampleResponse{draws(1, 1, 0)}, "without a start"},
		{[]*pb.SampleResponse{start, draws(1, 1, 0)}, "without a summary"},
		{[]*pb.SampleResponse{start, halfSummary}, "without a summary"},
		{[]*pb.SampleResponse{start, draws(2, 1, 0)}, "do not fit"},
		{[]*pb.SampleResponse{start, draws(1, 1, 0, 0)}, "do not fit"},
		{[]*pb.SampleResponse{start, draws(1, 1, 0), draws(1, 1, 0)}, "do not fit"},
	} {
		var last error
		for _, last = range client.Receive(&script{messages: test.messages}) {
			continue
		}
		if last == nil || !strings.Contains(last.Error(), test.want) {
			t.Errorf("stream %d: got %v, want %s", i, last, test.want)
		}
	}
}

// slowToFail is a connection to a server that never answers.
type slowToFail struct{ grpc.ClientConnInterface }

func (slowToFail) Invoke(context.Context, string, any, any, ...grpc.CallOption) error {
	time.Sleep(time.Minute)
	return status.Error(codes.Unavailable, "timed out")
}

// answering is a connection to a server whose answers are empty.
type answering struct{ grpc.ClientConnInterface }

func (answering) Invoke(context.Context, string, any, any, ...grpc.CallOption) error { return nil }

func TestListTargetsGoesOnFromAServerThatIsSlowToFail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		must(client.New(slowToFail{}, answering{}).ListTargets(t.Context(), &pb.ListTargetsRequest{}))(t)
		if _, err := client.New(slowToFail{}).ListTargets(t.Context(), &pb.ListTargetsRequest{}); status.Code(err) != codes.Unavailable {
			t.Errorf("with no other server, got %v", err)
		}
	})
}
