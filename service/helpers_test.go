package service

import (
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/hastings/hastings/catalog"
	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/sampler"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func embed(t testing.TB, config Config) *grpc.ClientConn {
	conn, stop, err := Embed(config)
	check(t, err)
	t.Cleanup(stop)
	return conn
}

// connect starts a server that lasts as long as the test. The client has gRPC's
// default limit on the size of messages.
func connect(t testing.TB, config Config) *client.Client { return client.New(embed(t, config)) }

// offering returns a catalogue whose one entry is called "custom".
func offering(t testing.TB, target sampler.Target) *catalog.Catalog {
	var c catalog.Catalog
	check(t, c.RegisterTarget("custom", "", target))
	return &c
}

func parse[M proto.Message](t testing.TB, json string, message M) M {
	t.Helper()
	check(t, protojson.Unmarshal([]byte(json), message))
	return message
}

// request reads a request as grpcurl would, and gives it a seed if it has none.
func request(t testing.TB, json string) *pb.SampleRequest {
	t.Helper()
	r := parse(t, json, &pb.SampleRequest{})
	if r.Seed == nil {
		r.Seed = new(uint64(1))
	}
	return r
}

func collect(t testing.TB, c *client.Client, r *pb.SampleRequest) *client.Run {
	t.Helper()
	run, err := c.Collect(t.Context(), r)
	check(t, err)
	return run
}

func wantStatus(t *testing.T, err error, code codes.Code, text string) {
	t.Helper()
	if s := status.Convert(err); s.Code() != code || !strings.Contains(s.Message(), text) {
		t.Errorf("got %v: %s\nwant %v: ...%s...", s.Code(), s.Message(), code, text)
	}
}
