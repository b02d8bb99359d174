// Package wire holds what both ends of a call need to know of the messages.
package wire

import (
	"github.com/hastings/hastings/diag"
	pb "github.com/hastings/hastings/gen/hastings/v1"
)

// Summary packs the statistics and the verdict of a tracker of the given columns.
// Those that it only described are the estimates.
func Summary(s *diag.Summary, columns []diag.Column) *pb.Summary {
	packed := &pb.Summary{
		Trustworthy:   s.Trustworthy(),
		Chains:        uint32(s.Chains),
		Draws:         uint64(s.Draws),
		Stride:        uint64(s.Stride),
		Probabilities: s.Probabilities,
	}
	lists := map[diag.Role]*[]*pb.Statistics{diag.Judged: &packed.Values, diag.Described: &packed.Estimates}
	values := s.Values
	for _, column := range columns {
		list := lists[column.Role]
		if list == nil || len(values) == 0 {
			continue
		}
		v := values[0]
		values = values[1:]
		*list = append(*list, &pb.Statistics{
			Name: v.Name, Mean: v.Mean, Sd: v.SD, McseMean: v.MeanError, McseSd: v.SDError,
			Quantiles: v.Quantiles, Rhat: v.RHat, EssBulk: v.BulkESS, EssTail: v.TailESS,
		})
	}
	for _, w := range s.Warnings {
		packed.Warnings = append(packed.Warnings, &pb.Warning{Kind: string(w.Kind), Message: w.Message, Grave: w.Grave})
	}
	if c := s.Criteria; c != nil {
		packed.Criteria = &pb.Criteria{
			MeanDeviance: c.MeanDeviance, Dic: c.DIC, DicPenalty: c.DICPenalty,
			Waic: c.WAIC, WaicPenalty: c.WAICPenalty, WaicSe: c.WAICError,
		}
	}
	return packed
}

// A tracker fills a quarter of the memory that it is allowed, and needs some for
// each value of each chain.
const (
	trackerMemory         = 128 << 20
	trackerMemoryPerValue = 2 << 10
)

// NewTracker returns a tracker of the monitored values among a run's draws, and its columns.
func NewTracker(start *pb.Start, quantiles []float64) (*diag.Tracker, []diag.Column, error) {
	var columns []diag.Column
	for _, c := range start.Plan.GetColumns() {
		column := diag.Column{Name: c.Name, Fixed: c.Fixed, Role: diag.Ignored}
		if c.Role == pb.ColumnRole_COLUMN_ROLE_MONITORED {
			column.Role = diag.Judged
		}
		columns = append(columns, column)
	}
	chains := int(start.Chains)
	tracker, err := diag.NewTracker(diag.Config{
		Columns: columns, Chains: chains, Quantiles: quantiles,
		Memory: trackerMemory + trackerMemoryPerValue*chains*len(columns),
	})
	return tracker, columns, err
}
