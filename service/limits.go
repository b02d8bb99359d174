package service

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/spf13/pflag"
	"google.golang.org/protobuf/proto"

	"github.com/hastings/hastings/diag"
	"github.com/hastings/hastings/internal/wire"
	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/sampler"
)

// Limits bounds what one call may ask for. A zero takes the default.
type Limits struct {
	// Chains is the most chains in a call.
	Chains int
	// RequestMiB is the size of the largest request, data included.
	RequestMiB int
	// DiagnosticsMiB bounds the memory that a call holds for its statistics.
	DiagnosticsMiB int
	// Model bounds the size of a compiled model.
	Model model.Limits
}

// The names of the limits, which are also their flags.
const (
	limitChains = "max-chains"
	limitMemory = "diagnostics-memory"
)

func (l Limits) withDefaults() Limits {
	l.Chains = cmp.Or(l.Chains, 1024)
	l.RequestMiB = cmp.Or(l.RequestMiB, 512)
	l.DiagnosticsMiB = cmp.Or(l.DiagnosticsMiB, diag.DefaultMemory>>20)
	l.Model.MaxElements = cmp.Or(l.Model.MaxElements, model.DefaultMaxElements)
	l.Model.MaxNodes = cmp.Or(l.Model.MaxNodes, model.DefaultMaxNodes)
	return l
}

// AddFlags lets a command set the limits, under the names that errors give them.
func (l *Limits) AddFlags(flags *pflag.FlagSet) {
	*l = l.withDefaults()
	add := func(value *int, name, usage string) { flags.Var((*limitFlag)(value), name, usage) }
	add(&l.Chains, limitChains, "the most chains in a call")
	add(&l.RequestMiB, "max-request", "the largest request, data included, in `MiB`")
	add(&l.DiagnosticsMiB, limitMemory, "the memory that a call may hold for its statistics, in `MiB`")
	add(&l.Model.MaxElements, "max-elements", "the most array elements in a model")
	add(&l.Model.MaxNodes, "max-nodes", "the most nodes in a model")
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
