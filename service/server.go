// Package service serves the samplers over gRPC. It turns requests into targets
// and plans, runs them, and packs their events.
package service

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"runtime"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/test/bufconn"

	"github.com/hastings/hastings/catalog"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/wire"
)

// DefaultGrace is how long calls may go on, by default, once a server is told to stop.
const DefaultGrace = 10 * time.Second

// Config sets up a server. Its zero value gives the defaults.
type Config struct {
	// Catalog holds the targets offered by name. The default is [catalog.New].
	Catalog  *catalog.Catalog
	Limits   Limits
	Security Security
	// Cores is how many chains may compute at once. The default is GOMAXPROCS,
	// but calls are picked up sooner if that leaves a thread to spare.
	Cores int
	// Grace is how long calls may go on once the server is told to stop.
	Grace time.Duration
	// Logger gets a line for each call, with no model or data in it. By default nothing is logged.
	Logger *slog.Logger
	// Observer, if set, is told what the server does.
	Observer Observer
	// Probes, if set, is where to answer health checks alone, with no TLS.
	Probes net.Listener
}

func (c Config) grace() time.Duration { return cmp.Or(c.Grace, DefaultGrace) }

// samplerService answers the calls. Its errors get their status from toStatus.
type samplerService struct {
	pb.UnimplementedSamplerServiceServer
	catalog  *catalog.Catalog
	limits   Limits
	observer Observer

	// All calls share the cores, the places for calls, and the memory.
	cores  *scheduler
	places chan struct{}
	memory memoryPool

	// draining ends when the server is told to stop, and overdue when its grace is over.
	draining, overdue context.Context
	grace             time.Duration
}

// server is a gRPC server with the means to stop it gently.
type server struct {
	*grpc.Server
	health          *health.Server
	drain, endCalls context.CancelFunc
}

// lastWords is how long callers get to read their status once their calls are ended.
const lastWords = time.Second

// Serve answers calls until the context ends. It then fails its health check,
// takes no new calls, and ends each run that asked for checkpoints with fresh
// ones. Other calls have the grace period to finish.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	s := newServer(config)
	if config.Probes != nil {
		probes := grpc.NewServer(grpc.MaxRecvMsgSize(probeBytes), grpc.MaxConcurrentStreams(spareStreams))
		grpc_health_v1.RegisterHealthServer(probes, s.health)
		go func() { _ = probes.Serve(config.Probes) }() // whoever probes will notice a failure
		defer probes.Stop()
	}
	stopped := make(chan struct{})
	forget := context.AfterFunc(ctx, func() {
		defer close(stopped)
		s.health.Shutdown()
		s.drain()
		defer time.AfterFunc(config.grace(), s.endCalls).Stop()
		defer time.AfterFunc(config.grace()+lastWords, s.Stop).Stop()
		s.GracefulStop()
	})
	err := s.Serve(listener)
	if forget() {
		s.Stop()
		return err
	}
	<-stopped
	return nil
}

// embeddedBuffer is the room in each direction of an in-memory connection.
const embeddedBuffer = 256 << 10

// Embed runs a server inside this process, and returns a connection to it that
// nothing else can reach. Calling stop ends both. Unless the limits say
// otherwise, it waits for a paused reader for ever.
func Embed(config Config) (conn *grpc.ClientConn, stop func(), err error) {
	listener := bufconn.Listen(embeddedBuffer)
	conn, err = grpc.NewClient("passthrough:///embedded",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return nil, nil, err
	}
	config.Limits.Stall = cmp.Or(config.Limits.Stall, Never)
	s := newServer(config)
	go func() { _ = s.Serve(listener) }() // an in-memory listener fails only by being stopped
	return conn, func() { _ = conn.Close(); s.Stop() }, nil
}

const (
	// spareStreams lets a connection that has all the calls still check health, and be told why it may have no more.
	spareStreams = 64
	headerBytes  = 64 << 10
	probeBytes   = 1 << 10
)

func newServer(config Config) *server {
	limits := config.Limits.withDefaults()
	observer := cmp.Or[Observer](config.Observer, unobserved{})
	service := &samplerService{
		catalog: config.Catalog, limits: limits, observer: observer, grace: config.grace(),
		cores:  newScheduler(cmp.Or(config.Cores, runtime.GOMAXPROCS(0)), observer),
		places: make(chan struct{}, limits.Calls),
	}
	// Building the rules takes some milliseconds, which need not hold up the first call.
	go func() { _ = validator{}.Validate(&pb.SampleRequest{}) }()
	if service.catalog == nil {
		service.catalog = catalog.New()
	}
	s := &server{health: health.NewServer()}
	service.draining, s.drain = context.WithCancel(context.Background())
	service.overdue, s.endCalls = context.WithCancel(context.Background())

	options := []grpc.ServerOption{
		grpc.ChainStreamInterceptor(service.interceptors(config)...),
		grpc.ForceServerCodecV2(codec{}),
		grpc.WriteBufferSize(wire.BatchBytes),
		grpc.MaxRecvMsgSize(limits.RequestMiB << 20),
		grpc.MaxHeaderListSize(headerBytes),
		grpc.MaxConcurrentStreams(uint32(limits.Calls) + spareStreams),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
		grpc.WaitForHandlers(true),
	}
	if limits.Stall != Never {
		// A caller that vanishes while nothing is being sent to it is found by pings.
		options = append(options, grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute, Timeout: limits.Stall}))
	}
	if config.Security.Certificate != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(config.Security.TLS())))
	}
	s.Server = grpc.NewServer(options...)
	pb.RegisterSamplerServiceServer(allStreams{s.Server}, service)
	s.health.SetServingStatus(pb.SamplerService_ServiceDesc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	grpc_health_v1.RegisterHealthServer(allStreams{s.Server}, s.health)
	reflection.Register(s.Server)
	return s
}

// allStreams registers unary methods as streams of one message, which they are on
// the wire. gRPC reads and decodes a unary request before any interceptor can
// refuse it, but a stream's only when asked to.
type allStreams struct{ server *grpc.Server }

func (a allStreams) RegisterService(unary *grpc.ServiceDesc, service any) {
	streams := *unary
	streams.Methods, streams.Streams = nil, slices.Clone(unary.Streams)
	for _, method := range unary.Methods {
		streams.Streams = append(streams.Streams, grpc.StreamDesc{
			StreamName: method.MethodName, ServerStreams: true,
			Handler: func(service any, stream grpc.ServerStream) error {
				response, err := method.Handler(service, stream.Context(), stream.RecvMsg, nil)
				if err != nil {
					return err
				}
				return stream.SendMsg(response)
			},
		})
	}
	a.server.RegisterService(&streams, service)
}
