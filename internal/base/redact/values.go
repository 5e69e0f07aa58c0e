package redact

import (
	"strings"

	"fixloop/internal/base/lazy"
)

// This file hides what a program's own variables and fields hold, where they are named as secrets.

// mostLearnt bounds the secrets that are sought in other values, as each costs time in every one.
const mostLearnt = 200

var (
	// Whatever has such a name is a secret. Other names of secrets, such as token or key, are also those of plain data.
	surelySecret = lazy.Compile(`PASSW|PASSPHRASE|PASSCODE|SECRET|CREDENTIAL|MNEMONIC|` +
		`(?:^|_)(?:PWD|PIN|T?OTP|CREDS?)(?:_|$)|` +
		`(?:API|PRIVATE|ACCESS|SIGNING|ENCRYPTION|MASTER|AUTH|REFRESH|BEARER)_?(?:KEY|TOKEN)`)
	// A literal may have been cut before its end.
	literal = lazy.Compile(`"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|` + "`[^`]*`?")
	// madeUp is a text that is no word or name: it mixes letters and digits, or says what it is.
	madeUp = lazy.Compile(`(?i)^\S*(?:[a-z]\d+[a-z]|\d[a-z]+\d|[a-z][-_]?\d{3}|secret)\S*$`)
	// afterSchemeWord is a header's value in a longer text, where it has no quotes of its own.
	afterSchemeWord = lazy.Compile(`^(?:Bearer|Basic|Token) +([^\s\\"']+)`)
	// sentence is a quoted message about a field, as a form's errors have it under the field's name.
	sentence = lazy.Compile(`^.\p{Lu}\p{Ll}*(?: \S+){2,}[.!].$`)
	// nothing is a value that tells no secret, and whose being empty may be the very fault.
	nothing = lazy.Compile(`(?i)^(?:|none|<?nil>?|null|undefined|true|false|` +
		`-?\d{1,2}|b?''|""|\[\]|\{\}|\(\)|…|\.\.\.)$`)
)

// Values hides secrets in the values of a run, a failure or a trace. Once it has been shown them all,
// it also knows a secret that has been passed on under another name.
type Values struct {
	known, named       *Redactor
	learnt, parameters map[string]bool
	// secretNames spares matching each name again. It holds the words of a secret's name, and "" for any other.
	secretNames map[string]string
}

// Values returns a Values that also hides all that r does. What it learns does not change r.
func (r *Redactor) Values() *Values {
	return &Values{
		known: r, named: &Redactor{project: r.project},
		learnt: map[string]bool{}, parameters: map[string]bool{}, secretNames: map[string]string{},
	}
}

// Learn takes note of the secrets in the text of a value. A result has the name of its function.
func (v *Values) Learn(name, text string) {
	if inner, _ := unescaped(text); inner != text {
		v.Learn("", inner)
	}
	for _, s := range v.findPlain(name, text) {
		for _, part := range literal().FindAllString(text[s.start:s.end], -1) {
			isSentence := sentence().MatchString(part)
			part = strings.TrimRight(strings.Trim(part, part[:1]), "….")
			if found := withScheme().FindStringSubmatch(part); found != nil {
				part = found[1]
			}
			// A lexer's token may be any word, which would then be hidden everywhere.
			isCommon := isSample(part) || isSentence || isWord(part) && !surelySecret().MatchString(v.secretName(s.name))
			isNew := !v.learnt[part] && v.known.Text(part) == part
			if len(part) >= shortestSecret && !isCommon && isNew && len(v.learnt) < mostLearnt {
				v.learnt[part] = true
				v.named.Learn(s.name, part)
			}
		}
	}
}

// Text hides the secrets in the text of a value.
func (v *Values) Text(name, text string) string {
	text = v.known.Text(text) // its markers name the variable that a secret came from
	return v.named.Text(hide(text, v.find(name, text)))
}

// Message hides in other text, such as an exception's, the secrets that are known or learnt.
func (v *Values) Message(text string) string {
	if text = v.known.Text(text); v.HasLearnt() {
		return v.named.Text(text)
	}
	return text
}

// HasLearnt reports whether a value has told of a secret that was not known.
func (v *Values) HasLearnt() bool { return len(v.learnt) > 0 }

// Source is Redactor.Source, with the secrets that are learnt.
func (v *Values) Source(line string) string { return v.named.Source(v.known.Source(line)) }

// find also looks into strings that hold strings, as JSON does, to any depth.
func (v *Values) find(name, text string) []span {
	spans := v.findPlain(name, text)
	if inner, offsets := unescaped(text); inner != text {
		for _, s := range v.find("", inner) {
			spans = append(spans, span{offsets[s.start], offsets[s.end], s.name})
		}
	}
	return spans
}

// unescaped takes one level of escapes off quotes. For each byte left, and for the end, it gives the offset in text.
func unescaped(text string) (string, []int) {
	if !strings.Contains(text, `\"`) && !strings.Contains(text, `\'`) {
		return text, nil
	}
	var inner []byte
	var offsets []int
	for at := 0; at < len(text); at++ {
		offsets = append(offsets, at)
		if text[at] == '\\' && at+1 < len(text) && strings.IndexByte(`\"'`, text[at+1]) >= 0 {
			at++
		}
		inner = append(inner, text[at])
	}
	return string(inner), append(offsets, len(text))
}

func (v *Values) findPlain(name, text string) []span {
	spans := v.secretsOf(name, text, 0, len(text))
	for at := range len(text) {
		if field, start, end := v.secretFieldAt(text, at); field != "" {
			spans = append(spans, v.secretsOf(strings.TrimLeft(field, "-"), text, start, end)...)
		}
	}
	return spans
}

