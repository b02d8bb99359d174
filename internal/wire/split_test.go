package wire

import (
	"fmt"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

func TestPiecesAreSmallAndMergeBack(t *testing.T) {
	const size = 1000
	summary := &pb.Summary{Chains: 4, Trustworthy: true, AcceptanceRate: new(0.0), Criteria: &pb.Criteria{}}
	draws := &pb.Draws{Chain: 2, Iteration: 7, Count: 1, Values: &pb.Values{}}
	for i := range 500 {
		summary.Values = append(summary.Values, &pb.Statistics{Name: fmt.Sprint("a", i), Quantiles: make([]float64, i%9)})
		summary.Notes = append(summary.Notes, fmt.Sprint("note ", i))
		draws.Values.Values = append(draws.Values.Values, float64(i))
	}
	for _, event := range []*pb.SampleResponse{
		{Event: &pb.SampleResponse_Summary{Summary: summary}},
		{Event: &pb.SampleResponse_Draws{Draws: draws}},
	} {
		pieces := Split(event, size)
		var merged pb.SampleResponse
		for _, piece := range pieces {
			if n := proto.Size(piece); n > size+20 || piece.Event == nil {
				t.Errorf("a piece has %d bytes, and the event %T", n, piece.Event)
			}
			proto.Merge(&merged, piece)
		}
		if !proto.Equal(&merged, event) {
			t.Errorf("the %d pieces of %T merge to something else", len(pieces), event.Event)
		}
		if whole := Split(event, proto.Size(event)); len(whole) != 1 || whole[0] != event {
			t.Errorf("an event that fits became %d pieces", len(whole))
		}
	}
}
