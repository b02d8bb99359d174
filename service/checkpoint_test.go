package service

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/stattest"
	"github.com/hastings/hastings/sampler"
)

// oneCall returns a client that shows each call as the server answered it.
func oneCall(t testing.TB) *client.Client {
	c := connect(t, Config{})
	c.Patience = -1
	return c
}

const coinRun = `{
	"target": {"model": {"text": "model { p ~ dbeta(1, 1); heads ~ dbin(p, 20) }"}, "data": {"heads": {"values": [14]}}},
	"chains": 2, "draws": 20, "final_checkpoints": true}`

func TestCheckpointIsTiedToItsRun(t *testing.T) {
	c := oneCall(t)
	resumed := request(t, coinRun)
	resumed.Resume = collect(t, c, resumed).Checkpoints
	state := func(r *pb.SampleRequest) *[]byte { return &r.Resume[0].State[0] }
	for want, change := range map[string]func(r *pb.SampleRequest){
		"the target differs":               func(r *pb.SampleRequest) { r.Target.GetModel().Text += " " },
		"the data differ":                  func(r *pb.SampleRequest) { r.Target.Data["heads"].Values[0]++ },
		"the sampler's settings differ":    func(r *pb.SampleRequest) { r.Sampler = &pb.Sampler{Method: pb.Method_METHOD_SLICE} },
		"the start values differ":          func(r *pb.SampleRequest) { r.Starts = []*pb.StartValues{{Values: r.Target.Data}} },
		"the seed was 1, not 2; the thinn": func(r *pb.SampleRequest) { r.Seed, r.Thin = new(uint64(2)), new(uint32(2)) },
		"the warm-up was left open, not 0": func(r *pb.SampleRequest) { r.Warmup = new(uint32(0)) },
		"the values asked for differ":      func(r *pb.SampleRequest) { r.Estimates = []string{"p > 0.5"} },
		"seed: must be given":              func(r *pb.SampleRequest) { r.Seed = nil },
		"was taken of chain 1":             func(r *pb.SampleRequest) { r.Resume[0].Chain = 2 },
		"at draw 19 was taken":             func(r *pb.SampleRequest) { r.Resume[0].Draws-- },
		"chain 1 is given twice":           func(r *pb.SampleRequest) { r.Resume[1] = r.Resume[0] },
		"4 checkpoints for 2 chains":       func(r *pb.SampleRequest) { r.Resume = slices.Repeat(r.Resume, 2) },
		"no chain 2 in a run of 1":         func(r *pb.SampleRequest) { r.Chains = new(uint32(1)) },
		"no chain 0 in a run of 2":         func(r *pb.SampleRequest) { r.Part = &pb.Part{Chains: []uint32{0}} },
		"already has 20 draws":             func(r *pb.SampleRequest) { r.Draws = new(uint32(19)) },
		"cannot hold only 5":               func(r *pb.SampleRequest) { r.Received = []uint64{20, 5} },
		"is not one that a Hastings":       func(r *pb.SampleRequest) { r.Resume[0].State = nil },
		"has format version 7":             func(r *pb.SampleRequest) { (*state(r))[4] = 7 },
		"is damaged":                       func(r *pb.SampleRequest) { (*state(r))[200]++ },
		"or cut short":                     func(r *pb.SampleRequest) { *state(r) = (*state(r))[:6] },
	} {
		r := proto.CloneOf(resumed)
		change(r)
		_, err := c.Collect(t.Context(), r)
		wantStatus(t, err, codes.InvalidArgument, want)
	}

	// None of these changes a chain's path.
	resumed.Target.GetModel().Name, resumed.Sampler, resumed.Thin = "renamed.bug", &pb.Sampler{}, new(uint32(1))
	resumed.Chains, resumed.Quantiles = new(uint32(3)), []float64{0.3}
	if run := collect(t, c, resumed); len(run.Chains[0]) != 0 || len(run.Chains[2]) != 20 || run.Summary.Draws != 20 {
		t.Errorf("got %v", run.Chains)
	}
}

