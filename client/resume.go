package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hastings/hastings/diag"
	pb "github.com/hastings/hastings/gen/hastings/v1"
)

const (
	// DefaultCheckpointEvery is how often the client asks for checkpoints, unless the request says.
	DefaultCheckpointEvery = time.Second
	// DefaultPatience is how long the client goes on trying to resume a run.
	DefaultPatience = time.Minute
	// firstPatience is the default until a run has started, as the address may just be wrong.
	firstPatience = 2 * time.Second

	leastPause, longestPause = 20 * time.Millisecond, 2 * time.Second
)

// Break tells of a call that broke after it had started, and is about to be made again.
type Break struct {
	Err error
	// Chains lists the call's chains, from 1, and Draws how many draws each has delivered.
	Chains []uint32
	Draws  []uint64
}

// session is one run, over however many calls it takes.
type session struct {
	client  *Client
	request *pb.SampleRequest

	mu          sync.Mutex
	start       *pb.Start // the first
	began       time.Time
	checkpoints map[uint32]*pb.Checkpoint
	received    []uint64
	// mixed means that the servers' arithmetic has differed.
	mixed bool
}

func newSession(c *Client, request *pb.SampleRequest) *session {
	s := &session{client: c, request: request, checkpoints: map[uint32]*pb.Checkpoint{}}
	for _, checkpoint := range request.GetResume() {
		s.checkpoints[checkpoint.GetChain()] = checkpoint
	}
	return s
}

// errLeft unwinds a session whose caller has left the loop.
var errLeft = errors.New("the caller has left")

// run hands the whole run's events to deliver.
func (s *session) run(ctx context.Context, deliver func(*pb.SampleResponse) error) (err error) {
	var summary *pb.Summary
	if calls := cmp.Or(s.client.Calls, len(s.client.servers)); calls > 1 && s.request.GetChains() != 1 && s.request.Part == nil {
		summary, err = s.spread(ctx, calls, deliver)
	} else {
		summary, err = s.call(ctx, 0, func() *pb.SampleRequest { return s.next(s.request.Part) }, deliver)
	}
	if err != nil {
		return err
	}
	summary.Elapsed = durationpb.New(time.Since(s.began))
	told := slices.ContainsFunc(summary.Warnings, func(w *pb.Warning) bool { return w.Kind == string(diag.Arithmetic) })
	if s.mixed && !told {
		summary.Warnings = append(summary.Warnings, &pb.Warning{Kind: string(diag.Arithmetic), Message: diag.OtherArithmetic})
	}
	return deliver(&pb.SampleResponse{Event: &pb.SampleResponse_Summary{Summary: summary}})
}

// next returns the request that goes on from where the run stands.
func (s *session) next(part *pb.Part) *pb.SampleRequest {
	r := shallowCopy(s.request)
	if r.Part = part; r.CheckpointEvery == nil {
		r.CheckpointEvery = durationpb.New(DefaultCheckpointEvery)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.start == nil {
		return r
	}
	r.Seed, r.Received, r.Resume = &s.start.Seed, slices.Clone(s.received), nil
	for _, chain := range slices.Sorted(maps.Keys(s.checkpoints)) {
		if chain == 0 || concerns(part, chain) {
			r.Resume = append(r.Resume, s.checkpoints[chain])
		}
	}
	if budget := r.TimeBudget.AsDuration(); budget > 0 {
		r.TimeBudget = durationpb.New(max(budget-time.Since(s.began), 1))
	}
	return r
}

// concerns reports whether a call runs or judges a chain.
func concerns(part *pb.Part, chain uint32) bool {
	return len(part.GetChains()) == 0 || slices.Contains(part.Chains, chain)
}

// call makes a call, and again each time that it breaks, until it has a summary.
// It starts with the given server, and goes round the others.
func (s *session) call(ctx context.Context, server int, next func() *pb.SampleRequest, deliver func(*pb.SampleResponse) error) (*pb.Summary, error) {
	var stalled time.Time // when the calls stopped making progress
	for pause := leastPause; ; server++ {
		a := attempt{session: s, request: next()}
		err := a.make(ctx, s.client.servers[server%len(s.client.servers)], deliver)
		if err == nil || a.summary != nil {
			return a.summary, nil
		}
		if ctx.Err() != nil || !worthRetrying(err) {
			return nil, err
		}
		if a.advanced || stalled.IsZero() {
			stalled, pause = time.Now(), leastPause
		}
		if time.Since(stalled) > s.patience() {
			return nil, err
		}
		if a.started {
			s.report(a.request, err)
		}
		// The jitter keeps the callers of a lost server from coming back in step.
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return nil, contextStatus(ctx)
		}
		if (server+1)%len(s.client.servers) == 0 {
			pause = min(2*pause, longestPause)
		}
	}
}

