// Package event is the one vocabulary in which every runner tells what happened.
//
// Probes write these types as JSON lines; adapters written in Go build them
// directly. A file is an absolute path, or a path relative to the project's root.
package event

import (
	"maps"
	"slices"
)

// Type says which of an Event's fields are meant.
type Type string

// The types of event.
const (
	// RunStarted says that a runner got as far as the project. It carries Invocation.
	RunStarted Type = "run-started"
	// RunEnded says that the runner reached its own end, or that the adapter has
	// already reported why it did not. Without it a run is never green.
	RunEnded Type = "run-ended"
	// TestStarted lets a crash or an interrupt name the test that was running.
	TestStarted Type = "test-started"
	// TestEnded carries Status and, for a failed or flaky test, its Problems.
	TestEnded Type = "test-ended"
	// Failure carries the Problems of something that is not counted as a test: a
	// build, a suite's hook, a threshold. Test holds what is known of its scope.
	Failure Type = "failure"
	// Crashed carries the Problems that ended a runner's process. They fail the test that
	// was running, if only one was, and are otherwise a Failure. A RunEnded must follow.
	Crashed Type = "crashed"
	// Note carries Text that the reader should see even on a green run.
	Note Type = "note"
	// Error carries in Text the reason why no verdict can be trusted. Its Output, if
	// set, is shown in place of the end of the runner's.
	Error Type = "error"
	// Secret carries in Text a value, such as a typed password, to keep out of all output.
	Secret Type = "secret"
	// Variable carries in Text a secret NAME=value that a script has set, or that a test takes as a parameter.
	// With a Test's Name, which may be a part of one, it is hidden only there.
	Variable Type = "variable"
	// Healed carries Steps that the runner mended at run time, with their snippets.
	Healed Type = "healed"
	// Covered carries the Coverage of one file: of the whole run, or of Test alone.
	Covered Type = "covered"
	// Idle says that a command ran no tests and was not meant to, so that its silence is no fault.
	Idle Type = "idle"
	// Cached says that the results just given for the suite in Test came from the runner's
	// cache, and that Replayed of them were passes. Rerun takes that Test.
	Cached Type = "cached"
)

// Status is how a test ended.
type Status string

// The statuses of a test.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
	// Excluded is a test that a filter left out. It is no part of the run's total.
	Excluded Status = "excluded"
	// NotRun is a test that a crash or a dead hook kept from running.
	NotRun Status = "not-run"
	// Group is a test that turned out to hold other tests. Only leaves are counted.
	Group Status = "group"
)

// Label refines a Status for the runners that count such tests apart.
type Label string

// The labels of a test.
const (
	Incomplete Label = "incomplete" // skipped: marked as unfinished, todo, or expected to fail
	Useless    Label = "useless"    // passed, but asserted nothing
	Warning    Label = "warning"    // passed, with a warning
)

// Event is one thing that happened in a run.
type Event struct {
	Type Type `json:"type"`
	// Run tells apart the runner processes of one command. Workers use their parent's.
	Run        string      `json:"run,omitempty"`
	Invocation *Invocation `json:"invocation,omitempty"`

	Test   Test   `json:"test,omitzero"`
	Status Status `json:"status,omitempty"`
	// Replaces is the status that an earlier TestEnded gave this same test.
	Replaces Status `json:"replaces,omitempty"`
	Label    Label  `json:"label,omitempty"`
	// Flaky marks a test that passed on a retry. Problems are its first failure's or,
	// left empty, those of the failure that it replaces.
	Flaky      bool              `json:"flaky,omitempty"`
	Seconds    float64           `json:"seconds,omitempty"`
	Tags       map[string]string `json:"tags,omitempty"`
	Assertions int               `json:"assertions,omitempty"`

	// Problems has the one that a person would read first at its head.
	Problems  []Problem         `json:"problems,omitempty"`
	Steps     []Step            `json:"steps,omitempty"`
	Artifacts map[string]string `json:"artifacts,omitempty"`
	Output    string            `json:"output,omitempty"`
	// NotRun counts tests that this failure kept from running and that have no event.
	NotRun int `json:"not_run,omitempty"`
	// Check marks a Failure that judges all the tests of the suite in Test after they have run,
	// as Go's TestMain can. A Failure with no Test at all is always a check, of the whole command.
	Check bool `json:"check,omitempty"`
	// Replayed counts the passes of a Cached suite.
	Replayed int `json:"replayed,omitempty"`

	// Text is the body of a Note, Error or Secret, or the reason for a skip.
	Text     string    `json:"text,omitempty"`
	Coverage *Coverage `json:"coverage,omitempty"`

	// Exit is, on RunEnded, the runner's own status. A wrapper script may hide it.
	Exit int `json:"exit,omitempty"`
	// Empty says, on RunEnded, that finding no test is why the runner exits non-zero.
	Empty bool `json:"empty,omitempty"`
	// Bailed says, on RunEnded, that a failure may have made the runner leave tests out.
	Bailed bool `json:"bailed,omitempty"`
	// HidesCheck says, on RunEnded, that a failure may have hidden the outcome of a check such as a coverage threshold.
	HidesCheck bool `json:"hides_check,omitempty"`
}

