package client

import (
	"iter"

	"google.golang.org/grpc"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

// Receive lets tests script the messages of one call.
func Receive(stream grpc.ServerStreamingClient[pb.SampleResponse]) iter.Seq2[*pb.SampleResponse, error] {
	return receive(stream, sequence{})
}
