package tracing

import (
	"context"

	"fixloop/internal/event"
	"fixloop/internal/result/collect"
	"fixloop/internal/runner"
)

// Find runs the file of a test whose name is not known, and returns the test that is meant, or else the request's.
func (t *Tracer) Find(ctx context.Context, request Request, isMeant func(event.Test) bool) (event.Test, error) {
	if err := t.reset(ctx); err != nil {
		return request.Test, err
	}
	t.announce("running the test's file, to learn its name")
	p := t.copy.Plan(t.Plan)
	p.Cover = runner.NoCover
	if t.ways(request)[0] == alone {
		p.Commands = p.Rerun(t.copy.Invocation(request.Of), []event.Test{t.copy.Test(request.Test.Unit())})
	}
	found := request.Test
	t.copy.Run(ctx, p, collect.Observer{Secret: t.Reporter.Hide, Test: func(ended *event.Event) {
		if isMeant(ended.Test) {
			found = ended.Test
		}
	}})
	return found, context.Cause(ctx)
}
