package php

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// selector is what a rerun needs besides a test's identity.
type selector struct {
	// Suite is Codeception's, and empty for a test of an included application.
	Suite string `json:"suite,omitempty"`
	Env   string `json:"env,omitempty"`
	// Signature is what Codeception's filter sees of a test that is no method.
	Signature string `json:"signature,omitempty"`
	// Needs lists as Class::method the tests without which this one is skipped.
	Needs []string `json:"needs,omitempty"`
	// Whole says that the name stands for all the data sets of a method.
	Whole bool `json:"whole,omitempty"`
	// Classless marks a test that is a file or a part of one: a phpt, a Cept, a feature's scenario.
	Classless bool `json:"classless,omitempty"`
}

func (s selector) String() string {
	encoded, _ := json.Marshal(s)
	return strings.TrimPrefix(string(encoded), "{}")
}

func selectorOf(test event.Test) (s selector) {
	_ = json.Unmarshal([]byte(test.Selector), &s)
	return s
}

// longestFilter stays well within the limits of PCRE and of Windows' command lines.
const longestFilter = 6000

func (c call) rerun(root string, tests []event.Test) []runner.Command {
	if slices.ContainsFunc(tests, func(t event.Test) bool { return t.File == "" }) {
		return []runner.Command{c.command}
	}
	r := rerun{c.line.spellOutFilter(), root, c.command.Dir}
	var lines []commandLine
	var byFilter []event.Test
	for _, test := range tests {
		if r.needsOwnCommand(test, len(tests)) {
			lines = append(lines, r.inFile(test))
		} else {
			byFilter = append(byFilter, test)
		}
	}
	var commands []runner.Command
	for _, line := range append(lines, r.byFilter(byFilter)...) {
		commands = append(commands, c.with(line))
	}
	return commands
}

type rerun struct {
	commandLine
	root, dir string
}

// needsOwnCommand is true where no filter can choose a test, or where ours
// would displace the user's and so run more of a file than the user did.
func (r rerun) needsOwnCommand(test event.Test, among int) bool {
	if s := selectorOf(test); s.Classless {
		return test.Name == "" || s.Signature == ""
	} else if test.Name != "" {
		return false
	} else if among == 1 && len(s.Needs) == 0 {
		return true
	}
	return test.Suite == "" || r.args.Has(filterFlags...)
}

func (r rerun) inFile(test event.Test) commandLine {
	file := project.PathArg(r.dir, project.Abs(r.root, test.File))
	if suite := selectorOf(test).Suite; suite != "" {
		return r.on(suite, file)
	}
	return r.on(file)
}

// byFilter names the file too if there is only one, which spares loading the others.
func (r rerun) byFilter(tests []event.Test) []commandLine {
	if len(tests) == 0 {
		return nil
	}
	line := r.commandLine
	oneFile := project.Holds("", project.Abs(r.root, tests[0].File))
	named := true
	var patterns []string
	for _, test := range tests {
		class, _, _ := strings.Cut(test.Suite, " (")
		patterns = append(patterns, r.pattern(class, test))
		for _, needed := range selectorOf(test).Needs {
			owner, method, _ := strings.Cut(needed, "::")
			patterns = append(patterns, r.methodPattern(owner, method))
			oneFile = oneFile && owner == class
		}
		oneFile = oneFile && test.File == tests[0].File
		named = named && test.Name != ""
	}
	if oneFile {
		line = r.inFile(tests[0])
	}
	if named {
		line.args = line.args.Without("--shard") // it would split the few tests anew
	}
	if env := selectorOf(tests[0]).Env; env != "" && len(tests) == 1 && named {
		line.args = append(line.args.Without("--env"), runner.ParseArgs([]string{"--env=" + env}, nil)...)
	}
	// The tests are split, not the patterns, so that each stays with those that it needs.
	if filter := anyOf(patterns); len(filter) <= longestFilter || len(tests) == 1 {
		return []commandLine{line.filtered("/" + filter + "/")}
	}
	return append(r.byFilter(tests[:len(tests)/2]), r.byFilter(tests[len(tests)/2:])...)
}

func (l commandLine) pattern(class string, test event.Test) string {
	switch s := selectorOf(test); {
	case s.Signature != "":
		return "^" + literal(s.Signature) + "$"
	case test.Name == "":
		return l.methodPattern(class, "class")
	case s.Whole:
		return l.methodPattern(class, test.Name)
	default:
		return "^" + literal(class) + l.separator() + literal(test.Name) + "$"
	}
}

// methodPattern matches every data set of a method, or for "class" every method.
// PHPUnit 9 holds the filter against the complaint about a faulty data provider,
// which has the method's name in its middle.
func (l commandLine) methodPattern(class, method string) string {
	pattern := "(^|for )" + literal(class) + "::"
	if l.runner == codeception {
		pattern = "^" + literal(class) + ":"
	}
	if method == "class" {
		return pattern
	}
	return pattern + literal(method) + "( |$)"
}

func (l commandLine) separator() string {
	if l.runner == codeception {
		return ":"
	}
	return "::"
}

func anyOf(patterns []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(patterns))), "|")
}

// literal writes text for a PCRE pattern between slashes.
func literal(text string) string {
	var out strings.Builder
	for _, r := range regexp.QuoteMeta(text) {
		switch {
		case r == '/', r == '-' && strings.HasSuffix(out.String(), " "): // Codeception finds flags inside values
			out.WriteString(`\` + string(r))
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(&out, `\x%02x`, r)
		case r == utf8.RuneError: // stands for bytes that the probe could not write
			out.WriteString(`[\x80-\xff]+`)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
