package diag

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hastings/hastings/internal/spell"
)

// Column is one element of the rows that a [Tracker] is given.
type Column struct {
	Name string
	Role Role
	// Fixed means that the value may rightly stay put, being discrete or fixed by
	// the model and data. If it does, or nearly, it is not judged.
	Fixed bool
}

// Role says what a [Tracker] does with a column.
type Role int

// The roles of a column.
const (
	Judged        Role = iota // summarised, and judged for convergence
	Described                 // summarised, but judged only if Config.ESSOf names it
	LogLikelihood             // of one observation; feeds DIC and WAIC, and is not kept
	Ignored
)

// Config sets up a [Tracker].
type Config struct {
	Columns []Column
	Chains  int
	// InferFixed treats as Fixed any column that rests on a whole number. It is
	// for draws whose model is unknown.
	InferFixed bool
	// Quantiles lists probabilities. If empty, they are 0.05, 0.5 and 0.95.
	Quantiles []float64

	// ESS is the bulk effective sample size to reach, or 0 for none.
	ESS int
	// ESSOf names the columns, or whole variables, that must reach it. If empty,
	// all those that are Judged must.
	ESSOf []string
	// MaxDraws caps the draws of each chain in a run to an ESS. If 0, the chains
	// together may take 10,000 draws for each effective draw asked for.
	MaxDraws int

	// ExpectedDraws is the likely length of a chain, if known. It saves copying.
	ExpectedDraws int
	// Memory bounds the bytes that the tracker holds. 0 means [DefaultMemory].
	Memory int
	// Schedule, if set, runs each piece of heavy work, so that its caller can
	// ration the cores. It is called from several goroutines.
	Schedule func(ctx context.Context, work func()) error
}

// DefaultMemory is the default bound on a tracker's bytes. Its draws take more
// than a quarter of the bound only if the ESS or the number of values needs that.
const DefaultMemory = 1 << 30

// ConfigError says why a [Config] cannot be honoured.
type ConfigError struct {
	Field   string // such as "quantiles"
	Message string
	// TooLarge means that the request is valid, but does not fit in Config.Memory.
	TooLarge bool
}

func (e *ConfigError) Error() string { return e.Field + ": " + e.Message }

func refuse(field, format string, args ...any) error {
	return &ConfigError{Field: field, Message: fmt.Sprintf(format, args...)}
}

func (c *Config) check() error {
	switch {
	case c.Chains < 1:
		return refuse("chains", "there must be at least one, not %d", c.Chains)
	case c.ESS < 0:
		return refuse("ess", "must be positive, not %d", c.ESS)
	case c.MaxDraws < 0:
		return refuse("max_draws", "must be positive, not %d", c.MaxDraws)
	case c.ESS == 0 && len(c.ESSOf) > 0:
		return refuse("ess_of", "names %s, but no ESS is asked for", c.ESSOf[0])
	}
	for _, p := range c.Quantiles {
		if !(p >= 0 && p <= 1) {
			return refuse("quantiles", "a probability must lie between 0 and 1, not %v", p)
		}
	}
	return nil
}

// ruled lists the places, among the summarised columns, of those that the stop rule watches.
func (c *Config) ruled(summarised []int) ([]int, error) {
	found := map[string]bool{}
	for _, name := range c.ESSOf {
		found[withoutSpaces(name)] = false
	}
	var places []int
	var names []string
	for j, i := range summarised {
		column := c.Columns[i]
		watched := len(c.ESSOf) == 0 && column.Role == Judged
		if len(c.ESSOf) > 0 {
			for _, name := range column.spellings() {
				if _, asked := found[name]; asked {
					found[name], watched = true, true
				}
				names = append(names, name)
			}
		}
		if watched {
			places = append(places, j)
		}
	}
	for _, name := range c.ESSOf {
		if !found[withoutSpaces(name)] {
			return nil, refuse("ess_of", "%s is not a monitored value%s", name, spell.Hint(name, slices.Compact(names)))
		}
	}
	if c.ESS > 0 && len(places) == 0 {
		return nil, refuse("ess", "no value is monitored, so none can reach an ESS of %d", c.ESS)
	}
	return places, nil
}

// spellings lists the names that select a column: its own, and its variable's.
func (c Column) spellings() []string {
	name := withoutSpaces(c.Name)
	if variable, _, indexed := strings.Cut(name, "["); indexed && c.Role == Judged {
		return []string{name, variable}
	}
	return []string{name}
}

func withoutSpaces(name string) string { return strings.ReplaceAll(name, " ", "") }

// The draws of one value to hold, over all chains.
const (
	usualHeld = 1 << 19
	// A run to an ESS thins only when its draws are many times the ESS, and so are
	// correlated enough to lose little. Thinning then makes its checks cheaper.
	usualHeldForESS = 1 << 16
	usualHeldPerESS = 16
	// A buffer that has just been thinned still holds twice the ESS.
	leastHeldPerESS  = 4
	leastHeldOfChain = 256
	mostHeld         = 1 << 30 // the sort numbers draws in 32 bits
)

// costs gives the bytes that it takes to hold one draw of each chain, and those taken in any case.
func (c *Config) costs(values, observations int) (perDraw, fixed float64) {
	chains := float64(c.Chains)
	// The batches take up to a quarter as much as the draws.
	return 8 * chains * (1.25*float64(values) + scratchColumns), 8 * chains * float64(observations) * floatsPerObservation
}

// Bytes estimates the most memory that the tracker will hold.
func (t *Tracker) Bytes() int {
	held := t.chains[0].buffer.capacity
	if t.config.MaxDraws > 0 {
		held = min(held, t.config.MaxDraws)
	}
	perDraw, fixed := t.config.costs(len(t.summarised), len(t.observed))
	return int(float64(held)*perDraw + fixed)
}

// capacity gives the number of draws to hold of each chain.
func (c *Config) capacity(values, observations int) (int, error) {
	chains := float64(c.Chains)
	least := max(leastHeldPerESS*float64(c.ESS)/chains, leastHeldOfChain)
	usual := usualHeld / chains
	if c.ESS > 0 {
		usual = max(usualHeldPerESS*float64(c.ESS), usualHeldForESS) / chains
	}
	perDraw, fixed := c.costs(values, observations)
	if need := least*perDraw + fixed; need > float64(c.Memory) || least*chains > mostHeld {
		return 0, &ConfigError{Field: "monitors", TooLarge: true, Message: fmt.Sprintf(
			"the diagnostics of %d values in %d chains need %.0f MiB, but may use %d MiB; ask for fewer values or chains, or a smaller ESS",
			values+observations, c.Chains, need/(1<<20), c.Memory>>20)}
	}
	held := max(least, min(usual, (float64(c.Memory)-fixed)/4/perDraw, mostHeld/chains))
	return int(held+1) &^ 1, nil
}
