// Command rschema reads the API's descriptor set and prints the schema that the R package loads.
//
// RProtoBuf reads only .proto text, and has no standard imports. So the schema is
// one file with no options, and its own Duration. On the wire it is the same.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/jhump/protoreflect/v2/protoprint"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
)

const api = "hastings.v1"

func main() {
	if err := run(os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(in io.Reader, out io.Writer) error {
	encoded, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(encoded, &set); err != nil {
		return err
	}
	merged := &descriptorpb.FileDescriptorProto{Name: new("hastings.proto"), Package: new(api), Syntax: new("proto3")}
	for _, file := range set.File {
		if file.GetPackage() == api || file.GetName() == "google/protobuf/duration.proto" {
			merged.MessageType = append(merged.MessageType, file.MessageType...)
			merged.EnumType = append(merged.EnumType, file.EnumType...)
		}
	}
	strip(merged.MessageType)
	schema, err := protodesc.NewFile(merged, nil)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprint(out, "// Code generated from proto/ by make generate. DO NOT EDIT.\n\n"); err != nil {
		return err
	}
	return (&protoprint.Printer{Compact: true}).PrintProtoFile(schema, out)
}

// strip drops the validation rules, and points fields at the local Duration.
func strip(messages []*descriptorpb.DescriptorProto) {
	for _, message := range messages {
		if !message.GetOptions().GetMapEntry() {
			message.Options = nil
		}
		for _, oneof := range message.OneofDecl {
			oneof.Options = nil
		}
		for _, field := range message.Field {
			field.Options = nil
			if name, standard := strings.CutPrefix(field.GetTypeName(), ".google.protobuf."); standard {
				field.TypeName = new("." + api + "." + name)
			}
		}
		strip(message.NestedType)
	}
}
