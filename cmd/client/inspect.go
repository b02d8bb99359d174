package main

import (
	"github.com/spf13/cobra"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/report"
)

func newInspectCommand() *cobra.Command {
	var s sampleCommand
	command := &cobra.Command{
		Use:   "inspect TARGET",
		Short: "Check a target, and say how it would be sampled",
		Long: `Check a target and its data, list its variables, and say how it would be sampled.
It takes the flags of "hastings sample", but samples nothing and writes no file.

` + aboutTargets,
		Example: `  hastings inspect model.bug --data data.csv
  hastings inspect model.bug --data data.csv --sampler gibbs`,
		Args: oneTarget,
		RunE: s.inspect,
	}
	addFlags(command, s.groups()...)
	return command
}

func (s *sampleCommand) inspect(command *cobra.Command, args []string) error {
	server, disconnect, err := s.server.connect()
	if err != nil {
		return err
	}
	defer disconnect()
	request, err := s.build(args[0], command.ErrOrStderr())
	if err != nil {
		return err
	}
	if err := withholdUnused(command.Context(), server, request.Target); err != nil {
		return err
	}
	response, err := server.Inspect(command.Context(), &pb.InspectRequest{Request: request})
	if err != nil {
		return err
	}
	report.Warnings(command.ErrOrStderr(), response.Plan.GetWarnings()...)
	if s.json {
		return report.JSON(command.OutOrStdout(), response)
	}
	return report.Plan(command.OutOrStdout(), response)
}