// Invocation is how one runner was started, in a form that can be run again.
type Invocation struct {
	// Runner is one of the adapter's names.
	Runner string `json:"runner"`
	// Tool is what people call the runner, where that is not its name: "go test".
	Tool string `json:"tool,omitempty"`
	// Args is the runner's own command, without anything that fixloop added.
	Args []string `json:"args,omitempty"`
	Dir  string   `json:"dir,omitempty"`
	// Env holds all that a script had changed in the environment: NAME=value, or NAME for a variable that it unset.
	Env []string `json:"env,omitempty"`
	// Environ is the whole environment of a runner that a script started. An adapter sets it
	// and leaves Env alone; the core turns the one into the other.
	Environ []string `json:"environ,omitempty"`
	// Opaque says that more than arguments and variables led up to it, so that only its Origin can repeat it.
	Opaque bool `json:"opaque,omitempty"`
	// Builds are the commands that the adapter ran first, in Dir. A printed rerun needs them, or it tests old programs.
	Builds [][]string `json:"builds,omitempty"`
	// Seed orders the tests, for runners that shuffle them.
	Seed string `json:"seed,omitempty"`
	// Origin is set by the core.
	Origin *Origin `json:"origin,omitempty"`
}

// Origin is a whole command as the user gave it, of which a runner or a rerun is a part.
type Origin struct {
	Args []string `json:"args"`
	Dir  string   `json:"dir,omitempty"`
	Env  []string `json:"env,omitempty"`
	// JUnit holds the patterns, from the root, of the result files that it writes.
	JUnit []string `json:"junit,omitempty"`
	// Threshold is the coverage that it has missed, in percent.
	Threshold *float64 `json:"threshold,omitempty"`
	// Script is a digest of the script's files. Once that changes, what they did to a runner may have too.
	Script string `json:"script,omitempty"`
}

// RepeatsAs reports whether one command would run both again. The seed is no part of that.
func (i Invocation) RepeatsAs(other Invocation) bool {
	return i.Runner == other.Runner && i.Dir == other.Dir && i.Opaque == other.Opaque &&
		slices.Equal(i.Args, other.Args) && slices.Equal(i.Env, other.Env)
}

// Test names a test. Suite, Name and Occurrence are its identity: the same
// whether it passes or fails, in any folder, and different for any other test.
type Test struct {
	Suite string `json:"suite,omitempty"`
	Name  string `json:"name,omitempty"`
	// Occurrence counts the earlier tests with the same Suite and Name.
	Occurrence int `json:"occurrence,omitempty"`
	// File and Line are where the test is declared.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Selector is whatever else the adapter needs to run this test again.
	Selector string `json:"selector,omitempty"`
}

// Identity is the comparable part of a Test.
type Identity struct {
	Suite, Name string
	Occurrence  int
}

// Identity returns what tells t from every other test.
func (t Test) Identity() Identity {
	return Identity{t.Suite, t.Name, t.Occurrence}
}

// Unit stands for all the tests of t's file or package.
func (t Test) Unit() Test { return Test{Suite: t.Suite, File: t.File} }

// Coverage holds the executable lines of one file.
type Coverage struct {
	File string `json:"file"`
	// Module is the unit that the runner counts by, where that is not the file.
	Module string `json:"module,omitempty"`
	Hit    []int  `json:"hit,omitempty"`
	Missed []int  `json:"missed,omitempty"`
	// Statements and StatementsHit, from a runner that counts by them, make the percentage.
	Statements    int `json:"statements,omitempty"`
	StatementsHit int `json:"statements_hit,omitempty"`
}

// CoverageOf sorts the lines of a file by whether they were called.
func CoverageOf(file string, calls map[int]int) *Coverage {
	coverage := &Coverage{File: file}
	for _, line := range slices.Sorted(maps.Keys(calls)) {
		if calls[line] > 0 {
			coverage.Hit = append(coverage.Hit, line)
		} else {
			coverage.Missed = append(coverage.Missed, line)
		}
	}
	return coverage
}
