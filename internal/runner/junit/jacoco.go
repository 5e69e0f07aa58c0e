package junit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// jacocoPlugin is given to a Maven build that has no JaCoCo of its own.
const jacocoPlugin = "org.jacoco:jacoco-maven-plugin:0.8.13"

const noCoverage = "--cover needs JaCoCo's XML report, and this run wrote none." +
	" With Gradle, apply the jacoco plugin and run jacocoTestReport with reports.xml.required set;" +
	" with Maven, any argLine of Surefire must include @{argLine}"

func isJaCoCo(path string) bool {
	return strings.HasPrefix(filepath.Base(path), "jacoco") && strings.HasSuffix(path, ".xml")
}

// reportCoverage reads the JaCoCo reports that a run wrote.
func (w *watch) reportCoverage(paths []string, in *codebase, ending runner.Ending) {
	// A build that fails stops before its report, and its failures are what matters.
	if len(paths) == 0 && w.Direct && ending.Code == 0 {
		w.Emit(event.Event{Type: event.Error, Text: noCoverage})
	}
	for _, path := range paths {
		in.moveNear(filepath.Dir(path))
		if err := readJaCoCo(path, in, w.Emit); err != nil {
			w.Emit(event.Event{Type: event.Error, Text: fmt.Sprintf("%s: %v", project.PathArg(w.Workdir, path), err)})
		}
	}
}

func readJaCoCo(path string, in *codebase, emit func(event.Event)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	s, err := newScanner(file)
	if err != nil {
		return err
	}
	var pkg string
	var current *event.Coverage
	var visit func(element) error
	visit = func(e element) error {
		switch {
		case e.name == "package":
			pkg = strings.ReplaceAll(e.attr("name"), "/", ".")
		case e.name == "sourcefile":
			source := &event.Coverage{File: in.jvmFile(pkg, e.attr("name"))}
			current = source
			err := s.children(visit)
			current = nil
			if source.File != "" {
				emit(event.Event{Type: event.Covered, Coverage: source})
			}
			return err
		case e.name != "line" || current == nil:
		case number(e.attr("ci")) > 0: // covered instructions
			current.Hit = append(current.Hit, number(e.attr("nr")))
		default:
			current.Missed = append(current.Missed, number(e.attr("nr")))
		}
		return s.children(visit)
	}
	return s.children(visit)
}
