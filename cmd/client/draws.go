package main

import (
	"io"
	"os"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/drawcsv"
	"github.com/hastings/hastings/internal/outfile"
)

// drawsFile is where --out sends the draws. Its zero value drops them.
type drawsFile struct {
	path     string
	out      io.Writer
	isStdout bool
	file     *outfile.File // unless isStdout
	csv      *drawcsv.Writer
}

func createDrawsFile(path string, inputs []string, stdout io.Writer) (drawsFile, error) {
	switch {
	case path == "":
		return drawsFile{}, refuse("--out needs the name of a file")
	case path == "-" || leadsTo(path, stdout):
		return drawsFile{path: path, out: stdout, isStdout: true}, nil
	}
	file, err := outfile.Create(path, inputs)
	if err != nil {
		return drawsFile{}, refusal{err}
	}
	return drawsFile{path: path, out: file, file: file}, nil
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

func (d *drawsFile) begin(start *pb.Start) (err error) {
	if d.out == nil {
		return nil
	}
	scratch := ""
	if d.file != nil {
		scratch = d.file.ScratchFolder()
	}
	d.csv, err = drawcsv.NewWriter(d.out, client.Columns(start), int(start.Chains), scratch)
	return outfile.Blame(d.path, err)
}

func (d *drawsFile) write(draws *pb.Draws) error {
	if d.csv == nil {
		return nil
	}
	return outfile.Blame(d.path, d.csv.Write(int(draws.Chain-1), int(draws.Count), draws.Values.GetValues()))
}

// commit completes the file and puts it in place.
func (d *drawsFile) commit() (err error) {
	if d.csv != nil {
		err = d.csv.Finish()
	}
	if err == nil && d.file != nil {
		err = d.file.Commit()
	}
	return outfile.Blame(d.path, err)
}

// discard removes all that commit has not put in place.
func (d *drawsFile) discard() {
	if d.csv != nil {
		d.csv.Close()
	}
	if d.file != nil {
		d.file.Discard()
	}
}
