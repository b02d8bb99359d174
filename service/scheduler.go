package service

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// headStart is how far behind the others a call begins, or comes back from a
	// pause. One that needs no more than this never waits for a long run's turn.
	headStart = 50 * time.Millisecond
	// longestFavour is how much time may go to calls that are behind before
	// another has a turn, so that a flood of small calls cannot stop the long ones.
	longestFavour = 20 * time.Millisecond
)

// scheduler shares cores between calls, however many chains each has. A core goes
// to the waiting call that has had the least time, and there to the first in line.
type scheduler struct {
	observer Observer
	// urgent is set while a call that is far behind is waiting, or has overdrawn.
	urgent atomic.Bool

	mu      sync.Mutex
	free    int
	waiting []*share
	// front is the most time that a call has had when it was given a core.
	front time.Duration
	// favoured is the time that has gone to calls behind the front since another had a turn.
	favoured time.Duration
}

func newScheduler(cores int, observer Observer) *scheduler {
	return &scheduler{free: cores, observer: observer}
}

// share is one call's use of the cores. It implements sampler.Cores.
type share struct {
	scheduler *scheduler
	// behind is whether the call was far behind when it last got a core.
	behind atomic.Bool

	// The rest is guarded by the scheduler.
	had     time.Duration
	holding int
	counted time.Time // when had was last brought up to date
	line    []chan struct{}
}

func (s *scheduler) newShare() *share {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &share{scheduler: s, had: s.front - headStart}
}

// Acquire waits for a core.
func (c *share) Acquire(ctx context.Context) error {
	s, asked := c.scheduler, time.Now()
	s.mu.Lock()
	c.count(asked)
	c.had = max(c.had, s.front-headStart)
	if s.free > 0 {
		s.grant(c, asked)
		s.mu.Unlock()
		s.observer.Queued(0)
		return nil
	}
	granted := make(chan struct{})
	if c.line = append(c.line, granted); len(c.line) == 1 {
		s.waiting = append(s.waiting, c)
	}
	s.dispatch(asked)
	s.mu.Unlock()

	select {
	case <-granted:
		s.observer.Queued(time.Since(asked))
		return nil
	case <-ctx.Done():
		c.withdraw(granted)
		return context.Cause(ctx)
	}
}

// Release gives a core back.
func (c *share) Release() {
	c.scheduler.mu.Lock()
	defer c.scheduler.mu.Unlock()
	c.release()
}

// Wanted cuts a long run's turn short for a call that is far behind.
func (c *share) Wanted() bool { return c.scheduler.urgent.Load() && !c.behind.Load() }

func (c *share) release() {
	now := time.Now()
	c.count(now)
	c.holding--
	c.scheduler.free++
	c.scheduler.dispatch(now)
}

// withdraw leaves the line, or gives back the core that has come meanwhile.
func (c *share) withdraw(granted chan struct{}) {
	s := c.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	if place := slices.Index(c.line, granted); place >= 0 {
		c.leaveLine(place)
		s.dispatch(time.Now())
	} else {
		c.release()
	}
}

func (c *share) leaveLine(place int) {
	if c.line = slices.Delete(c.line, place, place+1); len(c.line) == 0 {
		c.scheduler.waiting = slices.DeleteFunc(c.scheduler.waiting, func(other *share) bool { return other == c })
	}
}

// count adds the time on the cores in hand to what the call has had.
func (c *share) count(now time.Time) {
	if !now.After(c.counted) {
		return
	}
	if c.holding > 0 {
		spent := time.Duration(c.holding) * now.Sub(c.counted)
		if c.had += spent; c.behind.Load() {
			c.scheduler.favoured += spent
		}
		c.scheduler.observer.Computed(spent)
	}
	c.counted = now
}

// isFarBehind allows for calls that take turns being a slice or so apart.
func (s *scheduler) isFarBehind(c *share) bool { return c.had < s.front-headStart/5 }

// dispatch hands out the free cores.
func (s *scheduler) dispatch(now time.Time) {
	for s.free >= 0 && len(s.waiting) > 0 {
		c := s.next()
		// One call that is far behind may overdraw, as the others may be in steps that cannot be cut short.
		if s.free == 0 && (c.holding > 0 || !s.isFarBehind(c)) {
			break
		}
		close(c.line[0])
		c.leaveLine(0)
		s.grant(c, now)
	}
	s.urgent.Store(s.free < 0 || slices.ContainsFunc(s.waiting, s.isFarBehind))
}

func (s *scheduler) next() *share {
	var least, leastAhead *share
	for _, c := range s.waiting {
		if least == nil || c.had < least.had {
			least = c
		}
		if !s.isFarBehind(c) && (leastAhead == nil || c.had < leastAhead.had) {
			leastAhead = c
		}
	}
	if s.favoured >= longestFavour && leastAhead != nil {
		return leastAhead
	}
	return least
}

func (s *scheduler) grant(c *share, now time.Time) {
	c.count(now)
	s.free--
	c.holding++
	behind := s.isFarBehind(c)
	// A turn that is owed must not be cut short.
	c.behind.Store(behind || s.favoured >= longestFavour)
	if !behind {
		s.favoured = 0
	}
	s.front = max(s.front, c.had)
}
