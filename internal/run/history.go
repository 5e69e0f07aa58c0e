package run

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"fixloop/internal/base/git"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/loop/history"
	"fixloop/internal/loop/store"
	"fixloop/internal/report"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
	"fixloop/internal/run/reporter"
)

// worthRerunning is how long a run must take before --failed is suggested.
const worthRerunning = 3 * time.Second

// runHistory is the project's history, as a run found it.
type runHistory struct {
	head   func() git.Head
	start  func() recording
	stored *history.History
	branch *history.Branch
	watch  *history.Watch
	// scopes and within are as in history.Run.
	scopes, within []string
	// partial says that --failed runs only a part of some command.
	partial bool
	// inReview holds, after the run, the tests of a change that were edited after they failed.
	inReview []report.Judged
	// unreadable is why the history could not be read.
	unreadable error
}

func loadHistory(ctx context.Context, plan plan.Plan, request Request) *runHistory {
	p := &runHistory{branch: &history.Branch{}}
	switch {
	case request.Failed:
	case request.Shard != nil:
		p.within = scopesOf(plan, request)
	case request.narrowed():
		p.scopes, p.within = []string{plan.Commands[0].Shell(plan.Root)}, scopesOf(plan, request)
	default:
		p.scopes = scopesOf(plan, request)
		// A command with no flags can only have named some of the project's usual tests.
		if request.Command != nil && !slices.ContainsFunc(request.Command, func(word string) bool { return strings.HasPrefix(word, "-") }) {
			p.within = []string{defaultScope("", ".")}
		}
	}
	// git is asked beside the tests, unless its answer decides which failures to watch.
	p.head = sync.OnceValue(func() git.Head { return git.CurrentHead(context.WithoutCancel(ctx), plan.Root) })
	go p.head()
	if request.change != nil {
		p.start = sync.OnceValue(func() recording { return recordingOf(request.change.present, nil) })
	} else {
		p.start = recordBeside(ctx, plan.Root)
	}
	p.stored, p.unreadable = store.At(plan.Root).History()
	if p.stored.HasEntries() || request.Suspects > 0 {
		p.branch = p.stored.On(p.head())
	}
	p.watch = history.NewWatch(p.branch)
	return p
}

// scopesOf names the kind of a run before it is narrowed. The project's own way to
// test is one kind whatever its command, so that narrowing fixloop.toml is noticed.
func scopesOf(plan plan.Plan, request Request) []string {
	scopes := []string{plan.Whole.Shell(plan.Root)}
	if len(request.Command) == 0 || request.CommandDir != "" {
		scopes = append(scopes, defaultScope(request.Runner, project.PathArg(plan.Root, plan.Whole.Dir)))
	}
	return scopes
}

func defaultScope(runnerName, dir string) string { return "default " + runnerName + " in " + dir }

// compare records the run, and adds to its report what the history makes of it.
func (h *runHistory) compare(ctx context.Context, j *job, request Request, done execute.Execution, whole *report.Report, findings []*reporter.Finding) (notices []string) {
	run := history.Run{
		Failures: j.forHistory(findings), Summary: done.Summary, Watch: h.watch,
		Trusted: len(done.Errors) == 0, Bailed: done.Bailed, Scopes: h.scopes, Within: h.within, Narrowed: request.narrowed(),
		Rerun: request.Failed, Whole: !h.partial,
		Reflagged: request.reflagged(), Threshold: request.Threshold != nil,
		Green: whole.Result == report.Passed, Commit: h.head().Commit, Time: j.started,
		Tree: h.start().id, Strict: request.Strict,
	}
	if request.change != nil {
		run.InChange = request.change.holder(ctx, j.plan.Root)
	}
	run.Verdicts = h.judge(ctx, j, request, done, run)
	var changes report.Changes
	var lost bool
	err := store.At(j.plan.Root).ChangeHistory(whole, func(stored *history.History) {
		branch := stored.On(h.head())
		changes, whole.Weakened, whole.Review = branch.Update(run)
		h.inReview, lost = branch.InReview(run), stored.Lost
	})
	if err != nil && h.unreadable == nil {
		notices = append(notices, "the history is not stored: "+err.Error())
		if request.Strict {
			h.unreadable = fmt.Errorf("the history cannot be stored: %w", err)
		}
	}
	if len(changes.New)+len(changes.Same)+len(changes.Changed)+changes.Fixed+changes.Due > 0 {
		whole.Changes = &changes
	}

	switch {
	case whole.Result == report.Passed && ctx.Err() != nil:
		whole.Result = report.Error
		whole.Error = context.Cause(ctx).Error()
	case whole.Result == report.Passed && request.Failed && changes.Due > 0 && !request.reflagged():
		whole.Result = report.Error
		whole.Error = "--failed could not repeat every failure: run the command that found them, without --failed"
	case whole.Result == report.Passed && request.Failed && len(j.plan.Notes) == 0:
		whole.Notes = append(whole.Notes, "only what had failed was run: a full run is still due")
	case h.partial && slices.ContainsFunc(whole.Failures, func(f report.Failure) bool {
		return f.Kind == report.Exception && slices.Contains(changes.Changed, f.ID)
	}):
		whole.Notes = append(whole.Notes, "a test now fails in another way: if it needs what other tests set up, run without --failed")
	case whole.Result == report.Failed && !request.Failed && len(j.plan.JUnit) == 0 && rerunSavesTime(done, time.Since(j.started)):
		whole.Notes = append(whole.Notes, "`fixloop test --failed` runs only the failures, which is quicker")
	}
	h.enforce(whole, request.Strict, lost)
	return notices
}

// enforce lets --strict pass only what the history can vouch for.
func (h *runHistory) enforce(whole *report.Report, strict, lost bool) {
	doubt := ""
	if h.unreadable != nil {
		doubt = h.unreadable.Error() + "; a weakened test could have gone unnoticed"
	} else if lost && strict {
		doubt = "an earlier history could not be read, so a weakened test could have gone unnoticed"
	}
	if doubt != "" && lost && strict {
		doubt += " (a person can accept that with `fixloop accept`)"
	}
	switch {
	case strict && doubt != "" && whole.Result == report.Passed:
		whole.Result = report.Error
		whole.Error = doubt
		return
	case strict && (len(whole.Weakened) > 0 || slices.ContainsFunc(whole.Review, func(j report.Judged) bool { return j.Blocks })) && whole.Result == report.Passed:
		whole.Result = report.Failed
	}
	if doubt != "" {
		whole.Notes = append(whole.Notes, doubt)
	}
}

func rerunSavesTime(done execute.Execution, took time.Duration) bool {
	seconds := 0.0
	for _, failure := range done.Failures {
		seconds += failure.Seconds
	}
	return took >= worthRerunning && done.Summary.Errors == 0 && done.Summary.Passed > done.Summary.Failed && seconds < took.Seconds()/2
}

// forHistory makes failures independent of where the project lies.
func (j *job) forHistory(findings []*reporter.Finding) []history.Failure {
	var failures []history.Failure
	var from, stored event.Invocation
	for _, finding := range findings {
		origin := finding.Origin
		if len(failures) == 0 || !origin.From.RepeatsAs(from) || origin.From.Origin != from.Origin {
			from, stored = origin.From, j.Stored(origin.From)
		}
		failure := history.Failure{
			Failure: &finding.Failure, Identity: origin.Test.Identity(), Of: origin.Test, From: stored,
			IsTest: origin.Type == event.TestEnded, Check: origin.Check || origin.ChecksCommand(),
		}
		failure.Of.Suite, failure.Of.Name, failure.Of.Selector = finding.Suite, finding.Test, j.Name(origin.Test.Selector)
		failure.Of.File = j.Path(origin.Test.File)
		failures = append(failures, failure)
	}
	return failures
}
