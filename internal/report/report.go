// Package report is the account of a run as users and agents see it. Its JSON
// names are a public contract: fields may be added, never renamed.
package report

import (
	"cmp"
	"time"
)

// Version is the version of the JSON format.
const Version = 1

// Result is the verdict on a run.
type Result string

// The verdicts.
const (
	Passed Result = "passed"
	Failed Result = "failed"
	Error  Result = "error"
)

// ExitCode is the status with which fixloop ends on this verdict.
func (r Result) ExitCode() int {
	switch r {
	case Passed:
		return 0
	case Failed:
		return 1
	default:
		return 2
	}
}

// Report is the whole account of one run.
type Report struct {
	Version  int        `json:"version"`
	Result   Result     `json:"result"`
	Error    string     `json:"error,omitempty" jsonschema:"Why no verdict can be trusted."`
	Weakened []Weakened `json:"weakened,omitempty" jsonschema:"Tests that stopped failing because they were changed, and that nobody has accepted."`
	Review   []Judged   `json:"review,omitempty" jsonschema:"Tests that stopped failing because they were changed with the code, or for an unknown reason. Each is listed once, and with --strict until it is accepted."`
	Verify   *Verify    `json:"verify,omitempty" jsonschema:"From fixloop verify."`
	Run      Run        `json:"run"`
	Summary  Summary    `json:"summary"`
	Notes    []string   `json:"notes,omitempty" jsonschema:"What the reader should know, whatever the verdict."`
	Cached   []string   `json:"cached,omitempty" jsonschema:"The suites whose results came from the runner's cache."`
	Changes  *Changes   `json:"changes,omitempty"`
	Failures []Failure  `json:"failures,omitempty"`
	Suspects []Suspect  `json:"suspects,omitempty" jsonschema:"With --suspects: where the bug may be, likeliest first."`
	Coverage *Coverage  `json:"coverage,omitempty"`
	Flaky    []Failure  `json:"flaky,omitempty" jsonschema:"The first failure of each test that passed on a retry."`
	Healed   []Healed   `json:"healed,omitempty" jsonschema:"Steps that the runner mended at run time. The source is still stale."`
	Running  []Test     `json:"running,omitempty" jsonschema:"The tests that were running when the run was stopped, or their files where the runner does not say."`
	Groups   []Group    `json:"groups,omitempty" jsonschema:"With --group-by-error: the failures by their message's first line."`
	Tests    []Test     `json:"tests,omitempty" jsonschema:"With --all: every test."`
	Times    []Time     `json:"times,omitempty" jsonschema:"The slowest suites, by which --shard balances a later run."`
	Output   string     `json:"output,omitempty" jsonschema:"With an error: the end of the runner's output."`

	// FilteredOut holds the failures that --filter-out hid, for formats that mark them.
	FilteredOut List `json:"-"`
	// flood stands in for Failures where there are too many for memory.
	flood List
}

// Run says what was run.
type Run struct {
	Runner  string    `json:"runner,omitempty" jsonschema:"Several are joined with a plus sign."`
	Tool    string    `json:"tool,omitempty" jsonschema:"What people call the runner."`
	Command []string  `json:"command,omitempty"`
	Inputs  []string  `json:"inputs,omitempty" jsonschema:"The files given to fixloop read."`
	Root    string    `json:"root,omitempty" jsonschema:"The folder that paths are relative to."`
	Started time.Time `json:"started,omitzero"`
	Seconds float64   `json:"seconds,omitempty"`
	Seed    string    `json:"seed,omitempty" jsonschema:"What ordered the tests, if the runner shuffles them."`
	Shard   *Shard    `json:"shard,omitempty"`
}

// Summary counts leaf tests.
type Summary struct {
	Tests      int `json:"tests" jsonschema:"Passed, failed and skipped together."`
	Passed     int `json:"passed"`
	Failed     int `json:"failed"`
	Skipped    int `json:"skipped"`
	Flaky      int `json:"flaky" jsonschema:"Passed tests that needed a retry."`
	Filtered   int `json:"filtered" jsonschema:"Failures hidden by --filter-out. They still count."`
	Cached     int `json:"cached,omitempty" jsonschema:"Passed tests whose result came from the runner's cache, and that did not run."`
	Errors     int `json:"errors,omitempty" jsonschema:"Failures that belong to no counted test, such as builds and suite hooks."`
	NotRun     int `json:"not_run,omitempty" jsonschema:"Tests that a failure kept from running, as far as is known."`
	Excluded   int `json:"excluded,omitempty" jsonschema:"Tests that the runner's own filters left out, where it says so."`
	Incomplete int `json:"incomplete,omitempty" jsonschema:"Skipped tests that are unfinished or expected to fail."`
	Useless    int `json:"useless,omitempty" jsonschema:"Passed tests that asserted nothing."`
	Warnings   int `json:"warnings,omitempty" jsonschema:"Passed tests with a warning."`
	Assertions int `json:"assertions,omitempty"`
}

// Test is the outcome of one test.
type Test struct {
	Suite      string `json:"suite,omitempty"`
	Test       string `json:"test"`
	Occurrence int    `json:"occurrence,omitempty" jsonschema:"How many earlier tests have the same suite and name."`
	Place
	Status  string            `json:"status,omitempty" jsonschema:"passed, failed, skipped, excluded or not-run."`
	Label   string            `json:"label,omitempty" jsonschema:"flaky, incomplete, useless or warning."`
	Reason  string            `json:"reason,omitempty" jsonschema:"Why the test was skipped or labelled."`
	Seconds float64           `json:"seconds,omitempty"`
	Tags    map[string]string `json:"tags,omitempty"`
}

// Compare orders tests by their identity.
func (t Test) Compare(other Test) int {
	return cmp.Or(cmp.Compare(t.Suite, other.Suite), cmp.Compare(t.Test, other.Test), t.Occurrence-other.Occurrence)
}

// Group is a set of failures with the same first line of message.
type Group struct {
	Pattern string   `json:"pattern"`
	Count   int      `json:"count"`
	IDs     []string `json:"ids"`
}

// Healed is a step that failed and that the runner replaced at run time.
type Healed struct {
	Suite string `json:"suite,omitempty"`
	Test  string `json:"test,omitempty"`
	Step  string `json:"step"`
	Place
	Snippet string `json:"snippet,omitempty" jsonschema:"The code that ran in this step's stead."`
}

// Refusal is the report on a run that could not begin.
func Refusal(cause error) *Report {
	return &Report{Version: Version, Result: Error, Error: cause.Error()}
}
