package run

import (
	"math"
	"time"

	"fixloop/internal/event"
	"fixloop/internal/loop/shard"
	"fixloop/internal/loop/store"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
)

// An ordinary report names only the suites that are slow enough to unbalance shards.
const (
	slowSuites  = 20
	slowSeconds = 0.1
)

// job is a run between its start and its stored report.
type job struct {
	*reporter.Reporter
	plan      plan.Plan
	options   Options
	started   time.Time
	recording *store.Recording
	clock     shard.Clock
}

func begin(plan plan.Plan, options Options) *job {
	j := &job{plan: plan, Reporter: reporter.New(plan, options.ContextLines), options: options, started: time.Now()}
	run := j.Describe(nil)
	run.Started = j.started.Truncate(time.Millisecond)
	j.recording = store.At(plan.Root).Begin(run, options.KeepTests)
	return j
}

// observer records each test, and shows it to the watchers.
func (j *job) observer(watchers ...func(*event.Event)) collect.Observer {
	observer := collect.Observer{Secret: j.Hide}
	observer.Test = func(ended *event.Event) {
		// Most groups are never counted as tests, and so need no line.
		if ended.Status != event.Group || ended.Replaces != "" {
			test := j.Test(ended)
			j.recording.AddTest(test, ended.Replaces != "")
			j.clock.Add(report.Time{Suite: test.Suite, File: test.File, Seconds: test.Seconds})
		}
		for _, watch := range watchers {
			watch(ended)
		}
		if j.options.OnTest != nil {
			j.options.OnTest(ended.Status)
		}
	}
	if j.options.OnFailure != nil {
		observer.Failure = func(failure collect.Failure) { j.options.OnFailure(j.Explain(&failure)) }
	}
	return observer
}

func (j *job) finish(whole *report.Report, log *string) Result {
	whole.Run.Started = j.started.Truncate(time.Millisecond)
	whole.Run.Seconds = math.Round(time.Since(j.started).Seconds()*1000) / 1000
	if whole.Run.Shard != nil || whole.Times != nil {
		whole.Times = j.clock.Slowest(math.MaxInt, 0)
	} else {
		whole.Times = j.clock.Slowest(slowSuites, slowSeconds)
	}
	if j.HasLearntSecrets() {
		j.recording.Amend(func(test *report.Test) { test.Test, test.Reason = j.Name(test.Test), j.Text(test.Reason) })
	}
	result := Result{Report: whole, Tests: j.recording.Tests()}
	if err := j.recording.Commit(whole, log); err != nil {
		result.Notices = []string{"this run is not stored, so `fixloop show` and --failed will not know of it: " + err.Error()}
	}
	return result
}

// Refuse reports on a run that could not begin. An earlier report is replaced,
// so that it cannot be taken for this run's.
func Refuse(workdir string, cause error) Result { return refuse(workdir, cause, false) }

func refuse(workdir string, cause error, verifying bool) Result {
	refusal := report.Refusal(cause)
	if verifying {
		refusal.Verify = &report.Verify{Result: report.Error, Error: refusal.Error}
	}
	if root, err := nearestStored(workdir); err == nil {
		_ = store.At(root).Begin(refusal.Run, false).Commit(refusal, nil) // the refusal matters more than why it is not stored
	}
	return Result{Report: refusal}
}
