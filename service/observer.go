package service

import (
	"time"

	"google.golang.org/grpc"
)

// Observer is told what a server does, from many goroutines. It keeps metrics
// libraries out of the programs that only embed a server.
type Observer interface {
	// Intercept surrounds each call but a health check, as a [grpc.StreamServerInterceptor].
	Intercept(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error
	// Sent counts draws, and the values in them, that went to a caller.
	Sent(draws, values int)
	// Queued gives the time that one turn on a core was waited for.
	Queued(wait time.Duration)
	// Computed gives time spent on cores.
	Computed(work time.Duration)
	// Reserved gives a change in the memory that calls have reserved.
	Reserved(bytes int)
	// Refused names the limit that ended a call.
	Refused(limit string)
}

type unobserved struct{}

func (unobserved) Intercept(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	return handle(service, stream)
}
func (unobserved) Sent(int, int)          {}
func (unobserved) Queued(time.Duration)   {}
func (unobserved) Computed(time.Duration) {}
func (unobserved) Reserved(int)           {}
func (unobserved) Refused(string)         {}
