package sampler

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
)

// Env is what the driver lends to one chain while it is built and run.
type Env struct {
	// Seed is the run's seed, and Chain the chain's number, from 0.
	Seed  uint64
	Chain int

	ctx  context.Context
	work int
}

// NewEnv returns the environment of one chain.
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

// workPerCheck is about a fifth of a millisecond.
const workPerCheck = 200_000

// Spend counts work, very roughly in nanoseconds. Densities call it at each
// evaluation. If the run has been cancelled it does not return: it unwinds the
// step, however deep, to the driver.
func (e *Env) Spend(work int) {
	if e.work += work; e.work >= workPerCheck {
		e.check()
	}
}

// interrupted is the panic that carries a cancellation to the driver.
type interrupted struct{ cause error }

func (e *Env) check() {
	e.work = 0
	if e.ctx.Err() != nil {
		panic(interrupted{context.Cause(e.ctx)})
	}
}
