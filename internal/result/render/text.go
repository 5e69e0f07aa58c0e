package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"fixloop/internal/base/clip"
	"fixloop/internal/report"
)

const (
	listedNames = 10
	oneLineSize = 160
)

func writeText(w io.Writer, r *report.Report, o Options) error {
	left := newRoom(o.Budget)
	failures := r.Listed()
	out := bufio.NewWriter(w)
	add := func(section string) {
		_, _ = out.WriteString(section) // the writer keeps its error for Flush
		left = left.less(section)
	}
	add(weakenedText(weakenedOf(r), left.share(3), o.Colour))
	add(left.share(2).cut(headline(r, o.Colour) + "\n" + secondLine(r) + visible(preamble(r, o))))
	if len(r.Review) > 0 && r.Verify == nil {
		add(reviewText(r.Review, left.share(3)))
	}
	if len(r.Groups) > 0 {
		add(left.share(3).lines(groupLines(r.Groups), "groups"))
	}

	// What follows the failures gets its room first, and more if they leave any.
	closing := func(in room) (sections string) {
		if len(r.Suspects) > 0 {
			sections = in.lines(suspectLines(r.Suspects), "suspects")
		}
		if r.Coverage != nil {
			sections += in.less(sections).lines(coverageLines(r.Coverage), "files")
		}
		return sections
	}
	if forFailures := left.less(closing(left.share(4))); r.Verify != nil {
		add(fitSections(changeSections(r, o), forFailures))
	} else if o.Budget <= 0 {
		for block := range wholeBlocks(failures, o.Colour) {
			add(block)
		}
	} else {
		add(fitFailures(failures, forFailures, o.Colour))
	}
	add(closing(left))
	if pointer := tracePointer(failures); r.Verify == nil && left.holds(pointer) {
		add(pointer)
	}
	if len(r.Tests) > 0 {
		add(left.lines(testLines(r.Tests), "tests"))
	}
	return out.Flush()
}

// tracePointer names the first failure that a trace would tell more of: the calls that made its
// wrong value have returned, or its exception came with no values.
func tracePointer(failures report.List) string {
	for _, f := range failures.All() {
		if f.Traceable && (f.Kind == report.Assertion || len(f.Trace) < 2 || len(f.Values) == 0) {
			return "\ncalls and values: fixloop trace " + f.ID + "\n"
		}
	}
	return ""
}

// headline is the verdict and the counts behind it.
func headline(r *report.Report, colour bool) string {
	tint := red
	if soleResult(r) == report.Passed {
		tint = green
	} else if r.Verdict() == report.Passed {
		tint = yellow
	}
	word, detail := verdict(r)
	return paint(word, tint, colour) + "  " + detail
}

func verdict(r *report.Report) (word, detail string) {
	if r.Verify == nil {
		return strings.ToUpper(string(r.Result)), counts(r)
	}
	word, detail = changeVerdict(r)
	if r.Verify.Base != "" {
		detail += " (against " + shortBase(r.Verify) + ")"
	}
	return word, detail
}

func secondLine(r *report.Report) string {
	switch {
	case r.Verify == nil:
		return changesLine(r)
	case ranTests(r):
		return "tests now: " + counts(r) + "\n"
	}
	return ""
}

func ranTests(r *report.Report) bool { return r.Summary != report.Summary{} }

// counts says how the tests ended, and what ran them.
func counts(r *report.Report) string {
	s := r.Summary
	var counts []string
	count := func(n int, what string) {
		if n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, what))
		}
	}
	count(s.Failed, "failed")
	count(s.Errors, plural(s.Errors, "error")+" outside tests")
	counts = append(counts, fmt.Sprintf("%d passed", s.Passed))
	count(s.Flaky, "of them flaky")
	count(s.Cached, "of them cached")
	count(s.Useless, "of them useless")
	count(s.Warnings, "of them with warnings")
	if r.Changes != nil && r.Verify == nil {
		count(r.Changes.Fixed-r.Changes.FixedOutside, "fixed")
		count(r.Changes.FixedOutside, "fixed outside tests")
	}
	count(s.Skipped, "skipped")
	count(s.Incomplete, "of them incomplete")
	count(s.Excluded, "excluded")
	count(s.NotRun, "not run")
	count(s.Filtered, plural(s.Filtered, "failure")+" filtered out")

	line := strings.Join(counts, ", ")
	if tool := cmp.Or(r.Run.Tool, r.Run.Runner); tool != "" {
		line += " (" + oneLine(tool) + ")"
	}
	if part := r.Run.Shard; part != nil {
		line += fmt.Sprintf(" shard %d/%d", part.Index, part.Count)
	}
	return line
}

