package locator

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"fixloop/internal/base/lazy"
)

// word is a word or a set phrase of a locator or of an element.
type word struct {
	entry
	text string
	// light marks a word that may come and go: a filler, or the name of a kind of control.
	light bool
}

type words []word

// index returns the place of the first word that means the same as w, or -1.
func (ws words) index(w word) int {
	return slices.IndexFunc(ws, func(other word) bool { return other.meaning == w.meaning })
}

func (ws words) has(w word) bool { return ws.index(w) >= 0 }

func (ws words) without(others words) words {
	return keep(ws, func(w word) bool { return !others.has(w) })
}

func (ws words) weighty() words { return keep(ws, func(w word) bool { return !w.light }) }

func (w word) isNumber() bool { return unicode.IsDigit([]rune(w.text)[0]) }

// decisive reports whether having or lacking w makes an element another one.
func (w word) decisive() bool {
	return w.isNumber() || len(w.text) == 1 || english().decisive[w.meaning]
}

var (
	// What CSS Modules, Vite, styled-components, Emotion and JSS put around the name that a person wrote.
	wrappedName = lazy.Compile(
		`^(?:([A-Za-z0-9-]+_[A-Za-z0-9-]+)_{2,3}[\w-]{5,}|_(\w+)_[a-z0-9]{5}_\d+|(.+)-sc-[\w-]+|css-[a-z0-9]{5,}-(.+)|makeStyles-(\w+)-\d+)$`)
	generatedName = lazy.Compile(
		`^(?:(?:css|sc|svelte|jsx|emotion|ng|astro|radix|headlessui|react-aria)-.*|(?:jss|ember|mui-|mat-[a-z-]+|ext-gen)\d+|[:«_]r_?\w+[:»_])$`)
	utilityClass = lazy.Compile(`^-?(?:tw-.*|(?:[mp][trblxyse]?|[whzd]|gap|bg|text|font|col|flex|grid|items|justify|border|rounded|shadow)(?:-.*)?|.*:.*)$`)
	hash         = lazy.Compile(`^(?:\w*[a-zA-Z]\d+[a-zA-Z]+\d\w*|[a-zA-Z]?\d+[a-zA-Z]+\d\w*|[a-zA-Z]{1,2}\d+[a-zA-Z]{2,3}|[a-f]{1,3}\d{2,}[a-f]+)$`)
	// Counts and prices change with the data, and versions with the markup.
	incidental = lazy.Compile(`\(\d+\)|[$€£]\s?[\d.,]+|[-_ ][vV]\d+\b|V\d+$`)
	chunk      = lazy.Compile(`[\pL\pN\pM]+`)
	token      = lazy.Compile(`\p{Lu}?[\p{Ll}\pM]+|\p{Lu}+|\pN+|[\pL\pM]+`)
	acronymEnd = lazy.Compile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)

	symbols = map[string]string{"+": "plus", "-": "minus", "−": "minus", "×": "close", "✕": "close"}
)

func isHash(text string) bool { return len(text) >= 5 && hash().MatchString(text) }

var (
	shortLetters = lazy.Compile(`^[a-zA-Z]{5,7}$`)
	camelCase    = lazy.Compile(`^(?:[A-Z]+|[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})*)$`)
)

// isScrambled recognises the classes of styled-components, such as hGtRwq.
func isScrambled(class string) bool {
	return shortLetters().MatchString(class) && !camelCase().MatchString(class)
}

// isHandWrittenClass also rules out the classes that only set a style.
func isHandWrittenClass(class string) bool {
	return isHandWritten(class) && !isScrambled(class) && !utilityClass().MatchString(class)
}

// isHandWritten reports whether an identifier is likely to outlast the next build.
func isHandWritten(name string) bool {
	return name != "" && !wrappedName().MatchString(name) && !generatedName().MatchString(name) &&
		!slices.ContainsFunc(chunk().FindAllString(name, -1), isHash)
}

// tokens splits a text or an identifier into lower-case parts, less what was generated.
func tokens(by trait, text string) []string {
	switch {
	case by == byAddress:
		text, _, _ = strings.Cut(text, "?")
		text = strings.TrimSuffix(strings.TrimRight(text, "/"), ".html")
		text = text[strings.LastIndex(text, "/")+1:]
	case by == byClass && strings.Contains(strings.TrimSpace(text), " "):
		var all []string
		for class := range strings.FieldsSeq(text) {
			all = append(all, tokens(by, class)...)
		}
		return all
	case by.shows():
		text = cmp.Or(symbols[text], strings.NewReplacer("'", "", "’", "").Replace(text))
	case wrappedName().MatchString(text):
		text = strings.Join(wrappedName().FindStringSubmatch(text)[1:], " ")
	case generatedName().MatchString(text), by == byClass && (utilityClass().MatchString(text) || isScrambled(text)):
		return nil
	}
	var parts []string
	for _, run := range chunk().FindAllString(incidental().ReplaceAllString(text, " "), -1) {
		if by.shows() || !isHash(run) {
			for _, part := range token().FindAllString(acronymEnd().ReplaceAllString(run, "$1 $2"), -1) {
				parts = append(parts, strings.ToLower(part))
			}
		}
	}
	return parts
}

// compounds maps words that are written as one in some place to their two parts in another.
type compounds map[string][]string

func (c compounds) learn(parts []string) {
	for i := 1; i < len(parts); i++ {
		c[parts[i-1]+parts[i]] = parts[i-1 : i+1]
	}
}

const longestPhrase = 4

var gluedWidget = lazy.Compile(`^(.{3,})(btn|button|input|field)$`)

// words reads tokens, so that "signin", "sign in" and "log-in" come out alike.
func (c compounds) words(parts []string) words {
	var split []string
	for i, part := range parts {
		if listed(articles, part) && i < len(parts)-1 {
			continue
		}
		if halves, found := c[part]; found {
			split = append(split, halves...)
		} else if halves := gluedWidget().FindStringSubmatch(part); halves != nil {
			split = append(split, halves[1:]...)
		} else {
			split = append(split, part)
		}
	}
	l := english()
	var all words
	for len(split) > 0 {
		n := min(longestPhrase, len(split))
		for ; n > 1; n-- {
			if _, known := l.entries[stem(strings.Join(split[:n], ""))]; known {
				break
			}
		}
		w := word{entry: l.lookUp(strings.Join(split[:n], "")), text: strings.Join(split[:n], " ")}
		split = split[n:]
		// At the end, a small word is the point: "date-to", "zoom in", "Plan A".
		pointed := len(split) == 0 && (l.contrasts[w.meaning] != nil || len(w.text) == 1)
		w.light = l.filler[w.meaning] && !pointed || l.roles[w.meaning] != ""
		all = append(all, w)
	}
	return all
}

// reversed reports whether two phrases put the same things the other way round, as "low to high" and "high to low" do.
func reversed(a, b words) bool {
	to := word{entry: english().lookUp("to")}
	for i, first := range a {
		for j, second := range a[i+1:] {
			x, y := b.index(first), b.index(second)
			if y < 0 || x <= y || first.light || second.light {
				continue
			}
			if opposed(first, second) || first.isNumber() && second.isNumber() || a[i:i+1+j].has(to) && b[y:x].has(to) {
				return true
			}
		}
	}
	return false
}
