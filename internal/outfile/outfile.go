// Package outfile writes a file that appears whole or not at all.
package outfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// File is an output under way. A regular file is written under another name
// and renamed by Commit. A device or a pipe is written directly.
type File struct {
	*os.File
	final    string // where Commit puts the file, or "" if it is written directly
	replaces bool   // there is a file there already
}

// Create starts a file at path, following symbolic links. It fails if the path
// cannot be written or is one of the inputs.
func Create(path string, inputs []string) (*File, error) {
	file, err := create(path, inputs)
	return file, Blame(path, err)
}

// Blame restates an error, which may name a temporary file, as a failure to
// write path. It returns nil for nil.
func Blame(path string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func create(path string, inputs []string) (*File, error) {
	// Opening without truncating tests for permission and changes nothing.
	existing, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return createBeside(path)
	}
	if err != nil {
		return nil, err
	}
	info, err := existing.Stat()
	if err == nil && !info.Mode().IsRegular() {
		return &File{File: existing}, nil
	}
	if err := errors.Join(err, existing.Close()); err != nil {
		return nil, err
	}
	for _, input := range inputs {
		if other, err := os.Stat(input); err == nil && os.SameFile(info, other) {
			return nil, fmt.Errorf("it is also the input %s", input)
		}
	}
	file, err := createBeside(path)
	if err != nil {
		return nil, err
	}
	if err := file.Chmod(info.Mode().Perm()); err != nil {
		file.Discard()
		return nil, err
	}
	file.replaces = true
	return file, nil
}

// createBeside makes a temporary file in the folder of the file that path leads to.
func createBeside(path string) (*File, error) {
	// The links end: opening the path would have failed on a loop.
	for {
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(link) {
			folder, _ := filepath.Split(path)
			link = folder + link // not cleaned, as the folder may itself be a link
		}
		path = link
	}
	folder, _ := filepath.Split(path)
	// os.CreateTemp would ignore the umask.
	temp, err := os.OpenFile(folder+".hastings-"+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &File{File: temp, final: path}, nil
}

// IsTemporary reports whether a name, with no folder, is of the kind that a file has until Commit.
func IsTemporary(name string) bool {
	matches, _ := filepath.Match(".hastings-*.tmp", name) // the pattern is well formed
	return matches
}

// ScratchFolder names a folder with room for a copy of the file, or gives ""
// for the system's temporary folder.
func (f *File) ScratchFolder() string {
	if f.final == "" {
		return ""
	}
	return filepath.Dir(f.final)
}

// Replaces reports whether committing f would replace what other commits.
func (f *File) Replaces(other *File) bool {
	if f.final == "" || other.final == "" || filepath.Base(f.final) != filepath.Base(other.final) {
		return false
	}
	// The folders are one, by whatever path, if f's temporary file is in both.
	folder, _ := filepath.Split(other.final)
	_, err := os.Lstat(folder + filepath.Base(f.Name()))
	return err == nil
}

// Commit closes the file and puts it in place.
func (f *File) Commit() error {
	// Otherwise a power cut could leave an empty file in place of the old one.
	if f.replaces {
		if err := f.Sync(); err != nil {
			return err
		}
	}
	if err := f.Close(); err != nil || f.final == "" {
		return err
	}
	return os.Rename(f.Name(), f.final)
}

// Discard leaves the path as it was before Create. After Commit it does nothing.
func (f *File) Discard() {
	_ = f.Close()
	if f.final != "" {
		_ = os.Remove(f.Name())
	}
}
