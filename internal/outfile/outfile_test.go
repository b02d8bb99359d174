//go:build unix

package outfile

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, path string) *File {
	t.Helper()
	file, err := Create(path, nil)
	check(t, err)
	_, err = file.WriteString("new")
	check(t, err)
	return file
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestOnlyCommitReplacesAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("out", []byte("old"), 0o600))

	start(t, "out").Discard()
	wantContent(t, "out", "old")

	file := start(t, "out")
	wantContent(t, "out", "old")
	check(t, file.Commit())
	file.Discard()
	wantContent(t, "out", "new")

	entries, err := os.ReadDir(".")
	check(t, err)
	if info, _ := entries[0].Info(); len(entries) != 1 || info.Mode().Perm() != 0o600 {
		t.Errorf("left %v, the first with mode %v", entries, info.Mode())
	}
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.Mkdir("links", 0o700))
	check(t, os.Symlink("../real", "links/first"))
	check(t, os.Symlink("links/first", "second"))
	for range 2 { // the links dangle at first
		check(t, start(t, "second").Commit())
		wantContent(t, "real", "new")
		check(t, os.WriteFile("real", []byte("old"), 0o600))
	}
}

func TestPipesAreWrittenDirectly(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, syscall.Mkfifo("pipe", 0o600))
	reader, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	check(t, err)
	check(t, start(t, "pipe").Commit())
	if got, err := io.ReadAll(reader); string(got) != "new" {
		t.Errorf("read %q, %v", got, err)
	}
	check(t, reader.Close())
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("data", []byte("old"), 0o600))
	check(t, os.Symlink("data", "alias"))
	check(t, os.Symlink("loop", "loop"))
	for path, want := range map[string]string{
		"alias":       "cannot write alias: it is also the input ./data",
		"missing/out": "cannot write missing/out: no such file or directory",
		".":           "is a directory",
		"loop":        "symbolic links",
	} {
		if _, err := Create(path, []string{"absent", "./data"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
	wantContent(t, "data", "old")
}
