package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/names"
)

// requestFlags are the flags that make up a request to sample.
type requestFlags struct {
	request  pb.SampleRequest
	inputs   inputFlags
	maxDraws *uint32
}

func (f *requestFlags) groups() []flagGroup {
	return []flagGroup{
		{"Data and starts", f.inputs.add},
		{"Length of the run", f.addLength},
		{"What to report", f.addOutput},
		{"Sampler", f.addSampling},
	}
}

func (f *requestFlags) addLength(flags *pflag.FlagSet) {
	r := &f.request
	flags.Func("chains", "run `N` chains (default 4)", whole(&r.Chains, 1))
	flags.Func("draws", "keep `N` draws in each chain, after warm-up and thinning (default 1000)", whole(&r.Draws, 1))
	flags.Func("ess", "run until each monitored value has converged, with an effective sample size of `N`", whole(&r.Ess, 1))
	flags.Func("ess-of", "apply --ess only to these `NAMES`", nameList(&r.EssOf))
	flags.Func("max-draws", "give up on --ess at `N` draws in each chain", whole(&f.maxDraws, 1))
	flags.Func("time", "stop after this `TIME`, such as 30s, if nothing has sooner", duration(&r.TimeBudget))
	flags.BoolVar(&r.OpenEnded, "open-ended", false, "run until Ctrl-C")
	flags.Func("warmup", "take `N` warm-up steps (default: as many as needed)", whole(&r.Warmup, 0))
	flags.Func("thin", "keep one step in `N`", whole(&r.Thin, 1))
	flags.Func("seed", "fix the draws with the seed `N` (default: a new one, which is printed)", whole(&r.Seed, 0))
}

func (f *requestFlags) addOutput(flags *pflag.FlagSet) {
	r := &f.request
	flags.Func("monitor", "keep and summarise these `NAMES`, as in 'a,b[2],c[1,2]' (default: the unknowns)", nameList(&r.Monitors))
	flags.Func("summarise", "summarise these `NAMES` without keeping their draws", nameList(&r.Summaries))
	addStatisticsFlags(flags, &r.Estimates, &r.Quantiles)
	flags.Func("marginal", "estimate the marginal density of `NAME` from its full conditionals (repeatable)", nameList(&r.Marginals))
	flags.Func("marginal-grid", "estimate it at these `POINTS`: 1,2,5 or FROM:TO:COUNT", grid(&r.MarginalGrid))
	flags.BoolVar(&r.Criteria, "criteria", false, "report DIC and WAIC")
	flags.BoolVar(&r.LogLikelihood, "log-likelihood", false, "keep the log likelihood of each observation")
	flags.Func("predictive", "keep a replicate of each observation, from the `posterior|prior`", choice(&r.Predictive, "none"))
	flags.BoolVar(&r.Trace, "trace", false, "keep each step's candidate, acceptance probability, outcome and log density")
}

func addStatisticsFlags(flags *pflag.FlagSet, estimates *[]string, quantiles *[]float64) {
	flags.StringArrayVar(estimates, "estimate", nil, "give the mean and Monte Carlo error of an `EXPRESSION` (repeatable)")
	flags.Func("quantiles", "report the quantiles at these `PROBABILITIES` (default 0.05,0.5,0.95)", numbers(quantiles))
}

func (f *requestFlags) addSampling(flags *pflag.FlagSet) {
	r := &f.request
	r.Sampler = addSamplerFlags(flags)
	flags.Func("block", "make a Gibbs `BLOCK`, with any of the settings above: 'a,b; sampler=random-walk; tune' (repeatable)", func(text string) error {
		block, err := parseBlock(text)
		r.Blocks = append(r.Blocks, block)
		return err
	})
	flags.BoolVar(&r.RandomScan, "random-scan", false, "update Gibbs blocks picked at random, not each in its turn")
	flags.Func("without", "turn off these `REWRITES` of a model, which hastings targets lists", nameList(&r.Without))
}

