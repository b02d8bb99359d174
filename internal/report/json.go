package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/hastings/hastings/gen/hastings/v1"
)

// JSON writes a message in protobuf's JSON form, with the API's own field names.
func JSON(w io.Writer, message proto.Message) error { return writeJSON(w, asJSON{message}) }

// SummaryJSON writes an object with a run's start, if there is one, and its summary.
func SummaryJSON(w io.Writer, start *pb.Start, summary *pb.Summary) error {
	object := map[string]asJSON{"summary": {summary}}
	if start != nil {
		object["start"] = asJSON{start}
	}
	return writeJSON(w, object)
}

type asJSON struct{ message proto.Message }

func (m asJSON) MarshalJSON() ([]byte, error) {
	return protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(m.message)
}

// writeJSON lays the text out afresh, as protojson varies its spaces on purpose,
// and escapes what a terminal would act on or hide.
func writeJSON(w io.Writer, value any) error {
	var text, escaped bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range text.String() {
		if r == '\n' || unicode.IsGraphic(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	_, err := escaped.WriteTo(w)
	return err
}
