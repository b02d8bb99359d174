package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/datafile"
	"github.com/hastings/hastings/service"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// tapped is a connection to a server of its own. For each call, tap returns a
// function that sees each answer, and may change it or break the call.
type tapped struct {
	grpc.ClientConnInterface
	tap func(*pb.SampleRequest) func(*pb.SampleResponse) error
}

func newTapped(t *testing.T, tap func(*pb.SampleRequest) func(*pb.SampleResponse) error) tapped {
	conn, stop, err := service.Embed(service.Config{})
	t.Cleanup(must(stop, err)(t))
	return tapped{conn, tap}
}

func (c tapped) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, err := c.ClientConnInterface.NewStream(ctx, desc, method, options...)
	return &tappedStream{ClientStream: stream, tap: c.tap}, err
}

type tappedStream struct {
	grpc.ClientStream
	tap func(*pb.SampleRequest) func(*pb.SampleResponse) error
	see func(*pb.SampleResponse) error
}

func (s *tappedStream) SendMsg(m any) error {
	s.see = s.tap(m.(*pb.SampleRequest))
	return s.ClientStream.SendMsg(m)
}

func (s *tappedStream) RecvMsg(m any) error {
	if err := s.ClientStream.RecvMsg(m); err != nil {
		return err
	}
	return s.see(m.(*pb.SampleResponse))
}

var errCut = status.Error(codes.Unavailable, "the line was cut")

const breaks = 6

// saboteur breaks some calls after a seeded number of messages, and notes where they are resumed.
type saboteur struct {
	sync.Mutex
	rng                *rand.Rand
	left               int
	inWarmup, sampling int
}

func (s *saboteur) tap(r *pb.SampleRequest) func(*pb.SampleResponse) error {
	s.Lock()
	defer s.Unlock()
	for _, c := range r.Resume {
		if c.Chain > 0 && c.Draws == 0 {
			s.inWarmup++
		} else if c.Chain > 0 {
			s.sampling++
		}
	}
	// The first breaks come early, and the rest once a chain has a checkpoint with draws.
	messages, counting := s.rng.IntN(8), s.left > breaks/2
	return func(event *pb.SampleResponse) error {
		s.Lock()
		defer s.Unlock()
		if counting {
			messages--
		}
		if counting = counting || event.GetCheckpoint().GetDraws() > 0; messages >= 0 || s.left == 0 {
			return nil
		}
		s.left--
		return errCut
	}
}

func parseRequest(t *testing.T, fields string) *pb.SampleRequest {
	r := &pb.SampleRequest{}
	return must(r, protojson.Unmarshal([]byte("{"+fields+"}"), r))(t)
}

// posterior is one of the models with which the compiler is tested.
func posterior(t *testing.T, name string) *pb.Target {
	var reference struct {
		Posteriors map[string]struct{ Data json.RawMessage }
	}
	must(0, json.Unmarshal(must(os.ReadFile("../model/testdata/jags.json"))(t), &reference))(t)
	data := map[string]*pb.Array{}
	for _, a := range must(datafile.Read("data.json", reference.Posteriors[name].Data, datafile.Options{}))(t).Arrays {
		data[a.Name] = &pb.Array{Values: a.Values}
		for _, n := range a.Dims {
			data[a.Name].Dims = append(data[a.Name].Dims, uint32(n))
		}
	}
	return client.Model(name, string(must(os.ReadFile("../model/testdata/posteriors/"+name+".bug"))(t)), data)
}

func wantSameRun(t *testing.T, got, want *client.Run) {
	t.Helper()
	if fmt.Sprintf("%x", got.Chains) != fmt.Sprintf("%x", want.Chains) {
		t.Errorf("the draws differ: chain 1 has %d values, and should have %d", len(got.Chains[0]), len(want.Chains[0]))
	}
	if got.Summary.Elapsed, want.Summary.Elapsed = nil, nil; !proto.Equal(got.Summary, want.Summary) {
		t.Errorf("the summary is\n%.1500s\nnot\n%.1500s", got.Summary, want.Summary)
	}
}

