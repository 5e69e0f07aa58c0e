// Package reporter writes the report on a plan's outcome, with no secret in it.
package reporter

import (
	"cmp"
	"iter"
	"os"
	"slices"
	"strings"

	"fixloop/internal/base/redact"
	"fixloop/internal/base/script"
	"fixloop/internal/base/shelf"
	"fixloop/internal/event"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
	"fixloop/internal/result/explain"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/plan"
	"fixloop/internal/runner/known"
)

// storedContext is how many lines of source a stored report has on either side
// of a place, so that `show` can widen the excerpt without reading a changed file.
const storedContext = 10

// Reporter writes the report on a plan's outcome.
type Reporter struct {
	*explain.Explainer
	plan     plan.Plan
	Redactor *redact.Redactor
	// printedEnvs spares working out the same variables for each failure.
	printedEnvs map[string]shownEnv
	scripts     map[string]script.Script
	// suite is the last one that was named, and hiddenSuite its public form.
	suite, hiddenSuite string
}

// Finding is a failure in both its forms.
type Finding struct {
	report.Failure
	Origin *collect.Failure
}

// New returns a Reporter whose excerpts have at least contextLines.
func New(plan plan.Plan, contextLines int) *Reporter {
	redactor := plan.Redactor()
	r := &Reporter{plan: plan, Redactor: redactor, printedEnvs: map[string]shownEnv{}, scripts: map[string]script.Script{}}
	r.Explainer = explain.New(plan.Root, os.DirFS(plan.Root), redactor, max(contextLines, storedContext))
	for _, command := range plan.Commands {
		var text script.Script
		if !known.IsDirect(command.Args) {
			text = r.scriptOf(command.Args, command.Dir)
		}
		plan.LearnCommand(redactor, command, text)
	}
	return r
}

// scriptOf reads the files of each script once.
func (r *Reporter) scriptOf(args []string, dir string) script.Script {
	key := dir + "\x00" + strings.Join(args, "\x00")
	if _, read := r.scripts[key]; !read {
		r.scripts[key] = script.Of(args, dir)
	}
	return r.scripts[key]
}

// Hide keeps the secrets that an event tells of out of all that follows.
func (r *Reporter) Hide(e *event.Event) { r.plan.LearnEvent(r.Redactor, e) }

// Explain gives one failure its public form.
func (r *Reporter) Explain(from *collect.Failure) report.Failure {
	failure := r.Failure(from)
	failure.Rerun = r.printedRerun(from)
	return failure
}

// Findings explains failures, in the order of the report.
func (r *Reporter) Findings(failures []collect.Failure) []*Finding {
	explained := make([]report.Failure, len(failures))
	for i := range failures {
		explained[i] = r.Explain(&failures[i])
	}
	arranged, order := explain.Arrange(report.ListOf(explained))
	findings := make([]*Finding, len(failures))
	for i, failure := range arranged.All() {
		findings[i] = &Finding{failure, &failures[order[i]]}
	}
	return findings
}

// Report writes the whole report, with no field cut.
func (r *Reporter) Report(done execute.Execution, allowEmpty bool) (*report.Report, []*Finding) {
	whole := r.frame(done, slices.Values(done.Failures), allowEmpty)
	findings := r.Findings(done.Failures)
	for _, finding := range findings {
		whole.Failures = append(whole.Failures, finding.Failure)
	}
	return whole, findings
}

// ReportInParts is Report for failures that may be too many for memory.
func (r *Reporter) ReportInParts(o collect.Outcome, parts iter.Seq[collect.Failure], allowEmpty bool) *report.Report {
	whole := r.frame(execute.Execution{Outcome: o}, parts, allowEmpty)
	explained := shelf.New[report.Failure](report.Few)
	for failure := range parts {
		explained.Add(r.Explain(&failure))
	}
	r.ForgetFiles()
	arranged, _ := explain.Arrange(report.List{Len: explained.Len(), At: explained.At})
	whole.SetListed(arranged)
	return whole
}

