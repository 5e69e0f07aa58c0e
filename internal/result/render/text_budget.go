package render

import (
	"fmt"
	"hash/maphash"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/report"
	"fixloop/internal/result/view"
)

// bytesPerLine turns the default budget into 250 lines, the other limit of agents' shells.
const bytesPerLine = 36

// shortForm is how much of a cause is shown.
type shortForm struct {
	sizes   view.Sizes
	context int
	others  int // how many further failures of the cause are named
}

// shortForms get ever smaller, and are tried in turn.
var shortForms = []shortForm{
	{view.Sizes{Message: 1500, Value: 600, Diff: 2000, Output: 1500, Frames: 8, Values: 6, Errors: 3, Steps: 20}, 2, 5},
	{view.Sizes{Message: 600, Value: 300, Diff: 800, Output: 400, Frames: 4, Values: 4, Errors: 2, Steps: 6}, 1, 3},
	{view.Sizes{Message: 240, Value: 120, Diff: 300, Output: 120, Frames: 2, Values: 1, Errors: 0, Steps: 2}, 0, 1},
}

// room is what is left of the budget.
type room struct{ bytes, rows int }

func newRoom(budget int) room {
	if budget <= 0 {
		return room{math.MaxInt, math.MaxInt}
	}
	return room{budget, max(budget, DefaultBudget) / bytesPerLine}
}

func (r room) less(text string) room {
	return room{r.bytes - len(text), r.rows - strings.Count(text, "\n")}
}

func (r room) holds(text string) bool {
	left := r.less(text)
	return left.bytes >= 0 && left.rows >= 0
}

func (r room) share(parts int) room { return room{r.bytes / parts, r.rows / parts} }

// cut keeps as much of text as fits, and says where the rest is.
func (r room) cut(text string) string {
	if r.holds(text) {
		return text
	}
	const rest = "… (fixloop show --budget 0)\n"
	kept := text[:min(len(text), max(0, r.bytes-len(rest)))]
	for !r.holds(kept+rest) && strings.Contains(kept, "\n") {
		kept = kept[:strings.LastIndex(kept, "\n")]
	}
	return strings.ToValidUTF8(kept, "") + rest
}

// lines keeps the lines that fit, and counts the rest.
func (r room) lines(lines []string, noun string) string { return r.firstLines(lines, len(lines), noun) }

// firstLines is lines for a list of which only the start is given: all of it, or more than fits.
func (r room) firstLines(lines []string, total int, noun string) string {
	if all := "\n" + strings.Join(lines, ""); r.holds(all) {
		return all
	}
	r = r.less("\n" + theRest(total, noun))
	if !r.holds("") {
		return ""
	}
	shown := 0
	for ; r.holds(lines[shown]); shown++ {
		r = r.less(lines[shown])
	}
	return "\n" + strings.Join(lines[:shown], "") + theRest(total-shown, noun)
}

func theRest(n int, noun string) string {
	return fmt.Sprintf("… %d more %s: fixloop show --budget 0\n", n, noun)
}

// cause is the indexes of failures that have the same cause. The first stands for them all.
type cause []int

// fitFailures gives the fullest account that fits: every failure; or one for each
// cause, ever shorter; or a line for each cause; or a count.
func fitFailures(failures report.List, r room, colour bool) string {
	if text, fits := r.all(wholeBlocks(failures, colour)); fits {
		return text
	}
	causes := byCause(failures)
	for _, form := range shortForms {
		if text, fits := r.all(form.blocks(failures, causes, colour)); fits {
			return text
		}
	}
	return blocksThenLines(failures, causes, r, colour)
}

// all joins blocks, and gives up once they cannot fit.
func (r room) all(blocks iter.Seq[string]) (text string, fits bool) {
	var out strings.Builder
	for block := range blocks {
		if !r.holds(block) {
			return "", false
		}
		out.WriteString(block)
		r = r.less(block)
	}
	return out.String(), true
}

// wholeBlocks yields a block for each failure, with nothing cut.
func wholeBlocks(failures report.List, colour bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		var shown report.Place
		for _, f := range failures.All() {
			if f.Place == shown {
				f.Source = nil
			}
			shown = f.Place
			if !yield(Block(&f, colour)) {
				return
			}
		}
	}
}

