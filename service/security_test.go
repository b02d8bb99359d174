package service

import (
	"crypto/tls"
	"log/slog"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/testcert"
	"github.com/hastings/hastings/sampler"
)

func dialWith(t *testing.T, address string, credentials client.Credentials) *grpc.ClientConn {
	options, err := credentials.DialOptions(address)
	check(t, err)
	conn, err := client.Dial(address, options...)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestWhatANetworkNeeds(t *testing.T) {
	id := testcert.New(t)
	for _, test := range []struct {
		security Security
		lacks    string
	}{
		{Security{}, "TLS or authentication"},
		{Security{Tokens: []string{"t"}}, "TLS"},
		{Security{Certificate: id.Pair}, "authentication"},
		{Security{Certificate: id.Pair, Tokens: []string{"t"}}, ""},
		{Security{Certificate: id.Pair, ClientCAs: id.Pool}, ""},
		{Security{BehindProxy: true}, ""},
	} {
		if got := test.security.lacks(); got != test.lacks {
			t.Errorf("%+v lacks %q, want %q", test.security, got, test.lacks)
		}
	}
}

func TestOnlyKnownCallersGetPastHealth(t *testing.T) {
	own, caller, stranger := testcert.New(t), testcert.New(t), testcert.New(t)
	as := func(id testcert.Identity) *tls.Config {
		return &tls.Config{RootCAs: own.Pool, GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return id.Pair, nil }}
	}
	anonymous := &tls.Config{RootCAs: own.Pool}
	tokens := Security{Tokens: []string{"first", "second"}}
	both := Security{Certificate: own.Pair, ClientCAs: caller.Pool, Tokens: tokens.Tokens}
	for name, test := range map[string]struct {
		security    Security
		credentials client.Credentials
		code        codes.Code
		says        string
	}{
		"first token":         {tokens, client.Credentials{Token: "first"}, codes.OK, ""},
		"second token":        {tokens, client.Credentials{Token: "second"}, codes.OK, ""},
		"no token":            {tokens, client.Credentials{}, codes.Unauthenticated, "needs a bearer token"},
		"part of a token":     {tokens, client.Credentials{Token: "firs"}, codes.Unauthenticated, "not valid"},
		"certificate":         {Security{Certificate: own.Pair, ClientCAs: caller.Pool}, client.Credentials{TLS: as(caller)}, codes.OK, ""},
		"both":                {both, client.Credentials{TLS: as(caller), Token: "first"}, codes.OK, ""},
		"only the token":      {both, client.Credentials{TLS: anonymous, Token: "first"}, codes.Unauthenticated, "client certificate"},
		"only a certificate":  {both, client.Credentials{TLS: as(caller)}, codes.Unauthenticated, "bearer token"},
		"another certificate": {both, client.Credentials{TLS: as(stranger), Token: "first"}, codes.Unavailable, ""},
		"no TLS":              {both, client.Credentials{Token: "first"}, codes.Unavailable, ""},
		"authority, no TLS":   {Security{ClientCAs: caller.Pool}, client.Credentials{}, codes.Unauthenticated, "client certificate"},
	} {
		t.Run(name, func(t *testing.T) {
			served, _ := serve(t, Config{Security: test.security})
			conn := dialWith(t, served.Target(), test.credentials)
			_, err := client.New(conn).ListTargets(t.Context(), &pb.ListTargetsRequest{})
			wantStatus(t, err, test.code, test.says)
			_, err = once(conn).Collect(t.Context(), &pb.SampleRequest{Target: client.Text("normal(0, 1)")})
			wantStatus(t, err, test.code, test.says)
			if test.code != codes.Unauthenticated {
				return
			}
			listing, err := grpc_reflection_v1.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
			check(t, err)
			_, err = listing.Recv()
			wantStatus(t, err, test.code, test.says)
			// Were a stranger's request read, this would be NotFound.
			answer, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: "unknown"})
			if answer.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
				t.Errorf("health: %v, %v", answer, err)
			}
		})
	}
}

func TestAStrangerIsRefusedBeforeItsRequestIsRead(t *testing.T) {
	conn, _ := serve(t, Config{Security: Security{Tokens: []string{"token"}}})
	silent, err := conn.NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true}, pb.SamplerService_Inspect_FullMethodName)
	check(t, err)
	wantStatus(t, silent.RecvMsg(&pb.InspectResponse{}), codes.Unauthenticated, "")
}

func TestTheLogHoldsNoSecrets(t *testing.T) {
	var log strings.Builder
	crashing := sampler.Custom{LogDensity: func([]float64) float64 { panic("secret") }}
	served, stop := serve(t, Config{
		Catalog: offering(t, crashing), Security: Security{Tokens: []string{"secret-token"}}, Logger: slog.New(slog.NewJSONHandler(&log, nil)),
	})
	_, err := once(dialWith(t, served.Target(), client.Credentials{Token: "secret-guess"})).Collect(t.Context(), &pb.SampleRequest{})
	if wantStatus(t, err, codes.Unauthenticated, ""); strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
	c := once(dialWith(t, served.Target(), client.Credentials{Token: "secret-token"}))
	for json, code := range map[string]codes.Code{
		`{"target": {"model": {"name": "secret", "text": "model { secret ~ dsecret(0) }"}}}`: codes.InvalidArgument,
		`{"target": {"model": {"text": "model { secret[1e9] ~ dnorm(0, 1) }"}}}`:             codes.ResourceExhausted,
		`{"target": {"text": "custom"}}`:                                                     codes.Internal,
	} {
		_, err = c.Collect(t.Context(), request(t, json))
		wantStatus(t, err, code, "")
	}
	stop()
	text := log.String()
	if strings.Contains(text, "secret") || strings.Contains(text, ".go:") || strings.Count(text, `"grpc.method":"Sample"`) != 4 || !strings.Contains(text, `"limit":"max-elements"`) {
		t.Error(text)
	}
}
