// Package testcert makes throwaway certificates for tests.
package testcert

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Identity is a self-signed certificate for 127.0.0.1, good for a server or a client.
type Identity struct {
	Pair *tls.Certificate
	// Pool trusts only this certificate.
	Pool              *x509.CertPool
	CertFile, KeyFile string
}

// New makes an identity whose files last as long as the test.
func New(t testing.TB) Identity {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	public, private, err := ed25519.GenerateKey(nil)
	check(err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check(err)

	write := func(kind string, content []byte) string {
		path := filepath.Join(t.TempDir(), "identity.pem")
		check(os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
		return path
	}
	id := Identity{Pool: x509.NewCertPool(), CertFile: write("CERTIFICATE", certificate), KeyFile: write("PRIVATE KEY", key)}
	pair, err := tls.LoadX509KeyPair(id.CertFile, id.KeyFile)
	check(err)
	id.Pair = &pair
	id.Pool.AddCert(pair.Leaf)
	return id
}
