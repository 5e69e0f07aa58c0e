package locator

import "fixloop/internal/base/lazy"

// need is what a step's action asks of its element.
type need int

const (
	observable need = iota // a check, a read, or an action that Mend does not handle
	pointable
	clickable
	fillable
	checkable
	selectable
	uploadable
)

// action describes a method that acts on an element.
type action struct {
	need need
	// codeceptJS has the positions of the arguments that locate the element: the locator, and then its context.
	codeceptJS []int
	// playwright says that Playwright has the method, and takesData that there it takes a value, such as a text.
	playwright, takesData bool
}

var actions = map[string]action{
	"click":       {need: clickable, codeceptJS: []int{0, 1}, playwright: true},
	"clickLink":   {need: clickable, codeceptJS: []int{0, 1}},
	"doubleClick": {need: clickable, codeceptJS: []int{0, 1}},
	"forceClick":  {need: clickable, codeceptJS: []int{0, 1}},
	"rightClick":  {need: clickable, codeceptJS: []int{0, 1}},
	"dblclick":    {need: clickable, playwright: true},
	"tap":         {need: clickable, playwright: true},

	"focus":                  {need: pointable, codeceptJS: []int{0}, playwright: true},
	"moveCursorTo":           {need: pointable, codeceptJS: []int{0}},
	"scrollTo":               {need: pointable, codeceptJS: []int{0}},
	"hover":                  {need: pointable, playwright: true},
	"scrollIntoViewIfNeeded": {need: pointable, playwright: true},
	"press":                  {need: pointable, playwright: true, takesData: true},

	"fillField":         {need: fillable, codeceptJS: []int{0, 2}},
	"appendField":       {need: fillable, codeceptJS: []int{0, 2}},
	"clearField":        {need: fillable, codeceptJS: []int{0, 1}},
	"clear":             {need: fillable, playwright: true},
	"fill":              {need: fillable, playwright: true, takesData: true},
	"type":              {need: fillable, playwright: true, takesData: true},
	"pressSequentially": {need: fillable, playwright: true, takesData: true},

	"checkOption":   {need: checkable, codeceptJS: []int{0, 1}},
	"uncheckOption": {need: checkable, codeceptJS: []int{0, 1}},
	"check":         {need: checkable, playwright: true},
	"uncheck":       {need: checkable, playwright: true},
	"setChecked":    {need: checkable, playwright: true, takesData: true},

	"selectOption":  {need: selectable, codeceptJS: []int{0, 2}, playwright: true, takesData: true},
	"attachFile":    {need: uploadable, codeceptJS: []int{0, 2}},
	"setInputFiles": {need: uploadable, playwright: true, takesData: true},

	// Mend proposes nothing for these, but a recipe may.
	"blur":            {codeceptJS: []int{0}, playwright: true},
	"dragAndDrop":     {codeceptJS: []int{0, 1}, playwright: true},
	"dragSlider":      {codeceptJS: []int{0}},
	"forceRightClick": {codeceptJS: []int{0, 1}},
	"scrollIntoView":  {codeceptJS: []int{0}},
	"dragTo":          {playwright: true},
	"selectText":      {playwright: true},
	"dispatchEvent":   {playwright: true, takesData: true},
}

// CodeceptAction returns the positions of the arguments that locate the element of an action of CodeceptJS.
// It returns nil for any other method.
func CodeceptAction(method string) []int { return actions[method].codeceptJS }

// PlaywrightAction reports whether a method of Playwright acts on an element, and whether it takes a value.
func PlaywrightAction(method string) (isAction, takesData bool) {
	return actions[method].playwright, actions[method].takesData
}

var finder = lazy.Compile(`^(?:getBy(?:Role|Text|Label|Placeholder|AltText|Title|TestId)|locator|filter)$`)

// IsFinder reports whether a method of Playwright picks elements by what they are.
// first, nth and `or` do not, and would hide that a locator is no longer unique.
func IsFinder(method string) bool { return finder().MatchString(method) }
