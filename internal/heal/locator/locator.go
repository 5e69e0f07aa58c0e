// Package locator finds, on a saved page, the element that a stale locator of
// Playwright or CodeceptJS most likely meant. It uses no model and does no I/O.
//
// It has only the locator to go by, never the page as it was. So it compares
// words: those of the locator with those that name each element.
package locator

import (
	"errors"
	"fmt"
	"slices"

	"fixloop/internal/base/lazy"
)

// longestStep bounds the work that one step can cause.
const longestStep = 64 << 10

// Lookup is a step's search for an element.
type Lookup struct {
	code    string
	dialect dialect
	method  string
	need    need
	path    []hop
}

type dialect int

const (
	playwright dialect = iota
	codeceptJS
)

// need is what a step's action asks of its element.
type need int

const (
	observable need = iota // a check or a read, which is never mended
	pointable
	clickable
	fillable
	checkable
	selectable
	uploadable
)

var needs = map[string]need{
	"hover": pointable, "focus": pointable, "press": pointable, "scrollIntoViewIfNeeded": pointable,
	"moveCursorTo": pointable, "scrollTo": pointable,
	"click": clickable, "dblclick": clickable, "tap": clickable,
	"doubleClick": clickable, "rightClick": clickable, "forceClick": clickable, "clickLink": clickable,
	"fill": fillable, "clear": fillable, "type": fillable, "pressSequentially": fillable,
	"fillField": fillable, "appendField": fillable, "clearField": fillable,
	"check": checkable, "uncheck": checkable, "setChecked": checkable, "checkOption": checkable, "uncheckOption": checkable,
	"selectOption":  selectable,
	"setInputFiles": uploadable, "attachFile": uploadable,
}

// hop leads from the elements found so far to the next ones.
type hop struct {
	axis      axis
	tag, role string
	tests     []test
	// index is, on the axis picked, which element to keep; -1 is the last.
	index int
	// literal is the string that spells this hop, if one does; unit is the call or argument around it.
	literal *value
	unit    span
}

type axis int

const (
	descendant axis = iota
	child
	nextSibling
	laterSibling
	picked
)

// test is one condition on an element.
type test struct {
	trait     trait
	attribute string
	text      string
	holds     func(*element) bool
	// visibility marks the condition that the element is shown, or that it is not.
	visibility bool
	// The part of literal that spells this test, and how to spell it with another text.
	literal *value
	part    span
	spell   func(text string) string
}

// trait is a way to tell an element from others.
type trait int

const (
	byState trait = iota // says nothing of which element is meant
	byPosition
	byID
	byTestID
	byName
	byData
	byClass
	byAddress
	byType
	byCaption // the text, label or accessible name
	byPlaceholder
	byTitle
)

func (t trait) names() bool      { return t >= byID && t != byType }
func (t trait) identifies() bool { return t >= byID && t <= byData }
func (t trait) shows() bool      { return t >= byCaption }

func (h hop) has(match func(trait) bool) bool {
	return slices.ContainsFunc(h.tests, func(t test) bool { return match(t.trait) })
}

// subject returns the hop that describes the element itself.
func (l Lookup) subject() hop {
	named := keep(l.path, func(h hop) bool { return h.axis != picked })
	return named[len(named)-1]
}

// Parse reads a step written as JavaScript with its run-time values, such as
// I.click("#pay") or page.getByLabel('Email').fill().
func Parse(code string) (Lookup, error) {
	if len(code) > longestStep {
		return Lookup{}, fmt.Errorf("the step is longer than %d bytes", longestStep)
	}
	receiver, calls, err := parseChain(code)
	if err != nil {
		return Lookup{}, err
	}
	action := calls[len(calls)-1]
	lookup := Lookup{code: code, method: action.name, need: needs[action.name]}
	if receiver == "I" {
		lookup.dialect = codeceptJS
		lookup.path, err = codeceptPath(action)
	} else {
		lookup.path, err = playwrightPath(calls[:len(calls)-1])
	}
	if err == nil && (len(lookup.path) == 0 || lookup.path[0].axis == picked) {
		err = errors.New("the step has no locator")
	}
	return lookup, err
}

var (
	playwrightMethod  = lazy.Compile(`(?m)^(?:\w*Error: )?(?:locator|page|frame)\.(\w+): `)
	playwrightLocator = lazy.Compile(
		`(?m)(?:^\s*- waiting for |^Locator: +|strict mode violation: )((?:locator|frameLocator|getBy\w+)\(.*\))(?: to be \w+| resolved to \d+ elements:)?$`)
)

// PlaywrightStep returns, for Parse, the step that a Playwright error is about,
// or nothing if the error names no locator.
func PlaywrightStep(message string) string {
	found := playwrightLocator().FindStringSubmatch(message)
	if found == nil {
		return ""
	}
	method := "expect"
	if named := playwrightMethod().FindStringSubmatch(message); named != nil {
		method = named[1]
	}
	return "page." + found[1] + "." + method + "()"
}
