package service

import (
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

// On synctest's clock, no pause of the machine can use up the watcher's time to hear of the stop.
func TestAStoppingServerFailsItsHealthChecks(t *testing.T) { synctest.Test(t, stopWhileWatched) }

func stopWhileWatched(t *testing.T) {
	listener, conn := inMemory(t)
	probesListener, probes := inMemory(t)
	stop := serveOn(t, listener, conn, Config{Probes: probesListener, Grace: time.Hour})
	_, err := once(probes).ListTargets(t.Context(), &pb.ListTargetsRequest{})
	wantStatus(t, err, codes.Unimplemented, "")

	watch, err := grpc_health_v1.NewHealthClient(conn).Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	check(t, err)
	want := func(status grpc_health_v1.HealthCheckResponse_ServingStatus) {
		t.Helper()
		watched, err := watch.Recv()
		probed, probeErr := grpc_health_v1.NewHealthClient(probes).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{}, grpc.WaitForReady(true))
		if watched.GetStatus() != status || probed.GetStatus() != status {
			t.Errorf("want %v; watched %v, %v; probed %v, %v", status, watched, err, probed, probeErr)
		}
	}
	want(grpc_health_v1.HealthCheckResponse_SERVING)
	// This call keeps the server up while it is probed.
	lingering, err := once(conn).Summarize(t.Context())
	check(t, err)
	_, err = once(conn).ListTargets(t.Context(), &pb.ListTargetsRequest{})
	check(t, err)
	began := time.Now()
	go stop()
	want(grpc_health_v1.HealthCheckResponse_NOT_SERVING)
	check(t, lingering.CloseSend())
	stop()
	if took := time.Since(began); took != lastHealth {
		t.Errorf("the watcher held up the stop for %v, want %v", took, lastHealth)
	}
}

func TestAPausedReaderDoesNotHoldUpTheStop(t *testing.T) {
	for _, stall := range []time.Duration{time.Hour, Never} {
		conn, stop := serve(t, Config{Limits: Limits{Stall: stall}, Grace: 100 * time.Millisecond})
		stream := startEndless(t.Context(), t, once(conn), "normal(0, 1)")
		stop()
		var err error
		for err == nil {
			_, err = stream.Recv()
		}
		wantStatus(t, err, codes.Unavailable, "")
	}
}
