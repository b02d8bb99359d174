package main

import (
	"context"
	"slices"

	"github.com/hastings/hastings/diag"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/wire"
)

// partialSummary follows the draws as they come, because a cancelled call brings
// no summary from the server.
type partialSummary struct {
	columns []diag.Column
	tracker *diag.Tracker
	// waiting holds the latest draws. Most runs end before the tracker need see any.
	waiting []*pb.Draws
	values  int // in waiting
	drawn   bool
	// latest is the last diagnostics, if any have come.
	latest *pb.Summary
}

func (p *partialSummary) begin(start *pb.Start, quantiles []float64) (err error) {
	p.tracker, p.columns, err = wire.NewTracker(start, quantiles)
	return err
}

const (
	mostWaitingValues = 1 << 20
	// messageValues is the size of an empty message, counted in values.
	messageValues = 32
)

func (p *partialSummary) add(draws *pb.Draws) {
	p.waiting, p.drawn = append(p.waiting, draws), true
	if p.values += len(draws.Values.GetValues()) + messageValues; p.values > mostWaitingValues {
		p.track()
	}
}

func (p *partialSummary) track() {
	for _, draws := range p.waiting {
		p.tracker.Add(int(draws.Chain-1), draws.Values.GetValues())
	}
	p.waiting, p.values = nil, 0
}

func (p *partialSummary) hasDraws() bool { return p.drawn || p.latest.GetDraws() > 0 }

// summarise describes the draws so far. An interrupt cuts a run short, unless it is open-ended.
func (p *partialSummary) summarise(ctx context.Context, request *pb.SampleRequest) (*pb.Summary, error) {
	summary := p.latest
	if p.drawn {
		p.track()
		tracked, err := p.tracker.Summary(ctx)
		if err != nil {
			return nil, err
		}
		summary = wire.Summary(tracked, p.columns)
		summary.Notes = []string{"The summary covers the draws that all chains have."}
		p.addLatest(summary, len(request.Estimates)+len(request.Summaries) > 0)
	}
	summary.Reason = pb.StopReason_STOP_REASON_CANCELLED
	if !request.OpenEnded || !p.drawn {
		summary.Warnings = append(summary.Warnings, &pb.Warning{Kind: "interrupted", Grave: true,
			Message: "The run was interrupted before the server could judge it."})
	}
	summary.Trustworthy = !slices.ContainsFunc(summary.Warnings, (*pb.Warning).GetGrave)
	return summary, nil
}

// addLatest adds what only the server knows, from its last diagnostics.
func (p *partialSummary) addLatest(summary *pb.Summary, asked bool) {
	described := map[string]bool{}
	for _, v := range summary.Values {
		described[v.Name] = true
	}
	unsent := slices.DeleteFunc(p.latest.GetValues(), func(v *pb.Statistics) bool { return described[v.Name] })
	summary.Values, summary.Estimates = append(summary.Values, unsent...), p.latest.GetEstimates()
	summary.Status, summary.Warnings = p.latest.GetStatus(), append(summary.Warnings, p.latest.GetWarnings()...)
	if len(unsent)+len(summary.Estimates) > 0 {
		summary.Notes = append(summary.Notes, "Estimates, and values whose draws are not kept, are as they stood at the last report of progress.")
	} else if asked {
		summary.Notes = append(summary.Notes, "It lacks the estimates, and values whose draws are not kept, as no server had reported on all the chains.")
	}
}
