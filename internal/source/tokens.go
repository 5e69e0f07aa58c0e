package source

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/source/syntax"
)

// Tokens returns the code of a span without its comments and layout, in a form that gofmt, prettier
// and black leave equal. Quotes, the spelling of numbers, trailing commas, semicolons and redundant
// parentheses make no difference; the grouping of operators and the nesting of blocks do. The tokens
// are for comparing, not for printing.
func (f *File) Tokens(span Span) []string {
	if f.Language == syntax.Go {
		return f.goTokens(span)
	}
	t := tokenizer{File: f, span: span}
	t.node(f.Root)
	return t.tokens
}

type tokenizer struct {
	*File
	span   Span
	tokens tokenList
}

type tokenList []string

// add appends tokens, and drops a comma that turns out to be a trailing one.
func (l *tokenList) add(tokens ...string) {
	for _, token := range tokens {
		if last := len(*l) - 1; last >= 0 && (*l)[last] == "," && len(token) == 1 && strings.Contains(")]}>", token) {
			*l = (*l)[:last]
		}
		*l = append(*l, token)
	}
}

// grouped holds the kinds whose own parentheses, if they have any, give way to one pair around them all.
var grouped = set("binary_expression unary_expression ternary_expression assignment_expression await_expression " +
	"yield_expression sequence_expression as_expression satisfies_expression arrow_function new_expression " +
	"unary_op_expression conditional_expression cast_expression object_creation_expression formal_parameters " +
	"binary_operator boolean_operator comparison_operator not_operator unary_operator await lambda named_expression " +
	"tuple expression_list pattern_list tuple_pattern block")

// ungrouped holds the kinds whose parentheses mean nothing, or nothing that `grouped` does not keep.
var ungrouped = set("parenthesized_expression parenthesized_type import_from_statement with_clause")

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

func (t *tokenizer) node(n *syntax.Node) {
	if n.End <= t.span.Start || n.Start >= t.span.End || n.Start == n.End || t.optional(n) {
		return
	}
	if n.Start < t.span.Start || n.End > t.span.End {
		t.children(n)
		return
	}
	if text, ok := t.atom(n); ok {
		if text != "" {
			t.tokens.add(text)
		}
		return
	}
	switch {
	case n.Field == "parameter" && n.Parent.Is("arrow_function"):
		t.tokens.add("(", t.Code(n), ")")
	case len(n.Children) == 0:
		t.tokens.add(t.Code(n))
	case n.Is("tuple_pattern") && !slices.ContainsFunc(n.Children, func(part *syntax.Node) bool { return part.Is(",") }):
		t.children(n) // one name in parentheses
	case grouped[n.Kind]:
		t.tokens.add("(")
		t.children(n)
		t.tokens.add(")")
	case n.Is("return_statement"): // a line break after the keyword ends the statement
		t.children(n)
		t.tokens.add(";")
	default:
		t.children(n)
	}
}

func (t *tokenizer) children(n *syntax.Node) {
	for _, child := range n.Children {
		t.node(child)
	}
}

// optional reports whether a formatter may add or drop the node.
func (t *tokenizer) optional(n *syntax.Node) bool {
	switch n.Kind {
	case "comment", "html_comment", "line_continuation", "empty_statement", ";":
		return true
	case "(", ")":
		return grouped[n.Parent.Kind] || ungrouped[n.Parent.Kind]
	case ",":
		return n.Parent.Is("object_type", "interface_body", "import_from_statement", "with_clause")
	case "|":
		return n.Parent.Is("union_type")
	case "arguments", "argument_list":
		return n.Parent.Is("new_expression", "object_creation_expression", "class_definition") && n.Item(0) == nil
	case "jsx_expression":
		value, literal := t.String(n.Item(0))
		return literal && value == " "
	}
	return false
}

// atom returns the one token of a literal.
func (t *tokenizer) atom(n *syntax.Node) (string, bool) {
	if !n.Named {
		return "", false
	}
	switch n.Kind {
	case "number", "integer", "float":
		if t.Language.IsScript() { // which has one type of number, and prettier writes 1.0 as 1
			if value, err := strconv.ParseFloat(t.Code(n), 64); err == nil {
				return strconv.FormatFloat(value, 'g', -1, 64), true
			}
		}
		return number(t.Code(n)), true
	case "jsx_text":
		return squeeze(t.Code(n)), true
	case "regex_flags":
		return string(slices.Sorted(slices.Values([]rune(t.Code(n))))), true
	case "string_fragment", "string_content":
		if template := n.Parent; template.Field == "arguments" { // prettier lays out tagged tables, CSS and GraphQL
			return strings.Join(strings.Fields(t.Code(n)), ""), true
		}
		return `"` + strings.ReplaceAll(t.Code(n), "\r\n", "\n"), true
	case "string", "encapsed_string", "template_string":
		if t.Language == syntax.Python {
			return t.pythonString(n), true
		}
		value, literal := t.String(n)
		if n.Field == "key" || n.Field == "name" {
			return value, literal
		}
		return `"` + value, literal && n.Field != "arguments"
	}
	return "", false
}

var pythonQuotes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `"`, "\r\n", "\n")

func (t *tokenizer) pythonString(n *syntax.Node) string {
	if len(n.Children) < 2 {
		return t.Code(n)
	}
	opening, closing := n.Children[0], n.Children[len(n.Children)-1]
	prefix := []rune(strings.Trim(strings.ToLower(t.Code(opening)), `u'"`))
	slices.Sort(prefix)
	body := string(t.Text[opening.End:closing.Start])
	if !slices.Contains(prefix, 'r') {
		body = pythonQuotes.Replace(body)
	}
	if n.Parent.Is("expression_statement") { // a docstring, which black indents
		body = squeeze(body)
	}
	return string(prefix) + `"` + body
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// number spells a number one way, and keeps 1 apart from 1.0.
func number(text string) string {
	text = strings.ToLower(text)
	if strings.HasPrefix(text, "0x") || !strings.ContainsAny(text, ".e") {
		return text
	}
	mantissa, exponent, _ := strings.Cut(text, "e")
	if value, ok := new(big.Rat).SetString(mantissa); ok {
		mantissa = value.String()
	}
	return mantissa + "e" + strings.TrimPrefix(exponent, "+")
}
