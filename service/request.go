package service

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/sampler"
)

// prepare checks a request, the cheap parts first, and plans its run.
func (s *samplerService) prepare(ctx context.Context, r *pb.SampleRequest) (plan *sampler.Plan, options sampler.Options, run identity, err error) {
	options = s.unpackOptions(r)
	if err := s.limits.checkChains(options.Chains); err != nil {
		return nil, options, run, err
	}
	if n := len(r.Starts); n > 1 && n != options.Chains {
		return nil, options, run, sampler.Refuse("starts", "there are %d sets of start values for %d chains; give one for all, or one for each", n, options.Chains)
	}
	options.Cores = callOf(ctx).cores
	err = compute(ctx, func(ctx context.Context) error {
		request, err := unpackRequest(ctx, r)
		if err != nil {
			return err
		}
		request.Warmup = options.Warmup
		if err := s.limits.chargeText(ctx, r.Estimates...); err != nil {
			return err
		}
		run = identify(r, options)
		if err := unpackResumption(r, run, &options); err != nil {
			return err
		}
		target, usualMonitors, err := s.unpackTarget(ctx, r.Target)
		if err != nil {
			return err
		}
		if len(request.Monitors)+len(request.Summaries) == 0 {
			request.Monitors = usualMonitors
		}
		if plan, err = model.PlanWithEstimates(ctx, target, request, r.Estimates); err != nil {
			return err
		}
		return s.limits.chargeRun(ctx, plan, options)
	})
	return plan, options, run, err
}

func (s *samplerService) unpackOptions(r *pb.SampleRequest) sampler.Options {
	options := sampler.Options{
		Chains:           int(r.GetChains()),
		Seed:             r.GetSeed(),
		Thin:             int(r.GetThin()),
		Draws:            int(r.GetDraws()),
		ESS:              int(r.GetEss()),
		ESSOf:            r.EssOf,
		TimeBudget:       r.TimeBudget.AsDuration(),
		OpenEnded:        r.OpenEnded,
		Quantiles:        r.Quantiles,
		MarginalGrid:     r.MarginalGrid,
		Trace:            r.Trace,
		DiagnosticsEvery: r.DiagnosticsEvery.AsDuration(),
		Memory:           s.limits.DiagnosticsMiB << 20,
	}
	if r.Seed == nil {
		// Short enough to type, and to fit any language's integers.
		options.Seed = uint64(rand.Int32())
	}
	if r.Warmup != nil {
		options.Warmup = new(int(*r.Warmup))
	}
	return options.WithDefaults()
}

func unpackRequest(ctx context.Context, r *pb.SampleRequest) (request sampler.Request, err error) {
	request = sampler.Request{
		RandomScan:    r.RandomScan,
		Without:       r.Without,
		Monitors:      r.Monitors,
		Summaries:     r.Summaries,
		Marginals:     r.Marginals,
		LogLikelihood: r.LogLikelihood,
		Criteria:      r.Criteria,
		Predictive:    sampler.Predictive(r.Predictive),
	}
	if request.Move, err = unpackMove(ctx, "proposal", r.Sampler); err != nil {
		return request, err
	}
	for i, block := range r.Blocks {
		move, err := unpackMove(ctx, fmt.Sprintf("blocks[%d].proposal", i), block.Sampler)
		if err != nil {
			return request, err
		}
		request.Blocks = append(request.Blocks, sampler.Block{Values: block.Values, Move: move})
	}
	for _, start := range r.Starts {
		values, err := unpackArrays("starts", start.Values)
		if err != nil {
			return request, err
		}
		request.Starts = append(request.Starts, values)
	}
	return request, nil
}

// unpackMove relies on the API's enumerations being numbered as the sampler's are.
func unpackMove(ctx context.Context, proposalField string, s *pb.Sampler) (move sampler.Move, err error) {
	if s == nil {
		return move, nil
	}
	move = sampler.Move{
		Method:           sampler.Method(s.Method),
		Form:             sampler.Form(s.Form),
		Centre:           s.Centre,
		Matrix:           s.Matrix,
		Transform:        s.Transform,
		Tune:             s.Tune,
		TargetAcceptance: s.TargetAcceptance,
		SliceWidth:       s.SliceWidth,
		MaxTreeDepth:     int(s.MaxTreeDepth),
		Metric:           sampler.Metric(s.Metric),
	}
	switch envelope := s.Envelope.(type) {
	case *pb.Sampler_EnvelopeConstant:
		move.LogConstant = new(math.Log(envelope.EnvelopeConstant))
	case *pb.Sampler_LogEnvelopeConstant:
		move.LogConstant = &envelope.LogEnvelopeConstant
	}
	if s.Proposal != nil {
		if move.Proposal, err = buildDistribution(ctx, proposalField, s.Proposal); err != nil {
			return move, err
		}
	}
	return move, nil
}
