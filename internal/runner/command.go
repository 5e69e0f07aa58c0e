package runner

import (
	"path/filepath"
	"strings"

	"fixloop/internal/lazy"
)

// Command is a program to run.
type Command struct {
	Args []string
	// Dir is absolute.
	Dir string
	// Env holds NAME=value pairs to add to the environment.
	Env []string
}

// Shell writes the command for a POSIX shell that is in workdir.
func (c Command) Shell(workdir string) string {
	var words []string
	if c.Dir != "" && c.Dir != workdir {
		words = append(words, "cd", quote(PathArg(workdir, c.Dir)), "&&")
	}
	for _, variable := range c.Env {
		name, value, _ := strings.Cut(variable, "=")
		words = append(words, name+"="+quote(value))
	}
	for _, arg := range c.Args {
		words = append(words, quote(arg))
	}
	return strings.Join(words, " ")
}

var plainWord = lazy.Compile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// quote uses single quotes alone, the one form that every shell and shlex read alike.
func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// PathArg writes path for a command that runs in dir: relative, with forward
// slashes, and never in a form that could be read as a flag.
func PathArg(dir, path string) string {
	relative, err := filepath.Rel(dir, path)
	if err != nil {
		return filepath.ToSlash(path)
	}
	if strings.HasPrefix(relative, "-") || strings.HasPrefix(relative, "@") {
		return "./" + filepath.ToSlash(relative)
	}
	return filepath.ToSlash(relative)
}

// Within reports whether a path is a folder, or lies below it. It follows no link.
func Within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// Abs resolves a path that may be relative to dir.
func Abs(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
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
