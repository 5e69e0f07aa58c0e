// Package hook is `fixloop hook`: when a coding agent is about to stop, it hands back what verify found.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"fixloop/internal/config"
	"fixloop/internal/report"
	"fixloop/internal/result/render"
	"fixloop/internal/result/view"
	"fixloop/internal/run"
)

// DefaultTimeout ends a check before the agent gives up on the hook, which is after ten minutes.
const DefaultTimeout = 9*time.Minute + 30*time.Second

// mostInARow ends a loop with an agent that edits each time, and does not say that a hook had it go on.
const mostInARow = 3

const (
	opening = "`fixloop verify` found that the change in this project needs more work.\n\n"
	closing = "\nFix the code under test, and run `fixloop verify` again. Do not delete, skip or loosen a test. " +
		"If a test is itself wrong, or this was not your change, stop and say so.\n"
)

var errTimeout = errors.New("the check took too long (fixloop hook --timeout)")

// Request is one call of the hook.
type Request struct {
	Workdir string
	Environ []string
	Base    string
	Timeout time.Duration
}

// Answer reads an agent's payload, and writes an answer only if the agent should go on.
func Answer(ctx context.Context, request Request, in io.Reader, out io.Writer) error {
	p, agent, err := readPayload(in)
	if err != nil || !p.canAct() {
		return err
	}
	if request.Workdir, err = p.root(request.Workdir); err != nil {
		return err
	}
	if request.Base == "" && !run.HasChange(ctx, request.Workdir) {
		forget(request.Workdir)
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, request.Timeout, errTimeout)
	defer cancel()
	var text string
	err = remember(ctx, request.Workdir, func(m *memory) (err error) {
		text, err = m.check(ctx, request, p)
		return err
	})
	if err != nil || text == "" {
		return err
	}
	return report.NewEncoder(out, "").Encode(agent.handBack(text))
}

// check returns what to hand back, if anything.
func (m *memory) check(ctx context.Context, request Request, p payload) (string, error) {
	if p.reentered() {
		delete(m.InARow, p.session())
	}
	now, err := run.Fingerprint(ctx, request.Workdir)
	if err != nil || now == m.Checked {
		return "", err
	}
	m.Checked = ""
	if p.reentered() {
		return "", nil
	}
	settings, err := config.Load(request.Workdir)
	if err != nil {
		return "", err
	}
	call := config.Call{Workdir: request.Workdir, Environ: request.Environ}
	found := run.Verify(ctx, settings.Request(call), request.Base).Report
	stopped := context.Cause(ctx)
	if stopped != nil && !errors.Is(stopped, errTimeout) {
		return "", stopped // these files are still to be checked
	}
	// A check that was refused costs little, and its cause may lie outside the files.
	if !found.Run.Started.IsZero() || stopped != nil {
		m.Checked = now
	}
	switch {
	case found.Verdict() == report.Passed:
		clear(m.InARow)
		return "", nil
	case !needsAction(found.Verify):
		return "", fmt.Errorf("the change could not be judged: %w", cmp.Or(stopped, errors.New(found.Verify.Error)))
	case m.InARow[p.session()] >= mostInARow:
		return "", nil
	}
	m.InARow[p.session()]++
	return account(found, request.Workdir)
}

// needsAction is false where all that stands in the way is what fixloop could not tell.
func needsAction(v *report.Verify) bool {
	return v.Result == report.Failed || slices.ContainsFunc(v.Tests, func(t report.Judged) bool {
		return t.Blocks && t.Finding != report.Unknown
	})
}

// account is the text of the report, less all that needs no action.
func account(whole *report.Report, root string) (string, error) {
	calm := map[string]bool{}
	for _, t := range whole.Verify.Tests {
		calm[t.ID] = !t.Blocks
	}
	r := *whole
	r.Verify = new(*whole.Verify)
	r.Verify.Tests = slices.DeleteFunc(slices.Clone(r.Verify.Tests), func(t report.Judged) bool { return !t.Blocks })
	r.Failures = slices.DeleteFunc(slices.Clone(r.Failures), func(f report.Failure) bool { return calm[f.ID] })

	var text strings.Builder
	options := render.Options{Budget: render.DefaultBudget - len(opening+closing), Workdir: root}
	err := render.Text.View(&text, &r, view.Defaults(), options)
	return opening + text.String() + closing, err
}
