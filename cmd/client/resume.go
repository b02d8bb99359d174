package main

import (
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/outfile"
	"github.com/hastings/hastings/internal/report"
	"github.com/hastings/hastings/internal/statefile"
)

type events = iter.Seq2[*pb.SampleResponse, error]

// resumeFlags say how a run outlives its servers, and this process.
type resumeFlags struct {
	path            *string
	every, patience *durationpb.Duration
	calls           *uint32
	// state is nil without --state.
	state *statefile.File
}

func (r *resumeFlags) add(flags *pflag.FlagSet) {
	flags.Func("state", "save the run in `FILE`; if that holds one already, pick it up or extend it", func(path string) error {
		r.path = &path
		return nil
	})
	flags.Func("checkpoint-every", "the `TIME` between saves of each chain's place (default 1s)", duration(&r.every))
	flags.Func("patience", "try for this `TIME` to resume a run that has lost its server (default 1m)", duration(&r.patience))
	flags.Func("calls", "spread the chains over `N` calls, for a balanced address (default: one for each --server)", whole(&r.calls, 1))
}

// open opens the state file. It returns the files that no output may replace.
func (r *resumeFlags) open(inputs []string) (protected []string, err error) {
	switch {
	case r.path == nil:
		return inputs, nil
	case *r.path == "" || *r.path == "-":
		return nil, refuse("--state needs the name of a file")
	}
	if r.state, err = statefile.Open(*r.path); err != nil {
		return nil, refuse("--state: %w", err)
	}
	return append(inputs, *r.path), nil
}

func (r *resumeFlags) close() error {
	state := r.state
	if r.state = nil; state == nil {
		return nil
	}
	return state.Close()
}

// tidy removes the temporary files that a crash left beside the outputs.
func (r *resumeFlags) tidy(outputs ...*output) error {
	if r.state == nil {
		return nil
	}
	var names, folders []string
	for _, o := range outputs {
		if o.file != nil && o.file.ScratchFolder() != "" {
			names, folders = append(names, filepath.Base(o.file.Name())), append(folders, o.file.ScratchFolder())
		}
	}
	left, err := r.state.SwapScratch(strings.Join(names, " "))
	for name := range strings.FieldsSeq(left) {
		for _, folder := range folders {
			if outfile.IsTemporary(name) {
				_ = os.Remove(filepath.Join(folder, name)) // it is there only after a crash
			}
		}
	}
	return err
}

// configure applies the flags to a client and its request.
func (r *resumeFlags) configure(c *client.Client, embedded bool, request *pb.SampleRequest, stderr io.Writer) error {
	c.Patience, request.CheckpointEvery = r.patience.AsDuration(), r.every
	switch {
	case embedded && (r.calls != nil || r.patience != nil):
		return refuse("--calls and --patience are for other servers, so they need --server")
	case embedded && r.every != nil && r.state == nil:
		return refuse("--checkpoint-every needs --state or --server, as nothing else keeps a checkpoint")
	case embedded:
		c.Patience = -1
	case r.calls != nil:
		c.Calls = int(*r.calls)
	}
	if r.state == nil {
		return nil
	}
	if r.every == nil {
		request.CheckpointEvery = durationpb.New(client.DefaultCheckpointEvery)
	}
	draws, found, err := r.state.Resume(request)
	if err != nil {
		return refuse("--chains: %w", err)
	}
	if found {
		fmt.Fprintf(stderr, "Going on from %s, which holds %d draws in all.\n", report.Plain(*r.path), draws)
	}
	return nil
}

// record passes a run's events through the state file, if there is one.
func (r *resumeFlags) record(run events) events {
	if r.state == nil {
		return run
	}
	return r.state.Record(run)
}

// describeBreak says which chains have lost their server, and where they stand.
func describeBreak(b client.Break) string {
	chains := "chain " + strings.ReplaceAll(strings.Trim(fmt.Sprint(b.Chains), "[]"), " ", ", ")
	if len(b.Chains) > 1 {
		chains = strings.Replace(chains, "chain", "chains", 1)
	}
	place := "before the first draw"
	if least := slices.Min(b.Draws); least > 0 {
		place = fmt.Sprint("after draw ", least)
	}
	return report.Plain(fmt.Sprintf("Resuming %s %s: %s", chains, place, status.Convert(b.Err).Message()))
}