// addSamplerFlags adds the settings that a whole run and a block have in common.
func addSamplerFlags(flags *pflag.FlagSet) *pb.Sampler {
	s := &pb.Sampler{}
	flags.Func("sampler", "the `METHOD`: "+strings.Join(spellings[pb.Method]("auto"), ", "), choice(&s.Method, "auto"))
	flags.Func("proposal", "the `FAMILY` of increments or candidates, or the envelope (default: built for the target)", func(text string) error {
		s.Proposal = &pb.Distribution{Kind: &pb.Distribution_Text{Text: text}}
		return nil
	})
	flags.Func("form", "the `FORM` of a Metropolis-Hastings proposal: "+strings.Join(spellings[pb.Form]("")[1:], ", "), choice(&s.Form, "default"))
	flags.Func("centre", "the fixed point of an autoregressive proposal, as `NUMBERS`", numbers(&s.Centre))
	flags.Func("matrix", "its coefficient: one number, or a matrix of `NUMBERS` by row", numbers(&s.Matrix))
	flags.Func("envelope-constant", "the `C` with target <= C * proposal (default: found)", number(func(c float64) {
		s.Envelope = &pb.Sampler_EnvelopeConstant{EnvelopeConstant: c}
	}))
	flags.Func("log-envelope-constant", "the same, given as its `LOG`", number(func(logC float64) {
		s.Envelope = &pb.Sampler_LogEnvelopeConstant{LogEnvelopeConstant: logC}
	}))
	flags.BoolVar(&s.Transform, "transform", false, "apply --proposal on the unconstrained scale")
	flags.BoolVar(&s.Tune, "tune", false, "let warm-up rescale --proposal's increments")
	flags.Float64Var(&s.TargetAcceptance, "target-acceptance", 0, "the acceptance `RATE` that tuning aims at")
	flags.Float64Var(&s.SliceWidth, "slice-width", 0, "the slice sampler's `WIDTH` (default: tuned)")
	flags.Uint32Var(&s.MaxTreeDepth, "max-tree-depth", 0, "bound a NUTS trajectory at 2^`N` steps")
	flags.Func("metric", "the NUTS `METRIC`: "+strings.Join(spellings[pb.Metric]("auto"), ", "), choice(&s.Metric, "auto"))
	return s
}

// parseBlock reads 'NAMES; setting=value; ...', whose settings are the sampler's flags.
func parseBlock(text string) (*pb.Block, error) {
	parts := strings.Split(text, ";")
	var settings pflag.FlagSet
	block := &pb.Block{Values: names.Split(parts[0]), Sampler: addSamplerFlags(&settings)}
	if len(block.Values) == 0 || strings.Contains(parts[0], "=") {
		return nil, errors.New("must start with the block's unknowns, as in 'a,b; sampler=slice'")
	}
	for _, setting := range parts[1:] {
		name, value, hasValue := strings.Cut(setting, "=")
		name = strings.TrimSpace(name)
		flag := settings.Lookup(name)
		switch {
		case name == "":
			continue
		case flag == nil:
			return nil, fmt.Errorf("%q is not a setting of a sampler; write, for example, sampler=slice", name)
		case !hasValue:
			value = flag.NoOptDefVal
		}
		if err := flag.Value.Set(strings.TrimSpace(value)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return block, nil
}

// build completes the request with the target and the files.
func (f *requestFlags) build(target string, notes io.Writer) (*pb.SampleRequest, error) {
	r := &f.request
	switch {
	case r.Draws != nil && r.Ess != nil:
		return nil, refuse("give --draws or --ess, not both; --max-draws caps a run to an ESS")
	case f.maxDraws != nil && r.Ess == nil:
		return nil, refuse("--max-draws caps a run to an ESS, so it needs --ess; --draws fixes the length")
	case f.maxDraws != nil:
		r.Draws = f.maxDraws
	}
	return r, f.inputs.read(r, target, notes)
}
