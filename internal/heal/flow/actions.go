package flow

import (
	"slices"

	"fixloop/internal/base/lazy"
	"fixloop/internal/heal/locator"
	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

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
	return locator.IsFinder(method) || locator.CodeceptAction(method) != nil && isActor(f, call)
}

// splitAction returns the expressions of an action that locate its element, and its other arguments.
// A call that is no action has no locators.
func splitAction(f *source.File, call *syntax.Node) (locators, data nodes) {
	method := f.Code(source.CalledName(call))
	arguments := call.Child("arguments").Items()
	receiver := call.Child("function").Child("object")
	var positions []int
	known, takesData := locator.PlaywrightAction(method)
	switch {
	case isActor(f, call):
		positions = locator.CodeceptAction(method)
	case !known || receiver == nil:
	case method == "dragAndDrop":
		positions = []int{0, 1}
	case !takesData && len(arguments) > 0 && !arguments[0].Is("object"),
		takesData && len(arguments) > 1 && (!arguments[1].Is("object") || pageName().MatchString(f.Code(receiver))):
		locators = nodes{receiver}
		positions = []int{0}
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
