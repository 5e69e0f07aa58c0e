// Package sample makes a target out of a few lines of code. Only tests import it.
package sample

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"fixloop/internal/comprehend/ir"
	"fixloop/internal/comprehend/target"
	"fixloop/internal/source/syntax"
)

// Target returns the declaration that is called subject, in any case.
func Target(t testing.TB, path, code string) *target.Target {
	t.Helper()
	file, err := ir.Parse(path, []byte(code))
	if errors.Is(err, syntax.ErrUnavailable) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	at := slices.IndexFunc(file.Units, func(u *ir.Unit) bool { return strings.EqualFold(u.Name, "subject") })
	if at < 0 {
		t.Fatal("nothing is called subject")
	}
	return target.New(file.Units[at], Alone{})
}

// Alone implements target.Files for a file that has no others around it.
type Alone struct{}

// Declared implements target.Files.
func (Alone) Declared(in *ir.File, name string) []*ir.Unit {
	return slices.DeleteFunc(slices.Clone(in.Units), func(u *ir.Unit) bool { return u.Name != name })
}

// Imported implements target.Files.
func (Alone) Imported(*ir.File, string) *ir.File { return nil }

// Private implements target.Files.
func (Alone) Private(*ir.File) bool { return false }