func (s *session) patience() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.start == nil {
		return cmp.Or(s.client.Patience, firstPatience)
	}
	return cmp.Or(s.client.Patience, DefaultPatience)
}

// worthRetrying tells a lost server from an answer. When a proxy loses one, it cuts
// the stream short, and gRPC shows that only in the words of the error.
func worthRetrying(err error) bool {
	s := status.Convert(err)
	if s.Code() != codes.Internal && s.Code() != codes.Canceled {
		return s.Code() == codes.Unavailable
	}
	signs := []string{"RST_STREAM", "without sending trailers", "unexpected EOF"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(s.Message(), sign) })
}

func (s *session) report(request *pb.SampleRequest, err error) {
	if s.client.OnBreak == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	b := Break{Err: err}
	for k, draws := range s.received {
		if chain := uint32(k + 1); concerns(request.Part, chain) {
			b.Chains, b.Draws = append(b.Chains, chain), append(b.Draws, draws)
		}
	}
	s.client.OnBreak(b)
}

// attempt is one call.
type attempt struct {
	session           *session
	request           *pb.SampleRequest
	started, advanced bool
	summary           *pb.Summary
}

func (a *attempt) make(ctx context.Context, server pb.SamplerServiceClient, deliver func(*pb.SampleResponse) error) error {
	for event, err := range events(ctx, server, a.request) {
		if err != nil {
			return err
		}
		wanted, err := a.note(event)
		if wanted {
			err = deliver(event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// note keeps what is needed to resume, and reports whether the event is for the caller.
func (a *attempt) note(event *pb.SampleResponse) (wanted bool, err error) {
	s := a.session
	s.mu.Lock()
	defer s.mu.Unlock()
	switch e := event.Event.(type) {
	case *pb.SampleResponse_Start:
		if a.started = true; s.start != nil {
			return false, s.compare(e.Start)
		}
		// The event is the caller's to change.
		s.start = &pb.Start{Seed: e.Start.Seed, Chains: e.Start.Chains, Arithmetic: e.Start.Arithmetic, Plan: &pb.Plan{Columns: slices.Clone(e.Start.Plan.GetColumns())}}
		s.began, s.received = time.Now(), heldDraws(a.request, e.Start.Chains)
	case *pb.SampleResponse_Draws:
		s.received[e.Draws.Chain-1] += uint64(e.Draws.Count)
		a.advanced = true
	case *pb.SampleResponse_Checkpoint:
		s.checkpoints[e.Checkpoint.Chain] = e.Checkpoint
		a.advanced = a.advanced || e.Checkpoint.Chain > 0
		return s.request.CheckpointEvery != nil || s.request.FinalCheckpoints, nil
	case *pb.SampleResponse_Summary:
		a.summary = e.Summary
		return false, nil
	}
	return true, nil
}

// compare checks that a later call goes on with the same run.
func (s *session) compare(start *pb.Start) error {
	if start.Chains != s.start.Chains || !slices.Equal(Columns(start), Columns(s.start)) {
		return fmt.Errorf("two servers disagree on the run's columns or chains; their builds are %q and %q", s.start.Arithmetic, start.Arithmetic)
	}
	s.mixed = s.mixed || start.Arithmetic != s.start.Arithmetic
	return nil
}

// heldDraws counts, for each chain, the draws that a request asks not to be sent.
func heldDraws(request *pb.SampleRequest, chains uint32) []uint64 {
	held := make([]uint64, chains)
	for _, checkpoint := range request.GetResume() {
		if k := checkpoint.GetChain(); k >= 1 && k <= chains {
			held[k-1] = checkpoint.Draws
		}
	}
	copy(held, request.GetReceived())
	return held
}

// shallowCopy shares a request's data, which may be large.
func shallowCopy(request *pb.SampleRequest) *pb.SampleRequest {
	r := &pb.SampleRequest{}
	request.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		r.ProtoReflect().Set(field, value)
		return true
	})
	return r
}
