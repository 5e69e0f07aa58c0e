// Package sample makes a target out of a few lines of code. Only tests import it.
package sample

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/comprehend/outline"
	"fixloop/internal/comprehend/target"
	"fixloop/internal/source/syntax"
)

// Target returns the declaration that is called subject, in any case.
func Target(t testing.TB, path, code string) *target.Target {
	t.Helper()
	file, err := outline.Parse(path, []byte(code))
	if errors.Is(err, syntax.ErrUnavailable) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	at := slices.IndexFunc(file.Units, func(u *outline.Unit) bool { return strings.EqualFold(u.Name, "subject") })
	if at < 0 {
		t.Fatal("nothing is called subject")
	}
	return target.New(file.Units[at], Alone{})
}

// Alone implements target.Files for a file that has no others around it.
type Alone struct{}

// Declared implements target.Files.
func (Alone) Declared(in *outline.File, name string) []*outline.Unit {
	return slices.DeleteFunc(slices.Clone(in.Units), func(u *outline.Unit) bool { return u.Name != name })
}

// Imported implements target.Files.
func (Alone) Imported(*outline.File, string) *outline.File { return nil }

// Private implements target.Files.
func (Alone) Private(*outline.File) bool { return false }