// secretFieldAt returns the secret's name that ends at a sign, if any, and the range of its value.
// The sign is a comma in a pair, and a space after a flag.
func (v *Values) secretFieldAt(text string, at int) (field string, start, end int) {
	sign := text[at]
	isAfterString := sign == ',' && at > 0 && (text[at-1] == '"' || text[at-1] == '\'')
	if sign != '=' && sign != ':' && sign != ' ' && !isAfterString {
		return "", 0, 0
	}
	field, start = fieldAt(text, at)
	isAfterFlag := strings.HasPrefix(field, "--") && strings.HasSuffix(text[:at], field)
	if sign == ' ' && (!isAfterFlag || strings.HasPrefix(text[start:], "-")) || v.secretName(field) == "" {
		return "", 0, 0
	}
	end = valueEnd(text, start)
	if isAfterString && !isPair(text[:at], field, text[start:end], text[end:]) {
		return "", 0, 0
	}
	if word, _, _ := strings.Cut(text[start:end], " "); sign == ' ' && strings.IndexAny(word, `"'`) != 0 {
		end = start + len(word)
	}
	return field, start, end
}

// isPair reports whether an item of a list is the value of the name before it, and not just another name.
func isPair(before, name, item, after string) bool {
	opening, isQuoted := strings.CutSuffix(strings.TrimRight(before, `"'`), name)
	isQuoted = isQuoted && strings.TrimRight(opening, `"'`) != opening
	content := strings.TrimPrefix(item, "b")
	if !isQuoted || strings.IndexAny(content, `"'`) != 0 {
		return false
	}
	content = strings.Trim(content, `"'`)
	if strings.HasPrefix(name, "--") {
		return !strings.HasPrefix(content, "--")
	}
	opening = strings.TrimRight(opening, `b"'`)
	areAlone := strings.TrimRight(opening, "([{") != opening && strings.IndexAny(after, ")]}") == 0
	return areAlone || madeUp().MatchString(content) || withScheme().MatchString(content)
}

// fieldAt reads `name=`, `name: `, `"name": ` or `'name' => ` around its sign, and returns where the value starts.
// A pattern would take seconds on a large trace.
func fieldAt(text string, sign int) (name string, start int) {
	before := strings.TrimRight(strings.TrimSuffix(text[:sign], " "), `"'`)
	inName := func(b byte) bool { return isLetter(b) || isDigit(b) || b == '_' || b == '.' || b == '-' }
	first := len(before)
	for first > 0 && inName(before[first-1]) {
		first--
	}
	rest := strings.TrimPrefix(strings.TrimPrefix(text[sign+1:], ">"), " ")
	return before[first:], len(text) - len(rest)
}

func (v *Values) secretName(name string) string {
	spelt, seen := v.secretNames[name]
	if !seen {
		if spelt = words(name); spelt == "PWD" { // a password here, and no folder
			spelt = "PASSWORD"
		}
		if !namesSecret(spelt) {
			spelt = ""
		}
		v.secretNames[name] = spelt
	}
	return spelt
}

// secretsOf returns what to hide of text[start:end], which is the value of name.
func (v *Values) secretsOf(name, text string, start, end int) (spans []span) {
	spelt := v.secretName(name)
	if spelt == "" {
		return nil
	}
	value := text[start:end]
	marker := unfitInMarker().ReplaceAllString(name, "_")
	switch bare := strings.Trim(value, `"'`); {
	case nothing().MatchString(value), quantity().MatchString(spelt) && isNumber(value):
		return nil
	case bare != "" && Marker().FindString(bare) == bare:
		return nil
	case surelySecret().MatchString(spelt):
		return []span{{start, end, marker}}
	case afterSchemeWord().MatchString(value):
		m := afterSchemeWord().FindStringSubmatchIndex(value)
		if token := value[m[2]:m[3]]; !nothing().MatchString(token) && !strings.HasPrefix(value[m[2]:], markerStart) {
			return []span{{start + m[2], start + m[3], marker}}
		}
	case !strings.ContainsAny(value, "\"'`([{< "):
		// It has no quotes in a query or a connection string.
		if len(value) >= shortestSecret && madeUp().MatchString(value) {
			return []span{{start, end, marker}}
		}
	}
	for _, m := range literal().FindAllStringIndex(value, -1) {
		content := strings.Trim(value[m[0]:m[1]], value[m[0]:m[0]+1])
		isWhole := m[0] <= len("b") && m[1] == len(value)
		// Ordinary text is data where it is the key of a map, or a part of a lexer's token.
		isKey := spelt == "KEY" || strings.HasSuffix(spelt, "_KEY") && isWord(content)
		mayBe := isWhole && !isKey && !strings.Contains(content, " ") ||
			madeUp().MatchString(content) || withScheme().MatchString(content)
		if mayBe && len(content) >= shortestSecret && isSecret(spelt, content) {
			spans = append(spans, span{start + m[0], start + m[1], marker})
		}
	}
	return spans
}

// valueEnd finds the end of the value of a field: a comma or a closing bracket outside its own brackets and quotes.
func valueEnd(text string, start int) int {
	depth := 0
	for at := start; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"' || c == '\'' || c == '`':
			// After a word, a quote ends the string that the field is a part of. A prefix, as in b'…', is no word.
			if depth == 0 && at > start+1 {
				return at
			}
			at += len(literal().FindString(text[at:])) - 1
			if depth == 0 {
				return at + 1
			}
		case c == '(' || c == '[' || c == '{' || c == '<':
			depth++
		case c == ')' || c == ']' || c == '}' || c == '>':
			if depth--; depth < 0 {
				return at
			}
		case depth == 0 && (c == ',' || c == ';' || c == '&' && at > start):
			return at
		}
	}
	return len(text)
}
