package php

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// testFile matches the names of the files that each runner loads from a folder.
var testFile = map[string]lazy.Regexp{
	phpunit:     lazy.Compile(`Test\.php$|\.phpt$`),
	codeception: lazy.Compile(`(Test|Cest|Cept)\.php$|\.feature$`),
}

// Narrow implements runner.Runner.
func (r Runner) Narrow(command runner.Command, at runner.Site, to runner.Selection) (runner.Command, error) {
	line, err := ownCommand(command)
	if err != nil {
		return command, err
	}
	line = line.spellOutFilter()
	var patterns []string
	for _, place := range to.Places {
		if place.Path == command.Dir {
			patterns, to.Places = nil, nil
			break
		}
		more, err := line.patternsAt(place, len(to.Places) > 1)
		if err != nil {
			return command, fmt.Errorf("%s: %w", project.PathArg(command.Dir, place.Path), err)
		}
		patterns = append(patterns, more...)
	}
	// Codeception takes one path, and PHPUnit 9 ignores all but the first.
	if len(to.Places) == 1 {
		line = line.on(project.PathArg(command.Dir, to.Places[0].Path))
	} else if len(to.Places) > 1 && line.args.Has(filterFlags...) {
		return command, errors.New("several paths need " + tools[line.runner] + "'s filter, which the command already has")
	}
	if len(to.Places) > 1 {
		if err := r.reaches(command, at, to.Places); err != nil {
			return command, err
		}
	}
	filter := anyOf(patterns)
	switch {
	case to.Name != "" && filter != "":
		filter = `^(?=.*` + literal(to.Name) + `).*(?:` + filter + `)`
	case to.Name != "":
		filter = literal(to.Name)
	}
	if len(filter) > 4*longestFilter {
		return command, errors.New("these paths hold too many files for one filter: give one folder, or fewer files")
	} else if filter != "" {
		line = line.filtered("/" + filter + "/")
	}
	command.Args = line.words()
	return command, nil
}

// reaches checks that a command has tests in each place, since a filter passes over any other in silence.
func (r Runner) reaches(command runner.Command, at runner.Site, places []runner.Place) error {
	_, units, _ := r.Units(context.Background(), command, at) // if the tests do not load, the run says why
	for _, place := range places {
		within := func(unit event.Test) bool { return project.Within(place.Path, unit.File) }
		if len(units) > 0 && !slices.ContainsFunc(units, within) {
			return fmt.Errorf("%s: the command runs no test there, so give this path alone", project.PathArg(command.Dir, place.Path))
		}
	}
	return nil
}

// patternsAt returns the filter's alternatives for a place. A path that is the
// only one goes to the runner as it is, and needs none but for a line.
func (l commandLine) patternsAt(place runner.Place, amongOthers bool) (patterns []string, err error) {
	found := false
	err = filepath.WalkDir(place.Path, func(path string, entry fs.DirEntry, err error) error {
		// PHPUnit runs a file that is named to it, whatever its suffix.
		named := path == place.Path && l.runner == phpunit && strings.HasSuffix(path, ".php") && !strings.HasSuffix(path, "Cest.php")
		if err != nil || entry.IsDir() || !named && !testFile[l.runner]().MatchString(path) {
			return err
		}
		if found = true; !amongOthers && place.Line == 0 {
			return fs.SkipAll
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		pattern, err := l.patternIn(filepath.Base(path), string(source), place.Line, amongOthers)
		if pattern != "" {
			patterns = append(patterns, pattern)
		}
		return err
	})
	if err == nil && !found && !l.args.Has("--test-suffix") {
		err = errors.New("no test of " + tools[l.runner] + " is there")
	}
	return patterns, err
}

var (
	namespaceLine = lazy.Compile(`(?m)(?:^|<\?php\b.*?)[ \t]*\bnamespace\s+([\w\\\pL]+)\s*[;{]`)
	classLine     = lazy.Compile(`(?m)(?:^|<\?php\b.*?)[ \t]*(?:(?:final|readonly)\s+)*\bclass\s+([\w\pL]+)`)
	methodLine    = lazy.Compile(`^\s*(?:#\[.*\]\s*)?(?:(?:public|protected|private|static|final)\s+)*function\s+&?([\w\pL]+)`)
	scenarioLine  = lazy.Compile(`^\s*(?:Scenario|Example)(?: Outline| Template)?:\s*(.*?)\s*$`)
	// leadIn matches a line that belongs to the declaration below it.
	leadIn = lazy.Compile(`^\s*(/\*|\*|#\[|@|//)`)
)

func (l commandLine) patternIn(name, source string, line int, amongOthers bool) (string, error) {
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	switch {
	case strings.HasSuffix(name, ".phpt") && amongOthers:
		return "", errors.New("PHPUnit's filter cannot choose a phpt file, so give it alone")
	case strings.HasSuffix(name, ".phpt"):
		return "", nil
	case strings.HasSuffix(name, "Cept.php"):
		return "^" + literal(stem) + "$", nil
	case strings.HasSuffix(name, ".feature"):
		if title := declaredAround(source, line, scenarioLine); title != "" {
			return "^" + literal(stem+":"+title) + `( \| |$)`, nil
		}
		return "^" + literal(stem) + ":", nil
	}
	method := declaredAround(source, line, methodLine)
	switch {
	case amongOthers:
	case method != "":
		return l.separator() + literal(method) + "( |$)", nil
	default:
		return "", nil
	}
	var patterns []string
	for _, class := range classesIn(stem, source) {
		patterns = append(patterns, l.methodPattern(class, cmp.Or(method, "class")))
	}
	return anyOf(patterns), nil
}

// classesIn returns the full names of a file's classes, or else of one that is named as the file.
func classesIn(stem, source string) (classes []string) {
	prefix := ""
	if namespace := namespaceLine().FindStringSubmatch(source); namespace != nil {
		prefix = namespace[1] + `\`
	}
	for _, declared := range classLine().FindAllStringSubmatch(source, -1) {
		classes = append(classes, prefix+declared[1])
	}
	if classes == nil {
		return []string{prefix + stem}
	}
	return classes
}

// declaredAround returns the name in the declaration that a line belongs to, if there is one.
func declaredAround(source string, line int, declaration lazy.Regexp) string {
	lines := strings.Split(source, "\n")
	at, below := min(line, len(lines))-1, line-1
	for below >= 0 && below < len(lines) && !declaration().MatchString(lines[below]) && leadIn().MatchString(lines[below]) {
		below++
	}
	if below >= 0 && below < len(lines) && declaration().MatchString(lines[below]) {
		at = below
	}
	for ; at >= 0; at-- {
		if match := declaration().FindStringSubmatch(lines[at]); match != nil {
			return match[1]
		}
	}
	return ""
}
