// Command hastings-server serves Hastings's samplers over gRPC.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/hastings/hastings/internal/memory"
	"github.com/hastings/hastings/service"
)

func main() {
	memory.Tune()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// spareThreads run no chains. Go looks at the network only every 10 ms while all its threads are busy.
const spareThreads = 2

// usualCores is read before the spare threads are added. It allows for a container's share of the machine.
var usualCores = runtime.GOMAXPROCS(0)

// run serves until the context ends, and returns the exit status: 0 done, 1
// failure, 2 flags refused.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	fail := func(status int, err error) int {
		fmt.Fprintln(stderr, "hastings-server:", err)
		return status
	}
	s, err := readSettings(args, stdout, stderr)
	if errors.Is(err, pflag.ErrHelp) {
		return 0
	}
	if err != nil {
		return fail(2, err)
	}
	runtime.GOMAXPROCS(s.config.Cores + spareThreads)
	if s.private {
		err = servePrivately(ctx, s.config, stdin, stdout)
	} else {
		err = serve(ctx, s)
	}
	switch {
	case errors.Is(err, service.ErrExposed):
		return fail(2, err)
	case err != nil:
		return fail(1, err)
	}
	return 0
}
