package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/testcert"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

// addresses is the first line of the log.
type addresses struct{ Address, Metrics, Pprof, Probes string }

// start runs a server for as long as the test.
func start(t *testing.T, args ...string) (at addresses) {
	log, stderr := io.Pipe()
	exit := make(chan int)
	go func() {
		exit <- run(t.Context(), append(args, "--listen=127.0.0.1:0", "--log-format=json"), nil, io.Discard, stderr)
	}()
	line, err := bufio.NewReader(log).ReadString('\n')
	if check(t, err); json.Unmarshal([]byte(line), &at) != nil {
		t.Fatal(line)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	t.Cleanup(func() {
		if <-exit != 0 {
			t.Error("a stopped server did not exit with 0")
		}
		check(t, stderr.Close())
	})
	return at
}

func dial(t *testing.T, address string, credentials client.Credentials) *grpc.ClientConn {
	options, err := credentials.DialOptions(address)
	check(t, err)
	conn, err := client.Dial(address, options...)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func get(t *testing.T, url string, credentials client.Credentials) (code int, body string) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	check(t, err)
	request.Header.Set("Authorization", "Bearer "+credentials.Token)
	response, err := (&http.Transport{TLSClientConfig: credentials.TLS, DisableKeepAlives: true}).RoundTrip(request)
	check(t, err)
	text, err := io.ReadAll(response.Body)
	check(t, err)
	check(t, response.Body.Close())
	return response.StatusCode, string(text)
}

func TestServesAFolderOfModelsAndShowsWhatItDid(t *testing.T) {
	t.Setenv("HASTINGS_SERVER_MODELS", filepath.Dir(write(t, "mine.bug", "# parameter m = 0: the mean\nmodel { a ~ dnorm(m, 1e12) }")))
	t.Setenv("HASTINGS_SERVER_MAX_CHAINS", "1") // which the flag overrides
	at := start(t, "--max-chains=4", "--metrics-listen=127.0.0.1:0", "--pprof-listen=127.0.0.1:0")
	c := client.New(dial(t, at.Address, client.Credentials{}))
	request := &pb.SampleRequest{Target: client.Text("mine(m=7)"), Estimates: []string{"a > 0"}}
	result, err := c.Collect(t.Context(), request)
	if check(t, err); int(result.Summary.Values[0].Mean+0.5) != 7 {
		t.Errorf("got %v", result.Summary)
	}
	request.Chains = new(uint32(5))
	if _, err := c.Collect(t.Context(), request); err == nil || !strings.Contains(err.Error(), "max-chains") {
		t.Errorf("got %v", err)
	}

	_, metrics := get(t, "http://"+at.Metrics+"/metrics", client.Credentials{})
	for _, line := range []string{
		`grpc_server_handled_total{grpc_code="ResourceExhausted",grpc_method="Sample",.*} 1`, `hastings_refusals_total{limit="max-chains"} 1`,
		`hastings_draws_total 4000`, `hastings_queue_seconds_count [1-9]\d*`, `hastings_core_seconds_total .*[1-9].*`,
	} {
		if !regexp.MustCompile("(?m)^" + line + "$").MatchString(metrics) {
			t.Errorf("the metrics have no %s", line)
		}
	}
	manual := read(t, "../../docs/server.md")
	for _, name := range regexp.MustCompile(`# TYPE (hastings_\w+)`).FindAllStringSubmatch(metrics, -1) {
		if !strings.Contains(manual, name[1]) {
			t.Errorf("the manual has no %s", name[1])
		}
	}
	if _, profile := get(t, "http://"+at.Pprof+"/debug/pprof/goroutine?debug=1", client.Credentials{}); !strings.Contains(profile, "goroutine profile") {
		t.Error(profile)
	}
}

func TestTheDeploymentsArguments(t *testing.T) {
	id, token := testcert.New(t), "a-token-that-is-long-enough"
	here := strings.NewReplacer("/secrets/tls/tls.crt", id.CertFile, "/secrets/tls/tls.key", id.KeyFile, "/secrets/tokens/tokens", write(t, "tokens", token))
	var args []string
	for _, arg := range regexp.MustCompile(`- (--\S+)`).FindAllStringSubmatch(read(t, "../../deploy/kubernetes.yaml"), -1) {
		args = append(args, regexp.MustCompile(`=:\d+`).ReplaceAllString(here.Replace(arg[1]), "=127.0.0.1:0"))
	}
	at := start(t, args...)
	for given, want := range map[string]struct {
		call   codes.Code
		scrape int
	}{token: {codes.OK, http.StatusOK}, "another": {codes.Unauthenticated, http.StatusUnauthorized}} {
		credentials := client.Credentials{TLS: &tls.Config{RootCAs: id.Pool}, Token: given}
		_, err := client.New(dial(t, at.Address, credentials)).Collect(t.Context(), &pb.SampleRequest{Target: client.Text("normal(0, 1)")})
		if scrape, _ := get(t, "https://"+at.Metrics+"/metrics", credentials); status.Code(err) != want.call || scrape != want.scrape {
			t.Errorf("with %s: got %v and %d", given, err, scrape)
		}
	}
	answer, err := grpc_health_v1.NewHealthClient(dial(t, at.Probes, client.Credentials{})).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	if answer.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		t.Errorf("the probe got %v, %v", answer, err)
	}
}

