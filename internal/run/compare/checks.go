package compare

import (
	"context"
	"maps"
	"path"
	"slices"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/run/trial"
)

// This file tells a test's helper from a library that asserts, where only tests import either.

// isCheck reports whether a module's old form fails some tests of other code, by a check that is now gutted, or that
// only compares what they give it. Any other may be a loosened helper or a mended library, and leaves its tests in doubt.
func (b *Bench) isCheck(
	ctx context.Context, l layout, name string, old *trial.File, after trial.Variant, users []Case,
) bool {
	failed, restored := b.failedBy(ctx, name, old, after, users)
	failed = slices.DeleteFunc(failed, func(c Case) bool { return l.enteredAt(name, restored.of(c)) == 0 })
	if len(failed) == 0 || b.testOnly(ctx, l, name, after, failed) {
		return false
	}
	var lines []int
	for _, c := range failed {
		lines = append(lines, l.enteredAt(name, restored.of(c)))
	}
	lines = slices.Compact(slices.Sorted(slices.Values(lines))) // each costs two parses, and many tests fail at one
	if slices.ContainsFunc(lines, func(line int) bool { return verify.Gutted(name, old.Text(), after[name].Text(), line) }) {
		return true
	}
	if text := verify.WithoutComparisons(name, old.Text(), lines); text != old.Text() {
		emptied := &trial.File{Data: []byte(text), Mode: old.Mode}
		without := b.askWhole(ctx, withFile(after, name, emptied, "a module's old form, emptied"))
		needsMore := func(c Case) bool { return !without.passes(c) }
		if !slices.ContainsFunc(slices.Concat(failed, b.askWhole(ctx, restored).passing()), needsMore) {
			return true
		}
	}
	for _, c := range failed {
		l.checkedBy[c.key()] = name
	}
	return false
}

// doubtUsers is for a Go file that can fail tests, and may be a library. For its own tests it is code.
// For the others it may be a helper.
func (b *Bench) doubtUsers(ctx context.Context, l layout, name string, old *trial.File, after trial.Variant, all []Case) {
	isTested := l.isTested(name)
	others := slices.DeleteFunc(slices.Clone(all), func(c Case) bool {
		folder, inPackage := l.folderOf(c)
		return !inPackage || isTested && folder == path.Dir(name)
	})
	failed, _ := b.failedBy(ctx, name, old, after, others)
	for _, c := range failed {
		l.checkedBy[c.key()] = name
	}
}

// failedBy returns the cases that fail once a file has its old form again, and the variant in which they do.
func (b *Bench) failedBy(
	ctx context.Context, name string, old *trial.File, after trial.Variant, cases []Case,
) ([]Case, *variant) {
	restored := withFile(after, name, old, "a module's old form")
	b.ask(ctx, restored, cases)
	return slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return restored.of(c).Status != verify.Failed }), restored
}

// withFile returns the new code with one file replaced.
func withFile(after trial.Variant, name string, file *trial.File, what string) *variant {
	files := maps.Clone(after)
	files[name] = file
	return newVariant("the new code with "+what, files)
}

// enteredAt returns the outermost line of a file that a failed assertion passed through, or 0.
func (l layout) enteredAt(name string, outcome verify.Outcome) (line int) {
	first := outcome.First()
	for _, frame := range append([]event.Frame{{File: first.File, Line: first.Line}}, first.Trace...) {
		if first.Kind == event.Assertion && l.name(frame.File) == name {
			line = frame.Line
		}
	}
	return line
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
			s.OldTests = untold(c.Reporter.Name(name) + " may be its helper or the code under test," +
				" and a check there fails it without that file's edit")
			s.Edited = true
		}
	}
}
