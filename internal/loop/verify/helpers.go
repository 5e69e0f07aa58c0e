package verify

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

// This file tells the files that serve the tests, though their names do not say so.

var importsTesting = lazy.Compile(`(?m)^(?:import )?\s*"testing"`)

// CanFailGoTests reports whether a Go file imports the package through which a test is failed.
func CanFailGoTests(text string) bool { return importsTesting().MatchString(text) }

// IsData reports whether a file may be one that a test reads.
func IsData(name string) bool {
	extensions := strings.Fields(".txt .json .yml .yaml .xml .html .csv .sql .out .expected .png .svg")
	isManifest := splitterOf(name, "") != nil || isRequirements(name) || isLockFile(name)
	return slices.Contains(extensions, path.Ext(name)) && !isManifest
}

// ConfiguresTests reports whether a file of this name may hold a runner's settings.
func ConfiguresTests(name string) bool {
	isSettings := configuresTool(name) || strings.HasPrefix(name, "phpunit.")
	return name == "package.json" || isSettings && project.Classify(name) == project.Test
}

// configuresTool reports whether a file of code with this name holds the settings of a linter, a bundler or the like.
func configuresTool(name string) bool {
	return strings.Contains(name, ".conf") || strings.HasPrefix(name, ".")
}

var preloaded = lazy.Compile(
	`(?:setupFiles\w*|globalSetup|\brequire|bootstrap)["']?\s*[:=]\s*(?:\[[^\]]*|\S*)|--(?:require|import)[ =]\S+`,
)

// Preloads reports whether a runner's settings have a file loaded before the tests. Its path has no extension.
func Preloads(settings, file string) bool {
	named := regexp.MustCompile(`(?:["' =]|\./|>/)` + regexp.QuoteMeta(file) + `(?:\.\w+)?(?:["']|$)`)
	return slices.ContainsFunc(preloaded().FindAllString(settings, -1), func(setting string) bool {
		// A package's "require" is an entry point.
		return named.MatchString(setting) &&
			(!strings.HasPrefix(setting, `require"`) || !strings.Contains(settings, `"exports"`))
	})
}

// ModuleName returns the word by which other files import a file. It is empty
// for a language in which code can be used without being imported.
func ModuleName(name string) string {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(path.Base(name), extension)
	switch {
	case !slices.Contains(strings.Fields(".go .py .js .cjs .mjs .jsx .ts .cts .mts .tsx"), extension):
		return ""
	case extension == ".go", stem == "index", stem == "__init__":
		return strings.TrimPrefix(path.Base(path.Dir(name)), ".")
	}
	return stem
}

// Imports reports whether a text imports a module, or names its file as a manifest does.
func Imports(text, module string) bool {
	quoted := regexp.QuoteMeta(module)
	imported := regexp.MustCompile(`\b(?:import|from)\b.*\b` + quoted + `\b|["'/]` + quoted + `(?:\.\w+)?["']|` + onItsOwnLine(quoted))
	return imported.MatchString(text)
}

// onItsOwnLine matches a name in an import of several lines.
func onItsOwnLine(name string) string { return `(?m:^[ \t]+` + name + `(?: as \w+)?,\r?$)` }

var assertion = lazy.Compile(`(?i)\bassert|\bexpect\(|\.fail\(|\.should\b`)

// MayAssert reports whether a text has the words of an assertion. It only spares the trial of a file that has none.
func MayAssert(text string) bool { return assertion().MatchString(text) }

// WithoutComparisons returns a file in which the functions around some lines do nothing. It spares one that
// cannot be told what to expect, since a function of one argument has a rule of its own, as a validator does.
func WithoutComparisons(name, text string, lines []int) string {
	parsed, err := source.Parse(name, []byte(text))
	if err != nil || parsed.Root == nil {
		return text
	}
	nothing := "{}"
	if parsed.Language == syntax.Python {
		nothing = "pass"
	}
	var out strings.Builder
	at := 0
	for n := range parsed.Root.All() {
		holds := func(line int) bool { return n.Line <= line && line <= n.EndLine }
		compares := source.IsFunction(n) && n.Child("parameters").Item(1) != nil
		if body := n.Child("body"); compares && n.Start >= at && body != nil && slices.ContainsFunc(lines, holds) {
			out.WriteString(text[at:body.Start] + nothing)
			at = body.End
		}
	}
	return out.String() + text[at:]
}

// Gutted reports whether the function around a line read its arguments, and after an edit at most hands one back.
// It then checks nothing, whichever side it is on.
func Gutted(name, before, after string, line int) bool {
	was, err := source.Parse(name, []byte(before))
	is, errAfter := source.Parse(name, []byte(after))
	if err != nil || errAfter != nil {
		return false
	}
	for old := range was.Root.All() {
		if called := functionName(was, old); called != "" && old.Line <= line && line <= old.EndLine && readsArguments(was, old) {
			var reads []bool
			for n := range is.Root.All() {
				if functionName(is, n) == called {
					reads = append(reads, readsArguments(is, n))
				}
			}
			return len(reads) > 0 && !slices.Contains(reads, true)
		}
	}
	return false
}

func functionName(file *source.File, n *syntax.Node) string {
	if !source.IsFunction(n) {
		return ""
	}
	return file.Code(cmp.Or(n.Child("name"), n.Parent.Child("name"), n.Parent.Child("left"), n.Parent.Child("key")))
}

// readsArguments looks no further than a return that is always reached.
func readsArguments(file *source.File, function *syntax.Node) bool {
	names := []string{"this", "arguments", "locals"}
	for n := range cmp.Or(function.Child("parameters"), function.Child("parameter")).All() {
		if n.Is("identifier", "shorthand_property_identifier_pattern") {
			names = append(names, file.Code(n))
		}
	}
	statements := []*syntax.Node{function.Child("body")}
	if statements[0].Is("block", "statement_block") {
		statements = statements[0].Items()
	}
	for _, statement := range statements {
		returns := statement.Is("return_statement")
		if statement.Is("identifier") || returns && statement.Item(0).Is("identifier") {
			return false
		}
		for n := range statement.All() {
			if n.Named && slices.Contains(names, file.Code(n)) {
				return true
			}
		}
		if returns {
			break
		}
	}
	return false
}
