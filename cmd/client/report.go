package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/datafile"
	"github.com/hastings/hastings/internal/htmlreport"
	"github.com/hastings/hastings/internal/report"
)

type reportCommand struct {
	summaryCommand
	out string
}

func newReportCommand() *cobra.Command {
	var r reportCommand
	command := &cobra.Command{
		Use:   "report FILE...",
		Short: "Draw saved draws on a page of HTML",
		Long: `Write the verdict, the summary and plots of the draws in CSV files from Hastings or
CmdStan, as one page of HTML. Each file adds its chains.
The exit status is 3 if the draws are not to be trusted.`,
		Example: `  hastings report draws.csv
  hastings report output_1.csv output_2.csv --monitor mu,tau --out fit.html`,
		Args: someFiles,
		RunE: r.run,
	}
	add := func(flags *pflag.FlagSet) {
		flags.StringVar(&r.out, "out", "", "write the page to `FILE`, or with - to standard output (default: the first FILE, ending in .html)")
		r.add(flags)
	}
	addFlags(command, flagGroup{"Flags", add}, flagGroup{"Server", r.server.add})
	return command
}

func (r *reportCommand) run(command *cobra.Command, paths []string) error {
	stdout, stderr := command.OutOrStdout(), command.ErrOrStderr()
	if !command.Flags().Changed("out") {
		r.out = strings.TrimSuffix(paths[0], filepath.Ext(paths[0])) + ".html"
	}
	draws, summary, err := r.summarise(command, paths)
	if err != nil {
		return err
	}
	page, err := createOutput("--out", r.out, paths, stdout)
	if err != nil {
		return err
	}
	defer page.discard()
	for _, path := range paths {
		for i, note := range draws.Notes {
			draws.Notes[i] = strings.ReplaceAll(note, path, publicName(path))
		}
	}
	run := &htmlreport.Run{
		Title: strings.Join(baseNames(paths), ", "), Summary: summary, Notes: draws.Notes, Record: recordSaved(draws, summary),
		DivergencesKnown: !slices.ContainsFunc(draws.Divergent, func(listed []uint64) bool { return listed == nil }),
	}
	if err := page.finish(htmlreport.Write(page.out, run)); err != nil {
		return err
	}
	if page.isStdout {
		stdout = stderr
	} else {
		fmt.Fprintf(stderr, "The report is in %s.\n", report.Plain(r.out))
	}
	return conclude(nil, summary, r.json, stdout, stderr)
}

// recordSaved records the columns that were summarised.
func recordSaved(draws *datafile.Draws, summary *pb.Summary) *htmlreport.Record {
	roles := map[string]pb.ColumnRole{}
	for _, v := range summary.Values {
		roles[v.Name] = pb.ColumnRole_COLUMN_ROLE_MONITORED
	}
	var columns []*pb.Column
	for _, name := range draws.Names {
		columns = append(columns, &pb.Column{Name: name, Role: roles[name]})
	}
	record := htmlreport.NewRecord(columns, len(draws.Chains))
	for k, chain := range draws.Chains {
		record.Add(&pb.Draws{
			Chain: uint32(k + 1), Iteration: 1, Count: uint32(len(chain) / len(columns)),
			Values: &pb.Values{Values: chain}, Divergent: draws.Divergent[k],
		})
	}
	return record
}

// baseNames leaves out the folders, which a page that is passed on should not disclose.
func baseNames(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}
