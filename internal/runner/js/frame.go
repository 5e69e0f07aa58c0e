package js

import (
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
)

var (
	location    = lazy.Compile(`^(.+?):(\d+)(?::(\d+))?$`)
	windowsPath = lazy.Compile(`^/[A-Za-z]:[\\/]`)
	// scheme matches a module that is no file. A drive's letter is too short for it.
	scheme = lazy.Compile(`^[a-z]{2,}:`)
)

// Frame reads "at call (file:line:column)" or "at file:line:column", where Path finds the file.
func Frame(line, dir string) (frame event.Frame, named bool) {
	text := strings.TrimSuffix(strings.TrimSpace(line), " {") // util.inspect goes on with the error's fields
	text = strings.TrimPrefix(strings.TrimPrefix(text, "at "), "async ")
	if strings.HasSuffix(text, ")") {
		frame.Call, text, _ = strings.Cut(text[:len(text)-1], " (")
	}
	if strings.HasSuffix(frame.Call, "<anonymous>") {
		frame.Call = ""
	}
	if parts := location().FindStringSubmatch(text); parts != nil {
		frame.File = Path(parts[1], dir)
		frame.Line, _ = strconv.Atoi(parts[2])
		frame.Column, _ = strconv.Atoi(parts[3])
	}
	return frame, frame.File != ""
}

// Path returns the absolute path of a module, or "" for one that is built in or remote, or relative with no dir.
func Path(module, dir string) string {
	switch path := FromURL(module); {
	case strings.HasPrefix(path, "/") || filepath.IsAbs(path):
		return path
	case dir == "" || scheme().MatchString(path) || !strings.Contains(path, "."): // such as "native"
		return ""
	default:
		return project.Abs(dir, path)
	}
}

// FromURL turns a file URL into a path, and leaves any other text alone.
func FromURL(name string) string {
	parsed, err := url.Parse(name)
	if err != nil || parsed.Scheme != "file" {
		return name
	}
	if windowsPath().MatchString(parsed.Path) {
		return filepath.FromSlash(parsed.Path[1:])
	}
	return parsed.Path
}
