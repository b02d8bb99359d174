package main

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/hastings/hastings/internal/monitor"
	"github.com/hastings/hastings/service"
)

const howToProtect = "give --tls-cert and --tls-key with --token-file or --client-ca, or say with --behind-secure-proxy that a proxy or a mesh provides them"

// serve opens every address that was asked for, and answers until the context ends.
func serve(ctx context.Context, s *settings) error {
	config, log := s.config, s.config.Logger
	var others []any // for the log
	listener, err := listen("listen", s.listen, config.Security, howToProtect)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // a second close does no harm

	if s.metrics != "" {
		scrapes, err := listen("metrics-listen", s.metrics, config.Security, howToProtect)
		if err != nil {
			return err
		}
		if config.Security.Certificate != nil {
			scrapes = tls.NewListener(scrapes, config.Security.TLS())
		}
		metrics := monitor.NewMetrics()
		defer serveHTTP(scrapes, metrics.Handler(config.Security))()
		config.Observer, others = metrics, append(others, "metrics", scrapes.Addr().String())
	}
	if s.profiles != "" {
		profiles, err := listen("pprof-listen", s.profiles, service.Security{}, "profiles are for loopback alone")
		if err != nil {
			return err
		}
		defer serveHTTP(profiles, monitor.Profiles())()
		others = append(others, "pprof", profiles.Addr().String())
	}
	if s.probes != "" {
		if config.Probes, err = net.Listen("tcp", s.probes); err != nil {
			return fmt.Errorf("--probe-listen: %w", err)
		}
		others = append(others, "probes", config.Probes.Addr().String())
	}

	log.Info("listening", append(others, "address", listener.Addr().String())...)
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() {
		log.Info("stopping", "grace", config.Grace.String())
		stop()
	})()
	if err := service.Serve(serving, listener, config); err != nil {
		return err
	}
	log.Info("stopped")
	return nil
}

func listen(flag, address string, security service.Security, advice string) (net.Listener, error) {
	listener, err := service.Listen(address, security)
	switch {
	case errors.Is(err, service.ErrExposed):
		return nil, fmt.Errorf("--%s: %w; %s", flag, err, advice)
	case err != nil:
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	return listener, nil
}

func serveHTTP(listener net.Listener, handler http.Handler) (stop func()) {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute,
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError), // which would hold stacks
	}
	go func() { _ = server.Serve(listener) }() // whoever scrapes will notice a failure
	return func() { _ = server.Close() }
}

// servePrivately serves the parent process. The token goes only down a pipe, where
// other users cannot see it, and the system closes the other pipe however the parent ends.
func servePrivately(ctx context.Context, config service.Config, stdin io.Reader, stdout io.Writer) error {
	signal.Ignore(os.Interrupt) // a terminal sends it to the parent too, whose business it is
	token := rand.Text()
	config.Security = service.Security{Tokens: []string{token}}
	listener, err := service.Listen("127.0.0.1:0", config.Security)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error, 2)
	go func() { ended <- service.Serve(ctx, listener, config) }()
	go func() {
		_, _ = io.Copy(io.Discard, stdin) // a broken pipe is as good as a closed one
		ended <- nil
	}()
	if _, err := fmt.Fprintln(stdout, listener.Addr(), token); err != nil {
		return err
	}
	return <-ended
}
