package wire

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// MaxMessage is the size in bytes that gRPC stubs accept by default.
const MaxMessage = 4 << 20

// Split cuts a message into pieces of about size bytes, which [proto.Merge] puts
// back together. It cuts only lists, and only between their elements. The
// pieces share those elements with the message.
func Split[M proto.Message](message M, size int) []M {
	if proto.Size(message) <= size {
		return []M{message}
	}
	var pieces []M
	for _, piece := range split(message.ProtoReflect(), size) {
		if proto.Size(piece.Interface()) > 0 {
			pieces = append(pieces, piece.Interface().(M))
		}
	}
	return pieces
}

// split puts the message's scalars in the first piece, and each list and each
// inner message in pieces of their own.
func split(message protoreflect.Message, size int) []protoreflect.Message {
	pieces := []protoreflect.Message{message.New()}
	next := func() protoreflect.Message {
		pieces = append(pieces, message.New())
		return pieces[len(pieces)-1]
	}
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.IsList():
			var part protoreflect.List
			for i, room := 0, 0; i < value.List().Len(); i++ {
				element := value.List().Get(i)
				need := elementSize(field, element)
				if need > room {
					part, room = next().Mutable(field).List(), size
				}
				part.Append(element)
				room -= need
			}
		case field.Message() != nil && !field.IsMap():
			for _, inner := range split(value.Message(), size) {
				next().Set(field, protoreflect.ValueOfMessage(inner))
			}
		default:
			pieces[0].Set(field, value)
		}
		return true
	})
	return pieces
}

// elementSize bounds the bytes that one element adds to a list.
func elementSize(field protoreflect.FieldDescriptor, element protoreflect.Value) int {
	tag := protowire.SizeTag(field.Number())
	switch field.Kind() {
	case protoreflect.MessageKind:
		return tag + protowire.SizeBytes(proto.Size(element.Message().Interface()))
	case protoreflect.StringKind:
		return tag + protowire.SizeBytes(len(element.String()))
	case protoreflect.BytesKind:
		return tag + protowire.SizeBytes(len(element.Bytes()))
	}
	return protowire.SizeVarint(1<<64 - 1)
}
