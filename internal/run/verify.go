package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"fixloop/internal/base/git"
	"fixloop/internal/base/project"
	"fixloop/internal/loop/history"
	"fixloop/internal/loop/verify"
	"fixloop/internal/report"
	"fixloop/internal/run/compare"
	"fixloop/internal/run/execute"
	"fixloop/internal/run/reporter"
	"fixloop/internal/run/trial"
	"fixloop/internal/runner/known"
)

// change is what `fixloop verify` adds to a run.
type change struct {
	ref    string
	strict bool
	// base and present are set before the tests run, since those may write files.
	base, present trial.Tree
	now           *compare.Results
	// inReview is as in runHistory.
	inReview []report.Judged
	// copied waits for the copy that is made beside the run, if one is.
	copied func() *trial.Copy
}

// Verify runs the tests, and judges the change since a base by running them there too.
// An empty ref is the default base.
func Verify(ctx context.Context, request Request, ref string) Result {
	request.change = &change{ref: ref, strict: request.Strict, now: compare.NewResults()}
	request.Strict = false // the result stays that of the tests
	return Run(ctx, request)
}

// Fingerprint changes when the commit of the project around workdir does, or a file that git does not ignore.
func Fingerprint(ctx context.Context, workdir string) (string, error) {
	present := record(ctx, known.NearestRoot(workdir))
	return present.id, present.err
}

// HasChange reports whether the project around workdir has a default base, and differs from it.
func HasChange(ctx context.Context, workdir string) bool {
	var c change
	if c.find(ctx, known.NearestRoot(workdir)) != nil {
		return false
	}
	versions, err := trial.Variants(ctx, c.base, c.present)
	return err == nil && len(versions[0]) > 0
}

func (c *change) find(ctx context.Context, root string) error {
	top, isRepository := trial.TopOf(ctx, root)
	if !isRepository {
		return errors.New("verify compares with a commit, and this project is in no git repository:" +
			" commit it first, or run `fixloop test`")
	}
	commit, err := git.Base(ctx, top, c.ref)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	c.present, err = trial.Record(ctx, root)
	c.base = c.present.At(commit)
	return err
}

// holder returns a test of whether a recorded failure is part of the change: it is unless it was
// seen before the base, in a file that has not changed since. A base can move past an unfinished test.
func (c *change) holder(ctx context.Context, root string) func(*history.Entry) bool {
	held := map[string]bool{c.base.Commit: true}
	changed := sync.OnceValue(func() map[string]bool {
		paths := map[string]bool{}
		for _, name := range c.present.Since(ctx, c.base.Commit) {
			paths[project.Abs(c.base.Top, name)] = true
		}
		return paths
	})
	return func(entry *history.Entry) bool {
		commit := trial.CommitOf(entry.Tree)
		if _, isKnown := held[commit]; !isKnown {
			held[commit] = !git.IsAncestor(ctx, c.base.Top, commit, c.base.Commit)
		}
		return held[commit] || changed()[project.Abs(root, entry.Test.File)]
	}
}

// copyBeside brings the copy up to date while the tests run, if an edit of theirs makes a trial certain.
func (c *change) copyBeside(ctx context.Context, root string) {
	c.copied = sync.OnceValue(func() *trial.Copy {
		isTest := func(name string) bool { return project.Classify(name) == project.Test }
		if !slices.ContainsFunc(c.present.Since(ctx, c.base.Commit), isTest) {
			return nil
		}
		open, err := trial.Open(ctx, root, trial.Options{})
		if err == nil {
			_ = open.Set(ctx, nil) // the first trial will meet any fault again
		}
		return open
	})
	go c.copied()
}

// judge adds the verdict on the change to the report of its run.
func (c *change) judge(ctx context.Context, j *job, request Request, done execute.Execution,
	whole *report.Report, failures []*reporter.Finding) {
	v := &report.Verify{Result: report.Error, Base: c.base.Commit}
	whole.Verify = v
	open := c.copied()
	if open != nil {
		defer open.Close()
	}
	if whole.Result == report.Error {
		v.Error = whole.Error
		return
	}
	c.now.Finish(done)
	var effect compare.Effect
	var err error
	sparing := j.withBench(ctx, request, done, func(bench *compare.Bench) {
		bench.Borrow(open)
		effect, err = bench.Change(ctx, c.base, c.present, c.now)
	})
	if err = cmp.Or(sparing, err); err != nil {
		v.Error = j.Text(err.Error())
		return
	}
	for _, note := range effect.Notes {
		v.Notes = append(v.Notes, j.Text(note))
	}
	results := map[report.Result]int{}
	for _, f := range c.withReviews(effect.Identified(failures)) {
		result := verify.Blocks(f.Finding, f.FailsNow, c.strict)
		f.Blocks = result != report.Passed
		results[result]++
		v.Tests = append(v.Tests, f.Judged)
	}
	slices.SortFunc(v.Tests, byUrgency)
	switch {
	case results[report.Failed] > 0, c.strict && (len(whole.Weakened) > 0 || effect.Unchecked):
		v.Result = report.Failed
	case results[report.Error] > 0:
		v.Error = fmt.Sprintf("no trial could tell whether the change caused %d of the failures", results[report.Error])
	case !c.now.HasTests() && whole.Result != report.Passed:
		v.Error = "no test ran, so the change is not checked: mend the failure first, though it was there before"
	case effect.Unreached:
		v.Error = "an old failure may keep later tests or steps from running, so the change is not checked against those:" +
			" mend it first, or give after -- a command that it does not cut short"
	default:
		v.Result = report.Passed
	}
}

// withReviews adds what only the history knows, since no commit has the form in which a new test failed.
// That explains why such a test is unproved. With strict it counts for any test, as it does in `fixloop test`.
func (c *change) withReviews(findings []compare.Finding) []compare.Finding {
	index := map[string]int{}
	for i, f := range findings {
		index[f.ID] = i
	}
	for _, review := range c.inReview {
		review.Why += "; if that is right, a person runs `fixloop accept`"
		switch at, isJudged := index[review.ID]; {
		case !isJudged && c.strict:
			findings = append(findings, compare.Finding{Judged: review})
		case !isJudged:
		case findings[at].Finding == report.Unproved,
			c.strict && verify.Blocks(findings[at].Finding, findings[at].FailsNow, true) == report.Passed:
			findings[at].Judged = review
		}
	}
	return findings
}

func byUrgency(a, b report.Judged) int {
	rank := func(j report.Judged) int {
		if j.Blocks {
			return slices.Index(report.Findings, j.Finding) - len(report.Findings)
		}
		return slices.Index(report.Findings, j.Finding)
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.File, b.File), a.Line-b.Line,
		cmp.Compare(a.Test, b.Test), cmp.Compare(a.ID, b.ID))
}
