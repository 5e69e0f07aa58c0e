package cargo

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/base/process"
	"fixloop/internal/event"
	"fixloop/internal/runner/cargo/panics"
)

const listTimeout = 5 * time.Second

// reportEnded emits the tests that have a verdict in a run that has no totals, and returns the names of the others.
func (d *decoder) reportEnded(b *binary) (unfinished []string) {
	r := b.run
	names := b.run.names
	ctx, cancel := context.WithTimeout(context.Background(), listTimeout)
	defer cancel()
	if listed, _ := d.listTests(ctx, b.target); len(listed) == r.total {
		names = listed
	}
	loose, _ := panics.Split(r.all.String())
	for _, name := range names {
		test := r.tests[name]
		if test == nil || test.verdict == "" {
			unfinished = append(unfinished, name)
			continue
		}
		e := event.Event{Type: event.TestEnded, Test: d.test(b, name), Status: event.Passed, Text: test.reason}
		switch test.verdict {
		case verdictIgnored:
			e.Status = event.Skipped
		case verdictFailed:
			e.Status = event.Failed
			d.describeFailure(&e, b, test, loose)
			if e.Problems[0].Message == noMessage {
				e.Problems[0].Message = "the test failed, and its binary ended before saying why; its rerun command shows that"
			}
		}
		d.Emit(e)
	}
	return unfinished
}

var dyingThread = lazy.Compile(`(?m)thread '(.+)'(?: \(\d+\))? has overflowed its stack$`)

// reportCutShort names the test that ended its binary, where the output or elimination tells.
func (d *decoder) reportCutShort(b *binary) {
	r := b.run
	unfinished := d.reportEnded(b)
	text := r.all.String()
	culprit := ""
	found, _ := panics.Split(text)
	if match := dyingThread().FindStringSubmatch(text); match != nil && match[1] != "main" && match[1] != "<unknown>" {
		culprit = match[1]
	} else if r.open != nil && (d.threads() == 1 || r.total == 1) {
		culprit = r.open.name
		text = ""
		if r.open.output != nil {
			text = r.open.output.String()
		}
	} else if len(unfinished) == 1 {
		culprit = unfinished[0]
	} else if last := len(found) - 1; last >= 0 && slices.Contains(unfinished, found[last].Thread) {
		culprit = found[last].Thread
	}
	for _, name := range unfinished {
		if name != culprit {
			d.Emit(event.Event{Type: event.TestEnded, Test: d.test(b, name), Status: event.NotRun})
		}
	}
	if culprit != "" {
		test := d.test(b, culprit)
		d.reportDeath(b, &test, text, "while this test was running")
		return
	}
	d.reportDeath(b, nil, text, "before its tests had finished", "the tests ran side by side; -- --test-threads=1 shows which one ends the process")
}

var threadNumber = lazy.Compile(`(thread '.*') \(\d+\)`)

func (d *decoder) reportDeath(b *binary, test *event.Test, text, when string, hints ...string) {
	status := "exit status: 0"
	if b.failed {
		status = cmp.Or(b.status, "exit status: 101") // the one status that cargo does not spell out
	}
	found, rest := panics.Split(text)
	problem := event.Problem{Kind: event.Crash, Message: "the test binary ended (" + status + ") " + when, Hints: hints}
	for _, p := range found {
		if test == nil || p.Thread == test.Name || len(found) == 1 {
			problem.Causes = append(problem.Causes, d.locate(p.Problem, b))
		}
	}
	e := event.Event{Type: event.Failure, Test: event.Test{Suite: b.suite(), File: b.source}, Problems: []event.Problem{problem}}
	e.Output = strings.Trim(threadNumber().ReplaceAllString(rest, "$1"), "\n")
	if test != nil {
		e.Type = event.TestEnded
		e.Status = event.Failed
		e.Test = *test
	}
	e.Test.Selector = d.selector()
	d.anyFailed = true
	d.Emit(e)
}

// reportStop tells what an interrupt or a time limit cut short.
func (d *decoder) reportStop(b *binary) {
	if b == nil || b.run == nil {
		return
	}
	d.reportEarlier(b)
	if b.run.totals != nil {
		d.reportRun(b)
		return
	}
	running := d.reportEnded(b)
	if b.run.open != nil {
		running = []string{b.run.open.name}
	}
	// libtest starts tests in the order of its list, so the first unfinished ones are those that run.
	for _, name := range running[:min(len(running), d.threads())] {
		d.Emit(event.Event{Type: event.TestStarted, Test: d.test(b, name)})
	}
}

func (d *decoder) threads() int {
	chosen, _ := d.line.harness.Value("--test-threads")
	if n, err := strconv.Atoi(cmp.Or(chosen, process.Getenv(d.Environ, "RUST_TEST_THREADS"))); err == nil && n > 0 {
		return n
	}
	return runtime.NumCPU()
}

// listTests runs no test. It gives nothing for a binary that only a target's runner can start.
func (d *decoder) listTests(ctx context.Context, t target) (names []string, listed bool) {
	if t.executable == "" {
		return nil, false
	}
	lines := clip.NewLines(longestLine, func(line []byte) {
		if name, _, isTest := bytes.Cut(line, []byte(": ")); isTest {
			names = append(names, string(name))
		}
	})
	args := slices.Concat([]string{t.executable, "--list"}, d.line.cargo.Operands(), d.line.harness.Without("--logfile").Words())
	if exit, err := process.Run(ctx, process.Spec{Args: args, Dir: t.dir, Env: d.Environ, Stdout: lines}); err != nil || exit.Code != 0 {
		return nil, false
	}
	return names, true
}
