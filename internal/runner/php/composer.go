package php

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"fixloop/internal/base/project"
	"fixloop/internal/runner"
)

// manifest is what fixloop needs of a composer.json.
type manifest struct {
	Scripts    map[string]any
	RequireDev map[string]string `json:"require-dev"`
	Config     struct {
		BinDir    string `json:"bin-dir"`
		VendorDir string `json:"vendor-dir"`
	}

	dir string
	// faulty says that the file is no JSON, and so may hide a test script.
	faulty bool
}

func readManifest(dir string) manifest {
	m := manifest{dir: dir}
	if content, err := os.ReadFile(filepath.Join(dir, "composer.json")); err == nil {
		_ = json.Unmarshal(content, &m) // a field of another shape is none of ours
		m.faulty = !json.Valid(content) && strings.Contains(string(content), `"test"`)
	}
	return m
}

func (m manifest) binary(name string) string {
	return path.Join(cmp.Or(m.Config.BinDir, path.Join(cmp.Or(m.Config.VendorDir, "vendor"), "bin")), name)
}

func (m manifest) installs(name string) bool {
	return project.Holds("", project.Abs(m.dir, m.binary(name)))
}

// program returns the words that start the project's own copy of a tool, or else the one on PATH.
func (m manifest) program(name string) []string {
	for _, own := range []string{m.binary(name), "bin/" + name, name + ".phar"} {
		if project.Holds("", project.Abs(m.dir, own)) {
			if isExecutable(project.Abs(m.dir, own)) && strings.Contains(own, "/") {
				return []string{own}
			}
			return []string{"php", own}
		}
	}
	return []string{name}
}

func isExecutable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && runtime.GOOS != "windows" && info.Mode()&0o111 != 0
}

// plainScript returns the command of a script that is one runner and nothing else.
func (m manifest) plainScript(name string) (commandLine, bool) {
	steps, isList := m.Scripts[name].([]any)
	if !isList {
		steps = []any{m.Scripts[name]}
	}
	const noTimeout = `Composer\Config::disableProcessTimeout`
	steps = slices.DeleteFunc(slices.Clone(steps), func(step any) bool { return step == noTimeout })
	if len(steps) != 1 || m.Scripts["pre-"+name] != nil || m.Scripts["post-"+name] != nil {
		return commandLine{}, false
	}
	text, _ := steps[0].(string)
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "@php ") {
		text = text[1:]
	}
	words, err := shell.Fields(text, nil)
	if err != nil || strings.ContainsAny(text, "$`*?~@#\\") {
		return commandLine{}, false
	}
	line, ours := parseCommand(words)
	// Composer puts the project's tools first on PATH.
	if ours && len(line.program) == 1 && !strings.Contains(line.program[0], "/") {
		line.program = m.program(line.program[0])
	}
	return line, ours && line.runsTests()
}

// parseComposer recognises a command that runs a script. A plain one is narrowed and listed as its runner is.
func parseComposer(command runner.Command) (runner.Call, bool) {
	_, script, found := cutProgram(command.Args, func(name string) bool { return name == "composer" })
	if len(script) > 0 && (script[0] == "run" || script[0] == "run-script") {
		script = script[1:]
	}
	if !found || len(script) == 0 {
		return runner.Call{}, false
	}
	if command.Dir == "" || len(script) > 1 && script[1] != "--" {
		return runner.Call{}, true
	}
	line, plain := readManifest(command.Dir).plainScript(script[0])
	if !plain {
		return runner.Call{}, true
	}
	line, _ = parseCommand(append(line.words(), script[min(2, len(script)):]...))
	own := call{command, line}
	return runner.Call{OnlyTests: func() bool { return true }, Narrow: own.narrow, List: own.list}, true
}
