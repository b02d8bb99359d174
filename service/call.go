package service

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/sampler"
)

// call is a stream together with its part of the server's cores and memory.
type call struct {
	grpc.ServerStream
	service *samplerService
	ctx     context.Context
	cancel  context.CancelCauseFunc
	cores   callCores
	memory  account
	// received is the price of the latest message, which the next one replaces.
	received int
}

// callCores gives none to a call that has ended. A cancelled run would otherwise
// keep its memory while it queued to sum up for a caller who has gone.
type callCores struct {
	*share
	call context.Context
}

func (c callCores) Acquire(ctx context.Context) error {
	if c.call.Err() != nil {
		return context.Cause(c.call)
	}
	return c.share.Acquire(ctx)
}

type callKey struct{}

// callOf finds the call that a handler is serving.
func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

// admit lets a call in if there is room, and takes back all that it held when it ends.
func (s *samplerService) admit(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	select {
	case s.places <- struct{}{}:
		defer func() { <-s.places }()
	default:
		return passing(limitCalls, "the server already has the %d calls that it may", s.limits.Calls)
	}
	c := &call{ServerStream: stream, service: s, memory: account{service: s}}
	defer c.memory.close()
	c.ctx, c.cancel = context.WithCancelCause(sampler.WithMemory(context.WithValue(stream.Context(), callKey{}, c), c.memory.reserve))
	defer c.cancel(nil)
	c.cores = callCores{s.cores.newShare(), c.ctx}
	defer context.AfterFunc(s.overdue, func() { c.cancel(errStopping) })()

	err := handle(service, c)
	if cause := context.Cause(c.ctx); err != nil && cause != nil && stream.Context().Err() == nil {
		return cause // the server ended the call, whatever the handler made of that
	}
	return err
}

// compute does some of a call's work in its turns on the cores.
func compute(ctx context.Context, work func(context.Context) error) error {
	return sampler.OnCore(ctx, callOf(ctx).cores, work)
}

func (c *call) Context() context.Context { return c.ctx }

// SendMsg waits for a slow reader, but not for one that has stopped.
func (c *call) SendMsg(message any) error {
	if err := c.await("read", func() error { return c.ServerStream.SendMsg(message) }); err != nil {
		return err
	}
	if event, isEvent := message.(*pb.SampleResponse); isEvent && event.GetDraws() != nil {
		draws := event.GetDraws()
		if values := len(draws.GetValues().GetValues()); event.Continued {
			c.service.observer.Sent(0, values)
		} else {
			c.service.observer.Sent(int(draws.Count), values)
		}
	}
	return nil
}

// RecvMsg prices a message before it decodes it.
func (c *call) RecvMsg(into any) error {
	var encoded encodedMessage
	if err := c.await("sent", func() error { return c.ServerStream.RecvMsg(&encoded) }); err != nil {
		return err
	}
	defer encoded.Free()
	message, bytes := into.(proto.Message), encoded.ReadOnlyData()
	price, err := decodedSize(bytes, message.ProtoReflect().Descriptor(), 0)
	if err != nil {
		return err
	}
	c.memory.release(c.received)
	c.received = 0
	if err := c.memory.reserve(price); err != nil {
		return err
	}
	c.received = price
	if err := proto.Unmarshal(bytes, message); err != nil {
		return errMalformed
	}
	return nil
}

// await waits for the caller's part in a transfer. gRPC cannot abandon one
// until the handler returns, so the transfer gets a goroutine that can be left behind.
func (c *call) await(verb string, transfer func() error) error {
	if c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	stall := c.service.limits.Stall
	if stall == Never {
		return transfer()
	}
	done := make(chan error, 1)
	go func() { done <- transfer() }()
	timer := time.NewTimer(stall)
	defer timer.Stop()
	select {
	case err := <-done:
		return err
	case <-timer.C:
		c.cancel(passing(limitStall, "the caller has %s too little in %v", verb, stall))
	case <-c.ctx.Done():
		if c.ServerStream.Context().Err() != nil {
			return <-done // gRPC has ended the stream, and knows why
		}
	}
	return context.Cause(c.ctx)
}