// frame writes all of a report but its failures, whose secrets it learns first.
func (r *Reporter) frame(done execute.Execution, failures iter.Seq[collect.Failure], allowEmpty bool) *report.Report {
	r.ForgetSecrets()
	r.LearnSecrets(done.Flaky, failures)
	whole := &report.Report{Version: report.Version, Run: r.Describe(done.Invocations), Summary: done.Summary}
	whole.Result, whole.Error = collect.Verdict(done.Summary, done.Errors, allowEmpty)
	whole.Error = r.Text(whole.Error)
	explained := len(done.Running) > 0 || len(done.Errors) == 0 && done.Summary.Skipped > 0
	if whole.Result == report.Error && !explained {
		if output := r.Text(cmp.Or(done.ErrorOutput, execute.Tail(done.Log))); !strings.Contains(whole.Error, output) {
			whole.Output = output
		}
	}
	for _, note := range slices.Concat(r.plan.Notes, done.Notes) {
		whole.Notes = append(whole.Notes, r.Text(note))
	}
	for _, suite := range done.Cached {
		whole.Cached = append(whole.Cached, r.Name(suite.Test.Suite))
	}
	whole.Cached = slices.Compact(slices.Sorted(slices.Values(whole.Cached)))
	for _, finding := range r.Findings(done.Flaky) {
		whole.Flaky = append(whole.Flaky, finding.Failure)
	}
	for _, test := range done.Running {
		whole.Running = append(whole.Running, r.Test(&event.Event{Test: test}))
	}
	for _, healed := range done.Healed {
		for _, step := range r.Steps(healed.Steps) {
			whole.Healed = append(whole.Healed, report.Healed{
				Suite: r.Name(healed.Test.Suite), Test: r.Name(healed.Test.Name),
				Step: step.Step, Place: step.Place, Snippet: step.Snippet,
			})
		}
	}
	slices.SortStableFunc(whole.Healed, func(x, y report.Healed) int {
		return cmp.Or(cmp.Compare(x.File, y.File), x.Line-y.Line, cmp.Compare(x.Test, y.Test))
	})
	return whole
}

// Test gives the end of one test its public form.
func (r *Reporter) Test(ended *event.Event) report.Test {
	if ended.Test.Suite != r.suite {
		r.suite, r.hiddenSuite = ended.Test.Suite, r.Name(ended.Test.Suite)
	}
	test := report.Test{
		Suite: r.hiddenSuite, Test: r.Name(ended.Test.Name), Occurrence: ended.Test.Occurrence,
		Place:  r.Place(ended.Test.File, ended.Test.Line),
		Status: string(ended.Status), Label: string(ended.Label), Reason: r.Text(ended.Text),
		Seconds: ended.Seconds, Tags: r.Tags(ended.Tags),
	}
	if ended.Flaky {
		test.Label = "flaky"
	}
	return test
}

// Describe says what was run.
func (r *Reporter) Describe(invocations []event.Invocation) report.Run {
	run := report.Run{Root: r.plan.Root}
	if len(r.plan.Commands) > 0 {
		for _, word := range r.plan.Commands[0].Args {
			run.Command = append(run.Command, r.Redactor.Text(word))
		}
	}
	var runners, tools []string
	for _, invocation := range invocations {
		runners = append(runners, invocation.Runner)
		tools = append(tools, cmp.Or(invocation.Tool, invocation.Runner))
		run.Seed = cmp.Or(run.Seed, invocation.Seed)
	}
	run.Runner = JoinNames(runners)
	if tool := JoinNames(tools); tool != run.Runner {
		run.Tool = tool
	}
	return run
}

// JoinNames writes the names of several runners as one.
func JoinNames(names []string) string {
	slices.Sort(names)
	return strings.Join(slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" }), "+")
}

// Judged names a test as its failure would.
func (r *Reporter) Judged(test event.Test) report.Judged {
	failure := r.Failure(&collect.Failure{Event: event.Event{Test: test, Problems: []event.Problem{{}}}})
	return report.Judged{ID: failure.ID, Suite: failure.Suite, Test: failure.Test, Place: failure.Place}
}
