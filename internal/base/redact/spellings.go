package redact

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

const (
	// A line of a secret of several lines is hidden by itself, as runners indent them.
	shortestSecretLine = 16
	// A shorter piece of base64 would turn up in other data by chance.
	shortestEncoded = 8
)

// keptByJavaScript brings back what encodeURIComponent does not encode.
var keptByJavaScript = strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

// spellings returns a value in the forms in which tests, runners and shells print it. Most are equal.
func spellings(value string) []string {
	forms := append(quoted(value), percentEncoded(value)...)
	forms = append(forms, html.EscapeString(value))
	for _, name := range []string{value, goSubtest(value), pytestID(value)} {
		pattern := regexp.QuoteMeta(name)
		// go test -run takes a pattern for each level of a name.
		for _, form := range []string{name, pattern, strings.ReplaceAll(pattern, "/", "$/^"), strings.ReplaceAll(pattern, "/", `\/`)} {
			forms = append(forms, form, strings.ReplaceAll(form, `'`, `'\''`))
		}
	}
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if len(line) >= shortestSecretLine || line == strings.TrimSpace(value) {
			forms = append(forms, line)
		}
	}
	if !isPlain(value) {
		forms = append(forms, inBase64(value)...)
	}
	return forms
}

func quoted(value string) []string {
	inGo := unquoted(strconv.Quote(value))
	inJSON, _ := json.Marshal(value)              // a string always marshals
	inNode := strings.ReplaceAll(inGo, `\"`, `"`) // and in Python
	inPHP := strings.ReplaceAll(inGo, "/", `\/`)
	return []string{value, inGo, unquoted(string(inJSON)), inNode, strings.ReplaceAll(inNode, `'`, `\'`), inPHP}
}

func unquoted(text string) string { return text[1 : len(text)-1] }

func percentEncoded(value string) []string {
	inQuery := url.QueryEscape(value)
	inPath := strings.ReplaceAll(inQuery, "+", "%20")
	inPython := strings.ReplaceAll(inPath, "%2F", "/")
	return []string{inQuery, inPath, keptByJavaScript.Replace(inPath), inPython}
}

// goSubtest follows rewrite in Go's package testing.
func goSubtest(name string) string {
	var id strings.Builder
	for _, r := range name {
		switch {
		case unicode.IsSpace(r):
			id.WriteByte('_')
		case strconv.IsPrint(r):
			id.WriteRune(r)
		default:
			id.WriteString(unquoted(strconv.QuoteRune(r)))
		}
	}
	return id.String()
}

// pytestID follows Python's unicode_escape, which pytest applies to a parameter.
func pytestID(parameter string) string {
	return strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `\u00`, `\x`).Replace(unquoted(strconv.QuoteToASCII(parameter)))
}

// inBase64 returns the value's own encoding, and the digits that depend on it alone at each of
// the three places where it may start in longer data, such as a Basic login.
func inBase64(value string) []string {
	if len(value) < shortestEncoded {
		return nil
	}
	forms := []string{base64.StdEncoding.EncodeToString([]byte(value))}
	for before := range 3 {
		data := append(make([]byte, before), value...)
		forms = append(forms, base64.StdEncoding.EncodeToString(data)[(before*8+5)/6:len(data)*8/6])
	}
	return forms
}
