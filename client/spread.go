package client

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hastings/hastings/diag"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/wire"
)

// spread runs the chains in several calls at once, as far as the run's next
// decision. Any one server makes that decision from all their checkpoints, as it
// would have in a single call.
func (s *session) spread(ctx context.Context, calls int, deliver func(*pb.SampleResponse) error) (*pb.Summary, error) {
	var progress *mergedProgress
	for round, timeSpent := 0, false; ; round++ {
		judge := func() *pb.SampleRequest {
			r := s.next(&pb.Part{})
			if !timeSpent && r.TimeBudget.AsDuration() > 0 {
				// Without its budget, a run that has no other rule would take the default length.
				r.TimeBudget, r.OpenEnded = nil, r.OpenEnded || r.Draws == nil && r.Ess == nil
			}
			return r
		}
		summary, err := s.call(ctx, round, judge, deliver)
		if err != nil || summary.Reason != pb.StopReason_STOP_REASON_UNSPECIFIED {
			return summary, err
		}
		if progress == nil {
			if progress, err = newMergedProgress(s); err != nil {
				return nil, err
			}
		}
		before := maps.Clone(s.checkpoints)
		if timeSpent, err = s.advance(ctx, calls, progress, deliver); err != nil {
			return nil, err
		}
		if !timeSpent && maps.Equal(before, s.checkpoints) {
			return nil, errors.New("the servers disagree on how far the run must go")
		}
	}
}

// advance runs all the parts to their ends, and merges their events.
func (s *session) advance(ctx context.Context, calls int, progress *mergedProgress, deliver func(*pb.SampleResponse) error) (timeSpent bool, err error) {
	parts := make([]pb.Part, min(calls, int(s.start.Chains)))
	for k := range int(s.start.Chains) {
		parts[k%len(parts)].Chains = append(parts[k%len(parts)].Chains, uint32(k+1))
	}
	calling, cancel := context.WithCancel(ctx)
	defer cancel()
	group, calling := errgroup.WithContext(calling)
	merged := make(chan *pb.SampleResponse)
	summaries := make([]*pb.Summary, len(parts))
	for i := range parts {
		group.Go(func() (err error) {
			summaries[i], err = s.call(calling, i, func() *pb.SampleRequest { return s.next(&parts[i]) }, func(event *pb.SampleResponse) error {
				select {
				case merged <- event:
					return nil
				case <-calling.Done():
					return errLeft
				}
			})
			return err
		})
	}
	var failure error
	go func() { failure = group.Wait(); close(merged) }()
	for event := range merged {
		if err != nil {
			continue
		}
		if event, err = progress.observe(ctx, event); event != nil {
			err = deliver(event)
		}
		if err != nil {
			cancel()
		}
	}
	timeSpent = slices.ContainsFunc(summaries, func(s *pb.Summary) bool { return s.GetReason() == pb.StopReason_STOP_REASON_TIME })
	return timeSpent, cmp.Or(err, contextStatus(ctx), failure)
}

// mergedProgress gives diagnostics across the calls, none of which has all the chains.
type mergedProgress struct {
	tracker *diag.Tracker
	columns []diag.Column
	status  []*pb.ChainStatus
	// warnings holds the latest of each call, at the place of its first chain.
	warnings   [][]*pb.Warning
	began, due time.Time
	every      time.Duration
}

func newMergedProgress(s *session) (p *mergedProgress, err error) {
	p = &mergedProgress{began: s.began, every: cmp.Or(s.request.DiagnosticsEvery.AsDuration(), diag.ProgressEvery)}
	for k, draws := range s.received {
		p.status = append(p.status, &pb.ChainStatus{Chain: uint32(k + 1), Draws: draws, Sampling: draws > 0})
	}
	p.warnings = make([][]*pb.Warning, len(p.status))
	p.tracker, p.columns, err = wire.NewTracker(s.start, s.request.Quantiles)
	return p, err
}

// observe returns what the caller gets in place of an event, which may be nothing.
func (p *mergedProgress) observe(ctx context.Context, event *pb.SampleResponse) (*pb.SampleResponse, error) {
	if draws := event.GetDraws(); draws != nil {
		p.tracker.Add(int(draws.Chain-1), draws.Values.GetValues())
	}
	part := event.GetDiagnostics()
	if part == nil {
		return event, nil
	}
	for i, status := range part.Status {
		if k := int(status.Chain) - 1; k >= 0 && k < len(p.status) {
			if p.status[k] = status; i == 0 {
				p.warnings[k] = part.Warnings
			}
		}
	}
	now := time.Now()
	if now.Before(p.due) {
		return nil, nil
	}
	tracked, err := p.tracker.Progress(ctx)
	if err != nil {
		return nil, contextStatus(ctx)
	}
	p.due = now.Add(max(p.every, 20*time.Since(now)))
	all := wire.Summary(tracked, p.columns)
	all.Trustworthy, all.Elapsed, all.Draws = false, durationpb.New(now.Sub(p.began)), math.MaxUint64
	all.Status, all.Warnings = slices.Clone(p.status), slices.Concat(p.warnings...)
	for _, status := range p.status {
		all.Draws = min(all.Draws, status.Draws)
	}
	return &pb.SampleResponse{Event: &pb.SampleResponse_Diagnostics{Diagnostics: all}}, nil
}
