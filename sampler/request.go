package sampler

import "fmt"

// Request is what a caller asks of a target. Its zero value asks for the defaults.
//
// Values are named as in a model: a, b[2], c[1,2], d[2:4,].
type Request struct {
	// Move chooses the sampler.
	Move Move
	// Blocks divides the unknowns for Gibbs sampling. Those that no block names
	// get the updates that they would have had anyway.
	Blocks []Block
	// RandomScan updates blocks picked at random, not each in its turn.
	RandomScan bool
	// Warmup fixes the number of warm-up steps. If nil, they last as long as needed.
	Warmup *int
	// Starts gives start values: one set for all chains, or one for each.
	Starts []map[string]Array
	// Without names the rewrites of a model that must not be used.
	Without []string

	// Monitors names the values to send and summarise. If it and Summaries are
	// both empty, they are the unknowns, less large discrete arrays.
	Monitors []string
	// Summaries names values to summarise without sending their draws.
	Summaries []string
	// Marginals names values whose marginal density is to be estimated.
	Marginals []string
	// Extras names values that the caller of Plan needs to compute columns of its own.
	Extras []string
	// LogLikelihood sends the log likelihood of each observation.
	LogLikelihood bool
	// Criteria asks for DIC and WAIC.
	Criteria bool
	// Predictive sends a replicate of each observation.
	Predictive Predictive
}

// CheckSampler refuses settings that are out of range, or that the sampler would ignore.
func (r Request) CheckSampler() error {
	switch {
	case len(r.Blocks) > 0 && !r.Move.is(Auto, Gibbs):
		return Refuse("blocks", "blocks are for gibbs, and the sampler is %v", r.Move.Method)
	case r.RandomScan && !r.Move.is(Auto, Gibbs):
		return Refuse("random_scan", "a random scan is for gibbs, and the sampler is %v", r.Move.Method)
	}
	return r.Move.Check()
}

// Block is a set of unknowns that Gibbs sampling updates together.
type Block struct {
	Values []string
	// Move chooses the block's kernel. Direct asks for an exact draw from the
	// full conditional, and Auto takes one where it exists.
	Move Move
}

// Predictive says what replicates of the observations are conditioned on.
type Predictive int

// The predictive distributions.
const (
	NoPredictive Predictive = iota
	PosteriorPredictive
	PriorPredictive // the observations are ignored, for every value of the run
)

// Array is a scalar or an array of numbers. NaN marks a missing element.
type Array struct {
	Dims   []int     // empty for a scalar
	Values []float64 // by row: the last index runs fastest
}

// InputError says why a request cannot be honoured as it stands.
type InputError struct {
	Field   string // the part of the request at fault, such as "proposal"
	Message string
}

func (e *InputError) Error() string { return e.Field + ": " + e.Message }

// Refuse returns an [InputError].
func Refuse(field, format string, args ...any) error {
	return &InputError{Field: field, Message: fmt.Sprintf(format, args...)}
}

// LimitError says that a request is larger than a stated limit allows.
type LimitError struct {
	Limit   string // the limit's name, such as "max-elements"
	Message string
}

func (e *LimitError) Error() string { return fmt.Sprintf("%s (limit %s)", e.Message, e.Limit) }
