package service

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"time"

	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/sampler"
)

// A checkpoint's state is a header, the name of its arithmetic, the numbers of a
// [sampler.Snapshot] and a CRC-32 of all those. Every number is little-endian.
// The CRC catches accidents only, so nothing here trusts what passes it.
type checkpointHeader struct {
	Magic          [4]byte
	Version        uint16
	ArithmeticSize uint16
	Chain          uint32
	Draws          uint64
	Identity       identity
}

const (
	checkpointVersion = 1
	checkpointMagic   = "HSTC"
	checkpointPiece   = 1 << 20
	// checkpointPace keeps a call's periodic checkpoints to 8 MB a second.
	checkpointPace = time.Microsecond
)

// packCheckpoint ties a snapshot to its run.
func packCheckpoint(s *sampler.Snapshot, run identity) *pb.Checkpoint {
	header := checkpointHeader{
		Magic: [4]byte([]byte(checkpointMagic)), Version: checkpointVersion, ArithmeticSize: uint16(len(s.Arithmetic)),
		Chain: uint32(s.Chain + 1), Draws: uint64(s.Draws), Identity: run,
	}
	state := make([]byte, 0, binary.Size(header)+len(s.Arithmetic)+8*len(s.State)+crc32.Size)
	state = appendFixed(append(appendFixed(state, header), s.Arithmetic...), s.State)
	state = binary.LittleEndian.AppendUint32(state, crc32.ChecksumIEEE(state))
	return &pb.Checkpoint{Chain: header.Chain, Draws: header.Draws, State: slices.Collect(slices.Chunk(state, checkpointPiece))}
}

// appendFixed appends the encoding of numbers, or of a struct of them.
func appendFixed(dst []byte, value any) []byte {
	dst, _ = binary.Append(dst, binary.LittleEndian, value) // which fails only for other types
	return dst
}

// unpackCheckpoint checks that a checkpoint is whole, and belongs to this run and chain.
func unpackCheckpoint(c *pb.Checkpoint, run identity) (*sampler.Snapshot, error) {
	owner := fmt.Sprint("chain ", c.Chain)
	if c.Chain == 0 {
		owner = "the stop rule"
	}
	refuse := func(format string, args ...any) (*sampler.Snapshot, error) {
		return nil, sampler.Refuse("resume", "the checkpoint of %s %s", owner, fmt.Sprintf(format, args...))
	}
	state := bytes.Join(c.State, nil)
	if !bytes.HasPrefix(state, []byte(checkpointMagic)) || len(state) < len(checkpointMagic)+2 {
		return refuse("is not one that a Hastings server sent")
	}
	if version := binary.LittleEndian.Uint16(state[len(checkpointMagic):]); version != checkpointVersion {
		return refuse("has format version %d, but this server reads version %d", version, checkpointVersion)
	}
	var header checkpointHeader
	body, sum := state[:len(state)-crc32.Size], state[len(state)-crc32.Size:]
	used, err := binary.Decode(body, binary.LittleEndian, &header)
	numbers := len(body) - used - int(header.ArithmeticSize)
	switch {
	case err != nil, crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(sum), numbers < 0, numbers%8 != 0, header.Draws > math.MaxInt:
		return refuse("is damaged or cut short")
	case header.Identity != run:
		return refuse("is from another run: %s", header.Identity.differences(run))
	case header.Chain != c.Chain || header.Draws != c.Draws:
		return refuse("at draw %d was taken of chain %d at draw %d", c.Draws, header.Chain, header.Draws)
	}
	s := &sampler.Snapshot{
		Chain: int(c.Chain) - 1, Draws: int(c.Draws),
		Arithmetic: string(body[used:][:header.ArithmeticSize]), State: make([]float64, numbers/8),
	}
	_, err = binary.Decode(body[len(body)-numbers:], binary.LittleEndian, s.State)
	return s, err
}

// unpackResumption adds to the options what the request says of checkpoints and parts.
func unpackResumption(r *pb.SampleRequest, run identity, options *sampler.Options) error {
	if r.Seed == nil && len(r.Resume)+len(r.Received)+len(r.Part.GetChains()) > 0 {
		return sampler.Refuse("seed", "must be given to resume a run, or to run a part of one; the start event has it")
	}
	if len(r.Resume) > options.Chains+1 {
		return sampler.Refuse("resume", "there are %d checkpoints for %d chains; send the latest of each", len(r.Resume), options.Chains)
	}
	options.CheckpointEvery, options.FinalSnapshots = r.CheckpointEvery.AsDuration(), r.FinalCheckpoints
	options.CheckpointPace = checkpointPace
	for _, checkpoint := range r.Resume {
		snapshot, err := unpackCheckpoint(checkpoint, run)
		if err != nil {
			return err
		}
		options.Resume = append(options.Resume, snapshot)
	}
	for _, count := range r.Received {
		options.Received = append(options.Received, int(min(count, math.MaxInt)))
	}
	if r.Part != nil {
		options.Part = &sampler.Part{}
		for _, chain := range r.Part.Chains {
			options.Part.Chains = append(options.Part.Chains, int(chain)-1)
		}
	}
	return nil
}

// arithmeticWarnings says so if a checkpoint comes from a server that rounds differently.
func arithmeticWarnings(resume []*sampler.Snapshot) []string {
	for _, s := range resume {
		if s.Arithmetic != sampler.Arithmetic() {
			return []string{fmt.Sprintf("This server's arithmetic (%q) is not that of the checkpoints (%.80q). "+
				"The chains go on validly, but not as they would have there.", sampler.Arithmetic(), s.Arithmetic)}
		}
	}
	return nil
}

// drain tells a run when to send its checkpoints and end, as the server stops. One
// that asked for checkpoints is told at once. Any other first has half the grace
// period in which to finish.
func (s *samplerService) drain(options sampler.Options) (signal <-chan struct{}, forget func() bool) {
	wait := s.grace / 2
	if options.CheckpointEvery > 0 {
		wait = 0
	}
	drain := make(chan struct{})
	return drain, context.AfterFunc(s.draining, func() { time.AfterFunc(wait, func() { close(drain) }) })
}