func TestLargeCheckpointSpansMessages(t *testing.T) {
	c := oneCall(t) // which takes no message over 4 MiB
	r := request(t, `{"target": {"text": "product(`+strings.Repeat("normal(0, 1), ", 5)+`normal(0, 1))"},
		"chains": 1, "draws": 100000, "summaries": ["x[1]", "x[2]", "x[3]", "x[4]", "x[5]", "x[6]"], "final_checkpoints": true}`)
	run := collect(t, c, r)
	if size := proto.Size(run.Checkpoints[0]); size < 4<<20 {
		t.Fatalf("the checkpoint has only %d bytes", size)
	}
	want := run.Summary.Values[5]
	check(t, c.Extend(t.Context(), run, r))
	if got := run.Summary.Values[5]; !proto.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestShortRunSendsNoCheckpointUnasked(t *testing.T) {
	run := collect(t, oneCall(t), request(t, `{"target": {"text": "banana"}, "ess": 400, "checkpoint_every": "3600s"}`))
	if len(run.Checkpoints) > 0 {
		t.Errorf("%d checkpoints came", len(run.Checkpoints))
	}
}

// On synctest's clock, no pause of the machine can use up the grace period.
func TestStoppingServerSendsCheckpointsFirst(t *testing.T) {
	const grace = 2 * time.Second
	for settings, wait := range map[string]time.Duration{`"checkpoint_every": "3600s"`: 0, `"thin": 1`: grace / 2} {
		synctest.Test(t, func(t *testing.T) {
			listener, conn := inMemory(t)
			stop := serveOn(t, listener, conn, Config{Grace: grace, Cores: 2})
			c := client.New(conn)
			c.Patience = -1
			r := request(t, `{"target": {"text": "banana"}, "chains": 2, "open_ended": true, `+settings+`}`)
			last := map[uint32][]float64{}
			var ending error
			var stopped time.Time
			for event, err := range c.Events(t.Context(), r) {
				if d := event.GetDraws(); d != nil {
					if last[d.Chain] = d.Values.Values[len(d.Values.Values)-2:]; d.Iteration == 1 && len(last) == 2 {
						stopped = time.Now()
						go stop()
						time.Sleep(wait) // the clock moves only once the unread draws hold up the chains
					}
				}
				if ending = err; event.GetCheckpoint() != nil {
					r.Resume = append(r.Resume, event.GetCheckpoint())
				}
			}
			if took := time.Since(stopped); took != wait {
				t.Errorf("%s: the run ended %v after the stop, want %v", settings, took, wait)
			}
			stop()
			wantStatus(t, ending, codes.Unavailable, "")
			if len(r.Resume) != 2 {
				t.Fatalf("%s: %d checkpoints came", settings, len(r.Resume))
			}
			r.OpenEnded, r.Draws = false, new(uint32(max(r.Resume[0].Draws, r.Resume[1].Draws)+5))
			rest, checkpoints := collect(t, oneCall(t), r), r.Resume
			r.Resume = nil
			whole := collect(t, oneCall(t), r)
			for _, at := range checkpoints {
				if got := slices.Concat(last[at.Chain], rest.Chains[at.Chain-1]); !slices.Equal(got, whole.Chains[at.Chain-1][2*at.Draws-2:]) {
					t.Errorf("%s: chain %d does not go on from its last draw", settings, at.Chain)
				}
			}
		})
	}
}

func TestOtherArithmeticIsAnnounced(t *testing.T) {
	c, r := oneCall(t), request(t, coinRun)
	r.Resume, r.Draws = collect(t, c, r).Checkpoints, new(uint32(500))
	state := bytes.Replace(r.Resume[1].State[0], []byte(sampler.Arithmetic()), []byte(strings.ToUpper(sampler.Arithmetic())), 1)
	r.Resume[1].State[0] = resealed(state)
	run := collect(t, c, r)
	if got := fmt.Sprint(run.Start.Plan.Warnings, run.Summary.Warnings); strings.Count(got, "arithmetic") != 3 || !run.Summary.Trustworthy {
		t.Errorf("got %s", got)
	}
}

// The file holds the checkpoints of this request, one after another, in a request
// of their own. It must never be made afresh: a change that breaks it needs a new version.
func TestCheckpointsOfVersion1StillOpen(t *testing.T) {
	r := request(t, `{
		"target": {"model": {"text": "model { p ~ dbeta(1, 1); heads ~ dbin(p, 20) }"}, "data": {"heads": {"values": [14]}}},
		"sampler": {"method": "METHOD_METROPOLIS", "proposal": {"text": "normal(0, 0.2)"}},
		"chains": 2, "ess": 1000, "draws": 10, "criteria": true, "marginals": ["p"], "final_checkpoints": true}`)
	saved, err := os.ReadFile("testdata/checkpoints-v1.binpb")
	check(t, err)
	check(t, proto.UnmarshalOptions{Merge: true}.Unmarshal(saved, r))
	r.Draws = nil
	run := collect(t, oneCall(t), r)
	p := run.Summary.Values[0]
	if miss := p.Mean - 15.0/22; miss*miss > stattest.MaxZ*stattest.MaxZ*p.McseMean*p.McseMean || len(run.Chains[0]) != int(run.Summary.Draws)-10 ||
		strings.Contains(fmt.Sprint(run.Summary.Warnings), "warmed up again") {
		t.Errorf("got %d new draws, and %v", len(run.Chains[0]), run.Summary)
	}
}
