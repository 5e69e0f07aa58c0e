package run

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/redact"
	"fixloop/internal/base/script"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
	"fixloop/internal/result/explain"
	"fixloop/internal/runner/known"
)

// storedContext is how many lines of source a stored report has on either side
// of a place, so that `show` can widen the excerpt without reading a changed file.
const storedContext = 10

// Accountant writes the report on a plan's outcome.
type Accountant struct {
	*explain.Explainer
	plan     Plan
	redactor *redact.Redactor
	// printedEnvs spares working out the same variables for each failure.
	printedEnvs map[string]shownEnv
	// suite is the last one that was named, and hiddenSuite its public form.
	suite, hiddenSuite string
}

// Finding is a failure in both its forms.
type Finding struct {
	report.Failure
	Origin *collect.Failure
}

// NewAccountant returns an Accountant whose excerpts have at least contextLines.
func NewAccountant(plan Plan, contextLines int) *Accountant {
	redactor := plan.Redactor()
	a := &Accountant{plan: plan, redactor: redactor, printedEnvs: map[string]shownEnv{}}
	a.Explainer = explain.New(plan.Root, os.DirFS(plan.Root), redactor, max(contextLines, storedContext))
	for _, command := range plan.Commands {
		a.learn(command.Env)
		if !known.IsDirect(command.Args) {
			a.learn(script.Of(command.Args, command.Dir).Assignments())
		}
	}
	return a
}

func (a *Accountant) learn(variables []string) {
	for _, variable := range variables {
		a.redactor.LearnVariable(variable)
	}
}

// Hide keeps the secrets that an event tells of out of all that follows.
func (a *Accountant) Hide(e *event.Event) {
	switch {
	case e.Type == event.Secret:
		a.redactor.Learn("password", e.Text)
	case e.Type == event.Variable:
		a.redactor.LearnVariable(e.Text)
	case e.Invocation != nil:
		a.learn(e.Invocation.Env)
		if filepath.IsAbs(e.Invocation.Dir) {
			a.redactor.LearnEnvFiles(os.DirFS(e.Invocation.Dir)) // a package of a workspace has its own
		}
	}
}

// Explain gives one failure its public form.
func (a *Accountant) Explain(from *collect.Failure) report.Failure {
	failure := a.Failure(from)
	failure.Rerun = a.printedRerun(from)
	return failure
}

// Findings explains failures, in the order of the report.
func (a *Accountant) Findings(failures []collect.Failure) []*Finding {
	findings := make([]*Finding, len(failures))
	for i := range failures {
		findings[i] = &Finding{a.Explain(&failures[i]), &failures[i]}
	}
	explain.Arrange(findings, func(f *Finding) *report.Failure { return &f.Failure })
	return findings
}

// Report writes the whole report, with no field cut.
func (a *Accountant) Report(done Execution, allowEmpty bool) (*report.Report, []*Finding) {
	r := &report.Report{Version: report.Version, Run: a.describe(done.Invocations), Summary: done.Summary}
	r.Result, r.Error = collect.Verdict(done.Summary, done.Errors, allowEmpty)
	r.Error = a.Text(r.Error)
	explained := len(done.Running) > 0 || len(done.Errors) == 0 && done.Summary.Skipped > 0
	if r.Result == report.Error && !explained {
		if output := a.Text(cmp.Or(done.ErrorOutput, tail(done.Log))); !strings.Contains(r.Error, output) {
			r.Output = output
		}
	}
	for _, note := range slices.Concat(a.plan.Notes, done.Notes) {
		r.Notes = append(r.Notes, a.Text(note))
	}
	for _, suite := range done.Cached {
		r.Cached = append(r.Cached, a.Name(suite.Test.Suite))
	}
	r.Cached = slices.Compact(slices.Sorted(slices.Values(r.Cached)))
	findings := a.Findings(done.Failures)
	for _, finding := range findings {
		r.Failures = append(r.Failures, finding.Failure)
	}
	for _, finding := range a.Findings(done.Flaky) {
		r.Flaky = append(r.Flaky, finding.Failure)
	}
	for _, test := range done.Running {
		r.Running = append(r.Running, a.Test(&event.Event{Test: test}))
	}
	for _, healed := range done.Healed {
		for _, step := range a.Steps(healed.Steps) {
			r.Healed = append(r.Healed, report.Healed{Suite: a.Name(healed.Test.Suite), Test: a.Name(healed.Test.Name), Step: step.Step, Place: step.Place, Snippet: step.Snippet})
		}
	}
	slices.SortStableFunc(r.Healed, func(x, y report.Healed) int {
		return cmp.Or(cmp.Compare(x.File, y.File), x.Line-y.Line, cmp.Compare(x.Test, y.Test))
	})
	return r, findings
}

// Test gives the end of one test its public form.
func (a *Accountant) Test(ended *event.Event) report.Test {
	if ended.Test.Suite != a.suite {
		a.suite, a.hiddenSuite = ended.Test.Suite, a.Name(ended.Test.Suite)
	}
	test := report.Test{
		Suite: a.hiddenSuite, Test: a.Name(ended.Test.Name), Occurrence: ended.Test.Occurrence,
		Place:  a.Place(ended.Test.File, ended.Test.Line),
		Status: string(ended.Status), Label: string(ended.Label), Reason: a.Text(ended.Text),
		Seconds: ended.Seconds, Tags: a.Tags(ended.Tags),
	}
	if ended.Flaky {
		test.Label = "flaky"
	}
	return test
}

func (a *Accountant) describe(invocations []event.Invocation) report.Run {
	run := report.Run{Root: a.plan.Root}
	if len(a.plan.Commands) > 0 {
		for _, word := range a.plan.Commands[0].Args {
			run.Command = append(run.Command, a.redactor.Text(word))
		}
	}
	var runners, tools []string
	for _, invocation := range invocations {
		runners = append(runners, invocation.Runner)
		tools = append(tools, cmp.Or(invocation.Tool, invocation.Runner))
		run.Seed = cmp.Or(run.Seed, invocation.Seed)
	}
	run.Runner = joinDistinct(runners)
	if tool := joinDistinct(tools); tool != run.Runner {
		run.Tool = tool
	}
	return run
}

func joinDistinct(names []string) string {
	slices.Sort(names)
	return strings.Join(slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" }), "+")
}
