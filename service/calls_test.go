package service

import (
	"math"
	"slices"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
)

func TestInspectGivesThePlanOfSample(t *testing.T) {
	c := connect(t, Config{})
	r := request(t, `{"target": {"text": "conversion", "data": {"trials": {"values": [9, 9]}, "successes": {"values": [1, 2]}}}}`)
	inspected, err := c.Inspect(t.Context(), &pb.InspectRequest{Request: r})
	check(t, err)
	start := collect(t, c, r).Start
	want := []string{"rate[1]", "rate[2]", "lift[2]", "loss[1]", "loss[2]", "best[1]", "best[2]"}
	if !proto.Equal(inspected.Plan, start.Plan) || !slices.Equal(client.Columns(start), want) || inspected.ColumnCount != 7 {
		t.Errorf("Inspect gave %v\nand Sample %v", inspected, start)
	}
	observed := &pb.Variable{Name: "successes", Dims: []uint32{2}, Kind: pb.VariableKind_VARIABLE_KIND_OBSERVED}
	if !slices.ContainsFunc(start.Plan.Variables, func(v *pb.Variable) bool { return proto.Equal(v, observed) }) {
		t.Errorf("the variables %v lack %v", start.Plan.Variables, observed)
	}
}

func TestEvaluate(t *testing.T) {
	c := connect(t, Config{})
	// Both are x² exp(-2x), up to a constant.
	for _, target := range []string{
		`{"text": "gamma(shape=3, rate=2)"}`,
		`{"model": {"text": "model { x ~ dexp(1); y ~ dpois(x) }"}, "data": {"y": {"values": [2]}}}`,
	} {
		got, err := c.Evaluate(t.Context(), parse(t, `{"target": `+target+`, "gradient": true,
			"points": [{"values": [1]}, {"values": [4]}, {"values": [-1]}]}`, &pb.EvaluateRequest{}))
		check(t, err)
		if !slices.Equal(got.Names, []string{"x"}) || !(math.Abs(got.LogDensities[1]-got.LogDensities[0]-(math.Log(16)-6)) < 1e-12) ||
			!(math.Abs(got.Gradients[1].Values[0]+1.5) < 1e-12) || !math.IsInf(got.LogDensities[2], -1) || len(got.Gradients[2].Values) > 0 {
			t.Errorf("%s: got %v", target, got)
		}
	}
	for json, want := range map[string]string{
		`{"target": {"text": "banana"}, "points": [{"values": [1]}]}`:        "point 1 has 1 values, but the target has 2 unknowns",
		`{"target": {"text": "banana"}, "points": [{"values": [1, "NaN"]}]}`: "in point 1, x[2] is NaN",
		`{"target": {"text": "poisson(1)"}, "gradient": true}`:               "gradient: this target has none",
	} {
		_, err := c.Evaluate(t.Context(), parse(t, json, &pb.EvaluateRequest{}))
		wantStatus(t, err, codes.InvalidArgument, want)
	}
	many := slices.Repeat([]*pb.Vector{{Values: make([]float64, 10_000)}}, 60)
	_, err := c.Evaluate(t.Context(), &pb.EvaluateRequest{Target: client.Text("funnel(dimension=10000)"), Points: many, Gradient: true})
	wantStatus(t, err, codes.ResourceExhausted, "send fewer points")
}

func TestSummarizeAgreesWithTheRun(t *testing.T) {
	c := connect(t, Config{})
	run := collect(t, c, request(t, `{"target": {"text": "banana"}, "ess": 1000, "estimates": ["x[1] * x[2]"]}`))
	setup := &pb.SummarizeSetup{Columns: client.Columns(run.Start), Chains: 4, Monitors: []string{"x"}, Estimates: []string{"x[1] * x[2]"}, Ess: new(uint32(1000))}
	got, err := c.SummarizeChains(t.Context(), setup, run.Chains)
	check(t, err)
	want := run.Summary
	want.Status, want.Notes, want.Elapsed, want.AcceptanceRate = nil, nil, nil, nil
	if !proto.Equal(got.Summary, want) || got.NextCheck != 0 {
		t.Errorf("got %v\nwant %v", got, want)
	}

	setup.Ess, setup.Monitors = new(uint32(100_000)), []string{"x[2]"}
	got, err = c.SummarizeChains(t.Context(), setup, run.Chains)
	check(t, err)
	if s := got.Summary; s.Reason != pb.StopReason_STOP_REASON_UNSPECIFIED || s.Trustworthy || got.NextCheck <= s.Draws || len(s.Values) != 1 || s.Values[0].Name != "x[2]" {
		t.Errorf("short of the ESS, got %v", got)
	}
}

func TestSummarizeRefusals(t *testing.T) {
	c := connect(t, Config{})
	const setup = `{"setup": {"columns": ["alpha", "b"], "chains": 2}}`
	for want, messages := range map[string][]string{
		"setup: must come in the first message":           {`{"draws": {"chain": 1}}`},
		"must come in the first message":                  {},
		"setup: may come only in the first message":       {setup, setup},
		"draws.chain: must be from 1 to 2, not 3":         {setup, `{"draws": {"chain": 3}}`},
		"3 values are not a whole number of draws":        {setup, `{"draws": {"chain": 1, "values": {"values": [1, 2, 3]}}}`},
		"no column or variable alfha; did you mean alpha": {`{"setup": {"columns": ["alpha"], "chains": 1, "monitors": ["alfha"]}}`},
		"setup.chains: must be greater":                   {`{"setup": {"columns": ["alpha"]}}`},
	} {
		stream, err := c.Summarize(t.Context())
		check(t, err)
		for _, json := range messages {
			check(t, stream.Send(parse(t, json, &pb.SummarizeRequest{})))
		}
		_, err = stream.CloseAndRecv()
		wantStatus(t, err, codes.InvalidArgument, want)
	}
}
