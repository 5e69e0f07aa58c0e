package exunit

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
)

const (
	compilationError = "== Compilation error"

	sourcePath = `((?:[A-Z]:)?[^\s:][^:]*?\.(?:exs?|[hl]?eex|[ehxy]rl))`
	// drawing is a character of a box, which a terminal without UTF-8 gets as an escape.
	drawing = `(?:[│└─|]|\\x\{25\w\w\})`
)

var (
	raised     = lazy.Compile(`^\*\* \(([\w.]+)\) ?(.*)`)
	diagnostic = lazy.Compile(`^\s*(error|warning): (.*)`)
	fileHeader = lazy.Compile(`^== Compilation error in file (.+) ==`)
	// placeLine is a frame, with its application if it has one, or the foot of a diagnostic.
	placeLine    = lazy.Compile(`^\s+(?:` + drawing + `+ )?(?:\((\w+)[^)]*\) )?` + sourcePath + `:(\d+)(?::\d+)?:?(?: (.*))?$`)
	leadingPlace = lazy.Compile(`^(?:[a-z ]+ (?:found|missing) on )?` + sourcePath + `(?::(\d+))?(?::\d+)?:(?: |$)`)
	excerptLine  = lazy.Compile(`^\s*\d*\s*` + drawing)
)

// block is one error or warning in the log.
type block struct {
	// class is the exception's, or "error" or "warning" for the compiler's diagnostics.
	class string
	// app is the last project that Mix named, and file the one that it was compiling.
	app, file string
	message   []string
	frames    []frame
}

// readLog finds the errors that kept a project from compiling or starting. It is
// empty if Mix itself refused, which says nothing about the project's code.
func readLog(log, root, dir string) []event.Problem {
	blocks := splitBlocks(log)
	compiling := strings.Contains(log, compilationError)
	fatalWarnings := strings.Contains(log, "Compilation failed due to warnings")
	var diagnostics []event.Problem
	var last *block
	for _, b := range blocks {
		switch {
		case b.class == "error" && compiling, b.class == "warning" && fatalWarnings:
			if problem := b.problem(root, dir); problem.File != "" {
				diagnostics = append(diagnostics, problem)
			}
		case b.class != "error" && b.class != "warning" && (last == nil || last.file == "" || b.file != ""):
			last = b
		}
	}
	if last == nil || fatalWarnings {
		return diagnostics
	}
	problem := last.problem(root, dir)
	logged := strings.Contains(problem.Message, "(errors have been logged)")
	switch {
	case logged && diagnostics != nil:
		return diagnostics
	case logged: // in test_helper.exs, which has no header
		for _, b := range blocks {
			if cause := b.problem(root, dir); b.class == "error" && cause.File != "" {
				return []event.Problem{cause}
			}
		}
	case strings.HasPrefix(problem.Message, "Could not start application"):
		problem.Kind = event.Setup
		problem.Type = ""
	case problem.File == "" && !compiling, filepath.Base(problem.File) == "mix.exs":
		return nil
	}
	return append(diagnostics, problem)
}

func splitBlocks(log string) []*block {
	var blocks []*block
	var open *block
	var app, file string
	for line := range strings.Lines(log) {
		line = strings.TrimRight(line, " \r\n")
		exception := raised().FindStringSubmatch(line)
		said := diagnostic().FindStringSubmatch(line)
		header := fileHeader().FindStringSubmatch(line)
		place := placeLine().FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, "==> "):
			app = line[len("==> "):]
			open = nil
		case header != nil:
			file = header[1]
			open = nil
		case exception != nil:
			open = &block{class: exception[1], app: app, file: file, message: []string{exception[2]}}
			blocks = append(blocks, open)
			file = ""
		case said != nil && open != nil && len(open.message) == 1 && open.frames == nil && strings.HasSuffix(open.message[0], ":"):
			open.message = append(open.message, said[2]) // a syntax error holds its own diagnostic
		case said != nil:
			open = &block{class: said[1], app: app, message: []string{said[2]}}
			blocks = append(blocks, open)
		case open == nil, excerptLine().MatchString(line) && place == nil:
		case place != nil:
			number, _ := strconv.Atoi(place[3])
			open.frames = append(open.frames, frame{App: place[1], File: place[2], Line: number, Call: place[4]})
		case open.frames != nil && !strings.HasPrefix(line, " "):
			open = nil
		case open.frames == nil:
			open.message = append(open.message, line)
		}
	}
	return blocks
}

func (b *block) problem(root, dir string) event.Problem {
	problem := event.Problem{Kind: event.Build, Type: b.class, Message: strings.Join(b.message, "\n")}
	if b.class == "error" || b.class == "warning" {
		problem.Type = ""
	}
	for _, from := range b.frames {
		file := locate(root, dir, cmp.Or(from.App, b.app), from.File)
		if file != "" && !slices.Contains(languageApps, from.App) {
			problem.Trace = append(problem.Trace, event.Frame{File: file, Line: from.Line, Call: from.Call})
		}
	}
	if len(problem.Trace) > 0 {
		problem.File, problem.Line = problem.Trace[0].File, problem.Trace[0].Line
	} else if b.file != "" {
		problem.File = locate(root, dir, b.app, b.file)
	}
	if found := leadingPlace().FindStringSubmatch(b.message[0]); found != nil {
		if file := locate(root, dir, b.app, found[1]); file != "" && found[2] != "" {
			problem.File = file
			problem.Message = problem.Message[len(found[0]):]
			problem.Line, _ = strconv.Atoi(found[2])
		}
	}
	problem.Message = withoutNoise(strings.TrimSpace(blankLines().ReplaceAllString(problem.Message, "\n")))
	return problem
}

// languageApps print frames whose paths may well exist in a project too.
var languageApps = []string{"elixir", "ex_unit", "mix", "logger", "eex", "stdlib", "kernel"}

// locate finds the project's file for a path that is relative to the folder of app.
func locate(root, dir, app, path string) string {
	if app != "" && project.Holds(filepath.Join(root, "deps"), app) {
		return ""
	}
	// An application's folder need not have its name, and Mix does not always say which one it is in.
	siblings, _ := filepath.Glob(filepath.Join(root, "apps", "*"))
	for _, folder := range append([]string{filepath.Join(dir, "apps", app), dir}, siblings...) {
		if file := project.Abs(folder, path); owns(root, file) {
			return file
		}
	}
	return ""
}
