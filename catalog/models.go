package catalog

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hastings/hastings/internal/names"
	"github.com/hastings/hastings/model"
	"github.com/hastings/hastings/model/syntax"
	"github.com/hastings/hastings/sampler"
)

//go:embed models/*.bug
var readyModels embed.FS

var modelExtensions = []string{".bug", ".bugs", ".jags"}

// LoadFolder registers each model file in a folder (*.bug, *.bugs or *.jags)
// under its name less the extension. It fails on a syntax error, or if there are
// no such files. The comments that open a file describe it:
//
//	# Any words, which become the description.
//	# data y[N]: a vector that a request must give
//	# data X[N,K]: a matrix, with as many rows
//	# parameter scale = 2.5: a scalar that a request may set
//	# monitor: the, values[1], sent, by, default
func (c *Catalog) LoadFolder(folder string) error {
	if err := c.loadModels(os.DirFS(folder), "."); err != nil {
		return fmt.Errorf("loading the models in %s: %w", folder, err)
	}
	return nil
}

func (c *Catalog) loadModels(files fs.FS, folder string) error {
	listing, err := fs.ReadDir(files, folder)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // its path is only "."
	}
	if err != nil {
		return err
	}
	listing = slices.DeleteFunc(listing, func(file fs.DirEntry) bool {
		return !slices.Contains(modelExtensions, path.Ext(file.Name())) || strings.HasPrefix(file.Name(), ".")
	})
	if len(listing) == 0 {
		return fmt.Errorf("no file ends in %s", strings.Join(modelExtensions, ", "))
	}
	for _, file := range listing {
		text, err := fs.ReadFile(files, path.Join(folder, file.Name()))
		if err != nil {
			return err
		}
		entry, err := modelEntry(file.Name(), string(text))
		if err != nil {
			return err
		}
		if err := c.Register(entry); err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	return nil
}

func modelEntry(file, text string) (Entry, error) {
	if _, err := syntax.Parse(file, text); err != nil {
		return Entry{}, err
	}
	entry := Entry{Name: strings.TrimSuffix(file, path.Ext(file))}
	entry.Build = func(ctx context.Context, args Args) (sampler.Target, error) {
		maps.Copy(args.Data, args.unread)
		for name, value := range args.Parameters {
			args.Data[name] = sampler.Array{Values: []float64{value}}
		}
		return model.Compile(ctx, file, text, args.Data, args.Limits)
	}
	var description []string
	for line := range strings.Lines(text) {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(line), "#")
		if !isComment {
			break
		}
		declared, err := entry.declare(comment)
		if err != nil {
			return Entry{}, fmt.Errorf("%s: %w", file, err)
		}
		if !declared {
			description = append(description, strings.Fields(strings.TrimLeft(comment, "#"))...)
		}
	}
	entry.Description = strings.Join(description, " ")
	entry.OptionalData = slices.DeleteFunc(syntax.Names(text), entry.reads)
	return entry, nil
}

// declare reads a comment as a declaration, and reports whether it is one.
func (e *Entry) declare(comment string) (bool, error) {
	head, rest, hasColon := strings.Cut(comment, ":")
	words, rest := strings.Fields(strings.Replace(head, "=", " = ", 1)), strings.TrimSpace(rest)
	switch {
	case !hasColon:
		return false, nil
	case len(words) == 1 && words[0] == "monitor":
		e.Monitors = append(e.Monitors, names.Split(rest)...)
	case len(words) > 1 && words[0] == "data" && (len(words) == 2 || strings.Contains(words[1], "[")):
		name, indices, isArray := strings.Cut(strings.Join(words[1:], ""), "[")
		input := Input{Name: name, Description: rest}
		if isArray {
			input.Dims = strings.Split(strings.TrimSuffix(indices, "]"), ",")
		}
		e.Data = append(e.Data, input)
	case len(words) == 4 && words[0] == "parameter" && words[2] == "=":
		value, err := strconv.ParseFloat(words[3], 64)
		if err != nil {
			return false, fmt.Errorf("the default of %s must be a number, not %s", words[1], words[3])
		}
		e.Parameters = append(e.Parameters, Parameter{Name: words[1], Description: rest, Default: value})
	default:
		return false, nil
	}
	return true, nil
}