func TestAPrivateServerAnswersItsParentUntilStandardInputCloses(t *testing.T) {
	t.Setenv("HASTINGS_SERVER_TOKEN_FILE", "meant for another server")
	stdin, parent := io.Pipe()
	greeting, stdout := io.Pipe()
	exit := make(chan int, 1)
	go func() {
		exit <- run(context.Background(), []string{"--private"}, stdin, stdout, os.Stderr)
		_ = stdout.Close()
	}()
	var address, token string
	_, err := fmt.Fscanln(greeting, &address, &token)
	if check(t, err); !strings.HasPrefix(address, "127.0.0.1:") || len(token) < shortestToken {
		t.Errorf("got %s %s", address, token)
	}
	endless := &pb.SampleRequest{Target: client.Text("normal(0, 1)"), OpenEnded: true}
	for given, want := range map[string]codes.Code{token: codes.OK, "": codes.Unauthenticated} {
		stream, err := client.New(dial(t, address, client.Credentials{Token: given})).Sample(t.Context(), endless)
		check(t, err)
		if _, err := stream.Recv(); status.Code(err) != want {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	if check(t, parent.Close()); <-exit != 0 {
		t.Error("it did not exit with 0")
	}
}

func TestRefusedFlags(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	id := testcert.New(t)
	overTLS := "--tls-cert " + id.CertFile + " --tls-key " + id.KeyFile
	tokens := " --token-file " + write(t, "tokens", "a-secret-that-is-long-enough")
	refused := func(args, want string) {
		var stderr strings.Builder
		exit := run(ctx, strings.Fields("--listen 127.0.0.1:0 "+args), nil, io.Discard, &stderr)
		if text := stderr.String(); exit != 2 || !strings.Contains(text, want) || strings.Contains(text, "secret") {
			t.Errorf("%s: got status %d and %s", args, exit, text)
		}
	}
	for args, want := range map[string]string{
		"--listen :0":                                 "--behind-secure-proxy",
		"--listen :0" + tokens:                        "there is no TLS;",
		"--listen :0 " + overTLS:                      "there is no authentication",
		"--metrics-listen :0":                         "--metrics-listen: the server would be open",
		"--behind-secure-proxy --pprof-listen :0":     "loopback alone",
		"--tls-cert " + id.CertFile:                   "go together",
		"--client-ca " + id.CertFile:                  "needs TLS",
		overTLS + " --client-ca " + id.KeyFile:        "holds no PEM certificate",
		"--token-file " + write(t, "t", "# none\n"):   "holds no token",
		"--token-file " + write(t, "t", "secret"):     "fewer than 16 characters",
		"--token-file " + write(t, "t", "\na secret"): "t:2: a token must be printable",
		"--private":          "cannot take --listen",
		"--max-chains 0":     "must be a whole number from 1",
		"--cores 0":          "--cores must be from 1",
		"--grace 0s":         "--grace must be positive",
		"--stall-timeout 0s": "--stall-timeout must be positive",
		"--log-format xml":   "text or json",
		"--models nowhere":   "loading the models in nowhere: no such file",
		"--nonsense":         "unknown flag",
		"extra":              `"extra" is not a flag`,
	} {
		refused(args, want)
	}
	t.Setenv("HASTINGS_SERVER_MAX_CALLS", "many")
	refused("", "HASTINGS_SERVER_MAX_CALLS")
}

func TestTheManualHasEveryFlag(t *testing.T) {
	var help strings.Builder
	run(t.Context(), []string{"--help"}, nil, &help, io.Discard)
	flags := regexp.MustCompile(`(?m)^ +(--[a-z-]+)`).FindAllStringSubmatch(help.String(), -1)
	if len(flags) == 0 {
		t.Fatal(help.String())
	}
	for _, flag := range flags {
		if !strings.Contains(read(t, "../../docs/server.md"), "`"+flag[1]) {
			t.Errorf("%s is missing", flag[1])
		}
	}
}
