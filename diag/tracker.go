package diag

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Tracker follows the chains of a run in bounded memory. What it reports depends
// only on each chain's draws, not on how they were batched or interleaved.
//
// Its methods may be called concurrently, except that each chain's draws must be
// added in order.
type Tracker struct {
	config Config
	// summarised and observed list columns. The summarised ones are the "values".
	summarised, observed []int

	// surveying admits one of Check, Summary and Progress at a time. Progress waits
	// for mu with a core in hand, which it must not do while another holds mu and waits for a core.
	surveying sync.Mutex
	// Add shares mu, as each call touches only its own chain.
	mu     sync.RWMutex
	chains []history
	rule   stopRule
	// latest keeps what the last check found, for the summary to use.
	latest *survey
}

// history is what is remembered of one chain.
type history struct {
	buffer     buffer
	batches    batches
	likelihood likelihood
}

// NewTracker returns an empty tracker, or a [*ConfigError].
func NewTracker(config Config) (*Tracker, error) {
	config.Memory = cmp.Or(config.Memory, DefaultMemory)
	if len(config.Quantiles) == 0 {
		config.Quantiles = []float64{0.05, 0.5, 0.95}
	}
	if config.Schedule == nil {
		config.Schedule = func(_ context.Context, work func()) error { work(); return nil }
	}
	if err := config.check(); err != nil {
		return nil, err
	}
	t := &Tracker{config: config}
	for i, column := range config.Columns {
		switch column.Role {
		case Judged, Described:
			t.summarised = append(t.summarised, i)
		case LogLikelihood:
			t.observed = append(t.observed, i)
		case Ignored:
		}
	}
	ruled, err := config.ruled(t.summarised)
	if err != nil {
		return nil, err
	}
	capacity, err := config.capacity(len(t.summarised), len(t.observed))
	if err != nil {
		return nil, err
	}
	t.rule = newStopRule(&config, ruled)
	t.chains = slices.Repeat([]history{{
		buffer:  buffer{stride: 1, capacity: capacity},
		batches: batches{size: 16, most: min(capacity/8, mostBatches) &^ 1},
	}}, config.Chains)
	return t, nil
}

// Add takes the next draws of a chain, counted from 0: whole rows, one after another.
func (t *Tracker) Add(chain int, rows []float64) {
	if len(rows) == 0 {
		return
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	h, width := &t.chains[chain], len(t.config.Columns)
	expected := t.config.ExpectedDraws
	if t.config.ESS > 0 {
		expected = t.rule.next + t.rule.next/2
	}
	h.buffer.add(rows, width, t.summarised, expected)
	h.batches.add(rows, width, t.summarised)
	h.likelihood.add(rows, width, t.observed)
}

// hold keeps all other calls out until the function that it returns is called.
func (t *Tracker) hold() (release func()) {
	t.surveying.Lock()
	t.mu.Lock()
	return func() {
		t.mu.Unlock()
		t.surveying.Unlock()
	}
}

// survey is an examination of the values on equal prefixes of the chains.
type survey struct {
	draws  int // of each chain
	stride int
	// batched means that the moments come from the batches, and so from all the draws.
	batched bool
	scores  *scores
	// findings is nil for a value that has not been examined.
	findings []*finding
}

// newSurvey prepares to examine at most the given number of draws of each chain.
func (t *Tracker) newSurvey(most int) *survey {
	s := &survey{draws: math.MaxInt, stride: 1}
	longest, batch := 0, 1
	for i := range t.chains {
		h := &t.chains[i]
		s.draws, longest = min(s.draws, h.buffer.draws), max(longest, h.buffer.draws)
		s.stride, batch = max(s.stride, h.buffer.stride), max(batch, h.batches.size)
	}
	for ceilDiv(s.draws, s.stride) > most {
		s.stride *= 2
	}
	s.batched = s.stride > 1 && s.draws >= 8*batch
	if s.batched && s.draws < longest {
		s.draws -= s.draws % batch
	}
	s.scores = newScores(len(t.chains) * (s.held() &^ 1))
	return s
}

func (s *survey) held() int { return ceilDiv(s.draws, s.stride) }

// exactSurvey is a survey of all that is held. It goes on with the last, if that is current.
func (t *Tracker) exactSurvey() *survey {
	s := t.newSurvey(math.MaxInt)
	if old := t.latest; old == nil || old.draws != s.draws || old.stride != s.stride {
		t.latest, s.findings = s, make([]*finding, len(t.summarised))
	}
	return t.latest
}

// examine gives the finding for value j.
func (t *Tracker) examine(s *survey, j int) *finding {
	a := analysers.Get().(*analyser)
	defer analysers.Put(a)
	a.reset(len(t.chains), s.held())
	for k := 0; k < len(t.chains) && s.draws > 0; k++ {
		b := &t.chains[k].buffer
		a.load(k, b.value(j), s.stride/b.stride)
	}
	f := a.examine(s.scores, t.config.Quantiles)
	if s.batched {
		a.batchMoments(&f.Stats, t.batches(), j, s.draws)
		f.nonFinite = f.nonFinite || math.IsNaN(f.Mean)
	}
	column := t.config.Columns[t.summarised[j]]
	f.Name = column.Name
	fixed := column.Fixed || t.config.InferFixed && f.median == math.Floor(f.median)
	// One chain of a discrete value may rightly stay put. R-hat tells if the others disagree.
	f.resting, f.stuck = f.resting && fixed, f.stuck && !fixed
	return &f
}

func (t *Tracker) batches() []*batches {
	all := make([]*batches, len(t.chains))
	for k := range all {
		all[k] = &t.chains[k].batches
	}
	return all
}

// drawsPerJob makes a piece of work long enough to be worth handing to a core.
const drawsPerJob = 16_000

func (t *Tracker) valuesPerJob(s *survey) int {
	return ceilDiv(drawsPerJob, max(s.held()*len(t.chains), leastHeldOfChain))
}

// examineUntil examines values on all cores, and returns the place in the list of
// the first whose finding stops it, or the list's length if none does.
func (t *Tracker) examineUntil(ctx context.Context, s *survey, values []int, stop func(*finding) bool) (int, error) {
	perJob := t.valuesPerJob(s)
	var taken atomic.Int64
	var mu sync.Mutex
	first := len(values)
	// lower records a stop at place i, and returns the first so far.
	lower := func(i int) int {
		mu.Lock()
		defer mu.Unlock()
		first = min(first, i)
		return first
	}
	job := func(start int) {
		for i := start; i < start+perJob && i < lower(len(values)); i++ {
			if s.findings[values[i]] == nil {
				s.findings[values[i]] = t.examine(s, values[i])
			}
			if stop(s.findings[values[i]]) {
				lower(i)
			}
		}
	}
	worker := func() error {
		for ctx.Err() == nil {
			start := int(taken.Add(int64(perJob))) - perJob
			if start >= lower(len(values)) {
				return nil
			}
			if err := t.config.Schedule(ctx, func() { job(start) }); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	}
	var helpers errgroup.Group
	affordable := 1 + t.config.Memory/8/(8*scratchColumns*(1+s.held()*len(t.chains)))
	for range min(runtime.GOMAXPROCS(0), ceilDiv(len(values), perJob), affordable) - 1 {
		helpers.Go(worker)
	}
	err := cmp.Or(worker(), helpers.Wait())
	return first, err
}
