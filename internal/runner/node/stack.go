package node

import (
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
	"fixloop/internal/runner/js"
)

var frameLine = lazy.Compile(`^\s+at \S`)

func isFrame(line string) bool { return frameLine().MatchString(line) }

// splitStack parts a V8 stack into the text before its frames and those of the
// frames that name a file, innermost first. It stops where other text follows them.
func splitStack(stack string) (head string, frames []event.Frame) {
	headSize := 0
	inFrames := false
	for line := range strings.Lines(stack) {
		switch {
		case isFrame(line):
			inFrames = true
			if frame, named := js.Frame(line, ""); named {
				frames = append(frames, frame)
			}
		case !inFrames:
			headSize += len(line)
		case strings.TrimSpace(line) != "":
			return strings.TrimRight(stack[:headSize], "\r\n"), frames
		}
	}
	return strings.TrimRight(stack[:headSize], "\r\n"), frames
}

// lineIn returns the line of a stack's innermost frame in a file, or 0.
func lineIn(file, stack string) int {
	_, frames := splitStack(stack)
	for _, frame := range frames {
		if frame.File == file {
			return frame.Line
		}
	}
	return 0
}
