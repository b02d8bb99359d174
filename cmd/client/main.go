// Command hastings samples probability distributions and BUGS models, on a server
// of its own or on one that is already running.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hastings/hastings/internal/memory"
)

func main() {
	memory.Tune()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run is the whole command. It returns the exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "hastings",
		Short: "Sample probability distributions and BUGS models",
		Long: `Hastings samples probability distributions and BUGS models.

Exit status: 0 done, 1 failure, 2 input refused, 3 draws delivered but not to be trusted.`,
		Example: `  hastings sample 'gamma(shape=3, rate=1)'
  hastings sample model.bug --data data.csv --ess 1000 --out draws.csv
  hastings summary draws.csv --estimate 'beta[1] > 0'`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	// Whatever fails before a command starts its work is a mistake in the arguments.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	root.AddCommand(newSampleCommand(), newInspectCommand(), newSummaryCommand(), newReportCommand(), newTargetsCommand())

	command, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = refuse("%w\nSee %s --help.", err, command.CommandPath())
	}
	status, message := explain(err, command)
	if message != "" {
		fmt.Fprintln(stderr, message)
	}
	return status
}
