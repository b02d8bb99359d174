package service

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/spf13/pflag"
	"google.golang.org/protobuf/proto"

	"github.com/hastings/hastings/diag"
	"github.com/hastings/hastings/internal/wire"
	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/sampler"
)

// Limits bounds what callers may ask for. A zero takes the default.
type Limits struct {
	// Chains is the most chains in a call.
	Chains int
	// Unknowns is the most elements in a target's unknown variables.
	Unknowns int
	// RequestMiB is the size of the largest request, data included.
	RequestMiB int
	// TextKiB is the size of the largest model, and of a call's estimates together.
	TextKiB int
	// Model bounds the size of a compiled model.
	Model model.Limits
	// DiagnosticsMiB bounds the memory that a call holds for its statistics.
	DiagnosticsMiB int
	// CallMiB bounds all the memory of one call.
	CallMiB int

	// TotalMiB bounds the memory of all calls together. The default is twice CallMiB.
	TotalMiB int
	// Calls is the most calls at once, and Rate the most that may begin in a second.
	Calls, Rate int
	// Stall is how long a caller may take to read or send one message, or [Never].
	Stall time.Duration
}

// Never is the [Limits.Stall] of a server that waits for ever.
const Never time.Duration = math.MaxInt64

// The names of the limits, which are also their flags.
const (
	limitChains      = "max-chains"
	limitUnknowns    = "max-unknowns"
	limitText        = "max-model-text"
	limitMemory      = "diagnostics-memory"
	limitCallMemory  = "max-call-memory"
	limitTotalMemory = "max-memory"
	limitCalls       = "max-calls"
	limitRate        = "max-rate"
	limitStall       = "stall-timeout"
)

func (l Limits) withDefaults() Limits {
	l.Chains = cmp.Or(l.Chains, 1024)
	l.Unknowns = cmp.Or(l.Unknowns, 10_000_000)
	l.RequestMiB = cmp.Or(l.RequestMiB, 512)
	l.TextKiB = cmp.Or(l.TextKiB, 4096)
	l.Model.MaxElements = cmp.Or(l.Model.MaxElements, model.DefaultMaxElements)
	l.Model.MaxNodes = cmp.Or(l.Model.MaxNodes, model.DefaultMaxNodes)
	l.DiagnosticsMiB = cmp.Or(l.DiagnosticsMiB, diag.DefaultMemory>>20)
	l.CallMiB = cmp.Or(l.CallMiB, 8192)
	l.TotalMiB = cmp.Or(l.TotalMiB, 2*l.CallMiB)
	l.Calls = cmp.Or(l.Calls, 1024)
	l.Rate = cmp.Or(l.Rate, 10_000)
	l.Stall = cmp.Or(l.Stall, 5*time.Minute)
	return l
}

// AddFlags lets a command set the limits on one call, under the names that errors give them.
func (l *Limits) AddFlags(flags *pflag.FlagSet) {
	usual := Limits{}.withDefaults()
	addLimit(flags, &l.Chains, usual.Chains, limitChains, "the most chains in a call")
	addLimit(flags, &l.Unknowns, usual.Unknowns, limitUnknowns, "the most unknowns in a target")
	addLimit(flags, &l.RequestMiB, usual.RequestMiB, "max-request", "the largest request, data included, in `MiB`")
	addLimit(flags, &l.TextKiB, usual.TextKiB, limitText, "the longest model, in `KiB`")
	addLimit(flags, &l.Model.MaxElements, usual.Model.MaxElements, "max-elements", "the most array elements in a model")
	addLimit(flags, &l.Model.MaxNodes, usual.Model.MaxNodes, "max-nodes", "the most nodes in a model")
	addLimit(flags, &l.DiagnosticsMiB, usual.DiagnosticsMiB, limitMemory, "the memory that a call may hold for its statistics, in `MiB`")
	addLimit(flags, &l.CallMiB, usual.CallMiB, limitCallMemory, "all the memory that a call may use, in `MiB`")
}

// AddSharedFlags adds the limits that matter only where calls share a server.
func (l *Limits) AddSharedFlags(flags *pflag.FlagSet) {
	usual := Limits{}.withDefaults()
	addLimit(flags, &l.TotalMiB, 0, limitTotalMemory, "the memory that all calls together may use, in `MiB` (default twice --"+limitCallMemory+")")
	addLimit(flags, &l.Calls, usual.Calls, limitCalls, "the most calls at once")
	addLimit(flags, &l.Rate, usual.Rate, limitRate, "the most calls begun in a second")
	flags.DurationVar(&l.Stall, limitStall, usual.Stall, "drop a caller that takes longer than this to read or send one message")
}

func addLimit(flags *pflag.FlagSet, value *int, usual int, name, usage string) {
	*value = usual
	flags.Var((*limitFlag)(value), name, usage)
}

// limitFlag is a flag that takes only positive numbers.
type limitFlag int

func (f *limitFlag) String() string { return strconv.Itoa(int(*f)) }
func (f *limitFlag) Type() string   { return "N" }

func (f *limitFlag) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return fmt.Errorf("must be a whole number from 1 to %d", math.MaxInt32)
	}
	*f = limitFlag(n)
	return nil
}

func (l Limits) checkChains(chains int) error {
	if chains > l.Chains {
		return &sampler.LimitError{Limit: limitChains, Message: fmt.Sprintf("%d chains are asked for, but at most %d may be", chains, l.Chains)}
	}
	return nil
}

// checkSize refuses an answer that a caller's stub would not accept.
func checkSize(answer proto.Message, advice string) error {
	return checkBytes(proto.Size(answer), advice)
}

func checkBytes(size int, advice string) error {
	if size > wire.MaxMessage {
		return &sampler.LimitError{Limit: "message-size", Message: fmt.Sprintf(
			"the answer would take %.1f MiB, but may take %d; %s", float64(size)/(1<<20), wire.MaxMessage>>20, advice)}
	}
	return nil
}
