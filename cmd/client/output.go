package main

import (
	"io"
	"os"

	"github.com/hastings/hastings/internal/outfile"
)

// output is a file that appears whole or not at all, or else standard output.
// Its zero value is no file.
type output struct {
	path     string
	out      io.Writer
	isStdout bool
	file     *outfile.File // unless isStdout
}

// createOutput starts the file that a flag names, which must not be one of the inputs.
func createOutput(flag, path string, inputs []string, stdout io.Writer) (output, error) {
	switch {
	case path == "":
		return output{}, refuse("%s needs the name of a file", flag)
	case path == "-" || leadsTo(path, stdout):
		return output{path: path, out: stdout, isStdout: true}, nil
	}
	file, err := outfile.Create(path, inputs)
	if err != nil {
		return output{}, refusal{err}
	}
	return output{path: path, out: file, file: file}, nil
}

// leadsTo reports whether a path, such as /dev/stdout, is the file that w writes.
// The null device does not count, as nothing written there can be spoilt.
func leadsTo(path string, w io.Writer) bool {
	file, isFile := w.(*os.File)
	if !isFile || path == os.DevNull {
		return false
	}
	open, err := file.Stat()
	named, namedErr := os.Stat(path)
	return err == nil && namedErr == nil && os.SameFile(open, named)
}

func (o *output) clashesWith(other *output) bool {
	return o.isStdout && other.isStdout || o.file != nil && other.file != nil && o.file.Replaces(other.file)
}

// finish puts the file in place, unless writing it failed.
func (o *output) finish(err error) error {
	if err == nil && o.file != nil {
		err = o.file.Commit()
	}
	return outfile.Blame(o.path, err)
}

// discard removes the file, unless finish has put it in place.
func (o *output) discard() {
	if o.file != nil {
		o.file.Discard()
	}
}
