// Package statefile keeps a run's draws and checkpoints on disk, so that the run
// can be picked up after a crash, or extended.
//
// The file is a bbolt database. Every change is a transaction, so a kill or a
// loss of power at any moment leaves the state before it or the state after.
package statefile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"runtime/debug"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
	"google.golang.org/protobuf/proto"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

const version = "1"

// The buckets, and the keys of the first. Each message is stored with a checksum.
var (
	runBucket        = []byte("hastings")
	checkpointBucket = []byte("checkpoints") // the latest of each chain
	drawsBucket      = []byte("draws")       // batches, in the order that they came

	versionKey = []byte("version")
	// requestKey holds the seed, the chains and the draws received, as the fields of a request.
	requestKey = []byte("request")
	scratchKey = []byte("scratch")
)

var (
	errForeign = errors.New("it is not a state file")
	errDamaged = errors.New("it is damaged")
)

// File is an open state file, which no other process can open.
type File struct {
	path string
	db   *bbolt.DB
	// run says how to go on from the file and the pending events. It is nil until a run has started.
	run *pb.SampleRequest
	// tied means that the file has a checkpoint, by which a server can tell if a request is of another run.
	tied bool
	// written means that the file's draws are this run's, and created that Open made it.
	written, created bool
	pending          []*pb.SampleResponse
	pendingValues    int
}

// Open opens a state file, or creates it.
func Open(path string) (*File, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot use %s: it is not a regular file", path)
	}
	f := &File{path: path, created: err != nil}
	err = f.guard(func() (err error) {
		// The wait is for a process that has just been killed.
		if f.db, err = bbolt.Open(path, 0o666, &bbolt.Options{Timeout: time.Second}); err != nil {
			return err
		}
		return f.db.View(f.load)
	})
	if err != nil {
		if f.db != nil {
			_ = f.db.Close()
		}
		return nil, err
	}
	return f, nil
}

// guard names the file in an error. bbolt trusts what it maps, so damage can show as a fault.
func (f *File) guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch failure, ofPath := errors.AsType[*os.PathError](err); {
		case recover() != nil, errors.Is(err, bolterrors.ErrChecksum):
			err = errDamaged
		case errors.Is(err, bolterrors.ErrTimeout):
			err = errors.New("another process is using it")
		case errors.Is(err, bolterrors.ErrInvalid), errors.Is(err, bolterrors.ErrVersionMismatch):
			err = errForeign
		case ofPath:
			err = failure.Err
		}
		if err != nil {
			err = fmt.Errorf("cannot use %s: %w", f.path, err)
		}
	}()
	return work()
}

func (f *File) load(tx *bbolt.Tx) error {
	about := tx.Bucket(runBucket)
	if about == nil {
		return tx.ForEach(func([]byte, *bbolt.Bucket) error { return errForeign })
	}
	if found := string(about.Get(versionKey)); found != version {
		return fmt.Errorf("it has format version %.10q, but this program reads version %s", found, version)
	}
	if about.Get(requestKey) == nil {
		return nil
	}
	f.run, f.tied, f.written = &pb.SampleRequest{}, true, true
	if err := decode(about.Get(requestKey), f.run); err != nil {
		return err
	}
	if f.run.Seed == nil || len(f.run.Received) != int(f.run.GetChains()) {
		return errDamaged
	}
	return tx.Bucket(checkpointBucket).ForEach(func(_, value []byte) error {
		checkpoint := &pb.Checkpoint{}
		f.run.Resume = append(f.run.Resume, checkpoint)
		return decode(value, checkpoint)
	})
}

// update changes the file in one transaction.
func (f *File) update(change func(tx *bbolt.Tx) error) error {
	return f.guard(func() error {
		return f.db.Update(func(tx *bbolt.Tx) error {
			for _, name := range [][]byte{runBucket, checkpointBucket, drawsBucket} {
				if _, err := tx.CreateBucketIfNotExists(name); err != nil {
					return err
				}
			}
			return errors.Join(tx.Bucket(runBucket).Put(versionKey, []byte(version)), change(tx))
		})
	})
}

// SwapScratch notes the names of this process's temporary files, and returns what
// the last one noted, so that those a crash left behind can be removed.
func (f *File) SwapScratch(names string) (before string, err error) {
	err = f.update(func(tx *bbolt.Tx) error {
		before = string(tx.Bucket(runBucket).Get(scratchKey))
		return tx.Bucket(runBucket).Put(scratchKey, []byte(names))
	})
	return before, err
}

// Close saves what is pending. It removes a file that it made and has no run in.
func (f *File) Close() error {
	err := errors.Join(f.save(), f.db.Close())
	if f.created && !f.tied {
		return errors.Join(err, os.Remove(f.path))
	}
	return err
}

func put(bucket *bbolt.Bucket, key []byte, message proto.Message) error {
	value, err := proto.MarshalOptions{}.MarshalAppend(make([]byte, 0, proto.Size(message)+crc32.Size), message)
	if err != nil {
		return err
	}
	return bucket.Put(key, binary.LittleEndian.AppendUint32(value, crc32.ChecksumIEEE(value)))
}

func decode(value []byte, message proto.Message) error {
	end := len(value) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(value[:end]) != binary.LittleEndian.Uint32(value[end:]) || proto.Unmarshal(value[:end], message) != nil {
		return errDamaged
	}
	return nil
}

// key sorts as its number does.
func key(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }
