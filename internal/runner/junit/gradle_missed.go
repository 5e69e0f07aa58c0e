package junit

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"fixloop/internal/base/project"
)

// A script can start Gradle without the init script, so each report must be one that the init script has seen made.

const unrecorded = "the script ran Gradle where fixloop could not add its init script, so a test may have called" +
	" System.exit(0) unnoticed. Set JAVA_HOME and GRADLE_USER_HOME before you call fixloop," +
	" or give Gradle's own command after --"

// shareRecords tells the script's session which reports a stand-in's build has made and found.
func (w *watch) shareRecords() {
	if content, err := os.ReadFile(filepath.Join(w.Scratch, recordsFile)); err == nil {
		_ = os.WriteFile(filepath.Join(sharedFolder(w.Launch), filepath.Base(w.Scratch)+recordsFile), content, 0o600)
	}
}

// missedBuild reports whether a build that had no init script ran tests. It judges the reports that are there now, and
// those that a later build found. A report is known by its time, which a copy of it keeps.
func (w *watch) missedBuild(stamps []string) bool {
	unreported := slices.DeleteFunc(slices.Clone(w.binaries), hasReports)
	folder := sharedFolder(w.Launch)
	files, _ := fs.Glob(os.DirFS(folder), "*"+recordsFile)
	recorded := map[int64]bool{}
	for _, name := range files {
		records := readRecordsFile(filepath.Join(folder, name))
		stamps = append(stamps, records.found...)
		for _, binary := range records.binaries {
			unreported = slices.DeleteFunc(unreported, func(path string) bool { return project.SameFile(filepath.Dir(path), binary) })
		}
		for _, start := range records.starts {
			recorded[start] = true
			recorded[start-start%1000] = true // older versions of Gradle write no fraction
		}
	}
	return len(unreported) > 0 || slices.ContainsFunc(stamps, func(stamp string) bool {
		ran, err := gradleTime(stamp)
		return err != nil || ran.After(w.began) && !recorded[ran.UnixMilli()]
	})
}

// isOfTestTask tells the reports of Gradle's test tasks from those that other programs put in the same place.
func isOfTestTask(report string) bool { return project.Holds(filepath.Dir(report), "binary") }

// isBinaryResult matches all that Gradle 8 leaves of a task whose JVM ended before its first test.
func isBinaryResult(path string) bool {
	matches, _ := doublestar.Match("**/build/test-results/*/binary/results.bin", filepath.ToSlash(path))
	return matches
}

func hasReports(binaryResult string) bool {
	reports, _ := fs.Glob(os.DirFS(filepath.Dir(filepath.Dir(binaryResult))), "TEST-*.xml")
	return len(reports) > 0
}

// gradleTime reads the timestamp of a report, which is in UTC.
func gradleTime(stamp string) (time.Time, error) {
	return time.Parse("2006-01-02T15:04:05", strings.TrimSuffix(stamp, "Z"))
}
