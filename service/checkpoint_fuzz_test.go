package service

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/model"
)

// resealed mends the CRC of a state that has been changed, as anyone could.
func resealed(state []byte) []byte {
	body := slices.Clip(state[:max(len(state)-crc32.Size, 0)])
	return binary.LittleEndian.AppendUint32(body, crc32.ChecksumIEEE(body))
}

// fuzzedRuns gives a client of a small server, and requests that each go on from a
// checkpoint: in warm-up and after it, for each kind of kernel.
func fuzzedRuns(f *testing.F) (*client.Client, []*pb.SampleRequest) {
	c := connect(f, Config{Limits: Limits{Chains: 8, DiagnosticsMiB: 16, Model: model.Limits{MaxElements: 10_000, MaxNodes: 100_000}}})
	c.Patience = -1
	const labels = `"target": {"model": {"text": "model { for (i in 1:3) { z[i] ~ dcat(w[]); y[i] ~ dnorm(m[z[i]], 1 / s^2) }; ` +
		`m[1] ~ dnorm(-1, 1); m[2] ~ dt(1, 1, 4); s ~ dunif(0, 3) }"}, "data": {"y": {"values": [-1, 0.5, 2]}, "w": {"values": [1, 2]}}}`
	var requests []*pb.SampleRequest
	for _, fields := range []string{
		`"target": {"text": "banana"}, "ess": 50`,
		`"target": {"text": "funnel(dimension=3)"}, "sampler": {"method": "METHOD_NUTS", "metric": "METRIC_LOW_RANK"}, "trace": true`,
		`"target": {"text": "banana"}, "sampler": {"method": "METHOD_RANDOM_WALK"}, "thin": 2`,
		`"target": {"text": "banana"}, "sampler": {"method": "METHOD_SLICE"}, "marginals": ["x[1]"], "marginal_grid": [0]`,
		`"target": {"text": "poisson(4)"}, "sampler": {"method": "METHOD_INDEPENDENCE"}`,
		`"target": {"text": "beta(2, 3)"}, "sampler": {"method": "METHOD_REJECTION"}, "estimates": ["x > 0.5"]`,
		`"target": {"text": "gamma(3, 1)"}, "sampler": {"method": "METHOD_METROPOLIS", "proposal": {"text": "normal(0, 1)"}, "tune": true}`,
		labels + `, "criteria": true`,
		labels + `, "sampler": {"method": "METHOD_GIBBS"}, "marginals": ["z[1]"]`,
	} {
		r := request(f, `{"chains": 1, "draws": 8, "checkpoint_every": "0.000000001s", "final_checkpoints": true, `+fields+`}`)
		var all []*pb.Checkpoint
		for event, err := range c.Events(f.Context(), r) {
			if check(f, err); event.GetCheckpoint().GetChain() > 0 {
				all = append(all, event.GetCheckpoint())
			}
		}
		for _, i := range []int{0, len(all) / 2, len(all) - 1} {
			resumed := proto.CloneOf(r)
			resumed.Resume, resumed.Draws, resumed.CheckpointEvery = all[i:i+1], new(uint32(20)), nil
			requests = append(requests, resumed)
		}
	}
	return c, requests
}

// mustSurvive fails if a request makes the server panic. One that ignored its
// deadline would hang the test when the server is stopped.
func mustSurvive(t *testing.T, c *client.Client, r *pb.SampleRequest) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	for _, err := range c.Events(ctx, r) {
		if s := status.Convert(err); s.Message() == status.Convert(errInternal).Message() || s.Code() == codes.Unknown {
			t.Fatal(err)
		}
	}
}

func FuzzRequest(f *testing.F) {
	c, requests := fuzzedRuns(f)
	for i, r := range requests {
		switch i % 3 {
		case 0:
			r.Resume = nil
		case 1:
			r.Part, r.Received = &pb.Part{Chains: []uint32{1}}, []uint64{9}
		}
		encoded, err := proto.Marshal(r)
		check(f, err)
		f.Add(encoded)
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		if r := (&pb.SampleRequest{}); proto.Unmarshal(encoded, r) == nil {
			mustSurvive(t, c, r)
		}
	})
}

// FuzzCheckpoint changes two numbers of a checkpoint and its length, and mends the CRC.
func FuzzCheckpoint(f *testing.F) {
	c, requests := fuzzedRuns(f)
	awkward := []float64{0, -1, 1, 2, 7, 1e-300, 1e300, 1 << 52, math.NaN(), math.Inf(1), math.Inf(-1)}
	for i := range 8 * len(requests) {
		f.Add(uint8(i), uint16(7*i), awkward[i%len(awkward)], uint16(40+i), awkward[i%7], uint8(0))
	}
	f.Fuzz(func(t *testing.T, which uint8, i uint16, x float64, j uint16, y float64, cut uint8) {
		r := proto.CloneOf(requests[int(which)%len(requests)])
		state := r.Resume[0].State[0]
		header := binary.Size(checkpointHeader{}) + int(binary.LittleEndian.Uint16(state[6:]))
		numbers := (len(state) - header) / 8
		for at, v := range map[uint16]float64{i: x, j: y} {
			binary.LittleEndian.PutUint64(state[header+8*(int(at)%numbers):], math.Float64bits(v))
		}
		if cut > 240 {
			state = state[:len(state)*int(cut-240)/16]
		}
		r.Resume[0].State[0] = resealed(state)
		mustSurvive(t, c, r)
	})
}
