package runner

import (
	"path/filepath"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
)

// Command is a program to run.
type Command struct {
	Args []string
	// Dir is absolute.
	Dir string
	// Env holds NAME=value pairs to add to the environment, and the NAME of each variable to unset.
	Env []string
	// Origin is set by the core: the command that this one is a part of.
	Origin *event.Origin
}

// Shell writes the command for a POSIX shell that is in workdir.
func (c Command) Shell(workdir string) string {
	var words []string
	if c.Dir != "" && c.Dir != workdir {
		words = append(words, "cd", quote(project.PathArg(workdir, c.Dir)), "&&")
	}
	var unset, set []string
	for _, variable := range c.Env {
		if name, value, isSet := strings.Cut(variable, "="); isSet {
			set = append(set, name+"="+quote(value))
		} else {
			unset = append(unset, "-u", quote(name))
		}
	}
	if unset != nil {
		words = append(append(words, "env"), unset...)
	}
	words = append(words, set...)
	for _, arg := range c.Args {
		words = append(words, quote(arg))
	}
	return strings.Join(words, " ")
}

var plainWord = lazy.Compile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// referenceMark lies on both sides of a Reference. No argument or variable can hold it.
const referenceMark = "\x00"

// Reference stands for the value of a variable, in a command that is to be printed or stored.
func Reference(name string) string { return referenceMark + name + referenceMark }

// Expand replaces the references in a word, and reports whether each had a value.
func Expand(word string, lookup func(name string) (string, bool)) (string, bool) {
	parts := strings.Split(word, referenceMark)
	for i := 1; i < len(parts); i += 2 {
		var set bool
		if parts[i], set = lookup(parts[i]); !set {
			return word, false
		}
	}
	return strings.Join(parts, ""), true
}

func quote(word string) string {
	parts := strings.Split(word, referenceMark)
	for i, part := range parts {
		if i%2 == 1 {
			parts[i] = `"$` + part + `"`
		} else if part != "" || len(parts) == 1 {
			parts[i] = quoteText(part)
		}
	}
	return strings.Join(parts, "")
}

// quoteText uses single quotes alone, the one form that every shell and shlex read alike.
func quoteText(word string) string {
	if plainWord().MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Program returns the name of the program at path, less its folder and any Windows suffix.
func Program(path string) string {
	name := filepath.Base(path)
	switch suffix := filepath.Ext(name); strings.ToLower(suffix) {
	case ".exe", ".cmd", ".bat":
		return strings.TrimSuffix(name, suffix)
	}
	return name
}
