package casetest

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"fixloop/internal/base/project"
	"fixloop/internal/report"
	"fixloop/internal/result/view"
)

// Expectation is the truth about a case, as its expect.json states it.
type Expectation struct {
	// Command is given to `fixloop test` in Dir with Env; or Read to `fixloop read`.
	Command, Read []string
	Dir           string
	Env           map[string]string

	Result report.Result
	// Counts are parts of the summary, by their JSON names.
	Counts map[string]int
	// Failures are matched one to one.
	Failures []ExpectedFailure
	// Says must be in the report, and Never must not.
	Says, Never []string
	// Rerun, if false, leaves the first assertion's rerun command untried.
	Rerun *bool
}

// ExpectedFailure describes one failure. Kind and At list what is acceptable; the texts are substrings.
type ExpectedFailure struct {
	Test, Expected, Actual, Artifact string
	Kind, At, Says, Frames, Steps    []string
}

// RunCases checks every txtar file in dir, in parallel. prepare may be nil.
func RunCases(t *testing.T, dir string, prepare func(*testing.T, *Project)) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if len(paths) == 0 {
		t.Fatalf("%s has no cases", dir)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			p := Unpack(t, path)
			if prepare != nil {
				prepare(t, p)
			}
			if p.Expect.Read != nil {
				p.Check(p.Read(p.Expect.Read...))
				return
			}
			got := p.Test(p.Expect.Command...)
			p.Check(got)
			p.checkRerun(got)
		})
	}
}

// Check compares a report with the case's expectation.
func (p *Project) Check(whole *report.Report) {
	p.t.Helper()
	got := view.Apply(whole, nil, view.Defaults())
	Validate(p.t, got)
	var problems []string
	if got.Result != p.Expect.Result {
		problems = append(problems, fmt.Sprintf("the result is %s, not %s", got.Result, p.Expect.Result))
	}
	var counts map[string]int
	_ = json.Unmarshal(mustJSON(p.t, got.Summary), &counts)
	for name, want := range p.Expect.Counts {
		if counts[name] != want {
			problems = append(problems, fmt.Sprintf("summary.%s is %d, not %d", name, counts[name], want))
		}
	}
	all := words(p.t, got)
	problems = append(problems, absent("the report does not say", all, p.Expect.Says)...)
	for _, text := range p.Expect.Never {
		if strings.Contains(all, text) {
			problems = append(problems, fmt.Sprintf("%q appears", text))
		}
	}
	if problems = append(problems, p.unmatched(p.Expect.Failures, got.Failures)...); len(problems) > 0 {
		p.t.Errorf("%s\nin %s", strings.Join(problems, "\n"), mustJSON(p.t, got))
	}
}

// unmatched describes what is left when the failures are paired as well as they can be.
func (p *Project) unmatched(wanted []ExpectedFailure, got []report.Failure) []string {
	if len(wanted) != len(got) {
		return []string{fmt.Sprintf("there are %d failures, not %d", len(got), len(wanted))}
	} else if len(wanted) == 0 {
		return nil
	}
	var nearest []string
	for i := range got {
		problems := p.differences(wanted[0], got[i])
		if len(problems) == 0 {
			if problems = p.unmatched(wanted[1:], slices.Delete(slices.Clone(got), i, i+1)); len(problems) == 0 {
				return nil
			}
		}
		if nearest == nil || len(problems) < len(nearest) {
			nearest = problems
		}
	}
	return nearest
}

func (p *Project) differences(want ExpectedFailure, got report.Failure) []string {
	places := []string{got.Where()}
	for _, cause := range append([]report.Cause{{Trace: got.Trace}}, got.Causes...) {
		places = append(places, cause.Where())
		for _, frame := range cause.Trace {
			places = append(places, frame.Where())
		}
	}
	hasArtifact := want.Artifact == ""
	for _, path := range got.Artifacts {
		hasArtifact = hasArtifact || strings.HasSuffix(path, want.Artifact) && project.Holds("", project.Abs(p.Root, path))
	}
	steps, inOrder := words(p.t, got.Steps), true
	for i := 0; i < len(want.Steps) && inOrder; i++ {
		_, steps, inOrder = strings.Cut(steps, want.Steps[i])
	}
	got.Source, got.Rerun = nil, ""
	problems := absent(got.Title()+" does not say", words(p.t, got), want.Says)
	for part, holds := range map[string]bool{
		"test":     strings.Contains(got.Suite+" "+got.Test, want.Test),
		"kind":     slices.Contains(want.Kind, string(got.Kind)),
		"place":    want.At == nil || slices.Contains(want.At, got.Where()),
		"expected": strings.Contains(got.Expected, want.Expected),
		"actual":   strings.Contains(got.Actual, want.Actual),
		"frames":   !slices.ContainsFunc(want.Frames, func(frame string) bool { return !slices.Contains(places, frame) }),
		"steps":    inOrder,
		"artifact": hasArtifact,
	} {
		if !holds {
			problems = append(problems, fmt.Sprintf("%s has the wrong %s for %+v", got.Title(), part, want))
		}
	}
	return problems
}

// checkRerun requires the first assertion's command to bring it back and leave others out.
func (p *Project) checkRerun(got *report.Report) {
	p.t.Helper()
	first := slices.IndexFunc(got.Failures, func(f report.Failure) bool { return f.Kind == report.Assertion && f.Test != "" })
	if first < 0 || p.Expect.Rerun != nil && !*p.Expect.Rerun {
		return
	}
	failure := got.Failures[first]
	command, err := shell.Fields(failure.Rerun, nil)
	if err != nil || len(command) == 0 || strings.Contains(command[0], "=") {
		command = []string{"sh", "-c", failure.Rerun}
	}
	again := p.Test(command...)
	same := func(f report.Failure) bool { return f.Test == failure.Test }
	if !slices.ContainsFunc(again.Failures, same) || len(again.Failures) >= max(len(got.Failures), 2) {
		p.t.Errorf("`%s` does not single out %s: %s", failure.Rerun, failure.Test, mustJSON(p.t, again))
	}
}

func absent(complaint, text string, parts []string) (problems []string) {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			problems = append(problems, fmt.Sprintf("%s %q", complaint, part))
		}
	}
	return problems
}

// words returns every string in a value's JSON, one a line.
func words(t testing.TB, value any) string {
	var out strings.Builder
	for decoder := json.NewDecoder(strings.NewReader(string(mustJSON(t, value)))); ; {
		token, err := decoder.Token()
		if err != nil {
			return out.String()
		}
		if text, isText := token.(string); isText {
			out.WriteString(text + "\n")
		}
	}
}
