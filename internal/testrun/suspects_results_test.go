package testrun

import (
	"os"
	"path/filepath"
	"testing"

	"fixloop/internal/event"
)

func TestOnlyResultFilesArePutBack(t *testing.T) {
	root := t.TempDir()
	files := map[string]struct {
		content  string
		isResult bool
	}{
		"junit.xml":    {`<testsuites><testsuite name="a" tests="2">`, true},
		"jest.json":    {`{"numFailedTestSuites":1}`, true},
		"phpunit.xml":  {`<phpunit><testsuites><testsuite name="unit">`, false},
		"package.json": {`{"stats": {}}`, false},
	}
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, file := range files {
		write(name, file.content)
	}
	kept, err := keepResultFiles(root, event.Invocation{Dir: root}, t.TempDir())
	for name := range files {
		write(name, "changed")
	}
	if err != nil || kept.restore() != nil {
		t.Fatal(err, kept.restore())
	}
	for name, file := range files {
		if got, _ := os.ReadFile(filepath.Join(root, name)); (string(got) == file.content) != file.isResult {
			t.Errorf("%s holds %s", name, got)
		}
	}
}
