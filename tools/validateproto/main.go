// Command validateproto prints buf/validate/validate.proto from the descriptors
// in protovalidate's Go module, so that buf can compile the API without its registry.
package main

import (
	"log"
	"os"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"github.com/jhump/protoreflect/v2/protoprint"
)

func main() {
	var printer protoprint.Printer
	if err := printer.PrintProtoFile(validate.File_buf_validate_validate_proto, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
