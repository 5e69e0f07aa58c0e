// Package render writes a report in each of the output formats.
package render

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/report"
	"fixloop/internal/result/view"
)

const (
	// DefaultBudget stays under the 10,000 bytes at which agents' shells cut output.
	DefaultBudget = 9000
	// SmallestBudget holds the verdict and the way to the rest.
	SmallestBudget = 300
)

// Options is what a format may need besides the report.
type Options struct {
	// Budget bounds the text format, in bytes. Zero is no bound.
	Budget int
	// MarkdownSize, if set, bounds the markdown format in place of the size of a comment.
	MarkdownSize int
	Colour       bool
	// Workdir is where the reader is.
	Workdir string
	// Checkout is the top of the repository, which the paths for CI systems are relative to.
	Checkout string
	// Tests is every test of the run, sorted, for a Format that NeedsTests.
	Tests []report.Test
	// Single says that the report is the view of one failure.
	Single bool
	// Whole and View are the report before the view, and the view. Format.View sets them.
	Whole *report.Report
	View  view.Options
}

// Format is one way to write a report.
type Format struct {
	Name string
	// Ending, if set, gives a file this format when none was chosen.
	Ending string
	// NeedsTests says that Options.Tests must be set, even without --all.
	NeedsTests bool
	// Unfiltered says that the format's readers judge a run by the failures
	// listed, so that a view must not hide any.
	Unfiltered bool
	Write      func(w io.Writer, r *report.Report, o Options) error
}

// The formats that other packages name.
var (
	Text     = Format{Name: "text", Write: writeText}
	JSON     = Format{Name: "json", Ending: ".json", Write: writeJSON}
	GitHub   = Format{Name: "github", Write: writeGitHub}
	Markdown = Format{Name: "markdown", Ending: ".md", Write: writeMarkdown}
)

var formats = []Format{
	Text,
	JSON,
	{Name: "compact", Ending: ".jsonl", Write: writeCompact, NeedsTests: true},
	{Name: "junit", Ending: ".xml", Write: writeJUnit, NeedsTests: true, Unfiltered: true},
	GitHub,
	Markdown,
	{Name: "ai-report", Write: writeAIReport, NeedsTests: true, Unfiltered: true},
	{Name: "ai-report-text", Write: writeAIReportText, NeedsTests: true, Unfiltered: true},
	{Name: "exunit-json", Write: writeExUnitJSON, NeedsTests: true},
	{Name: "exunit-compact", Write: writeExUnitCompact, NeedsTests: true},
}

// ByEnding finds the format that a file's name suggests.
func ByEnding(path string) (Format, bool) {
	for _, format := range formats {
		if format.Ending != "" && strings.HasSuffix(strings.ToLower(path), format.Ending) {
			return format, true
		}
	}
	return Format{}, false
}

// Names lists the formats' names, for messages.
func Names() []string {
	var names []string
	for _, format := range formats {
		names = append(names, format.Name)
	}
	return names
}

// Named finds a format.
func Named(name string) (Format, error) {
	for _, format := range formats {
		if format.Name == name {
			return format, nil
		}
	}
	return Format{}, fmt.Errorf("unknown format %q: use one of %s", name, strings.Join(Names(), ", "))
}

// View writes a whole report as seen through a view.
func (f Format) View(w io.Writer, whole *report.Report, through view.Options, o Options) error {
	if f.Unfiltered {
		through.SummaryOnly, through.FirstFailure = false, false
		through.FilterOut = nil
	}
	o.Whole = whole
	o.View = through
	if through.FirstFailure && whole.Verify != nil {
		whole = urgentFirst(whole)
	}
	seen := view.Apply(whole, o.Tests, through)
	if f.NeedsTests {
		seen.Coverage = whole.Coverage // such a format lists lines one by one too
	}
	return f.Write(w, seen, o)
}

func writeJSON(w io.Writer, r *report.Report, _ Options) error {
	return report.Encode(w, r)
}

// fromCheckout gives a path as CI systems want it, for their links to the source.
func fromCheckout(file, root, checkout string) string {
	if file == "" {
		return ""
	}
	file = project.Abs(root, file)
	for _, base := range []string{checkout, root} {
		if relative, err := filepath.Rel(base, file); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
	}
	return filepath.ToSlash(file)
}

// traceFromPlace returns a problem's trace, starting with the line that failed.
func traceFromPlace(p report.Problem) []report.Frame {
	if p.File != "" && (len(p.Trace) == 0 || p.Trace[0].Place != p.Place) {
		return append([]report.Frame{{Place: p.Place}}, p.Trace...)
	}
	return p.Trace
}
