package runner

import (
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/base/redact"
)

// secretFlag matches a flag that takes a secret, with its value.
var secretFlag = lazy.Compile(`(?:^| )(--?(?:[a-z]+-)*(?:password|token|secret|api-key))[ =]([^\s-]\S*)`)

// LearnFlags hides the secrets that a command's flags take.
func (s Site) LearnFlags(redactor *redact.Redactor, args []string) {
	for _, found := range secretFlag().FindAllStringSubmatch(strings.Join(args, " "), -1) {
		flag, value := found[1], found[2]
		if !strings.HasPrefix(flag, "--no-") && !project.Holds(s.Workdir, value) && !strings.Contains(value, "://") {
			redactor.LearnVariable(flag + "=" + value)
		}
	}
}
