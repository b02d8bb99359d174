package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"buf.build/go/protovalidate"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/logging"
	validating "github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/protovalidate"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/ratelimit"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/selector"
	"golang.org/x/time/rate"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hastings/hastings/sampler"
)

// errInternal is all that a caller learns of a panic.
var errInternal = status.Error(codes.Internal, "an internal error ended the call")

// interceptors lists what surrounds a call, from the outside in. Its request is
// not read until all have let it through. A health check goes past them.
func (s *samplerService) interceptors(config Config) []grpc.StreamServerInterceptor {
	logger := cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	all := []grpc.StreamServerInterceptor{
		s.observer.Intercept,
		logging.StreamServerInterceptor(withoutMessages(logger), logging.WithLogOnEvents(logging.FinishCall),
			logging.WithDisableLoggingFields(logging.SystemTag[0], logging.ComponentFieldKey, logging.MethodTypeFieldKey)),
		recovery.StreamServerInterceptor(recovery.WithRecoveryHandler(func(any) error { return errInternal })),
		s.giveStatus,
		auth.StreamServerInterceptor(config.Security.authenticate),
		limitRateOfCalls(s.limits.Rate),
		s.admit,
		validating.StreamServerInterceptor(validator{}),
	}
	notHealth := selector.MatchFunc(func(ctx context.Context, call interceptors.CallMeta) bool { return !isHealth(ctx, call) })
	for i := range all {
		all[i] = selector.StreamServerInterceptor(all[i], notHealth)
	}
	return append(all, selector.StreamServerInterceptor(s.openHealth(config.Security), selector.MatchFunc(isHealth)))
}

// giveStatus gives a call's error its status, and notes any limit that it met.
func (s *samplerService) giveStatus(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	err := handle(service, stream)
	if limit, met := errors.AsType[*sampler.LimitError](err); met {
		logging.AddFields(stream.Context(), logging.Fields{"limit", limit.Limit})
		s.observer.Refused(limit.Limit)
	}
	return toStatus(err)
}

// bucket allows a second's worth of calls at once.
type bucket struct{ *rate.Limiter }

func (b bucket) Limit(context.Context) error {
	if b.Allow() {
		return nil
	}
	return errors.New("the bucket is empty")
}

// limitRateOfCalls restates the middleware's refusal, whose code would tell callers not to try again.
func limitRateOfCalls(perSecond int) grpc.StreamServerInterceptor {
	limit := ratelimit.StreamServerInterceptor(bucket{rate.NewLimiter(rate.Limit(perSecond), perSecond)})
	return func(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
		if limit(service, stream, info, func(any, grpc.ServerStream) error { return nil }) != nil {
			return passing(limitRate, "the server begins at most %d calls a second", perSecond)
		}
		return handle(service, stream)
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
