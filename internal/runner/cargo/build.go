package cargo

import (
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
	"fixloop/internal/runner/cargo/panics"
)

const (
	mostErrors   = 2000
	longestError = 16 << 10
)

// buildOutput keeps the errors among what cargo and rustc print for people.
type buildOutput struct {
	errors []*clip.Buffer
	open   bool
}

var (
	// errorStart matches the usual form and that of --message-format=short.
	errorStart = lazy.Compile(`^(?:(\S.*?):(\d+):\d+: )?error(?:\[(\w+)\])?: `)
	errorEnd   = lazy.Compile(`^(?:\S+:\d+:\d+: )?warning[:\[]|^For more information about|^Some errors have`)
	// statusLine matches "   Compiling" and its like, which are right-aligned to column 12.
	statusLine = lazy.Compile(`^ +[A-Z][a-z-]+ `)
	pointer    = lazy.Compile(`(?m)^ *(?:-->|:::) (.+?):(\d+):\d+\n`)
	summary    = lazy.Compile(`^error: (?:could not compile|aborting due to|build failed|doctest failed)`)
	// Command lines are long, and full of hashes and temporary folders.
	commandNoise = lazy.Compile(`(?m)^ *(?:= note: .*"-o".*|= note: some arguments are omitted.*|cargo::?r\S+=.*|note: To improve backtraces.*)\n`)
	processNoise = lazy.Compile("(process didn't exit successfully):? `.*`| v\\d\\S* \\(.*\\)")
)

func isStatus(line string) bool { return len(statusLine().FindString(line)) == len("   Compiling ") }

func (b *buildOutput) take(line string) {
	if strings.Contains(line, "error") && errorStart().MatchString(line) {
		b.open = len(b.errors) < mostErrors
		if b.open {
			b.errors = append(b.errors, &clip.Buffer{Limit: longestError})
		}
	} else if b.open && (errorEnd().MatchString(line) || isStatus(line)) {
		b.open = false
	}
	if b.open {
		_, _ = b.errors[len(b.errors)-1].Write([]byte(line + "\n"))
	}
}

// refusal is cargo's reason for not even starting to build.
func (b *buildOutput) refusal(status string) string {
	if len(b.errors) == 0 {
		return "cargo ended (" + status + ") before it built anything"
	}
	reason, _, _ := strings.Cut(b.errors[0].String(), "\nUsage: ")
	return "cargo: " + strings.TrimSpace(strings.TrimPrefix(reason, "error: "))
}

func compileErrors(text string, in *sources) []event.Problem {
	var b buildOutput
	for line := range strings.SplitSeq(text, "\n") {
		b.take(line)
	}
	return b.problems(in)
}

// problems has one for each error, though a library and its tests both report it, and is never empty.
func (b *buildOutput) problems(in *sources) []event.Problem {
	var texts, summaries []string
	for _, buffer := range b.errors {
		if text := buffer.String(); summary().MatchString(text) {
			summaries = append(summaries, text)
		} else {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 {
		texts = append(summaries, "error: the build failed")[:1] // the compiler itself died
	}
	slices.Sort(texts) // crates are built side by side
	var problems []event.Problem
	seen := map[string]bool{}
	for _, text := range texts {
		problem := buildProblem(text, in)
		title, _, _ := strings.Cut(problem.Message, "\n")
		if key := title + pointer().FindString(text) + problem.File + strconv.Itoa(problem.Line); !seen[key] {
			seen[key] = true
			problems = append(problems, problem)
		}
	}
	return problems
}

func buildProblem(text string, in *sources) event.Problem {
	start := errorStart().FindStringSubmatch(text)
	problem := event.Problem{Kind: event.Build, Type: start[3], File: in.resolve(start[1])}
	problem.Line, _ = strconv.Atoi(start[2])
	text = commandNoise().ReplaceAllString(text[len(start[0]):], "")
	for i, at := range pointer().FindAllStringSubmatch(text, -1) {
		if file := in.resolve(at[1]); !isDependency(file) {
			problem.File = file
			problem.Line, _ = strconv.Atoi(at[2])
			if i == 0 {
				text = strings.Replace(text, at[0], "", 1)
			}
			break
		}
	}
	if problem.File == "" {
		// cargo indents what a build script printed.
		found, rest := panics.Split(strings.ReplaceAll(processNoise().ReplaceAllString(text, "$1"), "\n  ", "\n"))
		text = rest
		if len(found) > 0 {
			text = strings.TrimSpace(rest) + "\n" + found[0].Message
			if file := in.resolve(found[0].File); !isDependency(file) {
				problem.File, problem.Line = file, found[0].Line
			}
		}
	}
	problem.Message = strings.TrimSpace(text)
	return problem
}
