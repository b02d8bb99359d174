package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// proxyConfig balances calls, not connections. It takes its listener from the parent.
const proxyConfig = `
defaults
  mode http
  timeout connect 1s
  timeout client 1m
  timeout server 1m
frontend hastings
  bind fd@3 proto h2
  default_backend replicas
backend replicas
  balance roundrobin
  option redispatch 1
`

// cluster is three servers behind HAProxy.
type cluster struct {
	address  string
	proxy    *exec.Cmd
	replicas [3]replica
}

func startCluster(ctx context.Context, folder string) (*cluster, error) {
	c, config := &cluster{}, proxyConfig
	for i := range c.replicas {
		r := &c.replicas[i]
		r.address = "127.0.0.1:0"
		if err := r.start(ctx); err != nil {
			return c, err
		}
		config += fmt.Sprintf("  server replica%d %s proto h2\n", i+1, r.address)
	}
	path := filepath.Join(folder, "haproxy.cfg")
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		return c, err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return c, err
	}
	defer func() { _ = listener.Close() }()
	socket, err := listener.File()
	if err != nil {
		return c, err
	}
	defer func() { _ = socket.Close() }()
	c.address, c.proxy = listener.Addr().String(), exec.CommandContext(ctx, "haproxy", "-db", "-n", "100", "-f", path)
	c.proxy.ExtraFiles, c.proxy.Stderr = []*os.File{socket}, os.Stderr
	return c, c.proxy.Start()
}

func (c *cluster) stop() {
	end(c.proxy, os.Kill)
	for _, r := range c.replicas {
		end(r.process, os.Kill)
	}
}

func end(command *exec.Cmd, signal os.Signal) {
	if command != nil && command.Process != nil {
		_ = command.Process.Signal(signal)
		_ = command.Wait()
	}
}

type replica struct {
	address string
	process *exec.Cmd
}

var listening = regexp.MustCompile(`address=(\S+)`)

// start returns once the server is listening. Its port may briefly be in use by a connection.
func (r *replica) start(ctx context.Context) error {
	var said string
	for range 50 {
		r.process = exec.CommandContext(ctx, filepath.Join(*bin, "hastings-server"), "--listen", r.address, "--grace", "1s")
		log, err := r.process.StderrPipe()
		if err == nil {
			err = r.process.Start()
		}
		if err != nil {
			return err
		}
		said, _ = bufio.NewReader(log).ReadString('\n')
		if match := listening.FindStringSubmatch(said); match != nil {
			r.address = match[1]
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return nil
		}
		end(r.process, os.Kill)
		time.Sleep(100 * time.Millisecond)
	}
	return fmt.Errorf("a server did not start: %s", said)
}

// tally counts kills, and those of them that the command reported to have broken a call.
type tally struct{ all, inWarmup, later int }

func (t tally) enough() bool {
	return t.inWarmup+t.later >= *kills && t.inWarmup >= *warmKills && t.later >= *warmKills
}

// harass runs the command on the cluster, and kills servers until enough kills have hit or the run ends.
func (t *trial) harass(ctx context.Context, args []string) (count tally, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	args = append(args, "--server", t.servers.address, "--calls", fmt.Sprint(chains), "--checkpoint-every", "10ms")
	command := exec.CommandContext(ctx, filepath.Join(*bin, "hastings"), args...)
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return count, err
	}
	var said strings.Builder
	breaks, ended := make(chan string, 1000), make(chan error, 1)
	go func() {
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			if fmt.Fprintln(&said, lines.Text()); strings.HasPrefix(lines.Text(), "Resuming") && len(breaks) < cap(breaks) {
				breaks <- lines.Text()
			}
		}
		ended <- command.Wait()
	}()

	for patience := 1.0; len(ended) == 0 && !count.enough(); {
		victim := &t.servers.replicas[t.rng.IntN(len(t.servers.replicas))]
		end(victim.process, []os.Signal{os.Kill, os.Kill, os.Kill, syscall.SIGTERM}[t.rng.IntN(4)])
		if err := victim.start(ctx); err != nil {
			return count, err
		}
		time.Sleep(time.Duration(patience*float64(20+t.rng.IntN(40))) * time.Millisecond)
		var hit, warming bool
		for len(breaks) > 0 {
			hit, warming = true, strings.Contains(<-breaks, "before the first draw") || warming
		}
		count.all++
		switch {
		case warming:
			// Once warm-up has had its share, kills come more slowly so that it can end.
			if count.inWarmup++; count.inWarmup > *warmKills {
				patience = min(1.3*patience, 10)
			}
		case hit:
			count.later, patience = count.later+1, 1
		}
	}
	if err := <-ended; err != nil {
		return count, fmt.Errorf("%w: %s", err, said.String())
	}
	return count, nil
}
