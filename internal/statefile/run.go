package statefile

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"go.etcd.io/bbolt"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

// mostPending is the number of values that may wait in memory for the next checkpoint.
const mostPending = 1 << 21

// Resume makes a request go on from the saved run, if there is one, and returns
// the number of draws saved. The server checks that it is the same run.
func (f *File) Resume(request *pb.SampleRequest) (draws uint64, found bool, err error) {
	if request.FinalCheckpoints = true; f.run == nil {
		return 0, false, nil
	}
	if request.Chains != nil && *request.Chains != f.run.GetChains() {
		return 0, true, fmt.Errorf("the run in %s has %d chains, not %d", f.path, f.run.GetChains(), *request.Chains)
	}
	if request.Seed == nil {
		request.Seed = f.run.Seed
	}
	request.Chains, request.Received = f.run.Chains, slices.Clone(f.run.Received)
	request.Resume, f.run.Resume = f.run.Resume, nil
	for _, n := range f.run.Received {
		draws += n
	}
	return draws, true, nil
}

// Record saves the events of the request that Resume made. It passes them on as
// those of an unbroken run: the draws saved earlier follow the start.
func (f *File) Record(events iter.Seq2[*pb.SampleResponse, error]) iter.Seq2[*pb.SampleResponse, error] {
	return func(yield func(*pb.SampleResponse, error) bool) {
		for event, err := range events {
			resumed := f.tied
			if err == nil {
				err = f.note(event)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(event, nil) {
				return
			}
			if start := event.GetStart(); start != nil && resumed && !f.replay(len(start.Plan.GetColumns()), yield) {
				return
			}
		}
	}
}

func (f *File) note(event *pb.SampleResponse) error {
	switch e := event.Event.(type) {
	case *pb.SampleResponse_Start:
		if f.run == nil {
			f.run = &pb.SampleRequest{Seed: new(e.Start.Seed), Chains: new(e.Start.Chains), Received: make([]uint64, e.Start.Chains)}
		}
	case *pb.SampleResponse_Draws:
		f.run.Received[e.Draws.Chain-1] += uint64(e.Draws.Count)
		f.pending = append(f.pending, event)
		if f.pendingValues += len(e.Draws.Values.GetValues()); f.pendingValues > mostPending {
			return f.save()
		}
	case *pb.SampleResponse_Checkpoint:
		if f.pending = append(f.pending, event); e.Checkpoint.Chain > 0 {
			f.tied = true
			return f.save()
		}
	}
	return nil
}

// save writes the pending events. Until there is a checkpoint the file does not
// count as holding a run, as nothing could tell which run the draws belong to.
func (f *File) save() error {
	if len(f.pending) == 0 {
		return nil
	}
	defer func() { f.pending, f.pendingValues = nil, 0 }()
	err := f.update(func(tx *bbolt.Tx) error {
		if !f.written {
			// Any draws are those of a run that ended before its first checkpoint.
			for _, name := range [][]byte{checkpointBucket, drawsBucket} {
				if err := empty(tx, name); err != nil {
					return err
				}
			}
		}
		for _, event := range f.pending {
			if err := store(tx, event); err != nil {
				return err
			}
		}
		if !f.tied {
			return nil
		}
		return put(tx.Bucket(runBucket), requestKey, f.run)
	})
	f.written = true
	return err
}

func empty(tx *bbolt.Tx, bucket []byte) error {
	if err := tx.DeleteBucket(bucket); err != nil {
		return err
	}
	_, err := tx.CreateBucket(bucket)
	return err
}

func store(tx *bbolt.Tx, event *pb.SampleResponse) error {
	if checkpoint := event.GetCheckpoint(); checkpoint != nil {
		return put(tx.Bucket(checkpointBucket), key(uint64(checkpoint.Chain)), checkpoint)
	}
	batches := tx.Bucket(drawsBucket)
	n, err := batches.NextSequence()
	return errors.Join(err, put(batches, key(n), event.GetDraws()))
}

// replay yields the saved draws, and reports whether the caller wants more.
func (f *File) replay(width int, yield func(*pb.SampleResponse, error) bool) bool {
	seen := make([]uint64, len(f.run.Received))
	for n := uint64(1); !slices.Equal(seen, f.run.Received); n++ {
		d := &pb.Draws{}
		err := f.guard(func() error {
			err := f.db.View(func(tx *bbolt.Tx) error { return decode(tx.Bucket(drawsBucket).Get(key(n)), d) })
			if k := int(d.Chain) - 1; err == nil && (k < 0 || k >= len(seen) || d.Iteration != seen[k]+1 || len(d.Values.GetValues()) != int(d.Count)*width) {
				return errDamaged
			}
			return err
		})
		if err != nil {
			yield(nil, err)
			return false
		}
		seen[d.Chain-1] += uint64(d.Count)
		if !yield(&pb.SampleResponse{Event: &pb.SampleResponse_Draws{Draws: d}}, nil) {
			return false
		}
	}
	return true
}
