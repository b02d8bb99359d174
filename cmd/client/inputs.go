package main

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
	"github.com/hastings/hastings/internal/datafile"
	"github.com/hastings/hastings/internal/names"
	"github.com/hastings/hastings/internal/report"
	"github.com/hastings/hastings/internal/spell"
)

// inputFlags name the data and the start values.
type inputFlags struct {
	data, assignments, bindings, inits []string
	options                            datafile.Options
}

func (f *inputFlags) add(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.data, "data", nil, "read data from a `FILE`: JSON, CSV, R dump, or BUGS list or table (repeatable)")
	flags.StringArrayVar(&f.assignments, "set", nil, "give data as `NAME=VALUE`, such as N=10 or y=3,1,4 (repeatable)")
	flags.StringArrayVar(&f.bindings, "bind", nil, "rename a vector, or join several as a matrix's columns: `NAME=A,B` (repeatable)")
	flags.StringArrayVar(&f.inits, "inits", nil, "read start values from a `FILE`; give one for all chains, or one for each")
	flags.StringVar((*string)(&f.options.Order), "array-order", "", "say whether a list file's arrays go by `row|column`, where it could be either")
	addDecimalFlag(flags, &f.options)
}

func addDecimalFlag(flags *pflag.FlagSet, options *datafile.Options) {
	flags.StringVar((*string)(&options.Decimal), "decimal", "", "say whether a CSV file's decimal mark is a `point|comma`, where it could be either")
}

// files lists the paths that read may open.
func (f *inputFlags) files(target string) []string {
	return slices.Concat([]string{target}, f.data, f.inits)
}

// read fills in the request's target, data and starts, and tells the user what the readers noted.
func (f *inputFlags) read(request *pb.SampleRequest, target string, notes io.Writer) (err error) {
	if err := f.options.Validate(); err != nil {
		return err
	}
	if request.Target, err = readTarget(target); err != nil {
		return err
	}
	data, err := f.readData()
	if err != nil {
		return err
	}
	report.Notes(notes, data.Notes)
	request.Target.Data = packArrays(data)
	for _, binding := range f.bindings {
		if err := bind(request.Target.Data, binding); err != nil {
			return err
		}
	}
	for _, path := range f.inits {
		starts, err := readFile(path, f.options, datafile.ReadStarts)
		if err != nil {
			return err
		}
		for _, start := range starts {
			report.Notes(notes, start.Notes)
			request.Starts = append(request.Starts, &pb.StartValues{Values: packArrays(start)})
		}
	}
	return nil
}

func (f *inputFlags) readData() (*datafile.Set, error) {
	var all datafile.Set
	merge := func(set *datafile.Set, err error) error {
		if err != nil {
			return err
		}
		return all.Merge(set)
	}
	for _, path := range f.data {
		if err := merge(readFile(path, f.options, datafile.Read)); err != nil {
			return nil, err
		}
	}
	for _, assignment := range f.assignments {
		if err := merge(datafile.ParseAssignment(assignment)); err != nil {
			return nil, err
		}
	}
	return &all, nil
}

// readTarget takes TARGET for a model file if there is one, or if it looks like a path.
func readTarget(target string) (*pb.Target, error) {
	name, _, _ := strings.Cut(target, "(")
	if info, err := os.Stat(target); (err != nil || info.IsDir()) && !strings.ContainsAny(name, `./\`) {
		return client.Text(validText(target)), nil
	}
	text, err := readBytes(target)
	if err != nil {
		return nil, err
	}
	return client.Model(validText(publicName(target)), validText(string(text)), nil), nil
}

// publicName is what a server, or a report that is passed on, may call a file: no path from outside this folder.
func publicName(path string) string {
	if filepath.IsLocal(path) {
		return path
	}
	return filepath.Base(path)
}

// validText lets through a file in an older encoding, whose comments alone are affected.
func validText(text string) string { return strings.ToValidUTF8(text, "?") }

func readBytes(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if cause, failed := errors.AsType[*fs.PathError](err); failed {
		return nil, refuse("cannot read %s: %w", path, cause.Err)
	}
	return content, err
}

func readFile[T any](path string, options datafile.Options, read func(string, []byte, datafile.Options) (T, error)) (result T, err error) {
	content, err := readBytes(path)
	if err != nil {
		return result, err
	}
	return read(path, content, options)
}

func packArrays(set *datafile.Set) map[string]*pb.Array {
	packed := map[string]*pb.Array{}
	for _, array := range set.Arrays {
		a := &pb.Array{Values: array.Values}
		for _, n := range array.Dims {
			a.Dims = append(a.Dims, uint32(n))
		}
		packed[validText(array.Name)] = a
	}
	return packed
}

// bind replaces the arrays that NAME=A,B names by one called NAME.
func bind(data map[string]*pb.Array, binding string) error {
	name, list, _ := strings.Cut(binding, "=")
	name, sources := strings.TrimSpace(name), names.Split(list)
	if name == "" || len(sources) == 0 {
		return refuse("--bind must be NAME=A or NAME=A,B,..., not %q", binding)
	}
	var columns []*pb.Array
	for _, source := range sources {
		column := data[source]
		switch {
		case column == nil:
			return refuse("--bind %s: the data have no %s%s", binding, source, spell.Hint(source, slices.Collect(maps.Keys(data))))
		case len(sources) > 1 && (len(column.Dims) > 1 || len(column.Values) != len(data[sources[0]].Values)):
			return refuse("--bind %s: the columns must be vectors of one length, but %s has dimensions %v and %s has %v",
				binding, sources[0], data[sources[0]].Dims, source, column.Dims)
		}
		columns = append(columns, column)
	}
	for _, source := range sources {
		delete(data, source)
	}
	if data[name] != nil {
		return refuse("--bind %s: the data already have %s", binding, name)
	}
	if data[name] = columns[0]; len(columns) > 1 {
		data[name] = sideBySide(columns)
	}
	return nil
}

func sideBySide(columns []*pb.Array) *pb.Array {
	rows := len(columns[0].Values)
	matrix := &pb.Array{Dims: []uint32{uint32(rows), uint32(len(columns))}, Values: make([]float64, rows*len(columns))}
	for j, column := range columns {
		for i, v := range column.Values {
			matrix.Values[i*len(columns)+j] = v
		}
	}
	return matrix
}
