package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"github.com/spf13/pflag"

	"github.com/hastings/hastings/catalog"
	"github.com/hastings/hastings/internal/envflag"
	"github.com/hastings/hastings/internal/secrets"
	"github.com/hastings/hastings/service"
)

const usage = `hastings-server samples probability distributions for gRPC callers.

Usage:
  hastings-server [flags]

Examples:
  hastings-server --listen 127.0.0.1:50051 --models ./models
  hastings sample banana --server 127.0.0.1:50051

Each flag can be set in the environment, as HASTINGS_SERVER_MAX_CHAINS sets --max-chains.

Flags:
`

const environmentPrefix = "HASTINGS_SERVER"

// settings is all that the flags say.
type settings struct {
	config  service.Config
	private bool
	// Only the first of these addresses is always given.
	listen, probes, metrics, profiles string

	certificate, key, clientCA, tokenFile string
	folders                               []string
	logFormat                             string
	logLevel                              slog.Level
}

func (s *settings) addNetworkFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.listen, "listen", "127.0.0.1:50051", "the `HOST:PORT` to listen on; port 0 picks a free one")
	flags.StringVar(&s.certificate, "tls-cert", "", "the server's certificate chain, a PEM `FILE`")
	flags.StringVar(&s.key, "tls-key", "", "its private key, a PEM `FILE`")
	flags.StringVar(&s.tokenFile, "token-file", "", "admit only callers that bear a token in this `FILE`, which has one a line")
	flags.StringVar(&s.clientCA, "client-ca", "", "admit only callers with a certificate from an authority in this PEM `FILE`")
	flags.BoolVar(&s.config.Security.BehindProxy, "behind-secure-proxy", false, "allow an address other than loopback, because a proxy or a mesh provides TLS and authentication")
	flags.StringVar(&s.probes, "probe-listen", "", "also answer health checks, and nothing else, without TLS at `HOST:PORT`")
	flags.StringVar(&s.metrics, "metrics-listen", "", "serve Prometheus metrics at `HOST:PORT`, protected as the service is")
	flags.StringVar(&s.profiles, "pprof-listen", "", "serve Go's profiles at a loopback `HOST:PORT`")
}

func (s *settings) addFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&s.folders, "models", nil, "a `FOLDER` of model files to add to the catalogue (repeatable)")
	flags.IntVar(&s.config.Cores, "cores", usualCores, "how many chains compute at once")
	flags.DurationVar(&s.config.Grace, "grace", service.DefaultGrace, "how long calls may go on after SIGINT or SIGTERM")
	flags.StringVar(&s.logFormat, "log-format", "text", "write the log as `text` or json")
	flags.TextVar(&s.logLevel, "log-level", slog.LevelInfo, "the lowest `LEVEL` to log: info, warn or error")
	s.config.Limits.AddFlags(flags)
	s.config.Limits.AddSharedFlags(flags)
}

// readSettings reads the flags, the environment, and the files that they name.
func readSettings(args []string, stdout, stderr io.Writer) (*settings, error) {
	s := &settings{}
	var network, general pflag.FlagSet
	s.addNetworkFlags(&network)
	s.addFlags(&general)
	flags := pflag.NewFlagSet("hastings-server", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() { fmt.Fprint(stdout, usage, flags.FlagUsagesWrapped(100)) }
	flags.AddFlagSet(&network)
	flags.BoolVar(&s.private, "private", false, "serve only the parent process: print an address and a token, and exit when standard input closes")
	flags.AddFlagSet(&general)
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("%q is not a flag; see hastings-server --help", flags.Arg(0))
	}

	err := envflag.Apply(environmentPrefix, &general)
	if s.private {
		err = errors.Join(err, s.makePrivate(&network, &general))
	} else if err == nil {
		err = envflag.Apply(environmentPrefix, &network)
	}
	for _, step := range []func() error{s.check, s.loadSecurity, s.loadCatalogue} {
		if err == nil {
			err = step()
		}
	}
	s.config.Logger = s.newLogger(stderr)
	return s, err
}

// makePrivate changes the defaults to suit one caller, who may pause and may not read the log.
func (s *settings) makePrivate(network, general *pflag.FlagSet) (err error) {
	if !general.Changed("stall-timeout") {
		s.config.Limits.Stall = service.Never
	}
	if !general.Changed("log-level") {
		s.logLevel = slog.LevelError
	}
	network.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			err = fmt.Errorf("--private chooses its own address and token, so it cannot take --%s", flag.Name)
		}
	})
	return err
}

const mostCores = 4096

func (s *settings) check() error {
	switch {
	case s.config.Grace <= 0:
		return fmt.Errorf("--grace must be positive, not %v", s.config.Grace)
	case s.config.Limits.Stall <= 0:
		return fmt.Errorf("--stall-timeout must be positive, not %v", s.config.Limits.Stall)
	case s.config.Cores < 1 || s.config.Cores > mostCores:
		return fmt.Errorf("--cores must be from 1 to %d, not %d", mostCores, s.config.Cores)
	case s.logFormat != "text" && s.logFormat != "json":
		return fmt.Errorf("--log-format must be text or json, not %q", s.logFormat)
	}
	return nil
}

// shortestToken rules out tokens that could be guessed, if they are random.
const shortestToken = 16

func (s *settings) loadSecurity() (err error) {
	security := &s.config.Security
	if security.Certificate, err = secrets.KeyPair(s.certificate, s.key); err != nil {
		return err
	}
	if s.clientCA != "" {
		if security.Certificate == nil {
			return errors.New("--client-ca needs TLS: give --tls-cert and --tls-key")
		}
		if security.ClientCAs, err = secrets.Authorities(s.clientCA); err != nil {
			return fmt.Errorf("--client-ca: %w", err)
		}
	}
	if s.tokenFile != "" {
		if security.Tokens, err = secrets.Tokens(s.tokenFile); err != nil {
			return fmt.Errorf("--token-file: %w", err)
		}
	}
	if short := slices.IndexFunc(security.Tokens, func(token string) bool { return len(token) < shortestToken }); short >= 0 {
		return fmt.Errorf("--token-file: token %d has fewer than %d characters; openssl rand -hex 32 makes a good one", short+1, shortestToken)
	}
	return nil
}

func (s *settings) loadCatalogue() error {
	s.config.Catalog = catalog.New()
	for _, folder := range s.folders {
		if err := s.config.Catalog.LoadFolder(folder); err != nil {
			return err
		}
	}
	return nil
}

func (s *settings) newLogger(out io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: s.logLevel}
	if s.logFormat == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}
