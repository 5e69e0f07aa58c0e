// Package lazy holds regular expressions that are compiled on first use. There
// are hundreds, and compiling all would add about 10 ms to every start.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp returns a compiled pattern.
type Regexp func() *regexp.Regexp

// Compile is regexp.MustCompile, put off.
func Compile(pattern string) Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		compiled() // a bad pattern must not wait for a user to find it
	}
	return compiled
}
