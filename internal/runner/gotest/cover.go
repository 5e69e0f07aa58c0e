package gotest

import (
	"cmp"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"golang.org/x/tools/cover"

	"fixloop/internal/base/process"
	"fixloop/internal/base/project"
	"fixloop/internal/event"
	"fixloop/internal/runner"
)

// coverFlags returns the flags that make a command record its coverage, and the file that will hold it.
func coverFlags(line commandLine, launch runner.Launch) (flags []string, profile string) {
	if launch.Cover == runner.NoCover {
		return nil, ""
	}
	line = line.withDefaults(launch.Environ)
	profile = line.value("coverprofile")
	if profile == "" {
		profile = filepath.Join(launch.Scratch, "cover.out")
		flags = []string{"-coverprofile=" + profile}
	}
	profile = project.Abs(project.Abs(line.dir(launch.Command.Dir), line.value("outputdir")), profile)
	// go empties the file too, but only if it gets that far.
	_ = os.Truncate(profile, 0)
	return flags, profile
}

// withDefaults puts the flags of GOFLAGS ahead of the command's own, to read what go will make of both.
func (c commandLine) withDefaults(environ []string) commandLine {
	var defaults commandLine
	defaults.parseRest(strings.Fields(process.Getenv(environ, "GOFLAGS")))
	c.flags = slices.Concat(defaults.flags, c.flags)
	return c
}

// reportCoverage emits what the profile of a finished command holds. No name means that none was asked for.
func (d *decoder) reportCoverage(profile string) {
	if profile == "" || !d.started {
		return
	}
	files, err := cover.ParseProfiles(profile)
	if err != nil {
		d.emit(event.Event{Type: event.Error, Text: "the coverage profile of go test cannot be read: " + err.Error()})
		return
	}
	for _, file := range files {
		coverage := event.Coverage{File: cmp.Or(d.project.coveredFile(file.FileName), file.FileName)}
		hit := map[int]bool{}
		for i, lines := range codeLines(coverage.File, file.Blocks) {
			block := file.Blocks[i]
			coverage.Statements += block.NumStmt
			if block.Count > 0 {
				coverage.StatementsHit += block.NumStmt
			}
			for _, line := range lines {
				hit[line] = hit[line] || block.Count > 0
			}
		}
		for _, line := range slices.Sorted(maps.Keys(hit)) {
			if hit[line] {
				coverage.Hit = append(coverage.Hit, line)
			} else {
				coverage.Missed = append(coverage.Missed, line)
			}
		}
		if coverage.Statements > 0 {
			d.emit(event.Event{Type: event.Covered, Coverage: &coverage})
		}
	}
}

// coveredFile finds the file that a profile names by its import path, or nothing if it is not the project's.
func (p *codebase) coveredFile(name string) string {
	if filepath.IsAbs(name) {
		return name // of a package that was listed as files
	}
	if dir := p.dirOf(path.Dir(name)); dir != "" {
		return filepath.Join(dir, path.Base(name))
	}
	return ""
}

// codeLines returns for each block the lines on which it has code. A block's
// range also takes in braces, comments and blank lines.
func codeLines(file string, blocks []cover.ProfileBlock) [][]int {
	tokens := codeTokens(file)
	lines := make([][]int, len(blocks))
	for i, block := range blocks {
		from := func(line, column int) int {
			return sort.Search(len(tokens), func(t int) bool {
				return cmp.Or(tokens[t].Line-line, tokens[t].Column-column) >= 0
			})
		}
		for t, end := from(block.StartLine, block.StartCol), from(block.EndLine, block.EndCol); t < end; t++ {
			lines[i] = append(lines[i], tokens[t].Line)
		}
		lines[i] = slices.Compact(lines[i])
		if lines[i] == nil && block.NumStmt > 0 {
			lines[i] = []int{block.StartLine} // the source is not at hand
		}
	}
	return lines
}

// codeTokens returns where the tokens of a file start, less those that only open, close or separate.
func codeTokens(file string) []token.Position {
	text, _ := os.ReadFile(file)
	positions := token.NewFileSet().AddFile(file, -1, len(text))
	var s scanner.Scanner
	s.Init(positions, text, nil, 0)
	var tokens []token.Position
	for {
		switch at, kind, _ := s.Scan(); kind {
		case token.EOF:
			return tokens
		case token.LBRACE, token.RBRACE, token.LPAREN, token.RPAREN, token.RBRACK, token.COMMA, token.SEMICOLON:
		default:
			tokens = append(tokens, positions.PositionFor(at, false)) // as cover does, whatever //line says
		}
	}
}
