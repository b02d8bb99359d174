package report

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

func TestNumbersEndWhereTheNoiseBegins(t *testing.T) {
	for _, test := range []struct {
		v, scale float64
		want     string
	}{
		{3.14159, 1.7, "3.14"},
		{-0.001, 1.7, "0.00"},
		{1234567.891, 0.02, "1234567.8910"},
		{98765.4, 4321, "98765"},
		{1.23456e-9, 2e-11, "1.2346e-09"},
		{0, 2e-11, "0"},
		{-3.14159e15, 2e14, "-3.142e+15"},
		{2.5, 0, "2.5"},
		{12345678, math.NaN(), "12345678"},
		{math.NaN(), 1, "-"},
		{math.Inf(1), 1, "Inf"},
	} {
		if got := toScale(test.v, test.scale); got != test.want {
			t.Errorf("%v on a scale of %v is %s, want %s", test.v, test.scale, got, test.want)
		}
	}
}

func TestSummaryLayout(t *testing.T) {
	nan := math.NaN()
	var got strings.Builder
	err := Summary(&got, &pb.Start{Seed: 7}, &pb.Summary{
		Chains: 4, Draws: 12000, Stride: 2, Reason: pb.StopReason_STOP_REASON_TIME, Probabilities: []float64{0.025, 0.975},
		Values: []*pb.Statistics{
			{Name: "µ", Mean: 10.1234, McseMean: 0.0104, Sd: 2.345, Quantiles: []float64{5.5, 14.789}, Rhat: 1.0012, EssBulk: 4000.4, EssTail: 3500},
			{Name: "heavy", Mean: 3.3, McseMean: 5.2, Sd: 812.3, Quantiles: []float64{-1.27, 1.31}, Rhat: 1, EssBulk: 99, EssTail: 98},
			{Name: "fixed", Mean: 2, McseMean: nan, Quantiles: []float64{2, 2}, Rhat: nan, EssBulk: nan, EssTail: nan},
		},
		Marginals:      []*pb.Marginal{{Name: "k", Discrete: true, Grid: []float64{0, 1}, Density: []float64{0.2, 0.8}, Lower: []float64{0.19, 0.79}, Upper: []float64{0.21, 0.81}}},
		AcceptanceRate: new(0.8),
		Status:         []*pb.ChainStatus{{Nuts: &pb.Trajectories{Divergent: 1, MeanTreeDepth: 2, Ebfmi: 0.9}}, {}},
	})
	want := `4 chains of 12,000 draws, from seed 7. The time is up.

        mean   mcse    sd   2.5%  97.5%   rhat  ess_bulk  ess_tail
µ      10.12  0.010  2.35   5.50  14.79  1.001      4000      3500
heavy      3    5.2   812  -1.27   1.31  1.000        99        98
fixed      2      -     0      2      2      -         -         -

The marginal probability of k, with a 95% band:
k  probability   lower   upper
0       0.2000  0.1900  0.2100  ##########
1       0.8000  0.7900  0.8100  ########################################

The acceptance rate was 0.800. NUTS had 1 divergence, a mean tree depth of 2.0
and E-BFMI of at least 0.90.
The quantiles, R-hat and ESS rest on one draw in 2. The mean, its error and the
sd use all.
`
	if err != nil || got.String() != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, &got, want)
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "a\x1b[2J\r\u009b\u202e\U000e0001"
	s := &pb.Summary{Draws: 1, Values: []*pb.Statistics{{Name: name}}, Notes: []string{name}}
	var text, encoded strings.Builder
	Warnings(&text, name, name+"\n")
	if Summary(&text, nil, s) != nil || JSON(&encoded, s) != nil {
		t.Fatal("cannot write")
	}
	if all := text.String() + encoded.String(); strings.ContainsAny(all, "\x1b\r\u009b\u202e\U000e0001") {
		t.Errorf("got %q", all)
	}
	var decoded struct{ Notes []string }
	if err := json.Unmarshal([]byte(encoded.String()), &decoded); err != nil || decoded.Notes[0] != name {
		t.Errorf("the JSON reads back as %q, %v", decoded.Notes, err)
	}
}

func TestProgressLine(t *testing.T) {
	s := &pb.Summary{Elapsed: &durationpb.Duration{Seconds: 2}, Status: []*pb.ChainStatus{{Warmup: 1500}, {Sampling: true}}}
	request := &pb.SampleRequest{Ess: new(uint32(4000))}
	if got, want := progressLine(request, s), "2.0 s  1 chain warming up, at step 1,500"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	s.Status, s.Draws = []*pb.ChainStatus{{Sampling: true, Nuts: &pb.Trajectories{Divergent: 2}}}, 900
	s.Values = []*pb.Statistics{{Name: "a", Rhat: 1.02, EssBulk: 800}, {Name: "b", Rhat: 1, EssBulk: 70}, {Name: "c", Rhat: math.NaN(), EssBulk: math.NaN()}}
	if got, want := progressLine(request, s), "2.0 s  draws 900  R-hat 1.020  ESS 70 of 4,000 (b)  2 divergences"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
