package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/report"
)

const aboutTargets = `TARGET is a model file in the BUGS language, a catalogue entry such as banana or
'banana(curvature=0.2)', or a family such as 'gamma(shape=3, rate=1)'. A univariate
family also takes lower= and upper=. "hastings targets" lists entries and families.`

type sampleCommand struct {
	requestFlags
	server  serverFlags
	resume  resumeFlags
	out     string
	page    pageFile
	json    bool
	verbose bool
}

func newSampleCommand() *cobra.Command {
	var s sampleCommand
	command := &cobra.Command{
		Use:   "sample TARGET",
		Short: "Draw from a distribution or a model, and summarise the draws",
		Long: "Draw from a distribution or a model, and summarise the draws.\n\n" + aboutTargets + `

Ctrl-C keeps the draws so far and prints their summary.
Exit status: 0 done, 1 failure, 2 input refused, 3 draws delivered but not to be trusted.`,
		Example: `  hastings sample 'gamma(shape=3, rate=1)' --estimate 'x > 5'
  hastings sample model.bug --data data.csv --ess 1000 --out draws.csv
  hastings sample conversion --set trials=1000,1000 --set successes=100,124
  hastings sample linear_regression --data cars.csv --bind y=distance --bind X=speed
  hastings sample textbook --sampler independence --proposal 'uniform(lower=0, upper=100)'`,
		Args: oneTarget,
		RunE: s.run,
	}
	addFlags(command, s.groups()...)
	return command
}

func (s *sampleCommand) groups() []flagGroup {
	output := func(flags *pflag.FlagSet) {
		flags.StringVar(&s.out, "out", "", "write the draws to a CSV `FILE`, or with - to standard output")
		s.page.addFlag(flags)
		addJSONFlag(flags, &s.json)
		flags.BoolVarP(&s.verbose, "verbose", "v", false, "also print the plan, and what each chain's warm-up chose")
	}
	return append(s.requestFlags.groups(), flagGroup{"Output", output}, flagGroup{"Resuming", s.resume.add}, flagGroup{"Server", s.server.add})
}

func addJSONFlag(flags *pflag.FlagSet, json *bool) {
	flags.BoolVar(json, "json", false, "print JSON, in the terms of the gRPC API")
}

func (s *sampleCommand) run(command *cobra.Command, args []string) (err error) {
	stdout, stderr := command.OutOrStdout(), command.ErrOrStderr()
	server, disconnect, err := s.server.connect()
	if err != nil {
		return err
	}
	defer disconnect()
	inputs, err := s.resume.open(s.inputs.files(args[0]))
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, s.resume.close()) }()
	var file drawsFile
	if command.Flags().Changed("out") {
		if file, err = createDrawsFile(s.out, inputs, stdout); err != nil {
			return err
		}
		defer file.discard()
	}
	if err := s.page.create(inputs, &file.output, stdout); err != nil {
		return err
	}
	defer s.page.discard()
	if err := s.resume.tidy(&file.output, &s.page.output); err != nil {
		return err
	}
	request, err := s.build(args[0], stderr)
	if err != nil {
		return err
	}
	if err := s.resume.configure(server, len(s.server.addresses) == 0, request, stderr); err != nil {
		return err
	}
	if err := withholdUnused(command.Context(), server, request.Target); err != nil {
		return err
	}
	s.page.describe(args[0], s.inputs.data, request)
	start, summary, err := s.follow(command.Context(), server, request, &file, stderr)
	if err = cmp.Or(err, s.resume.close()); err != nil {
		return err
	}
	if err := file.commit(); err != nil {
		return err
	}
	if err := s.page.commit(command.Context(), server, summary); err != nil {
		return err
	}
	if file.isStdout || s.page.isStdout {
		stdout = stderr // the summary would spoil the file
	}
	switch {
	case s.json:
	case s.verbose:
		summary.Notes = append(start.Plan.GetSteps(), summary.Notes...)
	default:
		summary.Notes = slices.DeleteFunc(summary.Notes, report.AboutOneChain)
	}
	return conclude(start, summary, s.json, stdout, stderr)
}

// follow takes a run's events to its end, or to an interrupt.
func (s *sampleCommand) follow(ctx context.Context, server *client.Client, request *pb.SampleRequest, file *drawsFile, stderr io.Writer) (start *pb.Start, summary *pb.Summary, err error) {
	progress := report.NewProgress(stderr, request)
	defer progress.Clear()
	server.OnBreak = func(b client.Break) { progress.Interject(describeBreak(b)) }
	var partial partialSummary
	for event, err := range s.resume.record(server.Events(ctx, request)) {
		if err != nil && ctx.Err() != nil && partial.hasDraws() {
			summary, err = partial.summarise(context.WithoutCancel(ctx), request)
			return start, summary, err
		}
		switch e := event.GetEvent().(type) {
		case *pb.SampleResponse_Start:
			start = e.Start
			if server.Patience < 0 {
				request.Target, request.Resume = nil, nil // they may be large, and will not be sent again
			}
			s.page.begin(start)
			report.Warnings(stderr, start.Plan.GetWarnings()...)
			err = cmp.Or(partial.begin(start, request.Quantiles), file.begin(start))
		case *pb.SampleResponse_Draws:
			partial.add(e.Draws)
			s.page.add(e.Draws)
			err = file.write(e.Draws)
		case *pb.SampleResponse_Diagnostics:
			partial.latest = e.Diagnostics
			progress.Show(e.Diagnostics)
		case *pb.SampleResponse_Summary:
			summary = e.Summary
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if !partial.drawn && summary.Draws == 0 {
		return nil, nil, errors.New("the time ran out before the first draw")
	}
	return start, summary, nil
}

// conclude prints a summary and its warnings, and gives its verdict. Start is nil for saved draws.
func conclude(start *pb.Start, summary *pb.Summary, json bool, stdout, stderr io.Writer) error {
	var err error
	if json {
		err = report.SummaryJSON(stdout, start, summary)
	} else {
		err = report.Summary(stdout, start, summary)
	}
	for _, warning := range summary.Warnings {
		report.Warnings(stderr, warning.Message)
	}
	if err == nil && !summary.Trustworthy {
		return errUntrusted
	}
	return err
}
