package predict

import (
	"slices"
	"strings"

	"fixloop/internal/comprehend/ir"
	"fixloop/internal/comprehend/target"
	"fixloop/internal/source"
)

const (
	mostCalls   = 16
	fewestCalls = 3
	// deepest ends a recursive type.
	deepest = 4
	// longestValue keeps a call short enough to read.
	longestValue = 400
)

// Call is one use of the target, as code.
type Call struct{ Receiver, Name, Arguments string }

func (c Call) String() string {
	return strings.TrimPrefix(c.Receiver+"."+c.Name+"("+c.Arguments+")", ".")
}

// Calls chooses inputs around the code's own boundaries. It returns none if a reader could
// not know the results, or if fixloop cannot write down the arguments or the results.
func Calls(t *target.Target) []Call {
	g := &generator{Target: t, clues: findClues(t)}
	if t.Hidden != "" || !t.Plain || !g.showsResults() {
		return nil
	}
	receivers := g.receivers()
	arguments := g.arguments(t.Unit)
	if receivers == nil || arguments == nil {
		return nil
	}
	var calls []Call
	for _, row := range vary([][]string{arguments, receivers}) {
		calls = append(calls, Call{row[1], t.Name, row[0]})
	}
	if len(calls) < fewestCalls {
		return nil
	}
	return calls
}

// vary makes rows from columns of values, each with an ordinary one first. Most rows change one
// value, so that another's bad value does not hide its effect; every fifth changes them all.
func vary(columns [][]string) [][]string {
	base := make([]string, len(columns))
	for i, column := range columns {
		base[i] = column[0]
	}
	rows := [][]string{base}
	add := func(row []string) {
		if len(rows) < mostCalls && !slices.ContainsFunc(rows, func(other []string) bool { return slices.Equal(row, other) }) {
			rows = append(rows, row)
		}
	}
	for turn := 1; turn < mostCalls; turn++ {
		mixed := slices.Clone(base)
		for i, column := range columns {
			mixed[i] = column[(turn+i)%len(column)]
			if turn < len(column) {
				row := slices.Clone(base)
				row[i] = column[turn]
				add(row)
			}
		}
		if turn%4 == 0 {
			add(mixed)
		}
	}
	return rows
}

func (g *generator) showsResults() bool {
	if g.File.IsGo() {
		return len(g.Results) > 0 && !slices.ContainsFunc(g.Results, func(t ir.Type) bool { return t.Spelling != "error" && !g.shows(t, 0) })
	}
	for n := range g.Node.All() {
		if n.Is(ir.Throw) || n.Is(ir.Return) && len(n.Children) > 0 {
			return true
		}
	}
	return false
}

// shows reports whether a value of a Go type has one obvious form in JSON.
func (g *generator) shows(t ir.Type, depth int) bool {
	t = g.resolve(t)
	switch {
	case t.Shape == ir.Unknown, depth > deepest, t.Shape == ir.List && t.Elem.Spelling == "byte":
		return false
	case t.Elem != nil:
		return g.shows(*t.Elem, depth+1)
	}
	return !slices.ContainsFunc(t.Fields, func(f ir.Field) bool { return f.Name == "" || !g.shows(f.Type, depth+1) })
}

// resolve returns what a named type stands for.
func (g *generator) resolve(t ir.Type) ir.Type {
	for range deepest {
		declared := g.Find(t.Spelling)
		if t.Shape != ir.Named || declared == nil || g.File.IsGo() && !declared.Plain {
			break
		}
		t = declared.Type
	}
	if t.Shape == ir.Named {
		t.Shape = ir.Unknown
	}
	return t
}

func (g *generator) receivers() []string {
	owner := g.Find(g.Owner)
	switch {
	case g.Kind != source.Method || g.Static:
		return []string{g.Owner}
	case owner == nil || !owner.Plain:
		return nil
	case !g.File.IsGo():
		return wrap("new "+g.Owner+"(", g.arguments(owner), ")")
	}
	values := g.values(ir.Field{Type: ir.Type{Shape: ir.Named, Spelling: g.Owner}}, 0)
	if len(values) > 0 && strings.HasPrefix(values[0], g.Owner+"{") {
		return values
	}
	return wrap(g.Owner+"(", values, ")")
}

// arguments returns lists of arguments for a function or a constructor.
func (g *generator) arguments(of *ir.Unit) []string {
	var columns [][]string
	for _, param := range of.Params {
		values := g.values(param, 0)
		switch {
		case values == nil && param.Optional:
			values = []string{absent}
		case values == nil:
			return nil
		case param.Spread && g.File.IsGo():
			values = wrap("", values, "...")
		case param.Spread:
			values = wrap("...", values, "")
		}
		columns = append(columns, values)
	}
	var lists []string
	for _, row := range vary(columns) {
		for len(row) > 0 && row[len(row)-1] == absent {
			row = row[:len(row)-1]
		}
		lists = append(lists, strings.Join(row, ", "))
	}
	return lists
}

func wrap(before string, values []string, after string) []string {
	var wrapped []string
	for _, value := range values {
		wrapped = append(wrapped, before+value+after)
	}
	return wrapped
}
