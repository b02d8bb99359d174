package main

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"google.golang.org/grpc/status"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/htmlreport"
)

// truthPatience bounds the wait for a true density. The page does without it after that.
const truthPatience = 30 * time.Second

// pageFile is where --report sends its page. Without that flag it does nothing.
type pageFile struct {
	output
	asked bool
	run   htmlreport.Run
	// target is kept only while it may be univariate, as its data may be large.
	target *pb.Target
}

func (p *pageFile) addFlag(flags *pflag.FlagSet) {
	flags.Func("report", "write the verdict, the summary and plots to an HTML `FILE`", func(path string) error {
		p.path, p.asked = path, true
		return nil
	})
}

// create starts the file, so that a bad path is refused before the run.
func (p *pageFile) create(inputs []string, draws *output, stdout io.Writer) (err error) {
	if !p.asked {
		return nil
	}
	if p.output, err = createOutput("--report", p.path, inputs, stdout); err == nil && p.clashesWith(draws) {
		p.discard()
		return refuse("--report and --out both name %s; give each a file of its own", p.path)
	}
	return err
}

func (p *pageFile) describe(target string, data []string, request *pb.SampleRequest) {
	if p.run.Title = target; request.Target.GetModel() != nil {
		p.run.Title = filepath.Base(target)
	}
	if len(data) > 0 {
		p.run.Title += " with " + strings.Join(baseNames(data), ", ")
	}
	// Evaluate knows the posterior only.
	if p.asked && request.Predictive != pb.Predictive_PREDICTIVE_PRIOR {
		p.target = request.Target
	}
}

func (p *pageFile) begin(start *pb.Start) {
	if !p.asked {
		return
	}
	p.run.Start, p.run.Record = start, htmlreport.NewRecord(start.Plan.GetColumns(), int(start.Chains))
	unknowns := slices.DeleteFunc(slices.Clone(start.Plan.GetVariables()), func(v *pb.Variable) bool {
		return v.Kind != pb.VariableKind_VARIABLE_KIND_UNKNOWN
	})
	if len(unknowns) != 1 || slices.ContainsFunc(unknowns[0].Dims, func(n uint32) bool { return n != 1 }) {
		p.target = nil
	} else if p.run.TruthOf = unknowns[0].Name; len(unknowns[0].Dims) > 0 {
		p.run.TruthOf += "[1" + strings.Repeat(",1", len(unknowns[0].Dims)-1) + "]"
	}
}

func (p *pageFile) add(draws *pb.Draws) {
	if p.asked {
		p.run.Record.Add(draws)
	}
}

// commit writes the page, even after an interrupt, and puts it in place.
func (p *pageFile) commit(ctx context.Context, server *client.Client, summary *pb.Summary) error {
	if !p.asked {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), truthPatience)
	defer cancel()
	if p.run.Summary = summary; p.target != nil {
		p.run.Truth = func(points []float64) ([]float64, error) {
			request := &pb.EvaluateRequest{Target: p.target}
			for i := range points {
				request.Points = append(request.Points, &pb.Vector{Values: points[i : i+1]})
			}
			response, err := server.Evaluate(ctx, request)
			if err != nil {
				return nil, errors.New(status.Convert(err).Message())
			}
			return response.LogDensities, nil
		}
	}
	return p.finish(htmlreport.Write(p.out, &p.run))
}
