package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/hastings/hastings/internal/testcert"
	"github.com/hastings/hastings/service"
)

func TestCallingAProtectedServer(t *testing.T) {
	own, caller := testcert.New(t), testcert.New(t)
	inFolder(t, map[string]string{"token": "# ours\nthe-token\n"})
	security := service.Security{Certificate: own.Pair, ClientCAs: caller.Pool, Tokens: []string{"the-token"}}
	call := "sample banana --server " + startServer(t, service.Config{Security: security}) + " --seed 1"
	identity := " --tls-cert " + caller.CertFile + " --tls-key " + caller.KeyFile

	hastings(t, exitDone, call+identity+" --tls-ca "+own.CertFile+" --token-file token")
	t.Setenv("HASTINGS_TLS_CA", own.CertFile)
	wantText(t, hastings(t, exitFailure, call+identity).stderr, "needs a bearer token")
	t.Setenv("HASTINGS_TOKEN", "the-token")
	hastings(t, exitDone, call+identity)
	wantText(t, hastings(t, exitFailure, call).stderr, "needs a client certificate")
	hastings(t, exitDone, "sample banana --seed 1") // the environment is nothing to the embedded server

	wantText(t, hastings(t, exitRefused, call+" --tls-key "+caller.KeyFile).stderr, "go together")
	wantText(t, hastings(t, exitRefused, call+" --tls-ca token").stderr, "holds no PEM certificate")
	wantText(t, hastings(t, exitRefused, "sample banana --tls").stderr, "give --server too")
}

// These would add to the time that every run takes to start.
func TestTheCommandLinksNoMonitoring(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", ".").Output()
	check(t, err)
	for name := range strings.Lines(string(packages)) {
		if strings.Contains(name, "prometheus") || strings.Contains(name, "net/http/pprof") {
			t.Error(name)
		}
	}
}
