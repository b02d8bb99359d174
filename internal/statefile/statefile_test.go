package statefile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

func started(seed uint64) *pb.SampleResponse {
	return &pb.SampleResponse{Event: &pb.SampleResponse_Start{Start: &pb.Start{Seed: seed, Chains: 2, Plan: &pb.Plan{Columns: []*pb.Column{{Name: "x"}}}}}}
}

func drew(chain uint32, iteration uint64, values ...float64) *pb.SampleResponse {
	draws := &pb.Draws{Chain: chain, Iteration: iteration, Count: uint32(len(values)), Values: &pb.Values{Values: values}}
	return &pb.SampleResponse{Event: &pb.SampleResponse_Draws{Draws: draws}}
}

func checkpointed(chain uint32, draws uint64) *pb.SampleResponse {
	return &pb.SampleResponse{Event: &pb.SampleResponse_Checkpoint{Checkpoint: &pb.Checkpoint{Chain: chain, Draws: draws}}}
}

// pass opens a file and records some events. It tells what was resumed, and the draws that came out.
func pass(path string, events ...*pb.SampleResponse) (told string, err error) {
	f, err := Open(path)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	request := &pb.SampleRequest{}
	if _, _, err := f.Resume(request); err != nil {
		return "", err
	}
	told = fmt.Sprint("seed ", request.GetSeed(), " received ", request.Received)
	for _, c := range request.Resume {
		told += fmt.Sprintf(" %d@%d", c.Chain, c.Draws)
	}
	for event, err := range f.Record(func(yield func(*pb.SampleResponse, error) bool) {
		_ = slices.ContainsFunc(events, func(e *pb.SampleResponse) bool { return !yield(e, nil) })
	}) {
		if err != nil {
			return "", err
		}
		if d := event.GetDraws(); d != nil {
			told += fmt.Sprint(" ", d.Values.Values)
		}
	}
	return told, nil
}

func TestRunIsKeptFromItsFirstCheckpoint(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.state")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		events []*pb.SampleResponse
		want   string
	}{
		// Nothing ties these draws to a run, so they are forgotten.
		{[]*pb.SampleResponse{started(5), drew(1, 1, -1), drew(2, 1, -2)}, "seed 0 received [] [-1] [-2]"},
		{[]*pb.SampleResponse{started(6), drew(2, 1, 7), checkpointed(2, 1), drew(2, 2, 8)}, "seed 0 received [] [7] [8]"},
		{[]*pb.SampleResponse{started(6), drew(1, 1, 9), checkpointed(0, 0), checkpointed(2, 2)}, "seed 6 received [0 2] 2@1 [7] [8] [9]"},
		{[]*pb.SampleResponse{started(6)}, "seed 6 received [1 2] 0@0 2@2 [7] [8] [9]"},
	} {
		if got, err := pass(path, step.events...); got != step.want || err != nil {
			t.Fatalf("got %s, %v\nwant %s", got, err, step.want)
		}
	}
}

func TestDamagedFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.state")
	ones := slices.Repeat([]float64{1}, 20_000)
	if _, err := pass(path, started(1), drew(1, 1, ones...), checkpointed(1, 20_000)); err != nil {
		t.Fatal(err)
	}
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"cut short":      string(whole[:100_000]),
		"a changed draw": strings.Replace(string(whole), "\xf0\x3f\x00\x00", "\xf1\x3f\x00\x00", 1),
		"a later format": strings.ReplaceAll(string(whole), "version1", "version2"),
	} {
		path := filepath.Join(t.TempDir(), "run.state")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := pass(path, started(1)); err == nil || !strings.Contains(err.Error(), "cannot use") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
