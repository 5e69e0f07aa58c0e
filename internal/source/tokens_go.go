package source

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"strconv"
	"strings"
)

func (f *File) goTokens(span Span) []string {
	dropped, groups := f.goGroups(span)
	text := f.Text[span.Start:span.End]
	file := token.NewFileSet().AddFile("", -1, len(text))
	var lexer scanner.Scanner
	lexer.Init(file, text, nil, 0)

	var tokens tokenList
	var ends []int // where each open group ends, innermost last
	for {
		position, kind, literal := lexer.Scan()
		offset := span.Start + file.Offset(position)
		for len(ends) > 0 && (ends[len(ends)-1] <= offset || kind == token.EOF) {
			tokens.add(")")
			ends = ends[:len(ends)-1]
		}
		if kind == token.EOF {
			return tokens
		}
		if kind == token.SEMICOLON {
			continue
		}
		for _, end := range groups[offset] {
			tokens.add("(")
			ends = append(ends, end)
		}
		if !dropped[offset] {
			tokens.add(goToken(kind, literal))
		}
	}
}

func goToken(kind token.Token, literal string) string {
	switch kind {
	case token.STRING:
		value, _ := strconv.Unquote(literal)
		return `"` + value
	case token.INT, token.FLOAT, token.IMAG:
		return strings.ToLower(literal)
	case token.IDENT, token.CHAR, token.ILLEGAL:
		return literal
	}
	return kind.String()
}

// goGroups returns the offsets of the parentheses that only group, and for each offset the ends of
// the operations that start there, outermost first. One pair around each of those replaces them.
func (f *File) goGroups(span Span) (dropped map[int]bool, groups map[int][]int) {
	dropped, groups = map[int]bool{}, map[int][]int{}
	ast.Inspect(f.goFile, func(n ast.Node) bool {
		if n == nil || f.goOffset(n.End()) <= span.Start || f.goOffset(n.Pos()) >= span.End {
			return false
		}
		switch n := n.(type) {
		case *ast.ParenExpr:
			dropped[f.goOffset(n.Lparen)], dropped[f.goOffset(n.Rparen)] = true, true
		case *ast.FuncType:
			if results := n.Results; results.NumFields() == 1 && results.Opening.IsValid() && results.List[0].Names == nil {
				dropped[f.goOffset(results.Opening)], dropped[f.goOffset(results.Closing)] = true, true
			}
		case *ast.BinaryExpr, *ast.UnaryExpr, *ast.StarExpr:
			start := f.goOffset(n.Pos())
			groups[start] = append(groups[start], f.goOffset(n.End()))
		}
		return true
	})
	return dropped, groups
}
