package service

import (
	"context"
	"fmt"

	"github.com/hastings/hastings/sampler"
)

const (
	// syntaxBytes is what a byte of a model can become once parsed, and numeralBytes a byte of a distribution.
	syntaxBytes  = 128
	numeralBytes = 32
	// parameterCopies counts a family's parameters as unpacked, factorised and inverted.
	parameterCopies = 4
	// columnBytes is what a column takes in the start event, the diagnostics and the summary.
	columnBytes = 1 << 10
)

// chargeText prices a model, or expressions in its language, before it is parsed.
func (l Limits) chargeText(ctx context.Context, texts ...string) error {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	if size > l.TextKiB<<10 {
		return &sampler.LimitError{Limit: limitText, Message: fmt.Sprintf(
			"%d KiB of model text is given, but at most %d KiB may be; numbers belong in the data", (size+1023)>>10, l.TextKiB)}
	}
	return sampler.Charge(ctx, syntaxBytes*size)
}

// chargeRun checks a planned run, and prices it before any chain is built.
func (l Limits) chargeRun(ctx context.Context, plan *sampler.Plan, options sampler.Options) error {
	if dim := sampler.CountUnknowns(plan); dim > l.Unknowns {
		return &sampler.LimitError{Limit: limitUnknowns, Message: fmt.Sprintf("the target has %d unknowns, but may have %d", dim, l.Unknowns)}
	}
	bytes, err := options.Bytes(plan)
	if err != nil {
		return err
	}
	return sampler.Charge(ctx, bytes+columnBytes*len(plan.Columns))
}
