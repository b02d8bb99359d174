package service

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/test/bufconn"

	"github.com/hastings/hastings/catalog"
	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/sampler"
)

// serve starts a server on a loopback port. Calling stop ends it, and waits for Serve to return.
func serve(t testing.TB, config Config) (conn *grpc.ClientConn, stop func()) {
	listener, err := Listen("127.0.0.1:0", Security{})
	check(t, err)
	conn, err = client.Dial(listener.Addr().String())
	check(t, err)
	return conn, serveOn(t, listener, conn, config)
}

// inMemory returns a listener and a connection to it. Unlike sockets, they let synctest's clock run.
func inMemory(t testing.TB) (net.Listener, *grpc.ClientConn) {
	listener := bufconn.Listen(embeddedBuffer)
	conn, err := grpc.NewClient("passthrough:///memory",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return listener, conn
}

func serveOn(t testing.TB, listener net.Listener, conn *grpc.ClientConn, config Config) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan struct{})
	go func() {
		defer close(served)
		if err := Serve(ctx, listener, config); err != nil {
			t.Error(err)
		}
	}()
	stop = func() { cancel(); <-served }
	t.Cleanup(func() { _ = conn.Close(); stop() })
	return stop
}

func TestListenRefusesAddressesThatOthersCouldReach(t *testing.T) {
	for _, address := range []string{"", ":0", "0.0.0.0:0", "[::]:0"} {
		if listener, err := Listen(address, Security{}); !errors.Is(err, ErrExposed) {
			t.Errorf("%q: got %v, %v", address, listener, err)
		}
	}
}

func TestHealthAndReflection(t *testing.T) {
	conn := embed(t, Config{})
	for _, name := range []string{"", "hastings.v1.SamplerService"} {
		answer, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: name})
		if answer.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
			t.Errorf("%q: got %v, %v", name, answer, err)
		}
	}
	stream, err := grpc_reflection_v1.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	check(t, err)
	check(t, stream.Send(&grpc_reflection_v1.ServerReflectionRequest{
		MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: "hastings.v1.SamplerService"},
	}))
	answer, err := stream.Recv()
	if len(answer.GetFileDescriptorResponse().GetFileDescriptorProto()) == 0 {
		t.Errorf("got %v, %v", answer, err)
	}
}

// The server's stop waits for its calls, so these tests would hang if a call went on.

func TestLeavingTheStreamStopsTheChains(t *testing.T) {
	var evaluations atomic.Int64
	target := sampler.Custom{LogDensity: func(x []float64) float64 { evaluations.Add(1); return -x[0] * x[0] }}
	conn, stop := serve(t, Config{Catalog: offering(t, target), Grace: time.Hour})
	// Its draws are not sent, so no failure to send can be what stops the run.
	r := request(t, `{"target": {"text": "custom"}, "warmup": 4000000000, "summaries": ["x"], "diagnostics_every": "3600s"}`)
	for _, err := range client.New(conn).Events(t.Context(), r) {
		check(t, err)
		for evaluations.Load() < 10_000 {
			time.Sleep(time.Millisecond)
		}
		break
	}
	stop()
}

func TestCancellingStopsTheBuildingOfATarget(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var targets catalog.Catalog
	check(t, targets.Register(catalog.Entry{Name: "slow", Build: func(ctx context.Context, _ catalog.Args) (sampler.Target, error) {
		cancel()
		<-ctx.Done()
		return nil, ctx.Err()
	}}))
	conn, stop := serve(t, Config{Catalog: &targets, Grace: time.Hour})
	_, err := client.New(conn).Collect(ctx, &pb.SampleRequest{Target: client.Text("slow")})
	wantStatus(t, err, codes.Canceled, "")
	stop()
}

func TestAStoppingServerFinishesShortCallsAndEndsLongOnes(t *testing.T) {
	for _, test := range []struct {
		settings string
		grace    time.Duration
		want     codes.Code
	}{
		{`"draws": 100000`, time.Hour, codes.OK},
		{`"open_ended": true`, time.Millisecond, codes.Unavailable},
	} {
		conn, stop := serve(t, Config{Grace: test.grace})
		c := client.New(conn)
		c.Patience = -1
		var last error
		for event, err := range c.Events(t.Context(), request(t, `{"target": {"text": "normal(0, 1)"}, `+test.settings+`}`)) {
			if last = err; event.GetStart() != nil {
				go stop()
			}
		}
		wantStatus(t, last, test.want, "")
		stop()
	}
}

func TestDiagnosticsComeWhileTheChainsRun(t *testing.T) {
	r := request(t, `{"target": {"text": "normal(5, 1)"}, "open_ended": true, "summaries": ["x"], "diagnostics_every": "0.001s"}`)
	for event, err := range connect(t, Config{}).Events(t.Context(), r) {
		check(t, err)
		if d := event.GetDiagnostics(); d.GetDraws() >= 1000 {
			if wantMean(t, d, "x", 5); d.Trustworthy || slices.ContainsFunc(d.Status, func(c *pb.ChainStatus) bool { return !c.Sampling }) {
				t.Errorf("got %v", d)
			}
			break
		}
	}
}

func TestDiagnosticsWarnOfDivergences(t *testing.T) {
	r := request(t, `{"target": {"text": "funnel(dimension=2, sd=9)"}, "sampler": {"method": "METHOD_NUTS", "target_acceptance": 0.6},
		"draws": 1000000, "diagnostics_every": "0.001s"}`)
	for event, err := range connect(t, Config{}).Events(t.Context(), r) {
		check(t, err)
		if slices.ContainsFunc(event.GetDiagnostics().GetWarnings(), func(w *pb.Warning) bool { return w.Kind == "divergences" }) {
			return
		}
	}
	t.Error("no diagnostics warned of them")
}
