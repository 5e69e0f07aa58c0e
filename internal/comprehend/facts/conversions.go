package facts

import (
	"math"
	"slices"
	"strings"

	"fixloop/internal/comprehend/ir"
	"fixloop/internal/comprehend/target"
	"fixloop/internal/comprehend/words"
)

// unit is a size within one dimension. A spelling may belong to several.
type unit struct {
	dimension string
	size      float64
	// spellings has first the name that stands for the unit.
	spellings string
}

var unitTable = []unit{
	{"time", 1e-9, "nanosecond ns nano"}, {"time", 1e-6, "microsecond µs micro"}, {"time", 1e-3, "millisecond ms milli msec"},
	{"time", 1, "second s sec"}, {"time", 60, "minute min m"}, {"time", 3600, "hour h hr"}, {"time", 86400, "day d"}, {"time", 604800, "week"},
	{"data", 0.125, "bit"}, {"data", 1, "byte b"},
	{"data", 1 << 10, "kilobyte kb kib kibibyte"}, {"data", 1 << 20, "megabyte mb mib mebibyte"}, {"data", 1 << 30, "gigabyte gb gib gibibyte"},
	{"decimal data", 1, "byte b"}, {"decimal data", 1e3, "kilobyte kb"},
	{"decimal data", 1e6, "megabyte mb"}, {"decimal data", 1e9, "gigabyte gb"},
	{"mass", 1e-3, "milligram mg"}, {"mass", 1, "gram g"}, {"mass", 1e3, "kilogram kg kilo"},
	{"length", 1e-3, "millimetre millimeter mm"}, {"length", 1e-2, "centimetre centimeter cm"}, {"length", 0.0254, "inch"},
	{"length", 1, "metre meter m"}, {"length", 1e3, "kilometre kilometer km"},
	{"volume", 1e-3, "millilitre milliliter ml"}, {"volume", 1, "litre liter l"},
	{"money", 0.01, "cent pence"}, {"money", 1, "dollar euro pound usd eur gbp"},
}

// units holds each unit by the stems of its spellings.
var units = func() map[string][]unit {
	index := map[string][]unit{}
	for _, u := range unitTable {
		for spelling := range strings.FieldsSeq(u.spellings) {
			index[words.Stem(spelling)] = append(index[words.Stem(spelling)], u)
		}
	}
	return index
}()

func (u unit) name() string { return strings.Fields(u.spellings)[0] }

// unitsIn returns the readings of the first unit that a text names. A time.Duration counts nanoseconds.
func unitsIn(text string) []unit {
	all := words.Split(text)
	for _, w := range all {
		if found := units[words.Stem(w)]; found != nil {
			return found
		}
	}
	if slices.Contains(all, "duration") {
		return units["ns"]
	}
	return nil
}

// IsUnit reports whether a text names a unit that fixloop knows.
func IsUnit(text string) bool { return unitsIn(text) != nil }

// SameUnit reports whether two texts name one unit.
func SameUnit(a, b string) bool {
	return slices.ContainsFunc(unitsIn(a), func(u unit) bool { return slices.Contains(unitsIn(b), u) })
}

// Converts reports whether the fact is a conversion between the units that two texts name.
func (f Fact) Converts(from, to string) bool {
	for _, a := range unitsIn(from) {
		for _, b := range unitsIn(to) {
			if f.Kind == Conversion && converts(a, b, f.Value.Number) && (f.Unit == "" || f.Unit == a.name() || f.Unit == b.name()) {
				return true
			}
		}
	}
	return false
}

func converts(from, to unit, factor float64) bool {
	return from.dimension == to.dimension && math.Abs(from.size/to.size/factor-1) < 1e-9
}

// conversion takes a product for one only if a name tells a unit that its factor fits.
// Otherwise, and for each step of a longer product, the fact is optional.
func (x *extractor) conversion(n *ir.Node) {
	if !scales(n) || x.values.Value(n).Known() || scales(n.Parent) && n.Parent.Child(0) == n {
		return
	}
	factor := 1.0
	var steps []float64
	var operands []string
	for link := n; link != nil; link = link.Child(0) {
		operand := link
		if scales(link) {
			operand = link.Child(1)
		}
		if value := x.values.Value(operand); !value.IsNumber() {
			operands = append(x.names(operand), operands...)
		} else if scales(link) && strings.HasPrefix(link.Text, "/") {
			factor /= value.Number
			steps = append(steps, 1/value.Number)
		} else {
			factor *= value.Number
			steps = append(steps, value.Number)
		}
		if !scales(link) {
			break
		}
	}
	if len(steps) == 0 {
		return
	}
	results := x.destination(n)
	if len(steps) > 1 {
		for _, step := range steps {
			x.add(n, Fact{Kind: Conversion, Value: target.Value{Kind: ir.Number, Number: step}, Optional: true})
		}
	}
	named := namedUnit(operands, results, factor)
	value := target.Value{Kind: ir.Number, Number: factor}
	x.add(n, Fact{Kind: Conversion, Names: slices.Concat(operands, results), Value: value, Unit: named, Optional: named == ""})
}

func scales(n *ir.Node) bool {
	return n.Is(ir.Binary, "*", "/") || n.Is(ir.Assign, "*=", "/=")
}

func namedUnit(operands, results []string, factor float64) string {
	for i, name := range slices.Concat(operands, results) {
		for _, w := range words.Split(name) {
			if len(w) == 1 || w == "min" { // which in code are seldom units
				continue
			}
			for _, named := range units[words.Stem(w)] {
				if slices.ContainsFunc(unitTable, func(other unit) bool {
					return other.size != named.size &&
						(i < len(operands) && converts(named, other, factor) || i >= len(operands) && converts(other, named, factor))
				}) {
					return named.name()
				}
			}
		}
	}
	return ""
}
