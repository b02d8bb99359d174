package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
)

// caller makes one call, and fails if the server does not answer as it should.
type caller func(ctx context.Context, c *client.Client, rng *rand.Rand) error

func upTo(rng *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(rng.Int64N(int64(most)))
}

// readFor reads a run, taking a given time over each value, until it is time to cancel it.
func readFor(ctx context.Context, c *client.Client, request *pb.SampleRequest, length, each time.Duration) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(length, cancel).Stop()
	for event, err := range c.Events(ctx, request) {
		if err != nil && ctx.Err() == nil {
			return err
		}
		pause(ctx, each*time.Duration(len(event.GetDraws().GetValues().GetValues())))
	}
	return nil
}

func readSlowly(ctx context.Context, c *client.Client, rng *rand.Rand) error {
	return readFor(ctx, c, endless(rng.Int()), time.Second+upTo(rng, 20*time.Second), 50*time.Microsecond+upTo(rng, 100*time.Microsecond))
}

// cancelSoon leaves during compilation, warm-up or sampling.
func cancelSoon(ctx context.Context, c *client.Client, rng *rand.Rand) error {
	return readFor(ctx, c, &pb.SampleRequest{Target: regression(1 + rng.IntN(5000)), OpenEnded: true}, upTo(rng, 2*time.Second), 0)
}

// stopReading waits, for longer each time, until the server has dropped it.
func stopReading(ctx context.Context, c *client.Client, _ *rand.Rand) error {
	stream, err := c.Sample(ctx, endless(0))
	for wait := 3 * stall / 2; err == nil && pause(ctx, wait); wait *= 2 {
		// This is far more than the buffers between us hold.
		for values := 0; err == nil && values < 1<<18; {
			var event *pb.SampleResponse
			event, err = stream.Recv()
			values += len(event.GetDraws().GetValues().GetValues())
		}
	}
	return expect(err, codes.Unavailable, "stall-timeout")
}

func askWrongly(ctx context.Context, c *client.Client, rng *rand.Rand) error {
	model := func(text string) *pb.SampleRequest {
		return &pb.SampleRequest{Target: client.Model("wrong", text, nil)}
	}
	mistakes := []struct {
		request *pb.SampleRequest
		code    codes.Code
		says    string
	}{
		{&pb.SampleRequest{}, codes.InvalidArgument, "target"},
		{&pb.SampleRequest{Target: client.Text("normal(0, -1)")}, codes.InvalidArgument, "sd"},
		{model("model { a ~ dnorm(0, "), codes.InvalidArgument, "wrong:1:"},
		{model("model { for (i in 1:1e12) { a[i] ~ dnorm(0, 1) } }"), codes.ResourceExhausted, "max-elements"},
		{model("model { a[9e7] ~ dnorm(0, 1) }"), codes.ResourceExhausted, "max-memory"},
		{&pb.SampleRequest{Target: client.Text("banana"), Chains: new(uint32(1e6))}, codes.ResourceExhausted, "max-chains"},
	}
	mistake := mistakes[rng.IntN(len(mistakes))]
	_, err := c.Collect(ctx, mistake.request)
	pause(ctx, upTo(rng, time.Second))
	return expect(err, mistake.code, mistake.says)
}

func askProperly(ctx context.Context, c *client.Client, rng *rand.Rand) error {
	run, err := c.Collect(ctx, conversionTest())
	if err == nil && run.Summary.Draws != 1000 {
		return fmt.Errorf("%d draws are summarised", run.Summary.Draws)
	}
	pause(ctx, upTo(rng, time.Second))
	return err
}

func expect(err error, code codes.Code, says string) error {
	if got := status.Convert(err); got.Code() != code || !strings.Contains(got.Message(), says) {
		return fmt.Errorf("wanted %v about %s, but got %v: %s", code, says, got.Code(), got.Message())
	}
	return nil
}
