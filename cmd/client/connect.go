package main

import (
	"net"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"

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
	flags.StringArrayVar(&s.addresses, "server", nil, "call the server at `HOST:PORT`, not one inside this process (repeatable)")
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
	if err != nil {
		return nil, nil, err
	}
	var conns []grpc.ClientConnInterface
	var open []*grpc.ClientConn
	disconnect := func() {
		for _, conn := range open {
			_ = conn.Close()
		}
	}
	for _, address := range s.addresses {
		conn, err := s.dial(address)
		if err != nil {
			disconnect()
			return nil, nil, err
		}
		conns, open = append(conns, conn), append(open, conn)
	}
	return client.New(conns[0], conns[1:]...), disconnect, nil
}

func (s *serverFlags) dial(address string) (*grpc.ClientConn, error) {
	if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
		return nil, refuse("--server must be HOST:PORT, such as 127.0.0.1:50051, not %q", address)
	}
	options, err := s.credentials.dialOptions(address)
	if err != nil {
		return nil, err
	}
	conn, err := client.Dial(address, options...)
	if err != nil {
		return nil, refuse("--server: %w", err)
	}
	return conn, nil
}
