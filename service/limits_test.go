package service

import (
	"context"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/sampler"
)

// once is a client that does not try again.
func once(conn grpc.ClientConnInterface) *client.Client {
	c := client.New(conn)
	c.Patience = -1
	return c
}

// tally is an observer that tests can read.
type tally struct {
	unobserved
	calls, reserved atomic.Int64
}

func (o *tally) Intercept(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	o.calls.Add(1)
	defer o.calls.Add(-1)
	return handle(service, stream)
}

func (o *tally) Reserved(bytes int) { o.reserved.Add(int64(bytes)) }

// awaitCalls hangs, until the test's own time limit, if the server never has that many.
func (o *tally) awaitCalls(n int64) {
	for o.calls.Load() != n {
		time.Sleep(time.Millisecond)
	}
}

func limitsOf(t *testing.T, args string) (limits Limits) {
	var flags pflag.FlagSet
	limits.AddFlags(&flags)
	limits.AddSharedFlags(&flags)
	check(t, flags.Parse(strings.Fields(args)))
	return limits
}

func modelRequest(text string) *pb.SampleRequest {
	return &pb.SampleRequest{Target: client.Model("m", "model { "+text+" }", nil)}
}

// allocatedBy gives the bytes that the whole process allocates while f runs.
func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestEachLimitRefusesByItsFlagBeforeAllocating(t *testing.T) {
	rows := make([]*pb.Vector, 300)
	for i := range rows {
		rows[i] = &pb.Vector{Values: make([]float64, len(rows))}
	}
	matrix := &pb.Distribution{Kind: &pb.Distribution_MultivariateNormal{MultivariateNormal: &pb.MultivariateNormal{Covariance: rows}}}
	for _, test := range []struct {
		flag    string
		request *pb.SampleRequest
	}{
		{"max-elements=100000000", modelRequest("for (i in 1:1e12) { a[i] ~ dnorm(0, 1) }")},
		{"max-nodes=100", modelRequest("for (i in 1:1000) { a[i] ~ dnorm(0, 1) }")},
		{"max-unknowns=9", modelRequest("for (i in 1:10) { a[i] ~ dnorm(0, 1) }")},
		{"max-unknowns=9", request(t, `{"target": {"text": "funnel(dimension=10)"}}`)},
		{"max-chains=3", modelRequest("a ~ dnorm(0, 1)")},
		{"max-model-text=1", modelRequest("a ~ dnorm(0, 1)" + strings.Repeat(" ", 1024))},
		{"max-model-text=1", &pb.SampleRequest{Target: client.Text("banana"), Estimates: []string{strings.Repeat("1+", 600) + "1"}}},
		{"diagnostics-memory=1", request(t, `{"target": {"text": "banana"}, "ess": 1000000}`)},
		// In turn: loops, arrays, statistics, batches, kernels, a family's matrix, and a message that swells when decoded.
		{"max-call-memory=100", modelRequest("for (i in 1:9e7) { a[i] ~ dnorm(0, 1) }")},
		{"max-call-memory=100", modelRequest("a[9e7] ~ dnorm(0, 1)")},
		{"max-call-memory=100", request(t, `{"target": {"text": "funnel(dimension=100)"}, "draws": 100000}`)},
		{"max-call-memory=100", request(t, `{"target": {"text": "normal(0, 1)"}, "draws": 100000, "chains": 1000}`)},
		{"max-call-memory=30", request(t, `{"target": {"text": "funnel(dimension=5000)"}, "draws": 1, "chains": 1, "monitors": ["x[1]"]}`)},
		{"max-call-memory=2", &pb.SampleRequest{Target: &pb.Target{Kind: &pb.Target_Distribution{Distribution: matrix}}}},
		{"max-call-memory=100", &pb.SampleRequest{Target: client.Text("banana"), Starts: make([]*pb.StartValues, 1_000_000)}},
		{"max-memory=100", modelRequest("a[9e7] ~ dnorm(0, 1)")},
	} {
		var seen tally
		c := once(embed(t, Config{Limits: limitsOf(t, "--"+test.flag), Observer: &seen}))
		name, _, _ := strings.Cut(test.flag, "=")
		allocated := allocatedBy(func() {
			_, err := c.Collect(t.Context(), test.request)
			wantStatus(t, err, codes.ResourceExhausted, "(limit "+name+")")
		})
		if seen.awaitCalls(0); allocated > 25<<20 || seen.reserved.Load() != 0 {
			t.Errorf("--%s: %d MiB were allocated, and %d bytes are still reserved", test.flag, allocated>>20, seen.reserved.Load())
		}
	}
}

// heldBy adds up the memory that a message points to. The heap's own size is no
// measure of it, as other tests' garbage is freed at any time.
func heldBy(v reflect.Value) (bytes int) {
	switch v.Kind() {
	case reflect.String:
		bytes = v.Len()
	case reflect.Pointer:
		if !v.IsNil() {
			bytes = int(v.Type().Elem().Size()) + heldBy(v.Elem())
		}
	case reflect.Slice:
		bytes = v.Cap() * int(v.Type().Elem().Size())
		fallthrough
	case reflect.Map:
		for _, element := range v.Seq2() {
			bytes += heldBy(element)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				bytes += heldBy(value)
			}
		}
	}
	return bytes
}

