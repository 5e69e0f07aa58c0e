package php_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"fixloop/internal/casetest"
	"fixloop/internal/runner/php"
)

// A recording is a txtar file for one version of a runner. For each case it holds
// CASE/records, as the probe wrote them, and CASE/exit: the status and then the output.
const recordings = "testdata/recorded"

func TestRecordings(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(recordings, "*.txtar"))
	if len(paths) == 0 {
		t.Fatal("there are no recordings")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for pair := range slices.Chunk(archive.Files, 2) {
			name := strings.TrimSuffix(pair[0].Name, "/records")
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+name, func(t *testing.T) {
				p := casetest.Unpack(t, filepath.Join("testdata", name+".txtar"))
				p.Write("tests/_output/Tests.Functional.LoginCest.signsIn.fail.html", "the one artifact of the cases")
				status, log, _ := strings.Cut(string(pair[1].Data), "\n")
				code, _ := strconv.Atoi(status)
				p.Check(p.Play(php.New(), casetest.Recording{Records: string(pair[0].Data), Log: log, Code: code}, 1<<20))
			})
		}
	}
}

// TestRecord, with FIXLOOP_UPDATE set, records the cases on the runners that are on PATH.
func TestRecord(t *testing.T) {
	if !casetest.Updating() {
		return
	}
	for name, program := range map[string]string{"phpunit": "phpunit", "codeception": "codecept"} {
		banner, err := exec.Command(program, "--version").Output()
		if err != nil {
			continue
		}
		version := regexp.MustCompile(`(\d+)\.\d+\.\d+`).FindStringSubmatch(string(banner))
		cases, _ := filepath.Glob("testdata/" + name + "/*.txtar")
		ofVersion, _ := filepath.Glob("testdata/" + name + "-" + version[1] + "/*.txtar")
		archive := &txtar.Archive{Comment: fmt.Appendf(nil, "Recorded from %s %s by TestRecord.\n\n", name, version[0])}
		for _, path := range append(cases, ofVersion...) {
			archive.Files = append(archive.Files, record(t, path)...)
		}
		if err := os.WriteFile(filepath.Join(recordings, name+"-"+version[1]+".txtar"), txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// elsewhere matches the folder of a runner that is installed outside the project.
var elsewhere = regexp.MustCompile(`(/[\w.-]+)+/vendor\b|/usr/share/php|/usr\b`)

// cutPath matches a path among a call's arguments, which PHP shortens.
var cutPath = regexp.MustCompile(`'/[^']*\.\.\.'`)

func record(t *testing.T, path string) []txtar.File {
	recording := casetest.Unpack(t, path).Record(php.New())
	portable := func(text string) []byte {
		return []byte(cutPath.ReplaceAllString(elsewhere.ReplaceAllString(text, "/vendor"), "'...'"))
	}
	var records strings.Builder
	var runs []any
	for line := range strings.Lines(recording.Records) {
		var fields map[string]any
		if err := json.Unmarshal([]byte(line), &fields); err != nil {
			t.Fatal(err)
		}
		if fields["type"] == "launched" {
			runs, fields["interpreter"] = append(runs, fields["run"]), []string{"php"}
		}
		fields["run"] = strconv.Itoa(slices.Index(runs, fields["run"]))
		delete(fields, "env")
		delete(fields, "seconds")
		encoder := json.NewEncoder(&records)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(fields)
	}
	name := strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(path), "testdata/"), ".txtar")
	// Only the output of a run that did not reach its end is ever read.
	if strings.Count(records.String(), `"type":"ended"`) == len(runs) || strings.HasPrefix(name, "codeception") {
		recording.Log = ""
	}
	return []txtar.File{
		{Name: name + "/records", Data: portable(records.String())},
		{Name: name + "/exit", Data: portable(strconv.Itoa(recording.Code) + "\n" + recording.Log)},
	}
}
