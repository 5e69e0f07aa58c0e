package agent

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/base/redact"
)

// PromptArgument is the word of a command that the prompt replaces.
const PromptArgument = "{prompt}"

// complaintLimit is how much of a failed agent's own words an error quotes.
const complaintLimit = 600

// scriptExtensions tell an agent's code from its other files, such as a log, which change with every call.
var scriptExtensions = strings.Fields(".sh .bash .ps1 .py .js .mjs .cjs .ts .mts .rb .pl .php .exs .go .jar")

// command is an agent that is a program.
type command struct {
	Settings
	// preset is nil for a command that is run as it was given.
	preset *preset
	// files holds the program and each argument that is a script, with their versions.
	files []string
}

func newCommand(settings Settings) (*command, error) {
	if len(settings.Command) == 0 {
		settings.Command = []string{"claude"}
	}
	c := &command{Settings: settings, preset: presets[settings.Command[0]]}
	path, err := process.LookPath(c.Command[0], c.Dir, c.Environ)
	if err != nil {
		return nil, fmt.Errorf("the agent is missing: %w", err)
	}
	// An edited script is another agent, also behind an interpreter, and so is another folder's.
	for i, word := range slices.Concat([]string{path}, c.Command[1:]) {
		file := project.Abs(c.Dir, word)
		if info, err := os.Stat(file); err == nil && (i == 0 || slices.Contains(scriptExtensions, filepath.Ext(word))) {
			c.files = append(c.files, fmt.Sprintln(file, info.Size(), info.ModTime().UnixNano()))
		}
	}
	return c, nil
}

func (c *command) String() string { return filepath.Base(c.Command[0]) }

func (c *command) identity() string {
	if c.preset != nil { // which stays the same agent when it updates itself
		return cacheKey(c.preset.args(c.Command, c.Model)...)
	}
	return cacheKey(slices.Concat(c.files, c.Command)...)
}

func (c *command) ask(ctx context.Context, question Question) (string, error) {
	if c.preset == nil {
		return c.run(ctx, c.Command, c.Dir, question.Prompt)
	}
	// An empty folder has no instructions, hooks or source for the agent to find.
	dir, err := os.MkdirTemp("", "fixloop-agent-")
	if err != nil {
		return "", fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	stdout, err := c.run(ctx, c.preset.args(c.Command, c.Model), dir, question.Prompt)
	if err != nil {
		return "", err
	}
	return c.preset.answer(stdout, dir)
}

func (c *command) run(ctx context.Context, args []string, dir, prompt string) (string, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &boundedWriter{stop: stop}, &clip.Buffer{Limit: complaintLimit}
	spec := process.Spec{Args: slices.Clone(args), Dir: dir, Env: c.Environ, Stdout: stdout, Stderr: stderr}
	if dir != "" {
		spec.Env = slices.Concat(c.Environ, []string{"PWD=" + dir})
	}
	if at := slices.Index(args, PromptArgument); at > 0 {
		spec.Args[at] = prompt
	} else {
		spec.Stdin = strings.NewReader(prompt)
	}
	exit, err := process.Run(ctx, spec)
	switch {
	case err != nil:
		return "", err
	case exit.Stopped || stdout.overflowed:
		return "", context.Cause(ctx)
	case exit.Code != 0:
		said := cmp.Or(strings.TrimSpace(stderr.String()), strings.TrimSpace(stdout.text.String()), "it said nothing")
		return "", fmt.Errorf("%s failed (%s): %s", c, exit.Status, complaint(said, c.Environ))
	}
	return stdout.text.String(), nil
}

// complaint makes an agent's own words fit to print.
func complaint(text string, environ []string) string {
	return clip.Tail(redact.New(environ, nil).Text(clip.Colour(text)), complaintLimit)
}

// boundedWriter stops the agent that writes too much to it.
type boundedWriter struct {
	text       bytes.Buffer
	overflowed bool
	stop       context.CancelCauseFunc
}

func (w *boundedWriter) Write(p []byte) (int, error) {
	w.overflowed = w.overflowed || w.text.Len()+len(p) > answerLimit
	if w.overflowed {
		w.stop(errTooLong)
		return len(p), nil
	}
	return w.text.Write(p)
}
