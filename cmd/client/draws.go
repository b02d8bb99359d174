package main

import (
	"io"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/drawcsv"
	"github.com/hastings/hastings/internal/outfile"
)

// drawsFile is where --out sends the draws. Its zero value drops them.
type drawsFile struct {
	output
	csv *drawcsv.Writer
}

func createDrawsFile(path string, inputs []string, stdout io.Writer) (drawsFile, error) {
	out, err := createOutput("--out", path, inputs, stdout)
	return drawsFile{output: out}, err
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
	return d.finish(err)
}

// discard removes all that commit has not put in place.
func (d *drawsFile) discard() {
	if d.csv != nil {
		d.csv.Close()
	}
	d.output.discard()
}
