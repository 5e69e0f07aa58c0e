package comprehend

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"fixloop/internal/base/project"
	"fixloop/internal/comprehend/results"
	"fixloop/internal/comprehend/testgen"
)

// The defaults of Output.
const (
	DefaultOutput   = ".ai-comp-test"
	DefaultJSONFile = "results.json"
)

// Output is the folder that takes the report and the agent's tests.
type Output struct {
	Workdir, Dir, JSONFile string
}

func (o Output) dir() string      { return project.Abs(o.Workdir, o.Dir) }
func (o Output) testsDir() string { return filepath.Join(o.dir(), "tests") }

// Prepare finds out, before any call is paid for, whether the folder can be written.
// It also removes the last report, so that a run that dies leaves none that looks current.
func (o Output) Prepare() error {
	report := project.Abs(o.dir(), o.JSONFile)
	if err := cmp.Or(o.refuseLinks(o.testsDir()), o.refuseLinks(filepath.Dir(report))); err != nil {
		return err
	}
	if info, err := os.Lstat(report); report == o.dir() || err == nil && info.IsDir() {
		return fmt.Errorf("--json-file: %q is a folder", o.JSONFile)
	}
	if err := errors.Join(os.MkdirAll(o.dir(), 0o755), os.MkdirAll(filepath.Dir(report), 0o755)); err != nil {
		return err
	}
	if err := os.Remove(report); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if o.Dir == DefaultOutput {
		return atomic.WriteFile(filepath.Join(o.dir(), ".gitignore"), strings.NewReader("*\n"))
	}
	return nil
}

// refuseLinks looks at each folder between the working directory and dir: a link that
// came with the project could have our files replace others anywhere.
func (o Output) refuseLinks(dir string) error {
	relative, err := filepath.Rel(o.Workdir, dir)
	for ; err == nil && filepath.IsLocal(relative) && relative != "."; relative = filepath.Dir(relative) {
		if info, err := os.Lstat(filepath.Join(o.Workdir, relative)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a link: name a real folder with --output", relative)
		}
	}
	return nil
}

// Save writes the report, and each file of tests under a name that no runner will pick up.
func (o Output) Save(report *results.Report) error {
	var text bytes.Buffer
	err := report.WriteJSON(&text)
	if err != nil {
		return err
	}
	stale, _ := fs.Glob(os.DirFS(o.testsDir()), "tg-[0-9][0-9][0-9]*.txt") // the pattern is sound
	for _, name := range stale {
		err = errors.Join(err, os.Remove(filepath.Join(o.testsDir(), name)))
	}
	for _, result := range report.Results {
		if tests, is := result.Data.(testgen.Result); is && tests.GeneratedTest != "" {
			path := filepath.Join(o.testsDir(), result.TestID+filepath.Ext(result.File)+".txt")
			code := strings.NewReader(report.Hide(tests.GeneratedTest) + "\n")
			err = errors.Join(err, os.MkdirAll(o.testsDir(), 0o755), atomic.WriteFile(path, code))
		}
	}
	return errors.Join(err, atomic.WriteFile(project.Abs(o.dir(), o.JSONFile), &text))
}
