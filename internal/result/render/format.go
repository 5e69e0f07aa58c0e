// Package render writes a report in each of the output formats.
package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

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
	Colour bool
	// Workdir is where the reader is.
	Workdir string
	// Checkout is the top of the repository, which annotations are relative to.
	Checkout string
	// Tests is every test of the run, for a Format that NeedsTests.
	Tests []report.Test
	// Whole and View are the report before the view, and the view. Format.View sets them.
	Whole *report.Report
	View  view.Options
}

// Format is one way to write a report.
type Format struct {
	Name string
	// NeedsTests says that Options.Tests must be set, even without --all.
	NeedsTests bool
	// Unfiltered says that the format's readers judge a run by the failures
	// listed, so that a view must not hide any.
	Unfiltered bool
	Write      func(w io.Writer, r *report.Report, o Options) error
}

// The formats that other packages name.
var (
	Text = Format{Name: "text", Write: writeText}
	JSON = Format{Name: "json", Write: writeJSON}
)

// Formats lists every format.
func Formats() []Format {
	return []Format{
		Text,
		JSON,
		Compact,
		{Name: "junit", Write: writeJUnit, NeedsTests: true, Unfiltered: true},
		{Name: "github", Write: writeGitHub},
		AIReport,
		AIReportText,
		ExUnitJSON,
	}
}

// Names lists the formats' names, for messages.
func Names() []string {
	var names []string
	for _, format := range Formats() {
		names = append(names, format.Name)
	}
	return names
}

// Named finds a format.
func Named(name string) (Format, error) {
	for _, format := range Formats() {
		if format.Name == name {
			return format, nil
		}
	}
	return Format{}, fmt.Errorf("unknown format %q: use one of %s", name, strings.Join(Names(), ", "))
}

// View writes a whole report as seen through a view.
func (f Format) View(w io.Writer, whole *report.Report, through view.Options, o Options) error {
	if f.Unfiltered {
		through = through.Unfiltered()
	}
	o.Whole, o.View = whole, through
	seen := view.Apply(whole, o.Tests, through)
	if f.NeedsTests {
		seen.Coverage = whole.Coverage // such a format lists lines one by one too
	}
	return f.Write(w, seen, o)
}

func writeJSON(w io.Writer, r *report.Report, _ Options) error {
	return report.Encode(w, r)
}

// jsonLines leaves "<" and "&" as they are, since the reader is no browser.
func jsonLines(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
