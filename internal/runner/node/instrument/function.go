package instrument

import (
	"fmt"
	"slices"
	"strings"

	"fixloop/internal/source"
	"fixloop/internal/source/syntax"
)

// function is the one whose body is being written. In that body $flc is its call, if that is recorded,
// $flv is its result, and $flt holds a value across an await.
type function struct {
	// hasThis says that the function has a receiver, which can be read anywhere in the instrumented part.
	hasThis bool
	// private holds the private fields that it names.
	private []string
	// steps says that it is the one that was asked for.
	steps bool
}

// site describes a function to the recorder.
type site struct {
	Function string   `json:"function,omitempty"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Args     []string `json:"args,omitempty"`
	// Private names the fields of its receiver that only it can read. A function for each follows the arguments.
	Private []string `json:"private,omitempty"`
	// Reads are the tables of its file that it names, and Imports the names that may be another file's.
	Reads   []string `json:"reads,omitempty"`
	Imports []string `json:"imports,omitempty"`
	// Shows says that a runner may call it just to print a value.
	Shows  bool `json:"shows,omitempty"`
	Hidden bool `json:"hidden,omitempty"`
}

// unnamed keeps a function literal from taking the name of the variable that it is assigned to.
const unnamed = "void 0,"

var loops = []string{"for_statement", "for_in_statement", "while_statement", "do_statement"}

// node writes any node. The function is nil outside of a body.
func (w *writer) node(n *syntax.Node, in *function) {
	switch {
	case source.IsFunction(n):
		w.function(n)
	case in == nil || n.Is("class_body"):
		w.children(n, nil)
	case n.Is("statement_block"):
		w.block(n, in)
	case isStatement(n):
		w.statement(n, in)
	case isBranch(n):
		w.insert(n.Start, "($flc?.at(%d),", n.Line)
		w.expression(n, in)
		w.insert(end(n), ")")
	default:
		w.expression(n, in)
	}
}

func (w *writer) children(n *syntax.Node, in *function) {
	for _, child := range n.Children {
		if child.Named {
			w.node(child, in)
		}
	}
}

func (w *writer) function(n *syntax.Node) {
	body := n.Child("body")
	if body == nil || redeclaresFunction(body, w.text) || w.LineOnly && !n.Contains(w.visited) {
		w.children(n, nil)
		return
	}
	for _, child := range n.Children {
		if child != body {
			w.node(child, nil)
		}
	}
	name := w.nameOf(n)
	in := &function{steps: w.Function != "" && (name == w.Function || strings.HasSuffix(name, "."+w.Function))}
	statements := afterDirectives(body)
	isConstructor := n.Parent.Is("class_body") && n.Child("name").Text(w.text) == "constructor"
	in.hasThis = w.Values && hasReceiver(n)
	result := "$flc"
	before := ""
	if isConstructor {
		// Compilers put the fields after a super() that is a statement of the body itself.
		at := slices.IndexFunc(statements, func(s *syntax.Node) bool { return s.Item(0).Child("function").Is("super") })
		for _, statement := range statements[:at+1] {
			w.node(statement, nil)
			before += fmt.Sprintf("$flc?.at(%d);", statement.Line)
		}
		statements = statements[at+1:]
		in.hasThis = w.Values && (at >= 0 || !holds(body, "super"))
		if in.hasThis {
			result = "this"
		}
	}
	if in.hasThis {
		in.private = w.privateFields(n)
	}
	described := w.describe(n, name, in.hasThis && !isConstructor)
	opening := "const $flc=" + recorder + "enter(" + literal(literal(described)) + ");try{"
	closing := "}finally{$flc?.exit()}"
	if w.Values {
		args := slices.Clone(described.Args)
		for _, field := range described.Private {
			args = append(args, "()=>"+field)
		}
		opening = "const $flc=" + recorder + "enter(" + literal(literal(described)) +
			",[" + strings.Join(args, ",") + "]);let $flt,$flv=" + result + ";try{"
		closing = "}catch($fle){$flc?.fail($fle);throw $fle}finally{$flc?.exit($flv)}"
	}
	opening += before
	switch {
	case !body.Is("statement_block"):
		w.insert(body.Start, "{%s%sreturn ", opening, w.mark(body, in))
		w.result(body, in)
		w.insert(end(body), "%s}", closing)
	case len(statements) == 0:
		w.insert(end(body)-1, ";%s%s", opening, closing)
	default:
		w.insert(statements[0].Start, ";%s", opening)
		for _, statement := range statements {
			w.node(statement, in)
		}
		w.insert(end(body)-1, "%s", closing)
	}
}

func (w *writer) describe(n *syntax.Node, name string, withThis bool) site {
	described := site{File: w.path, Line: n.Line, Shows: w.mayShow(n, name), Hidden: w.LineOnly}
	if own := n.Child("name"); own != nil {
		described.Line = own.Line
	}
	if !w.Values {
		return described
	}
	described.Function = name
	if withThis {
		described.Args = []string{"this"}
	}
	described.Args = append(described.Args, w.parameters(n)...)
	if len(w.parameters(n)) == 0 && !n.Is("arrow_function") && w.usesArguments(n) {
		described.Args = append(described.Args, "arguments")
	}
	if withThis {
		described.Private = w.privateFields(n)
	}
	described.Reads, described.Imports = w.outerNames(n)
	return described
}

// mayShow reports whether a function is a getter, has a symbol for its name, or is one that printers look for.
func (w *writer) mayShow(n *syntax.Node, name string) bool {
	name = name[strings.LastIndex(name, ".")+1:]
	return slices.Contains([]string{"get", "toString", "toJSON", "valueOf", "inspect"}, name) ||
		strings.Contains(name, "]") || n.Child("name").Is("computed_property_name") || hasToken(n, "get")
}

// block writes the statements in braces. The body of a loop or a catch first tells of its heading.
func (w *writer) block(n *syntax.Node, in *function) {
	if w.Values && n.Parent.Is("catch_clause") {
		switch caught := n.Parent.Child("parameter"); {
		case caught == nil:
			w.insert(n.Start, "($fle)")
			w.insert(n.Start+1, "$flc?.caught($fle);")
		case caught.Is("identifier"):
			w.insert(n.Start+1, "$flc?.caught(%s);", caught.Text(w.text))
		}
	}
	if n.Parent.Is("catch_clause") {
		w.insert(n.Start+1, "%s", w.markIn(n.Parent, n, in))
	}
	w.children(n, in)
}

func isStatement(n *syntax.Node) bool {
	isDeclaration := n.Is("lexical_declaration", "variable_declaration")
	if !isDeclaration && !strings.HasSuffix(n.Kind, "_statement") || n.Is("empty_statement") {
		return false
	}
	return !n.Parent.Is(loops...) || n.Field == "body"
}

// isBranch reports whether an expression may be passed over, and is on a line of its own.
func isBranch(n *syntax.Node) bool {
	isOptional := n.Parent.Is("ternary_expression") && (n.Field == "consequence" || n.Field == "alternative") ||
		n.Field == "right" && n.Parent.Child("operator").Is("&&", "||", "??")
	return isOptional && n.Line > n.Parent.Line
}

func (w *writer) statement(n *syntax.Node, in *function) {
	needsBraces := n.Parent.Is("if_statement", "else_clause", "with_statement")
	if needsBraces {
		w.insert(n.Start, "{")
	}
	if !n.Parent.Is("labeled_statement") {
		w.insert(n.Start, "%s", w.mark(n, in))
	}
	switch {
	case n.Is(loops...):
		w.loop(n, in)
	case n.Is("return_statement") && n.Item(0) != nil:
		w.result(n.Item(0), in)
	default:
		w.children(n, in)
	}
	if needsBraces {
		w.insert(end(n), "}")
	}
}

func (w *writer) loop(n *syntax.Node, in *function) {
	waits := w.Values && hasToken(n, "await")
	for _, child := range n.Items() {
		switch {
		case child.Field == "right" && waits:
			w.pausing(child, in)
		case child.Field != "body":
			w.node(child, in)
		case waits:
			w.insert(child.Start, "{%stry{", w.markIn(n, child, in))
			w.node(child, in)
			w.insert(end(child), "}finally{$flc?.pause()}}")
		default:
			w.insert(child.Start, "{%s", w.markIn(n, child, in))
			w.node(child, in)
			w.insert(end(child), "}")
		}
	}
}

// result keeps a returned value by an assignment, which unlike a call leaves its type as it was.
func (w *writer) result(n *syntax.Node, in *function) {
	if !w.Values {
		w.node(n, in)
		return
	}
	w.insert(n.Start, " $flv=("+unnamed)
	w.node(n, in)
	w.insert(end(n), ")")
}

// expression tells the recorder when the function gives way to other code, and when it goes on.
func (w *writer) expression(n *syntax.Node, in *function) {
	if !w.Values || !n.Is("await_expression", "yield_expression") {
		w.children(n, in)
		return
	}
	w.insert(n.Start, "($flt=")
	if operand := n.Item(0); operand != nil {
		w.pausing(operand, in)
	} else {
		w.insert(end(n), " void $flc?.pause()")
	}
	w.insert(end(n), ",$flc?.resume(),$flt)")
}

func (w *writer) pausing(n *syntax.Node, in *function) {
	w.insert(n.Start, "($flt=("+unnamed)
	w.node(n, in)
	w.insert(end(n), "),$flc?.pause(),$flt)")
}

func hasToken(n *syntax.Node, kind string) bool {
	return slices.ContainsFunc(n.Children, func(child *syntax.Node) bool { return child.Is(kind) })
}

func holds(n *syntax.Node, kind string) bool {
	for each := range n.All() {
		if each.Is(kind) {
			return true
		}
	}
	return false
}

// hasReceiver reports whether a function uses a `this` of its own, or is the arrow function of a field that does.
func hasReceiver(n *syntax.Node) (uses bool) {
	if n.Is("arrow_function") && !n.Parent.Is("field_definition", "public_field_definition") {
		return false
	}
	n.Child("body").Walk(func(each *syntax.Node) bool {
		uses = uses || each.Is("this")
		return each.Is("arrow_function") || !source.IsFunction(each)
	})
	return uses
}