func TestDecodedSizeIsNearWhatDecodingKeeps(t *testing.T) {
	for name, message := range map[string]*pb.SampleRequest{
		"doubles":  {MarginalGrid: make([]float64, 2_000_000)},
		"integers": {Target: &pb.Target{Data: map[string]*pb.Array{"a": {Dims: make([]uint32, 2_000_000)}}}},
		"strings":  {Monitors: make([]string, 1_000_000)},
		"messages": {Blocks: make([]*pb.Block, 200_000)},
	} {
		encoded, err := proto.Marshal(message)
		check(t, err)
		price, err := decodedSize(encoded, message.ProtoReflect().Descriptor(), 0)
		check(t, err)
		decoded := &pb.SampleRequest{}
		check(t, proto.Unmarshal(encoded, decoded))
		if kept := heldBy(reflect.ValueOf(decoded)); price < kept*9/10 || price > 3*kept {
			t.Errorf("%s: priced at %d bytes, but %d are kept", name, price, kept)
		}
	}
}

func TestMalformedAndDeepMessagesAreBadInput(t *testing.T) {
	conn := embed(t, Config{})
	cut := &emptypb.Empty{}
	cut.ProtoReflect().SetUnknown([]byte{0x0a, 0x7f, 0x01})
	wantStatus(t, conn.Invoke(t.Context(), pb.SamplerService_Inspect_FullMethodName, cut, &pb.InspectResponse{}), codes.InvalidArgument, "not a valid protobuf")

	deep := &pb.Distribution{}
	for range 1000 {
		deep = &pb.Distribution{Kind: &pb.Distribution_Product{Product: &pb.Product{Parts: []*pb.Distribution{deep}}}}
	}
	_, err := once(conn).Collect(t.Context(), &pb.SampleRequest{Target: &pb.Target{Kind: &pb.Target_Distribution{Distribution: deep}}})
	wantStatus(t, err, codes.InvalidArgument, "nest more than 64 deep")
}

// startEndless returns once the run has started. Nothing more is read unless the test does so.
func startEndless(ctx context.Context, t *testing.T, c *client.Client, target string) grpc.ServerStreamingClient[pb.SampleResponse] {
	stream, err := c.Sample(ctx, &pb.SampleRequest{Target: client.Text(target), OpenEnded: true})
	check(t, err)
	_, err = stream.Recv()
	check(t, err)
	return stream
}

func TestABusyServerSaysToTryAgain(t *testing.T) {
	for _, flag := range []string{"max-calls=1", "max-memory=50"} {
		var seen tally
		c := once(embed(t, Config{Limits: limitsOf(t, "--"+flag), Observer: &seen}))
		name, _, _ := strings.Cut(flag, "=")
		ctx, cancel := context.WithCancel(t.Context())
		startEndless(ctx, t, c, "normal(0, 1)")
		second := &pb.InspectRequest{Request: request(t, `{"target": {"text": "normal(0, 1)"}, "open_ended": true}`)}
		_, err := c.Inspect(t.Context(), second)
		wantStatus(t, err, codes.Unavailable, "(limit "+name+")")
		cancel()
		seen.awaitCalls(0)
		_, err = c.Inspect(t.Context(), second)
		check(t, err)
	}
}

func TestCallsAreLimitedInRate(t *testing.T) {
	c := once(embed(t, Config{Limits: Limits{Rate: 1}}))
	_, err := c.ListTargets(t.Context(), &pb.ListTargetsRequest{})
	check(t, err)
	for i := 0; i < 100 && err == nil; i++ {
		_, err = c.ListTargets(t.Context(), &pb.ListTargetsRequest{})
	}
	wantStatus(t, err, codes.Unavailable, "(limit max-rate)")
}

func TestAPausedReaderHoldsNoCore(t *testing.T) {
	c := once(embed(t, Config{Cores: 1}))
	paused := startEndless(t.Context(), t, c, "normal(0, 1)")
	collect(t, c, request(t, `{"target": {"text": "normal(0, 1)"}, "draws": 1000000}`)) // by which time the other's buffers are full
	for range 200 {
		_, err := paused.Recv()
		check(t, err)
	}
}

func TestACallerThatStallsIsDropped(t *testing.T) {
	var seen tally
	c := once(embed(t, Config{Limits: Limits{Stall: 500 * time.Millisecond}, Observer: &seen}))
	unread := startEndless(t.Context(), t, c, "normal(0, 1)")
	silent, err := c.Summarize(t.Context())
	check(t, err)
	wantStatus(t, silent.RecvMsg(&pb.SummarizeResponse{}), codes.Unavailable, "has sent too little in 500ms (limit stall-timeout)")
	if seen.awaitCalls(0); seen.reserved.Load() != 0 {
		t.Errorf("%d bytes are still reserved", seen.reserved.Load())
	}
	for err == nil {
		_, err = unread.Recv()
	}
	wantStatus(t, err, codes.Unavailable, "has read too little in 500ms (limit stall-timeout)")
}

// planning is a target whose plan never comes.
type planning struct {
	sampler.Target
	begun chan struct{}
}

func (p planning) Plan(ctx context.Context, _ sampler.Request) (*sampler.Plan, error) {
	close(p.begun)
	for {
		if err := sampler.Charge(ctx, 0); err != nil {
			return nil, err
		}
	}
}

func TestPlanningSharesItsCoreAndEndsWithTheServer(t *testing.T) {
	target := planning{begun: make(chan struct{})}
	conn, stop := serve(t, Config{Catalog: offering(t, target), Cores: 1, Grace: time.Millisecond})
	stream, err := once(conn).Sample(t.Context(), &pb.SampleRequest{Target: client.Text("custom")})
	check(t, err)
	<-target.begun
	collect(t, once(conn), request(t, `{"target": {"text": "normal(0, 1)"}}`))
	stop()
	_, err = stream.Recv()
	wantStatus(t, err, codes.Unavailable, "")
}
