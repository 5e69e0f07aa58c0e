package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/report"
)

const (
	// markdownSize leaves some of a GitHub comment's 65,536 characters to whoever posts it.
	markdownSize = 60_000
	// fencedSize bounds one block, so that there is room for others.
	fencedSize = 6000
)

// writeMarkdown puts all text that is not fixloop's own in code, where GitHub finds no markup, link or mention.
func writeMarkdown(w io.Writer, r *report.Report, o Options) error {
	word, detail := verdict(r)
	top := "### " + word + ": " + prose(detail) + "\n"
	if r.Verify != nil && ranTests(r) {
		top += "\nTests now: " + prose(counts(r)) + "\n"
	}
	if cause := errorOf(r); cause != "" {
		top += "\n" + fenced("text", cause)
	}

	var sections []section
	add := func(title string, open bool, items []string, more int) {
		if len(items) > 0 {
			sections = append(sections, func(in room) string { return markdownSection(title, open, items, more, in) })
		}
	}
	addFenced := func(title string, open bool, lines ...string) {
		if text := strings.Join(lines, ""); text != "" {
			add(title, open, []string{fenced("text", text)}, 0)
		}
	}
	addFenced("notes", true, remarks(r))
	if weakened := weakenedOf(r); len(weakened) > 0 {
		add(fmt.Sprintf("%d weakened", len(weakened)), true, weakenedPart(weakened).markdown(), 0)
	}
	for _, p := range partsOf(r, o) {
		add(p.title(), p.blocking || p.failures != nil, p.markdown(), p.more)
	}
	addFenced("groups", false, groupLines(r.Groups)...)
	if len(r.Suspects) > 0 {
		addFenced("suspects", false, suspectLines(r.Suspects)[1:]...)
	}
	if r.Coverage != nil {
		addFenced(fmt.Sprintf("coverage: %g%%", r.Coverage.Percent), false, coverageLines(r.Coverage)...)
	}
	addFenced("all tests", false, testLines(r.Tests)...)
	size := cmp.Or(o.MarkdownSize, markdownSize)
	_, err := io.WriteString(w, top+fitSections(sections, room{size, size}.less(top)))
	return err
}

// markdownSection keeps the items that fit, and counts the rest with some more.
func markdownSection(title string, open bool, items []string, more int, in room) string {
	start, end := "\n#### "+title+"\n", ""
	if !open {
		start, end = "\n<details><summary>"+title+"</summary>\n", "\n</details>\n"
	}
	rest := func(n int) string { return fmt.Sprintf("\n… and %d more: `fixloop show --budget 0`\n", n) }
	if in = in.less(start + rest(len(items)+more) + end); !in.holds("") {
		return ""
	}
	var out strings.Builder
	for i, item := range items {
		// The items of a list stay together.
		if i == 0 || !strings.HasPrefix(item, "- ") || !strings.HasPrefix(items[i-1], "- ") {
			item = "\n" + item
		}
		if in = in.less(item); !in.holds("") {
			more += len(items) - i
			break
		}
		out.WriteString(item)
	}
	if more > 0 {
		out.WriteString(rest(more))
	}
	return start + out.String() + end
}

func weakenedPart(weakened []report.Weakened) part {
	var p part
	for _, w := range weakened {
		t := report.Judged{Suite: w.Suite, Test: w.Test, Place: w.Place, Why: w.Why, Diff: w.Diff}
		p.tests = append(p.tests, judged{Judged: t})
	}
	return p
}

func (p part) title() string {
	switch p.finding {
	case "":
		return fmt.Sprintf("%d %s", len(p.tests)+p.more, plural(len(p.tests), "failure"))
	case report.Regression:
		return fmt.Sprintf("%d %s", len(p.tests), plural(len(p.tests), "regression"))
	default:
		return fmt.Sprintf("%d %s", len(p.tests), prose(string(p.finding)))
	}
}

// markdown gives an item for each test. One failure stands for those of its cause, and a diff is shown once.
func (p part) markdown() []string {
	first := firstOfEachCause(p.failures)
	var items, sameCause []string
	for _, same := range groupBy(p.tests, func(t judged) string { return t.Diff }) {
		for _, t := range same {
			switch {
			case first[t.ID]:
				items = append(items, t.markdownLine()+"\n\n"+fenced("text", details(t.failure)))
			case p.failures != nil:
				sameCause = append(sameCause, "- "+t.markdownLine()+" "+code(t.failure.FirstLine())+"\n")
			default:
				items = append(items, "- "+t.markdownLine()+"\n")
			}
			if t.Diff != "" && t == same[min(len(same), listedNames)-1] {
				items = append(items, fenced("diff", t.Diff))
			}
		}
	}
	if len(sameCause) > 0 {
		sameCause[0] = "With a cause shown above:\n\n" + sameCause[0]
		items = append(items, sameCause...)
	}
	return items
}

func (t judged) markdownLine() string {
	line := "**" + code(t.title()) + "**"
	place := t.Place
	if t.failure != nil {
		place = t.failure.Place
	}
	if place.File != "" {
		line += " " + code(place.Where())
	}
	if t.Why != "" {
		line += ": " + prose(t.Why)
	}
	return line
}

var (
	backticks = lazy.Compile("`+")
	// longRun is cut, because GitHub's parser takes no more than 80 backticks as the fence of a span.
	longRun = lazy.Compile("(`{40})`+")
	// token is a word, or code that a sentence quotes, with the brackets and punctuation around it.
	token     = lazy.Compile("(\\(?)(?:`([^`]+)`|(\\S+?))([,.;:)]*)(?:\\s+|$)")
	plainWord = lazy.Compile(`^[\pL\d']+$`)
)

// prose leaves the plain words of a sentence as they are, and puts all others in code.
func prose(sentence string) string {
	var words []string
	for _, match := range token().FindAllStringSubmatch(clip.Ends(oneLine(sentence), 4*oneLineSize), -1) {
		word := match[3]
		if !plainWord().MatchString(word) {
			word = code(match[2] + word)
		}
		words = append(words, match[1]+word+match[4])
	}
	return strings.Join(words, " ")
}

func code(text string) string {
	text, fence := enclosed(clip.Ends(oneLine(text), 2*oneLineSize), 1)
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

func fenced(language, text string) string {
	text, fence := enclosed(clip.Ends(visible(strings.TrimRight(text, "\n")), fencedSize), 3)
	return fence + language + "\n" + text + "\n" + fence + "\n"
}

// enclosed returns text with a fence that is longer than any run of backticks in it.
func enclosed(text string, least int) (_, fence string) {
	text = longRun().ReplaceAllString(text, "$1…")
	for _, run := range backticks().FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return text, strings.Repeat("`", least)
}
