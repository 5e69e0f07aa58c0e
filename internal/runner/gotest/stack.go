package gotest

import (
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

var (
	goroutineStart = lazy.Compile(`(?m)^\s*goroutine (\d+) (?:\S+ )*?\[.*\]:$`)
	framePlace     = lazy.Compile(`^\s+(\S.*\.(?:go|s)):(\d{1,9})(?: |$)`)
	creator        = lazy.Compile(`^created by (\S+)(?: in goroutine (\d+))?`)
)

// goroutine is one stack of a dump.
type goroutine struct {
	id string
	// calls are innermost first, and named with their whole import path.
	calls []event.Frame
	// origin is the go statement that started it, in the goroutine parentID.
	origin   event.Frame
	parentID string
}

func parseGoroutines(dump string) []goroutine {
	var all []goroutine
	previous := ""
	inStack := false
	for line := range strings.SplitSeq(dump, "\n") {
		if start := goroutineStart().FindStringSubmatch(line); start != nil {
			all = append(all, goroutine{id: start[1]})
			inStack = true
		} else if frame, found := parseFrame(previous, line); found && inStack {
			current := &all[len(all)-1]
			if created := creator().FindStringSubmatch(strings.TrimSpace(previous)); created != nil {
				frame.Call = created[1]
				current.origin = frame
				current.parentID = created[2]
			} else {
				current.calls = append(current.calls, frame)
			}
		}
		previous = line
		inStack = inStack && strings.TrimSpace(line) != ""
	}
	return all
}

// parseFrame reads the two lines of one call.
func parseFrame(call, place string) (event.Frame, bool) {
	found := framePlace().FindStringSubmatch(place)
	if found == nil {
		return event.Frame{}, false
	}
	call = strings.TrimSpace(call)
	if arguments := strings.LastIndexByte(call, '('); arguments > 0 && strings.HasSuffix(call, ")") {
		call = call[:arguments]
	}
	line, _ := strconv.Atoi(found[2])
	return event.Frame{File: found[1], Line: line, Call: call}, true
}

// sincePanic leaves out the deferred calls that ran after the panic, and adds the go statement.
func (g goroutine) sincePanic() []event.Frame {
	calls := g.calls
	for i, frame := range slices.Backward(calls) {
		if frame.Call == "panic" || frame.Call == "runtime.gopanic" {
			calls = calls[i+1:]
			break
		}
	}
	if g.origin.File == "" || g.runsTest() {
		return calls
	}
	return append(slices.Clone(calls), g.origin)
}

func (g goroutine) runsTest() bool { return strings.HasPrefix(g.origin.Call, "testing.") }

// mentions reports whether the stack has a frame of a top-level test, or of a function literal in it.
func mentions(frames []event.Frame, test string) bool {
	return slices.ContainsFunc(frames, func(f event.Frame) bool {
		return strings.HasSuffix(f.Call, "."+test) || strings.Contains(f.Call, "."+test+".")
	})
}

// frames places a stack in the project, and shortens the names of its functions.
func (p *packageRun) frames(stack []event.Frame) []event.Frame {
	var frames []event.Frame
	for _, frame := range stack {
		generics := strings.IndexByte(frame.Call+"[", '[')
		short := frame.Call[strings.LastIndexByte(frame.Call[:generics], '/')+1:]
		pkg, _, _ := strings.Cut(short, ".")
		importPath := strings.TrimSuffix(frame.Call[:len(frame.Call)-len(short)]+strings.ReplaceAll(pkg, "%2e", "."), "_test")
		// These are never the place to look, even when the project is Go's own library.
		if (importPath == "runtime" || importPath == "testing" || short == "panic") && importPath != p.path {
			continue
		}
		if file := p.project.resolveFrame(frame.File, importPath); file != "" {
			frames = append(frames, event.Frame{File: file, Line: frame.Line, Call: short})
		}
	}
	return frames
}
