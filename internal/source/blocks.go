package source

import (
	"slices"
	"strings"

	"fixloop/internal/source/syntax"
)

// Further kinds, which JavaScript and Pest declare with a call.
const (
	Suite Kind = "suite"
	Hook  Kind = "hook"
)

// Block is a call that declares a suite, a test or a hook.
type Block struct {
	Kind Kind
	// Title is a hook's function, and otherwise the first argument: its value, or else its code.
	Title string
	// Computed says that the title is known only at run time.
	Computed bool
	// Suites holds the titles of the suites around it, outermost first.
	Suites []string
	// Names is the chain that was called, such as test, skip.
	Names []string
	// Call declares it, Whole adds what is chained to that call, and Body is its function or nil.
	Call, Whole, Body *syntax.Node
}

var (
	suiteWords = strings.Fields("describe fdescribe xdescribe context xcontext suite Feature xFeature")
	testWords  = strings.Fields("test it fit xit xtest specify xspecify Scenario xScenario")
	hookWords  = strings.Fields("before after beforeEach afterEach beforeAll afterAll aroundEach aroundAll " +
		"setup teardown suiteSetup suiteTeardown Before After BeforeSuite AfterSuite Background")
	modifiers = strings.Fields("only skip todo each for concurrent sequential serial parallel shuffle failing fails fail fixme skipIf runIf")
)

// Blocks lists the suites, tests and hooks that a JavaScript or Pest file declares, in source order.
func (f *File) Blocks() []Block {
	var blocks []Block
	var feature []string
	var visit func(n *syntax.Node, suites []string)
	visit = func(n *syntax.Node, suites []string) {
		if block, ok := f.block(n); ok {
			if !block.IsFeature() {
				block.Suites = slices.Concat(feature, suites)
			}
			blocks = append(blocks, block)
			if block.IsFeature() {
				feature = []string{block.Title}
			} else if block.Kind != Hook {
				suites = append(slices.Clip(suites), block.Title)
			}
			n = block.Body
			if n == nil {
				return
			}
		}
		for _, child := range n.Children {
			visit(child, suites)
		}
	}
	if f.Language.IsScript() || f.Language == syntax.PHP {
		visit(f.Root, nil)
	}
	return blocks
}

func (f *File) block(call *syntax.Node) (Block, bool) {
	b := Block{Call: call, Whole: call}
	arguments := call.Child("arguments")
	switch {
	case !arguments.Is("arguments") || call.Field == "function":
		return b, false
	case call.Is("call_expression"):
		b.Names = f.Callee(call)
	case call.Is("function_call_expression"):
		b.Names = []string{f.Code(call.Child("function"))}
	default:
		return b, false
	}
	values := arguments.Items()
	for i, value := range values {
		if value.Is("argument") {
			values[i] = value.Item(-1)
		}
		if IsFunction(values[i]) {
			b.Body = values[i]
		}
	}
	word := ""
	b.Kind, word = kindOf(b.Names)
	if b.Kind == "" || len(values) == 0 {
		return b, false
	}
	title, literal := f.String(values[0])
	switch {
	case b.Kind == Hook:
		b.Title = word
		return b, b.Body != nil || strings.HasSuffix(word, "Each") || strings.HasSuffix(word, "All")
	case literal && (b.Body != nil || isDeclarer(b.Names[0])):
		b.Title = title
	case !literal && len(values) > 1 && b.Body != nil && values[0] != b.Body:
		b.Title = f.Code(values[0])
		b.Computed = true
	default: // such as test.skip(condition, reason), or pattern.test(text)
		return b, false
	}
	for b.Whole.Field == "object" || b.Whole.Field == "function" {
		b.Whole = b.Whole.Parent
	}
	return b, true
}

func isDeclarer(name string) bool {
	return slices.Contains(suiteWords, name) || slices.Contains(testWords, name)
}

// kindOf reads a chain of names from its end, past the modifiers, and returns the word that decided.
func kindOf(names []string) (Kind, string) {
	for _, name := range slices.Backward(names) {
		switch {
		case slices.Contains(suiteWords, name):
			return Suite, name
		case slices.Contains(testWords, name):
			return Test, name
		case slices.Contains(hookWords, name):
			return Hook, name
		case !slices.Contains(modifiers, name):
			return "", ""
		}
	}
	return "", ""
}

// IsFeature reports whether the block is CodeceptJS's Feature, which holds the scenarios after it.
func (b Block) IsFeature() bool { return b.Kind == Suite && strings.HasSuffix(b.Names[0], "Feature") }

// Marks returns the block's modifiers, with xit, fit and Data spelled skip, only and each.
func (b Block) Marks() []string {
	var marks []string
	for _, name := range b.Names {
		switch {
		case slices.Contains(modifiers, name):
			marks = append(marks, name)
		case name == "Data":
			marks = append(marks, "each")
		case strings.HasPrefix(name, "x") && (isDeclarer(name) || name == "xData"):
			marks = append(marks, "skip")
		case name == "fit" || name == "fdescribe":
			marks = append(marks, "only")
		}
	}
	return marks
}