func TestBrokenAndSpreadRunsEqualAnUnbrokenOne(t *testing.T) {
	const gamma, banana = `"target": {"text": "gamma(3, 1)"}, `, `"target": {"text": "banana"}, `
	cases := map[string]string{
		"direct":              gamma + `"sampler": {"method": "METHOD_DIRECT"}, "estimates": ["x > 5"]`,
		"rejection":           gamma + `"sampler": {"method": "METHOD_REJECTION"}`,
		"metropolis":          gamma + `"sampler": {"method": "METHOD_METROPOLIS", "proposal": {"text": "normal(0, 2)"}, "tune": true}, "trace": true`,
		"metropolis-hastings": gamma + `"sampler": {"method": "METHOD_METROPOLIS_HASTINGS", "proposal": {"text": "uniform(-3, 4)"}}, "thin": 200`,
		"random-walk":         banana + `"sampler": {"method": "METHOD_RANDOM_WALK"}, "monitors": ["x[1]"], "summaries": ["x[2]"]`,
		"independence":        banana + `"sampler": {"method": "METHOD_INDEPENDENCE"}`,
		"gibbs":               banana + `"sampler": {"method": "METHOD_GIBBS"}, "random_scan": true`,
		"slice":               banana + `"sampler": {"method": "METHOD_SLICE"}, "summaries": ["x"]`,
		"nuts":                banana + `"sampler": {"method": "METHOD_NUTS"}, "warmup": 300`,
		"auto":                `"target": {"text": "mixture(weights=[1, 1], normal(-9, 1), normal(9, 1))"}, "sampler": {"method": "METHOD_UNSPECIFIED"}`,
		"model counts":        `"criteria": true, "predictive": "PREDICTIVE_POSTERIOR"`,
		"model crossed":       `"sampler": {"method": "METHOD_GIBBS"}, "log_likelihood": true`,
		"model hidden_markov": `"thin": 1`,
		"model population":    `"marginals": ["stay"], "marginal_grid": [0.5, 0.8]`,
	}
	var ran, inWarmup, sampling int
	for name, fields := range cases {
		for i, length := range []string{`"draws": 300`, `"ess": 200`} {
			t.Run(name+" "+length, func(t *testing.T) {
				ran++
				r := parseRequest(t, fields+`, "chains": 3, "seed": 9, `+length)
				if r.Target == nil {
					r.Target = posterior(t, name[len("model "):])
				}
				unbroken := connect(t)
				unbroken.Patience = -1
				want := must(unbroken.Collect(t.Context(), r))(t)

				r.CheckpointEvery = durationpb.New(1)
				for _, calls := range []int{1, 2} {
					s := &saboteur{rng: rand.New(rand.NewPCG(uint64(len(fields)), uint64(i))), left: breaks}
					c := client.New(newTapped(t, s.tap), newTapped(t, s.tap))
					c.Calls = calls
					wantSameRun(t, must(c.Collect(t.Context(), r))(t), want)
					inWarmup, sampling = inWarmup+s.inWarmup, sampling+s.sampling
				}
			})
		}
	}
	t.Logf("%d chains were resumed in warm-up, and %d after it", inWarmup, sampling)
	if ran == 2*len(cases) && min(inWarmup, sampling) < 20 {
		t.Error("too few breaks fell in one of the phases")
	}
}

func TestSpreadRunUsesEveryServerAndReportsAcrossThem(t *testing.T) {
	var mu sync.Mutex
	ran := map[int][]uint32{}
	server := func(i int) tapped {
		return newTapped(t, func(r *pb.SampleRequest) func(*pb.SampleResponse) error {
			mu.Lock()
			defer mu.Unlock()
			ran[i] = append(ran[i], r.Part.Chains...)
			return func(*pb.SampleResponse) error { return nil }
		})
	}
	r := parseRequest(t, `"target": {"text": "banana"}, "seed": 1, "open_ended": true, "diagnostics_every": "0.005s"`)
	for event, err := range client.New(server(0), server(1), server(2)).Events(t.Context(), r) {
		if must(event, err)(t).GetCheckpoint() != nil {
			t.Error("a checkpoint came unasked")
		}
		if d := event.GetDiagnostics(); d.GetDraws() > 0 && len(d.Status) == 4 && d.Values[1].Rhat < 1.05 {
			break
		}
	}
	if got := fmt.Sprint(ran); got != "map[0:[1 4] 1:[2] 2:[3]]" {
		t.Errorf("the servers ran %s", got)
	}
}

