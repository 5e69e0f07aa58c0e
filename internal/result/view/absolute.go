package view

import (
	"maps"
	"path/filepath"
	"slices"

	"fixloop/internal/report"
)

// rooted joins paths to a root. It copies what it changes, since a view shares
// its lists with the whole report.
type rooted string

func makeAbsolute(r *report.Report) {
	root := rooted(r.Run.Root)
	failure := func(f report.Failure) report.Failure {
		root.failure(&f)
		return f
	}
	r.SetListed(r.Listed().Map(failure))
	r.Flaky = changeEach(r.Flaky, root.failure)
	r.FilteredOut = r.FilteredOut.Map(failure)
	r.Healed = changeEach(r.Healed, func(h *report.Healed) { root.join(&h.File) })
	r.Weakened = changeEach(r.Weakened, func(w *report.Weakened) { root.join(&w.File) })
	judged := func(j *report.Judged) { root.join(&j.File) }
	r.Review = changeEach(r.Review, judged)
	if r.Verify != nil {
		r.Verify = new(*r.Verify)
		r.Verify.Tests = changeEach(r.Verify.Tests, judged)
	}
	r.Suspects = changeEach(r.Suspects, func(s *report.Suspect) { root.join(&s.File) })
	if r.Coverage != nil {
		r.Coverage.Files = changeEach(r.Coverage.Files, func(f *report.FileCoverage) { root.join(&f.File) })
	}
	r.Tests = changeEach(r.Tests, func(t *report.Test) { root.join(&t.File) })
	r.Running = changeEach(r.Running, func(t *report.Test) { root.join(&t.File) })
}

func (root rooted) failure(f *report.Failure) {
	root.problem(&f.Problem)
	f.Values = changeEach(f.Values, func(v *report.Held) { root.join(&v.File) })
	f.Errors = changeEach(f.Errors, root.problem)
	f.Steps = changeEach(f.Steps, func(s *report.Step) { root.join(&s.File) })
	f.Artifacts = maps.Clone(f.Artifacts)
	for name, path := range f.Artifacts {
		root.join(&path)
		f.Artifacts[name] = path
	}
}

func (root rooted) problem(p *report.Problem) {
	frame := func(f *report.Frame) { root.join(&f.File) }
	root.join(&p.File)
	p.Trace = changeEach(p.Trace, frame)
	p.Causes = changeEach(p.Causes, func(c *report.Cause) {
		root.join(&c.File)
		c.Trace = changeEach(c.Trace, frame)
	})
}

func (root rooted) join(path *string) {
	if *path != "" && !filepath.IsAbs(*path) {
		*path = filepath.ToSlash(filepath.Join(string(root), *path))
	}
}

func changeEach[T any](items []T, change func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		change(&items[i])
	}
	return items
}
