package history

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"fixloop/internal/event"
	"fixloop/internal/loop/verify"
	"fixloop/internal/report"
)

// stuckAfter is the number of runs after which an unchanged failure says so.
const stuckAfter = 3

// Unrecorded is the Tree of a failure whose files could not be recorded.
const Unrecorded = "+none"

// Run is a finished run. All paths in it are relative to the root.
type Run struct {
	Failures []Failure
	Summary  report.Summary
	Watch    *Watch
	// Trusted says that the run reached its end, whatever it found there.
	Trusted bool
	// Bailed says that the runner may have left tests out after a failure.
	Bailed bool
	// Scopes identify the kind of run. Runs that share a scope select the same tests.
	Scopes []string
	// Within holds the scopes of the run that this one was narrowed from.
	Within []string
	// Narrowed says that Within is certain, since fixloop itself did the narrowing.
	Narrowed bool
	// Rerun says that it ran the open failures, and nothing else.
	Rerun bool
	// Whole says that a Rerun repeated whole commands.
	Whole bool
	// Reflagged says that a Rerun had a command of its own, whose flags may leave tests out.
	Reflagged bool
	// Threshold says that fixloop judged the coverage.
	Threshold bool
	Green     bool
	Commit    string
	// Tree names the project's files at its start.
	Tree string
	// Strict keeps listing the tests that are for review.
	Strict bool
	// InChange, if set, reports whether an entry is part of the change that is being verified.
	InChange func(*Entry) bool
	// Verdicts are on the entries that Stopped has returned, by their keys.
	Verdicts map[string]Verdict
	Time     time.Time
}

// Failure is one failure of a Run.
type Failure struct {
	*report.Failure
	// Identity is the test's own, while Of has its secrets hidden.
	Identity event.Identity
	Of       event.Test
	// IsTest and Check are as in Entry.
	IsTest, Check bool
	From          event.Invocation
}

// Update folds a run into a branch, and returns what changed, what stands weakened, and what is for review.
func (b *Branch) Update(run Run) (report.Changes, []report.Weakened, []report.Judged) {
	u := &update{branch: b, run: run, earlier: map[string]*Entry{}}
	for _, entry := range b.Entries {
		u.earlier[entry.Key] = entry
	}
	var failing []*Entry
	recorded := map[string]*Entry{}
	for _, failure := range run.Failures {
		key := keyOf(failure)
		// A script may run one test twice. The history follows the first, and knows how to repeat both.
		if first := recorded[key]; first != nil {
			if other := u.keepInvocation(failure.From); other != first.Invocation {
				first.Others = keepNewest(first.Others, other)
			}
			continue
		}
		recorded[key] = u.record(key, failure)
		failing = append(failing, recorded[key])
	}
	var weakened []report.Weakened
	var weakenedEntries, due, reviewed []*Entry
	for _, entry := range b.Entries {
		switch {
		case u.earlier[entry.Key] == nil || u.settle(entry):
		case entry.Weakened != nil:
			weakened = append(weakened, *entry.Weakened)
			weakenedEntries = append(weakenedEntries, entry)
		case entry.Review != nil:
			reviewed = append(reviewed, entry)
		default:
			due = append(due, entry)
		}
	}

	// Weakened tests come first, so that a flood of failures does not push them out.
	entries := slices.Concat(weakenedEntries, failing, due, reviewed)
	b.Entries = entries[:min(len(entries), mostEntries)]
	b.Overflow = len(entries)-len(reviewed) > mostEntries || b.Overflow && u.changes.Due > 0
	b.Commit = run.Commit
	b.Updated = run.Time
	if run.Green && !run.Rerun && len(entries) == len(reviewed) {
		b.Green = Green{run.Time, run.Commit, run.Tree}
	}
	return u.changes, weakened, u.review
}

// update is one call of Update.
type update struct {
	branch  *Branch
	run     Run
	review  []report.Judged
	changes report.Changes
	// earlier holds the entries that this run has not failed again.
	earlier map[string]*Entry
}

