package node

import (
	"net/url"
	"path/filepath"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
)

var (
	frameLine   = lazy.Compile(`^\s+at \S`)
	location    = lazy.Compile(`^(.+?):(\d+)(?::(\d+))?$`)
	windowsPath = lazy.Compile(`^/?[A-Za-z]:[\\/]`)
	// anonymous matches the names that V8 gives to functions which have none.
	anonymous = lazy.Compile(`^(?:\w+\.)?<anonymous>$`)
)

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
			if frame, named := parseFrame(line); named {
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

// parseFrame reads "at call (file:line:column)" or "at file:line:column".
func parseFrame(line string) (event.Frame, bool) {
	text := strings.TrimSuffix(strings.TrimSpace(line), " {") // util.inspect goes on with the error's fields
	text = strings.TrimPrefix(strings.TrimPrefix(text, "at "), "async ")
	call := ""
	if strings.HasSuffix(text, ")") {
		call, text, _ = strings.Cut(text[:len(text)-1], " (")
	}
	frame, named := parseLocation(text)
	if !anonymous().MatchString(call) {
		frame.Call = call
	}
	return frame, named
}

// parseLocation reads "file:line" or "file:line:column", where file is absolute or a file URL.
func parseLocation(text string) (event.Frame, bool) {
	parts := location().FindStringSubmatch(text)
	if parts == nil {
		return event.Frame{}, false
	}
	frame := event.Frame{File: filePath(parts[1]), Line: number(parts[2]), Column: number(parts[3])}
	return frame, strings.HasPrefix(frame.File, "/") || filepath.IsAbs(frame.File)
}

// filePath turns a file URL into a path, and leaves any other text alone.
func filePath(name string) string {
	parsed, err := url.Parse(name)
	if err != nil || parsed.Scheme != "file" {
		return name
	}
	if windowsPath().MatchString(parsed.Path) {
		return filepath.FromSlash(strings.TrimPrefix(parsed.Path, "/"))
	}
	return parsed.Path
}
