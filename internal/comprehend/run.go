package comprehend

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"fixloop/internal/comprehend/agent"
	"fixloop/internal/comprehend/results"
	"fixloop/internal/comprehend/sandbox"
	"fixloop/internal/comprehend/stability"
	"fixloop/internal/comprehend/words"
)

// patience is how many calls may fail in a row before the agent is given up on.
const patience = 3

// run is a Plan at work.
type run struct {
	*Plan
	agent, detector *agent.Agent
	measure         stability.Measure
	box             *sandbox.Box

	// asking ends when the agent is given up on. What it has answered is still judged.
	asking   context.Context
	giveUp   context.CancelCauseFunc
	failures atomic.Int32
}

// Run makes the checks. Its error means that there is no report; a check that cannot be made is in the report.
func (p *Plan) Run(ctx context.Context) (*results.Report, error) {
	r := &run{Plan: p, box: sandbox.New(p.Agent.Environ, p.TestTimeout)}
	defer r.box.Close()
	if err := r.connect(); err != nil {
		return nil, err
	}
	r.asking, r.giveUp = context.WithCancelCause(ctx)
	defer r.giveUp(nil)
	r.announce()

	started := time.Now()
	targets := make([]results.Target, len(p.jobs))
	var taken, done atomic.Int64
	var workers sync.WaitGroup
	for range cmp.Or(p.Agent.Parallel, agent.DefaultParallel) {
		workers.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(p.jobs) && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				targets[i] = r.check(ctx, &p.jobs[i])
				if ctx.Err() == nil {
					r.say("[%d/%d] %s", done.Add(1), len(p.jobs), targets[i].Place)
				}
			}
		})
	}
	workers.Wait()
	if ctx.Err() != nil {
		return nil, fmt.Errorf("%w; the answers so far are kept, and the next run goes on from there", context.Cause(ctx))
	}
	number(targets)
	return results.New(results.Summary{
		ProjectPath: p.root, FilesSpecified: p.Files, Agent: r.agent.String(),
		ExecutedAt: started.UTC().Truncate(time.Millisecond), ExecutionTimeMs: time.Since(started).Milliseconds(),
	}, targets, p.hide), nil
}

func (r *run) connect() (err error) {
	r.Agent.Cache.Hide = r.hide
	r.agent, err = agent.New(r.Agent)
	if err != nil {
		return fmt.Errorf("%w (choose one with --agent or --url)", err)
	}
	r.measure = stability.TFIDF()
	if r.Embedder != nil {
		embedder, err := agent.NewEmbedder(*r.Embedder)
		if err != nil {
			return err
		}
		r.measure = stability.Embedding(embedder)
	}
	if r.Detector != nil {
		r.Detector.Cache.Hide = r.hide
		r.detector, err = r.agent.Beside(*r.Detector)
	}
	return err
}

func (r *run) announce() {
	calls, cached := 0, 0
	r.eachQuestion(func(_ *job, _ results.Check, question agent.Question) {
		if r.agent.Knows(question) {
			cached++
		} else {
			calls++
		}
	})
	text := fmt.Sprintf("%s to %s", words.Count(calls, "call"), r.agent)
	if r.detector != nil {
		text += fmt.Sprintf(", and up to %d to the ambiguity detector", len(r.jobs))
	}
	if cached > 0 {
		text += fmt.Sprintf("; %s from the cache (--fresh asks again)", words.Count(cached, "answer"))
	}
	r.say("%s", text)
}

// ask puts questions at once, and returns their answers in order.
func (r *run) ask(whom *agent.Agent, j *job, questions ...agent.Question) ([]string, error) {
	answers, errs := make([]string, len(questions)), make([]error, len(questions))
	var calls sync.WaitGroup
	for i, question := range questions {
		calls.Go(func() {
			answer, err := whom.Ask(r.asking, question)
			answers[i], errs[i] = answer.Text, err
			switch {
			case err != nil && r.failures.Add(1) >= patience:
				r.giveUp(err)
			case err == nil && !answer.Cached:
				r.failures.Store(0)
				if r.Verbose {
					r.say("%s answered on %s in %s", whom, j.FullName(), words.Count(len(answer.Text), "byte"))
				}
			}
		})
	}
	calls.Wait()
	return answers, cmp.Or(errs...)
}

var idPrefixes = map[results.Check]string{
	results.StaticAnalysis: "sa", results.Stability: "stb", results.Groundedness: "gr", results.TestGeneration: "tg", results.Prediction: "pr",
}

func number(targets []results.Target) {
	counts := map[results.Check]int{}
	for _, t := range targets {
		for i := range t.Results {
			result := &t.Results[i]
			counts[result.Type]++
			result.TestID = fmt.Sprintf("%s-%03d", idPrefixes[result.Type], counts[result.Type])
		}
	}
}
