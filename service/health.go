package service

import (
	"context"
	"time"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
)

func isHealth(_ context.Context, call interceptors.CallMeta) bool {
	return call.Service == grpc_health_v1.Health_ServiceDesc.ServiceName
}

// lastHealth is how long a watcher gets to hear that the server is stopping.
const lastHealth = 100 * time.Millisecond

// openHealth answers anyone's health check, and keeps a watcher from holding up the server's stop.
func (s *samplerService) openHealth(security Security) grpc.StreamServerInterceptor {
	return func(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
		ctx, cancel := context.WithCancel(stream.Context())
		defer cancel()
		defer context.AfterFunc(s.draining, func() { time.AfterFunc(lastHealth, cancel) })()
		_, unknown := security.authenticate(ctx)
		err := handle(service, healthStream{stream, ctx, unknown != nil})
		if err != nil && s.draining.Err() != nil {
			return errStopping
		}
		return err
	}
}

type healthStream struct {
	grpc.ServerStream
	ctx      context.Context
	stranger bool
}

func (h healthStream) Context() context.Context { return h.ctx }

// RecvMsg does not read a stranger's request, which could be as large as any.
// Left empty, it asks about the server as a whole.
func (h healthStream) RecvMsg(request any) error {
	if h.stranger {
		return nil
	}
	return h.ServerStream.RecvMsg(request)
}
