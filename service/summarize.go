package service

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"google.golang.org/grpc"

	"github.com/hastings/hastings/diag"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/spell"
	"github.com/hastings/hastings/internal/wire"
	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/sampler"
)

var verdicts = map[diag.Decision]pb.StopReason{
	diag.Reached:  pb.StopReason_STOP_REASON_ESS,
	diag.Capped:   pb.StopReason_STOP_REASON_CAP,
	diag.Hopeless: pb.StopReason_STOP_REASON_GAVE_UP,
}

// Summarize follows the caller's draws as it would those of a run.
func (s *samplerService) Summarize(stream grpc.ClientStreamingServer[pb.SummarizeRequest, pb.SummarizeResponse]) error {
	first, err := stream.Recv()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if first.GetSetup() == nil {
		return sampler.Refuse("setup", "must come in the first message")
	}
	var saved *savedDraws
	err = compute(stream.Context(), func(ctx context.Context) (err error) {
		saved, err = s.newSavedDraws(ctx, first.GetSetup())
		return err
	})
	if err != nil {
		return err
	}
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if err := compute(stream.Context(), func(ctx context.Context) error { return saved.add(ctx, message.GetDraws()) }); err != nil {
			return err
		}
	}
	decision, err := saved.tracker.Check(stream.Context())
	if err != nil {
		return err
	}
	summary, err := saved.tracker.Summary(stream.Context())
	if err != nil {
		return err
	}
	response := &pb.SummarizeResponse{Summary: wire.Summary(summary, saved.config.Columns)}
	if response.Summary.Reason = verdicts[decision]; decision == diag.Continue {
		response.NextCheck = uint64(saved.tracker.NextCheck())
	}
	if err := checkSize(response, "monitor fewer values at a time"); err != nil {
		return err
	}
	return stream.SendAndClose(response)
}

// savedDraws feeds a tracker with rows of the caller's columns, then their estimates.
type savedDraws struct {
	config   diag.Config
	tracker  *diag.Tracker
	width    int // of the caller's rows
	estimate func(row, dst []float64)
	row      []float64
}

func (s *samplerService) newSavedDraws(ctx context.Context, setup *pb.SummarizeSetup) (*savedDraws, error) {
	if err := s.limits.checkChains(int(setup.Chains)); err != nil {
		return nil, err
	}
	if err := s.limits.chargeText(ctx, setup.Estimates...); err != nil {
		return nil, err
	}
	if err := sampler.Charge(ctx, columnBytes*len(setup.Columns)); err != nil {
		return nil, err
	}
	columns, err := chooseColumns(setup.Columns, setup.Monitors)
	if err != nil {
		return nil, err
	}
	for _, expression := range setup.Estimates {
		columns = append(columns, diag.Column{Name: expression, Role: diag.Described})
	}
	saved := &savedDraws{width: len(setup.Columns), row: make([]float64, len(columns)), config: diag.Config{
		Columns: columns, Chains: int(setup.Chains), InferFixed: true, Quantiles: setup.Quantiles,
		ESS: int(setup.GetEss()), ESSOf: setup.EssOf, Memory: s.limits.DiagnosticsMiB << 20,
		Schedule: func(ctx context.Context, work func()) error {
			return compute(ctx, func(context.Context) error { work(); return nil })
		},
	}}
	if len(setup.Estimates) > 0 {
		estimates, err := model.CompileEstimates(ctx, setup.Estimates, setup.Columns)
		if err != nil {
			return nil, err
		}
		saved.estimate = estimates.NewEvaluator()
	}
	if saved.tracker, err = diag.NewTracker(saved.config); err != nil {
		return nil, err
	}
	return saved, sampler.Charge(ctx, saved.tracker.Bytes())
}

// chooseColumns has the tracker ignore the columns that no monitor names, by
// themselves or by their variable.
func chooseColumns(names, monitors []string) ([]diag.Column, error) {
	plain := func(name string) string { return strings.ReplaceAll(name, " ", "") }
	found := map[string]bool{}
	for _, monitor := range monitors {
		found[plain(monitor)] = false
	}
	columns := make([]diag.Column, len(names))
	variables := make([]string, len(names))
	for i, name := range names {
		if columns[i].Name = name; len(monitors) > 0 {
			columns[i].Role = diag.Ignored
		}
		variables[i], _, _ = strings.Cut(name, "[")
		for _, spelling := range []string{plain(name), plain(variables[i])} {
			if _, asked := found[spelling]; asked {
				found[spelling], columns[i].Role = true, diag.Judged
			}
		}
	}
	for _, monitor := range monitors {
		if !found[plain(monitor)] {
			return nil, sampler.Refuse("monitors", "the draws have no column or variable %s%s", monitor, spell.Hint(monitor, slices.Compact(variables)))
		}
	}
	return columns, nil
}

func (d *savedDraws) add(ctx context.Context, draws *pb.Draws) error {
	values := draws.GetValues().GetValues()
	switch chain := int(draws.GetChain()); {
	case draws == nil:
		return sampler.Refuse("setup", "may come only in the first message")
	case chain < 1 || chain > d.config.Chains:
		return sampler.Refuse("draws.chain", "must be from 1 to %d, not %d", d.config.Chains, chain)
	case len(values)%d.width != 0:
		return sampler.Refuse("draws.values", "%d values are not a whole number of draws of %d columns", len(values), d.width)
	case d.estimate == nil:
		d.tracker.Add(chain-1, values)
	default:
		for row := range slices.Chunk(values, d.width) {
			if err := sampler.Charge(ctx, 0); err != nil {
				return err
			}
			d.estimate(row, d.row[copy(d.row, row):])
			d.tracker.Add(chain-1, d.row)
		}
	}
	return nil
}
