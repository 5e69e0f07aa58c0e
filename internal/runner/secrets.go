package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/base/redact"
	"fixloop/internal/base/script"
	"fixloop/internal/event"
)

// secretFlag matches a flag that takes a secret, with its value.
var secretFlag = lazy.Compile(`(?:^| )(--?(?:[a-z]+-)*(?:password|token|secret|api-key))[ =]([^\s-]\S*)`)

// LearnEvent hides the secrets that an event tells of.
func (s Site) LearnEvent(redactor *redact.Redactor, e *event.Event) {
	switch {
	case e.Type == event.Secret:
		redactor.Learn("password", e.Text)
	case e.Type == event.Variable && e.Test.Name != "":
		redactor.LearnInName(e.Test.Name, e.Text)
	case e.Type == event.Variable:
		redactor.LearnVariable(e.Text)
	case e.Invocation != nil:
		s.LearnCommand(redactor, Command{Args: e.Invocation.Args, Env: e.Invocation.Env}, script.Script{})
		if filepath.IsAbs(e.Invocation.Dir) {
			redactor.LearnEnvFiles(os.DirFS(e.Invocation.Dir)) // a package of a workspace has its own
		}
	}
}

// LearnCommand hides the secrets in a command's variables and flags, and those that its script sets.
func (s Site) LearnCommand(redactor *redact.Redactor, command Command, text script.Script) {
	for _, variable := range slices.Concat(command.Env, text.Assignments()) {
		redactor.LearnVariable(variable)
	}
	for _, found := range secretFlag().FindAllStringSubmatch(strings.Join(command.Args, " "), -1) {
		flag, value := found[1], found[2]
		if !strings.HasPrefix(flag, "--no-") && !project.Holds(s.Workdir, value) && !strings.Contains(value, "://") {
			redactor.LearnVariable(flag + "=" + value)
		}
	}
}
