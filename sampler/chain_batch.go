package sampler

import (
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// batchValues keeps a batch to 128 KiB, unless one draw is larger: enough to
	// hide the cost of a message, yet small enough to stay in cache.
	batchValues = 1 << 14
	// A traced step takes about as much room as this many values, besides its candidate.
	tracedStepValues = 8
	flushInterval    = 50 * time.Millisecond
)

// batch holds a chain's draws until they are sent.
type batch struct {
	// rows holds count draws of all the columns.
	rows  []float64
	count int
	// limit is the count at which to flush. It is 1 until the first draw has gone.
	limit, room int
	flushed     time.Time
	event       Draws
	divergent   []int

	trace []TracedStep
	// candidates has room for a row for each step in trace.
	candidates []float64
	traceRand  *rand.Rand
}

// reserve makes room for a full batch, or for the draws up to the given number if they are fewer.
func (c *runner) reserve(draws int) {
	b, width := &c.batch, len(c.run.plan.Columns)
	cost := width
	if c.run.opts.Trace {
		cost += width + tracedStepValues
	}
	room := max(min(batchValues/max(cost, 1), draws-c.status.Draws), 1)
	if room <= b.room {
		return
	}
	b.rows = make([]float64, room*width)
	if c.run.opts.Trace {
		b.candidates = make([]float64, room*width)
	}
	if b.room, b.limit = room, room; b.flushed.IsZero() {
		b.limit = 1
	}
}

// recordExtras notes what a trace and marginal densities need of the draw just recorded.
func (c *runner) recordExtras(row []float64) {
	b, x := &c.batch, c.chain.State.X
	if c.run.opts.Trace {
		step := TracedStep{Transition: c.transition, LogDensity: c.chain.logDensity(x)}
		if step.Candidate = nil; len(c.transition.Candidate) == len(x) {
			if b.traceRand == nil {
				b.traceRand = rand.New(&c.traceSource)
			}
			candidate := b.candidates[b.count*len(row):][:len(row)]
			c.chain.Record(b.traceRand, c.transition.Candidate, candidate)
			step.Candidate = c.run.keepSent(candidate)
		}
		b.trace = append(b.trace, step)
	}
	if marginals := c.run.plan.Marginals; len(marginals) > 0 {
		c.kept.add(x, row, marginals)
	}
}

// flush empties the batch into the tracker and the reader.
func (c *runner) flush() error {
	b, r := &c.batch, c.run
	if b.count == 0 {
		return nil
	}
	rows := b.rows[:b.count*len(r.plan.Columns)]
	b.event = Draws{Chain: c.status.Chain, First: c.status.Draws - b.count, Count: b.count, Trace: slices.Clip(b.trace)}
	b.event.Divergent, b.divergent = b.divergent, nil
	b.count, b.trace, b.limit, b.flushed = 0, b.trace[:0], b.room, time.Now()
	return c.offCore(func() error {
		r.tracker.Add(c.status.Chain, rows)
		held := max(c.received-b.event.First, 0)
		if !r.sendsDraws() || held >= b.event.Count {
			return nil
		}
		b.event.First, b.event.Count = b.event.First+held, b.event.Count-held
		b.event.Values = r.keepSent(rows[held*len(r.plan.Columns):])
		b.event.Divergent = slices.DeleteFunc(b.event.Divergent, func(draw int) bool { return draw < b.event.First })
		if r.opts.Trace {
			b.event.Trace = b.event.Trace[held:]
		}
		return r.send(&b.event)
	})
}

func (r *run) sendsDraws() bool { return len(r.sent) > 0 || r.opts.Trace }

// keepSent drops from rows, in place, the columns that the caller does not receive.
func (r *run) keepSent(rows []float64) []float64 {
	width := len(r.plan.Columns)
	if len(r.sent) == width {
		return rows
	}
	kept := rows[:0]
	for ; len(rows) > 0; rows = rows[width:] {
		for _, column := range r.sent {
			kept = append(kept, rows[column])
		}
	}
	return kept
}
