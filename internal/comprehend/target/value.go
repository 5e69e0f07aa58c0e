package target

import (
	"math"
	"slices"
	"strconv"
	"time"

	"fixloop/internal/comprehend/ir"
	"fixloop/internal/comprehend/words"
)

// Value is what a constant expression comes to. The zero Value stands for any other expression.
type Value struct {
	// Kind is Number, String or Bool.
	Kind   ir.Kind
	Number float64
	Text   string
	// Duration says that Number counts the nanoseconds of a time.Duration.
	Duration bool
}

// Known reports whether the expression is constant.
func (v Value) Known() bool { return v.Kind != ir.Other }

// IsNumber reports whether the expression is a constant number.
func (v Value) IsNumber() bool { return v.Kind == ir.Number }

func (v Value) String() string {
	switch {
	case v.Duration:
		return time.Duration(v.Number).String()
	case v.IsNumber():
		return words.Format(v.Number)
	case v.Kind == ir.String:
		return strconv.Quote(v.Text)
	}
	return v.Text
}

var durations = map[string]time.Duration{
	"time.Nanosecond": time.Nanosecond, "time.Microsecond": time.Microsecond, "time.Millisecond": time.Millisecond,
	"time.Second": time.Second, "time.Minute": time.Minute, "time.Hour": time.Hour,
}

// conversions leave a constant as it is.
var conversions = words.Set("int int32 int64 uint uint32 uint64 float32 float64 time.Duration")

// Evaluator works out the constant expressions of one target.
type Evaluator struct {
	target    *Target
	constants map[string]*ir.Node
	known     map[*ir.Node]Value
}

// Evaluator finds the target's constants. A name that is bound twice, or is also a parameter, is none.
func (t *Target) Evaluator() *Evaluator {
	e := &Evaluator{t, map[string]*ir.Node{}, map[*ir.Node]Value{}}
	units := slices.Concat(t.Parts, t.Context)
	for _, u := range units {
		for n := range u.Node.All() {
			if name := boundName(n); name != "" {
				if _, taken := e.constants[name]; taken || !n.Is(ir.Assign, ir.Constant, ir.Pair) {
					n = nil
				}
				e.constants[name] = n
			}
		}
	}
	for _, param := range t.Params {
		delete(e.constants, param.Name)
	}
	return e
}

// boundName is the name that an assignment binds: "LIMITS.max" for a key of a constant object.
func boundName(n *ir.Node) string {
	if !n.Is(ir.Assign) {
		return ""
	}
	if n.Text != ir.Pair {
		return n.Child(0).Last()
	}
	if holder := n.Parent.Parent; holder.Is(ir.Assign, ir.Constant) && holder.Parent == nil {
		return holder.Child(0).Last() + "." + n.Child(0).Text
	}
	return ""
}

// Definition returns the Assign that gives a name or a member its constant value, or nil.
func (e *Evaluator) Definition(n *ir.Node) *ir.Node {
	if definition := e.constants[n.Path()]; definition != nil || !n.Is(ir.Member) {
		return definition
	}
	if object := n.Child(0).Path(); object == "this" || e.target.Find(object) != nil && e.target.Find(object).Kind != ir.Variable {
		if definition := e.constants[n.Text]; definition != nil && definition.Parent != nil {
			return definition
		}
	}
	return nil
}

// Value returns what an expression comes to.
func (e *Evaluator) Value(n *ir.Node) Value {
	if n == nil {
		return Value{}
	}
	value, done := e.known[n]
	if !done {
		e.known[n] = Value{} // which ends a cycle
		value = e.evaluate(n)
		e.known[n] = value
	}
	return value
}

func (e *Evaluator) evaluate(n *ir.Node) Value {
	switch n.Kind {
	case ir.String, ir.Bool:
		return Value{Kind: n.Kind, Text: n.Text}
	case ir.Number:
		if number, ok := words.Number(n.Text); ok {
			return Value{Kind: ir.Number, Number: number}
		}
	case ir.Name, ir.Member:
		if unit, is := durations[n.Path()]; is {
			return Value{Kind: ir.Number, Number: float64(unit), Duration: true}
		}
		return e.Value(e.Definition(n).Child(1))
	case ir.Unary:
		if value := e.Value(n.Child(0)); n.Text == "-" && value.IsNumber() {
			value.Number = 0 - value.Number
			return value
		}
	case ir.Call:
		if len(n.Children) == 2 && conversions[n.Child(0).Path()] {
			return e.Value(n.Child(1))
		}
	case ir.Binary:
		return e.arithmetic(n.Text, e.Value(n.Child(0)), e.Value(n.Child(1)))
	default:
	}
	return Value{}
}

func (e *Evaluator) arithmetic(operator string, left, right Value) Value {
	if !left.IsNumber() || !right.IsNumber() {
		return Value{}
	}
	a, b := left.Number, right.Number
	result := math.NaN()
	switch operator {
	case "+":
		result = a + b
	case "-":
		result = a - b
	case "*":
		result = a * b
	case "**":
		result = math.Pow(a, b)
	case "<<":
		result = a * math.Exp2(b)
	case "/":
		// Whether Go divides whole numbers depends on types that are not at hand.
		if !e.target.File.IsGo() || math.Mod(a, b) == 0 {
			result = a / b
		}
	}
	if math.IsNaN(result) || math.IsInf(result, 0) {
		return Value{}
	}
	return Value{Kind: ir.Number, Number: result, Duration: left.Duration != right.Duration || left.Duration && operator != "/"}
}
