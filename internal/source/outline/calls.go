package outline

import (
	"slices"

	"fixloop/internal/base/lazy"
	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

var tagInTitle = lazy.Compile(`(?:^|\s)(@[\w:-]+)`)

// addBlocks adds the suites, tests and hooks that calls declare.
func (o *Outline) addBlocks() {
	f := o.File
	for _, block := range f.Blocks() {
		item := o.addNode(block.Kind, block.Title, block.Whole)
		item.body = block.Body.Child("body")
		if block.IsFeature() {
			item.body = f.Root
		}
		item.Marks = block.Marks()
		for _, match := range tagInTitle().FindAllStringSubmatch(block.Title, -1) {
			item.Tags = append(item.Tags, match[1])
		}
		for _, name := range destructured(block.Body.Child("parameters").Item(0)) {
			item.Injects = append(item.Injects, o.boundName(name))
		}
		for _, argument := range block.Call.Child("arguments").Items() {
			if argument.Is("object") {
				item.Options = f.Code(argument)
				item.Tags = append(item.Tags, o.tagsIn(argument)...)
			}
		}
		o.readChain(item)
	}
}

// readChain takes the tags and the data from the calls on either side of a declaration.
func (o *Outline) readChain(item *Item) {
	for call := item.node; call.Is("call_expression"); {
		switch arguments := call.Child("arguments"); o.File.Code(source.CalledName(call)) {
		case "tag":
			item.Tags = append(item.Tags, o.strings(arguments)...)
		case "Data", "xData", "each", "for":
			if arguments.Is("arguments") {
				arguments = arguments.Item(0)
			}
			if arguments != nil {
				o.addNode(Data, item.Name, arguments)
			}
		}
		for call = call.Child("function"); call.Is("member_expression"); {
			call = call.Child("object")
		}
	}
}

func (o *Outline) tagsIn(options *syntax.Node) []string {
	for _, pair := range options.Items() {
		if key := o.File.Key(pair.Child("key")); key == "tag" || key == "tags" {
			return o.strings(pair.Child("value"))
		}
	}
	return nil
}

func (o *Outline) strings(under *syntax.Node) []string {
	var values []string
	for n := range under.All() {
		if value, ok := o.File.String(n); ok {
			values = append(values, value)
		}
	}
	return values
}

// destructured returns the entries of `{ a, b }`, which may be a typed parameter.
func destructured(pattern *syntax.Node) []*syntax.Node {
	if pattern.Is("required_parameter") {
		pattern = pattern.Child("pattern")
	}
	if !pattern.Is("object_pattern") {
		return nil
	}
	return pattern.Items()
}

func (o *Outline) boundName(entry *syntax.Node) string {
	if entry.Is("pair_pattern") {
		return o.File.Code(entry.Child("value"))
	}
	return o.File.Code(entry)
}

// injectPatterns returns the `{ … }` of each `const { … } = inject()`.
func (o *Outline) injectPatterns() []*syntax.Node {
	var patterns []*syntax.Node
	for _, call := range o.File.Calls("inject") {
		if pattern := call.Parent.Child("name"); pattern.Is("object_pattern") && call.Child("arguments").Item(0) == nil {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func (o *Outline) addInjections() {
	for _, pattern := range o.injectPatterns() {
		for _, entry := range pattern.Items() {
			o.addNode(Injection, o.boundName(entry), entry)
		}
	}
}

// addSteps adds the calls that a test, a hook or a page object awaits or makes on an actor, and
// those on I anywhere.
func (o *Outline) addSteps() {
	owners := map[*syntax.Node]*Item{}
	injected := []string{"I", "$I"}
	for _, item := range o.Items {
		switch {
		case item.Kind == Injection:
			injected = append(injected, item.Name)
		case item.node != nil && (item.Kind == source.Test || item.Kind == source.Hook || item.Kind == PageObject):
			owners[item.node] = item
		}
	}
	var visit func(n *syntax.Node, owner *Item, inStep bool)
	visit = func(n *syntax.Node, owner *Item, inStep bool) {
		if item := owners[n]; item != nil {
			owner = item
			inStep = true // the declaring call is no step itself
		}
		switch {
		case n.Field == "body" || source.IsFunction(n):
			inStep = false
		case !inStep && o.isStep(n, owner, injected):
			o.addNode(Step, o.stepName(n), n)
			inStep = true
		}
		for _, child := range n.Children {
			visit(child, owner, inStep)
		}
	}
	if o.File.Root != nil {
		visit(o.File.Root, nil, false)
	}
}

func (o *Outline) isStep(call *syntax.Node, owner *Item, injected []string) bool {
	if call.Is("member_call_expression") {
		return o.File.Code(call.Child("object")) == "$I"
	}
	if !call.Is("call_expression") {
		return false
	}
	names := o.File.Callee(call)
	if len(names) > 1 && slices.Contains(injected, names[0]) {
		return true
	}
	isStatement := call.Parent.Is("expression_statement")
	return owner != nil && (call.Parent.Is("await_expression") || isStatement && (names[0] == "cy" || slices.Contains(owner.Injects, names[0])))
}

// stepName is the step's code on one line, up to any function that it takes.
func (o *Outline) stepName(call *syntax.Node) string {
	code := o.File.Code(call)
	for n := range call.All() {
		if source.IsFunction(n) {
			code = code[:n.Start-call.Start] + "…)"
			break
		}
	}
	return lineBreak().ReplaceAllString(lineBreakAtSign().ReplaceAllString(code, "$1$2"), " ")
}

var (
	lineBreakAtSign = lazy.Compile(`\s*\n\s*([.)])|(\()\s*\n\s*`)
	lineBreak       = lazy.Compile(`\s*\n\s*`)
)
