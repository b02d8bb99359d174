package client_test

import (
	"crypto/tls"
	"strings"
	"testing"

	"github.com/hastings/hastings/client"
)

// Nothing is dialled here.
func TestATokenLeavesTheMachineOnlyOverTLS(t *testing.T) {
	for address, local := range map[string]bool{
		"127.0.0.1:1": true, "127.9.9.9:1": true, "[::1]:1": true, "localhost:1": true,
		"example.invalid:1": false, "localhost.example.invalid:1": false, "127.0.0.1.example.invalid:1": false, "192.0.2.1:1": false,
		"dns:///localhost:1": false, "localhost://example.invalid/a": false, ":1": false, "": false,
	} {
		if _, err := (client.Credentials{Token: "secret"}).DialOptions(address); (err == nil) != local || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", address, err)
		}
		if _, err := (client.Credentials{Token: "secret", TLS: &tls.Config{}}).DialOptions(address); err != nil {
			t.Errorf("%q over TLS: got %v", address, err)
		}
	}
	if _, err := (client.Credentials{Token: "secret\n"}).DialOptions("localhost:1"); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}
