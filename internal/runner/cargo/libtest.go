package cargo

import (
	"strconv"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
)

// mostExtraNames bounds the names that are kept beyond the number of real tests.
const mostExtraNames = 10_000

// run is libtest's output from "running N tests" to its totals. Tests can print
// any line of it themselves, so nothing is settled until the binary has ended.
type run struct {
	total int
	names []string
	tests map[string]*result
	// open is the test whose line has no verdict yet. On one thread, it is the one that runs.
	open *result
	// section is the test whose captured output is being quoted.
	section *result
	// listing says that "failures:" or "successes:" has been seen; listed are the names after the last "failures:".
	listing bool
	listed  []string
	// unsure holds the lines since then, which are a section's if more sections follow.
	unsure *clip.Buffer
	totals *totals
	// all is the output less the results, for what cannot be told by its place to be one test's.
	all clip.Buffer
}

// result is what was seen of one test, or of something that looks like one.
type result struct {
	name string
	// verdict is "ok", "FAILED", "ignored" or nothing.
	verdict, reason string
	quoted          bool
	output          *clip.Buffer
	// repeats counts further lines of this name, which a macro's doctests can share.
	repeats int
}

type totals struct{ passed, failed, ignored, measured, filtered int }

const (
	verdictOK      = "ok"
	verdictFailed  = "FAILED"
	verdictIgnored = "ignored"
)

func newRun(total int) *run {
	return &run{total: total, tests: map[string]*result{}, all: clip.Buffer{Limit: 4 * outputLimit}}
}

// quoting reports whether libtest is in the midst of quoting captured output, which no one interrupts.
func (r *run) quoting() bool { return r != nil && r.section != nil && r.totals == nil }

var (
	totalsLine = lazy.Compile(`^test result: (?:ok|FAILED)\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured(?:; (\d+) filtered out)?`)
	modes      = []string{" - should panic", " - compile fail", " - compile"}
)

// take reports whether the line was libtest's own, as far as can be told.
func (r *run) take(line string) bool {
	switch {
	case r.takeTotals(line), r.takeSectionStart(line):
		return true
	case line == "failures:" || line == "successes:":
		r.settleUnsure()
		r.listing = true
		r.listed = nil
		r.unsure = &clip.Buffer{Limit: outputLimit}
	case !r.quoting() && r.takeResult(line):
		return true
	case r.unsure != nil && r.totals == nil && strings.HasPrefix(line, "    ") && len(r.listed) <= r.total:
		r.listed = append(r.listed, line[4:])
	}
	r.write(line + "\n")
	return false
}

func (r *run) write(text string) {
	_, _ = r.all.Write([]byte(text))
	r.attribute(text)
}

func (r *run) attribute(text string) {
	switch {
	case r.unsure != nil:
		_, _ = r.unsure.Write([]byte(text))
	case r.section != nil:
		r.section.write(text)
	case r.open != nil:
		r.open.write(text)
	}
}

func (t *result) write(text string) {
	if t.verdict == verdictOK && t.quoted {
		return
	}
	if t.output == nil {
		t.output = &clip.Buffer{Limit: outputLimit}
	}
	_, _ = t.output.Write([]byte(text))
}

// settleUnsure gives back to a test the lines that looked like the end of the run and were not.
func (r *run) settleUnsure() {
	if held := r.unsure; held != nil {
		r.unsure = nil
		r.totals = nil
		if text := held.String(); r.section != nil || strings.TrimSpace(text) != "failures:" {
			r.attribute(text)
		}
	}
}

func (r *run) takeTotals(line string) bool {
	if !strings.HasPrefix(line, "test result: ") {
		return false
	}
	var n [5]int
	match := totalsLine().FindStringSubmatch(line)
	for i := 1; i < len(match); i++ {
		n[i-1], _ = strconv.Atoi(match[i])
	}
	// With --fail-fast, a failed run leaves tests out.
	if sum := n[0] + n[1] + n[2] + n[3]; match == nil || sum > r.total || sum < r.total && (n[1] == 0 || r.quoting() && len(r.listed) != n[1]) {
		return false
	}
	if r.unsure == nil {
		r.unsure = &clip.Buffer{Limit: outputLimit}
		r.listed = nil
	}
	r.totals = &totals{n[0], n[1], n[2], n[3], n[4]}
	r.write(line + "\n")
	return true
}

func (r *run) takeSectionStart(line string) bool {
	name, starts := strings.CutPrefix(line, "---- ")
	name, ends := strings.CutSuffix(name, " ----")
	if !r.listing || !starts || !ends {
		return false
	}
	test := r.tests[strings.TrimSuffix(name, " stdout")]
	if test == nil || test.quoted {
		return false
	}
	r.settleUnsure()
	r.section = test
	r.open = nil
	test.quoted = true
	return true
}

// takeResult reads "test NAME ... VERDICT". Uncaptured output may precede it, or delay the verdict to a later line.
func (r *run) takeResult(line string) bool {
	before, rest, found := strings.Cut(line, " ... ")
	start := strings.Index(before, "test ")
	if !found || start < 0 {
		return r.takeVerdict(line)
	}
	r.settleUnsure()
	r.section = nil
	if start > 0 {
		start = strings.LastIndex(before, "test ")
		r.write(before[:start]) // its own line goes on after this one
	}
	name := withoutMode(strings.TrimSpace(before[start+len("test "):]))
	test := r.tests[name]
	if test != nil {
		test.repeats++
	} else if len(r.names) < r.total+mostExtraNames {
		test = &result{name: strings.Clone(name)}
		r.tests[test.name] = test
		r.names = append(r.names, test.name)
	} else {
		return false
	}
	interrupted := r.open
	r.open = test
	if r.takeVerdict(rest) {
		r.open = interrupted // which printed this line, or else has ended unseen
	} else if rest != "" {
		r.write(rest + "\n")
	}
	return true
}

func (r *run) takeVerdict(text string) bool {
	test := r.open
	if test == nil {
		return false
	}
	switch reason, ignored := strings.CutPrefix(text, verdictIgnored); {
	case ignored && (reason == "" || strings.HasPrefix(reason, ", ")):
		test.verdict = verdictIgnored
		test.reason = strings.TrimPrefix(reason, ", ")
	case text == verdictOK, strings.HasPrefix(text, "ok <"), strings.HasPrefix(text, "bench: "):
		if test.verdict != verdictFailed {
			test.verdict = verdictOK
			test.output = nil
		}
	case text == verdictFailed, strings.HasPrefix(text, "FAILED <"), strings.HasPrefix(text, "FAILED (time limit"):
		test.verdict = verdictFailed
	default:
		return false
	}
	r.open = nil
	return true
}

// withoutMode takes off what libtest adds to a name on its result's line alone.
func withoutMode(name string) string {
	for _, mode := range modes {
		name = strings.TrimSuffix(name, mode)
	}
	return name
}
