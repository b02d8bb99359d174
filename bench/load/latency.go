package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hastings/hastings/client"
)

const (
	longRuns = 16
	// gap comes between small requests, so that each finds the cores taken.
	gap = 20 * time.Millisecond
)

// latency times a small request on an idle server, and then beside long runs.
func latency(ctx context.Context, s *server, length time.Duration) error {
	idle, err := timeSmallRequests(ctx, s, length/4)
	if err != nil {
		return err
	}
	loading, stop := context.WithCancel(ctx)
	defer stop()
	var long errgroup.Group
	var draws [longRuns]atomic.Int64
	for i := range longRuns {
		long.Go(func() error { return runLong(loading, s, i, &draws[i]) })
	}
	pause(ctx, 3*time.Second)
	for i := range draws {
		draws[i].Store(0)
	}
	loaded, err := timeSmallRequests(ctx, s, length)
	stop()
	if err := errors.Join(err, long.Wait()); err != nil {
		return err
	}

	show := func(name string, times []float64) {
		fmt.Printf("%s: %d calls, median %.1f ms, 99th percentile %.1f ms\n", name, len(times), quantile(times, 0.5), quantile(times, 0.99))
	}
	show("idle", idle)
	show("loaded", loaded)
	ratio := quantile(loaded, 0.99) / quantile(idle, 0.5)
	fmt.Printf("loaded 99th percentile / idle median: %.1f\n", ratio)
	for i := range draws {
		if draws[i].Load() == 0 {
			return fmt.Errorf("long run %d made no progress", i+1)
		}
	}
	if ratio > 10 {
		return errors.New("small requests are more than 10 times slower")
	}
	return nil
}

// runLong keeps four chains busy until the context ends.
func runLong(ctx context.Context, s *server, kind int, draws *atomic.Int64) error {
	return s.connect(func(c *client.Client) error {
		for event, err := range c.Events(ctx, endless(kind)) {
			if err != nil && ctx.Err() == nil {
				return err
			}
			draws.Add(int64(event.GetDraws().GetCount()))
		}
		return nil
	})
}

// timeSmallRequests returns their times in milliseconds.
func timeSmallRequests(ctx context.Context, s *server, length time.Duration) (times []float64, err error) {
	err = s.connect(func(c *client.Client) error {
		if _, err := c.Collect(ctx, conversionTest()); err != nil { // which opens the connection
			return err
		}
		for end := time.Now().Add(length); len(times) == 0 || time.Now().Before(end); pause(ctx, gap) {
			began := time.Now()
			if _, err := c.Collect(ctx, conversionTest()); err != nil {
				return err
			}
			times = append(times, time.Since(began).Seconds()*1000)
		}
		return nil
	})
	return times, err
}
