package compare

import (
	"context"
	"maps"
	"slices"

	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/report"
	"fixloop/internal/run/trial"
)

// grafts holds the code that is to replace some declarations, by their file.
type grafts map[string]map[*verify.Declared]string

func (g grafts) replace(at place, code string) {
	if g[at.name] == nil {
		g[at.name] = map[*verify.Declared]string{}
	}
	g[at.name][at.Declared] = code
}

// grafted returns a version's file with some declarations replaced.
func (e *edits) grafted(version trial.Variant, name string, code map[*verify.Declared]string) *trial.File {
	return &trial.File{Data: []byte(e.read(name, version[name]).Graft(code)), Mode: version[name].Mode}
}

// breaksBuild reports whether an error that keeps a subject from running lies in its own lines.
func (c *comparison) breaksBuild(in column, s *subject) bool {
	own, _ := in.places()
	at := own(s)
	return at.Declared != nil && in.outcome(s).Status == verify.Broken &&
		slices.ContainsFunc(in.outcome(s).Problems, func(p event.Problem) bool {
			return c.name(p.File) == at.name && at.Line <= p.Line && p.Line <= at.EndLine
		})
}

// graft is for an edited test whose unit a neighbour keeps from building.
// It runs the column's form of that test alone among the other version's tests.
func (c *comparison) graft(ctx context.Context, in column, some subjects) {
	own, other := in.places()
	host := c.before
	if in.hasOldTests {
		host = c.after
	}
	some = some.that(func(s *subject) bool {
		return in.outcome(s).Status == verify.Broken && s.Edited &&
			s.was.Declared != nil && s.is.Declared != nil && !c.breaksBuild(in, s)
	})
	if len(some) == 0 {
		return
	}
	replacements := grafts{}
	for _, s := range some {
		replacements.replace(other(s), own(s).Text)
	}
	files := maps.Clone(host)
	for name, code := range replacements {
		files[name] = c.grafted(host, name, code)
	}
	c.tryInstead(ctx, in, files, some)
}

// prune is for tests that are not edited, and whose unit an edited neighbour may keep from building.
func (c *comparison) prune(ctx context.Context, in column, all subjects, matters func(*subject) bool) {
	stopped := all.that(func(s *subject) bool { return !s.Edited && in.outcome(s).Status == verify.Broken && matters(s) })
	c.tryWithout(ctx, in, all.that(func(s *subject) bool { return s.Edited }), stopped)
}

// proveApart is for tests that seem to prove a change only because a neighbour does not build on the old code.
func (c *comparison) proveApart(ctx context.Context, all subjects) {
	isToBlame := func(s *subject) bool { return c.breaksBuild(c.newTests, s) }
	stopped := all.found(report.Proves).that(func(s *subject) bool {
		return s.NewTests.Status == verify.Broken && s.is.Declared != nil && !isToBlame(s)
	})
	c.tryWithout(ctx, c.newTests, all.that(isToBlame), stopped)
	for _, s := range stopped {
		if s.NewTests.Status == verify.Failed { // it may need what was left out
			s.NewTests = c.newTests.of(s.present)
		}
	}
}

// tryWithout runs the stopped tests of a column with the blamed ones in their other form, or without those.
func (c *comparison) tryWithout(ctx context.Context, in column, blamed, stopped subjects) {
	own, other := in.places()
	version, opposite := c.after, c.before
	if in.hasOldTests {
		version, opposite = opposite, version
	}
	replacements := grafts{}
	for _, s := range blamed {
		if at := own(s); at.Declared != nil && in.files[at.name] == version[at.name] {
			code := ""
			if other(s).name == at.name {
				code = other(s).Text // it keeps the file's imports in use
			}
			replacements.replace(at, code)
		}
	}
	if len(replacements) == 0 {
		return
	}
	files := maps.Clone(in.files)
	for name, code := range replacements {
		isThere := func(s *subject) bool { return own(s).name == name }
		if files[name] = nil; opposite[name] != nil || slices.ContainsFunc(stopped, isThere) {
			files[name] = c.grafted(version, name, code)
		}
	}
	c.tryInstead(ctx, in, files, stopped)
}

// tryInstead takes a column's outcomes from another variant, where the tests run in that.
func (c *comparison) tryInstead(ctx context.Context, in column, files trial.Variant, some subjects) {
	other := newVariant(in.name+", a few at a time", files)
	c.ask(ctx, other, in.cases(some))
	for _, s := range some {
		if outcome := other.of(in.caseOf(s)); outcome.Ran() {
			*in.outcome(s) = outcome
			s.grafted = append(s.grafted, in.variant)
		}
	}
}
