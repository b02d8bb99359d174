package service

import (
	"errors"
	"fmt"
	"net"
)

// ErrExposed is why [Listen] refuses an address that other machines could reach.
var ErrExposed = errors.New("the service has neither TLS nor authentication")

// Listen opens a TCP address. Any but loopback is refused, unless behindProxy
// says that a proxy or a mesh provides encryption and authentication.
func Listen(address string, behindProxy bool) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !resolved.IP.IsLoopback() && !behindProxy {
		return nil, fmt.Errorf("%q is not a loopback address, and %w", address, ErrExposed)
	}
	return net.Listen("tcp", resolved.String())
}
