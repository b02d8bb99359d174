package main

import (
	"net"

	"github.com/spf13/pflag"

	"github.com/hastings/hastings/client"
	"github.com/hastings/hastings/service"
)

// serverFlags say which server to call, or how to set up the embedded one.
type serverFlags struct {
	addresses   []string
	credentials credentialFlags
	limits      service.Limits
	// embeddedOnly holds the flags that mean nothing to another server.
	embeddedOnly pflag.FlagSet
}

func (s *serverFlags) addAddress(flags *pflag.FlagSet) {
	flags.StringArrayVar(&s.addresses, "server", nil, "call the server at `HOST:PORT`, not one inside this process")
	s.credentials.add(flags)
}

func (s *serverFlags) add(flags *pflag.FlagSet) {
	s.addAddress(flags)
	s.limits.AddFlags(&s.embeddedOnly)
	flags.AddFlagSet(&s.embeddedOnly)
}

// connect returns a client, and a function that ends its connection.
func (s *serverFlags) connect() (*client.Client, func(), error) {
	if len(s.addresses) == 0 {
		if err := s.credentials.checkUnused(); err != nil {
			return nil, nil, err
		}
		conn, stop, err := service.Embed(service.Config{Limits: s.limits})
		return client.New(conn), stop, err
	}
	var err error
	s.embeddedOnly.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			err = refuse("--%s is the server's to set: give it to hastings-server", flag.Name)
		}
	})
	if len(s.addresses) > 1 {
		err = refuse("--server is given %d times, but a run cannot be spread over servers; give one", len(s.addresses))
	}
	if err != nil {
		return nil, nil, err
	}
	if _, port, err := net.SplitHostPort(s.addresses[0]); err != nil || port == "" {
		return nil, nil, refuse("--server must be HOST:PORT, such as 127.0.0.1:50051, not %q", s.addresses[0])
	}
	options, err := s.credentials.dialOptions(s.addresses[0])
	if err != nil {
		return nil, nil, err
	}
	conn, err := client.Dial(s.addresses[0], options...)
	if err != nil {
		return nil, nil, refuse("--server: %w", err)
	}
	return client.New(conn), func() { _ = conn.Close() }, nil
}
