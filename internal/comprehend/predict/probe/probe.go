// Package probe records what calls return. Its source is copied into the package
// under test, so it keeps to old Go, and to names that no project has.
package probe

import (
	fixloopJSON "encoding/json"
	fixloopFmt "fmt"
	fixloopMath "math"
	fixloopOS "os"
	fixloopReflect "reflect"
	fixloopTime "time"
)

// FixloopValues collects the results of a call, however many it has.
func FixloopValues(values ...interface{}) []interface{} { return values }

// FixloopRecord makes each call several times, and writes a line for those that
// always end alike. Fallible says that the last result is an error.
func FixloopRecord(fallible bool, calls ...func() []interface{}) error {
	var lines []byte
	for index, call := range calls {
		call := call
		ended := make(chan string, 1)
		go func() { ended <- fixloopSteady(fallible, call) }()
		select {
		case outcome := <-ended:
			if outcome != "" {
				lines = append(lines, fixloopFmt.Sprintf("{\"call\":%d,%s}\n", index, outcome)...)
			}
		case <-fixloopTime.After(2 * fixloopTime.Second):
		}
		if err := fixloopOS.WriteFile(fixloopOS.Getenv("FIXLOOP_OUTPUT"), lines, 0600); err != nil {
			return err
		}
	}
	return nil
}

func fixloopSteady(fallible bool, call func() []interface{}) string {
	first := fixloopOutcome(fallible, call)
	for repeat := 0; repeat < 20; repeat++ { // enough to upset the order of a map
		if fixloopOutcome(fallible, call) != first {
			return ""
		}
	}
	return first
}

func fixloopOutcome(fallible bool, call func() []interface{}) (outcome string) {
	const throws = `"throws":true`
	defer func() {
		if recover() != nil {
			outcome = throws
		}
	}()
	values := call()
	if fallible {
		if values[len(values)-1] != nil {
			return throws
		}
		values = values[:len(values)-1]
	}
	var result interface{}
	if len(values) == 1 {
		result = values[0]
	} else if len(values) > 1 {
		result = values
	}
	text, err := fixloopJSON.Marshal(fixloopPlain(fixloopReflect.ValueOf(result), 0))
	if err != nil {
		return ""
	}
	return `"returns":` + string(text)
}

// fixloopPlain shows a value as a reader of the code sees it: with its unexported fields, and without its tags.
func fixloopPlain(v fixloopReflect.Value, depth int) interface{} {
	depth++
	if depth > 12 {
		return make(chan int) // which does not marshal, so a cycle gives no line
	}
	switch kind := v.Kind(); {
	case kind == fixloopReflect.Bool:
		return v.Bool()
	case kind == fixloopReflect.String:
		return v.String()
	case kind >= fixloopReflect.Int && kind <= fixloopReflect.Int64:
		return v.Int()
	case kind >= fixloopReflect.Uint && kind <= fixloopReflect.Uintptr:
		return v.Uint()
	case kind == fixloopReflect.Float32 || kind == fixloopReflect.Float64:
		if f := v.Float(); fixloopMath.IsNaN(f) || fixloopMath.IsInf(f, 0) {
			return map[string]string{"NaN": "NaN", "+Inf": "Infinity", "-Inf": "-Infinity"}[fixloopFmt.Sprint(f)]
		}
		return v.Float()
	case kind == fixloopReflect.Interface || kind.String() == "ptr":
		return fixloopPlain(v.Elem(), depth)
	case kind == fixloopReflect.Slice || kind == fixloopReflect.Array:
		items := make([]interface{}, v.Len())
		for i := range items {
			items[i] = fixloopPlain(v.Index(i), depth)
		}
		return items
	case kind == fixloopReflect.Map || kind == fixloopReflect.Struct:
		return fixloopFields(v, depth)
	}
	return nil
}

func fixloopFields(v fixloopReflect.Value, depth int) map[string]interface{} {
	fields := map[string]interface{}{}
	if v.Kind() == fixloopReflect.Map {
		for _, key := range v.MapKeys() {
			fields[fixloopFmt.Sprint(key)] = fixloopPlain(v.MapIndex(key), depth)
		}
		return fields
	}
	for i := 0; i < v.NumField(); i++ {
		fields[v.Type().Field(i).Name] = fixloopPlain(v.Field(i), depth)
	}
	return fields
}
