package service

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hastings/hastings/dist"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/sampler"
)

func TestFamilyMessagesAgreeWithTheRegistry(t *testing.T) {
	var want, got []string
	for _, family := range dist.Families() {
		text := family.Name
		for _, p := range family.Params {
			text += fmt.Sprintf(" %s/%d", p.Name, p.Rank)
		}
		want = append(want, text)
	}
	kinds := (&pb.Distribution{}).ProtoReflect().Descriptor().Oneofs().ByName("kind").Fields()
	for i := range kinds.Len() {
		kind := kinds.Get(i)
		text := string(kind.Name())
		if slices.Contains([]string{"text", "mixture", "product"}, text) {
			continue
		}
		for j := range kind.Message().Fields().Len() {
			field, rank := kind.Message().Fields().Get(j), -1
			switch isDouble := field.Kind() == protoreflect.DoubleKind; {
			case isDouble && field.HasPresence():
				rank = 0
			case isDouble && field.IsList():
				rank = 1
			case field.IsList() && field.Message().Name() == "Vector":
				rank = 2
			}
			text += fmt.Sprintf(" %s/%d", field.Name(), rank)
		}
		got = append(got, text)
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the messages are\n%s\nbut the families are\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestTypedDistributionsAreThoseOfTheirText(t *testing.T) {
	for text, json := range map[string]string{
		"normal(mean=0, sd=2, lower=0, upper=9)": `{"normal": {"mean": 0, "sd": 2}, "lower": 0, "upper": 9}`,
		"categorical(weights=[1, 0, 3])":         `{"categorical": {"weights": [1, 0, 3]}}`,
		"multivariate_t(df=4, location=[1, 2], scale=[[2, 1], [1, 3]])": `{"multivariate_t":
			{"df": 4, "location": [1, 2], "scale": [{"values": [2, 1]}, {"values": [1, 3]}]}}`,
		"product(poisson(mean=2), mixture(weights=[1, 3], exponential(rate=1), beta(alpha=1, beta=2)))": `{"product": {"parts": [
			{"poisson": {"mean": 2}},
			{"mixture": {"weights": [1, 3], "parts": [{"text": "exponential(1)"}, {"beta": {"alpha": 1, "beta": 2}}]}}]}}`,
	} {
		got, err := unpackDistribution(t.Context(), parse(t, json, &pb.Distribution{}), 0)
		check(t, err)
		want, err := dist.Parse(text)
		check(t, err)
		if got.String() != want.String() {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

// The service converts these enumerations by number.
func TestEnumerationsAreNumberedAlike(t *testing.T) {
	for _, test := range []struct {
		api    protoreflect.Enum
		domain map[string]int
	}{
		{pb.Method(0), map[string]int{
			"DIRECT": int(sampler.Direct), "REJECTION": int(sampler.Rejection), "METROPOLIS": int(sampler.Metropolis),
			"METROPOLIS_HASTINGS": int(sampler.MetropolisHastings), "RANDOM_WALK": int(sampler.RandomWalk),
			"INDEPENDENCE": int(sampler.Independence), "GIBBS": int(sampler.Gibbs), "SLICE": int(sampler.Slice), "NUTS": int(sampler.NUTS)}},
		{pb.Form(0), map[string]int{
			"INCREMENTS": int(sampler.Increments), "INDEPENDENT": int(sampler.Independent),
			"AUTOREGRESSIVE": int(sampler.Autoregressive), "ACCEPT_REJECT": int(sampler.AcceptReject)}},
		{pb.Metric(0), map[string]int{"DIAGONAL": int(sampler.DiagonalMetric), "DENSE": int(sampler.DenseMetric), "LOW_RANK": int(sampler.LowRankMetric)}},
		{pb.Predictive(0), map[string]int{"POSTERIOR": int(sampler.PosteriorPredictive), "PRIOR": int(sampler.PriorPredictive)}},
		{pb.VariableKind(0), map[string]int{
			"KIND_UNKNOWN": int(sampler.Unknown + 1), "KIND_DERIVED": int(sampler.Derived + 1),
			"KIND_OBSERVED": int(sampler.Observed + 1), "KIND_CONSTANT": int(sampler.Constant + 1)}},
		{pb.ColumnRole(0), map[string]int{
			"ROLE_MONITORED": int(sampler.Monitored + 1), "ROLE_ESTIMATED": int(sampler.Estimated + 1),
			"ROLE_LOG_LIKELIHOOD": int(sampler.LogLikelihood + 1), "ROLE_PREDICTED": int(sampler.Predicted + 1)}},
		{pb.StopReason(0), map[string]int{
			"REASON_DRAWS": int(sampler.DrawsReached + 1), "REASON_ESS": int(sampler.ESSReached + 1), "REASON_CAP": int(sampler.CapReached + 1),
			"REASON_GAVE_UP": int(sampler.GaveUp + 1), "REASON_TIME": int(sampler.TimeSpent + 1), "REASON_CANCELLED": int(sampler.Cancelled + 1)}},
		{pb.Basis(0), map[string]int{"SEARCHED": int(sampler.Searched + 1), "GIVEN": int(sampler.Given + 1), "PROVED": int(sampler.Proved + 1)}},
	} {
		for want, number := range test.domain {
			value := test.api.Descriptor().Values().ByNumber(protoreflect.EnumNumber(number))
			if _, got, _ := strings.Cut(string(value.Name()), "_"); got != want {
				t.Errorf("%s has the number of %s", value.Name(), want)
			}
		}
	}
}

func TestTheDocumentedRequestsRun(t *testing.T) {
	c := connect(t, Config{})
	command := regexp.MustCompile(`(?s)grpcurl -plaintext -d '([^']*)'[^']*?hastings\.v1\.SamplerService/(\w+)`)
	for _, page := range []string{"../README.md", "../docs/api.md"} {
		text, err := os.ReadFile(page)
		check(t, err)
		commands := command.FindAllStringSubmatch(string(text), -1)
		if len(commands) == 0 {
			t.Errorf("%s has no request", page)
		}
		for _, parts := range commands {
			switch json, method := parts[1], parts[2]; method {
			case "Sample":
				_, err = c.Collect(t.Context(), request(t, json))
			case "Inspect":
				_, err = c.Inspect(t.Context(), parse(t, json, &pb.InspectRequest{}))
			case "Evaluate":
				_, err = c.Evaluate(t.Context(), parse(t, json, &pb.EvaluateRequest{}))
			default:
				err = fmt.Errorf("this test cannot call %s", method)
			}
			if err != nil {
				t.Errorf("%s: %s: %v", page, parts[1], err)
			}
		}
	}
}
