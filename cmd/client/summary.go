package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hastings/hastings/diag"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/datafile"
	"github.com/hastings/hastings/internal/report"
	"github.com/hastings/hastings/internal/wire"
)

type summaryCommand struct {
	setup   pb.SummarizeSetup
	options datafile.Options
	server  serverFlags
	json    bool
}

func newSummaryCommand() *cobra.Command {
	var s summaryCommand
	command := &cobra.Command{
		Use:   "summary FILE...",
		Short: "Summarise saved draws",
		Long: `Summarise the draws in CSV files from Hastings or CmdStan. Each file adds its chains.
The exit status is 3 if the draws are not to be trusted.`,
		Example: `  hastings summary draws.csv --estimate 'beta[1] > 0'
  hastings summary output_1.csv output_2.csv --monitor mu,tau --quantiles 0.025,0.975`,
		Args: someFiles,
		RunE: s.run,
	}
	addFlags(command, flagGroup{"Flags", s.add}, flagGroup{"Server", s.server.add})
	return command
}

func (s *summaryCommand) add(flags *pflag.FlagSet) {
	flags.Func("monitor", "summarise only these `NAMES`, of columns or whole variables", nameList(&s.setup.Monitors))
	addStatisticsFlags(flags, &s.setup.Estimates, &s.setup.Quantiles)
	flags.Func("ess", "require convergence, and an effective sample size of `N`", whole(&s.setup.Ess, 1))
	flags.Func("ess-of", "apply --ess only to these `NAMES`", nameList(&s.setup.EssOf))
	addDecimalFlag(flags, &s.options)
	addJSONFlag(flags, &s.json)
}

func someFiles(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("give at least one FILE of draws")
	}
	return nil
}

func (s *summaryCommand) run(command *cobra.Command, paths []string) error {
	_, summary, err := s.summarise(command, paths)
	if err != nil {
		return err
	}
	return conclude(nil, summary, s.json, command.OutOrStdout(), command.ErrOrStderr())
}

// summarise reads the files and has the server judge their draws.
func (s *summaryCommand) summarise(command *cobra.Command, paths []string) (*datafile.Draws, *pb.Summary, error) {
	server, disconnect, err := s.server.connect()
	if err != nil {
		return nil, nil, err
	}
	defer disconnect()
	var draws datafile.Draws
	for _, path := range paths {
		more, err := readFile(path, s.options, datafile.ReadDraws)
		if err != nil {
			return nil, nil, err
		}
		if err := draws.Merge(more); err != nil {
			return nil, nil, err
		}
	}
	report.Notes(command.ErrOrStderr(), draws.Notes)

	s.setup.Columns, s.setup.Chains = draws.Names, uint32(len(draws.Chains))
	if len(s.setup.Monitors) == 0 && slices.ContainsFunc(draws.Names, isTrace) {
		s.setup.Monitors = slices.DeleteFunc(slices.Clone(draws.Names), isTrace)
	}
	response, err := server.SummarizeChains(command.Context(), &s.setup, draws.Chains)
	if err != nil {
		return nil, nil, err
	}
	judgeDivergences(&draws, response.Summary)
	return &draws, response.Summary, nil
}

// judgeDivergences adds to the verdict what the server cannot tell from the draws.
func judgeDivergences(draws *datafile.Draws, summary *pb.Summary) {
	var moves []diag.Moves
	for k, divergent := range draws.Divergent {
		steps := len(draws.Chains[k]) / len(draws.Names)
		moves = append(moves, diag.Moves{Steps: steps, Accepted: steps, Divergent: len(divergent)})
	}
	judged := wire.Summary(&diag.Summary{Warnings: diag.JudgeMoves(moves)}, nil)
	summary.Warnings = append(summary.Warnings, judged.Warnings...)
	summary.Trustworthy = summary.Trustworthy && judged.Trustworthy
}

// isTrace reports whether a column is one that --trace added.
func isTrace(name string) bool { return strings.HasPrefix(name, ".") }
