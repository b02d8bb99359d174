package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/report"
)

func newTargetsCommand() *cobra.Command {
	var (
		server serverFlags
		json   bool
	)
	command := &cobra.Command{
		Use:   "targets",
		Short: "List the catalogue, the families and the rewrites",
		Example: `  hastings targets
  hastings targets --server 127.0.0.1:50051`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			c, disconnect, err := server.connect()
			if err != nil {
				return err
			}
			defer disconnect()
			response, err := c.ListTargets(command.Context(), &pb.ListTargetsRequest{})
			if err != nil {
				return err
			}
			if json {
				return report.JSON(command.OutOrStdout(), response)
			}
			return report.Targets(command.OutOrStdout(), response)
		},
	}
	addFlags(command, flagGroup{"Flags", func(flags *pflag.FlagSet) {
		addJSONFlag(flags, &json)
		server.addAddress(flags)
	}})
	return command
}
