package names

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	got := Split("a, b[2],c[1,2],, d[2:4,] ,", "", "max(a, b),e[1")
	want := []string{"a", "b[2]", "c[1,2]", "d[2:4,]", "max(a, b)", "e[1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