func keyOf(failure Failure) string {
	switch origin := failure.From.Origin; {
	case failure.IsTest:
		return testKey(failure.Identity)
	case failure.Check && origin != nil && failure.Kind == report.Build:
		return digest(failure.File, failure.FirstLine(), origin.Args, origin.Dir, origin.Env)
	case failure.Check && origin != nil:
		// Its message holds figures that change, and another command's check is another check.
		return digest(failure.Suite, failure.File, failure.Kind, origin.Args, origin.Dir, origin.Env)
	}
	return digest(failure.Suite, failure.Test, failure.File, failure.FirstLine())
}

func testKey(test event.Identity) string { return digest(test.Suite, test.Name, test.Occurrence) }

func (u *update) record(key string, failure Failure) *Entry {
	entry := u.earlier[key]
	symptom := symptomOf(failure.Failure)
	delete(u.earlier, key)
	switch {
	case entry == nil:
		entry = &Entry{Key: key}
		u.changes.New = append(u.changes.New, failure.ID)
	case entry.Symptom != symptom:
		entry.Runs = 0
		u.changes.Changed = append(u.changes.Changed, failure.ID)
	default:
		u.changes.Same = append(u.changes.Same, failure.ID)
	}
	entry.ID = failure.ID
	entry.Test = failure.Of
	// A test that is loosened in several steps is judged by the form in which it first failed to hold.
	if entry.Kind != report.Assertion || entry.Review != nil || entry.Tree == "" || entry.Tree == Unrecorded {
		entry.Tree, entry.Variants = cmp.Or(u.run.Tree, Unrecorded), nil
	}
	entry.Kind = failure.Kind
	entry.IsTest = failure.IsTest
	entry.Check = failure.Check
	entry.Symptom = symptom
	entry.Runs++
	entry.Seen = u.run.Time
	entry.Weakened, entry.Review = nil, nil
	if entry.Runs >= stuckAfter {
		if u.changes.Stuck == nil {
			u.changes.Stuck = map[string]int{}
		}
		u.changes.Stuck[entry.ID] = entry.Runs
	}
	for _, scope := range u.run.Scopes {
		entry.Scopes = keepNewest(entry.Scopes, digest(scope))
	}
	for _, scope := range u.run.Within {
		if u.run.Narrowed || !failure.Check {
			entry.Within = keepNewest(entry.Within, digest(scope))
		}
	}
	// A narrowed rerun says less of how to run the test than the record does.
	if !u.run.Rerun || entry.Invocation == "" || u.run.Whole {
		entry.Invocation = u.keepInvocation(failure.From)
		entry.Others = nil
	}
	return entry
}

func (u *update) keepInvocation(from event.Invocation) (key string) {
	if u.branch.Invocations == nil {
		u.branch.Invocations = map[string]event.Invocation{}
	}
	key = digest(from)
	u.branch.Invocations[key] = from
	return key
}

func keepNewest[T comparable](items []T, newest T) []T {
	items = append(slices.DeleteFunc(slices.Clone(items), func(item T) bool { return item == newest }), newest)
	return items[max(0, len(items)-mostScopes):]
}

// symptomOf leaves out the line, which moves with any edit above it.
func symptomOf(f *report.Failure) string {
	said := fmt.Sprintln(f.Kind, f.File, f.Type, f.Message, f.Expected, f.Actual, len(f.Errors))
	return digest(verify.Steady(said))
}

func digest(parts ...any) string {
	encoded, _ := json.Marshal(parts) // strings, numbers and plain structs always marshal
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:12])
}

// Batch is tests that one invocation ran.
type Batch struct {
	From  event.Invocation
	Tests []event.Test
	// Whole says that only the whole command can repeat one of its failures.
	Whole bool
}

// Open returns the failures that a rerun can run, by invocation. After an
// overflow a batch has no tests, and its invocation is to be repeated whole.
func (b *Branch) Open() []Batch {
	var batches []Batch
	index := map[string]int{}
	for _, entry := range b.Entries {
		if !entry.isRerun() {
			continue
		}
		for _, key := range entry.invocations() {
			if _, known := index[key]; !known {
				index[key] = len(batches)
				batches = append(batches, Batch{From: b.Invocations[key]})
			}
			batch := &batches[index[key]]
			batch.Whole = batch.Whole || entry.checksCommand()
			if !b.Overflow {
				batch.Tests = append(batch.Tests, entry.Test)
			}
		}
	}
	slices.SortStableFunc(batches, func(x, y Batch) int { return cmp.Compare(x.From.Runner, y.From.Runner) })
	return batches
}
