package flow

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/heal/locator"
	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

// longestSnippet is far more than any one step needs.
const longestSnippet = 64 << 10

// Step is one step with its run-time values, such as I.click("#pay") or page.getByLabel('Email').fill().
type Step struct {
	root  string
	calls []call
}

type call struct {
	name      string
	arguments []argument
}

// argument is written anew from its value, so that nothing else of a snippet can reach a file.
type argument struct {
	code    string
	literal bool
	// strings are the values of the string literals in it, and shape is the code without them.
	strings []string
	shape   string
}

var errNotOneStep = errors.New("it is not one plain step")

func parseScript(code string) (*source.File, error) {
	f, err := source.ParseAs(syntax.JavaScript, "step", []byte(code))
	if err == nil && (len(f.Errors()) > 0 || len(f.Root.Items()) != 1) {
		err = errNotOneStep
	}
	return f, err
}

// ParseStep reads code that is one chain of calls on I or on page, and nothing else.
func ParseStep(code string) (Step, error) {
	if len(code) > longestSnippet {
		return Step{}, errNotOneStep
	}
	f, err := parseScript(code)
	if err != nil {
		return Step{}, err
	}
	statement := f.Root.Item(0)
	n := statement.Item(0)
	if n.Is("await_expression") {
		n = n.Item(0)
	}
	var step Step
	for ; n.Is("call_expression") && n.Child("arguments").Is("arguments") && n.Child("function").Is("member_expression"); n = n.Child("function").Child("object") {
		c := call{name: f.Code(source.CalledName(n))}
		for _, value := range n.Child("arguments").Items() {
			a := argument{literal: true}
			a.write(f, value)
			c.arguments = append(c.arguments, a)
		}
		step.calls = slices.Insert(step.calls, 0, c)
	}
	step.root = strings.TrimPrefix(f.Code(n), "this.")
	if !statement.Is("expression_statement") || len(step.calls) == 0 || step.root != "page" && (step.root != "I" || len(step.calls) > 1) {
		return Step{}, errNotOneStep
	}
	return step, nil
}

var plainKey = lazy.Compile(`^[A-Za-z_]\w*$`)

func (a *argument) write(f *source.File, n *syntax.Node) {
	add := func(text string) { a.code, a.shape = a.code+text, a.shape+text }
	if value, ok := f.String(n); ok {
		a.code, a.shape, a.strings = a.code+source.Quote(value, '\''), a.shape+"''", append(a.strings, value)
		return
	}
	switch n.Kind {
	case "object":
		add("{ ")
		for i, entry := range n.Items() {
			if i > 0 {
				add(", ")
			}
			a.write(f, entry)
		}
		add(" }")
	case "pair":
		key := f.Key(n.Child("key"))
		a.literal = a.literal && !n.Child("key").Is("computed_property_name")
		if !plainKey().MatchString(key) {
			key = source.Quote(key, '\'')
		}
		add(key + ": ")
		a.write(f, n.Child("value"))
	default:
		a.literal = a.literal && n.Is("number", "true", "false", "null", "regex")
		add(f.Code(n))
	}
}

// Method is the last call's name.
func (s Step) Method() string { return s.calls[len(s.calls)-1].name }

// IsAction reports whether the step acts on an element, unlike a check, a wait or a navigation.
func (s Step) IsAction() bool {
	if s.root == "I" {
		return actorActions[s.Method()] != nil
	}
	_, known := playwrightActions[s.Method()]
	return known
}

func (s Step) String() string { return s.root + "." + chain(s.calls) }

// WithoutData is the step with its locator alone, fit to show to whoever must not see what was typed.
func (s Step) WithoutData() string {
	if s.root != "I" {
		return s.String()
	}
	action := call{name: s.Method(), arguments: slices.Clone(s.calls[0].arguments)}
	for i := range action.arguments {
		if !slices.Contains(actorActions[action.name], i) {
			action.arguments[i] = argument{code: "'…'"}
		}
	}
	return "I." + chain([]call{action})
}

func chain(calls []call) string {
	var parts []string
	for _, c := range calls {
		var arguments []string
		for _, a := range c.arguments {
			arguments = append(arguments, a.code)
		}
		parts = append(parts, c.name+"("+strings.Join(arguments, ", ")+")")
	}
	return strings.Join(parts, ".")
}

var (
	errSameLocator = errors.New("it keeps the stale locator")
	errNotLiteral  = errors.New("its locator is not made of plain values")
	errTooMuch     = errors.New("it changes more than one part of the locator")
)

