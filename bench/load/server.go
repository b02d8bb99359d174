package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"google.golang.org/grpc"

	"github.com/hastings/hastings/client"
)

// server is a process of our own, with the addresses from the first line of its log.
type server struct {
	Address, Metrics, Pprof string

	process *exec.Cmd
	logged  chan struct{}
}

func startServer(ctx context.Context, program string, flags []string) (*server, error) {
	flags = slices.Concat(flags, []string{"--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0", "--pprof-listen", "127.0.0.1:0", "--log-format", "json"})
	s := &server{process: exec.CommandContext(ctx, program, flags...), logged: make(chan struct{})}
	stderr, err := s.process.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	log := bufio.NewScanner(stderr)
	if log.Scan(); json.Unmarshal(log.Bytes(), s) != nil {
		return nil, fmt.Errorf("the server did not start: %s", log.Text())
	}
	go func() {
		defer close(s.logged)
		for log.Scan() {
			if !strings.HasPrefix(log.Text(), "{") { // a crash
				fmt.Fprintln(os.Stderr, log.Text())
			}
		}
	}()
	return s, nil
}

// stop fails unless the server is still running, and then exits cleanly.
func (s *server) stop() error {
	_ = s.process.Process.Signal(syscall.SIGTERM) // if it has gone, Wait says how
	<-s.logged
	if err := s.process.Wait(); err != nil {
		return fmt.Errorf("the server: %w", err)
	}
	return nil
}

// connect lends a connection to use.
func (s *server) connect(use func(*client.Client) error, options ...grpc.DialOption) error {
	conn, err := client.Dial(s.Address, options...)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	c := client.New(conn)
	c.Patience = -1 // trying again would hide the failures
	return use(c)
}

// reading is the server's state at one time. Memory is in MiB.
type reading struct{ resident, peak, reserved, goroutines, calls float64 }

func (s *server) read() (reading, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	if err != nil {
		return reading{}, err
	}
	metrics, err := fetch(s.Metrics + "/metrics")
	if err != nil {
		return reading{}, err
	}
	number := func(text []byte, name string) float64 {
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); len(fields) > 1 && fields[0] == name {
				if value, err := strconv.ParseFloat(fields[1], 64); err == nil {
					return value
				}
			}
		}
		err = fmt.Errorf("the server does not tell its %s", name)
		return 0
	}
	r := reading{
		resident: number(status, "VmRSS:") / 1024, peak: number(status, "VmHWM:") / 1024,
		reserved:   number(metrics, "hastings_memory_reserved_bytes") / (1 << 20),
		goroutines: number(metrics, "go_goroutines"), calls: number(metrics, "hastings_calls"),
	}
	return r, err
}

// liveHeap gives the MiB left by two collections, which empty the pools of buffers too.
func (s *server) liveHeap() (mib float64, err error) {
	var profile []byte
	for range 2 {
		if profile, err = fetch(s.Pprof + "/debug/pprof/heap?gc=1&debug=1"); err != nil {
			return 0, err
		}
	}
	_, figure, _ := strings.Cut(string(profile), "# HeapAlloc =")
	_, err = fmt.Sscan(figure, &mib)
	return mib / (1 << 20), err
}

func fetch(address string) ([]byte, error) {
	response, err := http.Get("http://" + address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	return io.ReadAll(response.Body)
}

// quantile gives the value that the fraction p of the others lie below.
func quantile(values []float64, p float64) float64 {
	return slices.Sorted(slices.Values(values))[min(int(p*float64(len(values))), len(values)-1)]
}
