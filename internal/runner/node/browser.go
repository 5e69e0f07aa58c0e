package node

import (
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

// What the adapters of Playwright Test and CodeceptJS share.

// mostBrowserSteps is how many of the steps before a failure are kept.
const mostBrowserSteps = 200

// ownFrames leaves out the frames of packages and of the probes, and those whose line is unknown.
func ownFrames(r *run, frames []event.Frame) []event.Frame {
	return slices.DeleteFunc(slices.Clone(frames), func(frame event.Frame) bool {
		inPackage := strings.Contains(filepath.ToSlash(frame.File), "/node_modules/")
		return frame.Line == 0 || inPackage || filepath.Dir(frame.File) == r.launch.Scratch
	})
}

// stepsToFailure keeps the last steps up to the failed one, with no trace of where the project lies.
func stepsToFailure(r *run, steps []event.Step) []event.Step {
	if i := slices.IndexFunc(steps, func(step event.Step) bool { return step.Failed }); i >= 0 {
		steps = steps[:i+1]
	}
	steps = steps[max(0, len(steps)-mostBrowserSteps):]
	root := filepath.ToSlash(r.launch.Root) + "/"
	for i := range steps {
		if root != "//" {
			steps[i].Text = strings.NewReplacer("file://"+root, "", root, "").Replace(steps[i].Text)
		}
	}
	return steps
}

// tagsOf turns tags such as "@slow" into those of an event.
func tagsOf(names []string) map[string]string {
	if len(names) == 0 {
		return nil
	}
	tags := map[string]string{}
	for _, name := range names {
		tags[strings.TrimPrefix(name, "@")] = ""
	}
	return tags
}

// markFlaky gives a test that has passed the details of its first failure.
func markFlaky(passed *event.Event, failure event.Event) {
	passed.Flaky = true
	passed.Problems = failure.Problems
	passed.Steps = failure.Steps
	passed.Artifacts = failure.Artifacts
	passed.Output = failure.Output
}

var (
	callLogEntry = lazy.Compile(`^\s*(?:- |\d+ × )?`)
	// callLogRoutine matches what Playwright logs on every attempt, whatever the outcome.
	callLogRoutine = lazy.Compile(`^(?:waiting \d+ms|(?:retrying|attempting) .* action.*|waiting for element to be .*|` +
		`element is visible,.*|scrolling into view if needed|done scrolling|Expect ".*" .*with timeout.*|expect\.\w+ with timeout.*|)$`)
)

// stableCallLog takes out of a Playwright error what depends on how often it polled.
func stableCallLog(message string) string {
	head, log, found := strings.Cut(message, "\nCall log:\n")
	if !found {
		return strings.TrimSpace(message)
	}
	var entries []string
	seen := map[string]bool{}
	for line := range strings.Lines(log) {
		entry := strings.TrimSpace(callLogEntry().ReplaceAllString(line, ""))
		if !callLogRoutine().MatchString(entry) && !seen[entry] {
			seen[entry] = true
			entries = append(entries, "\n  - "+entry)
		}
	}
	return strings.TrimSpace(head) + strings.Join(entries, "")
}
