package locator

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/source"
)

// longestStep bounds the work that one step can cause.
const longestStep = 64 << 10

// Step is one step with its run-time values, such as I.click("#pay") or page.getByLabel('Email').fill().
type Step struct {
	code, receiver string
	calls          []call
	// computed says that some value in it is no literal.
	computed bool
}

var (
	errNotOneStep  = errors.New("it is not one plain step")
	errSameLocator = errors.New("it keeps the stale locator")
	errNotLiteral  = errors.New("its locator is not made of plain values")
	errTooMuch     = errors.New("it changes more than one part of the locator")

	stepStart = lazy.Compile(`^(?:await\s+)?(?:this\.)?(I|page)\b`)
	plainKey  = lazy.Compile(`^[A-Za-z_]\w*$`)
	// plainWord matches the bare values that name nothing, and oneLinePattern what JavaScript too reads as a pattern.
	plainWord      = lazy.Compile(`^(?:[\d.]+|true|false|null)$`)
	oneLinePattern = lazy.Compile(`^[^*\r\n\x{2028}\x{2029}][^\r\n\x{2028}\x{2029}]*$`)
)

// ParseStep reads code that is one call on I, or one chain of calls on page, and nothing else.
// It needs no grammar, so that it also works in a build without cgo.
func ParseStep(code string) (Step, error) {
	s := &scanner{text: code}
	s.take(blanks)
	start := s.take(stepStart)
	if start == nil || len(code) > longestStep {
		return Step{}, errNotOneStep
	}
	step := Step{code: code, receiver: start[1]}
	for s.accept(".") {
		s.take(blanks)
		from := s.at
		name := s.take(bareToken)
		var arguments value
		if name == nil || !s.accept("(") || !s.items(&arguments, ")") {
			return Step{}, errNotOneStep
		}
		step.calls = append(step.calls, call{span{from, s.at}, name[0], arguments.items})
	}
	s.accept(";")
	s.take(blanks)
	if !s.done() || len(step.calls) == 0 || step.isCodeceptJS() && len(step.calls) > 1 {
		return Step{}, errNotOneStep
	}
	step.computed = s.computed
	return step, nil
}

func (s Step) isCodeceptJS() bool { return s.receiver == "I" }

// Method is the last call's name.
func (s Step) Method() string { return s.calls[len(s.calls)-1].name }

// IsAction reports whether the step acts on an element, unlike a check, a wait or a navigation.
func (s Step) IsAction() bool {
	if s.isCodeceptJS() {
		return CodeceptAction(s.Method()) != nil
	}
	return actions[s.Method()].playwright
}

func (s Step) String() string { return s.receiver + "." + chain(s.calls...) }

// WithoutData is the step with its locator alone, fit to show to whoever must not see what was typed.
func (s Step) WithoutData() string {
	if !s.isCodeceptJS() {
		return s.String()
	}
	args := slices.Clone(s.calls[0].args)
	for i := range args {
		if !slices.Contains(CodeceptAction(s.Method()), i) {
			args[i] = &value{kind: stringValue, text: "…"}
		}
	}
	return "I." + chain(call{name: s.Method(), args: args})
}

func chain(calls ...call) string {
	var parts []string
	for _, c := range calls {
		parts = append(parts, c.name+"("+list(c.args...)+")")
	}
	return strings.Join(parts, ".")
}

func list(values ...*value) string {
	var parts []string
	for _, v := range values {
		parts = append(parts, v.code())
	}
	return strings.Join(parts, ", ")
}

// code writes a value anew, so that nothing else of a snippet, such as a comment, can reach a file.
func (v *value) code() string {
	switch v.kind {
	case stringValue:
		return source.Quote(v.text, '\'')
	case regexpValue:
		return "/" + v.text + "/" + v.flags
	case arrayValue:
		return "[" + list(v.items...) + "]"
	case objectValue:
		var entries []string
		for i, key := range v.keys {
			entry := v.items[i].code()
			if !plainKey().MatchString(key) {
				key = source.Quote(key, '\'')
			}
			if v.items[i].kind != computedValue { // whose text has the key
				entry = key + ": " + entry
			}
			entries = append(entries, entry)
		}
		return "{ " + strings.Join(entries, ", ") + " }"
	default:
		return v.text
	}
}

// isUnsafe reports whether a value is more than a plain one, and so may not be written to a file.
func (v *value) isUnsafe() bool {
	switch v.kind {
	case stringValue:
		return false
	case bareValue:
		return !plainWord().MatchString(v.text)
	case regexpValue:
		return !oneLinePattern().MatchString(v.text)
	case objectValue:
		return slices.ContainsFunc(v.items, (*value).isUnsafe)
	default:
		return true
	}
}

