// Package setup is `fixloop init`: it tells a project's coding agents about fixloop.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"

	"fixloop/internal/base/project"
	"fixloop/internal/hook"
	"fixloop/internal/run"
	"fixloop/internal/run/plan"
)

// Change is the new content of one file.
type Change struct {
	// name is the file's path from the root, and path where a link leads.
	name, path    string
	exists        bool
	before, after string
}

// Extras are what may be set up besides the instructions.
type Extras struct{ MCP, Hooks bool }

// Plan returns the changes that the project of a target needs. It writes nothing.
func Plan(target run.Target, extras Extras) ([]Change, error) {
	chosen, err := plan.New(target)
	if err != nil {
		return nil, fmt.Errorf("there is nothing to tell agents yet: no runner was detected, and fixloop.toml has no command (%w)", err)
	}
	// Agents work from the root, whichever folder this is called in.
	target.Workdir = chosen.Root
	if target.Command == nil {
		if fromRoot, err := plan.New(target); err == nil {
			chosen = fromRoot
		}
	}
	d := draft{root: chosen.Root}
	d.instruct(chosen.Commands[0].Shell(chosen.Root))
	if extras.MCP {
		d.registerServer()
	}
	if extras.Hooks {
		for _, agent := range hook.Agents {
			d.edit(agent.Settings, func(text string) (string, error) { return withHook(text, agent) })
		}
	}
	return slices.DeleteFunc(d.changes, func(c Change) bool { return c.after == c.before }), d.err
}

// draft gathers edits, several of which may be to one file, and the first error.
type draft struct {
	root    string
	changes []Change
	err     error
}

func (d *draft) edit(name string, edit func(string) (string, error)) Change {
	change, err := open(d.root, name)
	at := slices.IndexFunc(d.changes, func(other Change) bool { return other.path == change.path })
	if at < 0 {
		at = len(d.changes)
		d.changes = append(d.changes, change)
	}
	d.err = cmp.Or(d.err, err, d.changes[at].apply(edit))
	return d.changes[at]
}

func open(root, name string) (Change, error) {
	change, err := resolve(root, name)
	if err != nil {
		return change, err
	} else if !change.exists {
		_, err = resolve(root, filepath.Dir(name))
		return change, err
	}
	content, err := os.ReadFile(change.path)
	change.before, change.after = string(content), string(content)
	return change, err
}

// resolve follows links, and refuses those that lead out of the project.
func resolve(root, name string) (Change, error) {
	change := Change{name: name, path: filepath.Join(root, name)}
	if _, err := os.Lstat(change.path); errors.Is(err, fs.ErrNotExist) {
		return change, nil
	}
	path, err := filepath.EvalSymlinks(change.path)
	if errors.Is(err, fs.ErrNotExist) {
		return change, fmt.Errorf("%s is a link to a file that does not exist: create that file, or remove the link", name)
	} else if err != nil {
		return change, fmt.Errorf("%s cannot be opened: %w", name, err)
	}
	if !project.Within(root, path) {
		return change, fmt.Errorf("%s is a link to a file outside the project, which is not changed", name)
	}
	return Change{name: project.PathArg(root, path), path: path, exists: true}, nil
}

func (c *Change) apply(edit func(string) (string, error)) (err error) {
	if strings.Contains(c.before, "\x00") {
		return fmt.Errorf("%s is not UTF-8 text (UTF-16, perhaps): save it as UTF-8", c.name)
	}
	if c.after, err = edit(c.after); err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	return nil
}

// Name is the file's path from the root.
func (c Change) Name() string { return c.name }

// Diff shows the change.
func (c Change) Diff() string {
	if !c.exists {
		return udiff.Unified("/dev/null", "b/"+c.name, "", c.after)
	}
	return udiff.Unified("a/"+c.name, "b/"+c.name, c.before, c.after)
}

// Write makes the change, and keeps the file's mode.
func (c Change) Write() error {
	if c.exists {
		return atomic.WriteFile(c.path, strings.NewReader(c.after))
	}
	if err := os.MkdirAll(filepath.Dir(c.path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(c.path, []byte(c.after), 0o666)
}

// inStyleOf gives added text the line endings of the file that it joins.
func inStyleOf(file, added string) string {
	if strings.Contains(file, "\r\n") {
		return strings.ReplaceAll(added, "\n", "\r\n")
	}
	return added
}

// appended puts lines at the end of a file, after an empty one.
func appended(file, lines string) string {
	switch {
	case strings.TrimPrefix(file, "\uFEFF") == "":
	case strings.HasSuffix(file, "\n"):
		lines = "\n" + lines
	default:
		lines = "\n\n" + lines
	}
	return file + inStyleOf(file, lines)
}
