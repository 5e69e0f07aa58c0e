package redact

import (
	"io/fs"
	"strings"
	"unicode"
	"unicode/utf8"

	"fixloop/internal/base/lazy"
)

const (
	longestWord = 20
	longestPath = 300
)

var (
	// escape ends in a letter or a digit, and stands for something that is neither.
	escape = lazy.Compile(`(?:\\[nrt]|%[[:xdigit:]]{2}|\x1b\[[\d;]*m)$`)
	// goSubtestName has underscores where its author wrote spaces.
	goSubtestName = lazy.Compile(`\bTest\w*\$?/\S*$`)
	// restOfSourcePath marks a path that may start anywhere, such as at a package.
	restOfSourcePath = lazy.Compile(`^[\w./\\-]*\.(?:go|py|[cm]?[jt]sx?|php|exs?|rs|java|kt|rb)\b`)
)

// isPlain reports whether a value is a word or a number, which other text may hold by chance.
func isPlain(value string) bool { return isWord(value) || isNumber(value) }

func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

// isWord takes "word", "Word" and "WORD".
func isWord(text string) bool {
	if text == "" || len(text) > longestWord || !isLetter(text[0]) {
		return false
	}
	return strings.Trim(text[1:], "abcdefghijklmnopqrstuvwxyz") == "" || strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

// isToken reports whether text[start:end] is no part of a longer word, name or number.
func isToken(text string, start, end int) bool {
	before := text[max(0, start-longestPath):start]
	after := text[end:]
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	if isInWord(next) || isInWord(previous) && !escape().MatchString(before) {
		return false
	}
	if (previous == '_' || next == '_') && !goSubtestName().MatchString(before) {
		return false
	}
	isFraction := previous == '.' && start > 1 && isDigit(text[start-2])
	hasFraction := next == '.' && len(after) > 1 && isDigit(after[1])
	return !isDigit(text[start]) || !isFraction && !hasFraction
}

// isInWord leaves out other scripts, many of which put no space before a Latin word.
func isInWord(r rune) bool { return unicode.IsDigit(r) || unicode.Is(unicode.Latin, r) }

func isInSourcePath(text string, end int) bool {
	return restOfSourcePath().MatchString(text[end:min(len(text), end+longestPath)])
}

// inProjectPath reports whether text[start:end] is part of a path that exists
// in the project, perhaps after some prefix such as the root or a module's name.
func (r *Redactor) inProjectPath(text string, start, end int) bool {
	from := start
	to := end
	for from > 0 && start-from < longestPath && isPathByte(text[from-1]) {
		from--
	}
	for to < len(text) && to-end < longestPath && isPathByte(text[to]) {
		to++
	}
	if r.project == nil || !strings.ContainsAny(text[from:start], "/.") && !strings.ContainsAny(text[end:to], "/.") {
		return false
	}
	for ; from <= start; from++ {
		startsName := from == 0 || text[from-1] == '/' || !isPathByte(text[from-1])
		if startsName && r.exists(strings.TrimRight(text[from:to], "/.")) {
			return true
		}
	}
	return false
}

// exists remembers its answers, since each test of a suite asks about the same path.
func (r *Redactor) exists(path string) bool {
	if found, asked := r.paths.Load(path); asked {
		return found.(bool)
	}
	_, err := fs.Stat(r.project, path)
	r.paths.Store(strings.Clone(path), err == nil)
	return err == nil
}

func isPathByte(b byte) bool {
	return isLetter(b) || isDigit(b) || b >= 0x80 || strings.IndexByte("/._-", b) >= 0
}