func TestRunsCanBeExtended(t *testing.T) {
	for _, calls := range []int{1, 3} {
		for _, length := range []string{`"draws": 200`, `"ess": 400`, `"time_budget": "0.02s"`} {
			c := connect(t)
			c.Calls = calls
			r := parseRequest(t, `"target": {"text": "banana"}, "final_checkpoints": true, "estimates": ["x[1] > 1"], `+length)
			run := must(c.Collect(t.Context(), r))(t)
			if r.TimeBudget != nil && run.Summary.Reason != pb.StopReason_STOP_REASON_TIME {
				t.Errorf("%d calls: the run ended for %v", calls, run.Summary.Reason)
			}
			if len(run.Checkpoints) == 0 && r.TimeBudget != nil {
				continue // a busy machine did not start it in time
			}
			longest := slices.MaxFunc(run.Chains, func(a, b []float64) int { return len(a) - len(b) })
			r.Draws, r.Ess, r.TimeBudget = new(uint32(len(longest)/2+300)), nil, nil
			must(0, c.Extend(t.Context(), run, r))(t)
			r.Seed = &run.Start.Seed
			wantSameRun(t, run, must(connect(t).Collect(t.Context(), r))(t))
		}
	}
}

func TestOnlyLostServersAreTriedAgain(t *testing.T) {
	for failure, retried := range map[error]bool{
		errCut: true,
		status.Error(codes.Internal, "stream terminated by RST_STREAM with error code: INTERNAL_ERROR"): true,
		status.Error(codes.Internal, "an internal error ended the call"):                                false,
		status.Error(codes.InvalidArgument, "the envelope lies below the target"):                       false,
		status.Error(codes.ResourceExhausted, "too large"):                                              false,
		io.EOF: false,
	} {
		calls, breaks := 0, 0
		c := client.New(newTapped(t, func(*pb.SampleRequest) func(*pb.SampleResponse) error {
			calls++
			return func(event *pb.SampleResponse) error {
				if event.GetStart() == nil {
					return failure
				}
				return nil
			}
		}))
		c.Patience, c.OnBreak = 200*time.Millisecond, func(client.Break) { breaks++ }
		_, err := c.Collect(t.Context(), &pb.SampleRequest{Target: client.Text("normal(0, 1)")})
		// Pauses that double from 10 ms leave room for six calls.
		if err == nil || status.Code(err) != status.Code(failure) || (calls > 1) != retried || calls > 6 || breaks != calls-1 {
			t.Errorf("%v: %d calls and %d breaks ended in %v", failure, calls, breaks, err)
		}
	}
}

func TestServersThatDifferAreReported(t *testing.T) {
	collect := func(change func(*pb.Start)) (*client.Run, error) {
		other := newTapped(t, func(*pb.SampleRequest) func(*pb.SampleResponse) error {
			return func(event *pb.SampleResponse) error {
				if start := event.GetStart(); start != nil {
					change(start)
				}
				return nil
			}
		})
		return client.New(other.ClientConnInterface, other).Collect(t.Context(), parseRequest(t, `"target": {"text": "normal(0, 1)"}, "seed": 1`))
	}
	summary := must(collect(func(s *pb.Start) { s.Arithmetic = "another" }))(t).Summary
	if len(summary.Warnings) != 1 || summary.Warnings[0].Kind != "arithmetic" || !summary.Trustworthy {
		t.Errorf("got %v", summary.Warnings)
	}
	if _, err := collect(func(s *pb.Start) { s.Plan.Columns[0].Name = "y" }); err == nil {
		t.Error("draws of other columns were merged")
	}
}
