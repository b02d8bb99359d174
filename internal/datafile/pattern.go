package datafile

import (
	"regexp"
	"sync"
)

// pattern compiles a regular expression when it is first needed, so that the command starts sooner.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}
