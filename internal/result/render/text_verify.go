package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/report"
)

// section gives the fullest account of something that a room holds.
type section func(room) string

// changeSections tells what a change did, and what needs action first.
func changeSections(r *report.Report, o Options) []section {
	var sections []section
	for _, p := range partsOf(r, o) {
		if p.failures != nil {
			sections = append(sections, func(in room) string { return p.blocks(in, o.Colour) })
		} else {
			sections = append(sections, func(in room) string { return p.list(in, o.Colour) })
		}
	}
	return sections
}

// fitSections keeps a small share of the room for each section, and gives the rest to the earlier ones.
func fitSections(sections []section, in room) string {
	least := make([]string, len(sections))
	for i, s := range sections {
		least[i] = s(in.share(len(sections) + 1))
	}
	text := ""
	for i, s := range sections {
		text += s(in.less(text).less(strings.Join(least[i+1:], "")))
	}
	return text
}

// blocks shows the part's failures, and names those that get no block.
func (p part) blocks(in room, colour bool) string {
	failures := slices.Clone(p.failures)
	heading := ""
	if p.finding != "" {
		whys := p.byWhy()
		why := ""
		if len(whys) == 1 {
			why = p.tests[0].Why
		}
		heading = "\n" + p.heading(why, colour)
		for i := range failures {
			failures[i].Change = ""
			if len(whys) > 1 {
				failures[i].Change = shortLine(p.tests[i].Why)
			}
		}
	}
	in = in.less(heading)
	names := func(text string, within room) string {
		named := func(t judged) bool { return strings.Contains(text, "["+t.ID+"]") }
		return nameLines(slices.DeleteFunc(slices.Clone(p.tests), named), "also: ", within)
	}
	text := fitFailures(report.ListOf(failures), in, colour)
	if forNames := names(text, in.share(2)); !in.holds(text + forNames) {
		text = fitFailures(report.ListOf(failures), in.less(forNames), colour)
	}
	if text == "" {
		return ""
	}
	text += names(text, in.less(text))
	if heading != "" {
		return heading + text[1:]
	}
	return text
}

// list gives the fullest list that fits: a line for each test; or their names; or some names and a count.
func (p part) list(in room, colour bool) string {
	// Many tests that need no action are not worth a line each.
	if p.blocking || len(p.tests) <= listedNames || in == newRoom(0) {
		if text := p.listing(false, in.bytes/2, colour); in.holds(text) {
			return text
		}
	}
	if text := p.listing(true, in.bytes/8, colour); in.holds(text) {
		return text
	}
	why := ""
	if len(p.byWhy()) == 1 {
		why = p.tests[0].Why
	}
	heading := "\n" + p.heading(why, colour)
	diff := diffLines(p.tests[0].Diff, in.bytes/4)
	if !in.less(heading).share(2).holds(diff) {
		diff = ""
	}
	if names := nameLines(p.tests, "  ", in.less(heading+diff)); names != "" {
		return heading + names + diff
	}
	return ""
}

// listing names every test under its reason, and shows each diff once. Folded, a reason has its first diff alone.
func (p part) listing(folded bool, diffSize int, colour bool) string {
	var out strings.Builder
	out.WriteString("\n")
	shown := map[string]bool{}
	show := func(diff string) {
		if !shown[diff] {
			out.WriteString(diffLines(diff, diffSize))
		}
		shown[diff] = true
	}
	for _, sameWhy := range p.byWhy() {
		out.WriteString(p.heading(sameWhy[0].Why, colour))
		if folded {
			out.WriteString(nameLines(sameWhy, "  ", newRoom(0)))
			show(sameWhy[0].Diff)
			continue
		}
		for _, sameDiff := range groupBy(sameWhy, func(t judged) string { return t.Diff }) {
			for _, t := range sameDiff {
				out.WriteString("  " + t.line() + "\n")
			}
			show(sameDiff[0].Diff)
		}
	}
	return out.String()
}

func (p part) heading(why string, colour bool) string {
	tint := bold
	if p.blocking {
		tint = red
	}
	return strings.TrimSpace(paint(string(p.finding), tint, colour)+": "+clip.Ends(oneLine(why), 2*oneLineSize)) + "\n"
}

func (t judged) line() string {
	if t.failure != nil {
		return strings.TrimSpace(summaryLine(*t.failure))
	}
	return strings.TrimSpace(oneLine("["+t.ID+"] ") + shortLine(t.title()) + "  " + oneLine(t.Where()))
}

func diffLines(diff string, size int) string {
	if diff == "" {
		return ""
	}
	return indent(clip.Ends(visible(strings.TrimRight(diff, "\n")), max(size, oneLineSize)), "    ")
}

// nameLines writes as many names as fit, several on a line, and counts the rest.
func nameLines(tests []judged, prefix string, in room) string {
	var out strings.Builder
	line := ""
	for i, t := range tests {
		name := shortLine(t.title())
		if line != "" && len(line+name) > oneLineSize {
			out.WriteString(line + "\n")
			in = in.less(line + "\n")
			line = ""
		}
		longer := line + ", " + name
		if line == "" {
			longer = prefix + name
		}
		rest := ""
		if more := len(tests) - i - 1; more > 0 {
			rest = "  " + theRest(more, "tests")
		}
		if !in.holds(longer + "\n" + rest) {
			rest = strings.TrimPrefix(line+"\n", "\n") + "  " + theRest(len(tests)-i, "tests")
			if !in.holds(rest) {
				return out.String()
			}
			return out.String() + rest
		}
		line = longer
	}
	return out.String() + strings.TrimPrefix(line+"\n", "\n")
}

func shortLine(text string) string { return clip.Ends(oneLine(text), oneLineSize) }

// changeVerdict is the word for the verdict on a change, and the findings behind it.
func changeVerdict(r *report.Report) (word, detail string) {
	word = strings.ToUpper(string(r.Verify.Result))
	detail = countFindings(r.Verify.Tests)
	nothing := "nothing"
	if len(r.Verify.Notes) > 0 {
		detail, nothing = cmp.Or(detail, "the change was checked only in part"), "nothing that was checked"
	}
	switch {
	case r.Verify.Result == report.Failed:
		return word, cmp.Or(detail, "the run failed")
	case r.Verify.Result != report.Passed:
		return word, cmp.Or(detail, "the change was not judged")
	case r.Result == report.Passed:
		return word, cmp.Or(detail, "no test changed its outcome")
	}
	failing := "1 still fails"
	if n := r.Summary.Failed + r.Summary.Errors; n != 1 {
		failing = fmt.Sprintf("%d still fail", n)
	}
	return "NOT WORSE", strings.TrimSuffix(nothing+" regressed, and "+failing+": "+detail, ": ")
}

func countFindings(tests []report.Judged) string {
	count := map[report.Finding]int{}
	for _, t := range tests {
		count[t.Finding]++
	}
	var counts []string
	for _, finding := range report.Findings {
		name := string(finding)
		if finding == report.Regression {
			name = plural(count[finding], name)
		}
		if count[finding] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count[finding], name))
		}
	}
	return strings.Join(counts, ", ")
}

// shortBase abbreviates a commit as git does.
func shortBase(v *report.Verify) string {
	const short = 10
	if len(v.Base) >= 40 && strings.Trim(v.Base, "0123456789abcdef") == "" {
		return v.Base[:short]
	}
	return shortLine(v.Base)
}
