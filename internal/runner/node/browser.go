package node

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fixloop/internal/clip"
	"fixloop/internal/event"
	"fixloop/internal/process"
	"fixloop/internal/runner"
)

// What the adapters of Playwright Test and CodeceptJS share.

// mostBrowserSteps is how many of the steps before a failure are kept.
const mostBrowserSteps = 200

var browserSource = regexp.MustCompile(`\.[cm]?[jt]sx?$`)

// browserSuite is a test file's name in a test's identity.
func browserSuite(r *run, file string) string {
	if relative, err := filepath.Rel(r.launch.Root, file); err == nil {
		file = relative
	}
	return filepath.ToSlash(file)
}

// ownFrames leaves out the frames of packages and of the probes, and those whose line is unknown.
func ownFrames(r *run, frames []event.Frame) []event.Frame {
	return slices.DeleteFunc(slices.Clone(frames), func(frame event.Frame) bool {
		return frame.Line == 0 || strings.Contains(filepath.ToSlash(frame.File), "/node_modules/") || filepath.Dir(frame.File) == r.launch.Scratch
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

var (
	callLogEntry = regexp.MustCompile(`^\s*(?:- |\d+ × )?`)
	// callLogRoutine matches what Playwright logs on every attempt, whatever the outcome.
	callLogRoutine = regexp.MustCompile(`^(?:waiting \d+ms|(?:retrying|attempting) .* action.*|waiting for element to be .*|` +
		`element is visible,.*|scrolling into view if needed|done scrolling|Expect ".*" .*with timeout.*|expect\.\w+ with timeout.*|)$`)
)

// steadyCallLog takes out of a Playwright error what depends on how often it polled.
func steadyCallLog(message string) string {
	head, log, found := strings.Cut(message, "\nCall log:\n")
	if !found {
		return strings.TrimSpace(message)
	}
	var entries []string
	seen := map[string]bool{}
	for line := range strings.Lines(log) {
		entry := strings.TrimSpace(callLogEntry.ReplaceAllString(line, ""))
		if !callLogRoutine.MatchString(entry) && !seen[entry] {
			seen[entry] = true
			entries = append(entries, "\n  - "+entry)
		}
	}
	return strings.TrimSpace(head) + strings.Join(entries, "")
}

// titlePattern is a regular expression for a title, on one line.
func titlePattern(title string) string {
	return strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(regexp.QuoteMeta(title))
}

// eitherPattern joins regular expressions, each once.
func eitherPattern(patterns []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(patterns))), "|")
}

// declarationAbove returns the groups of the last match that starts at or before a place's line, and its own line.
func declarationAbove(place runner.Place, declaration *regexp.Regexp) (groups []string, line int, err error) {
	content, err := os.ReadFile(place.Path)
	if err != nil {
		return nil, 0, err
	}
	source := strings.TrimPrefix(string(content), "\ufeff")
	at, read := 1, 0
	for _, match := range declaration.FindAllStringIndex(source, -1) {
		at, read = at+strings.Count(source[read:match[0]], "\n"), match[0]
		if at > place.Line {
			break
		}
		groups, line = declaration.FindStringSubmatch(source[match[0]:match[1]]), at
	}
	if groups == nil {
		return nil, 0, fmt.Errorf("no test starts at or above line %d of %s", place.Line, filepath.Base(place.Path))
	}
	return groups, line, nil
}

// askBrowserRunner returns the output of a command that lists tests.
func askBrowserRunner(ctx context.Context, c call, args, environ []string) (string, error) {
	var out bytes.Buffer
	log := clip.Buffer{Limit: 64 << 10}
	spec := process.Spec{Args: c.command(args, nil).Args, Dir: c.dir, Env: environ, Stdout: io.MultiWriter(&out, &log), Stderr: &log}
	exit, err := process.Run(ctx, spec)
	if err == nil && exit.Code != 0 {
		err = cmp.Or(context.Cause(ctx), fmt.Errorf("%s cannot list its tests (%s): %s", c.tool.name, exit.Status, ownWords(log.String())))
	}
	return clip.Colour(out.String()), err
}
