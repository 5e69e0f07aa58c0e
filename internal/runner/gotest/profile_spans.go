package gotest

import (
	"go/ast"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/cover"

	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// wholeProfile is the name of a test's own profile. It sorts after those of the probe, which start with a number.
const wholeProfile = "whole"

// spanReader reads the profiles of one binary, which all list the same blocks.
type spanReader struct {
	sources *codebase
	files   []blockFile
	blocks  int
}

// blockFile is a run of blocks, with the lines of each once they are needed.
type blockFile struct {
	path   string
	blocks []cover.ProfileBlock
	lines  [][]int
}

// counts says how often each block has run.
type counts []int

// read fills in a profile from the files in folder, and reports whether the test left its own.
func (r *spanReader) read(folder string, died bool, profile *runner.Profile) bool {
	whole := r.counts(filepath.Join(folder, wholeProfile))
	if whole == nil {
		return false
	}
	profile.Coverage = r.coverage(whole)
	if !profile.Failed {
		return true
	}
	entries, _ := os.ReadDir(folder)
	before := make(counts, r.blocks)
	setup := make(counts, r.blocks)
	inCase := false
	for _, entry := range entries {
		after := r.counts(filepath.Join(folder, entry.Name()))
		if after == nil {
			break
		}
		name := entry.Name()
		span := after.plus(before, -1)
		before = after
		// A case depends on what led up to its table, but not on the other cases.
		switch {
		case strings.Contains(name, ".between."):
			setup = setup.plus(span, +1)
			inCase = false
		case name != wholeProfile:
			inCase = true
			profile.Cases = append(profile.Cases, runner.Profile{Failed: strings.HasSuffix(name, ".failed"), Coverage: r.coverage(setup.plus(span, +1))})
		case died && slices.Max(span) > 0 && len(entries) > 1:
			// A hang: its span was never cut.
			profile.Cases = append(profile.Cases, runner.Profile{Failed: true, Coverage: r.coverage(setup.plus(span, +1))})
		case died && inCase:
			// A panic: its span was cut before testing had marked the test as failed.
			profile.Cases[len(profile.Cases)-1].Failed = true
		}
	}
	// A check that follows a table may be of all its cases together.
	if !slices.ContainsFunc(profile.Cases, func(c runner.Profile) bool { return c.Failed }) {
		profile.Cases = nil
	}
	return true
}

func (c counts) plus(other counts, sign int) counts {
	sum := slices.Clone(c)
	for i := range sum {
		sum[i] += sign * other[i]
	}
	return sum
}

// counts returns nil for a profile that is missing or cut off.
func (r *spanReader) counts(profile string) counts {
	files, _ := cover.ParseProfiles(profile)
	var all counts
	for _, file := range files {
		for _, block := range file.Blocks {
			all = append(all, block.Count)
		}
	}
	if r.files == nil {
		r.blocks = len(all)
		for _, file := range files {
			r.files = append(r.files, blockFile{path: r.sources.coveredFile(file.FileName), blocks: file.Blocks})
		}
	}
	if len(all) != r.blocks {
		return nil
	}
	return all
}

func (r *spanReader) coverage(ran counts) []event.Coverage {
	var all []event.Coverage
	for i := range r.files {
		file := &r.files[i]
		var hit []int
		for block, count := range ran[:len(file.blocks)] {
			if count > 0 && file.path != "" {
				if file.lines == nil {
					file.lines = r.withLabels(file.path, codeLines(file.path, file.blocks))
				}
				hit = append(hit, file.lines[block]...)
			}
		}
		ran = ran[len(file.blocks):]
		if hit != nil {
			slices.Sort(hit)
			all = append(all, event.Coverage{File: file.path, Hit: slices.Compact(hit)})
		}
	}
	return all
}

// withLabels gives the labels of each switch to the block that reaches it. They
// are in no block, although they are conditions like that of an if.
func (r *spanReader) withLabels(path string, lines [][]int) [][]int {
	file := r.sources.file(path)
	if file == nil {
		return lines
	}
	labels := map[int][]int{} // by the line of their switch
	lineOf := func(node ast.Node) int { return file.positions.PositionFor(node.Pos(), false).Line }
	for node := range ast.Preorder(file.syntax) {
		if choice, isSwitch := node.(*ast.SwitchStmt); isSwitch {
			for _, clause := range choice.Body.List {
				if label, isCase := clause.(*ast.CaseClause); isCase && label.List != nil {
					labels[lineOf(choice)] = append(labels[lineOf(choice)], lineOf(label))
				}
			}
		}
	}
	for i, inBlock := range lines {
		for _, line := range inBlock {
			lines[i] = append(lines[i], labels[line]...)
		}
	}
	return lines
}
