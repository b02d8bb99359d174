package sampler

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"
)

// Env is what the driver lends to one chain while it is built and run. Only one
// goroutine may use it at a time.
type Env struct {
	// Seed is the run's seed, and Chain the chain's number, from 0.
	Seed  uint64
	Chain int

	ctx context.Context
	// The next check comes when work reaches quota.
	work, quota int
	// checked is the time of the last check, and ticked tells the driver of it.
	checked time.Time
	ticked  bool
	// turn is nil outside a run.
	turn *turn
}

// NewEnv returns the environment of one chain. Outside [Run], code that spends
// it must be called through [Guard].
func NewEnv(ctx context.Context, seed uint64, chain int) *Env {
	return &Env{Seed: seed, Chain: chain, ctx: ctx}
}

// Stream returns a generator that depends only on the seed, the chain and the purpose.
func (e *Env) Stream(purpose string) *rand.PCG { return stream(e.Seed, e.Chain, purpose) }

// CommonStream is like Stream, but the same for every chain.
func (e *Env) CommonStream(purpose string) *rand.PCG { return stream(e.Seed, -1, purpose) }

// stream hashes its arguments to a point on PCG's cycle of length 2^128, so that
// neighbouring seeds and chains are unrelated.
func stream(seed uint64, chain int, purpose string) *rand.PCG {
	key := binary.LittleEndian.AppendUint64([]byte(purpose), seed)
	sum := sha256.Sum256(binary.LittleEndian.AppendUint64(key, uint64(chain)))
	return rand.NewPCG(binary.LittleEndian.Uint64(sum[:8]), binary.LittleEndian.Uint64(sum[8:]))
}

// Checks are meant to come about once in checkInterval, and never further apart than mostWork.
const (
	checkInterval = 200 * time.Microsecond
	mostWork      = 200_000
)

// Spend counts work, very roughly in nanoseconds. Densities call it at each
// evaluation, and the chain may then wait while another has its core. If the run
// has been cancelled it does not return: it unwinds the step, however deep, to
// the nearest [Guard].
func (e *Env) Spend(work int) {
	if e.work += work; e.work >= e.quota {
		e.check()
	}
}

// Abort ends the chain with an error, from within a step or a recording.
func (e *Env) Abort(err error) { panic(interrupted{err}) }

func (e *Env) check() {
	// The quota follows the clock, as a caller's density may be far slower than it claims.
	now := time.Now()
	pace := min(float64(checkInterval)/float64(now.Sub(e.checked)+1), 4)
	e.quota = int(min(float64(e.work)*pace, mostWork))
	e.work, e.checked, e.ticked = 0, now, true
	if e.ctx.Err() != nil {
		e.Abort(context.Cause(e.ctx))
	}
	if e.turn == nil {
		if err := Charge(e.ctx, 0); err != nil {
			e.Abort(err)
		}
	} else if e.turn.isOver(now) {
		if err := e.turn.yield(e.ctx); err != nil {
			e.Abort(err)
		}
		e.checked = e.turn.since
	}
}

// interrupted is the panic that carries a cancellation to Guard.
type interrupted struct{ cause error }

// PanicError is a panic in a target or a kernel.
type PanicError struct {
	Value any
	// Stack is for the operator. It is no part of the message.
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("the sampler failed: %v", e.Value) }

// Guard calls f. It returns f's error, the cause of a cancellation that
// [Env.Spend] met, or any other panic as a [*PanicError].
func Guard(f func() error) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case interrupted:
			err = p.cause
		default:
			err = &PanicError{Value: p, Stack: debug.Stack()}
		}
	}()
	return f()
}
