package gotest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// Each archive is a project. A file `want/TEST [function=NAME] [at=FILE:LINE] [FLAG]` holds the trace of a test.
func TestTraces(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds and runs test binaries")
	}
	paths, _ := filepath.Glob("testdata/traces/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			root := t.TempDir()
			for i, file := range archive.Files {
				if asked, isTrace := strings.CutPrefix(file.Name, "want/"); isTrace {
					got := traceIn(t, root, archive, strings.Fields(asked))
					if os.Getenv("FIXLOOP_UPDATE") != "" {
						archive.Files[i].Data = []byte(got)
						_ = os.WriteFile(path, txtar.Format(archive), 0o644)
					} else if got != string(file.Data) {
						t.Errorf("%s: got\n%s\nwant\n%s", asked, got, file.Data)
					}
				}
			}
		})
	}
}

func traceIn(t *testing.T, root string, archive *txtar.Archive, asked []string) string {
	write := func(path string, text []byte) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	request := runner.Tracing{
		Site: runner.Site{Root: root, Workdir: root}, Scratch: t.TempDir(), Test: event.Test{Suite: "shop", Name: asked[0]},
		Of: event.Invocation{Dir: root, Args: []string{"go", "test", "shop", "-count=1", "-run", exactly(asked[0])}},
	}
	for _, file := range archive.Files {
		if path := filepath.Join(root, file.Name); !strings.HasPrefix(file.Name, "want/") {
			write(path, file.Data)
			request.Files = append(request.Files, path)
		}
	}
	for _, word := range asked[1:] {
		if name, is := strings.CutPrefix(word, "function="); is {
			request.Function = name
		} else if place, is := strings.CutPrefix(word, "at="); is {
			file, line, _ := strings.Cut(place, ":")
			request.At.Path = filepath.Join(root, file)
			request.At.Line, _ = strconv.Atoi(line)
		} else {
			request.Of.Args = append(request.Of.Args, word)
		}
	}
	instruments, err := traceTest(request)
	if err != nil {
		t.Fatal(err)
	}
	for path, text := range instruments.Files {
		if plain, err := os.ReadFile(path); err == nil && bytes.Count(plain, []byte("\n")) != bytes.Count(text, []byte("\n")) {
			t.Errorf("%s has other lines", path)
		}
		write(path, text)
	}
	command := exec.Command("go", request.Of.Args[1:]...)
	command.Dir = root
	command.Env = slices.Concat(command.Environ(), instruments.Env)
	output, failure := command.CombinedOutput()
	written, _ := filepath.Glob(filepath.Join(request.Scratch, "*.trace.json"))
	if len(written) != 1 {
		t.Fatalf("%s left %d traces:\n%s", asked, len(written), output)
	}
	var trace event.Trace
	content, _ := os.ReadFile(written[0])
	if err := json.Unmarshal(content, &trace); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	fmt.Fprintln(&out, "passes:", failure == nil)
	if request.At.Line == 0 {
		writeCalls(&out, "", trace.Calls, trace.Folded)
	}
	writeVisits(&out, "", trace.Visits)
	return out.String()
}

func writeCalls(out *strings.Builder, indent string, calls []*event.Call, folded map[string]int) {
	for _, c := range calls {
		line := fmt.Sprintf("%s%s#%d(%s) %s%s", indent, c.Function, c.Number, valuesText(c.Args), c.Result, c.Error)
		notes := map[string]bool{"odd": c.Odd, "unfinished": c.Unfinished, "concurrent": c.Concurrent, "before the failure": c.BeforeFailure}
		for _, read := range c.Reads {
			notes[fmt.Sprintf("reads %s at %s:%d", read.Name, filepath.Base(read.File), read.Line)] = true
		}
		for _, caught := range c.Caught {
			notes["caught "+caught] = true
		}
		for _, note := range slices.Sorted(maps.Keys(notes)) {
			if notes[note] {
				line += " [" + note + "]"
			}
		}
		fmt.Fprintln(out, strings.TrimRight(line, " "))
		writeVisits(out, indent+"  ", c.Steps)
		writeCalls(out, indent+"  ", c.Calls, c.Folded)
	}
	for _, function := range slices.Sorted(maps.Keys(folded)) {
		fmt.Fprintf(out, "%s%d more of %s\n", indent, folded[function], function)
	}
}

func writeVisits(out *strings.Builder, indent string, visits []event.Visit) {
	for _, v := range visits {
		fmt.Fprintf(out, "%sline %d #%d (%s)\n", indent, v.Line, v.Number, valuesText(v.Values))
	}
}

func valuesText(values []event.Value) string {
	var all []string
	for _, v := range values {
		all = append(all, v.Name+"="+v.Text)
	}
	return strings.Join(all, ", ")
}
