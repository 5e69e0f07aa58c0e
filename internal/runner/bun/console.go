package bun

import (
	"slices"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
)

// console follows what Bun prints, which is a test's output and error and then its result.
type console struct {
	// inScript says that other steps print here too, so that all before Bun's banner is theirs.
	// Bun alone may be heard on two pipes, and its banner is then read at any time.
	inScript       bool
	started, ended bool
	// parallel says that the output of several tests may be mixed.
	parallel bool
	empty    bool
	file     string
	text     clip.Buffer
	// inUnhandled counts the rules around an error that belongs to no test.
	inUnhandled int
	results     []printed
}

// printed is a result on the console. Bun may leave out all but the failures.
type printed struct {
	file, name, status string
	// output is what came before the error.
	output, error string
}

const (
	unhandledName = "(unhandled error)"
	rule          = "-------------------------------"
)

var (
	fileLine   = lazy.Compile(`^(?:::group::)?(\S.*\.[cm]?[jt]sx?):(?: \(run #\d+\))?$`)
	resultLine = lazy.Compile(`^(.*?)(\((?:pass|fail|skip|todo)\)|^[✓✗»✎]) (.*?)` +
		`(?: \(attempt \d+\))?(?: \[[\d.]+m?s\])?$`)
	endLine   = lazy.Compile(`^Ran \d+ tests? across \d+ files?\.`)
	emptyLine = lazy.Compile(`^(?:error: )?(?:regex ".*" matched 0 tests|The following filters did not match` +
		`|No tests found|0 test files matching)`)
	statuses = map[string]string{"✓": "pass", "✗": "fail", "»": "skip", "✎": "todo"}
)

func (c *console) hear(line string) {
	switch {
	case !c.started && strings.HasPrefix(line, "bun test v"):
		c.started, c.parallel = true, strings.HasSuffix(line, "PARALLEL")
	case !c.started && c.inScript:
	case line == "# Unhandled error between tests":
		c.inUnhandled = 2
	case c.inUnhandled > 0 && line == rule:
		if c.inUnhandled--; c.inUnhandled == 0 {
			c.add(unhandledName, "fail")
		}
		c.text.Reset()
	case fileLine().MatchString(line):
		c.file = fileLine().FindStringSubmatch(line)[1]
		c.text.Reset()
	case resultLine().MatchString(line):
		parts := resultLine().FindStringSubmatch(line)
		_, _ = c.text.Write([]byte(parts[1]))
		status := strings.Trim(parts[2], "()")
		if word, isSign := statuses[status]; isSign {
			status = word
		}
		c.add(parts[3], status)
		c.text.Reset()
	case strings.HasPrefix(line, "  ^ this test ") || strings.HasPrefix(line, "::error "):
	default:
		c.ended = c.ended || endLine().MatchString(line)
		c.empty = c.empty || emptyLine().MatchString(line)
		_, _ = c.text.Write([]byte(line + "\n"))
	}
}

func (c *console) add(name, status string) {
	result := printed{file: c.file, name: name, status: status}
	if status == "fail" {
		result.output, result.error = splitAtError(c.text.String())
	}
	c.results = append(c.results, result)
}

var (
	excerpt   = lazy.Compile(`(?m)(?:^ *\d+ \| .*\n)+ *\^\n`)
	errorLine = lazy.Compile(`(?m)^(?:error|\w*Error): `)
)

// splitAtError leaves out the source that Bun shows before an error. A test may have logged earlier errors.
func splitAtError(text string) (output, thrown string) {
	for _, found := range slices.Backward(excerpt().FindAllStringIndex(text, -1)) {
		return text[:found[0]], text[found[1]:]
	}
	for _, found := range slices.Backward(errorLine().FindAllStringIndex(text, -1)) {
		return text[:found[0]], text[found[0]:]
	}
	return text, ""
}
