package cargo

import (
	"strconv"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
)

// outputLimit is the size of the head, and of the tail, that a test's output keeps.
const outputLimit = 256 << 10

// binary is the output of one target.
type binary struct {
	target
	// run is nil until libtest starts. Doctests may have earlier ones, of the examples that rustdoc merged.
	run     *run
	earlier []*run
	// names are the tests of all its runs, once it has ended.
	names []string
	// preamble is what came before libtest started: for a custom harness, everything.
	preamble clip.Buffer
	// failed says that cargo called the target failed, and status how it ended, if cargo said.
	failed bool
	status string
}

func newBinary(t target) *binary {
	return &binary{target: t, preamble: clip.Buffer{Limit: outputLimit}}
}

var (
	runStart     = lazy.Compile(`^running (\d{1,9}) tests?(?: \(shuffle seed: \d+\))?$`)
	targetFailed = lazy.Compile("^(.*)error: (?:doc)?test failed, to rerun pass [`']")
	exitStatus   = lazy.Compile(`^  process didn't exit successfully: .* \(((?:signal|exit status|exit code): .*)\)$`)
	// afterFailure matches the rest of what cargo says about failed targets.
	afterFailure = lazy.Compile("^(?:$|Caused by:$|  process didn't exit|  could not execute" +
		"|note: test exited abnormally|error: \\d+ targets? failed:$|    `.*`$)")
)

// take reports whether the line was cargo's own.
func (b *binary) take(line string) bool {
	if b.failed && afterFailure().MatchString(line) {
		if match := exitStatus().FindStringSubmatch(line); match != nil {
			b.status = match[1]
		}
		return true
	}
	if strings.Contains(line, "test failed, to rerun") && !b.run.quoting() {
		if match := targetFailed().FindStringSubmatch(line); match != nil {
			b.take(match[1])
			b.failed = true
			return true
		}
	}
	if match := runStart().FindStringSubmatch(line); match != nil && (b.run == nil || b.kind == doctests && b.run.totals != nil) {
		if b.run != nil {
			b.earlier = append(b.earlier, b.run)
		}
		total, _ := strconv.Atoi(match[1])
		b.run = newRun(total)
		b.failed = false
	} else if b.run == nil {
		_, _ = b.preamble.Write([]byte(line + "\n"))
	} else if b.run.take(line) {
		b.failed = false
		b.status = "" // that was a test's own cargo speaking
	}
	return false
}