// preamble is all that stands between the headline and the failures.
func preamble(r *report.Report, o Options) string {
	var out strings.Builder
	if cause := errorOf(r); cause != "" {
		out.WriteString(cause + "\n")
	}
	namesPaths := r.Listed().Len > 0 || r.Verify != nil && len(r.Verify.Tests) > 0
	if namesPaths && r.Run.Root != "" && o.Workdir != "" && r.Run.Root != o.Workdir {
		out.WriteString("paths are relative to " + r.Run.Root + "\n")
	}
	return out.String() + remarks(r)
}

// remarks is what the reader should know besides the failures.
func remarks(r *report.Report) string {
	var out strings.Builder
	if r.Run.Seed != "" && r.Result == report.Failed {
		out.WriteString("seed: " + r.Run.Seed + "\n")
	}
	for _, note := range notesOf(r) {
		out.WriteString("note: " + note + "\n")
	}
	listSome(&out, "running", r.Running, func(t report.Test) string {
		return t.Test + "  " + cmp.Or(t.Where(), t.Suite)
	})
	listSome(&out, "flaky", r.Flaky, summaryLine)
	listSome(&out, "healed at run time", r.Healed, func(h report.Healed) string {
		return h.Where() + "  " + h.Step + " -> " + h.Snippet
	})
	if r.Output != "" {
		out.WriteString("the end of the output:\n" + indent(r.Output, "  | "))
	}
	return out.String()
}

func listSome[T any](out *strings.Builder, label string, items []T, describe func(T) string) {
	for _, item := range items[:min(len(items), listedNames)] {
		out.WriteString(label + ": " + oneLine(strings.TrimSpace(describe(item))) + "\n")
	}
	if more := len(items) - listedNames; more > 0 {
		fmt.Fprintf(out, "%s: %d more\n", label, more)
	}
}

func groupLines(groups []report.Group) []string {
	var lines []string
	for _, group := range groups {
		ids := strings.Join(group.IDs[:min(len(group.IDs), 3)], " ")
		if len(group.IDs) > 3 {
			ids += " …"
		}
		lines = append(lines, fmt.Sprintf("%d× %s  [%s]\n", group.Count, oneLine(group.Pattern), ids))
	}
	return lines
}

func testLines(tests []report.Test) []string {
	var lines []string
	for _, test := range tests {
		line := fmt.Sprintf("%-7s %s  %s", test.Status, test.Test, cmp.Or(test.Where(), test.Suite))
		if why := strings.Trim(test.Label+": "+test.Reason, ": "); why != "" {
			line += "  (" + clip.Ends(why, oneLineSize) + ")"
		}
		lines = append(lines, oneLine(line)+"\n")
	}
	return lines
}

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// indent puts a prefix before every line, and ends the last.
func indent(text, prefix string) string {
	var out strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		if line == "" {
			out.WriteString(strings.TrimRight(prefix, " ") + "\n")
		} else {
			out.WriteString(prefix + line + "\n")
		}
	}
	return out.String()
}

func oneLine(text string) string {
	return strings.ReplaceAll(visible(text), "\n", `\n`)
}

// visible spells out the characters that a terminal would act on or XML would refuse.
func visible(text string) string {
	hidden := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	if utf8.ValidString(text) && !strings.ContainsFunc(text, hidden) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\r':
			out.WriteString(`\r`)
		case hidden(r):
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

const (
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

func paint(text, tint string, colour bool) string {
	if !colour {
		return text
	}
	return "\x1b[" + tint + "m" + text + "\x1b[0m"
}
