package junit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixloop/internal/base/lazy"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/source"
)

// Surefire 3.5.4 takes the tests of one name in a class's nested classes for tries of one test, in its XML too.
// The pass of one then makes the other flaky. The numbered tries in the log tell, and a report only in part.

// failedTry matches one, with the passes that follow it. Under -q, passes and headings are left out.
var failedTry = lazy.Compile(`(?m)^\[ERROR\] +Run (\d+): (([\pL\pN_]+)[^\s.]*\.([\pL\pN_$]+).*)` +
	`((?:\n\[INFO\] +Run \d+: PASS)*)`)

type listedTry struct {
	number              int
	text, class, method string
	passesAfter         int
}

// follows reports whether no try of the same test is missing between two.
func (t listedTry) follows(before listedTry) bool {
	return t.class == before.class && t.method == before.method && t.number == before.number+1+before.passesAfter
}

// addFalseFlakes reports a test that failed after a pass, which tries of one test never do, and did not pass again.
func (b *buildLog) addFalseFlakes(log string, in *codebase) {
	var tries []listedTry
	for _, m := range failedTry().FindAllStringSubmatch(log, -1) {
		tries = append(tries, listedTry{number(m[1]), m[2], m[3], m[4], strings.Count(m[5], "\n")})
	}
	afterPass := false
	for i, try := range tries {
		if i > 0 && try.follows(tries[i-1]) {
			afterPass = afterPass || tries[i-1].passesAfter > 0
		} else {
			afterPass = try.number > 1
		}
		isLast := try.passesAfter == 0 && (i+1 == len(tries) || !tries[i+1].follows(try))
		if afterPass && isLast && in.hasNamesakes(try.class, try.method) {
			b.fail(event.Test{}, event.Problem{
				Kind:    event.Assertion,
				Message: "Surefire calls a test flaky that failed after its namesake had passed: " + try.text,
				Hints:   []string{"with rerunFailingTestsCount, Surefire merges tests of one name in nested classes"},
			})
		}
	}
}

// hasNamesakes is false only where the source shows that one class of the file has the method.
func (p *codebase) hasNamesakes(class, method string) bool {
	count := 0
	for _, m := range p.members(p.nearest(p.named(class + ".java"))) {
		if m.Kind != source.Class && m.Name == method {
			count++
		}
	}
	return count != 1
}

// settleFlake judges a case that has tries and no failure of its own, and returns the try to show.
// The case bears the class of a try that passed. A namesake in another class passed too, unless it failed every rerun.
func (r *results) settleFlake(e *event.Event, c *testcase, s *suite) detail {
	e.Flaky = e.Status == event.Passed
	if !e.Flaky || r.triesLogged || len(c.retries) < 2 || !s.holdsNested(e.Test.Suite) {
		return c.retries[0]
	}
	method := methodOf(e.Test.Name)
	var class string
	byClass := map[string][]detail{}
	unknown := 0
	for _, try := range c.retries {
		switch its := s.classOfTry(try, e.Test.Suite, method); its {
		case "":
			unknown++
		case e.Test.Suite:
		default:
			if byClass[its] = append(byClass[its], try); len(byClass[its]) > len(byClass[class]) {
				class = its
			}
		}
	}
	tries := byClass[class]
	reruns := r.project.reruns(e.Test.File, s.reruns)
	switch {
	case len(tries)+unknown <= max(reruns, 1):
	case class == "" && !r.project.mayBeMerged(e.Test, s):
	case reruns > 0 && len(tries) == reruns+1:
		e.Status, e.Flaky, e.Test.Suite = event.Failed, false, class
		e.Test.Line = r.project.testLine(e.Test)
		return tries[0]
	default:
		r.emit(event.Event{Type: event.Error, Text: fmt.Sprintf("%s.%s failed %d times, and the report does not show"+
			" that it ever passed: Surefire merges nested classes' tests of one name. Run Maven with `fixloop test`,"+
			" which reads its log", cmp.Or(class, s.name), e.Test.Name, len(tries)+unknown)})
	}
	return c.retries[0]
}

// rerunSetting matches the plugin's parameter, and the property that is its default.
var rerunSetting = lazy.Compile(`<(?:\w+\.)?rerunFailingTestsCount>([^<]*)`)

// reruns returns how often Surefire repeats a failed test, or 0 if that is not certain.
// A report shows only what was given with -D, and a POM may overrule that.
func (p *codebase) reruns(testFile string, given int) int {
	counts := []int{given}
	for dir := range project.Upwards(filepath.Join(p.root, filepath.Dir(testFile))) {
		pom, _ := os.ReadFile(filepath.Join(dir, "pom.xml"))
		for _, setting := range rerunSetting().FindAllStringSubmatch(string(pom), -1) {
			if strings.Contains(setting[1], "$") && !strings.Contains(setting[1], ".rerunFailingTestsCount}") {
				return 0
			}
			counts = append(counts, number(setting[1]))
		}
	}
	counts = slices.DeleteFunc(counts, func(count int) bool { return count == 0 }) // there were reruns
	if counts = slices.Compact(counts); len(counts) != 1 {
		return 0
	}
	return counts[0]
}

// mayBeMerged goes by the source, for tries whose class is unknown.
func (p *codebase) mayBeMerged(test event.Test, s *suite) bool {
	class := withoutPackage(s.name)
	isNested := func(m member) bool {
		return m.Kind == source.Class && strings.HasPrefix(m.class, class+"$") && strings.Contains(m.heading, "Nested")
	}
	nests := test.Suite != s.name || slices.ContainsFunc(p.members(test.File), isNested)
	return nests && p.hasNamesakes(class, methodOf(test.Name))
}

// holdsNested reports whether a class is the suite's own, or nested in it.
func (s *suite) holdsNested(class string) bool { return strings.HasPrefix(class+"$", s.name+"$") }

// classOfTry finds the class that ran a try by its outermost frame in the suite's classes.
// It is empty where that may be code which they share.
func (s *suite) classOfTry(try detail, named, method string) string {
	own, _, _ := strings.Cut(try.body, "\nCaused by: ")
	for _, line := range slices.Backward(strings.Split(own, "\n")) {
		frame := jvmFrame().FindStringSubmatch(line)
		if frame == nil || !s.holdsNested(frame[1]) {
			continue
		}
		if frame[1] == named || frame[2] == method {
			return frame[1]
		}
		break
	}
	return ""
}
