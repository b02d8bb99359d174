package service

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"

	"github.com/hastings/hastings/diag"
	"github.com/hastings/hastings/model/syntax"
	"github.com/hastings/hastings/sampler"
)

// errStopping tells a caller to go on with another server.
var errStopping = status.Error(codes.Unavailable, "the server is stopping")

// passingError is a limit that the same request may be within later, or on another server.
type passingError struct{ *sampler.LimitError }

func (e passingError) Unwrap() error { return e.LimitError }

func passing(limit, format string, args ...any) error {
	return passingError{&sampler.LimitError{Limit: limit, Message: fmt.Sprintf(format, args...)}}
}

// toStatus turns an error into what the caller is told.
func toStatus(err error) error {
	var (
		faults syntax.ErrorList
		fault  *syntax.Error
		input  *sampler.InputError
		limit  *sampler.LimitError
		config *diag.ConfigError
		crash  *sampler.PanicError
	)
	switch {
	case err == nil:
		return nil
	case errors.As(err, &faults), errors.As(err, &fault):
		return newStatus(codes.InvalidArgument, err.Error())
	case errors.As(err, &input):
		return badRequest(input.Field, input)
	case errors.As(err, &limit):
		code := codes.ResourceExhausted
		if errors.As(err, new(passingError)) {
			code = codes.Unavailable
		}
		return newStatus(code, limit.Error(), &errdetails.QuotaFailure{
			Violations: []*errdetails.QuotaFailure_Violation{{Subject: limit.Limit}},
		})
	case errors.As(err, &config) && config.TooLarge:
		return toStatus(&sampler.LimitError{Limit: limitMemory, Message: config.Message})
	case errors.As(err, &config):
		return badRequest(config.Field, config)
	case errors.As(err, &crash):
		return errInternal
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return status.FromContextError(err).Err()
	}
	if _, fromTransport := status.FromError(err); fromTransport {
		return err
	}
	return newStatus(codes.Aborted, err.Error())
}

func badRequest(field string, err error) error {
	return newStatus(codes.InvalidArgument, err.Error(), &errdetails.BadRequest{
		FieldViolations: []*errdetails.BadRequest_FieldViolation{{Field: field}},
	})
}

func newStatus(code codes.Code, message string, details ...protoadapt.MessageV1) error {
	s := status.New(code, shorten(message))
	if detailed, err := s.WithDetails(details...); err == nil {
		s = detailed
	}
	return s.Err()
}

// longestError keeps a status within the 8 KiB of headers that some gRPC
// libraries accept. The message travels twice, and is escaped.
const longestError = 2400

// shorten cuts a long message, and makes it valid UTF-8 as protobuf requires.
func shorten(message string) string {
	if len(message) > longestError {
		message = message[:longestError] + "…"
	}
	return strings.ToValidUTF8(message, "")
}
