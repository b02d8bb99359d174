package service

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hastings/hastings/catalog"
	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/sampler"
)

func TestBadInputIsRefusedAlikeBySampleAndInspect(t *testing.T) {
	c := connect(t, Config{})
	const banana = `"target": {"text": "banana"}, `
	distribution := func(json string) string { return `"target": {"distribution": ` + json + `}` }
	for json, want := range map[string]string{
		``:                                 "target: is required",
		`"target": {}`:                     "target.kind: exactly one field is required",
		`"target": {"text": "gama(1, 1)"}`: `"gama"; did you mean gamma?`,
		`"target": {"text": "bannana"}`:    `"bannana"; did you mean banana?`,
		`"target": {"text": "banana(1)"}`:  "each parameter needs its name",
		`"target": {"text": "banana(sd=[1, 2])"}`:      "sd must be a single number",
		`"target": {"text": "banana(sd=1, sd=2)"}`:     "sd is given twice",
		`"target": {"text": "banana(sd="}`:             "target: column 11:",
		`"target": {"catalog": {"name": "rng"}}`:       `no entry "rng"; did you mean ring?`,
		distribution(`{"normal": {"mean": 0}}`):        "sd is missing",
		distribution(`{"poisson": {"mean": -2}}`):      "not -2",
		distribution(`{"text": "f(1,1)", "lower": 1}`): "lower and upper apply to a family",
		distribution(`{"product": {"parts": [{}]}}`):   "target.distribution.product.parts[0].kind:",
		distribution(`{"multivariate_normal": {"mean": [0, 0], "covariance": [{"values": [1, 0]}, {"values": [1]}]}}`): "covariance: row 2 has 1 values, but row 1 has 2",
		distribution(strings.Repeat(`{"product": {"parts": [`, 40) + `{"text": "f(1,1)"}` + strings.Repeat("]}}", 40)): "nest more than",
		`"target": {"text": "f(1, 1)", "data": {"y": {}}}`:                                                             "takes no data, but y is given",
		`"target": {"text": "conversion", "data": {"y": {"dims": [2, 3], "values": [1]}}}`:                             "y has dimensions [2 3], which need 6 values, but it has 1",
		`"target": {"model": {"name": "m.bug", "text": "model {\n  a ~ dnorm(0, taau)\n}"}}`:                           "m.bug:2:16: ",
		banana + `"chains": 0`:                                                           "chains: must be greater than or equal to 1, not 0",
		banana + `"sampler": {"method": 77}`:                                             "sampler.method: must be one of the defined enum values, not 77",
		banana + `"sampler": {"envelope_constant": -1}`:                                  "not -1",
		banana + `"sampler": {"proposal": {"text": "f(1)"}}`:                             "proposal: column 1: f: df2 is missing",
		banana + `"blocks": [{"values": ["x"], "sampler": {"proposal": {"text": "g"}}}]`: "blocks[0].proposal: ",
		banana + `"monitors": ["x[3]"]`:                                                  "x[3]",
		banana + `"estimates": ["x[1] >"]`:                                               ":1:7: ",
		banana + `"quantiles": [95]`:                                                     "quantiles: a probability must lie between 0 and 1, not 95",
		banana + `"time_budget": "-1s"`:                                                  "time_budget: must be positive, not -1s",
		banana + `"starts": [{}, {}]`:                                                    "2 sets of start values for 4 chains",
	} {
		r := request(t, "{"+json+"}")
		run, err := c.Collect(t.Context(), r)
		if wantStatus(t, err, codes.InvalidArgument, want); run != nil {
			t.Errorf("%s: the run started", json)
		}
		_, err = c.Inspect(t.Context(), &pb.InspectRequest{Request: r})
		wantStatus(t, err, codes.InvalidArgument, want)
	}
}

func TestARefusalNamesItsFieldForPrograms(t *testing.T) {
	_, err := connect(t, Config{}).Collect(t.Context(), request(t, `{"target": {"text": "banana"}, "quantiles": [2]}`))
	if details := status.Convert(err).Details(); len(details) != 1 || details[0].(*errdetails.BadRequest).FieldViolations[0].Field != "quantiles" {
		t.Errorf("got the details %v", details)
	}
}

func TestALongRefusalIsCutToValidText(t *testing.T) {
	for pad := range 2 {
		name := strings.Repeat("a", pad) + strings.Repeat("é", 50_000)
		_, err := connect(t, Config{}).Collect(t.Context(), &pb.SampleRequest{Target: withData("ring", map[string]*pb.Array{name: {}})})
		if wantStatus(t, err, codes.InvalidArgument, "éé…"); len(err.Error()) > 2*longestError {
			t.Errorf("the error has %d bytes", len(err.Error()))
		}
	}
}

func TestLimits(t *testing.T) {
	c := connect(t, Config{Limits: Limits{Chains: 8, RequestMiB: 1, DiagnosticsMiB: 1, Model: model.Limits{MaxElements: 1000}}})
	for json, want := range map[string]string{
		`{"target": {"text": "banana"}, "chains": 9}`:                                       "9 chains are asked for, but at most 8 may be (limit max-chains)",
		`{"target": {"text": "banana"}, "ess": 1000000}`:                                    "(limit diagnostics-memory)",
		`{"target": {"model": {"text": "model { for (i in 1:2000) { a[i] ~ dexp(1) } }"}}}`: "(limit max-elements)",
		`{"target": {"model": {"text": "model { for (i in 1:1e12) { a[i] ~ dexp(1) } }"}}}`: "(limit max-",
		fmt.Sprintf(`{"target": {"model": {"text": "%s"}}}`, strings.Repeat(" ", 1<<20)):    "larger than max",
	} {
		_, err := c.Collect(t.Context(), request(t, json))
		wantStatus(t, err, codes.ResourceExhausted, want)
	}
}

func TestPanicsFailOneCallAndLeakNothing(t *testing.T) {
	const secret = "patient4711"
	targets := offering(t, sampler.Custom{LogDensity: func([]float64) float64 { panic(secret) }})
	check(t, targets.Register(catalog.Entry{Name: "unbuilt", Build: func(context.Context, catalog.Args) (sampler.Target, error) { panic(secret) }}))
	var log bytes.Buffer
	conn, stop, err := Embed(Config{Catalog: targets, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	check(t, err)
	c := client.New(conn)
	for _, name := range []string{"custom", "unbuilt"} {
		_, err := c.Collect(t.Context(), &pb.SampleRequest{Target: client.Text(name)})
		if status.Code(err) != codes.Internal || err.Error() != errInternal.Error() {
			t.Errorf("%s: got %v", name, err)
		}
	}
	_, err = c.Collect(t.Context(), &pb.SampleRequest{Target: client.Text(secret)})
	wantStatus(t, err, codes.InvalidArgument, secret)
	collect(t, c, &pb.SampleRequest{Target: client.Text("exponential(1)")})

	stop()
	text := log.String()
	if strings.Count(text, "finished call") != 4 || !strings.Contains(text, "grpc.code=Internal") || strings.Contains(text, secret) || strings.Contains(text, "goroutine") {
		t.Errorf("the log reads\n%s", text)
	}
}
