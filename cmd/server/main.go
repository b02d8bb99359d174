// Command hastings-server serves Hastings's samplers over gRPC.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/hastings/hastings/catalog"
	"github.com/hastings/hastings/internal/memory"
	"github.com/hastings/hastings/service"
)

const usage = `hastings-server samples probability distributions for gRPC callers.

Usage:
  hastings-server [flags]

Examples:
  hastings-server --listen 127.0.0.1:50051 --models ./models
  hastings sample banana --server 127.0.0.1:50051

Flags:
`

func main() {
	memory.Tune()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run serves until the context ends, and returns the exit status: 0 done, 1
// failure, 2 flags refused.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	fail := func(status int, err error) int {
		fmt.Fprintln(stderr, "hastings-server:", err)
		return status
	}
	config := service.Config{Catalog: catalog.New(), Logger: slog.New(slog.NewTextHandler(stderr, nil))}
	flags := pflag.NewFlagSet("hastings-server", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() { fmt.Fprint(stdout, usage, flags.FlagUsagesWrapped(100)) }
	address := flags.String("listen", "127.0.0.1:50051", "the `HOST:PORT` to listen on; port 0 picks a free one")
	behindProxy := flags.Bool("behind-secure-proxy", false, "allow an address other than loopback, because a proxy or a mesh provides TLS and authentication")
	folders := flags.StringArray("models", nil, "a `FOLDER` of model files to add to the catalogue (repeatable)")
	flags.DurationVar(&config.Grace, "grace", service.DefaultGrace, "how long calls may go on after SIGINT or SIGTERM")
	config.Limits.AddFlags(flags)
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return 0
	case err != nil:
		return fail(2, err)
	case flags.NArg() > 0:
		return fail(2, fmt.Errorf("%q is not a flag; see hastings-server --help", flags.Arg(0)))
	case config.Grace <= 0:
		return fail(2, fmt.Errorf("--grace must be positive, not %v", config.Grace))
	}

	for _, folder := range *folders {
		if err := config.Catalog.LoadFolder(folder); err != nil {
			return fail(2, err)
		}
	}
	listener, err := service.Listen(*address, *behindProxy)
	if errors.Is(err, service.ErrExposed) {
		return fail(2, fmt.Errorf("%w; if a proxy or a mesh provides both, say so with --behind-secure-proxy", err))
	}
	if err != nil {
		return fail(1, err)
	}
	config.Logger.Info("listening", "address", listener.Addr())
	if err := service.Serve(ctx, listener, config); err != nil {
		return fail(1, err)
	}
	config.Logger.Info("stopped")
	return 0
}
