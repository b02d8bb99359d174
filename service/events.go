package service

import (
	"math"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hastings/hastings/diag"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/wire"
	"github.com/hastings/hastings/sampler"
)

// The API's enumerations of results keep 0 for "unspecified", and then follow
// the sampler's in order. Hence the +1 in each conversion below.

// traceColumns follow the candidate in a traced draw. appendTrace fills them in.
var traceColumns = []string{".acceptance", ".accepted", ".log_density", ".tree_depth", ".divergent", ".energy"}

func packPlan(plan *sampler.Plan, trace bool) *pb.Plan {
	packed := &pb.Plan{Steps: plan.Steps, Warnings: plan.Warnings}
	for _, v := range plan.Variables {
		variable := &pb.Variable{Name: v.Name, Kind: pb.VariableKind(v.Kind + 1)}
		for _, n := range v.Dims {
			variable.Dims = append(variable.Dims, uint32(n))
		}
		packed.Variables = append(packed.Variables, variable)
	}
	var traced []string
	for _, c := range plan.Columns {
		if c.Sent {
			packed.Columns = append(packed.Columns, &pb.Column{Name: c.Name, Role: pb.ColumnRole(c.Role + 1), Fixed: c.Fixed})
		}
		if trace && c.Sent && c.Role == sampler.Monitored {
			traced = append(traced, ".candidate."+c.Name)
		}
	}
	if trace {
		for _, name := range append(traced, traceColumns...) {
			packed.Columns = append(packed.Columns, &pb.Column{Name: name, Role: pb.ColumnRole_COLUMN_ROLE_TRACE})
		}
	}
	return packed
}

// packer turns a run's events into messages, each valid until the next is made.
type packer struct {
	columns []diag.Column
	// width counts the sent columns, and monitored gives the places among them of the monitored ones.
	width     int
	monitored []int
	traced    []float64
}

func newPacker(plan *sampler.Plan) *packer {
	p := &packer{columns: sampler.DiagnosticColumns(plan)}
	for _, c := range plan.Columns {
		if !c.Sent {
			continue
		}
		if c.Role == sampler.Monitored {
			p.monitored = append(p.monitored, p.width)
		}
		p.width++
	}
	return p
}

func (p *packer) pack(event sampler.Event) *pb.SampleResponse {
	var response pb.SampleResponse
	switch e := event.(type) {
	case *sampler.Draws:
		response.Event = &pb.SampleResponse_Draws{Draws: p.draws(e)}
	case *sampler.Diagnostics:
		response.Event = &pb.SampleResponse_Diagnostics{Diagnostics: p.diagnostics(e)}
	case *sampler.Summary:
		response.Event = &pb.SampleResponse_Summary{Summary: p.summary(e)}
	}
	return &response
}

func (p *packer) draws(d *sampler.Draws) *pb.Draws {
	values := d.Values
	if len(d.Trace) > 0 {
		p.traced = p.traced[:0]
		for i := range d.Trace {
			p.traced = p.appendTrace(append(p.traced, d.Values[i*p.width:][:p.width]...), &d.Trace[i])
		}
		values = p.traced
	}
	packed := &pb.Draws{Chain: uint32(d.Chain + 1), Iteration: uint64(d.First + 1), Count: uint32(d.Count), Values: &pb.Values{Values: values}}
	for _, draw := range d.Divergent {
		packed.Divergent = append(packed.Divergent, uint64(draw+1))
	}
	return packed
}

func (p *packer) appendTrace(row []float64, step *sampler.TracedStep) []float64 {
	nan := math.NaN()
	for _, j := range p.monitored {
		if step.Candidate == nil {
			row = append(row, nan)
		} else {
			row = append(row, step.Candidate[j])
		}
	}
	row = append(row, step.Acceptance, indicator(step.Accepted), step.LogDensity)
	if step.TreeDepth == 0 && !step.Divergent {
		return append(row, nan, nan, nan)
	}
	return append(row, float64(step.TreeDepth), indicator(step.Divergent), step.Energy)
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// progress packs what diagnostics and the summary have in common.
func (p *packer) progress(s *diag.Summary, chains []sampler.ChainStatus, elapsed time.Duration) *pb.Summary {
	packed := wire.Summary(s, p.columns)
	packed.Elapsed = durationpb.New(elapsed)
	for _, c := range chains {
		status := &pb.ChainStatus{
			Chain: uint32(c.Chain + 1), Warmup: uint64(c.Warmup), Sampling: c.Sampling,
			Draws: uint64(c.Draws), AcceptanceRate: c.AcceptanceRate(),
		}
		if depth := c.MeanTreeDepth(); !math.IsNaN(depth) {
			status.Nuts = &pb.Trajectories{
				Divergent: uint64(c.Divergent), Saturated: uint64(c.Saturated),
				MeanTreeDepth: depth, Deepest: uint32(c.Deepest), Ebfmi: c.EBFMI(),
			}
		}
		packed.Status = append(packed.Status, status)
	}
	return packed
}

// diagnostics gives no verdict, but warns of trouble in the kernels. A caller that
// cancels the run could not tell that from the draws.
func (p *packer) diagnostics(d *sampler.Diagnostics) *pb.Summary {
	var trajectories []diag.Moves
	var doubts []string
	for _, c := range d.Status {
		if doubts = append(doubts, c.Warnings...); !math.IsNaN(c.MeanTreeDepth()) {
			trajectories = append(trajectories, c.Moves)
		}
	}
	if len(trajectories) > 0 {
		d.Warnings = diag.JudgeMoves(trajectories)
	}
	d.Warnings = append(d.Warnings, sampler.KernelWarnings(doubts)...)
	packed := p.progress(&d.Summary, d.Status, d.Elapsed)
	packed.Trustworthy = false
	return packed
}

func (p *packer) summary(s *sampler.Summary) *pb.Summary {
	packed := p.progress(&s.Summary, s.Status, s.Elapsed)
	if s.Reason != sampler.Unfinished {
		packed.Reason = pb.StopReason(s.Reason + 1)
	}
	packed.AcceptanceRate = &s.AcceptanceRate
	packed.Notes = s.Notes
	if r := s.Rejection; r != nil {
		estimate, standardError := r.LogNormaliser()
		packed.Rejection = &pb.Rejection{
			Candidates: uint64(r.Candidates), Accepted: uint64(r.Accepted), LogConstant: r.LogConstant,
			Basis: pb.Basis(r.Basis + 1), LogNormaliser: estimate, LogNormaliserSe: standardError,
		}
	}
	for _, m := range s.Marginals {
		packed.Marginals = append(packed.Marginals, &pb.Marginal{
			Name: m.Name, Discrete: m.Discrete, Exact: m.Exact,
			Grid: m.Grid, Density: m.Density, Mcse: m.MCSE, Lower: m.Lower, Upper: m.Upper,
		})
	}
	return packed
}
