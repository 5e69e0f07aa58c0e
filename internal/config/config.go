// Package config reads the optional fixloop.toml.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"mvdan.cc/sh/v3/shell"

	"fixloop/internal/base/project"
	"fixloop/internal/result/render"
	"fixloop/internal/result/view"
	"fixloop/internal/run"
)

const fileName = "fixloop.toml"

// Config holds a project's defaults for flags of the same names.
type Config struct {
	// Dir is the folder of the file, in which Command runs. It is empty if there is no file.
	Dir          string        `toml:"-"`
	Command      []string      `toml:"-"`
	Timeout      time.Duration `toml:"-"`
	SuspectsTime time.Duration `toml:"-"`
	// Output holds a [FORMAT=]FILE for each further report, with paths from Dir.
	Output []string `toml:"-"`
	JUnit  []string `toml:"-"`

	Runner     string `toml:"runner"`
	AllowEmpty bool   `toml:"allow_empty"`
	Strict     bool   `toml:"strict"`
	Retry      int    `toml:"retry"`
	Cover      bool   `toml:"cover"`
	// CoverThreshold is for whole runs: a part of the tests cannot be expected to reach it.
	CoverThreshold *float64 `toml:"cover_threshold"`
	Format         string   `toml:"format"`
	Budget         int      `toml:"budget"`
	Quiet          bool     `toml:"quiet"`
	Stream         bool     `toml:"stream"`
	view.Options
}

// defaults is the configuration of a project that has no file.
func defaults() Config {
	return Config{Format: render.Text.Name, Budget: render.DefaultBudget, SuspectsTime: 30 * time.Second, Options: view.Defaults()}
}

// Call is what one call of the command line or of the MCP server adds to the configuration.
type Call struct {
	Workdir string
	Environ []string
	Paths   []string
	Name    string
	// Command replaces the file's command, and Detect sets that aside for a detected one.
	Command []string
	Detect  bool
	// OwnJUnit says that Config.JUnit is from a flag, and not from the file.
	OwnJUnit bool

	Failed, Suspects bool
}

// Target returns the tests that a call asks for.
func (c Config) Target(call Call) run.Target {
	target := run.Target{
		Workdir: call.Workdir, Environ: call.Environ, Paths: call.Paths, Name: call.Name,
		Command: call.Command, Runner: c.Runner, JUnit: c.JUnit,
	}
	if c.Command != nil && call.Command == nil && !call.Detect {
		target.Command = c.Command
		target.CommandDir = c.Dir
	}
	return target
}

// HealTarget is Target without JUnit XML, which has no steps to heal.
func (c Config) HealTarget(call Call) run.Target {
	c.JUnit = nil
	return c.Target(call)
}

// RunOptions returns the choices that running and reading share.
func (c Config) RunOptions() run.Options {
	return run.Options{AllowEmpty: c.AllowEmpty, ContextLines: c.ContextLines}
}

// Request returns the run that a call asks for.
func (c Config) Request(call Call) run.Request {
	request := run.Request{
		Target: c.Target(call), Options: c.RunOptions(), Failed: call.Failed,
		Timeout: c.Timeout, Strict: c.Strict, Retry: c.Retry, Cover: c.Cover, WholeThreshold: c.CoverThreshold,
	}
	request.TargetIn = func(workdir string) (run.Target, error) { return c.targetIn(workdir, call) }
	if call.Suspects {
		request.Suspects = max(c.SuspectsTime, time.Millisecond) // zero would rank none
	}
	return request
}

// targetIn is the Target of the same call in another copy of the project, under that copy's own file.
func (c Config) targetIn(workdir string, call Call) (run.Target, error) {
	there, err := Load(workdir)
	if call.Detect {
		there.Runner = c.Runner
	}
	if call.OwnJUnit {
		there.JUnit = c.JUnit
	}
	call.Workdir = workdir
	return there.Target(call), err
}

// Load reads the nearest file. With an error it returns the defaults.
func Load(workdir string) (Config, error) {
	dir := project.Nearest(workdir, fileName)
	if dir == "" {
		return defaults(), nil
	}
	path := filepath.Join(dir, fileName)
	content, err := os.ReadFile(path)
	if err != nil {
		return defaults(), err
	}
	config, err := parse(content)
	if err != nil {
		return defaults(), fmt.Errorf("%s: %w", project.PathArg(workdir, path), err)
	}
	config.Dir = dir
	return config, nil
}

func parse(content []byte) (Config, error) {
	file := struct {
		Config
		Command      any    `toml:"command"`
		Output       any    `toml:"output"`
		JUnit        any    `toml:"junit"`
		Timeout      string `toml:"timeout"`
		SuspectsTime string `toml:"suspects_time"`
	}{Config: defaults()}
	text := transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(transform.Nop))
	err := toml.NewDecoder(text).DisallowUnknownFields().Decode(&file)
	if err != nil {
		return Config{}, located(err)
	}
	err = errors.Join(setTime(&file.Config.Timeout, "timeout", file.Timeout),
		setTime(&file.Config.SuspectsTime, "suspects_time", file.SuspectsTime))
	if err != nil {
		return Config{}, err
	}
	if file.Config.Command, err = words(file.Command); err != nil {
		return Config{}, fmt.Errorf("command: %w", err)
	}
	if file.Config.Output, err = texts(file.Output); err != nil {
		return Config{}, fmt.Errorf("output: %w", err)
	}
	if file.Config.JUnit, err = texts(file.JUnit); err != nil {
		return Config{}, fmt.Errorf("junit: %w", err)
	}
	return file.Config, nil
}

// texts reads one string, or a list of them.
func texts(value any) (list []string, _ error) {
	items, isList := value.([]any)
	if !isList && value != nil {
		items = []any{value}
	}
	for _, item := range items {
		text, isText := item.(string)
		if !isText {
			return nil, fmt.Errorf("%v needs quotes", item)
		}
		list = append(list, text)
	}
	return list, nil
}

func setTime(to *time.Duration, key, text string) (err error) {
	if text == "" {
		return nil
	}
	if *to, err = time.ParseDuration(text); err != nil {
		return fmt.Errorf(`%s: %q is not a time such as "90s" or "10m"`, key, text)
	}
	return nil
}

var typeNames = map[string]string{"bool": "true or false", "int": "a whole number", "float64": "a number", "string": "a text in quotes"}

func located(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: unknown key %q", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		// The decoder's own words would spell out a Go struct.
		if _, wanted, _ := strings.Cut(bad.Error(), " of type "); typeNames[wanted] != "" {
			return fmt.Errorf("line %d: %s must be %s", line, strings.Join(bad.Key(), "."), typeNames[wanted])
		}
		return fmt.Errorf("line %d: %s", line, strings.TrimPrefix(bad.Error(), "toml: "))
	}
	return err
}

// words reads a command written as a list of words, or as one would type it.
func words(command any) (list []string, err error) {
	switch command := command.(type) {
	case nil:
		return nil, nil
	case string:
		// No variable is expanded, since a secret would then stand in reports and in AGENTS.md.
		usesVariable := false
		list, err = shell.Fields(command, func(name string) string {
			usesVariable = usesVariable || name != "IFS" && strings.Contains(command, name)
			return ""
		})
		if err != nil || usesVariable || len(list) > 0 && strings.Contains(list[0], "=") {
			return nil, errors.New(`this needs a shell: write it as ["sh", "-c", "…"]`)
		}
	case []any:
		if list, err = texts(command); err != nil {
			return nil, err
		}
	}
	if len(list) == 0 {
		return nil, errors.New(`write it as "go test ./..." or as ["go", "test", "./..."]`)
	}
	return list, nil
}
