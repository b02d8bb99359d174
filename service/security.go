package service

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
)

// Security says how a server protects its calls. With both tokens and client
// certificates, a caller needs both. The zero value is fit only for loopback.
type Security struct {
	// Certificate, if set, turns on TLS.
	Certificate *tls.Certificate
	// ClientCAs, if set, admits only callers with a certificate from one of these. It needs TLS.
	ClientCAs *x509.CertPool
	// Tokens, if there are any, admits only callers that bear one of them.
	Tokens []string
	// BehindProxy says that a proxy or a mesh provides encryption and authentication.
	BehindProxy bool
}

// ErrExposed is why [Listen] refuses an address that other machines could reach.
var ErrExposed = errors.New("the server would be open to the network")

// Listen opens a TCP address, unless that would expose the server.
func Listen(address string, security Security) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if lacks := security.lacks(); lacks != "" && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("%w: %q is not a loopback address, and there is no %s", ErrExposed, address, lacks)
	}
	return net.Listen("tcp", resolved.String())
}

// lacks names what the server would need to face a network.
func (s Security) lacks() string {
	switch anonymous := len(s.Tokens) == 0 && s.ClientCAs == nil; {
	case s.BehindProxy:
		return ""
	case s.Certificate == nil && anonymous:
		return "TLS or authentication"
	case s.Certificate == nil:
		return "TLS"
	case anonymous:
		return "authentication"
	}
	return ""
}

// TLS returns the settings for the certificate. A handshake needs no client
// certificate, so that health checks stay open: [Security.Admit] asks for it.
func (s Security) TLS() *tls.Config {
	config := &tls.Config{Certificates: []tls.Certificate{*s.Certificate}, MinVersion: tls.VersionTLS12}
	if s.ClientCAs != nil {
		config.ClientCAs, config.ClientAuth = s.ClientCAs, tls.VerifyClientCertIfGiven
	}
	return config
}

// Admit says why a caller is turned away, or returns nil. The connection is nil without TLS.
func (s Security) Admit(token string, connection *tls.ConnectionState) error {
	switch {
	case s.ClientCAs != nil && (connection == nil || len(connection.VerifiedChains) == 0):
		return errors.New("the server needs a client certificate")
	case len(s.Tokens) == 0:
		return nil
	case token == "":
		return errors.New("the server needs a bearer token")
	}
	// Digests are compared, and all of them, so that the time taken tells nothing of a token or its length.
	borne, matches := sha256.Sum256([]byte(token)), 0
	for _, valid := range s.Tokens {
		digest := sha256.Sum256([]byte(valid))
		matches |= subtle.ConstantTimeCompare(borne[:], digest[:])
	}
	if matches == 0 {
		return errors.New("the bearer token is not valid")
	}
	return nil
}

func (s Security) authenticate(ctx context.Context) (context.Context, error) {
	var connection *tls.ConnectionState
	if caller, known := peer.FromContext(ctx); known {
		if secured, isTLS := caller.AuthInfo.(credentials.TLSInfo); isTLS {
			connection = &secured.State
		}
	}
	token, _ := auth.AuthFromMD(ctx, "bearer") // empty if there is none
	if err := s.Admit(token, connection); err != nil {
		return nil, status.Error(codes.Unauthenticated, err.Error())
	}
	return ctx, nil
}
