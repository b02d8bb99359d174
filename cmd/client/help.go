package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hastings/hastings/internal/spell"
)

// helpWidth is where the flags' descriptions are wrapped.
const helpWidth = 100

// flagGroup is some flags that the help lists under one heading.
type flagGroup struct {
	heading string
	add     func(*pflag.FlagSet)
}

// addFlags gives a command its flags, a help that groups them, and spelling hints.
func addFlags(command *cobra.Command, groups ...flagGroup) {
	sets := make([]pflag.FlagSet, len(groups))
	for i, group := range groups {
		group.add(&sets[i])
		command.Flags().AddFlagSet(&sets[i])
	}
	command.SetUsageFunc(func(*cobra.Command) error {
		out := command.OutOrStdout()
		fmt.Fprintf(out, "Usage:\n  %s\n\nExamples:\n%s\n", command.UseLine(), command.Example)
		for i, group := range groups {
			fmt.Fprintf(out, "\n%s:\n%s", group.heading, sets[i].FlagUsagesWrapped(helpWidth))
		}
		return nil
	})
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
		if !isUnknown {
			return err
		}
		var known []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
		return fmt.Errorf("%w%s", err, spell.Hint("--"+unknown.GetSpecifiedName(), known))
	})
}

// oneTarget checks the arguments of a command that takes a TARGET.
func oneTarget(_ *cobra.Command, args []string) error {
	switch len(args) {
	case 0:
		return errors.New("give a TARGET: a model file, a catalogue name, or a family such as 'gamma(shape=3, rate=1)'")
	case 1:
		return nil
	}
	return fmt.Errorf("there can be only one TARGET, but %q follows %q; data files go after --data, and a family needs quotes", args[1], args[0])
}
