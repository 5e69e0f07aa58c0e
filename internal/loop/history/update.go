package history

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
	"fixloop/internal/report"
)

// stuckAfter is the number of runs after which an unchanged failure says so.
const stuckAfter = 3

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
	Time      time.Time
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
	// Snapshot is the file that holds its expected value, if any.
	Snapshot string
}

// Update folds a run into a branch, and returns what changed and what stands weakened.
func (h *History) Update(branch *Branch, run Run, sources Sources) (report.Changes, []report.Weakened) {
	u := &update{History: h, branch: branch, run: run, sources: sources, earlier: map[string]*Entry{}, digests: map[string]string{}}
	for _, entry := range branch.Entries {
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
		recorded[key] = u.record(key, failure, len(failing) < mostEntries)
		failing = append(failing, recorded[key])
	}
	var weakened []report.Weakened
	var weakenedEntries, due []*Entry
	for _, entry := range branch.Entries {
		switch {
		case u.earlier[entry.Key] == nil || u.settle(entry):
		case entry.Weakened != nil:
			weakened = append(weakened, *entry.Weakened)
			weakenedEntries = append(weakenedEntries, entry)
		default:
			due = append(due, entry)
		}
	}

	// Weakened tests come first, so that a flood of failures does not push them out.
	entries := slices.Concat(weakenedEntries, failing, due)
	branch.Entries = entries[:min(len(entries), mostEntries)]
	branch.Overflow = len(entries) > mostEntries || branch.Overflow && u.changes.Due > 0
	branch.Commit = run.Commit
	branch.Updated = run.Time
	if run.Green && !run.Rerun && len(branch.Entries) == 0 {
		branch.Green = Green{run.Time, run.Commit}
	}
	return u.changes, weakened
}

// update is one call of Update.
type update struct {
	*History
	branch  *Branch
	run     Run
	sources Sources
	changes report.Changes
	// earlier holds the entries that this run has not failed again.
	earlier map[string]*Entry
	// seenBefore holds when each of this run's failures was seen before; the zero time for a new one.
	seenBefore []time.Time
	// digests spares hashing one file again for each of its failures.
	digests map[string]string
}

func keyOf(failure Failure) string {
	switch origin := failure.From.Origin; {
	case failure.IsTest:
		return testKey(failure.Identity)
	case failure.Check && origin != nil:
		// Its message holds figures that change, and another command's check is another check.
		return digest(failure.Suite, failure.File, failure.Kind, origin.Args, origin.Dir, origin.Env)
	}
	return digest(failure.Suite, failure.Test, failure.File, failure.FirstLine())
}

func testKey(test event.Identity) string { return digest(test.Suite, test.Name, test.Occurrence) }

func (u *update) record(key string, failure Failure, withSource bool) *Entry {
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
	if !slices.ContainsFunc(u.seenBefore, entry.Seen.Equal) {
		u.seenBefore = append(u.seenBefore, entry.Seen)
	}
	entry.ID = failure.ID
	entry.Test = failure.Of
	entry.Kind = failure.Kind
	entry.IsTest = failure.IsTest
	entry.Check = failure.Check
	entry.Symptom = symptom
	entry.Runs++
	entry.Seen = u.run.Time
	entry.Weakened = nil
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
	if !withSource || failure.Check {
		return entry
	} else if !failure.IsTest {
		file := cmp.Or(failure.Of.File, failure.File)
		entry.Declared = u.sources.CountTests(file)
		if entry.Declared > 0 {
			text, _ := u.sources.File(file)
			entry.Test.File = file
			entry.Variants = []Variant{{File: u.keep(text)}}
		}
	} else if variant, found := u.variantOf(failure); found {
		entry.Variants = keepNewest(entry.Variants, variant)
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
	return items[max(0, len(items)-mostVariants):]
}

// volatile is what a test may print differently on each run of the same failure.
var volatile = lazy.Compile(`0x[0-9a-f]{6,}|(?:/tmp|/var/folders|\\Temp)[/\\]\S+|\d\d:\d\d:\d\d[.\d]*|(?:127\.0\.0\.1|localhost|\[::1?\]):\d{5}` +
	`|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// symptomOf leaves out the line, which moves with any edit above it.
func symptomOf(f *report.Failure) string {
	said := fmt.Sprintln(f.Kind, f.File, f.Type, f.Message, f.Expected, f.Actual, len(f.Errors))
	return digest(volatile().ReplaceAllString(said[:min(len(said), 64<<10)], ""))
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
		if entry.Weakened != nil && (entry.Weakened.How == deleted || entry.Weakened.How == renamed) {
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
