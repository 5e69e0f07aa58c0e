package node

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fixloop/internal/event"
	"fixloop/internal/runner"
)

func playwright() *tool {
	return &tool{
		name:     "playwright",
		programs: []string{"playwright"},
		packages: []string{"@playwright/test"},
		configs:  []string{"playwright.config.*"},
		start:    []string{"test"},
		runsTests: func(args []string) bool {
			return len(args) > 0 && args[0] == "test" && !playwrightArgs(args).Has("-h", "--help", "--list", "--ui", "--ui-host", "--ui-port")
		},
		narrow: narrowPlaywright,
		rerun:  rerunPlaywright,
		listen: newPlaywrightListener,
	}
}

var (
	playwrightValued = []string{
		"--add-reporter", "--browser", "-c", "--config", "-g", "--grep", "-G", "--grep-invert", "--global-timeout", "-j", "--workers",
		"--last-failed-file", "--max-failures", "--output", "--project", "--repeat-each", "--reporter", "--retries", "--run-agents",
		"--shard", "--test-list", "--test-list-invert", "--timeout", "--trace", "--tsconfig", "--update-source-method",
	}
	// playwrightOptional lists the flags that take the next word unless it is a flag.
	playwrightOptional = []string{"--debug", "--only-changed", "--shuffle", "-u", "--update-snapshots"}
	// playwrightChoosing lists what picks tests, and would leave out some that a rerun is asked for.
	playwrightChoosing = []string{"", "--", "-g", "--grep", "--shard", "--last-failed", "--only-changed", "--test-list"}
)

// playwrightArgs parses what follows "test".
func playwrightArgs(args []string) runner.Args {
	var parsed runner.Args
	for _, arg := range runner.ParseArgs(args[1:], playwrightValued) {
		if n := len(parsed) - 1; n >= 0 && arg.Flag == "" {
			last := &parsed[n]
			moreProjects := last.Flag == "--project" && len(last.Words) > 1
			if moreProjects || slices.Contains(playwrightOptional, last.Words[0]) && len(last.Words) == 1 {
				last.Words = slices.Concat(last.Words, arg.Words)
				continue
			}
		}
		parsed = append(parsed, arg)
	}
	return parsed
}

// playwrightSelector is a test's Selector: its project, and a pattern for --grep. Unlike a line, these outlast an edit.
type playwrightSelector struct{ project, pattern string }

func (s playwrightSelector) String() string { return s.project + "\n" + s.pattern }

func parsePlaywrightSelector(text string) playwrightSelector {
	project, pattern, _ := strings.Cut(text, "\n")
	return playwrightSelector{project, pattern}
}

func rerunPlaywright(c call, tests []event.Test) [][]string {
	// One command's filters all apply to each file, so only tests that agree on them can share it.
	type group struct {
		project string
		named   bool
	}
	var order []group
	files, patterns := map[group][]string{}, map[group][]string{}
	for _, test := range tests {
		selector := parsePlaywrightSelector(test.Selector)
		g := group{selector.project, selector.pattern != ""}
		if files[g] == nil {
			order = append(order, g)
		}
		file := playwrightFileFilter(c.dir, test.File)
		if test.Selector == "" && len(tests) > 1 {
			file = "^" + regexp.QuoteMeta(filepath.ToSlash(test.File)) + "$"
		} else if !g.named {
			file = "/" + file + "$"
		}
		if !slices.Contains(files[g], file) {
			files[g] = append(files[g], file)
		}
		patterns[g] = append(patterns[g], selector.pattern)
	}
	var commands [][]string
	for _, g := range order {
		kept := playwrightArgs(c.args).Without(playwrightChoosing...)
		var chosen []string
		if g.named {
			chosen = []string{"--grep", eitherPattern(patterns[g])}
		} else if tests[0].Selector == "" {
			kept = playwrightArgs(c.args).Without("", "--") // a shard keeps the user's filters
		}
		if g.project != "" {
			kept, chosen = kept.Without("--project"), append(chosen, "--project="+g.project)
		}
		commands = append(commands, slices.Concat(c.args[:1], files[g], kept.Words(), chosen))
	}
	return commands
}

// playwrightFileFilter is a regular expression for the end of a file's path. Its dots stay bare, for the reader's sake.
func playwrightFileFilter(dir, file string) string {
	path := runner.PathArg(dir, file)
	for strings.HasPrefix(path, "../") || strings.HasPrefix(path, "./") {
		_, path, _ = strings.Cut(path, "/")
	}
	pattern := strings.ReplaceAll(regexp.QuoteMeta(path), `\.`, ".")
	if strings.HasPrefix(pattern, "-") {
		return `\` + pattern
	}
	return pattern
}

var playwrightDeclaration = regexp.MustCompile(
	"(?m)^[ \t]*(?:test|it|setup|teardown)(?:\\.(?:describe|serial|parallel|only|skip|fixme|fail))*\\(\\s*(?:['\"`]|[\\w.]+\\s*,\\s*(?:async|\\(|\\{))")

func narrowPlaywright(c call, to runner.Selection) ([]string, error) {
	args := playwrightArgs(c.args)
	var files, grep []string
	for _, place := range to.Places {
		filter := "^" + regexp.QuoteMeta(filepath.ToSlash(place.Path))
		info, err := os.Stat(place.Path)
		switch {
		case err != nil:
			return nil, err
		case info.IsDir():
			filter += "/"
		case !browserSource.MatchString(place.Path):
			return nil, fmt.Errorf("%s is not a test file of Playwright", runner.PathArg(c.dir, place.Path))
		case place.Line > 0:
			_, line, err := declarationAbove(place, playwrightDeclaration)
			if err != nil {
				return nil, err
			}
			filter += "$:" + strconv.Itoa(line)
		default:
			filter += "$"
		}
		files, args = append(files, filter), args.Without("", "--")
	}
	if to.Name != "" {
		// In a group, so that a name between slashes is not taken for a pattern with flags.
		args, grep = args.Without("-g", "--grep"), []string{"--grep=(?:" + titlePattern(to.Name) + ")"}
	}
	return slices.Concat(c.args[:1], files, grep, args.Words()), nil
}

func listPlaywright(ctx context.Context, c call, at runner.Site) ([]string, error) {
	scratch, err := os.MkdirTemp("", "fixloop-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	// A config may print, so the list goes to a file.
	path := filepath.Join(scratch, "list.json")
	args := slices.Concat(c.args[:1], []string{"--list", "--reporter=json"}, playwrightArgs(c.args).Without("--reporter", "--add-reporter").Words())
	if _, err := askBrowserRunner(ctx, c, args, append(slices.Clip(at.Environ), "PLAYWRIGHT_JSON_OUTPUT_FILE="+path)); err != nil {
		return nil, err
	}
	var list struct {
		Config struct{ RootDir string }
		Suites []struct{ File string }
	}
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &list)
	}
	if err != nil {
		return nil, fmt.Errorf("reading Playwright's list of tests: %w", err)
	}
	var files []string
	for _, suite := range list.Suites {
		files = append(files, runner.Abs(list.Config.RootDir, suite.File))
	}
	return slices.Compact(slices.Sorted(slices.Values(files))), nil
}
