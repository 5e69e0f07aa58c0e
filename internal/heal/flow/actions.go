package flow

import (
	"slices"

	"fixloop/internal/base/lazy"
	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

// actorActions gives, for each step of CodeceptJS that acts on an element, the arguments that locate it.
var actorActions = map[string][]int{
	"click": {0, 1}, "clickLink": {0, 1}, "forceClick": {0, 1}, "doubleClick": {0, 1}, "rightClick": {0, 1}, "forceRightClick": {0, 1},
	"checkOption": {0, 1}, "uncheckOption": {0, 1}, "clearField": {0, 1}, "dragAndDrop": {0, 1},
	"fillField": {0, 2}, "appendField": {0, 2}, "selectOption": {0, 2}, "attachFile": {0, 2},
	"moveCursorTo": {0}, "scrollTo": {0}, "scrollIntoView": {0}, "focus": {0}, "blur": {0}, "dragSlider": {0},
}

// playwrightActions tells, for each method of Playwright that acts on an element, whether it takes data.
var playwrightActions = map[string]bool{
	"click": false, "dblclick": false, "tap": false, "hover": false, "focus": false, "blur": false, "check": false, "uncheck": false,
	"clear": false, "selectText": false, "scrollIntoViewIfNeeded": false, "dragTo": false, "dragAndDrop": false,
	"fill": true, "type": true, "press": true, "pressSequentially": true, "selectOption": true, "setInputFiles": true,
	"setChecked": true, "dispatchEvent": true,
}

var pageName = lazy.Compile(`(?i)(?:page|frame|popup|tab)\d*$`)

// isActor reports whether a call is a step of CodeceptJS: one on I, or on `this` in the file that extends I.
func isActor(f *source.File, call *syntax.Node) bool {
	names := f.Callee(call)
	return len(names) > 1 && slices.Contains(names[:len(names)-1], "I") || len(names) == 2 && names[0] == "this"
}

// isLocatorOptions reports whether an object goes straight to the runner, as in getByRole(role, { name }).
// No code of the project's can read its properties.
func isLocatorOptions(f *source.File, object *syntax.Node) bool {
	if !object.Parent.Is("arguments") {
		return false
	}
	call := object.Parent.Parent
	method := f.Code(source.CalledName(call))
	return finder().MatchString(method) || actorActions[method] != nil && isActor(f, call)
}

// splitAction returns the expressions of an action that locate its element, and its other arguments.
// A call that is no action has no locators.
func splitAction(f *source.File, call *syntax.Node) (locators, data nodes) {
	method, arguments := f.Code(source.CalledName(call)), call.Child("arguments").Items()
	receiver := call.Child("function").Child("object")
	var positions []int
	switch takesData, known := playwrightActions[method]; {
	case isActor(f, call):
		positions = actorActions[method]
	case !known || receiver == nil:
	case method == "dragAndDrop":
		positions = []int{0, 1}
	case !takesData && len(arguments) > 0 && !arguments[0].Is("object"),
		takesData && len(arguments) > 1 && (!arguments[1].Is("object") || pageName().MatchString(f.Code(receiver))):
		locators, positions = nodes{receiver}, []int{0}
	default:
		locators = nodes{receiver}
	}
	for i, argument := range arguments {
		if slices.Contains(positions, i) {
			locators = append(locators, argument)
		} else {
			data = append(data, argument)
		}
	}
	return locators, data
}

func (p *Program) isAction(n *syntax.Node) bool {
	if !n.Is("call_expression") {
		return false
	}
	locators, _ := splitAction(p.fileOf(n), n)
	return len(locators) > 0
}
