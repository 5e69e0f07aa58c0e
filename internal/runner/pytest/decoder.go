package pytest

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fixloop/internal/clip"
	"fixloop/internal/event"
	"fixloop/internal/process"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

const longestRefusal = 2000

var (
	usage = regexp.MustCompile(`(?m)^(?:ERROR: )?usage: .*\n`)
	// locations are the lines that follow a usage error and say nothing about it.
	locations = regexp.MustCompile(`(?m)^\s+(?:inifile|rootdir): .*\n?`)
)

// decoder turns the records of one command, which may start pytest many times, into events.
type decoder struct {
	launch runner.Launch
	runs   map[string]*run
	order  []*run
}

func newDecoder(launch runner.Launch) *decoder {
	return &decoder{launch: launch, runs: map[string]*run{}}
}

func (d *decoder) add(from record) {
	if from.Type == "start" {
		r := newRun(d.launch, from)
		d.runs[from.Run], d.order = r, append(d.order, r)
		r.emit(event.Event{Type: event.RunStarted, Invocation: d.invocation(from)})
	} else if r := d.runs[from.Run]; r != nil && !r.ended {
		r.add(from)
	}
}

func (d *decoder) commandEnded(ending runner.Ending) {
	if ending.Stopped {
		return
	}
	for _, r := range d.order {
		if !r.ended {
			r.died(ending)
		}
	}
	if !d.launch.Direct || len(d.order) > 0 {
		return
	}
	text := "pytest did not start: " + cmp.Or(refusal(ending.Log), ending.Status)
	if strings.Contains(ending.Log, "test session starts") || ending.Code == 0 {
		text = "pytest ran without fixloop's plugin, which needs Python 3.8 and pytest 7 or later, and PYTHONPATH left in place"
	}
	d.launch.Emit(event.Event{Type: event.Error, Text: text})
}

// refusal keeps the words in which pytest says why it will not run.
func refusal(text string) string {
	text = locations.ReplaceAllString(usage.ReplaceAllString(clip.Colour(text), ""), "")
	return clip.Tail(strings.TrimSpace(text), longestRefusal)
}

func (d *decoder) invocation(from record) *event.Invocation {
	invocation := &event.Invocation{Runner: name, Dir: from.Dir, Env: d.launch.Command.Env, Seed: from.Seed}
	isOperand := func(word string) bool { return slices.Contains(from.Operands, word) }
	line, _ := parseCommandLine(d.launch.Command.Args, isOperand)
	if d.launch.Direct {
		invocation.Dir = d.launch.Command.Dir
	} else {
		line = commandLine{d.program(from), parseArguments(from.Args, isOperand)}
	}
	if !d.launch.Direct || d.launch.Shimmed {
		invocation.Env = slices.Concat(invocation.Env, d.scriptVariables(from))
	}
	invocation.Args = slices.Concat(line.program, line.args.Words())
	return invocation
}

// program is the shortest way to start the same pytest from outside the script.
func (d *decoder) program(from record) []string {
	path, module := from.Python, []string{"-m", name}
	if argumentsStart([]string{from.Script}) == 1 {
		path, module = runner.Abs(from.Dir, from.Script), nil
	}
	if onPath, _ := process.LookPath(filepath.Base(path), from.Dir, d.launch.Environ); onPath == path {
		path = filepath.Base(path)
	} else if filepath.Dir(path) != from.Dir {
		path = d.portable(from.Dir, path)
	}
	return append([]string{path}, module...)
}

// scriptVariables returns the variables that pytest saw and that a script may have set.
func (d *decoder) scriptVariables(from record) []string {
	var variables []string
	for _, variable := range slices.Sorted(maps.Keys(from.Env)) {
		value := from.Env[variable]
		var folders []string
		if variable == "PYTHONPATH" {
			ours := process.Getenv(d.launch.Environ, probe.RunVariable) + string(filepath.Separator)
			for _, folder := range filepath.SplitList(value) {
				if !strings.HasPrefix(folder, ours) {
					folders = append(folders, d.portable(from.Dir, folder))
				}
			}
			value = strings.Join(folders, string(os.PathListSeparator))
		}
		// A stand-in's own environment is already the script's.
		if value != "" && (d.launch.Shimmed || value != process.Getenv(d.launch.Environ, variable)) {
			variables = append(variables, variable+"="+value)
		}
	}
	return variables
}

// portable writes a path inside the project so that it is the same in any checkout.
func (d *decoder) portable(dir, path string) string {
	if relative, err := filepath.Rel(d.launch.Root, path); err == nil && filepath.IsLocal(relative) {
		return runner.PathArg(dir, path)
	}
	return path
}
