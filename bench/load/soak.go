package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	"github.com/hastings/hastings/client"
)

const (
	capMiB = 1024
	// stall is the server's patience with a caller that has stopped reading.
	stall = 10 * time.Second
	// window is fixed, as gRPC would otherwise buffer up to 16 MiB of each slow caller's stream.
	window = 128 << 10
	// keptMiB is for what Go never frees, such as the records of its most goroutines at once.
	keptMiB = 4
	// Resident memory swings by a fifth with the server's share of the cores, so only
	// a run of steadyLength or more can show a trend in it.
	steadyLength = 5 * time.Minute
)

// soakFlags fit 200 streams, and the server's own needs, under the cap.
var soakFlags = []string{"--max-memory", "850", "--diagnostics-memory", "2", "--stall-timeout", stall.String()}

// crowd keeps over 200 streams open at any time, although its callers come and go.
var crowd = []struct {
	name  string
	count int
	call  caller
}{
	{"slow", 180, readSlowly}, {"stalled", 10, stopReading}, {"cancelled", 30, cancelSoon},
	{"invalid", 20, askWrongly}, {"ordinary", 10, askProperly},
}

func soak(ctx context.Context, s *server, length time.Duration) error {
	// Whatever the server starts only once is running after its first call.
	if _, err := timeSmallRequests(ctx, s, 0); err != nil {
		return err
	}
	pause(ctx, time.Second)
	before, err := readIdle(s)
	if err != nil {
		return err
	}
	group, loading := errgroup.WithContext(ctx)
	loading, stop := context.WithCancel(loading)
	defer stop()
	defer time.AfterFunc(length, stop).Stop()
	calls := make([]atomic.Int64, len(crowd))
	for k, kind := range crowd {
		for i := range kind.count {
			rng := rand.New(rand.NewPCG(uint64(k), uint64(i)))
			group.Go(func() error {
				for loading.Err() == nil {
					err := s.connect(func(c *client.Client) error { return kind.call(loading, c, rng) }, grpc.WithStaticStreamWindowSize(window))
					if err != nil && loading.Err() == nil {
						return fmt.Errorf("a %s caller: %w", kind.name, err)
					}
					calls[k].Add(1)
				}
				return nil
			})
		}
	}
	var resident, open []float64
	group.Go(func() error {
		for pause(loading, length/100) {
			now, err := s.read()
			if err != nil {
				return err
			}
			resident, open = append(resident, now.resident), append(open, now.calls)
		}
		return nil
	})
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	for k, kind := range crowd {
		fmt.Printf("%d %s callers made %d calls\n", kind.count, kind.name, calls[k].Load())
	}
	after, err := settle(ctx, s, before)
	if err != nil {
		return err
	}
	fmt.Printf("goroutines: %.0f before, %.0f after\n", before.goroutines, after.goroutines)
	fmt.Printf("live heap MiB: %.1f before, %.1f after\n", before.heap, after.heap)
	return errors.Join(judgeLoad(length, after.peak, resident, open), judgeLeaks(before, after))
}

// idle is the state of a server that has no callers.
type idle struct {
	reading
	heap float64
}

// readIdle takes the median of the goroutines in many readings, as a reading starts a few of its own.
func readIdle(s *server) (state idle, err error) {
	if state.heap, err = s.liveHeap(); err != nil {
		return state, err
	}
	goroutines := make([]float64, 21)
	for i := range goroutines {
		if state.reading, err = s.read(); err != nil {
			return state, err
		}
		goroutines[i] = state.goroutines
	}
	state.goroutines = quantile(goroutines, 0.5)
	return state, nil
}

// settle gives the server some seconds to notice that everyone has gone.
func settle(ctx context.Context, s *server, before idle) (after idle, err error) {
	for range 100 {
		if after, err = readIdle(s); err != nil || judgeLeaks(before, after) == nil {
			break
		}
		pause(ctx, 200*time.Millisecond)
	}
	return after, err
}

func judgeLeaks(before, after idle) error {
	switch {
	case after.goroutines > before.goroutines || after.calls > 0:
		return errors.New("goroutines have leaked")
	case after.heap > before.heap+keptMiB:
		return errors.New("memory has leaked")
	case after.reserved != 0:
		return fmt.Errorf("%g MiB are still reserved", after.reserved)
	}
	return nil
}

func judgeLoad(length time.Duration, peak float64, resident, open []float64) error {
	n := len(resident)
	if n < 8 {
		return fmt.Errorf("only %d readings were taken", n)
	}
	var quarters [4]float64
	for i := range quarters {
		quarters[i] = quantile(resident[i*n/4:(i+1)*n/4], 0.5)
	}
	fmt.Printf("calls at once: median %.0f\n", quantile(open, 0.5))
	fmt.Printf("resident MiB: median %.0f in the four quarters, %.0f at most\n", quarters, peak)
	switch {
	case quantile(open, 0.5) < 200:
		return errors.New("the load was under 200 calls at once")
	case peak > capMiB:
		return fmt.Errorf("the server went over %d MiB", capMiB)
	case length >= steadyLength && quarters[3] > 1.1*max(quarters[1], quarters[2]): // the first is for the buffers to fill
		return errors.New("memory was still growing")
	}
	return nil
}
