// Command load starts a hastings-server on loopback, loads it for a bounded time,
// and checks how it holds up. It reads the server's memory from /proc, so it needs Linux.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

const usage = `Usage: go run ./bench/load soak|growth|latency [flags]

  soak     200 streams of slow, cancelled and invalid callers: no crash, no leak, flat memory under 1 GiB
  growth   resident memory grows by under 10% between 10^7 and 10^8 draws
  latency  beside 16 long runs, a small request's 99th percentile is within 10 times its idle median

`

func main() {
	program := pflag.String("server", "bin/hastings-server", "the server to start")
	length := pflag.Duration("time", 30*time.Second, "how long soak and latency keep up the load")
	pflag.Usage = func() { fmt.Fprint(os.Stderr, usage, pflag.CommandLine.FlagUsages()) }
	pflag.Parse()
	modes := map[string]mode{"soak": {soakFlags, soak}, "growth": {nil, growth}, "latency": {nil, latency}}
	chosen, known := modes[pflag.Arg(0)]
	if !known || pflag.NArg() != 1 {
		pflag.Usage()
		os.Exit(2)
	}
	if err := chosen.run(*program, *length); err != nil {
		fmt.Fprintln(os.Stderr, "FAILED:", err)
		os.Exit(1)
	}
	fmt.Println("passed")
}

// mode is one check, with the flags that its server needs.
type mode struct {
	flags []string
	check func(ctx context.Context, s *server, length time.Duration) error
}

// overtime ends a check that has hung.
const overtime = 5 * time.Minute

func (m mode) run(program string, length time.Duration) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, length+overtime)
	defer cancel()
	s, err := startServer(ctx, program, m.flags)
	if err != nil {
		return err
	}
	err = m.check(ctx, s, length)
	return errors.Join(err, ctx.Err(), s.stop())
}

// pause waits, and reports whether the context lasted.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
