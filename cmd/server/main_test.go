package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestServesAFolderOfModelsUntilItIsStopped(t *testing.T) {
	folder := t.TempDir()
	check(t, os.WriteFile(filepath.Join(folder, "mine.bug"), []byte("# parameter m = 0: the mean\nmodel { a ~ dnorm(m, 1e12) }"), 0o600))
	ctx, stop := context.WithCancel(t.Context())
	log, stderr := io.Pipe()
	status := make(chan int)
	go func() {
		status <- run(ctx, []string{"--listen", "127.0.0.1:0", "--models", folder, "--max-chains", "4"}, nil, io.Discard, stderr)
	}()
	line, err := bufio.NewReader(log).ReadString('\n')
	check(t, err)
	go func() { _, _ = io.Copy(io.Discard, log) }()
	_, address, listening := strings.Cut(strings.TrimSpace(line), "address=")
	if !listening {
		t.Fatal(line)
	}

	conn, err := client.Dial(address)
	check(t, err)
	request := &pb.SampleRequest{Target: client.Text("mine(m=7)")}
	result, err := client.New(conn).Collect(ctx, request)
	if check(t, err); int(result.Summary.Values[0].Mean+0.5) != 7 {
		t.Errorf("got %v", result.Summary)
	}
	request.Chains = new(uint32(5))
	if _, err := client.New(conn).Collect(ctx, request); err == nil || !strings.Contains(err.Error(), "max-chains") {
		t.Errorf("got %v", err)
	}
	check(t, conn.Close())
	if stop(); <-status != 0 {
		t.Error("a stopped server did not exit with 0")
	}
	check(t, stderr.Close())
}

func TestRefusedFlags(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for args, want := range map[string]string{
		"--listen :0":      "--behind-secure-proxy",
		"--max-chains 0":   "must be a whole number from 1",
		"--grace 0s":       "--grace must be positive",
		"--models nowhere": "loading the models in nowhere: no such file",
		"--nonsense":       "unknown flag",
		"extra":            `"extra" is not a flag`,
	} {
		var stderr strings.Builder
		if status := run(ctx, strings.Fields("--listen 127.0.0.1:0 "+args), nil, io.Discard, &stderr); status != 2 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: got status %d and %s", args, status, &stderr)
		}
	}
}