// blocks yields a block for each cause.
func (form shortForm) blocks(failures report.List, causes []cause, colour bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i, c := range causes {
			sourceShown := i > 0 && failures.At(causes[i-1][0]).Place == failures.At(c[0]).Place
			if !yield(form.block(failures.Pick(c), sourceShown, colour)) {
				return
			}
		}
	}
}

// block shows the first failure of a cause, and names some of the others.
func (form shortForm) block(same report.List, sourceShown, colour bool) string {
	first := same.At(0)
	if sourceShown {
		first.Source = nil
	}
	first = view.Cut(first, form.sizes)
	first.Source = view.Excerpt(first.Source, first.Line, form.context)
	text := Block(&first, colour)
	for i := 1; i < min(same.Len, 1+form.others); i++ {
		text += "  same cause: " + summaryLine(same.At(i)) + "\n"
	}
	if more := same.Len - 1 - form.others; more > 0 {
		text += "  " + theRest(more, "with this cause")
	}
	return text
}

// blocksThenLines spends on the first causes whatever a line for each of the
// others leaves, and at least a third of the room: one failure that can be
// acted on is worth many names.
func blocksThenLines(failures report.List, causes []cause, r room, colour bool) string {
	var lines []string
	// Each cause takes a row at least, so the later ones cannot be shown.
	for _, c := range causes[:max(0, min(len(causes)-1, r.rows)+1)] {
		line := summaryLine(failures.At(c[0]))
		if len(c) > 1 {
			line += fmt.Sprintf("  (+%d with this cause)", len(c)-1)
		}
		lines = append(lines, line+"\n")
	}
	forBlocks := r.less("\n" + strings.Join(lines, ""))
	if third := r.share(3); forBlocks.bytes < third.bytes || forBlocks.rows < third.rows {
		forBlocks = third
	}
	text := ""
	for _, c := range causes {
		block := shortForms[len(shortForms)-1].block(failures.Pick(c), false, colour)
		if !forBlocks.holds(text + block) {
			break
		}
		text += block
		lines, causes = lines[1:], causes[1:]
	}
	return text + r.less(text).firstLines(lines, len(causes), "causes")
}

// values matches what differs between the rows of one table test.
var values = lazy.Compile(`"(?:[^"\\]|\\.)*"|'[^']*'|\d+`)

// causeKey is what makes two failures those of one cause.
type causeKey struct {
	kind    report.Kind
	place   report.Place
	message string
}

func causeOf(f *report.Failure) causeKey {
	key := causeKey{f.Kind, f.Place, ""}
	// One line that compares values is one cause, whatever the values are.
	if f.Line == 0 || f.Expected+f.Actual == "" {
		key.message = values().ReplaceAllString(f.FirstLine(), "")
	}
	return key
}

func byCause(failures report.List) []cause {
	var causes []cause
	seed := maphash.MakeSeed()
	index := map[uint64]int{} // by hash, since a flood's keys would fill the memory
	for i, f := range failures.All() {
		key := maphash.Comparable(seed, causeOf(&f))
		if at, known := index[key]; known {
			causes[at] = append(causes[at], i)
		} else {
			index[key] = len(causes)
			causes = append(causes, cause{i})
		}
	}
	return causes
}

// firstOfEachCause holds the ids of the failures that stand for their causes.
func firstOfEachCause(failures []report.Failure) map[string]bool {
	first := map[string]bool{}
	for _, c := range byCause(report.ListOf(failures)) {
		first[failures[c[0]].ID] = true
	}
	return first
}

// foremost returns up to most failures, in their order. Those that stand for their causes are chosen first.
func foremost(failures report.List, most int) []report.Failure {
	if failures.Len <= most {
		return failures.Slice()
	}
	chosen := map[int]bool{}
	causes := byCause(failures)
	for _, c := range causes[:min(len(causes), most)] {
		chosen[c[0]] = true
	}
	for i := 0; len(chosen) < most; i++ {
		chosen[i] = true
	}
	return failures.Pick(slices.Sorted(maps.Keys(chosen))).Slice()
}
