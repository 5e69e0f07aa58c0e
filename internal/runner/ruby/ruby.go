// Package ruby adapts RSpec and Minitest. A probe in RUBYOPT hears them however they
// are started: alone, through Bundler, by a Rake task or by Rails.
package ruby

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"fixloop/internal/base/clip"
	"fixloop/internal/base/environ"
	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
	"fixloop/internal/runner/probe"
)

const (
	rspec    = "rspec"
	minitest = "minitest"
)

//go:embed probe/*.rb
var probeFiles embed.FS

var (
	testFile      = lazy.Compile(`(?:_test|_spec|(?:^|[/\\])test_\w+)\.rb$`)
	loadsMinitest = lazy.Compile(`(?m)^\s*require\W+minitest/[\w/]*(?:autorun|spec)`)
	specTask      = lazy.Compile(`TestTask\.(?:new|create)\W+spec\b`)
	testTask      = lazy.Compile(`TestTask|Hoe\.spec|\btask\W+test\b`)
)

// New returns the runner for RSpec and Minitest.
func New() runner.Runner {
	return runner.Runner{
		Names:    []string{rspec, minitest},
		Marks:    marks,
		Detect:   detect,
		Parse:    parse,
		StandIns: []string{"rspec", "ruby", "bundle"},
		Listen:   attach,
	}
}

func marks(dir string) runner.Mark {
	if project.Holds(dir, "Gemfile", "gems.rb", "Rakefile", ".rspec", "spec/spec_helper.rb", "test/test_helper.rb") {
		return runner.Project
	}
	for _, pattern := range []string{"spec/*_spec.rb", "test/*_test.rb", "test/test_*.rb"} {
		if found, _ := fs.Glob(os.DirFS(dir), pattern); found != nil {
			return runner.Project
		}
	}
	return runner.Unmarked
}

func detect(at runner.Site) (choices []runner.Choice) {
	offer := func(name string, args ...string) {
		if project.Holds(at.Root, "Gemfile", "gems.rb") && !strings.HasPrefix(args[0], "bin/") {
			args = append([]string{"bundle", "exec"}, args...)
		}
		choices = append(choices, runner.Choice{Runner: name, Command: runner.Command{Args: args, Dir: at.Root}})
	}
	read := func(file string) string {
		text, _ := os.ReadFile(project.Abs(at.Root, file)) // a missing file says nothing
		return string(text)
	}

	spec := firstTestFile(filepath.Join(at.Root, "spec"))
	hasOptions := project.Holds(at.Root, ".rspec")
	minitestSpecs := spec != "" && !hasOptions && loadsMinitest().MatchString(read(spec)+"\n"+read("spec/spec_helper.rb"))
	if hasOptions || spec != "" && !minitestSpecs {
		offer(rspec, rspec)
	}
	switch rakefile := read("Rakefile"); {
	case !minitestSpecs && firstTestFile(filepath.Join(at.Root, "test")) == "":
	case project.Holds(at.Root, "config/application.rb") && project.Holds(at.Root, "bin/rails"):
		offer(minitest, "bin/rails", "test")
	case minitestSpecs && specTask().MatchString(rakefile):
		offer(minitest, "rake", "spec")
	case testTask().MatchString(rakefile):
		offer(minitest, "rake", "test")
	case minitestSpecs:
		offer(minitest, loadAll("spec")...)
	default:
		offer(minitest, loadAll("test")...)
	}
	return choices
}

// loadAll runs the tests of a folder for which the project has no task.
func loadAll(folder string) []string {
	code := `Dir["./` + folder + `/**/{*_test.rb,test_*.rb,*_spec.rb}"].sort.each { |file| require file }`
	return []string{"ruby", "-Ilib", "-I" + folder, "-e", code}
}

// firstTestFile returns a Ruby test file at or below a path, or else "".
func firstTestFile(path string) (found string) {
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && file != path && project.IsForeignFolder(entry.Name()):
			return fs.SkipDir
		case testFile().MatchString(file) && entry.Name() != "test_helper.rb":
			found = file
			return fs.SkipAll
		}
		return nil
	})
	return found
}

var callerLine = lazy.Compile(`(?m)^\tfrom .*\n?`)

func attach(launch runner.Launch) (runner.Session, error) {
	loaders := loadersOf(launch.Scratch)
	session, err := probe.Attach(launch, probe.Probe[record]{
		Files:    probe.Folder(probeFiles, "probe"),
		Settings: map[string]string{"option": loaders[0].Text},
		NewRun:   newRun,
		Silent: func(ending runner.Ending) {
			text := "the command ended (" + ending.Status + ") before RSpec or Minitest ran"
			// Ruby prints the cause before its backtrace, which would fill the end of the output.
			const longest = 4000
			output := clip.Tail(strings.TrimSpace(callerLine().ReplaceAllString(ending.Log, "")), longest)
			launch.Emit(event.Event{Type: event.Error, Text: text, Output: output})
		},
	})
	session.Loaders = loaders
	if project.Holds(launch.Root, "bin/spring") {
		session.Env = []string{"DISABLE_SPRING=1"} // its server would run the tests, and has no probe
	}
	return session, err
}

// loadersOf returns what makes Ruby load the probe in a folder. The first is RUBYOPT's.
func loadersOf(folder string) []environ.Loader {
	const module = "fixloop_probe"
	if strings.Contains(folder, " ") { // RUBYOPT is split at every space, and knows no quotes
		return []environ.Loader{
			{Variable: "RUBYOPT", Text: "-r" + module, Separator: " "},
			{Variable: "RUBYLIB", Text: folder, Separator: string(os.PathListSeparator)},
		}
	}
	return []environ.Loader{{
		Variable: "RUBYOPT", Text: "-r" + filepath.Join(folder, module), Separator: " ",
		Programs: []string{"ruby", "rake", "bundle"},
	}}
}
