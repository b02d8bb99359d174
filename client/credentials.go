package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/hastings/hastings/internal/secrets"
)

// Credentials say how to reach a protected server.
type Credentials struct {
	// TLS, if set, encrypts the connection. Its zero value trusts the system's
	// authorities, and its Certificates identify the caller.
	TLS *tls.Config
	// Token, if set, goes with each call as a bearer token.
	Token string
}

// DialOptions returns the options for [Dial] to use with the address. It refuses
// to let a token leave this machine without TLS.
func (c Credentials) DialOptions(address string) ([]grpc.DialOption, error) {
	var options []grpc.DialOption
	if c.TLS != nil {
		options = append(options, grpc.WithTransportCredentials(credentials.NewTLS(c.TLS)))
	}
	switch {
	case c.Token == "":
		return options, nil
	case !secrets.IsToken(c.Token):
		return nil, errors.New("a token must be printable ASCII with no spaces")
	case c.TLS != nil:
	case isLoopback(address):
		options = append(options, grpc.WithNoProxy())
	default:
		return nil, fmt.Errorf("a token is not sent without TLS to %s, which is not a loopback address", address)
	}
	return append(options, grpc.WithPerRPCCredentials(bearer{c.Token, c.TLS != nil})), nil
}

// isLoopback trusts no name but localhost, as what a name resolves to can change.
func isLoopback(address string) bool {
	host, port, err := net.SplitHostPort(address)
	// Something like localhost://a/b is a resolver's target, whatever it looks like.
	plain := err == nil && strings.Trim(port, "0123456789") == ""
	return plain && (strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback())
}

type bearer struct {
	token   string
	overTLS bool
}

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + b.token}, nil
}

func (b bearer) RequireTransportSecurity() bool { return b.overTLS }
