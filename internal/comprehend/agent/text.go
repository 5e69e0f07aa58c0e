package agent

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
)

var errNoJSON = errors.New("the answer holds no JSON object")

// Fence quotes text for a prompt, in a fence that nothing in the text can close.
func Fence(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.TrimRight(text, "\r\n") + "\n" + fence
}

// DecodeJSON finds the JSON object in an answer, whether it is bare, fenced or
// among prose. Of several, it takes the longest.
func DecodeJSON(answer string, into any) error {
	answer = withoutThoughts(answer)
	object := longestObject(answer)
	// A stray brace in the prose can swallow the start of a fenced object.
	for _, block := range fencedBlocks(answer) {
		if fenced := longestObject(block); len(fenced) > len(object) {
			object = fenced
		}
	}
	if object == nil {
		return errNoJSON
	}
	return json.Unmarshal(object, into)
}

// Code returns the longest fenced block of an answer, or all of it if it has none.
func Code(answer string) string {
	answer = withoutThoughts(answer)
	blocks := fencedBlocks(answer)
	if len(blocks) == 0 {
		return strings.TrimSpace(answer)
	}
	longest := slices.MaxFunc(blocks, func(a, b string) int { return len(a) - len(b) })
	return strings.TrimSpace(longest)
}

// withoutThoughts drops the reasoning, with its drafts, that some models put first.
func withoutThoughts(answer string) string {
	if strings.HasPrefix(strings.TrimSpace(answer), "<think>") {
		_, after, _ := strings.Cut(answer, "</think>") // thoughts that were cut off leave nothing
		return after
	}
	return answer
}

// longestObject reads each byte once: after a syntax error it goes on from there.
func longestObject(text string) json.RawMessage {
	var longest json.RawMessage
	for {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			return longest
		}
		var object json.RawMessage
		err := json.NewDecoder(strings.NewReader(text[start:])).Decode(&object)
		read := len(object)
		if syntax, is := errors.AsType[*json.SyntaxError](err); is {
			read = int(syntax.Offset) - 1
		} else if errors.Is(err, io.ErrUnexpectedEOF) {
			return longest
		}
		if len(object) > len(longest) {
			longest = object
		}
		text = text[start+max(read, 1):]
	}
}

// fencedBlocks includes a last block that was never closed.
func fencedBlocks(text string) []string {
	var blocks []string
	open := 0
	start := 0
	at := 0
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		ticks := len(trimmed) - len(strings.TrimLeft(trimmed, "`"))
		switch {
		case open == 0 && ticks >= 3 && !strings.Contains(trimmed[ticks:], "`"):
			open = ticks
			start = at + len(line)
		case open > 0 && ticks >= open && ticks == len(trimmed):
			blocks = append(blocks, text[start:at])
			open = 0
		}
		at += len(line)
	}
	if open > 0 {
		blocks = append(blocks, text[start:])
	}
	return blocks
}
