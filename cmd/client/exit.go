package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hastings/hastings/internal/datafile"
	"github.com/hastings/hastings/internal/report"
)

// The exit statuses.
const (
	exitDone = iota
	exitFailure
	exitRefused
	exitUntrusted
)

// errUntrusted follows a summary whose warnings have said what is wrong.
var errUntrusted = errors.New("the draws are not to be trusted")

// refusal is a fault in the user's input that the command itself found.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// explain gives the exit status for an error, and what to tell the user.
func explain(err error, command *cobra.Command) (exit int, message string) {
	if err == nil {
		return exitDone, ""
	}
	exit, prefix, message := exitFailure, "hastings: ", err.Error()
	answer, fromServer := status.FromError(err)
	if fromServer {
		message = inTermsOfFlags(answer, command)
	}
	switch {
	case errors.Is(err, errUntrusted):
		exit = exitUntrusted
	case errors.As(err, new(*datafile.Error)), answer.Code() == codes.InvalidArgument && len(answer.Details()) == 0:
		exit, prefix = exitRefused, "" // it starts with a place in a file, which editors can follow
	case answer.Code() == codes.ResourceExhausted && strings.Contains(message, "received message larger than max"):
		exit, message = exitRefused, message+" (limit max-request)" // gRPC's own refusal knows nothing of the flag
	case errors.As(err, new(refusal)), answer.Code() == codes.InvalidArgument, answer.Code() == codes.ResourceExhausted:
		exit = exitRefused
	case errors.Is(err, context.Canceled), answer.Code() == codes.Canceled:
		message = "interrupted"
	case answer.Code() == codes.Unavailable:
		message = "the server is unavailable: " + message
	}
	return exit, prefix + report.Plain(message)
}

// flagOf names the flags that are not spelt like their fields of the request.
var flagOf = map[string]string{
	"monitors": "monitor", "summaries": "summarise", "estimates": "estimate", "marginals": "marginal",
	"resume": "state", "blocks": "block", "starts": "inits", "time_budget": "time", "log_constant": "envelope-constant",
}

// inTermsOfFlags names the flag, where the server's message starts with a field.
func inTermsOfFlags(answer *status.Status, command *cobra.Command) string {
	for _, detail := range answer.Details() {
		bad, isBad := detail.(*errdetails.BadRequest)
		if !isBad || len(bad.FieldViolations) == 0 {
			continue
		}
		field := bad.FieldViolations[0].Field
		flag, renamed := flagOf[field]
		if !renamed {
			flag = strings.ReplaceAll(field, "_", "-")
		}
		if rest, found := strings.CutPrefix(answer.Message(), field+":"); found && command.Flags().Lookup(flag) != nil {
			return "--" + flag + ":" + rest
		}
	}
	return answer.Message()
}