// hasText reports whether a value is, or holds, a string that is not blank.
func (v *value) hasText() bool {
	return v.kind == stringValue && strings.TrimSpace(v.text) != "" || slices.ContainsFunc(v.items, (*value).hasText)
}

// Adopt takes the locator from a snippet that a recipe or an agent offers in place of the step. The
// snippet must be the same action. All else in it is ignored, so the step keeps its data and options.
// Adopt returns the mend, and the step as it will be.
func (s Step) Adopt(snippet string) (Mend, Step, error) {
	offered, err := ParseStep(snippet)
	if err != nil {
		return Mend{}, s, err
	}
	if offered.receiver != s.receiver || offered.Method() != s.Method() {
		return Mend{}, s, fmt.Errorf("it is %s.%s, and only the locator of %s.%s may change",
			offered.receiver, offered.Method(), s.receiver, s.Method())
	}
	adopt := adoptChain
	if s.isCodeceptJS() {
		adopt = adoptArguments
	}
	mend, calls, err := adopt(s.calls, offered.calls)
	if err != nil {
		return Mend{}, s, err
	}
	next, err := ParseStep(s.receiver + "." + chain(calls...))
	return mend, next, err
}

func adoptArguments(staleCalls, offeredCalls []call) (Mend, []call, error) {
	method := staleCalls[0].name
	stale := staleCalls[0].args
	next := slices.Clone(stale)
	var changed []int
	for _, i := range CodeceptAction(method) {
		offered := offeredCalls[0].arg(i)
		switch {
		case offered == nil || i > len(next) || i < len(stale) && offered.code() == stale[i].code():
			continue
		case offered.isUnsafe() || !offered.hasText():
			return Mend{}, nil, errNotLiteral
		case i == len(next):
			next = append(next, offered)
		}
		next[i] = offered
		changed = append(changed, i)
	}
	calls := []call{{name: method, args: next}}
	switch {
	case len(changed) == 0:
		return Mend{}, nil, errSameLocator
	case len(stale) == 1 && len(next) == 2: // a context is added
		return Mend{OldCode: list(stale...), NewCode: list(next...)}, calls, nil
	case len(changed) > 1 || len(next) > len(stale):
		return Mend{}, nil, errTooMuch
	}
	i := changed[0]
	mend := Mend{OldCode: stale[i].code(), NewCode: next[i].code()}
	mend.Old, mend.New = onlyDifference(stale[i:i+1], next[i:i+1])
	return mend, calls, nil
}

func adoptChain(stale, offered []call) (Mend, []call, error) {
	calls := append(slices.Clone(offered[:len(offered)-1]), stale[len(stale)-1])
	stale = stale[:len(stale)-1]
	offered = offered[:len(offered)-1]
	for len(stale) > 0 && len(offered) > 0 && chain(stale[0]) == chain(offered[0]) {
		stale = stale[1:]
		offered = offered[1:]
	}
	for len(stale) > 0 && len(offered) > 0 && chain(stale[len(stale)-1]) == chain(offered[len(offered)-1]) {
		stale = stale[:len(stale)-1]
		offered = offered[:len(offered)-1]
	}
	switch {
	case len(stale) == 0:
		return Mend{}, nil, errSameLocator
	case len(stale) > 1 || len(offered) == 0:
		return Mend{}, nil, errTooMuch
	}
	for _, c := range offered {
		if !IsFinder(c.name) {
			return Mend{}, nil, fmt.Errorf("it adds %s() to the locator", c.name)
		}
		if slices.ContainsFunc(c.args, (*value).isUnsafe) {
			return Mend{}, nil, errNotLiteral
		}
	}
	mend := Mend{OldCode: chain(stale...), NewCode: chain(offered...)}
	if len(offered) == 1 && offered[0].name == stale[0].name {
		mend.Old, mend.New = onlyDifference(stale[0].args, offered[0].args)
	}
	return mend, calls, nil
}

// onlyDifference returns the one string in which two lists of values differ, or nothing if they differ otherwise.
func onlyDifference(a, b []*value) (before, after string) {
	if len(a) != len(b) {
		return "", ""
	}
	for i := range a {
		switch {
		case a[i].code() == b[i].code():
		case list(a[i+1:]...) != list(b[i+1:]...):
			return "", ""
		case a[i].kind == stringValue && b[i].kind == stringValue:
			return a[i].text, b[i].text
		case a[i].kind == objectValue && slices.Equal(a[i].keys, b[i].keys):
			return onlyDifference(a[i].items, b[i].items)
		default:
			return "", ""
		}
	}
	return "", ""
}
