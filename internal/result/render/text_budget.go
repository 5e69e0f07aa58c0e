package render

import (
	"fmt"
	"math"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/report"
	"fixloop/internal/result/view"
)

// bytesPerLine turns the default budget into 250 lines, the other limit of agents' shells.
const bytesPerLine = 36

// shorter lists the ever smaller forms of a failure, tried in turn.
var shorter = []struct {
	sizes   view.Sizes
	context int
	kin     int // how many failures of the same cause are named
}{
	{view.Sizes{Message: 1500, Value: 600, Diff: 2000, Output: 1500, Frames: 8, Errors: 3, Steps: 20}, 2, 5},
	{view.Sizes{Message: 600, Value: 300, Diff: 800, Output: 400, Frames: 4, Errors: 2, Steps: 6}, 1, 3},
	{view.Sizes{Message: 240, Value: 120, Diff: 300, Output: 120, Frames: 2, Errors: 0, Steps: 2}, 0, 1},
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
func (r room) lines(lines []string, noun string) string {
	if all := "\n" + strings.Join(lines, ""); r.holds(all) {
		return all
	}
	var out strings.Builder
	r = r.less("\n" + theRest(len(lines), noun))
	if !r.holds("") {
		return ""
	}
	shown := 0
	for ; r.holds(lines[shown]); shown++ {
		out.WriteString(lines[shown])
		r = r.less(lines[shown])
	}
	return "\n" + out.String() + theRest(len(lines)-shown, noun)
}

func theRest(n int, noun string) string {
	return fmt.Sprintf("… %d more %s: fixloop show --budget 0\n", n, noun)
}

// family is failures that share a cause, the one that stands for them first.
type family []*report.Failure

// fitFailures gives the fullest account that fits: every failure; or one for each
// cause, ever shorter; or a line for each cause; or a count.
func fitFailures(failures []report.Failure, r room, colour bool) string {
	alone := make([]family, len(failures))
	for i := range failures {
		alone[i] = family{&failures[i]}
	}
	if text, fits := blocks(alone, r, func(f family, again bool) string { return Block(once(*f[0], again), colour) }); fits {
		return text
	}
	families := byCause(failures)
	for level := range shorter {
		if text, fits := blocks(families, r, func(f family, again bool) string { return f.block(level, again, colour) }); fits {
			return text
		}
	}
	return blocksThenLines(families, r, colour)
}

// blocks writes a block for each family, and gives up once they cannot fit.
func blocks(families []family, r room, block func(f family, samePlace bool) string) (string, bool) {
	var out strings.Builder
	for i, f := range families {
		text := block(f, i > 0 && families[i-1][0].Place == f[0].Place)
		if !r.holds(text) {
			return "", false
		}
		out.WriteString(text)
		r = r.less(text)
	}
	return out.String(), true
}

// once drops the source that the failure before has just shown.
func once(f report.Failure, samePlace bool) *report.Failure {
	if samePlace {
		f.Source = nil
	}
	return &f
}

func (f family) block(level int, samePlace, colour bool) string {
	form := shorter[level]
	first := view.Cut(*f[0], form.sizes)
	first.Source = view.Excerpt(first.Source, first.Line, form.context)
	text := Block(once(first, samePlace), colour)
	for _, other := range f[1:min(len(f), 1+form.kin)] {
		text += "  same cause: " + summaryLine(other) + "\n"
	}
	if more := len(f) - 1 - form.kin; more > 0 {
		text += "  " + theRest(more, "with this cause")
	}
	return text
}

// blocksThenLines spends on the first causes whatever a line for each of the
// others leaves, and at least a third of the room: one failure that can be
// acted on is worth many names.
func blocksThenLines(families []family, r room, colour bool) string {
	lines := make([]string, len(families))
	forBlocks := r.less("\n")
	for i, f := range families {
		if lines[i] = summaryLine(f[0]) + "\n"; len(f) > 1 {
			lines[i] = fmt.Sprintf("%s  (+%d with this cause)\n", summaryLine(f[0]), len(f)-1)
		}
		forBlocks = forBlocks.less(lines[i])
	}
	if third := r.share(3); forBlocks.bytes < third.bytes || forBlocks.rows < third.rows {
		forBlocks = third
	}
	text, shown := "", 0
	for ; shown < len(families); shown++ {
		block := families[shown].block(len(shorter)-1, false, colour)
		if !forBlocks.holds(text + block) {
			break
		}
		text += block
	}
	return text + r.less(text).lines(lines[shown:], "causes")
}

// values matches what differs between the rows of one table test.
var values = lazy.Compile(`"(?:[^"\\]|\\.)*"|'[^']*'|\d+`)

func byCause(failures []report.Failure) []family {
	type cause struct {
		kind    report.Kind
		place   report.Place
		message string
	}
	var families []family
	index := map[cause]int{}
	for i := range failures {
		f := &failures[i]
		key := cause{f.Kind, f.Place, ""}
		// One line that compares values is one cause, whatever the values are.
		if f.Line == 0 || f.Expected+f.Actual == "" {
			key.message = values().ReplaceAllString(f.FirstLine(), "")
		}
		at, known := index[key]
		if !known {
			at, index[key] = len(families), len(families)
			families = append(families, nil)
		}
		families[at] = append(families[at], f)
	}
	return families
}