// Adopt takes the locator from a snippet that a recipe or an agent offers in the step's stead. The
// snippet must be the same action. All else in it is ignored, so the step keeps its data and options.
// Adopt returns the mend, and the step as it will be.
func (s Step) Adopt(snippet string) (locator.Mend, Step, error) {
	offered, err := ParseStep(snippet)
	switch {
	case err != nil:
		return locator.Mend{}, s, err
	case offered.root != s.root || offered.Method() != s.Method():
		return locator.Mend{}, s, fmt.Errorf("it is %s.%s, and only the locator of %s.%s may change", offered.root, offered.Method(), s.root, s.Method())
	case s.root == "I":
		return s.adoptArguments(offered.calls[0].arguments)
	}
	return s.adoptChain(offered.calls[:len(offered.calls)-1])
}

func (s Step) adoptArguments(offered []argument) (locator.Mend, Step, error) {
	stale := s.calls[0].arguments
	next := slices.Clone(stale)
	var changed []int
	for _, i := range actorActions[s.Method()] {
		switch {
		case i >= len(offered) || i > len(next) || i < len(stale) && offered[i].code == stale[i].code:
			continue
		case !offered[i].literal || !slices.ContainsFunc(offered[i].strings, func(text string) bool { return strings.TrimSpace(text) != "" }):
			return locator.Mend{}, s, errNotLiteral
		case i == len(next):
			next = append(next, offered[i])
		}
		next[i], changed = offered[i], append(changed, i)
	}
	step := Step{s.root, []call{{s.Method(), next}}}
	switch {
	case len(changed) == 0:
		return locator.Mend{}, s, errSameLocator
	case len(stale) == 1 && len(next) == 2: // a context is added
		return locator.Mend{OldCode: stale[0].code, NewCode: next[0].code + ", " + next[1].code}, step, nil
	case len(changed) > 1 || len(next) > len(stale):
		return locator.Mend{}, s, errTooMuch
	}
	i := changed[0]
	mend := locator.Mend{OldCode: stale[i].code, NewCode: next[i].code}
	mend.Old, mend.New = onlyDifference(stale[i:i+1], next[i:i+1])
	return mend, step, nil
}

// finder matches the calls that pick elements by what they are. first, nth and `or` would hide that a locator is no longer unique.
var finder = lazy.Compile(`^(?:getBy(?:Role|Text|Label|Placeholder|AltText|Title|TestId)|locator|filter)$`)

func (s Step) adoptChain(offered []call) (locator.Mend, Step, error) {
	stale, action := s.calls[:len(s.calls)-1], s.calls[len(s.calls)-1]
	step := Step{s.root, append(slices.Clone(offered), action)}
	for len(stale) > 0 && len(offered) > 0 && chain(stale[:1]) == chain(offered[:1]) {
		stale, offered = stale[1:], offered[1:]
	}
	for len(stale) > 0 && len(offered) > 0 && chain(stale[len(stale)-1:]) == chain(offered[len(offered)-1:]) {
		stale, offered = stale[:len(stale)-1], offered[:len(offered)-1]
	}
	switch {
	case len(stale) == 0:
		return locator.Mend{}, s, errSameLocator
	case len(stale) > 1 || len(offered) == 0:
		return locator.Mend{}, s, errTooMuch
	}
	for _, c := range offered {
		if !finder().MatchString(c.name) {
			return locator.Mend{}, s, fmt.Errorf("it adds %s() to the locator", c.name)
		}
		if slices.ContainsFunc(c.arguments, func(a argument) bool { return !a.literal }) {
			return locator.Mend{}, s, errNotLiteral
		}
	}
	mend := locator.Mend{OldCode: chain(stale), NewCode: chain(offered)}
	if len(offered) == 1 && offered[0].name == stale[0].name {
		mend.Old, mend.New = onlyDifference(stale[0].arguments, offered[0].arguments)
	}
	return mend, step, nil
}

// onlyDifference returns the one string in which two lists of arguments differ, or nothing if they differ otherwise.
func onlyDifference(a, b []argument) (before, after string) {
	if !slices.EqualFunc(a, b, func(x, y argument) bool { return x.shape == y.shape && len(x.strings) == len(y.strings) }) {
		return "", ""
	}
	count := 0
	for i := range a {
		for j, text := range a[i].strings {
			if text != b[i].strings[j] {
				before, after, count = text, b[i].strings[j], count+1
			}
		}
	}
	if count != 1 {
		return "", ""
	}
	return before, after
}
