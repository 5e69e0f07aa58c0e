package gotest_test

import (
	"fmt"
	"strings"
	"testing"

	"fixloop/internal/casetest"
	"fixloop/internal/report"
)

func TestLaterPassInAFileClearsNoFailure(t *testing.T) {
	var stream strings.Builder
	for step := range strings.FieldsSeq("start: run:TestA pass:TestA run:TestX fail:TestX fail: " +
		"start: run:TestX pass:TestX pass:") {
		action, test, _ := strings.Cut(step, ":")
		fmt.Fprintf(&stream, `{"Action":%q,"Package":"shelf","Test":%q}`+"\n", action, test)
	}
	got := casetest.New(t, "-- all.json --\n"+stream.String()).Read("all.json")
	if got.Result != report.Failed || got.Summary.Tests != 2 || !strings.Contains(fmt.Sprint(got.Notes), "passes later") {
		t.Errorf("%+v", got)
	}
}
