package service

import (
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hastings/hastings/internal/wire"
	"github.com/hastings/hastings/sampler"
)

// codec can leave a message encoded.
type codec struct{ wire.Codec }

// encodedMessage is a message as it arrived. Its receiver frees it.
type encodedMessage struct{ mem.Buffer }

func (c codec) Unmarshal(data mem.BufferSlice, into any) error {
	if encoded, wanted := into.(*encodedMessage); wanted {
		encoded.Buffer = data.MaterializeToBuffer(wire.Buffers)
		return nil
	}
	return c.Codec.Unmarshal(data, into)
}

// The bytes that the parts of a decoded message take, and what is first made of them.
const (
	messageBytes = 160
	fieldBytes   = 32
)

// maxNesting leaves room for distributions nested as deeply as package dist allows.
const maxNesting = 64

var errMalformed = sampler.Refuse("request", "is not a valid protobuf message of the method's type")

// decodedSize estimates, without allocating, the memory that a message will take
// once decoded. Two bytes on the wire can become a hundred.
func decodedSize(encoded []byte, of protoreflect.MessageDescriptor, depth int) (int, error) {
	if depth > maxNesting {
		return 0, sampler.Refuse("request", "its messages nest more than %d deep", maxNesting)
	}
	size := messageBytes
	for len(encoded) > 0 {
		number, kind, length := protowire.ConsumeField(encoded)
		if length < 0 {
			return 0, errMalformed
		}
		size += fieldBytes
		switch field := of.Fields().ByNumber(number); {
		case field == nil || kind != protowire.BytesType:
			size += length
		case field.Message() != nil:
			_, _, tag := protowire.ConsumeTag(encoded)
			content, _ := protowire.ConsumeBytes(encoded[tag:])
			inner, err := decodedSize(content, field.Message(), depth+1)
			if err != nil {
				return 0, err
			}
			size += inner
		case field.Kind() == protoreflect.DoubleKind, field.Kind() == protoreflect.StringKind, field.Kind() == protoreflect.BytesKind:
			size += length
		default: // packed integers, which may take one byte each
			size += 8 * length
		}
		encoded = encoded[length:]
	}
	return size, nil
}
