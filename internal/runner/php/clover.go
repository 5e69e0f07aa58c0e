package php

import (
	"encoding/xml"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"fixloop/internal/base/project"
	"fixloop/internal/event"
)

// cover emits the coverage that the run was asked for.
func (r *run) cover() {
	if r.clover == "" || r.executed == 0 {
		return
	}
	file, err := os.Open(project.Abs(r.invocation.Dir, r.clover))
	if err != nil {
		r.distrust(r.invocation.Tool + " wrote no coverage report:" +
			" name the code to measure in its configuration, or in composer.json's autoload")
		return
	}
	defer func() { _ = file.Close() }()
	err = readClover(file, func(coverage event.Coverage) {
		if r.problems.inProject(coverage.File) && !isTestCode(project.PathArg(r.problems.root, coverage.File)) {
			r.emit(event.Event{Type: event.Covered, Coverage: &coverage})
		}
	})
	if err != nil {
		r.distrust(r.invocation.Tool + "'s coverage report cannot be read: " + err.Error())
	}
}

func isTestCode(relative string) bool {
	isTests := func(folder string) bool { return strings.EqualFold(folder, "tests") }
	return slices.ContainsFunc(strings.Split(relative, "/"), isTests) || strings.HasSuffix(relative, "Cest.php")
}

// readClover hands over each file of a Clover report that has statements.
func readClover(report io.Reader, handle func(event.Coverage)) error {
	for decoder := xml.NewDecoder(report); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		start, isStart := token.(xml.StartElement)
		if !isStart || start.Name.Local != "file" {
			continue
		}
		var file struct {
			Name  string `xml:"name,attr"`
			Lines []struct {
				Number int    `xml:"num,attr"`
				Type   string `xml:"type,attr"`
				Count  int    `xml:"count,attr"`
			} `xml:"line"`
		}
		if err := decoder.DecodeElement(&file, &start); err != nil {
			return err
		}
		calls := map[int]int{}
		for _, line := range file.Lines {
			if line.Type == "stmt" {
				calls[line.Number] += line.Count
			}
		}
		if len(calls) > 0 {
			handle(*event.CoverageOf(file.Name, calls))
		}
	}
}
