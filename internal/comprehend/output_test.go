//go:build unix

package comprehend

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOutputFollowsNoLinkOfTheProject(t *testing.T) {
	for _, c := range []struct{ link, dir, file string }{
		{DefaultOutput, DefaultOutput, DefaultJSONFile},
		{DefaultOutput + "/sub", DefaultOutput, "sub/" + DefaultJSONFile},
		{"results", "./results", DefaultJSONFile},
		{"results/tests", "results", DefaultJSONFile},
		{"build", "build/report", DefaultJSONFile},
	} {
		project, elsewhere := t.TempDir(), t.TempDir()
		link, theirs := filepath.Join(project, c.link), filepath.Join(elsewhere, DefaultJSONFile)
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(elsewhere, link), os.WriteFile(theirs, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
		err := Output{project, c.dir, c.file}.Prepare()
		if _, lost := os.Stat(theirs); err == nil || !strings.HasPrefix(err.Error(), c.link+" is a link") || lost != nil {
			t.Errorf("%+v: got %v, %v", c, err, lost)
		}
	}
}

func TestReportCannotReplaceItsFolder(t *testing.T) {
	if err := (Output{t.TempDir(), "out", ""}).Prepare(); err == nil || !strings.Contains(err.Error(), "is a folder") {
		t.Errorf("got %v", err)
	}
}
