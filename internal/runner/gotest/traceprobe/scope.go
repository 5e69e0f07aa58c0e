//go:build go1.21

// Package traceprobe is copied into a project's module, where instrumented code calls it to record one test.
//
// Each file's build constraint gives it the language of Go 1.21, whatever the project's go.mod says.
// What instrumented code calls is not generic, since that code may be older.
package traceprobe

import (
	"encoding/json"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"fixloop/internal/runner/gotest/traceprobe/sites"
)

// lastMoment is how long before go's -timeout the trace is saved.
const lastMoment = time.Second

var (
	settings = takeSettings()
	// lock guards all that is recorded.
	lock sync.Mutex
	// open is the scope that is being recorded, if any, and latest the last one that was.
	open   atomic.Pointer[scope]
	latest = &scope{}
	// testGoroutines are those of the test and its parents.
	testGoroutines = map[string]bool{}
)

// takeSettings keeps the variable from the tests, and from the programs that they start.
func takeSettings() (taken sites.Settings) {
	content, _ := os.ReadFile(os.Getenv(sites.Variable)) // with no settings, no test is the one
	_ = json.Unmarshal(content, &taken)
	_ = os.Unsetenv(sites.Variable)
	return taken
}

// scope is the record of a test. That of a parent stands in for a subtest which a library runs out of our sight.
type scope struct {
	name string
	// hasFailed asks the test, and failed is its last answer.
	hasFailed func() bool
	failed    bool
	root      *Call
	// beforeFailure is the test's last call before its first failure, if it went on to make another.
	beforeFailure *Call
	// idle counts the goroutines that there are when only the test's own is running.
	idle int
	// crowded says that there have been more.
	crowded bool
	// started counts all calls, and uses those of each function. clock orders their ends, and failedAt is a time by it.
	started, clock, failedAt int
	uses                     []int
	// These count what is costly, to bound it.
	snapshots, lookups, saves int
	visits                    ends[*visit]
}

// Watch is called by each function that may be a test, with its first parameter or its receiver.
func Watch(given any) {
	switch test := given.(type) {
	case *testing.T, *testing.B, *testing.F:
		if !reflect.ValueOf(test).IsNil() {
			watch(test.(testing.TB))
		}
	case interface{ T() *testing.T }: // a suite
		Watch(test.T())
	}
}

func watch(test testing.TB) {
	name := test.Name()
	if name == "" || strings.HasPrefix(name, settings.Test+"/") {
		return
	} else if !strings.HasPrefix(settings.Test+"/", name+"/") {
		setLabel(outside.label())
		return
	}
	depth := 1
	if level := reflect.ValueOf(test).Elem().FieldByName("level"); level.CanInt() {
		depth = int(level.Int()) // a name may have more slashes than levels
	}
	s := begin(name, depth, test.Failed)
	if s == nil {
		return
	}
	// testing runs the cleanups of a test before it lets a panic through.
	test.Cleanup(s.end)
	if t, isTest := test.(*testing.T); isTest {
		if deadline, has := t.Deadline(); has {
			left := time.Until(deadline)
			time.AfterFunc(max(left-lastMoment, left/2), Save)
		}
	}
}

// Example is called by each example, which defers the result.
func Example(name string) (end func()) {
	if name == settings.Test {
		if s := begin(name, 1, func() bool { return false }); s != nil {
			return s.end
		}
	}
	return func() {}
}

// begin opens a scope for a test that is nearer to the wanted one than the last, or repeats one that has passed.
func begin(name string, depth int, hasFailed func() bool) *scope {
	lock.Lock()
	defer lock.Unlock()
	repeats := name == latest.name && open.Load() == nil && !latest.failed
	if len(name) <= len(latest.name) && !repeats {
		return nil
	}
	s := &scope{name: name, hasFailed: hasFailed, idle: depth + 1, uses: make([]int, len(settings.Functions))}
	s.root = &Call{labels: ours(), scope: s, goroutine: goroutine()}
	testGoroutines[s.root.goroutine] = true
	setLabel(s.root.label())
	latest = s
	open.Store(s)
	return s
}

func (s *scope) end() {
	lock.Lock()
	defer lock.Unlock()
	if open.CompareAndSwap(s, nil) {
		s.failed = s.hasFailed()
		s.save()
	}
}

// keepFailure marks the calls that came just before the test's first failure, since a loop may go on to other rows.
func (s *scope) keepFailure() {
	if s.failed || !s.hasFailed() {
		return
	}
	s.failed = true
	s.failedAt = s.clock
	for _, g := range s.root.groups {
		if g.made > 0 && !g.calls[len(g.calls)-1].dropped {
			last := g.calls[len(g.calls)-1]
			last.failed = true
			if s.beforeFailure == nil || last.started > s.beforeFailure.started {
				s.beforeFailure = last
			}
		}
	}
}

// alone reports whether no other goroutine can be changing what this one reads.
func (s *scope) alone() bool {
	alone := runtime.NumGoroutine() <= s.idle
	s.crowded = s.crowded || !alone
	return alone
}

// Save is called where the process may be about to end.
func Save() {
	lock.Lock()
	defer lock.Unlock()
	if s := open.Load(); s != nil {
		s.save()
	}
}

// Exiting wraps the argument of os.Exit.
func Exiting(status int) int {
	Save()
	return status
}
