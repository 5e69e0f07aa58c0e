package node

import (
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

// thrown is an error as a probe recorded it.
type thrown struct {
	Name, Message, Stack string
	Code, Operator       string
	// Expected and Actual are printed values.
	Expected, Actual *string
	Causes           []thrown
	// During is "load", "exit" or the name of a hook, and Diff is the runner's own. See unitListener.problem.
	During, Diff string
}

// problem interprets an error as an assertion or an exception.
func (t thrown) problem() event.Problem {
	p := event.Problem{Kind: event.Exception, Type: t.Name, Message: t.Message}
	head, frames := t.split()
	p.Trace = frames
	if p.Message == "" {
		p.Message = strings.TrimPrefix(head, t.Name+": ")
	}
	if strings.Contains(t.Name, "Assertion") || t.Code == "ERR_ASSERTION" {
		p.Kind = event.Assertion
		p.Type = ""
	}
	if t.Expected != nil && t.Actual != nil {
		p.Comparison = &event.Comparison{Expected: *t.Expected, Actual: *t.Actual}
	}
	for _, cause := range t.Causes {
		p.Causes = append(p.Causes, flatten(cause.problem())...)
	}
	return p
}

// flatten lists a problem and then its causes.
func flatten(p event.Problem) []event.Problem {
	causes := p.Causes
	p.Causes = nil
	return append([]event.Problem{p}, causes...)
}

var errorHead = lazy.Compile(`^(\w*(?:Error|Exception))(?: \[\w+\])?: `)

// cutClass takes the name of an error's class, if there is one, from the start of its message.
func cutClass(message string) (class, rest string) {
	if head := errorHead().FindStringSubmatch(message); head != nil {
		return head[1], message[len(head[0]):]
	}
	return "", message
}

// split is splitStack for an error whose message may itself quote a stack.
func (t thrown) split() (head string, frames []event.Frame) {
	stack := clip.Colour(t.Stack)
	message := clip.Colour(t.Message)
	before, after, found := strings.Cut(stack, message)
	if !found || !strings.Contains(message, "\n") {
		return splitStack(stack)
	}
	head, frames = splitStack(after)
	return before + message + head, frames
}

// crash interprets an error that ended a process.
func (t thrown) crash() event.Problem {
	p := t.problem()
	p.Kind = event.Crash
	return p
}
