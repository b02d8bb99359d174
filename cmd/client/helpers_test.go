package main

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/service"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// words splits a command line as a shell would, knowing only single quotes.
func words(line string) []string {
	var all []string
	for i, part := range strings.Split(line, "'") {
		if i%2 == 1 {
			all = append(all, part)
		} else {
			all = append(all, strings.Fields(part)...)
		}
	}
	return all
}

type result struct {
	status         int
	stdout, stderr string
}

func hastingsUntil(ctx context.Context, line string) result {
	var stdout, stderr strings.Builder
	status := run(ctx, words(line), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

// hastings runs the command, and fails the test unless it exits as wanted.
func hastings(t *testing.T, want int, line string) result {
	t.Helper()
	r := hastingsUntil(t.Context(), line)
	if r.status != want {
		t.Fatalf("hastings %s\nexited with %d, want %d:\n%s", line, r.status, want, r.stderr)
	}
	return r
}

// summary reads what --json printed.
func (r result) summary(t *testing.T) *pb.Summary {
	t.Helper()
	var printed struct{ Summary json.RawMessage }
	check(t, json.Unmarshal([]byte(r.stdout), &printed))
	var s pb.Summary
	check(t, protojson.Unmarshal(printed.Summary, &s))
	return &s
}

func wantText(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, text := range want {
		if !strings.Contains(got, text) {
			t.Errorf("%q is missing from:\n%s", text, got)
		}
	}
}

// inFolder moves the test to a new folder that holds the files.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		check(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func rowsOf(t *testing.T, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	check(t, err)
	return rows
}

// startServer serves on a loopback port for as long as the test, and returns the address.
func startServer(t *testing.T, config service.Config) string {
	listener, err := service.Listen("127.0.0.1:0", service.Security{})
	check(t, err)
	served := make(chan error)
	go func() { served <- service.Serve(t.Context(), listener, config) }()
	t.Cleanup(func() { check(t, <-served) })
	return listener.Addr().String()
}

// deadAddress holds a loopback port that hangs up on every caller.
func deadAddress(t *testing.T) string {
	listener, err := service.Listen("127.0.0.1:0", service.Security{})
	check(t, err)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	t.Cleanup(func() { check(t, listener.Close()) })
	return listener.Addr().String()
}
