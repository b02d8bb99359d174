package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"buf.build/go/protovalidate"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/logging"
	validating "github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/protovalidate"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// errInternal is all that a caller learns of a panic.
var errInternal = status.Error(codes.Internal, "an internal error ended the call")

// interceptors logs each call, survives a panic in it, checks its messages, and
// gives its error a status.
func interceptors(logger *slog.Logger) []grpc.ServerOption {
	log, atEnd := withoutMessages(logger), logging.WithLogOnEvents(logging.FinishCall)
	hide := recovery.WithRecoveryHandler(func(any) error { return errInternal })
	return []grpc.ServerOption{
		grpc.ChainUnaryInterceptor(
			logging.UnaryServerInterceptor(log, atEnd),
			recovery.UnaryServerInterceptor(hide),
			validating.UnaryServerInterceptor(validator{}),
			func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
				response, err := handle(ctx, request)
				return response, toStatus(err)
			},
		),
		grpc.ChainStreamInterceptor(
			logging.StreamServerInterceptor(log, atEnd),
			recovery.StreamServerInterceptor(hide),
			validating.StreamServerInterceptor(validator{}),
			func(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
				return toStatus(handle(service, stream))
			},
		),
	}
}

// withoutMessages logs a failed call's code but not its message, which can quote
// the caller's model and data.
func withoutMessages(logger *slog.Logger) logging.Logger {
	return logging.LoggerFunc(func(ctx context.Context, level logging.Level, message string, fields ...any) {
		kept := logging.Fields(fields)
		kept.Delete("grpc.error")
		logger.Log(ctx, slog.Level(level), message, kept...)
	})
}

// validator applies the API's rules, and adds the offending values to what
// protovalidate says.
type validator struct{}

func (validator) Validate(message proto.Message, options ...protovalidate.ValidationOption) error {
	err := protovalidate.Validate(message, append(options, protovalidate.WithFailFast())...)
	if invalid, ok := errors.AsType[*protovalidate.ValidationError](err); ok {
		return brokenRule{invalid}
	}
	return err
}

type brokenRule struct {
	cause *protovalidate.ValidationError
}

func (e brokenRule) Unwrap() error { return e.cause }

func (e brokenRule) Error() string {
	violation := e.cause.Violations[0]
	text := protovalidate.FieldPathString(violation.Proto.GetField()) + ": " + strings.TrimPrefix(violation.Proto.GetMessage(), "value ")
	switch value := violation.FieldValue.Interface().(type) {
	case float64, uint32, uint64, protoreflect.EnumNumber:
		text += fmt.Sprintf(", not %v", value)
	}
	return shorten(text)
}
