package testcode

import (
	"slices"
	"strings"
	"unicode/utf8"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/lazy"
	"fixloop/internal/event"
	"fixloop/internal/loop/history"
	"fixloop/internal/source"
)

// This file finds tests in the languages that have no grammar here. Stored histories hold its digests,
// so any change in the lines that it takes for a test would report unchanged tests as edited.

var (
	opensBlock = lazy.Compile(`^\s*(?:test|it|specify|property|fun|Scenario)\b`)
	definition = lazy.Compile(`\b(?:fn|def|fun|void|function|Task) +(\w+)`)
	parameters = lazy.Compile(`\s*[(\[].*`)
	attribute  = lazy.Compile(`^\s*(?:#\[|@|\[\w)`)
	comment    = lazy.Compile(`^\s*(?://|#(?:[^\[]|$))`)
	looseToken = lazy.Compile(`"(?:[^"\\\n]|\\.)*"|\w+|\S`)
)

const shortestTitle = 3

// layout is a file's lines, and the indexes of those that may declare a test, by its name.
type layout struct {
	lines             []string
	functions, titles map[string][]int
}

func (f *file) findByLayout(test event.Test) history.Code {
	if f.layout == nil {
		f.layout = f.readLayout()
	}
	lines := f.layout.lines
	found := -1
	for _, i := range f.layout.declaring(test.Name) {
		if found < 0 || distance(i+1, test.Line) < distance(found+1, test.Line) {
			found = i
		}
	}
	if found >= 0 {
		first, end := blockAt(lines, found)
		code := slices.DeleteFunc(slices.Clone(lines[first:end]), comment().MatchString)
		return history.Code{
			Found: true, Named: true, File: f.path, Line: found + 1,
			Text: f.excerpt(first+1, end), Digest: digest(looseTokens(strings.Join(code, "\n"))...),
		}
	}
	// A test in a documentation comment lies beside the code that it tests.
	if at := test.Line - 1; at >= 0 && at < len(lines) && comment().MatchString(lines[at]) {
		end := at
		for end < len(lines) && comment().MatchString(lines[end]) {
			end++
		}
		tokens := looseTokens(strings.Join(lines[at:end], "\n"))
		return history.Code{Found: true, File: f.path, Line: test.Line, Text: f.excerpt(at+1, end), Digest: digest(tokens...)}
	}
	return f.whole()
}

func (f *file) readLayout() *layout {
	l := &layout{lines: strings.Split(f.text, "\n"), functions: map[string][]int{}, titles: map[string][]int{}}
	inTestFile := testPath().MatchString(f.path)
	for _, d := range source.OutlineOf(f.path, f.text).Declarations {
		i := min(d.HeadingLine, len(l.lines)) - 1
		// Beside the code under test, only a function with an attribute can be a test.
		if !inTestFile && (i == 0 || !attribute().MatchString(l.lines[i-1])) {
			continue
		}
		if defined := definition().FindStringSubmatch(l.lines[i]); defined != nil {
			l.functions[defined[1]] = append(l.functions[defined[1]], i)
		} else if opensBlock().MatchString(l.lines[i]) && utf8.RuneCountInString(d.Name) >= shortestTitle {
			l.titles[d.Name] = append(l.titles[d.Name], i)
		}
	}
	return l
}

// declaring returns, in order, the lines that name a test which a runner calls name.
func (l *layout) declaring(name string) []int {
	function := parameters().ReplaceAllString(name, "")
	found := slices.Clone(l.functions[function[strings.LastIndexAny(function, ":. ")+1:]])
	// A title may follow those of the blocks around it.
	for more := true; more; _, name, more = strings.Cut(name, " ") {
		found = append(found, l.titles[name]...)
	}
	slices.Sort(found)
	return found
}

// blockAt returns the lines that go into a digest: a test's attributes, and all that is indented under it.
// The outline would go on past a `rescue`, or a string that reaches the margin.
func blockAt(lines []string, at int) (first, end int) {
	first, end = at, at+1
	for first > 0 && attribute().MatchString(lines[first-1]) {
		first--
	}
	for i := end; i < len(lines); i++ {
		text := strings.TrimSpace(lines[i])
		switch depth := clip.Indent(lines[i]) - clip.Indent(lines[at]); {
		case text == "":
		case depth > 0, depth == 0 && (text == "{" || strings.HasPrefix(text, ")")):
			end = i + 1
		case depth == 0 && (text[0] == '}' || text == "end"):
			return first, i + 1
		default:
			return first, end
		}
	}
	return first, end
}

func distance(a, b int) int { return max(a-b, b-a) }

// looseTokens splits code so that layout and trailing commas make no difference.
func looseTokens(code string) []string {
	var tokens []string
	for _, token := range looseToken().FindAllString(code, -1) {
		if last := len(tokens) - 1; last >= 0 && tokens[last] == "," && strings.Contains(")]}", token) {
			tokens = tokens[:last]
		}
		tokens = append(tokens, token)
	}
	return tokens
}
