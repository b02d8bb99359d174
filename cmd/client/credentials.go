package main

import (
	"crypto/tls"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"

	"github.com/hastings/hastings/client"
	"github.com/hastings/hastings/internal/envflag"
	"github.com/hastings/hastings/internal/secrets"
)

// tokenVariable has no flag, as other users can read a command line.
const tokenVariable = "HASTINGS_TOKEN"

// credentialFlags say how to reach a protected server.
type credentialFlags struct {
	flags                                  pflag.FlagSet
	tls                                    bool
	authority, certificate, key, tokenFile string
}

func (c *credentialFlags) add(flags *pflag.FlagSet) {
	c.flags.BoolVar(&c.tls, "tls", false, "call the server over TLS, trusting the system's authorities")
	c.flags.StringVar(&c.authority, "tls-ca", "", "use TLS, trusting the authorities in this PEM `FILE`")
	c.flags.StringVar(&c.certificate, "tls-cert", "", "use TLS, with the client certificate in this PEM `FILE`")
	c.flags.StringVar(&c.key, "tls-key", "", "the client certificate's key, a PEM `FILE`")
	c.flags.StringVar(&c.tokenFile, "token-file", "", "send the bearer token in this `FILE`, not the one in $"+tokenVariable)
	flags.AddFlagSet(&c.flags)
}

// checkUnused refuses flags that would do nothing, as there is no server to call.
func (c *credentialFlags) checkUnused() (err error) {
	c.flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			err = refuse("--%s is for calling another server: give --server too", flag.Name)
		}
	})
	return err
}

// dialOptions reads the flags, their equivalents in the environment, and the files that they name.
func (c *credentialFlags) dialOptions(address string) ([]grpc.DialOption, error) {
	if err := envflag.Apply("HASTINGS", &c.flags); err != nil {
		return nil, refusal{err}
	}
	credentials := client.Credentials{Token: strings.TrimSpace(os.Getenv(tokenVariable))}
	if c.tokenFile != "" {
		tokens, err := secrets.Tokens(c.tokenFile)
		if err != nil {
			return nil, refuse("--token-file: %w", err)
		}
		credentials.Token = tokens[0]
	}
	var err error
	if credentials.TLS, err = c.loadTLS(); err != nil {
		return nil, err
	}
	options, err := credentials.DialOptions(address)
	if err != nil {
		return nil, refusal{err}
	}
	return options, nil
}

func (c *credentialFlags) loadTLS() (*tls.Config, error) {
	if !c.tls && c.authority+c.certificate+c.key == "" {
		return nil, nil
	}
	config := &tls.Config{}
	pair, err := secrets.KeyPair(c.certificate, c.key)
	if err != nil {
		return nil, refusal{err}
	}
	if pair != nil {
		config.Certificates = []tls.Certificate{*pair}
	}
	if c.authority != "" {
		if config.RootCAs, err = secrets.Authorities(c.authority); err != nil {
			return nil, refuse("--tls-ca: %w", err)
		}
	}
	return config, nil
}
