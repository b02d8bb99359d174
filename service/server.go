// Package service serves the samplers over gRPC. It turns requests into targets
// and plans, runs them, and packs their events.
package service

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"runtime"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/test/bufconn"

	"github.com/hastings/hastings/catalog"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/sampler"
)

// DefaultGrace is how long calls may go on, by default, once a server is told to stop.
const DefaultGrace = 10 * time.Second

// Config sets up a server. Its zero value gives the defaults.
type Config struct {
	// Catalog holds the targets offered by name. The default is [catalog.New].
	Catalog *catalog.Catalog
	Limits  Limits
	// Logger gets a line for each call, with no model or data in it. By default nothing is logged.
	Logger *slog.Logger
	// Grace is how long calls may go on once the server is told to stop.
	Grace time.Duration
}

// samplerService answers the calls. Its errors get their status from toStatus.
type samplerService struct {
	pb.UnimplementedSamplerServiceServer
	catalog *catalog.Catalog
	limits  Limits
	// cores is shared by all runs, which take turns.
	cores sampler.Cores
}

// Serve answers calls until the context ends. It then fails its health check,
// takes no new calls, and gives those under way the grace period to finish.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	server, checks := newServer(config)
	stopped := make(chan struct{})
	stop := func() {
		defer close(stopped)
		checks.Shutdown()
		defer time.AfterFunc(cmp.Or(config.Grace, DefaultGrace), server.Stop).Stop()
		server.GracefulStop()
	}
	forget := context.AfterFunc(ctx, stop)
	err := server.Serve(listener)
	if forget() {
		server.Stop()
		return err
	}
	<-stopped
	return nil
}

// embeddedBuffer is the room in each direction of an in-memory connection.
const embeddedBuffer = 256 << 10

// Embed runs a server inside this process, and returns a connection to it that
// nothing else can reach. Calling stop ends both.
func Embed(config Config) (conn *grpc.ClientConn, stop func(), err error) {
	listener := bufconn.Listen(embeddedBuffer)
	conn, err = grpc.NewClient("passthrough:///embedded",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return nil, nil, err
	}
	server, _ := newServer(config)
	go func() { _ = server.Serve(listener) }() // an in-memory listener fails only by being stopped
	return conn, func() { _ = conn.Close(); server.Stop() }, nil
}

func newServer(config Config) (*grpc.Server, *health.Server) {
	service := &samplerService{
		catalog: config.Catalog,
		limits:  config.Limits.withDefaults(),
		cores:   sampler.NewCores(runtime.GOMAXPROCS(0)),
	}
	// Building the rules takes some milliseconds, which need not hold up the first call.
	go func() { _ = validator{}.Validate(&pb.SampleRequest{}) }()
	if service.catalog == nil {
		service.catalog = catalog.New()
	}
	server := grpc.NewServer(append(interceptors(cmp.Or(config.Logger, slog.New(slog.DiscardHandler))),
		grpc.MaxRecvMsgSize(service.limits.RequestMiB<<20),
		grpc.WaitForHandlers(true))...)
	pb.RegisterSamplerServiceServer(server, service)
	checks := health.NewServer()
	checks.SetServingStatus(pb.SamplerService_ServiceDesc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	grpc_health_v1.RegisterHealthServer(server, checks)
	reflection.Register(server)
	return server, checks
}
