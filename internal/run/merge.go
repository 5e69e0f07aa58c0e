package run

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/loop/shard"
	"fixloop/internal/report"
	"fixloop/internal/result/collect"
	"fixloop/internal/result/explain"
	"fixloop/internal/run/reporter"
)

const largestReport = 512 << 20

// A report starts with its version and result, unless a tool has sorted its keys.
var reportStart = lazy.Compile(`(?s)^\s*\{\s*"(?:version"\s*:\s*\d+\s*,\s*"result"\s*:|(?:cached|changes|coverage|failures|flaky)"\s*:\s*[\[{]|(?:error|notes|result)".*"summary"\s*:\s*\{)`)

func isReport(head []byte) bool { return reportStart().Match(head) }

func (in *inputs) readReport(from io.Reader) error {
	reports, err := decodeReports(from)
	in.reports = append(in.reports, reports...)
	return err
}

// decodeReports reads one report, or several in a row.
func decodeReports(from io.Reader) (reports []*report.Report, _ error) {
	limited := &io.LimitedReader{R: from, N: largestReport}
	for decoder := json.NewDecoder(limited); ; {
		var r report.Report
		err := decoder.Decode(&r)
		switch {
		case limited.N == 0:
			return reports, errors.New("a report of over 512 MB is not read")
		case errors.Is(err, io.EOF):
			return reports, nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return reports, errors.New("the report is cut off")
		case err != nil:
			return reports, fmt.Errorf("it is not a JSON report of fixloop: %w", err)
		case r.Version > report.Version:
			return reports, fmt.Errorf("the report has format version %d, and this fixloop reads %d", r.Version, report.Version)
		case r.Version < 1 || !slices.Contains([]report.Result{report.Passed, report.Failed, report.Error}, r.Result):
			return reports, errors.New("it is not a JSON report of fixloop: it has no version or no result")
		}
		reports = append(reports, &r)
	}
}

// merge adds stored reports to the one made from events. The worst verdict wins.
func (in *inputs) merge(whole *report.Report, problems []string) {
	failures := whole.Listed().Slice()
	onlyReports := len(failures)+whole.Summary.Tests == 0
	var shards []report.Shard
	runners := strings.Split(whole.Run.Runner, "+")
	tools := strings.Split(cmp.Or(whole.Run.Tool, whole.Run.Runner), "+")
	anyFailed := false
	allAcceptedEmpty := true
	for _, part := range in.reports {
		in.keepTests(part)
		whole.Weakened = append(whole.Weakened, part.Weakened...)
		whole.Review = append(whole.Review, part.Review...)
		if part.Verify != nil && len(in.Files) == 1 && len(in.reports) == 1 {
			whole.Verify = part.Verify
		} else if part.Verify != nil {
			problems = append(problems, "a report of verify cannot be merged with others: read it alone")
		}
		whole.Suspects = append(whole.Suspects, part.Suspects...)
		if part.Run.Shard != nil {
			shards = append(shards, *part.Run.Shard)
			whole.Times = append(whole.Times, part.Times...)
		}
		addSummary(&whole.Summary, part.Summary)
		failures = append(failures, part.Failures...)
		whole.Flaky = append(whole.Flaky, part.Flaky...)
		whole.Healed = append(whole.Healed, part.Healed...)
		whole.Running = append(whole.Running, part.Running...)
		whole.Notes = append(whole.Notes, part.Notes...)
		whole.Cached = append(whole.Cached, part.Cached...)
		runners = append(runners, strings.Split(part.Run.Runner, "+")...)
		tools = append(tools, strings.Split(cmp.Or(part.Run.Tool, part.Run.Runner), "+")...)
		// All of one shard's tests may be skipped; what counts is the whole.
		if part.Result == report.Error && (part.Run.Shard == nil || !strings.HasPrefix(part.Error, collect.NothingExecuted)) {
			problems = append(problems, cmp.Or(part.Error, "a report's result is error"))
			whole.Output = cmp.Or(whole.Output, part.Output)
		}
		anyFailed = anyFailed || part.Result == report.Failed || part.Verdict() != part.Result || len(part.Failures) > 0
		allAcceptedEmpty = allAcceptedEmpty && part.Result == report.Passed && part.Run.Shard == nil
	}
	if err := shard.Check(shards); err != nil {
		problems = append(problems, err.Error())
	}
	if len(in.Files) == 1 && len(in.reports) == 1 {
		whole.Coverage = in.reports[0].Coverage
	} else if slices.ContainsFunc(in.reports, func(r *report.Report) bool { return r.Coverage != nil }) {
		whole.Notes = append(whole.Notes, "coverage is not merged: it is in each of the reports")
	}
	// The reports may be read from above their project, as at the top of a checkout.
	root := in.reports[0].Run.Root
	hasOtherRoot := func(r *report.Report) bool { return r.Run.Root != root }
	if onlyReports && root != "" && project.Within(whole.Run.Root, root) && !slices.ContainsFunc(in.reports, hasOtherRoot) {
		whole.Run.Root = root
	}
	whole.Run.Runner, whole.Run.Tool = reporter.JoinNames(runners), reporter.JoinNames(tools)
	whole.Notes = slices.Compact(slices.Sorted(slices.Values(whole.Notes)))

	// One compile error stops every shard that imports the file.
	failures, repeats := withoutRepeats(failures)
	whole.Summary.Errors = max(0, whole.Summary.Errors-repeats)
	whole.SetListed(arranged(failures))
	whole.Flaky = arranged(whole.Flaky).Slice()

	whole.Result, whole.Error = collect.Verdict(whole.Summary, problems, in.AllowEmpty || allAcceptedEmpty || anyFailed)
	if anyFailed && whole.Result == report.Passed {
		whole.Result = report.Failed
	}
}

func (in *inputs) keepTests(part *report.Report) {
	for _, test := range part.Tests {
		in.job.recording.AddTest(test, false)
	}
	for _, time := range shard.TimesOf(part) {
		in.job.clock.Add(time)
	}
}

func arranged(failures []report.Failure) report.List {
	list, _ := explain.Arrange(report.ListOf(failures))
	return list
}

// withoutRepeats keeps the first of the failures outside tests that are the same, and counts the others.
func withoutRepeats(failures []report.Failure) (kept []report.Failure, repeats int) {
	_, order := explain.Arrange(report.ListOf(failures))
	order = slices.CompactFunc(order, func(a, b int) bool {
		return failures[a].Test == "" && explain.Same(&failures[a], &failures[b])
	})
	return report.ListOf(failures).Pick(order).Slice(), len(failures) - len(order)
}

func addSummary(to *report.Summary, s report.Summary) {
	to.Tests += s.Tests
	to.Passed += s.Passed
	to.Failed += s.Failed
	to.Skipped += s.Skipped
	to.Flaky += s.Flaky
	to.Filtered += s.Filtered
	to.Cached += s.Cached
	to.Errors += s.Errors
	to.NotRun += s.NotRun
	to.Excluded += s.Excluded
	to.Incomplete += s.Incomplete
	to.Useless += s.Useless
	to.Warnings += s.Warnings
	to.Assertions += s.Assertions
}
