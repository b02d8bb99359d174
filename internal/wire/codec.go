package wire

import (
	"fmt"

	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

// BatchBytes is room for a full batch of draws, which then takes one system call to write or read.
const BatchBytes = 144 << 10

// Buffers has a size for a batch. gRPC's own pool has none between 32 KiB and
// 1 MiB, so it would clear a mebibyte for each.
var Buffers = mem.NewTieredBufferPool(1<<8, 1<<12, 1<<14, 1<<15, 1<<16, BatchBytes, 1<<18, 1<<20)

// Codec is gRPC's protobuf codec on [Buffers]. The pool of the original can be
// changed only for a whole process, which a library must not do.
type Codec struct{}

// Name gives the content subtype.
func (Codec) Name() string { return grpcproto.Name }

// Marshal encodes a message.
func (Codec) Marshal(value any) (mem.BufferSlice, error) {
	message, isMessage := value.(proto.Message)
	if !isMessage {
		return nil, fmt.Errorf("%T is not a protobuf message", value)
	}
	buffer := Buffers.Get(proto.Size(message))
	if _, err := (proto.MarshalOptions{UseCachedSize: true}).MarshalAppend((*buffer)[:0], message); err != nil {
		return nil, err
	}
	return mem.BufferSlice{mem.NewBuffer(buffer, Buffers)}, nil
}

// Unmarshal decodes a message.
func (Codec) Unmarshal(data mem.BufferSlice, into any) error {
	message, isMessage := into.(proto.Message)
	if !isMessage {
		return fmt.Errorf("%T is not a protobuf message", into)
	}
	buffer := data.MaterializeToBuffer(Buffers)
	defer buffer.Free()
	return proto.Unmarshal(buffer.ReadOnlyData(), message)
}
