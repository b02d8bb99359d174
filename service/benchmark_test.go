package service

import (
	"errors"
	"io"
	"math/rand/v2"
	"testing"

	"google.golang.org/grpc"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/memory"
)

const streamedValues = 40_000_000

// BenchmarkStream streams a cheap target over loopback, with all its diagnostics.
func BenchmarkStream(b *testing.B) {
	conn, _ := serve(b, Config{})
	r := &pb.SampleRequest{Target: client.Text("uniform(0, 1)"), Draws: new(uint32(streamedValues / 4))}
	for b.Loop() {
		for _, err := range client.New(conn).Events(b.Context(), r) {
			check(b, err)
		}
	}
	b.ReportMetric(float64(b.N)*streamedValues/b.Elapsed().Seconds(), "values/s")
}

// bareServer sends one batch of doubles again and again.
type bareServer struct {
	pb.UnimplementedSamplerServiceServer
}

func (bareServer) Sample(_ *pb.SampleRequest, stream grpc.ServerStreamingServer[pb.SampleResponse]) error {
	values := make([]float64, 16_000)
	for i := range values {
		values[i] = rand.Float64()
	}
	message := &pb.SampleResponse{Event: &pb.SampleResponse_Draws{Draws: &pb.Draws{Values: &pb.Values{Values: values}}}}
	for range streamedValues / len(values) {
		if err := stream.Send(message); err != nil {
			return err
		}
	}
	return nil
}

// BenchmarkBareStream is what grpc-go carries with no sampling at all.
func BenchmarkBareStream(b *testing.B) {
	listener, err := Listen("127.0.0.1:0", Security{})
	check(b, err)
	server := grpc.NewServer()
	pb.RegisterSamplerServiceServer(server, bareServer{})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	conn, err := client.Dial(listener.Addr().String())
	check(b, err)
	for b.Loop() {
		stream, err := pb.NewSamplerServiceClient(conn).Sample(b.Context(), &pb.SampleRequest{})
		for err == nil {
			_, err = stream.Recv()
		}
		if !errors.Is(err, io.EOF) {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N)*streamedValues/b.Elapsed().Seconds(), "values/s")
	check(b, conn.Close())
}

// BenchmarkConversionTest calls for a two-arm test over loopback, one call after
// another: 4 × 1,000 draws and their summary.
func BenchmarkConversionTest(b *testing.B) {
	memory.Tune()
	conn, _ := serve(b, Config{})
	r := &pb.SampleRequest{Target: withData("conversion", map[string]*pb.Array{"trials": vector(1000, 1000), "successes": vector(100, 124)})}
	for b.Loop() {
		collect(b, client.New(conn), r)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
}

// BenchmarkCollect is BenchmarkStream with the draws kept.
func BenchmarkCollect(b *testing.B) {
	conn, _ := serve(b, Config{})
	r := &pb.SampleRequest{Target: client.Text("uniform(0, 1)"), Draws: new(uint32(streamedValues / 4))}
	for b.Loop() {
		collect(b, client.New(conn), r)
	}
	b.ReportMetric(float64(b.N)*streamedValues/b.Elapsed().Seconds(), "values/s")
}
