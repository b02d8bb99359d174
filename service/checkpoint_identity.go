package service

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/sampler"
)

// identity is all of a request that a checkpoint rests on. It is kept in parts,
// so that a refusal can say which one differs.
type identity struct {
	Seed, Thin uint64
	Warmup     int64 // or -1 if it is left open
	// The rest are digests.
	Target, Data, Sampler, Starts, Values uint64
}

// identify takes the request's word for everything, and so needs no plan.
func identify(r *pb.SampleRequest, options sampler.Options) identity {
	id := identity{Seed: options.Seed, Thin: uint64(options.Thin), Warmup: -1}
	if r.Warmup != nil {
		id.Warmup = int64(*r.Warmup)
	}
	target := &pb.Target{Kind: r.Target.GetKind()}
	if model := r.Target.GetModel(); model != nil {
		target.Kind = &pb.Target_Model{Model: &pb.Model{Text: model.Text}} // the file may be renamed
	}
	id.Target = digestMessage(target)
	id.Data = digest(func(h hash.Hash) { writeArrays(h, r.Target.GetData()) })
	id.Starts = digest(func(h hash.Hash) {
		for _, start := range r.Starts {
			writeArrays(h, start.GetValues())
		}
	})
	settings := &pb.SampleRequest{Blocks: r.Blocks, RandomScan: r.RandomScan, Without: slices.Sorted(slices.Values(r.Without))}
	if proto.Size(r.Sampler) > 0 {
		settings.Sampler = r.Sampler
	}
	id.Sampler = digestMessage(settings)
	id.Values = digestMessage(&pb.SampleRequest{
		Monitors: r.Monitors, Summaries: r.Summaries, Estimates: r.Estimates, Marginals: r.Marginals,
		LogLikelihood: r.LogLikelihood, Predictive: r.Predictive, Criteria: r.Criteria, Trace: r.Trace,
	})
	return id
}

func digest(write func(hash.Hash)) uint64 {
	h := sha256.New()
	write(h)
	return binary.LittleEndian.Uint64(h.Sum(nil))
}

func digestMessage(m proto.Message) uint64 {
	encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(m) // it has just been decoded
	return digest(func(h hash.Hash) { h.Write(encoded) })
}

// writeArrays makes no copy of the values, which may be many.
func writeArrays(h hash.Hash, arrays map[string]*pb.Array) {
	fmt.Fprintln(h, len(arrays))
	var buffer []byte
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		array := arrays[name]
		fmt.Fprintf(h, "%q %d %d\n", name, array.GetDims(), len(array.GetValues()))
		for values := range slices.Chunk(array.GetValues(), 4096) {
			buffer = appendFixed(buffer[:0], values)
			h.Write(buffer)
		}
	}
}

// differences says in words how a request departs from the run that this identifies.
func (was identity) differences(now identity) string {
	warmup := func(id identity) string {
		if id.Warmup < 0 {
			return "left open"
		}
		return fmt.Sprint(id.Warmup)
	}
	var found []string
	for _, part := range []struct {
		differs bool
		words   string
	}{
		{was.Target != now.Target, "the target differs"},
		{was.Data != now.Data, "the data differ"},
		{was.Sampler != now.Sampler, "the sampler's settings differ"},
		{was.Starts != now.Starts, "the start values differ"},
		{was.Seed != now.Seed, fmt.Sprintf("the seed was %d, not %d", was.Seed, now.Seed)},
		{was.Warmup != now.Warmup, fmt.Sprintf("the warm-up was %s, not %s", warmup(was), warmup(now))},
		{was.Thin != now.Thin, fmt.Sprintf("the thinning was %d, not %d", was.Thin, now.Thin)},
		{was.Values != now.Values, "the values asked for differ (monitors, summaries, estimates, marginals, log likelihood, replicates, criteria or trace)"},
	} {
		if part.differs {
			found = append(found, part.words)
		}
	}
	return strings.Join(found, "; ")
}
