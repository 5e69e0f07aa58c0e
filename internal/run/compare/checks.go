package compare

import (
	"context"
	"maps"
	"slices"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/run/trial"
)

// This file tells a test's helper from a library that asserts, where only tests import either.

// isCheck reports whether a module's old form fails some tests of other code, and does nothing else for any test.
// If it fails them and does more, it may be either, and those tests are left in doubt.
func (b *Bench) isCheck(
	ctx context.Context, l layout, name string, old *trial.File, after trial.Variant, users []Case,
) bool {
	with := func(what string, file *trial.File) *variant {
		files := maps.Clone(after)
		files[name] = file
		return newVariant("the new code with "+what, files)
	}
	restored := with("a module's old form", old)
	b.ask(ctx, restored, users)
	var lines []int
	failed := slices.DeleteFunc(slices.Clone(users), func(c Case) bool {
		own := l.assertedIn(name, restored.of(c))
		lines = append(lines, own...)
		return own == nil
	})
	if len(failed) == 0 || b.testOnly(ctx, l, name, after, failed) {
		return false
	}
	emptied := &trial.File{Data: []byte(verify.Emptied(name, old.Text(), lines)), Mode: old.Mode}
	without := b.askWhole(ctx, with("a module's old form, emptied", emptied))
	if passing := b.askWhole(ctx, restored).passing(); without.passesAll(slices.Concat(failed, passing)) {
		return true
	}
	for _, c := range failed {
		l.checkedBy[c.key()] = name
	}
	return false
}

// assertedIn returns the lines of a file that a failure passed through, if it is an assertion of that file.
func (l layout) assertedIn(name string, outcome verify.Outcome) (lines []int) {
	first := outcome.First()
	if outcome.Status != verify.Failed || first.Kind != event.Assertion {
		return nil
	}
	for _, frame := range append([]event.Frame{{File: first.File, Line: first.Line}}, first.Trace...) {
		if l.name(frame.File) == name {
			lines = append(lines, frame.Line)
		}
	}
	return lines
}

// testOnly reports whether some tests pass with no code but one module, which must then be what they test.
func (b *Bench) testOnly(ctx context.Context, l layout, name string, after trial.Variant, cases []Case) bool {
	files := maps.Clone(after)
	others, _ := project.Files(ctx, l.top) // with none, the tests pass as they do now
	for _, other := range others {
		if other != name && verify.ModuleName(other) != "" && !l.isTest(other) {
			files[other] = &trial.File{Mode: 0o644}
		}
	}
	alone := newVariant("the new tests on one module", files)
	b.ask(ctx, alone, cases)
	return !slices.ContainsFunc(cases, func(c Case) bool { return alone.of(c).Status != verify.Passed })
}

// doubtChecks withholds a pass from the tests that an edited module no longer fails, where that may be a helper.
func (c *comparison) doubtChecks(all subjects) {
	for _, s := range all {
		if name := c.checkedBy[s.present.key()]; name != "" && s.OldTests.Status == verify.Passed {
			s.OldTests = untold(c.Reporter.Name(name) + " may be its helper, since only tests use that file," +
				" and an assertion there fails it without the file's edit")
			s.Edited = true
		}
	}
}
